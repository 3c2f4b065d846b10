"""Trackers' answers on one sequence, to be drawn. Nothing is scored, so a first box is truth enough."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..analysis.reading import read_runs
from ..analysis.selection import select
from ..datasets import Dataset, Sequence
from ..errors import InputError, listing, refuse
from ..regions import Kind, Trajectory
from .outlines import outlines
from .style import TRUTH_NOTE, Appearance, Style, choose_appearances, protocol_name

TRUTH = Appearance("Ground truth", "#ffffff", "", "-", False)


@dataclass(frozen=True)
class Clip:
    sequence: Sequence
    answers: dict[Appearance, Trajectory]
    note: str
    """What the pictures show, and how to read them."""

    def outlines(self, frame: int) -> list[tuple[Appearance, np.ndarray]]:
        """Each line's (K, 2) corners, in drawing order: the truth first, highlighted trackers last."""
        truth = self.sequence.truth[frame] if self.sequence.visible[frame] else None
        regions = {TRUTH: truth} | {appearance: own[frame] for appearance, own in self.answers.items()}
        lines = [(appearance, ring) for appearance, region in regions.items() for ring in outlines(region)]
        return sorted(lines, key=lambda line: line[0].highlighted)

    def failed(self, frame: int) -> list[Appearance]:
        """The trackers that failed on this frame, or still wait for their restart."""
        return [appearance for appearance, own in self.answers.items() if _waits(own.kinds, frame)]

    def frames(self, chosen: Iterable[int | str] | str | int) -> list[int]:
        """List the frames that were chosen as numbers, or as a text such as "0,40,100-120"."""
        frames: list[int] = []
        for part in str(chosen).split(",") if isinstance(chosen, str | int) else map(str, chosen):
            match = re.fullmatch(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*", part)
            if not match or not (first := int(match[1])) <= (last := int(match[2] or first)) < len(
                self.sequence
            ):
                raise InputError(
                    f"'{part}' is not a frame or a range of frames of {self.sequence.name}, which has 0 to "
                    f"{len(self.sequence) - 1}. Write them like 0,40,100-120."
                )
            frames += range(first, last + 1)
        if not frames:
            raise InputError("The list of frames is empty.")
        return frames


def read_clip(
    dataset: Dataset,
    results: Path,
    trackers: list[str],
    protocol: str | None,
    realtime: bool,
    run: int | None,
    style: Style,
) -> Clip:
    """Read the runs on the dataset's one sequence. `run` is a repetition or an anchor, or else the first."""
    sequence = dataset[0]
    if problem := sequence.frame_problem():
        raise InputError(
            problem if sequence.frames else f"{sequence.name} has annotations but no frames to draw on."
        )
    chosen = select(results, dataset, trackers, protocol, realtime)
    readings = {
        name: read_runs(one, dataset, chosen.protocol).under(None) for name, one in chosen.run_sets.items()
    }
    refuse(chosen.problems + [f"{name}: {fault}" for name, one in readings.items() for fault in one.problems])
    # Those that are not drawn take their turn at the colours too, so that the colours are the report's.
    everyone = select(results, dataset, (), chosen.protocol, chosen.realtime).run_sets
    marks = {name: any(record.uses_ground_truth for record in one.records) for name, one in readings.items()}
    appearances, answers = choose_appearances(dict.fromkeys(everyone, False) | marks, style), {}
    for name, reading in readings.items():
        runs = {file.number: one.regions for file, one in zip(reading.files[0], reading.runs[0])}
        if run is not None and run not in runs:
            raise InputError(f"{name} has no run {run} on {sequence.name}, only {listing(runs, 20)}.")
        answers[appearances[name]] = runs[min(runs) if run is None else run]
    note = f"{sequence.name}; {protocol_name(chosen.protocol, chosen.realtime)} protocol. "
    note += "The ground truth is white."
    return Clip(sequence, answers, note + TRUTH_NOTE if any(marks.values()) else note)


def _waits(kinds: np.ndarray, frame: int) -> bool:
    marked = np.flatnonzero(kinds[: frame + 1] != Kind.SKIPPED)
    return bool(marked.size) and kinds[marked[-1]] == Kind.FAILURE
