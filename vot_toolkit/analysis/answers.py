"""The boxes of a one-pass run as a convention's toolkit reads them, and its verdicts on invalid truth."""

from collections.abc import Callable

import numpy as np

from ..measures.boxes import centres
from ..regions import Kind, Trajectory
from ..results import Run
from .conventions import Convention, Fault

_ROUNDINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "half to even": np.rint,
    "half away from zero": lambda values: np.trunc(values + np.copysign(0.5, values)),
}


def true_boxes(truth: Trajectory, convention: Convention) -> np.ndarray:
    """(N, 4) the boxes that answers are compared with."""
    boxes = truth.boxes + np.array([0, 0, 1, 1]) if convention.inclusive_corners else truth.boxes
    return _as_numbers(boxes, convention, convention.rounds_truth)


def answered_boxes(run: Run, truth: np.ndarray, convention: Convention) -> np.ndarray:
    """(N, 4) the run's boxes, rounded, repaired and filled up. A start marker stands for the truth."""
    boxes, kinds = run.regions.boxes.copy(order="F"), run.regions.kinds
    if convention.inclusive_corners:
        rows = kinds == Kind.POLYGON
        first, last = np.rint(boxes[rows, :2]), np.rint(boxes[rows, :2] + boxes[rows, 2:])
        boxes[rows] = np.hstack([first, last - first + 1])
    boxes = _as_numbers(boxes, convention, rounded=True)
    starts = np.flatnonzero(kinds == Kind.START)
    boxes[starts] = truth[starts]
    if convention.repeats_last and (lost := _is_empty(boxes) & ~np.isnan(truth[:, 0])).any():
        boxes = boxes.T[:, np.maximum.accumulate(np.where(lost, 0, np.arange(len(boxes))))].T
    if run.missing:
        boxes[-run.missing :] = 0 if convention.shortfall == "zeros" else np.nan
    if convention.replaces_first:
        boxes[0] = truth[0]
    return boxes


def faulty(fault: Fault | None, truth: Trajectory, boxes: np.ndarray) -> np.ndarray:
    """(N,) the frames whose true box has this fault. NaN has them all."""
    match fault:
        case "empty":
            return _is_empty(boxes)
        case "not positive":
            at_edge = ~((boxes[:, 0] > 0) & (boxes[:, 1] > 0)) & (truth.kinds == Kind.BOX)
            return at_edge | _is_empty(boxes)
        case "centre not positive":
            x, y = centres(boxes)
            return ~((x > 0) & (y > 0))
    return np.zeros(len(boxes), bool)


def _is_empty(boxes: np.ndarray) -> np.ndarray:
    return ~((boxes[:, 2] > 0) & (boxes[:, 3] > 0))


def _as_numbers(boxes: np.ndarray, convention: Convention, rounded: bool) -> np.ndarray:
    if convention.single_precision:
        with np.errstate(over="ignore"):
            boxes = boxes.astype(np.float32)
    return _ROUNDINGS[convention.rounding](boxes) if rounded and convention.rounding else boxes
