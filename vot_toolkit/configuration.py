"""Gathering an evaluation's options from a call, an experiment file and a workspace."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from .arguments import is_experiment_file, only, split_names, with_defaults
from .errors import InputError
from .options import EvaluateArguments, FileKeys, TuneArguments
from .regions import read_text
from .tracker_entries import tracker_specs
from .validation import checked_options
from .workspace import CONFIG, find_workspace

T = TypeVar("T")


def choose_options(dataset: Any, trackers: Any, options: Mapping[str, Any], declared: type[T]) -> T:
    """Check a call's arguments, and give a value for every declared option.

    `dataset` may be an experiment file, which the other arguments then override, or a workspace, which
    supplies its trackers.
    """
    given = {key: value for key, value in (("dataset", dataset), ("trackers", trackers)) if value is not None}
    if is_experiment_file(dataset):
        given = read_experiment_file(Path(given.pop("dataset")), declared) | given
    given |= options
    if workspace := find_workspace(given.get("dataset")):
        given["trackers"] = workspace.trackers(given.get("trackers"))
    given = checked_options(given, declared, "option")
    return with_defaults(declared, given)


def read_experiment_file(path: Path, declared: type = EvaluateArguments) -> dict[str, Any]:
    """Read the options in a file. Its paths are relative to it, and its trackers become specs.

    One file serves evaluate, score and report, each of which takes the keys that it has a use for.
    """
    from .yamltext import parse_yaml

    folder = Path(os.path.abspath(path)).parent
    if path.name == CONFIG and find_workspace(folder):
        return {"dataset": folder}
    options = parse_yaml(read_text(path), str(path))
    if not isinstance(options, dict):
        raise InputError(f"{path} must hold keys such as 'dataset:' and 'trackers:'.")
    if "search" in options and declared is not TuneArguments:
        raise InputError(f"{path} describes a search. Run it with vot-run tune.")
    options = {key: value for key, value in options.items() if value is not None or key == "report"}
    try:
        if "datasets" in options and "dataset" not in options:
            options["dataset"] = options.pop("datasets")
        for key in options.keys() & {"dataset", "results", "report", "quoted"}:
            options[key] = _located(options[key], folder)
        if isinstance(options.get("dataset"), list) and len(options["dataset"]) == 1:  # one is no study
            options["dataset"] = options["dataset"][0]
        options = checked_options(options, declared if declared is TuneArguments else FileKeys, "key")
        if "trackers" in options:
            options["trackers"] = tracker_specs(options["trackers"], folder)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return dict(
        only(
            declared, options if declared in (EvaluateArguments, TuneArguments) else _of_stored_runs(options)
        )
    )


def _located(value: Any, folder: Path) -> Any:
    """Make the paths in a file's value absolute: one path, a list, or those of a dataset's keys."""
    if isinstance(value, list):
        return [_located(member, folder) for member in value]
    if isinstance(value, dict):
        return {
            key: _located(own, folder) if key in ("path", "results") else own for key, own in value.items()
        }
    is_path = isinstance(value, str | int | float) and not isinstance(value, bool)
    return folder / os.path.expanduser(str(value)) if is_path else value


def _of_stored_runs(options: dict[str, Any]) -> dict[str, Any]:
    """Turn what a file says about making runs into the options that select them."""
    report, protocols = options.get("report"), split_names(options.get("protocol"))
    return options | {
        "trackers": [spec.name for spec in options.get("trackers", ())],
        "protocol": ",".join(protocols) or None,
        "realtime": bool(options.get("realtime")) and "realtime" not in protocols,
        "out": None if isinstance(report, bool) else report,
    }
