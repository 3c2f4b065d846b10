"""Accuracy, tracked share and EAO of runs from anchors, which are judged to have failed afterwards."""

from typing import ClassVar

import numpy as np

from ...datasets import Dataset
from ...measures.eao import Fragments, fragment_shares
from ...measures.failures import failures
from ...results import Run
from ..conventions import Convention
from ..measure import Measure, add_up, per
from .eao import ACCURACY, EAO, CutRun, EaoScorer
from .scorer import Reference, Tally


class AnchorScorer(EaoScorer):
    measures: ClassVar = [
        EAO,
        ACCURACY,
        Measure("tracked_share", "R (tracked share)", True, per("tracked", "frames"), headline=True),
    ]

    def __init__(self, dataset: Dataset, protocol: str, convention: Convention) -> None:
        super().__init__(dataset, protocol, convention)
        self.tail_offset = 2 if convention.official_curve else 1

    def tally(self, reference: Reference, runs: list[Run]) -> Tally:
        convention, sequence = self.convention, reference.sequence
        tally, failed_on, parts = Tally({}, []), [], []
        longest = np.full(len(reference.selections), self.high) if convention.official_curve else None
        for frames, run in zip(sequence.anchors.values(), runs):
            overlap = reference.overlap(run.regions)[frames]
            visible, selections = sequence.visible[frames], reference.selections[:, frames]
            position = np.arange(len(frames))
            offered = (position > 0) | convention.counts_start
            failure = failures(np.where(visible & offered, overlap, np.nan))[:1]
            held = offered & (position < failure.min(initial=len(frames)))
            scored = held & (visible | convention.counts_absent)

            kept = visible | convention.counts_absent | (position == 0)
            fragment = Fragments(np.array([0]), np.array([kept.sum()]), np.array([failure.size > 0]))
            cut = CutRun((overlap * held)[kept], fragment, fragment_shares(selections[:, kept], fragment))
            counts = {"overlap": overlap * scored, "scored": scored, "held": held, "offered": offered}
            totals = np.array(list(counts.values())) @ selections.T
            parts.append(self.eao_sums(cut, longest) | dict(zip(counts, totals)))

            tally.details.append(cut)
            tally.overlaps.append(np.full(len(sequence), np.nan))
            tally.overlaps[-1][frames] = overlap
            failed_on.append(frames[failure])
        sums = add_up(parts)
        weight = reference.selections.sum(axis=1) * (sums["offered"] > 0)
        tally.sums = sums | {
            "tracked": weight * sums["held"] / np.maximum(sums["offered"], 1),
            "frames": weight,
        }
        tally.failures = failed_on
        return tally


SCORER = AnchorScorer
