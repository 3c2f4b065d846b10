"""The commands that run trackers."""

from pathlib import Path
from typing import Annotated, Any, TypedDict

from ..arguments import Option
from ..options import EvaluateArguments, TuneArguments
from .output import as_list, conclude
from .parser import Command


class _ExperimentFile(TypedDict, total=False):
    experiment: Annotated[
        str | None, Option("EXPERIMENT.yaml", "these options in a file; others override it", flag=None)
    ]


def _demo() -> int:
    from ..demo import run_demo

    return conclude([[run_demo()]])


def _evaluate(**arguments: Any) -> int:
    from ..api import evaluate

    scored = evaluate(**_with_file(EvaluateArguments, **arguments))
    return conclude([[comparison] for comparison in as_list(scored)])


def _tune(**arguments: Any) -> int:
    from ..tuning import spelled, tune

    arguments = _with_file(TuneArguments, **arguments)
    tuning = tune(tracker=arguments.pop("trackers", None), **arguments)
    if tuning.best:
        trials, sequences = len(tuning.trials), len(tuning.tuned_on)
        print(f"Best of {trials} trials on {sequences} sequences: {spelled(tuning.best.parameters)}")
        print("On the held-out sequences:")
    return conclude([[tuning.comparison]])


def _with_file(declared: type, experiment: str | None = None, **given: Any) -> dict[str, Any]:
    """The experiment file's options, if there is one, overridden by those that were given."""
    from ..configuration import read_experiment_file

    return given if experiment is None else read_experiment_file(Path(experiment), declared) | given


COMMANDS = {
    "demo": Command("evaluate the shipped trackers on generated sequences", _demo),
    "evaluate": Command(
        "run trackers, score them and write a report", _evaluate, (_ExperimentFile, EvaluateArguments)
    ),
    "tune": Command(
        "search parameters, and judge the winner on held-out data", _tune, (_ExperimentFile, TuneArguments)
    ),
}
