"""Finding the trackers and their runs in a results folder, whichever toolkit wrote it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ..datasets import Dataset, loose
from ..datasets.frames import FRAME_FOLDERS
from ..errors import InputError, listing, unknown
from .archives import is_zip, list_folder, read_bytes
from .folders import FolderReader, RunSet, holds_regions, names_benchmark, regions_in
from .formats import ENDINGS, Content, runs_by_key
from .labels import dataset_names, folders_of, mark_experiments, name_trackers

_SIDE_FOLDERS = ("absent", "att", "times")
"""Beside runs, these usually hold tables of numbers that are no runs."""
_REPORT_FILES, _REPORT_FOLDERS = {"index.html", "scores.json"}, ("figures", "tables", "superseded")
"""A report has CSV files of numbers, too."""
_UNSCORED_EXPERIMENTS = ("redetection", "region_noise", "grayscale")
_ANNOTATION = re.compile(r"groundtruth.*\.txt|gt\.txt|det\.txt", re.I)
_UNREAD_RUNS = (".pkl", ".pickle", ".npy", ".npz", ".pt", ".pth", ".xml", ".xls", ".xlsx", ".tsv", ".dat")
_UNREAD_TEXTS = ("", ".log", ".out", ".res")
_UNREAD_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".gz", ".xz", ".bz2")
_SAMPLED, _MOST_OPENED = 3, 10


@dataclass
class Found:
    """What a results folder holds for one dataset."""

    trackers: dict[str, list[RunSet]]
    unscored: dict[str, str]
    """For each folder that holds runs and yet gives no tracker, a sentence that says why."""
    notes: list[str]
    strangers: list[str]
    """The folders that hold runs, but none of this dataset."""

    def named(self, name: str) -> list[str]:
        """The tracker of this name or else, since a name may be `<tracker>/<config>`, those that have it."""
        if name in self.trackers:
            return [name]
        if names := [label for label in self.trackers if name in label.split("/")]:
            return names
        if name in self.unscored:
            raise InputError(self.unscored[name])
        raise unknown("tracker in these results", name, self.trackers)


def find_results(root: Path, dataset: Dataset) -> Found:
    """Search a folder or zip at every depth. It may also be one tracker's folder, or one experiment's."""
    if not (root.is_dir() or (is_zip(root.name) and root.is_file())):
        raise InputError(f"The results folder {root} does not exist.")
    search = _Search(FolderReader(root, dataset))
    search.walk("", False)
    run_sets = search.of_this_dataset()
    mark_experiments(run_sets, root)
    unscored = search.unscored()
    if search.unreadable:
        search.notes.append(
            "Files that are named after sequences, but cannot be read as runs, are left out: "
            f"{listing(search.unreadable)}."
        )
    if not run_sets:
        name, held = dataset[0].name, [name for names in search.top for name in names]
        raise InputError(
            f"No results for {dataset.name} in {root}, which holds: {listing(held) or 'nothing'}. "
            f"Looked there and below for <tracker>/baseline/{name}/{name}_001.txt, "
            f"<tracker>/{name}/{name}_001.txt and <tracker>/{name}.txt."
            + "".join(f" {reason}" for reason in list(unscored.values())[:_SAMPLED])
        )
    return Found(name_trackers(run_sets, root, dataset), unscored, search.notes, list(search.strangers))


@dataclass
class _Search:
    reader: FolderReader
    run_sets: list[RunSet] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    top: tuple[list[str], list[str]] = ([], [])
    """The files and folders of the results folder itself."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why a folder cannot be read."""
    strangers: dict[str, list[str]] = field(default_factory=dict)
    """The files of each folder that holds runs, but none with a name of this dataset."""
    evident: set[str] = field(default_factory=set)
    """Those of `strangers` whose content is plainly a run's, and not just a table of numbers."""
    unreadable: list[str] = field(default_factory=list)
    """A file of each set that is left out, and yet may be a faulty tracker's: its content does not tell."""
    companions: set[str] = field(default_factory=set)
    """The names of the other files beside this dataset's runs: other benchmarks' results."""

    def walk(self, folder: str, within_tracker: bool, side_folder: bool = False) -> None:
        root = self.reader.root
        try:
            files, folders = list_folder(root / folder)
        except (OSError, ValueError) as error:
            self.faults[folder] = str(getattr(error, "strerror", None) or error)
            return
        if not folder:
            self.top = files, folders
        if _REPORT_FILES.issubset(files):
            folders = [name for name in folders if name not in _REPORT_FOLDERS]
        if root / folder == self.reader.dataset.path:  # annotations look just like a perfect tracker
            files, folders = [], [name for name in folders if "result" in name.lower()]
        held = self.reader.read(folder, files, folders)
        if folder and not held.run_sets and any(map(_ANNOTATION.fullmatch, files)):  # it may be a sequence
            files = [name for name in files if not _ANNOTATION.fullmatch(name)]
            held.children = [name for name in held.children if name not in FRAME_FOLDERS]
        run_sets = [one for one in held.run_sets if not within_tracker or one.records or one.holds_regions()]
        if side_folder:
            run_sets = [one for one in run_sets if self.reader.recognises(one)]
        self.run_sets += run_sets
        self.notes += held.notes
        left_out = [] if side_folder else [*held.lookalikes, *held.run_sets]
        self.unreadable += [one.first.name for one in left_out if one not in run_sets and one.is_unreadable()]
        if run_sets:
            self.companions.update(held.others)
        elif within_tracker:
            self._look_for_strangers(folder, held.others, only_evident=True)
        else:
            self._look_for_unread(folder, files)
            self._look_for_strangers(folder, files, only_evident=False)
            self._look_for_masks(folder, files)
        if not (within_tracker or (run_sets and folder)):
            self._look_for_bundles(folder, held.others)
        for name in files:
            if name.endswith(_UNREAD_ARCHIVES) and name.partition(".")[0] not in folders:
                self.notes.append(f"{folder}{name} is not opened: of archives, only zips are. Unpack it.")
        for name in held.children:
            if is_zip(name) and name[:-4] in folders:
                self.notes.append(f"{folder}{name} is passed over for the folder of that name.")
            elif not _leads_back(root / folder / name):
                side = bool(run_sets) and name in _SIDE_FOLDERS
                self.walk(f"{folder}{name}/", within_tracker or side or bool(run_sets and folder), side)

    def _look_for_unread(self, folder: str, files: list[str]) -> None:
        stem_of, root = self.reader.matcher.stem, self.reader.root
        for name in files:
            stem, ending = os.path.splitext(name)
            named = ending in (*_UNREAD_RUNS, *_UNREAD_TEXTS) and (match := stem_of(stem)) and not match.affix
            if named and (ending in _UNREAD_RUNS or holds_regions(root, folder + name)):
                self.faults[folder] = (
                    f"files such as {name} are not read; save the boxes as text in {stem}.txt"
                )
                break

    def _look_for_strangers(self, folder: str, files: list[str], only_evident: bool) -> None:
        names = [name for name in files if name.lower().endswith(ENDINGS) and not name.endswith("time.txt")]
        if not names:
            return
        place, own = self._place_of(folder, names)
        if own and any(one.folder == place for one in self.run_sets):
            return  # that tracker ran on further sequences
        opened = ((name, regions_in(self.reader.root, folder + name)) for name in names[:_MOST_OPENED])
        runs = dict(islice(((name, content) for name, content in opened if content is not None), _SAMPLED))
        if any(self._is_evident(folder + name, content) for name, content in runs.items()):
            self.evident.add(place)
        elif only_evident or all(name.lower().endswith(".csv") for name in runs):  # such as a training log
            return
        names = [*runs, *(name for name in names if name not in runs and len(runs) == _SAMPLED)]
        self.strangers.setdefault(place, []).extend(
            name if own in name else f"{own}/{name}" for name in names
        )

    def _place_of(self, folder: str, names: list[str]) -> tuple[str, str]:
        """The tracker's folder that these files belong to and, if they lie in one sequence's, its name."""
        parent, slash, own = folder.rstrip("/").rpartition("/")
        run = re.compile(rf"{re.escape(own)}((_[^_]+)?_0\d+)?\.\w+")
        of_sequence = len(own) > 1 and (self.reader.matcher.stem(own) or any(map(run.fullmatch, names)))
        beside = [one for one in self.run_sets if one.folder == parent + slash]
        if (of_sequence and not beside) or (
            any(one.nested for one in beside) and any(name.startswith(own) for name in names)
        ):
            return parent + slash, own
        return folder, ""

    def _is_evident(self, name: str, content: Content) -> bool:
        """Whether it is as long as one of the sequences, or holds several boxes in pixels."""
        if name.endswith(".json") and b'"gt_rect"' in read_bytes(self.reader.root / name):
            return False  # annotations
        if len(content) in self.reader.dataset.all_lengths.values():
            return True
        return not isinstance(content, np.ndarray) and (content.boxes[:, 2:] >= 2).all(axis=1).sum() > 1

    def _look_for_masks(self, folder: str, files: list[str]) -> None:
        """Masks may lie in a video's folder under other names, or in a folder for each of its targets."""
        image = next((name for name in files if name.endswith(".png")), None) if self.reader.masks else None
        parts = folder.split("/")[:-1]
        for depth, part in enumerate(parts if image else ()):
            if depth >= len(parts) - 2 and part in self.reader.matcher.videos:
                self.faults.setdefault(
                    "/".join([*parts[:depth], ""]),
                    f"masks such as {'/'.join(parts[depth:])}/{image} are not read; save one indexed PNG for "
                    f"each frame, from {part}/00000.png",
                )

    def _look_for_bundles(self, folder: str, files: list[str]) -> None:
        """A JSON file may hold the runs on all the sequences, by their names."""
        for name in [name for name in files if name.endswith(".json")][:_MOST_OPENED]:
            with suppress(OSError, ValueError):
                if any(
                    map(self.reader.matcher.stem, runs_by_key(read_bytes(self.reader.root / folder / name)))
                ):
                    self.faults[folder + name] = "it holds runs by sequence; save each as <sequence>.json"

    def of_this_dataset(self) -> list[RunSet]:
        """The run sets, less those that lie in another benchmark's folder or serve another purpose."""
        own = dataset_names(self.reader.dataset)
        keys = [folders_of(one.folder) for one in self.run_sets]
        homes = {key[:depth] for key in keys for depth, part in enumerate(key) if loose(part) in own}
        kept, left = list[RunSet](), list[RunSet]()
        for one, key in zip(self.run_sets, keys):
            containers = key[:-2] if one.records else ()
            if any(part.startswith("tune-") for part in containers):
                continue
            elsewhere = any(
                key[:depth] in homes
                and loose(part) not in own
                and (names_benchmark(part) or depth < len(containers))
                for depth, part in enumerate(key)
            )
            other_experiment = one.nested and bool(key) and key[-1] in _UNSCORED_EXPERIMENTS
            (left if elsewhere or other_experiment else kept).append(one)
        if left:
            places = listing(dict.fromkeys(one.place for one in left))
            self.notes.append(f"The runs of other benchmarks and experiments are left out: {places}.")
        return kept

    def unscored(self) -> dict[str, str]:
        """Why each folder of runs gives no tracker. One that is another benchmark's gets only a note."""
        reasons, others = dict(self.faults), []
        scored = {one.folder for one in self.run_sets}
        dataset = self.reader.dataset
        own = dataset_names(dataset)
        for folder, names in self.strangers.items():
            key = folders_of(folder)
            if folder in scored or any(part.startswith("tune-") for part in key):
                continue
            lone = len(names) == 1 < len(dataset.all_lengths)
            stray = not folder and scored and not self.reader.matcher.occur_in(names)
            if (lone or stray) and folder not in self.evident:  # they may be logs, or any other tables
                continue
            if scored and (
                not self.companions.isdisjoint(names)
                or all(names_benchmark(name.partition("_")[0]) for name in names)
                or any(names_benchmark(part) and loose(part) not in own for part in key)
            ):
                others.append(folder.rstrip("/"))
            else:
                reasons[folder] = (
                    f"none of its files, such as {names[0]}, is named after a sequence of {dataset.name}, "
                    f"such as {dataset[0].name}"
                )
        if others:
            self.notes.append(f"Only other benchmarks' results lie in {listing(others, 20)}.")
        places = {folder.rstrip("/") or self.reader.root.name: reason for folder, reason in reasons.items()}
        return {place: f"{place} is not scored: {reason}." for place, reason in places.items()}


def _leads_back(path: Path) -> bool:
    """Whether a folder is a link to one on the way to it."""
    return os.path.islink(path) and any(os.path.samefile(path, parent) for parent in path.parents)
