"""A workspace of the official toolkit: config.yaml, trackers.ini, sequences/ and results/."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from .arguments import PathLike
from .datasets import PRESETS, Dataset, load_dataset, loose
from .datasets.sources import CHALLENGES
from .errors import InputError, lookup
from .regions import read_text
from .results import home_folder
from .results.store import dataset_folder

CONFIG = "config.yaml"
_OTHER_STACKS = {
    r"vot\d+/longterm|votlt\d+": "votlt",
    r"vot20(19|20)/rgbd": "cdtb",
    r"vots\d+/votstval": "votst",
    r"vots\d+/(main|realtime)": "vots",
}
"""The presets of the official stacks that no preset names as its own, by a pattern."""


class _Experiment(msgspec.Struct):
    multiobject: bool = False
    analyses: list[dict[str, Any]] = []


class _Stack(msgspec.Struct):
    experiments: dict[str, _Experiment] = {}


class Workspace(NamedTuple):
    sequences: Path
    results: Path
    preset: str | None
    registries: list[Path]

    def trackers(self, asked: object = None) -> object:
        """Give specs for the trackers `asked` for, which may go by their names here; by default for all."""
        from .plugins.loading import registered
        from .plugins.trax.registry import read_registry

        known = {name: f"{file}:{name}" for file in self.registries[::-1] for name in read_registry(file)}
        if not asked:
            if not known:
                raise InputError(f"The workspace {self.results.parent} describes no tracker. Give --tracker.")
            return list(known.values())

        def resolved(tracker: object) -> object:
            name, comma, rest = tracker.partition(",") if isinstance(tracker, str) else ("", "", "")
            if re.fullmatch(r"[\w-]+", name):
                lookup("tracker", name, known | registered())
            return known[name] + comma + rest if name in known else tracker

        return list(map(resolved, asked)) if isinstance(asked, list | tuple) else resolved(asked)


def find_workspace(dataset: object) -> Workspace | None:
    """Find the workspace whose folder was given as the dataset, if it is one."""
    if not isinstance(dataset, str | os.PathLike):
        return None
    folder = Path(os.path.abspath(os.path.expanduser(dataset)))
    if not os.path.isfile(folder / CONFIG):
        return None
    from .yamltext import parse_yaml

    config = parse_yaml(read_text(folder / CONFIG), str(folder / CONFIG))
    if not isinstance(config, dict) or "stack" not in config:
        return None
    listed = config.get("registry") or "."
    places = [folder / str(place) for place in (listed if isinstance(listed, list) else [listed])]
    files = [file for place in places for file in (place, place / "trackers.yaml", place / "trackers.ini")]
    return Workspace(
        folder / str(config.get("sequences") or "sequences"),
        folder / "results",
        _preset(str(config["stack"]), folder),
        list(filter(os.path.isfile, files)),
    )


def open_inputs(
    dataset: PathLike | Dataset, results: PathLike | None, preset: str | None, **loading: Any
) -> tuple[Dataset, Path]:
    """Give the dataset and its results folder. A workspace that is given as the dataset supplies both."""
    data, results = open_dataset(dataset, results, preset, **loading)
    return data, home_folder(results, "results", dataset_folder(data))


def open_dataset(
    dataset: PathLike | Dataset, results: PathLike | None, preset: str | None, **loading: Any
) -> tuple[Dataset, PathLike | None]:
    """As `open_inputs`, without a default for the results. A workspace's dataset has the workspace's name."""
    if not (workspace := find_workspace(dataset)):
        return load_dataset(dataset, preset, **loading), results
    data = load_dataset(workspace.sequences, preset or workspace.preset, **loading)
    data = replace(data, title=workspace.results.parent.name, preset_asked=bool(preset))
    return data, results or workspace.results


def _preset(stack: str, folder: Path) -> str | None:
    """Stacks are files, or are named like `vot2020/shortterm` and, earlier, `vot2020` and `votlt2020`."""
    if os.path.isfile(folder / stack):
        return _preset_of_file(folder / stack)
    by_stack = {challenge.stack: name for name, challenge in CHALLENGES.items()}
    name = by_stack.get(stack) or loose(stack)
    if name in PRESETS:
        return name
    return next((name for pattern, name in _OTHER_STACKS.items() if re.fullmatch(pattern, stack)), None)


def _preset_of_file(stack: Path) -> str | None:
    """Only the stack says whether a multi-object experiment is scored on the tagged frames alone."""
    from .yamltext import parse_yaml

    try:
        experiments = msgspec.convert(parse_yaml(read_text(stack), str(stack)), _Stack).experiments
    except msgspec.ValidationError as error:
        raise InputError(f"{stack} is not a stack of experiments: {error}") from None
    for experiment in experiments.values():
        if experiment.multiobject:
            tags = {analysis.get("filter_tag") for analysis in experiment.analyses}
            return "votst" if PRESETS["votst"].scored_tag in tags else "vots"
    return None
