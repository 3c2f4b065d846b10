"""One tracker's runs, checked for being all that a server needs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..analysis.reading import Reading, read_runs
from ..analysis.selection import Mode, protocol_of
from ..datasets import Dataset, Sequence
from ..errors import InputError, listing
from ..protocols import PROTOCOLS
from ..regions import format_trajectory
from ..results import Run, RunSet

IDENTICAL_RUNS = 3
"""The official toolkit takes this many identical runs as proof that a tracker is deterministic."""


class IncompleteError(InputError):
    """Runs are missing, unfinished or unreadable."""


@dataclass(frozen=True)
class SequenceRuns:
    sequence: Sequence
    runs: dict[int, Run]
    """The runs by repetition, from 1, or by anchor, with their frames in the order in which they ran."""
    deterministic: bool


class Submission:
    def __init__(self, tracker: str, identifier: str, dataset: Dataset, run_sets: list[RunSet]) -> None:
        self.tracker, self.dataset, self.notes = tracker, dataset, list(dataset.notes)
        self.identifier = identifier
        expected = PROTOCOLS.get(dataset.protocol or "")
        self.held = {Mode(one.realtime, protocol_of(one, dataset, expected)): one for one in run_sets}

    def expect_sequences(self, count: int) -> None:
        if len(self.dataset) < count:
            self.notes.append(
                f"The server scores {count} sequences, and this archive has {len(self.dataset)}."
            )

    def read(self, mode: Mode, repetitions: int = 1) -> Iterator[SequenceRuns]:
        """Give each sequence's runs, or raise IncompleteError. The server asks for so many `repetitions`."""
        protocol = mode.protocol.name
        if (run_set := mode.among(self.held)) is None:
            raise IncompleteError(
                f"{self.tracker} has no {protocol} runs. vot-run evaluate --protocol {protocol} makes them."
            )
        names, begun = (
            [sequence.name for sequence in self.dataset],
            run_set.begun,
        )
        reading = read_runs(run_set, self.dataset.select(begun.intersection(names)), protocol)
        problems = reading.problems
        if missing := [name for name in names if name not in begun]:
            problems.append(
                f"No results for {len(missing)} of {len(self.dataset)} sequences: {listing(missing)}."
            )
        deterministic = any(record.deterministic for record in reading.records)
        if not (problems or run_set.anchors or deterministic):
            problems += self._uneven_repetitions(reading, repetitions)
        if problems:
            lines = "".join(f"\n- {problem}" for problem in problems)
            raise IncompleteError(f"The results in {run_set.place} are incomplete:{lines}")
        self.notes += reading.notes
        if any(record.uses_ground_truth for record in reading.records):
            self.notes.append(
                f"{self.tracker} uses the ground truth while it tracks, which no server allows."
            )
        for sequence, files, runs in zip(self.dataset, reading.files, reading.runs):
            by_number = {
                file.number if file.anchor else number: _in_order_run(run, file.frames(sequence))
                for number, (file, run) in enumerate(zip(files, runs), 1)
            }
            yield SequenceRuns(sequence, by_number, deterministic)

    def _uneven_repetitions(self, reading: Reading, wanted: int) -> list[str]:
        """Fewer runs on some sequences means an interruption; fewer on all of them was the user's choice."""
        most = min(wanted, max(map(len, reading.runs)))
        counts = {s.name: len(runs) for s, runs in zip(self.dataset, reading.runs) if not _identical(runs)}
        if counts and most < wanted:
            self.notes.append(
                f"The benchmark asks for {wanted} repetitions, and {self.tracker} has {most}. "
                "That is enough only if it is deterministic."
            )
        short = [name for name, count in counts.items() if count < most]
        return [f"Fewer than the other sequences' {most} repetitions: {listing(short)}."] if short else []


def _identical(runs: list[Run]) -> bool:
    first = runs[:IDENTICAL_RUNS]
    return len(first) == IDENTICAL_RUNS and len({format_trajectory(run.regions) for run in first}) == 1


def _in_order_run(run: Run, frames: np.ndarray) -> Run:
    seconds, confidences = (None if part is None else part[frames] for part in (run.seconds, run.confidences))
    return Run(run.regions.take(frames), seconds, confidences)
