"""What happened on each sequence, frame by frame."""

from typing import NamedTuple

import numpy as np

from ..analysis import TrackerScores
from .style import Report


class Timeline(NamedTuple):
    overlap: np.ndarray
    """(N,) the mean over the runs that answered on the frame; NaN where none did."""
    failures: np.ndarray
    """The frames on which any run failed."""


def timeline(tracker: TrackerScores, sequence: str) -> Timeline:
    runs = tracker.runs[sequence]
    return Timeline(
        mean_of_known(np.array([run.overlaps for run in runs])),
        np.unique(np.concatenate([run.failures for run in runs])),
    )


def binned(overlap: np.ndarray, most: int) -> tuple[np.ndarray, int]:
    """Average neighbouring frames into at most `most` bins. Return the means, and the frames in a bin."""
    width = -(-len(overlap) // most)
    padded = np.append(overlap, np.full(-len(overlap) % width, np.nan))
    return mean_of_known(padded.reshape(-1, width).T), width


def sequence_scores(report: Report) -> np.ndarray:
    """The (drawn trackers, sequences) scores in the measure for sequences, with NaN where undefined."""
    names, key = [sequence.name for sequence in report.comparison.dataset], report.sequence_measure.key
    return np.array(
        [[entry.tracker.sequences[name].get(key) for name in names] for entry in report.drawn], float
    )


def by_disagreement(report: Report) -> list[str]:
    """Order the sequences by how much the trackers differ on them. Among equals, the hardest is first."""
    scores = sequence_scores(report)
    mean = mean_of_known(scores)
    ease = mean if report.sequence_measure.higher_is_better else -mean
    order = np.lexsort((ease, -mean_of_known(abs(scores - mean))))
    return [report.comparison.dataset[int(index)].name for index in order]


def mean_of_known(rows: np.ndarray) -> np.ndarray:
    """The mean over the first axis, without NaNs; NaN, and no warning, where all are."""
    counts = (~np.isnan(rows)).sum(axis=0)
    return np.nansum(rows, axis=0) / np.where(counts > 0, counts, np.nan)
