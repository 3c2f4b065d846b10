"""Deciding, frame by frame, whether the overlap is 0."""

import numpy as np

from ..datasets import Sequence
from ..plugins.standalone.server import surely_overlaps
from ..regions import Box, Kind, Overlap, Raster, Region, Trajectory

_DEPTH = 3
"""No convention's rounding moves an outline by this many pixels."""


class FailureTest:
    """One frame's overlap costs more than a cheap tracker's step, so the usual case goes without it."""

    def __init__(self, sequence: Sequence, raster: Raster | None) -> None:
        self._truth, self._size, self._raster = sequence.truth, sequence.size, raster
        boxes, self._sides = sequence.truth.boxes, _sides(sequence.truth)
        self._bounds = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]).tolist()
        self.cores: list[list[float]] = _cores(boxes, self._sides, sequence.size).tolist()
        """For each frame, the left, top, right and bottom of a box that lies deep inside the true region."""

    def __call__(self, index: int, region: Region | None) -> bool:
        if region is None:
            return True
        if isinstance(region, Box):
            if surely_overlaps(region, self.cores[index]):
                return False
            left, top, right, bottom = self._bounds[index]
            apart = max(
                left - region.x - region.w, region.x - right, top - region.y - region.h, region.y - bottom
            )
            if apart > _DEPTH and surely_overlaps((0, 0, *self._size), self.cores[index]):
                return True
            left, top = max(left, region.x, 0), max(top, region.y, 0)
            right = min(right, region.x + region.w, self._size[0])
            bottom = min(bottom, region.y + region.h, self._size[1])
            middle, shared = ((left + right) / 2, (top + bottom) / 2, 1), min(right - left, bottom - top)
            if (
                shared > 2 * _DEPTH
                and region.w + region.h < 1e5
                and (self._sides[index] @ middle).min() > _DEPTH
            ):
                return False
        overlap = Overlap(self._truth.take(np.array([index])), self._size, self._raster)
        return bool(overlap(Trajectory.from_regions([region]))[0] == 0)


def _sides(truth: Trajectory) -> np.ndarray:
    """(N, 4, 3) a, b, c for each side, so that ax + by + c is how far inside it a point lies.

    They are NaN for a region that is neither a box nor has four corners.
    """
    corners = truth.boxes[:, None, :2] + truth.boxes[:, None, 2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners[truth.kinds != Kind.BOX] = np.nan
    if truth.polygons is not None and truth.polygons.shape[1] == 4:
        corners[truth.kinds == Kind.POLYGON] = truth.polygons[truth.kinds == Kind.POLYGON]
    normals = (np.roll(corners, -1, axis=1) - corners)[..., ::-1] * (-1, 1)
    offsets = -(normals * corners).sum(axis=2, keepdims=True)
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    turning = np.sign(offsets.sum(axis=1, keepdims=True))  # the sum is twice the signed area
    lengths[turning[:, 0, 0] == 0] = 0
    return np.concatenate([normals, offsets], axis=2) * turning / np.where(lengths > 0, lengths, np.nan)


def _cores(boxes: np.ndarray, sides: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(N, 4) each enclosing box, shrunk until it keeps its distance from every side and the image's edge."""
    half = np.where(boxes[:, 2:] > 0, boxes[:, 2:] / 2, np.nan)
    centres = boxes[:, :2] + half
    room = (sides[..., :2] * centres[:, None]).sum(axis=2) + sides[..., 2] - _DEPTH
    reach = half * (room / (np.abs(sides[..., :2]) * half[:, None]).sum(axis=2)).min(axis=1, keepdims=True)
    return np.hstack(
        [np.maximum(centres - reach, _DEPTH), np.minimum(centres + reach, np.subtract(size, _DEPTH))]
    )
