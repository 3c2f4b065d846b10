"""Writing our results so that no crash, at any moment, leaves a wrong or partial one."""

import errno
import os
import re
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import msgspec

from ..arguments import readable
from ..datasets import Dataset, Sequence, list_names
from .names import folder_name, home_folder, run_stem
from .records import Record, digest, read_record
from .runs import CONFIDENCES, LOG, RECORD, REGIONS, TIMES

WRITTEN = ".written"
"""It lists the runs that vot-run wrote, to tell one that has lost its record from another toolkit's."""
_OWNER = ".dataset"


@dataclass(frozen=True)
class Slot:
    """The place of one run's files.

    The record is written first and the result file last, each by an atomic rename. So a record without
    its files is a run that did not finish, and a result file without a record is another toolkit's.
    """

    folder: Path
    stem: str

    def path(self, ending: str) -> Path:
        return self.folder / (self.stem + ending)

    @property
    def has_result(self) -> bool:
        return self.path(REGIONS).exists() or self.path(".bin").exists()

    @property
    def foreign(self) -> bool:
        return self.has_result and not self.path(RECORD).exists()

    def record(self) -> Record | None:
        return read_record(self.path(RECORD))

    def intact(self, record: Record) -> bool:
        files = {self.path(ending): expected for ending, expected in record.files.items()}
        return bool(files) and all(p.is_file() and digest(p.read_bytes()) == files[p] for p in files)

    def write(self, record: Record, files: dict[str, bytes], log: bytes) -> None:
        record.files = {ending: digest(data) for ending, data in files.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.write_record(record)
        for ending, data in sorted(({LOG: log} if log else {}).items() | files.items(), key=_result_last):
            _write(self.path(ending), data)
        with (self.folder.parent / WRITTEN).open("ab") as names:
            names.write(os.fsencode(f"{self.stem}\n"))

    def write_record(self, record: Record) -> None:
        _write(self.path(RECORD), msgspec.json.format(msgspec.json.encode(record)))

    def existing(self) -> list[Path]:
        """Its files, in the order in which they can be taken away."""
        endings = (REGIONS, ".bin", TIMES, CONFIDENCES, LOG, RECORD)
        return [path for path in map(self.path, endings) if path.exists()]


class Store:
    """One experiment, such as "baseline", of all the trackers in a results folder."""

    def __init__(self, root: Path, experiment: str, anchors: bool) -> None:
        self.root, self._experiment, self._anchors = root, experiment, anchors
        self.superseded = root / ".superseded"
        self._now = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09d}"

    @contextmanager
    def locked(self, say: Callable[[str], None]) -> Iterator[None]:
        """Wait for any other command that writes here. The system frees the lock of one that was killed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".lock")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            say(f"Another vot-run is writing to {self.root}. Waiting for it to finish.")
            lock.acquire()
        except OSError as error:  # a read-only folder may yet hold all that is asked for
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS) or not self.root.is_dir():
                raise
        try:
            yield
        finally:
            lock.release()

    def slot(self, tracker: str, sequence: Sequence, number: int) -> Slot:
        folder = self.root / folder_name(tracker) / self._experiment / folder_name(sequence.result_folder)
        return Slot(folder, run_stem(sequence.name, number, self._anchors))

    def slots(self, tracker: str) -> Iterator[tuple[str, int, Slot]]:
        """Each run that has left a result or a record, with its sequence's name and its number."""
        form = re.compile(rf"(([^.].*)_(\d{{{8 if self._anchors else 3}}}))\.(txt|bin|json)")
        experiment = self.root / folder_name(tracker) / self._experiment
        for folder in (experiment / name for name in list_names(experiment)):
            runs = {match.groups()[:3] for match in map(form.fullmatch, list_names(folder)) if match}
            for stem, name, number in sorted(runs):
                yield unquote(name), int(number), Slot(folder, stem)

    def set_aside(self, slot: Slot, for_good: bool = False) -> None:
        """Move a result to `superseded`, or delete what a run without one left.

        One that is moved `for_good` is not among the `earlier` ones.
        """
        target = self.superseded / (f"{self._now}-final" if for_good else self._now)
        target /= slot.folder.relative_to(self.root)
        if keep := slot.has_result:
            target.mkdir(parents=True, exist_ok=True)
        for path in slot.existing():
            path.replace(target / path.name) if keep else path.unlink()

    def earlier(self) -> Iterator["Store"]:
        """The runs that each earlier command set aside, the latest first."""
        for name in reversed(list_names(self.superseded)):
            if not name.endswith("-final"):
                yield Store(self.superseded / name, self._experiment, self._anchors)

    def bring_back(self, earlier: Slot, slot: Slot) -> None:
        slot.folder.mkdir(parents=True, exist_ok=True)
        for path in reversed(earlier.existing()):
            path.replace(slot.folder / path.name)
        with suppress(OSError):
            os.removedirs(earlier.folder)

    def claim(self, dataset: Dataset) -> None:
        """Note whose runs the folder holds, unless it is another dataset's."""
        if _owner(self.root, dataset) != "another":
            owner = {"identity": dataset.identity, "path": path_from(self.root, dataset.path)}
            _write(self.root / _OWNER, msgspec.json.encode(owner))


def dataset_folder(dataset: Dataset, taken: Container[str] = ()) -> str:
    """The name of its default results and report folders. Only one of clean/otb and noisy/otb gets "otb"."""
    path = os.fsencode(dataset.path)
    names = [
        dataset.name,
        *(f"{dataset.name}-{part}" for part in (dataset.path.parent.name, digest(path)[:8])),
    ]
    owners = [
        "another" if name in taken else _owner(home_folder(None, "results", name), dataset) for name in names
    ]
    return names[next((owners.index(owner) for owner in ("this", "none") if owner in owners), -1)]


def path_from(folder: Path | str, path: Path | str) -> str:
    """A path as records hold it: relative where it can be, so that a project can be moved as a whole."""
    try:
        return readable(os.path.relpath(path, folder))
    except ValueError:  # on another drive
        return readable(str(path))


def holds_runs_on(results: Path, dataset: Dataset) -> bool:
    """Whether vot-run has stored runs on this dataset in the folder."""
    return _owner(results, dataset) == "this"


def _owner(results: Path, dataset: Dataset) -> str:
    """Whose runs a results folder holds: "this" dataset's, "another" one's, or "none" that is known."""
    try:
        owner = msgspec.json.decode((results / _OWNER).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return "none"
    without_frames = not any(video.channels for video in dataset.all_videos)
    same = owner.get("path") == path_from(results, dataset.path) or without_frames
    return "this" if same or owner.get("identity") == dataset.identity else "another"


def _result_last(file: tuple[str, bytes]) -> bool:
    return file[0] == REGIONS


def _write(path: Path, data: bytes) -> None:
    part = path.with_name(".part")
    try:
        part.write_bytes(data)
        part.replace(path)
    except BaseException:
        part.unlink(missing_ok=True)
        raise
