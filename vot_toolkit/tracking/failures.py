"""Deciding, frame by frame, whether the overlap is 0."""

import numpy as np

from ..datasets import Sequence
from ..regions import Box, Kind, Overlap, Raster, Region, Trajectory

_DEPTH = 3
"""Pixels. No convention's rounding moves an outline this far."""


class FailureTest:
    """One frame's overlap costs more than a cheap tracker's step, so the usual case goes without it."""

    def __init__(self, sequence: Sequence, raster: Raster | None) -> None:
        self._truth, self._size, self._raster = sequence.truth, sequence.size, raster
        boxes = sequence.truth.boxes
        corners = np.maximum(boxes[:, :2], 0), np.minimum(boxes[:, :2] + boxes[:, 2:], sequence.size)
        self._edges, self._kinds = np.hstack(corners).tolist(), sequence.truth.kinds.tolist()

    def __call__(self, index: int, region: Region | None) -> bool:
        if region is None:
            return True
        if isinstance(region, Box) and self._shares_a_deep_point(index, region):
            return False
        overlap = Overlap(self._truth.take(np.array([index])), self._size, self._raster)
        return bool(overlap(Trajectory.from_regions([region]))[0] == 0)

    def _shares_a_deep_point(self, index: int, box: Box) -> bool:
        """Tries the middle of the part of the box that lies within the truth's bounds and the image."""
        left, top, right, bottom = self._edges[index]
        left, top = max(left, box.x), max(top, box.y)
        right, bottom = min(right, box.x + box.w), min(bottom, box.y + box.h)
        if not (right - left > 2 * _DEPTH and bottom - top > 2 * _DEPTH and box.w + box.h < 1e6):
            return False
        if self._kinds[index] == Kind.POLYGON and self._truth.polygons is not None:
            import cv2

            middle = (left + right) / 2, (top + bottom) / 2
            return cv2.pointPolygonTest(self._truth.polygons[index].astype(np.float32), middle, True) > _DEPTH
        return self._kinds[index] == Kind.BOX
