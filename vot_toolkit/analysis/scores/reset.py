"""Accuracy, failures and EAO of runs that start again after each failure.

Throughout, `kinds` holds a run's (N,) markers and kinds of region.
"""

import math
from typing import ClassVar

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
            kinds = run.regions.kinds
            for_eao, overlap = reference.overlap.with_border(run.regions, convention.accuracy_border)
            scored[index] = _scored_frames(kinds) & visible
            for_accuracy[index] = overlap * scored[index]
            tally.overlaps.append(np.where(kinds == Kind.SKIPPED, np.nan, overlap))
            failures.append(np.flatnonzero(kinds == Kind.FAILURE))
            cut = self._cut(reference, kinds, for_eao * visible, 1 if convention.by_run else 1 / len(runs))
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

    def _cut(self, reference: Reference, kinds: np.ndarray, overlap: np.ndarray, weight: float) -> CutRun:
        convention, selections = self.convention, reference.selections
        if not convention.counts_absent:
            kept = reference.sequence.visible | (kinds == Kind.START) | (kinds == Kind.FAILURE)
            kinds, overlap, selections = kinds[kept], overlap[kept], selections[:, kept]
        if convention.last_restart is None:
            fragments = _fragments(kinds)
        else:
            fragments = _classic_fragments(kinds, len(kinds) + convention.last_restart)
        return CutRun(
            overlap * (kinds > Kind.FAILURE),
            fragments._replace(stop=np.minimum(fragments.stop, len(kinds))),
            weight * fragment_shares(selections, fragments),
        )


SCORER = ResetScorer


def _scored_frames(kinds: np.ndarray) -> np.ndarray:
    """(N,) the frames that enter accuracy: no markers, and not the burn-in that begins with each start."""
    frames = np.arange(len(kinds))
    last_start = np.maximum.accumulate(np.where(kinds == Kind.START, frames, -BURN_IN))
    return (kinds > Kind.FAILURE) & (frames - last_start >= BURN_IN)


def _fragments(kinds: np.ndarray) -> Fragments:
    """One fragment for each start marker. A failed one includes the frame of its failure."""
    start = np.flatnonzero(kinds == Kind.START)
    following = np.concatenate([start[1:], [len(kinds)]])
    failures = np.concatenate([np.flatnonzero(kinds == Kind.FAILURE), [len(kinds)]])
    failure = failures[np.searchsorted(failures, start)]
    return Fragments(start, np.minimum(failure + 1, following), failure < following)


def _classic_fragments(kinds: np.ndarray, last_restart: int) -> Fragments:
    """The older toolkits' fragments, of which a failed one takes in the next start frame, even past the end.

    A failure whose restart would come after the frame `last_restart` leaves its fragment unfinished.
    """
    start, stop, failed = _fragments(kinds)
    restart = np.append(start[1:], stop[-1] - 1 + RESTART_GAP)
    failed[-1] &= restart[-1] <= last_restart
    return Fragments(start, np.where(failed, restart + 1, np.append(start[1:], len(kinds))), failed)


def _longest(run: CutRun) -> np.ndarray:
    """(A,) the most frames that a fragment of each selection holds before its failure."""
    start, stop, failed = run.fragments
    return ((stop - start - failed) * (run.weights > 0)).max(axis=1)
