"""Tracking precision and recall, for trackers that say how sure they are."""

from functools import partial
from typing import ClassVar

import numpy as np

from ...parallel import parallel_map
from ...results import Run
from ..measure import Curve, Measure, Sums, add_up, divide
from .scorer import Reference, Scorer, Tally

RESOLUTION = 100


def _curves(sums: Sums) -> dict[str, np.ndarray]:
    precision, recall = (divide(sums[key], sums["weight"][..., None]) for key in ("precision", "recall"))
    f_score = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return {"f_score": f_score, "precision": precision, "recall": recall}


def _at_best_f(curve: str, sums: Sums) -> np.ndarray:
    curves = _curves(sums)
    return np.take_along_axis(curves[curve], curves["f_score"].argmax(axis=-1)[..., None], axis=-1)[..., 0]


class LongTermScorer(Scorer):
    measures: ClassVar = [
        Measure("f_score", "F-score", True, partial(_at_best_f, "f_score"), headline=True),
        Measure("tracking_precision", "Precision", True, partial(_at_best_f, "precision"), headline=True),
        Measure("tracking_recall", "Recall", True, partial(_at_best_f, "recall"), headline=True),
    ]

    def tally_all(self, runs: list[list[Run]], workers: int = 1) -> list[Tally]:
        """The sequences are not tallied one by one, since the thresholds come from them all."""
        thresholds = _thresholds(np.hstack([self._confidences(run) for own in runs for run in own]))
        return parallel_map(
            lambda pair: self._tally(*pair, thresholds), list(zip(self.references, runs)), workers
        )

    def curves(self, sums: Sums) -> dict[str, Curve]:
        curves = _curves(sums)
        return {"precision_recall": Curve(curves["recall"], curves["precision"])}

    def _tally(self, reference: Reference, runs: list[Run], thresholds: np.ndarray) -> Tally:
        sequence, counts_start = reference.sequence, self.convention.counts_start
        if counts_start:
            targets = ~np.isnan(sequence.truth.boxes[:, 0])
        else:
            targets = sequence.visible & (np.arange(len(sequence)) > 0)
        counts = (reference.selections & targets).sum(axis=1)
        weight = (counts > 0) / len(runs)
        overlaps, parts = [reference.overlap(run.regions) for run in runs], []
        for run, overlap in zip(runs, overlaps):
            counted, confidence = overlap if counts_start else overlap * targets, self._confidences(run)
            curves = [
                _precision_recall(counted[frames], confidence[frames], count, thresholds)
                for frames, count in zip(reference.selections, counts)
            ]
            precision, recall = np.swapaxes(curves, 0, 1) * weight[:, None]
            parts.append({"precision": precision, "recall": recall, "weight": weight})
        return Tally(add_up(parts), overlaps)

    def _confidences(self, run: Run) -> np.ndarray:
        """(N,) confidences: 0 where none was given, and NaN on frames that do not count as an answer."""
        confidences = np.zeros(len(run.regions)) if run.confidences is None else run.confidences
        answered = self.convention.counts_start | run.regions.present & (np.arange(len(confidences)) > 0)
        return np.where(answered, confidences, np.nan)


SCORER = LongTermScorer


def _thresholds(confidences: np.ndarray) -> np.ndarray:
    """At most 100 thresholds, descending from ∞ to −∞, evenly spaced in rank among the confidences."""
    ranked, inner = np.sort(confidences[~np.isnan(confidences)])[::-1], RESOLUTION - 2
    if len(ranked) > inner:
        step = len(ranked) // inner
        ranked = ranked[np.round(np.linspace(step, len(ranked) - step, inner)).astype(int)]
    return np.concatenate([[np.inf], ranked, [-np.inf]])


def _precision_recall(
    overlap: np.ndarray, confidence: np.ndarray, targets: int, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each threshold, the overlap of the frames at least that confident: per frame, and per target.

    With no such frame, precision is 1.
    """
    order = np.argsort(-confidence)  # NaN comes last, and passes no threshold
    passed = np.searchsorted(-confidence[order], -thresholds, side="right")
    total = np.append(0, np.cumsum(overlap[order]))[passed]
    return np.where(passed > 0, total / np.maximum(passed, 1), 1), total / max(targets, 1)
