"""Finding the trackers and their runs in a results folder, whichever toolkit wrote it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..datasets import Dataset, loose
from ..errors import InputError, listing, unknown
from .archives import is_zip, list_folder, read_bytes
from .folders import FolderReader, RunSet, holds_regions, names_benchmark
from .formats import ENDINGS, runs_by_key
from .labels import dataset_names, folders_of, mark_experiments, name_trackers

_NOT_RUNS = ("absent", "att", "times")
_UNSCORED_EXPERIMENTS = ("redetection", "region_noise", "grayscale")
_ANNOTATION = re.compile(r"groundtruth.*\.txt|gt\.txt|det\.txt", re.I)
_UNREAD_RUNS = (".pkl", ".pickle", ".npy", ".npz", ".pt", ".pth", ".xml", ".xls", ".xlsx", ".tsv", ".dat")
_UNREAD_TEXTS = ("", ".log", ".out", ".res")
_UNREAD_ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".gz", ".xz", ".bz2")
_SAMPLED, _BUNDLES = 3, 10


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
    companions: set[str] = field(default_factory=set)
    """The names of the other files beside this dataset's runs: other benchmarks' results."""

    def walk(self, folder: str, within_tracker: bool) -> None:
        root = self.reader.root
        try:
            files, folders = list_folder(root / folder)
        except (OSError, ValueError) as error:
            self.faults[folder] = str(getattr(error, "strerror", None) or error)
            return
        if not folder:
            self.top = files, folders
        if root / folder == self.reader.dataset.path:  # annotations look just like a perfect tracker
            files, folders = [], [name for name in folders if "result" in name.lower()]
        held = self.reader.read(folder, files, folders)
        if folder and not held.run_sets and any(map(_ANNOTATION.fullmatch, files)):
            return  # it is a sequence of some dataset
        run_sets = [one for one in held.run_sets if not within_tracker or one.records or one.holds_regions()]
        self.run_sets += run_sets
        self.notes += held.notes
        if run_sets:
            self.companions.update(held.others)
        elif not within_tracker:
            self._look_for_strangers(folder, files)
            self._look_for_masks(folder, files)
        if not (within_tracker or (run_sets and folder)):
            self._look_for_bundles(folder, held.others)
        for name in files:
            if name.endswith(_UNREAD_ARCHIVES) and name.partition(".")[0] not in folders:
                self.notes.append(f"{folder}{name} is not opened: of archives, only zips are. Unpack it.")
        for name in held.children:
            if is_zip(name) and name[:-4] in folders:
                self.notes.append(f"{folder}{name} is passed over for the folder of that name.")
            elif not (run_sets and name in _NOT_RUNS) and not _leads_back(root / folder / name):
                self.walk(f"{folder}{name}/", within_tracker or bool(run_sets and folder))

    def _look_for_strangers(self, folder: str, files: list[str]) -> None:
        stem_of, root = self.reader.matcher.stem, self.reader.root
        for name in files:
            stem, ending = os.path.splitext(name)
            named = ending in (*_UNREAD_RUNS, *_UNREAD_TEXTS) and (match := stem_of(stem)) and not match.affix
            if named and (ending in _UNREAD_RUNS or holds_regions(root, folder + name)):
                self.faults[folder] = (
                    f"files such as {name} are not read; save the boxes as text in {stem}.txt"
                )
                break
        # A report has CSV files of numbers, too.
        names = [name for name in files if name.endswith(ENDINGS) and not name.endswith(("time.txt", ".csv"))]
        if runs := [name for name in names[:_SAMPLED] if holds_regions(root, folder + name)]:
            parent, _, own = folder.rstrip("/").rpartition("/")
            names = runs + names[_SAMPLED:]
            if own and (stem_of(own) or all(name.startswith(f"{own}_0") for name in names)) and len(own) > 1:
                folder = f"{parent}/" if parent else ""  # it is one sequence's folder
                names = [name if own in name else f"{own}/{name}" for name in names]
            self.strangers.setdefault(folder, []).extend(names)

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
        for name in [name for name in files if name.endswith(".json")][:_BUNDLES]:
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
            if not folder and scored and not self.reader.matcher.occur_in(names):  # they may be any tables
                continue
            if len(names) == 1 < len(dataset.all_lengths):  # a lone table of numbers may be a log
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
