"""Finding the trackers, experiments and runs in a results folder, whichever toolkit wrote it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ..datasets import Dataset, list_names, loose
from ..errors import InputError, listing
from ..protocols import EXPERIMENT_NAMES
from .runs import RECORD, RunFile

_RUN = re.compile(r"(?P<name>.+?)(?:_(?P<number>\d{3}|\d{8}))?(?P<ending>\.txt|\.bin|\.json)")
_DEPTH = 2


@dataclass
class Experiment:
    """One tracker's runs under one protocol, by sequence name."""

    folder: Path
    anchors: bool
    runs: dict[str, list[RunFile]] = field(default_factory=dict)
    records: dict[str, list[Path]] = field(default_factory=dict)
    """Our own records, also of runs that did not finish."""
    ambiguities: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Such as "baseline"; empty in layouts that have no such level."""
        return self.folder.name if self.folder.name in EXPERIMENT_NAMES else ""

    @property
    def realtime(self) -> bool:
        return self.name.startswith("realtime")


def find_results(root: Path, dataset: Dataset) -> dict[str, list[Experiment]]:
    """Each tracker's experiments, also when `root` is a level or two too high or too low."""
    if not root.is_dir():
        raise InputError(f"The results folder {root} does not exist.")
    if root.name in EXPERIMENT_NAMES and (found := _runs_in(root, dataset)):
        return {unquote(root.parent.name): found}
    trackers = _trackers_in(root, dataset)
    if not trackers and (found := _experiments_in(root, dataset)):
        return {unquote(root.name): found}
    level = [root]
    for _ in range(0 if trackers else _DEPTH):
        level = [child for folder in level for child in _folders(folder)]
        groups = {folder: group for folder in level if (group := _trackers_in(folder, dataset))}
        if len(groups) > 1:
            raise InputError(
                f"Results lie in several folders; give one of them as --results: {listing(groups)}."
            )
        if groups:
            return groups.popitem()[1]
    if not trackers:
        name = dataset[0].name
        raise InputError(
            f"No results for {dataset.name} in {root}, which holds: {listing(list_names(root)) or 'nothing'}."
            f" Looked there and {_DEPTH} levels below for <tracker>/baseline/{name}/{name}_001.txt, "
            f"<tracker>/{name}/{name}_001.txt and <tracker>/{name}.txt."
        )
    return trackers


def _folders(folder: Path) -> list[Path]:
    return [folder / name for name in list_names(folder) if (folder / name).is_dir()]


def _trackers_in(folder: Path, dataset: Dataset) -> dict[str, list[Experiment]]:
    found = {
        unquote(child.name): runs for child in _folders(folder) if (runs := _experiments_in(child, dataset))
    }

    def belongs_to_a_tracker(name: str, first: Experiment) -> bool:
        """A tracker's experiment or sequence folder holds runs too."""
        own_sequence = [*map(loose, first.runs)] == [loose(name)]
        return first.folder.parent == folder and (name in EXPERIMENT_NAMES or own_sequence)

    return {} if all(belongs_to_a_tracker(name, runs[0]) for name, runs in found.items()) else found


def _experiments_in(tracker: Path, dataset: Dataset) -> list[Experiment]:
    places = [tracker / name for name in sorted(EXPERIMENT_NAMES)]
    return [found for place in places for found in _runs_in(place, dataset)] or _runs_in(tracker, dataset)


def _runs_in(folder: Path, dataset: Dataset) -> list[Experiment]:
    # A folder of <sequence>.txt annotations looks just like a perfect tracker.
    if folder == dataset.path or (folder.parent == dataset.path and folder.name in ("anno", "annos")):
        return []
    if folder.name in ("absent", "att", "times"):
        return []
    if not (entries := list_names(folder)):
        return []
    times = set(list_names(folder / "times"))
    by_name = defaultdict(list)
    for entry in entries:
        match = _RUN.fullmatch(entry)
        whole = entry.rpartition(".")[0] if match else entry
        by_name[unquote(match["name"] if match and whole not in dataset.whole else whole)].append(entry)
    found = {anchors: Experiment(folder, anchors) for anchors in (False, True)}
    for sequence, names in _match(by_name, dataset.whole).items():
        if len(names) > 1:
            for experiment in found.values():
                experiment.ambiguities[sequence] = (
                    f"{listing(names)} in {folder} could each be {sequence}. Keep one."
                )
        place, files, name = folder, by_name[names[0]], names[0]
        if not _RUN.fullmatch(files[0]):
            place = folder / files[0]
            files = list_names(place)
        timed = f"{name}_time.txt"
        beside = timed in (entries if place is folder else files)
        table = place / timed if beside else folder / "times" / timed if timed in times else None
        _add_runs(found, sequence, place, files, name, table)
    return [experiment for experiment in found.values() if experiment.runs or experiment.records]


def _add_runs(
    found: dict[bool, Experiment], sequence: str, place: Path, files: list[str], name: str, table: Path | None
) -> None:
    for file in files:
        match = _RUN.fullmatch(file)
        if not match or loose(name) not in (loose(unquote(match["name"])), loose(file.rpartition(".")[0])):
            continue
        digits = match["number"] if match["number"] and loose(unquote(match["name"])) == loose(name) else "1"
        experiment = found[len(digits) == 8]
        if match["ending"] == RECORD:
            experiment.records.setdefault(sequence, []).append(place / file)
        elif match["ending"] == ".txt" or f"{file[:-4]}.txt" not in files:
            run = RunFile(
                place / file, int(digits), experiment.anchors, None if experiment.anchors else table
            )
            experiment.runs.setdefault(sequence, []).append(run)


def _match(names: Iterable[str], sequences: Iterable[str]) -> dict[str, list[str]]:
    """For each sequence, the names that may stand for it. An exact name wins, and serves no other."""
    names, sequences = set(names), set(sequences)
    matches = {sequence: [sequence] for sequence in sequences & names}
    spare, rivals = defaultdict(list), defaultdict(list)
    for name in sorted(names - sequences):
        spare[loose(name)].append(name)
    for sequence in sequences - names:
        # got10k calls OTB's Human4-2 just Human4, since its first target is not annotated.
        rivals[next(filter(spare.get, map(loose, (sequence, sequence.removesuffix("-2")))), None)].append(
            sequence
        )
    for key, wanting in rivals.items():
        if key and len(wanting) == 1:
            matches[wanting[0]] = spare[key]
    return matches
