"""Comparing (N, 4) boxes of x, y, w and h, and counting the frames that pass thresholds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True, eq=False)
class Plot:
    """The share of frames that pass each of some thresholds, and the one score that sums it up."""

    thresholds: np.ndarray
    """(T,) ascending and evenly spaced."""
    summary: Literal["mean", "area"] | float
    """The score is the curve's mean, the area under it by the trapezoid rule, or its value here."""
    ties_count: bool = False
    """A frame whose value equals the threshold passes."""

    def above(self, ranked: np.ndarray) -> np.ndarray:
        """(T,) how many of the sorted values are greater than each threshold. None of them may be NaN."""
        return len(ranked) - ranked.searchsorted(self.thresholds, "left" if self.ties_count else "right")

    def below(self, ranked: np.ndarray) -> np.ndarray:
        """(T,) how many of the sorted values are less than each threshold. NaN never is."""
        return ranked.searchsorted(self.thresholds, "right" if self.ties_count else "left")

    def score(self, curve: np.ndarray) -> np.ndarray:
        """The summary of (..., T) curves. An area is a share of the whole plot."""
        if self.summary == "mean":
            return curve.sum(axis=-1) / len(self.thresholds)
        if self.summary == "area":
            return (curve[..., 1:] + curve[..., :-1]).mean(axis=-1) / 2
        return curve[..., self.thresholds.searchsorted(self.summary)]


def matlab_steps(count: int) -> np.ndarray:
    """From 0 to 1 in `count` steps, to the last bit as MATLAB builds a range: from both ends inwards."""
    steps = np.arange(count + 1)
    return np.where(2 * steps <= count, steps * (1 / count), 1 - (count - steps) * (1 / count))


def centres(boxes: np.ndarray) -> np.ndarray:
    """(2, N) x and y."""
    return boxes.T[:2] + (boxes.T[2:] - 1) * 0.5


def centre_errors(boxes: np.ndarray, truth: np.ndarray, of_offset: bool) -> tuple[np.ndarray, np.ndarray]:
    """(N,) distances between centres: in pixels, and with x and y divided by the true width and height.

    Dividing the offset or each centre differs in the last bit, which decides ties between whole numbers.
    """
    ours, theirs, size = centres(boxes), centres(truth), truth.T[2:] + 1e-16
    with np.errstate(over="ignore", invalid="ignore"):
        offset = ours - theirs
        squares = offset / size * offset / size if of_offset else np.square(ours / size - theirs / size)
        return np.sqrt(np.add(*np.square(offset, out=offset))), np.sqrt(np.add(*squares))


def toolkit_overlap(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(N,) intersection over union, in the order of operations that OTB's toolkit and its heirs share.

    That order decides ties. The overlap is NaN if a box is, or if both are empty.
    """
    a, b = boxes.T, truth.T
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        last = np.minimum(a[:2] + a[2:] - 1, b[:2] + b[2:] - 1)
        shared = np.multiply(*np.maximum(last - np.maximum(a[:2], b[:2]) + 1, 0))
        return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def moved_inside(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """GOT-10k's clipping: a corner outside the image moves in, and only then is the far side cut."""
    corner = np.clip(boxes[:, :2], 0, size)
    return np.hstack([corner, np.clip(boxes[:, 2:], 0, size - corner)])
