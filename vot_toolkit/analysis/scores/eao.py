"""Expected average overlap and accuracy, which reset runs and runs from anchors share."""

from typing import NamedTuple

import numpy as np

from ...datasets import Dataset
from ...measures.eao import Fragments, curve_sums, derive_interval
from ..conventions import Convention
from ..measure import Curve, Measure, Sums, divide, per
from .scorer import Scorer, Tally


def _eao(sums: Sums) -> np.ndarray:
    counted = sums["eao_counted"] > 0
    curve = np.maximum(sums["eao_weight"], 1e-30)
    np.divide(sums["eao_sum"], curve, out=curve)
    curve *= counted
    return divide(curve.sum(axis=-1), counted.sum(axis=-1, dtype=np.int32))


EAO = Measure("eao", "EAO", True, _eao, headline=True, undefined="no fragment reaches the interval")
ACCURACY = Measure("accuracy", "A", True, per("overlap", "scored"), headline=True)


class CutRun(NamedTuple):
    """A run cut into F fragments."""

    overlap: np.ndarray
    fragments: Fragments
    weights: np.ndarray
    """(A, F) each fragment's weight in each selection of frames."""


class EaoScorer(Scorer):
    tail_offset = 1
    """Past the end of a failed fragment, its sum is divided by the length less this."""

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        super().__init__(dataset, protocol, convention)
        preset = dataset.preset
        published = preset.eao_interval if preset and preset.protocol == protocol else None
        low, self.high = self.eao_interval = published or derive_interval(dataset.all_lengths.values())
        self.lengths = np.arange(low, self.high + 1) + convention.official_curve
        """The lengths over which the curve is averaged."""

    def eao_sums(self, run: CutRun, longest: np.ndarray | None) -> dict[str, np.ndarray]:
        """Only lengths up to the (A,) `longest` enter the mean; without it, those that have a fragment."""
        sums = curve_sums(*run, self.lengths[-1], self.tail_offset)
        total, weight = (part[:, self.lengths[0] :] for part in sums)
        counted = weight > 0 if longest is None else self.lengths <= longest[:, None]
        return {"eao_sum": total, "eao_weight": weight, "eao_counted": counted}

    def overall_curves(self, tallies: list[Tally]) -> dict[str, Curve]:
        """All runs are laid end to end, so the cost is that of their frames, however long the longest is."""
        runs: list[CutRun] = [run for tally in tallies for run in tally.details]
        start, stop, failed = map(np.concatenate, zip(*(run.fragments for run in runs)))
        firsts = np.cumsum([0, *(len(run.overlap) for run in runs[:-1])])
        shift = firsts.repeat([len(run.fragments.start) for run in runs])
        longest = max(self.high + 1, *map(len, self.dataset))
        total, weight = curve_sums(
            np.concatenate([run.overlap for run in runs]),
            Fragments(start + shift, stop + shift, failed),
            np.concatenate([run.weights[0] for run in runs])[None],
            longest,
            self.tail_offset,
        )
        return {"eao": Curve(np.arange(2, longest + 1), divide(total, weight)[0, 2:])}
