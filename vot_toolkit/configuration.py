"""Gathering an evaluation's options from a call, an experiment file and a workspace."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from .arguments import with_defaults
from .datasets import Dataset
from .errors import InputError
from .options import EvaluateArguments
from .regions import read_text
from .tracker_entries import tracker_specs
from .validation import checked_options
from .workspace import CONFIG, find_workspace

T = TypeVar("T")


def choose_options(dataset: Any, trackers: Any, options: Mapping[str, Any], declared: type[T]) -> T:
    """Check a call's arguments, and give a value for every declared option.

    `dataset` may be an experiment file, which the other arguments then override, or a workspace, which
    supplies its results folder, its preset and its trackers.
    """
    given = {key: value for key, value in (("dataset", dataset), ("trackers", trackers)) if value is not None}
    if isinstance(dataset, str | os.PathLike) and Path(dataset).suffix.lower() in (".yaml", ".yml"):
        given = read_experiment_file(Path(given.pop("dataset")), declared) | given
    given |= options
    if workspace := find_workspace(given.get("dataset")):
        given = {"results": workspace.results, "preset": workspace.preset} | given
        given |= {"dataset": workspace.sequences, "trackers": workspace.trackers(given.get("trackers"))}
    given = checked_options(given, declared, "option")
    if given.get("dataset") is None:
        raise InputError("Give a dataset: --dataset PATH, or an experiment file that names one.")
    if not isinstance(given["dataset"], str | os.PathLike | Dataset):
        raise InputError(f"The dataset must be one path, but it is {given['dataset']!r:.80}")
    return with_defaults(declared, given)


def read_experiment_file(path: Path, declared: type = EvaluateArguments) -> dict[str, Any]:
    """Read the options in a file. Its paths are relative to it, and its trackers become specs."""
    from .yamltext import parse_yaml

    folder = Path(os.path.abspath(path)).parent
    if path.name == CONFIG and find_workspace(folder):
        return {"dataset": folder}
    options = parse_yaml(read_text(path), str(path))
    if not isinstance(options, dict):
        raise InputError(f"{path} must hold keys such as 'dataset:' and 'trackers:'.")
    if "search" in options and declared is EvaluateArguments:
        raise InputError(f"{path} describes a search. Run it with vot-run tune.")
    options = {key: value for key, value in options.items() if value is not None or key == "report"}
    try:
        for key in ("dataset", "results", "report"):
            if isinstance(options.get(key), str | int | float) and not isinstance(options[key], bool):
                options[key] = folder / os.path.expanduser(str(options[key]))
        options = checked_options(options, declared, "key")
        if "trackers" in options:
            options["trackers"] = tracker_specs(options["trackers"], folder)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return options
