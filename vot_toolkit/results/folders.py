"""The runs that lie in one folder. It may hold several benchmarks' or several trackers' files."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from ..datasets import PRESETS, Dataset, loose
from ..errors import listing
from ..regions import Kind
from ..regions.files import decode_text
from ..regions.text import parse_rows
from .archives import MAX_MEMBER_BYTES, list_folder, read_bytes
from .columns import Sample, begins_on_target, choose_columns
from .formats import ENDINGS, Content, parse_result
from .indexed import frame_of
from .matching import Match, Matcher
from .runs import RECORD, RunFile

_SAMPLED = 5


@dataclass(eq=False)
class RunSet:
    """One tracker's runs under one protocol, by sequence name."""

    root: Path
    folder: str
    """The path from `root`, the results folder; it is empty or ends with a slash."""
    anchors: bool
    affix: str = ""
    """What its files have before or after the sequence's name."""
    experiment: str = ""
    """The VOT layout's name for it, such as "baseline"; empty in layouts that have no such level."""
    nested: bool = False
    """Each sequence has a folder of its own."""
    runs: dict[str, list[RunFile]] = field(default_factory=dict)
    records: dict[str, list[str]] = field(default_factory=dict)
    """The paths from `root` of our own records, also of runs that did not finish."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why a sequence's files cannot be used."""
    notes: list[str] = field(default_factory=list)

    @property
    def realtime(self) -> bool:
        return self.experiment.startswith("realtime")

    @property
    def first(self) -> RunFile:
        """The first sequence's first result file."""
        return next(iter(self.runs.values()))[0]

    def holds_regions(self) -> bool:
        """Whether its files are runs, perhaps faulty ones, and not scores or times under runs' names."""
        files = [own[0] for own in islice(self.runs.values(), _SAMPLED)]
        return any(
            one.video or one.name.endswith(".mat") or holds_regions(self.root, one.name) for one in files
        )

    def is_unreadable(self) -> bool:
        """Whether its files hold neither regions nor scores or times."""
        return bool(self.runs) and not self.holds_regions() and not _holds_scores(self.first)

    @property
    def begun(self) -> set[str]:
        """The sequences of which it has any file."""
        return {*self.runs, *self.records, *self.faults}

    @property
    def place(self) -> str:
        """The folder, for a message."""
        return self.folder.rstrip("/") or self.root.name


@dataclass
class Folder:
    """What one folder holds."""

    run_sets: list[RunSet]
    lookalikes: list[RunSet]
    """The files that only have the names of this dataset's runs."""
    children: list[str]
    """The folders and zips in it that are no sequence's."""
    others: list[str]
    """The files that are no runs of this dataset."""
    notes: list[str]


@cache
def names_benchmark(name: str) -> bool:
    """Whether a folder's name or a prefix is a known benchmark's, such as `uav_`, `LaSOT` or `OTB50`."""
    known = {
        loose(text) for row in PRESETS.values() for text in (row.name, row.pytracking, row.prefix) if text
    }
    return not known.isdisjoint((loose(name), loose(name).rstrip("0123456789")))


def regions_in(root: Path, name: str) -> Content | None:
    """A file's run, of any dataset; None for a log, scores or times."""
    if (root / name).is_file() and (root / name).stat().st_size > MAX_MEMBER_BYTES:
        return None  # such as a checkpoint
    with suppress(OSError, ValueError):
        content = parse_result(read_bytes(root / name), Path(name).suffix.lower())
        if isinstance(content, np.ndarray) or (content.kinds > Kind.FAILURE).any():
            return content
    return None


def holds_regions(root: Path, name: str) -> bool:
    return regions_in(root, name) is not None


def _holds_scores(file: RunFile) -> bool:
    """Whether a file holds numbers, but too few on each line for a box."""
    with suppress(OSError, ValueError):
        counts = parse_rows(decode_text(read_bytes(file.root / file.name)), skip_blank=True)[1]
        return bool(0 < counts.max(initial=0) < 4)
    return False


def _numbers_as_names(matches: dict[str, Match]) -> dict[str, Match]:
    """A number that does not count repetitions is part of the affix, as in `_vit_256` and `_vit_384`."""
    numbers = defaultdict(set)
    for match in matches.values():
        numbers[match.affix].add(match.number)

    def read(match: Match) -> Match:
        if len(match.number) != 3 or int(match.number) <= len(numbers[match.affix]):
            return match
        ending = f"_{match.number}"
        return match._replace(spelling=match.spelling + ending, affix=match.affix + ending, number="")

    return {name: read(match) for name, match in matches.items()}


class FolderReader:
    """Reads the folders below `root` for one dataset."""

    def __init__(self, root: Path, dataset: Dataset) -> None:
        self.root, self.dataset, self.matcher = root, dataset, Matcher(dataset)
        self.masks = any(sequence.truth.masks for sequence in dataset)

    def read(self, folder: str, files: list[str], folders: list[str]) -> Folder:
        """Sort out a folder, given its path from the root and what it lists."""
        found: dict[tuple[str, str], list[tuple[str, Match]]] = defaultdict(list)
        listed, children = set(files), []
        matches = {name: match for name in files if (match := self.matcher.file(name))}
        for name, match in _numbers_as_names(matches).items():
            found[match.affix, match.sequence].append((name, match))
        if "times" in folders:
            listed.update(f"times/{name}" for name in list_folder(self.root / folder / "times")[0])
        indexed = RunSet(self.root, folder, False, nested=True)
        for child in folders:
            if not self._take_sequence_folder(folder, child, found, listed, indexed):
                children.append(child)
        run_sets: dict[tuple[str, bool], RunSet] = {}
        for entries in found.values():
            self._add(run_sets, folder, entries, listed)
        others = [name for name in files if name not in matches]
        kept, notes = self._own([one for one in run_sets.values() if not self._by_chance(one, others)])
        lookalikes = [one for one in run_sets.values() if one not in kept]
        return Folder(kept or ([indexed] if indexed.runs else []), lookalikes, children, others, notes)

    def _take_sequence_folder(
        self,
        folder: str,
        child: str,
        found: dict[tuple[str, str], list[tuple[str, Match]]],
        listed: set[str],
        indexed: RunSet,
    ) -> bool:
        """Take the runs of a folder that is one video's. A tracker may have a video's name, too."""
        own, video = self.matcher.stem(child), self.matcher.videos.get(child)
        if not (own or video):
            return False
        try:
            files = list_folder(self.root / folder / child)[0]
        except (OSError, ValueError):
            return False
        names = {child if video else "", self.matcher.video_of[own.sequence] if own else ""}
        matches = [(name, match) for name in files if (match := self.matcher.file(name))]
        affix = "" if video or not own else own.affix
        if matches and all(self.matcher.video_of[one.sequence] in names for _, one in matches):
            if affix and not any(one.affix == affix for _, one in matches):
                return False
            for name, match in matches:
                found[match.affix, match.sequence].append((f"{child}/{name}", match))
            listed.update(f"{child}/{name}" for name in files)
            return True
        if video and self.masks and not matches and any(frame_of(name) is not None for name in files):
            for target in video.targets.values():
                indexed.runs[target.name or child] = [RunFile(self.root, folder + child, 1, video=video)]
            return True
        return False

    def _add(
        self,
        run_sets: dict[tuple[str, bool], RunSet],
        folder: str,
        entries: list[tuple[str, Match]],
        listed: set[str],
    ) -> None:
        """Add one sequence's files. The name that is most like the sequence's wins, and a tie is a fault."""
        rivals: list[str] = []
        if len(entries) > 1:
            best = min(match.rank for _, match in entries)
            entries = [entry for entry in entries if entry[1].rank == best]
            rivals = sorted({match.spelling for _, match in entries})
        for name, match in entries:
            anchors, sequence = len(match.number) == 8, match.sequence
            if (run_set := run_sets.get((match.affix, anchors))) is None:
                run_set = RunSet(self.root, folder, anchors, match.affix, nested="/" in name)
                run_sets[match.affix, anchors] = run_set
            if len(rivals) > 1:
                run_set.faults[sequence] = (
                    f"{listing(rivals)} in {run_set.place} could each be {sequence}. Keep one."
                )
            stem, _, ending = name.rpartition(".")
            better = ENDINGS[: ENDINGS.index("." + ending.lower())]
            outranked = bool(better) and any(stem + other in listed for other in better)
            if match.number and name.endswith(RECORD):
                if outranked or not holds_regions(self.root, folder + name):
                    run_set.records.setdefault(sequence, []).append(folder + name)
                    continue
            elif outranked:
                continue
            if not outranked:
                table = f"{name[: name.rfind('/') + 1]}{match.spelling}_time.txt"
                table = table if table in listed else f"times/{match.spelling}_time.txt"
                timed = folder + table if table in listed and not anchors else None
                file = RunFile(self.root, folder + name, int(match.number or 1), anchors, timed)
                run_set.runs.setdefault(sequence, []).append(file)

    def _own(self, run_sets: list[RunSet]) -> tuple[list[RunSet], list[str]]:
        """Keep the sets that are of this dataset, and give a note on any other that might have been.

        Benchmarks that share a folder share names too, like LaSOT's `boat-3` and UAV123's `uav_boat3`.
        Only the content tells which is which. Any other affix is a tracker's name.
        """
        if not any(one.affix for one in run_sets):
            return run_sets, []
        preset = self.dataset.preset
        fitting = {one for one in run_sets if one.records or self._fits(one)}
        likely = {one for one in run_sets if one in fitting or self._may_be_runs(one, bool(fitting))}

        def likelihood(one: RunSet) -> tuple[bool, bool, int, bool]:
            exact = sum(f"{one.affix}{name}." in files[0].name for name, files in one.runs.items())
            return one in fitting, preset is not None and one.affix == preset.prefix, exact, not one.affix

        rivals = [one for one in run_sets if not one.affix or names_benchmark(one.affix)]
        best = max(rivals, key=likelihood, default=None)
        candidates = [one for one in run_sets if one not in rivals or (best and one.affix == best.affix)]
        # Beside plain names, an affix whose files are off the target is that of a benchmark we do not know.
        pool = likely if best is None or not fitting else fitting
        kept = [one for one in candidates if one in pool] or [one for one in candidates if not one.affix]
        left = [one.first.name for one in candidates if one in likely and one not in kept]
        notes = [f"{name} and the like do not fit this dataset, and are left out." for name in left]
        notes += [
            f"{one.first.name} and the like are taken for another benchmark's results, and are left out."
            for one in rivals
            if one in fitting and one not in candidates and one.runs
        ]
        return kept, notes

    def _by_chance(self, run_set: RunSet, others: list[str]) -> bool:
        """Whether it is a few of another benchmark's files, as LaSOT's `bird-2` is like OTB's `Bird2`."""
        if run_set.records or self._covers(run_set):
            return False
        strangers = sum(name.endswith(ENDINGS) and not name.endswith("_time.txt") for name in others)
        return strangers > len(run_set.runs) and not self.recognises(run_set)

    def recognises(self, run_set: RunSet) -> bool:
        """Whether the content shows runs on these sequences: by their lengths, or by where they begin."""
        for name, files in islice(run_set.runs.items(), 1):
            content = regions_in(self.root, files[0].name)
            if content is not None and len(content) == self.dataset.all_lengths[name]:
                return True
        return self._fits(run_set)

    def _covers(self, run_set: RunSet) -> bool:
        """Whether it has files for most of the sequences."""
        return 2 * len(run_set.runs) > len(self.dataset.all_lengths)

    def _may_be_runs(self, run_set: RunSet, among_runs: bool) -> bool:
        """Whether it holds regions, or else files that cannot be read, named as a tracker's would be."""
        if run_set.holds_regions():
            return True
        return (
            bool(run_set.runs) and (among_runs or self._covers(run_set)) and not _holds_scores(run_set.first)
        )

    def _fits(self, run_set: RunSet) -> bool:
        """Whether most of its first files begin on their sequence's target."""
        names, fitting = list(run_set.runs)[:_SAMPLED], 0
        for name in names:
            file, video = run_set.runs[name][0], self.matcher.videos[self.matcher.video_of[name]]
            sequence = next(one for one in video.split() if one.name == name)
            with suppress(ValueError, KeyError):
                sample = Sample(file.content(sequence, {}), sequence, file.frames(sequence))
                lines = file._replace(columns=choose_columns([sample])[0]).lines(sample.content, sequence)
                fitting += begins_on_target(sample._replace(content=lines))
        return 2 * fitting > len(names)
