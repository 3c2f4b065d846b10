"""The experiment file that may hold a command's options."""

from pathlib import Path
from typing import Annotated, Any, TypedDict

from ..arguments import Option


class ExperimentFile(TypedDict, total=False):
    experiment: Annotated[
        str | None, Option("EXPERIMENT.yaml", "these options in a file; others override it", flag=None)
    ]


def with_file(declared: type, experiment: str | None = None, **given: Any) -> dict[str, Any]:
    """The experiment file's options, if there is one, overridden by those that were given."""
    if experiment is None:
        return given
    from ..configuration import read_experiment_file

    return read_experiment_file(Path(experiment), declared) | given
