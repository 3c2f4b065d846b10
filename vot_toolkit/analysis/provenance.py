"""What our records say of how runs were made, and whether they belong together."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from weakref import WeakKeyDictionary

from ..datasets import Dataset, Sequence
from ..datasets.frame_files import FrameFiles
from ..errors import listing
from ..protocols import PROTOCOLS
from ..regions import Kind
from ..results import Record, RunSet
from ..results.archives import read_bytes
from ..results.records import mixture, parse_record
from ..results.runs import RECORD
from ..results.store import WRITTEN

_FRAME_FILES: WeakKeyDictionary[Sequence, dict[tuple[str, ...], FrameFiles]] = WeakKeyDictionary()


def read_records(run_set: RunSet, sequence: str) -> dict[str, Record | None]:
    """A sequence's records by their paths; None for a damaged one."""
    records: dict[str, Record | None] = dict.fromkeys(run_set.records.get(sequence, ()))
    for name in records:
        with suppress(OSError):
            records[name] = parse_record(read_bytes(run_set.root / name), name)
    return records


def first_record(run_set: RunSet, dataset: Dataset) -> Record | None:
    """A record that stands for the set, if it has any; one of a selected sequence comes first."""
    names = (*(sequence.name for sequence in dataset), *run_set.records) if run_set.records else ()
    return next((record for name in names for record in read_records(run_set, name).values() if record), None)


def rate_of(record: Record) -> str | None:
    """The frame rate of a real-time run, in words."""
    if not (rate := record.protocol.get("realtime")):
        return None
    return (
        f"each sequence's own rate, or else {rate:g} fps"
        if record.protocol.get("own_rate")
        else f"{rate:g} fps"
    )


def made_under(record: Record) -> str | None:
    """The convention that a run was made under. A record of format 1 knows it only where it had an effect."""
    known = record.format > 1 or PROTOCOLS[record.protocol["name"]].resets
    return record.protocol.get("convention") if known else None


def _start_box(record: Record) -> str:
    """A record of format 1 says only whether start boxes were scaled."""
    return record.protocol.get("start_box") or (
        "scaled" if record.protocol["scale_start_box"] else "enclosing"
    )


_SETTINGS: dict[str, Callable[[Record], str | None]] = {
    "convention": made_under,
    "start boxes": _start_box,
    "real-time rule": lambda record: rate_of(record) and record.protocol.get("realtime_rule", "exact"),
    "seed": lambda record: None if record.deterministic else record.fingerprint.get("seed"),
}
"""The settings that may bear on a comparison, and how to read each from a record."""


def differing_settings(records: dict[str, Record], dataset: Dataset) -> list[str]:
    """A sentence for each setting that is not the same for all of these trackers, given a record of each."""
    notes = []
    for setting, value in _SETTINGS.items():
        if groups := disagreement({name: value(record) for name, record in records.items()}):
            if value is _start_box and not any(Kind.POLYGON in one.truth.kinds for one in dataset):
                continue  # the rules differ only for polygons
            notes.append(f"The runs differ in their {setting}: {groups}.")
    return notes


def disagreement(values: dict[str, str | None]) -> str | None:
    """Each value with the names that have it, in words; None if those that are known agree."""
    groups = defaultdict(list)
    for name, value in values.items():
        if value is not None:
            groups[value].append(name)
    return (
        "; ".join(f"{value} for {listing(names)}" for value, names in groups.items())
        if len(groups) > 1
        else None
    )


class Provenance:
    """The records of one tracker's runs on a dataset, by sequence and path."""

    def __init__(
        self, run_set: RunSet, dataset: Dataset, records: dict[str, dict[str, Record | None]]
    ) -> None:
        self._run_set, self._dataset, self._by_sequence = run_set, dataset, records
        self.records = [record for own in records.values() for record in own.values() if record]

    def problems(self) -> list[str]:
        """Why the runs must not be scored together, or not on this dataset."""
        if not self.records:
            return []
        problems = [mixture(self.records), self._lost_records()]
        if name := self._other_frames():
            problems.append(
                f"It was run on other frames of {name} than this dataset has now. Evaluate it on this "
                "dataset, or give this dataset's own --results."
            )
        if len(rates := {rate_of(record) for record in self.records}) > 1:
            problems.append(f"Its runs were made at {listing(sorted(map(str, rates)))}. Evaluate it again.")
        return [problem for problem in problems if problem]

    def notes(self) -> list[str]:
        notes, dataset = [], self._dataset
        if kept := [record.kept for record in self.records if record.kept]:
            reasons = listing(dict.fromkeys(reason.rstrip(".") for reason in kept), 3)
            notes.append(f"{len(kept)} of its {len(self.records)} runs were kept with --keep ({reasons}).")
        if (names := self._unrecorded()) and not self._lost_records():
            notes.append(f"Some of its runs were not made by vot-run ({listing(names, 3)}).")
        if outdated := [
            sequence.name
            for sequence in dataset
            if any(
                record and record.fingerprint["annotations"] != sequence.digest
                for record in self._by_sequence[sequence.name].values()
            )
        ]:
            notes.append(f"It was run on other annotations of {listing(outdated)} than these.")
        used = dict.fromkeys(channel for record in self.records for channel in record.channels)
        offered = dict.fromkeys(channel for sequence in dataset if used for channel in sequence.channels)
        if unused := [channel for channel in offered if channel not in used]:
            notes.append(f"Channels used: {listing(used)}. Not used: {listing(unused)}.")
        return notes

    def _unrecorded(self) -> list[str]:
        """The names of the runs that have no record, among runs that have one."""
        return [
            file.name.rpartition("/")[2]
            for sequence, records in self._by_sequence.items()
            for file in self._run_set.runs.get(sequence, ())
            if self.records and not records.get(file.beside(RECORD))
        ]

    def _lost_records(self) -> str | None:
        """A run that has lost its record may be of any version. Another toolkit's never had one."""
        if (names := self._unrecorded()) and not all(record.kept for record in self.records):
            with suppress(OSError):
                ours = read_bytes(self._run_set.root / (self._run_set.folder + WRITTEN)).splitlines()
                names = [name for name in names if os.fsencode(name.rpartition(".")[0]) in ours]
            if names:
                return (
                    f"Some of its runs have a record and others none ({listing(names, 3)}), so they may come "
                    "from different versions. Evaluate it again with --force."
                )
        return None

    def _other_frames(self) -> str | None:
        """The first sequence whose run saw other frames.

        Each frame's size and date are looked at, and a sequence in which they differ is read. Results that
        came here without their dataset were made on files of other dates, so there the identity decides.
        """
        dataset = self._dataset
        is_here = cache(lambda path: (self._run_set.root / path).exists())
        for sequence in (sequence for sequence in dataset if sequence.channels):
            for record in filter(None, self._by_sequence[sequence.name].values()):
                if record.dataset and not record.kept:
                    doubt = is_here(record.dataset_path) or record.dataset != dataset.identity
                    if doubt and _saw_other_frames(record, sequence, dataset):
                        return sequence.name
        return None


def _saw_other_frames(record: Record, sequence: Sequence, dataset: Dataset) -> bool:
    if "other targets" in record.fingerprint:  # the run went through the whole video
        sequence = next(video for video in dataset.all_videos if sequence.name in _targets_of(video))
    files = _frame_files(sequence, tuple(record.channels))
    return (
        files.stamp != record.frames_stamp
        and bool(files.paths)
        and files.digest != record.fingerprint["frames"]
    )


def _targets_of(video: Sequence) -> list[str]:
    return [target.name or video.name for target in video.targets.values()]


def _frame_files(sequence: Sequence, channels: tuple[str, ...]) -> FrameFiles:
    """The frames in these channels, kept for the next tracker; none if the sequence lacks a channel."""
    known = _FRAME_FILES.setdefault(sequence, {})
    if channels not in known:
        offered = [sequence.frames if name == "color" else sequence.channels.get(name) for name in channels]
        present = [frames for frames in offered if frames is not None]
        known[channels] = FrameFiles(present if len(present) == len(channels) else [])
    return known[channels]
