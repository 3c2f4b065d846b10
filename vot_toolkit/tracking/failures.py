"""Deciding, frame by frame, whether the overlap is 0."""

import numpy as np

from ..datasets import Sequence
from ..plugins.standalone.server import surely_overlaps
from ..regions import Box, Kind, Overlap, Raster, Region, Trajectory

_DEPTH = 3
"""No convention's rounding moves an outline by this many pixels."""
_EXACT_DEPTH = 0.01
"""Where overlap is by true areas, only the rounding of floats has to be allowed for."""


class FailureTest:
    """One frame's overlap costs more than a cheap tracker's step, so the usual case goes without it."""

    def __init__(self, sequence: Sequence, raster: Raster | None) -> None:
        self._truth, self._size, self._raster = sequence.truth, sequence.size, raster
        boxes, self._sides = sequence.truth.boxes, _sides(sequence.truth)
        self._depth = _DEPTH if raster else _EXACT_DEPTH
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
            if region.w + region.h < 1e5 and self._reaches_inside(index, region):
                return False
        overlap = Overlap(self._truth.take(np.array([index])), self._size, self._raster)
        return bool(overlap(Trajectory.from_regions([region]))[0] == 0)

    def _reaches_inside(self, index: int, box: Box) -> bool:
        """Whether some point lies deep inside the box, the image and the true region all at once."""
        left, top = max(box.x, 0) + self._depth, max(box.y, 0) + self._depth
        right, bottom = (min(*ends) - self._depth for ends in zip((box.x + box.w, box.y + box.h), self._size))
        points = [(left, top), (right, top), (right, bottom), (left, bottom)]
        for a, b, c in self._sides[index].tolist():  # each side cuts off what lies beyond it
            depths = [(x, y, a * x + b * y + c - self._depth) for x, y in points]
            points = []
            for (x, y, depth), (next_x, next_y, next_depth) in zip(depths, depths[1:] + depths[:1]):
                if depth > 0:
                    points.append((x, y))
                if depth * next_depth < 0:
                    share = depth / (depth - next_depth)
                    points.append((x + share * (next_x - x), y + share * (next_y - y)))
        return left < right and top < bottom and bool(points)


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
