"""Accuracy, failures and EAO of runs that start again after each failure."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from ...measures.eao import Fragments, fragment_shares
from ...regions import Kind
from ...results import RESTART_GAP, Run
from ..measure import Measure, Sums, add_up, divide, logarithmic, per
from .eao import ACCURACY, EAO, CutRun, EaoScorer
from .scorer import Reference, Tally

BURN_IN = 10
SENSITIVITY = 30


def _reliability(sums: Sums) -> np.ndarray:
    mean_failures = divide(sums["weighted_failures"], sums["failure_weight"])
    return np.exp(-SENSITIVITY * mean_failures / divide(sums["frames"], sums["sequences"]))


def _of_failure_rate(reliability: float, margin: float) -> tuple[float, float]:
    """The scale of reliability, whose interval is that of the failure rate behind it."""
    low, high = logarithmic(-math.log(reliability), margin / reliability)
    return math.exp(-high), math.exp(-low)


class _Markers(NamedTuple):
    """(N,) for each frame of a run, whether it holds a start, a failure or a region."""

    start: np.ndarray
    failure: np.ndarray
    answered: np.ndarray

    @classmethod
    def of(cls, kinds: np.ndarray) -> "_Markers":
        return cls(kinds == Kind.START, kinds == Kind.FAILURE, kinds > Kind.FAILURE)


class ResetScorer(EaoScorer):
    measures: ClassVar = [
        EAO,
        ACCURACY,
        Measure(
            "failures_per_100",
            "R (failures/100)",
            False,
            per("failures", "frames", 100),
            True,
            scale=logarithmic,
        ),
        Measure("failures", "Failures", False, lambda sums: sums["failures"], digits=1, scale=logarithmic),
        Measure("reliability", "Reliability", True, _reliability, scale=_of_failure_rate),
        Measure(
            "weighted_failures",
            "Weighted failures",
            False,
            per("weighted_failures", "failure_weight"),
            scale=logarithmic,
            defined_by=lambda convention: convention.by_run,
        ),
    ]

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        convention, selections, visible = self.convention, reference.selections, reference.sequence.visible
        tally, failures, eao_sums = Tally({}, []), [], []
        for_accuracy, scored = np.zeros((2, len(runs), len(visible)))
        for index, run in enumerate(runs):
            markers = _Markers.of(run.regions.kinds)
            for_eao, overlap = reference.overlap.with_border(run.regions, convention.accuracy_border)
            scored[index] = _scored_frames(markers) & visible
            for_accuracy[index] = overlap * scored[index]
            tally.overlaps.append(np.where(markers.answered | markers.failure, overlap, np.nan))
            failures.append(markers.failure.nonzero()[0])
            cut = self._cut(reference, markers, for_eao * visible, 1 if convention.by_run else 1 / len(runs))
            tally.details.append(cut)
            eao_sums.append(self.eao_sums(cut, _longest(cut) if convention.official_curve else None))

        frames, ones = selections.sum(axis=1), np.ones(len(selections))
        if convention.by_run:
            accuracy = (selections @ for_accuracy.T / np.maximum(selections @ scored.T, 1)).mean(axis=1)
            overlap, count, weight = accuracy * frames, frames, frames
        else:
            accuracy = for_accuracy.sum(axis=0) / np.maximum(scored.sum(axis=0), 1)
            overlap, count, weight = (
                selections @ accuracy,
                (selections & scored.any(axis=0)).sum(axis=1),
                ones,
            )
        per_run = selections[:, np.concatenate(failures)].sum(axis=1) / len(runs)
        tally.failures = failures
        tally.sums = add_up(eao_sums) | {
            "overlap": overlap,
            "scored": count,
            "failures": per_run,
            "weighted_failures": per_run * weight,
            "failure_weight": weight,
            "frames": frames,
            "sequences": ones,
        }
        return tally

    def with_events(self, sums: Sums, count: float) -> Sums:
        weighted = sums["weighted_failures"] + count * divide(sums["failure_weight"], sums["sequences"])
        return {**sums, "failures": sums["failures"] + count, "weighted_failures": weighted}

    def _cut(self, reference: Reference, markers: _Markers, overlap: np.ndarray, weight: float) -> CutRun:
        convention, selections = self.convention, reference.selections
        if not convention.counts_absent:
            kept = reference.sequence.visible | markers.start | markers.failure
            markers = _Markers(*(frames[kept] for frames in markers))
            overlap, selections = overlap[kept], selections[:, kept]
        start, stop, failed = fragments = _fragments(markers)
        if convention.last_restart is not None:
            start, stop, failed = fragments = _classic(fragments, len(overlap), convention.last_restart)
        return CutRun(
            overlap * markers.answered,
            Fragments(start, np.minimum(stop, len(overlap)), failed),
            weight * fragment_shares(selections, fragments),
        )


SCORER = ResetScorer


def _scored_frames(markers: _Markers) -> np.ndarray:
    """(N,) the frames that enter accuracy: no markers, and not the burn-in that begins with each start."""
    scored = markers.answered.copy()
    for start in markers.start.nonzero()[0].tolist():
        scored[start : start + BURN_IN] = False
    return scored


def _fragments(markers: _Markers) -> Fragments:
    """One fragment for each start marker. A failed one includes the frame of its failure."""
    start, end = markers.start.nonzero()[0], [len(markers.start)]
    following = np.concatenate([start[1:], end])
    failures = np.concatenate([markers.failure.nonzero()[0], end])
    failure = failures[failures.searchsorted(start)]
    return Fragments(start, np.minimum(failure + 1, following), failure < following)


def _classic(fragments: Fragments, frames: int, last_restart: int) -> Fragments:
    """The older toolkits' fragments, of which a failed one takes in the next start frame, even past the end.

    A failure whose restart would come after the frame `frames + last_restart` leaves its fragment unfinished.
    """
    start, stop, failed = fragments
    restart = stop[-1] - 1 + RESTART_GAP
    failed[-1] &= restart <= frames + last_restart
    return Fragments(start, np.concatenate([start[1:], [restart if failed[-1] else frames]]) + failed, failed)


def _longest(run: CutRun) -> np.ndarray:
    """(A,) the most frames that a fragment of each selection holds before its failure."""
    start, stop, failed = run.fragments
    return ((stop - start - failed) * (run.weights > 0)).max(axis=1)
