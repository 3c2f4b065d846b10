"""Overlap with one sequence's ground truth, by areas or by pixels."""

import numpy as np

from .exact import exact_overlap, ratio
from .pixels import Pixels, Raster
from .sets import PixelSet, batches, shared_and_united
from .trajectory import Trajectory


class Overlap:
    """Compares trajectories with `truth` in images of `size` (W, H). The truth is rasterised only once.

    Without a `raster`, overlap is by true areas. Frames with a region in `ignore` always count pixels.
    """

    def __init__(
        self,
        truth: Trajectory,
        size: tuple[int, int],
        raster: Raster | None,
        ignore: Trajectory | None = None,
    ) -> None:
        self._truth, self._size, self._ignore = truth, size, ignore
        self._pixels = Pixels(truth, size, raster) if raster else None

    def __call__(self, answers: Trajectory) -> np.ndarray:
        """(N,) overlaps within the image, and outside the ignored regions."""
        overlap = self.with_border(answers, False)[0]
        if self._ignore is not None:
            affected = self._ignore.present & self._truth.present & answers.present & (overlap > 0)
            if self._pixels and self._pixels.raster.empty_match:
                affected &= ~_lie_on_one_line(self._truth.boxes, answers.boxes)
            for frames in batches(np.flatnonzero(affected)):
                sets = (
                    PixelSet.of(one.take(frames), self._size) for one in (self._truth, answers, self._ignore)
                )
                overlap[frames] = ratio(*shared_and_united(*sets))
        return overlap

    def with_border(self, answers: Trajectory, border: bool) -> tuple[np.ndarray, np.ndarray]:
        """Overlaps within the image, and those that with `border` also count column W and row H."""
        if self._pixels is None:
            overlap = exact_overlap(self._truth, answers, self._size)
            return overlap, overlap
        width, height = self._size
        pixels = Pixels(answers, self._size, self._pixels.raster)
        inside = self._pixels.overlap(pixels, (width - 1, height - 1))
        if border:
            right, bottom = np.maximum(self._pixels.outer[2:], pixels.outer[2:])
            at_border = (right >= width) | (bottom >= height)
            if at_border.any():
                return inside, np.where(
                    at_border, self._pixels.overlap(pixels, self._size, at_border), inside
                )
        return inside, inside


def _lie_on_one_line(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(N,) whether two boxes together are at most one pixel wide or high."""
    joint = np.maximum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.minimum(a[:, :2], b[:, :2])
    return (joint <= 1).any(axis=1)
