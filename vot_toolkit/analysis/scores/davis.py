"""The region similarity J and the contour accuracy F of DAVIS."""

import math
from itertools import takewhile
from typing import ClassVar

import numpy as np

from ...datasets import Dataset
from ...errors import listing
from ...regions import PixelSet, Trajectory, batches, shared_and_united
from ...results import Run
from ..conventions import Convention
from ..measure import Measure, add_up, linear, per
from .scorer import Reference, Scorer, Tally

TOLERANCE = 0.008
"""Boundaries match within this share of the image's diagonal."""


class DavisScorer(Scorer):
    measures: ClassVar = [
        Measure("j_and_f", "J&F", True, per("j_and_f", "targets"), headline=True),
        Measure("j_mean", "J", True, per("j_mean", "targets"), headline=True),
        Measure("f_mean", "F", True, per("f_mean", "targets"), headline=True),
        Measure("j_recall", "J recall", True, per("j_recall", "targets")),
        Measure("f_recall", "F recall", True, per("f_recall", "targets")),
        Measure("j_decay", "J decay", False, per("j_decay", "targets"), scale=linear),
        Measure("f_decay", "F decay", False, per("f_decay", "targets"), scale=linear),
    ]

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        super().__init__(dataset, protocol, convention)
        self._left_out = {
            target.name or video.name
            for video in (dataset.all_videos if convention.first_frame_targets else ())
            for target in takewhile(lambda target: not target.visible[0], reversed(video.targets.values()))
        }

    def dataset_notes(self) -> list[str]:
        names = [sequence.name for sequence in self.dataset if sequence.name in self._left_out]
        return [f"Objects that the first frame lacks are not scored: {listing(names)}."] if names else []

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        sequence, overlaps, parts = reference.sequence, [], []
        counted = np.zeros(len(sequence), bool)
        start = 0 if self.convention.first_frame_targets else sequence.visible.argmax()
        counted[start + 1 : -1] = sequence.name not in self._left_out
        for run in runs:
            j, f = np.full((2, len(sequence)), np.nan)
            for frames in batches(np.flatnonzero(counted)):
                j[frames], f[frames] = _j_and_f(
                    run.regions.take(frames), sequence.truth.take(frames), sequence.size
                )
            overlaps.append(j)
            rows = [_values(j[frames], f[frames]) for frames in reference.selections & counted]
            parts.append({key: np.array([row[key] for row in rows]) / len(runs) for key in rows[0]})
        return Tally(add_up(parts), overlaps)


SCORER = DavisScorer


def _values(j: np.ndarray, f: np.ndarray) -> dict[str, float]:
    """One target's scores from its frames' J and F. Decay is the first quarter's mean less the last's."""
    if not len(j):
        return dict.fromkeys(_values(np.zeros(1), np.zeros(1)), 0.0)
    second, fourth = (int(k * (len(j) - 1) / 4 + 0.5) for k in (1, 3))
    values = {"targets": 1.0, "j_and_f": (j.mean() + f.mean()) / 2}
    for name, frames in (("j", j), ("f", f)):
        values[f"{name}_mean"] = frames.mean()
        values[f"{name}_recall"] = (frames > 0.5).mean()
        values[f"{name}_decay"] = frames[: second + 1].mean() - frames[fourth:].mean()
    return values


def _j_and_f(answers: Trajectory, truth: Trajectory, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """(N,) each. Both are 1 on a frame where neither has anything to compare."""
    ours, theirs = PixelSet.of(answers, size), PixelSet.of(truth, size)
    shared, united = shared_and_united(ours, theirs)
    ours, theirs, radius = ours.boundary(), theirs.boundary(), math.ceil(TOLERANCE * math.hypot(*size))
    precision, recall = _matched_share(ours, theirs, radius), _matched_share(theirs, ours, radius)
    f = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return np.where(united > 0, shared / np.maximum(united, 1), 1), f


def _matched_share(own: PixelSet, other: PixelSet, radius: int) -> np.ndarray:
    """(N,) the share of the own pixels that lie within `radius` of another; 1 where there are none."""
    unmatched = own.positions()
    starts = np.append(other.start, np.iinfo(np.int64).max)
    # Most pixels find a match in the first rows that are tried, and are not looked at again.
    for down in sorted(range(-radius, radius + 1), key=lambda down: (down % 4 != 0, abs(down))):
        across, centre = math.isqrt(radius**2 - down**2), unmatched + down * own.row
        unmatched = unmatched[starts[other.stop.searchsorted(centre - across, "right")] > centre + across]
    return 1 - own.per_frame(unmatched, np.ones_like(unmatched)) / np.maximum(own.count(), 1)
