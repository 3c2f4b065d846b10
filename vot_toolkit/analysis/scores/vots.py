"""The measures of VOTS, for runs that must say when their target is not there."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ...datasets import Dataset
from ...regions import Kind, Overlap, Trajectory
from ...results import Run
from ..conventions import Convention
from ..measure import Curve, Measure, Sums, divide, per
from .scorer import Reference, Scorer, Tally

FEW_ABSENT = 10
"""ADQ needs more absent frames than this."""
THRESHOLDS = np.linspace(0, 1, 100)


def _mean(key: str, label: str, higher_is_better: bool = True, **fields: Any) -> Measure:
    """A measure that is the mean of one of `_values`, over the targets that define it."""
    return Measure(key, label, higher_is_better, per(key, f"{key}_weight"), **fields)


@dataclass(frozen=True)
class _Truth(Reference):
    @cached_property
    def as_read(self) -> tuple[Trajectory, np.ndarray]:
        return _as_read(self.sequence.truth, self.convention)

    @cached_property
    def overlap(self) -> Overlap:
        ignore = self.sequence.ignore and _as_read(self.sequence.ignore, self.convention)[0]
        return Overlap(self.as_read[0], self.sequence.size, self.convention.raster, ignore)


class VotsScorer(Scorer):
    measures: ClassVar = [
        _mean("quality", "Q", headline=True),
        _mean("accuracy", "A", headline=True),
        _mean("robustness", "R", headline=True),
        _mean("nre", "NRE", higher_is_better=False),
        _mean("dre", "DRE", higher_is_better=False),
        _mean("adq", "ADQ", undefined=f"no target is absent on more than {FEW_ABSENT} frames"),
    ]

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        super().__init__(dataset, protocol, convention)
        self.references = [_Truth(sequence, convention) for sequence in dataset]

    def tally_all(self, runs: list[list[Run]], workers: int = 1) -> list[Tally]:
        """Each video has the weight 1, which is shared among those of its targets that define a measure."""
        tallies = super().tally_all(runs, workers)
        places = [[(one.sequence.video, tag) for tag in (None, *one.tags)] for one in self.references]
        for key in [measure.key for measure in self.measures] + ["curve"]:
            weights = [tally.sums[f"{key}_weight"] for tally in tallies]
            targets = Counter(p for own, row in zip(places, weights) for p, weight in zip(own, row) if weight)
            for own, weight, tally in zip(places, weights, tallies):
                weight /= [max(targets[place], 1) for place in own]
                tally.sums[key] = (tally.sums[key].T * weight).T
        return tallies

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        assert isinstance(reference, _Truth)
        sequence, convention = reference.sequence, self.convention
        absent = reference.as_read[1] | ~sequence.visible
        counted = sequence.truth.known & (True if sequence.evaluated is None else sequence.evaluated)
        overlaps, values = [], []
        for run in runs:
            answers, empty = _as_read(run.regions, convention)
            overlap, start = reference.overlap(answers), answers.kinds == Kind.START
            if not convention.raster:
                overlap = np.where(absent, empty, overlap)
            overlaps.append(overlap)
            selections = reference.selections & counted & (convention.counts_start | ~start)
            values.append([_values(overlap[f], absent[f], empty[f], start[f]) for f in selections])
        sums = {}
        for key in values[0][0]:
            mean = np.mean([[row[key] for row in rows] for rows in values], axis=0)
            sums[key] = np.nan_to_num(mean)
            sums[f"{key}_weight"] = 1.0 - np.isnan(mean).reshape(len(mean), -1)[:, 0]
        return Tally(sums, overlaps)

    def curves(self, sums: Sums) -> dict[str, Curve]:
        return {"quality": Curve(THRESHOLDS, divide(sums["curve"], sums["curve_weight"]))}


SCORER = VotsScorer


def _values(overlap: np.ndarray, absent: np.ndarray, empty: np.ndarray, start: np.ndarray) -> dict[str, Any]:
    """One target's scores over some frames of one run. Those that are not defined are NaN."""
    found, missed = ~absent & (overlap > 0), ~absent & (overlap == 0)
    visible, ranked = np.sum(~absent), np.sort(overlap)
    above = len(ranked) - np.append(ranked.searchsorted(THRESHOLDS[:-1], "right"), ranked.searchsorted(1))
    frames = np.array(len(ranked))
    return {
        "quality": divide(overlap.sum(), frames),
        "accuracy": overlap[found].sum() / max(np.sum(found | start & ~absent), 1) if frames else np.nan,
        "robustness": divide(found.sum(), visible),
        "nre": divide(np.sum(missed & empty), visible),
        "dre": divide(np.sum(missed & ~empty), visible),
        "adq": empty[absent].mean() if absent.sum() > FEW_ABSENT else np.nan,
        "curve": divide(above, frames),
    }


def _as_read(regions: Trajectory, convention: Convention) -> tuple[Trajectory, np.ndarray]:
    """The regions as the convention's toolkit holds them, and (N,) whether it takes each to be empty.

    The official toolkit tests whether a mask's last column or row is the first of its patch. From text it
    also drops a mask's pixels on the first of these tests, and crops the patch to the rest.
    """
    empty = ~regions.present
    if not convention.raster or not regions.masks:
        return regions, empty
    frames = np.array(list(regions.masks))
    corners, sizes = regions.boxes[frames, :2], regions.boxes[frames, 2:]
    only_first = corners + sizes - 1 == np.array([mask.patch[:2] for mask in regions.masks.values()])
    empty[frames] |= (only_first if regions.binary else sizes == 1).any(axis=1)
    dropped = frames[only_first[:, 0] & regions.present[frames]]
    if regions.binary or not dropped.size:
        return regions, empty
    kept = np.arange(len(regions))
    kept[dropped] = -1
    return regions.take(kept), empty
