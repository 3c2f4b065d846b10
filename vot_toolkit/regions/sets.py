"""Set operations on the pixels of many frames at once, without bitmaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .pixels import Pixels, Raster
from .spans import ranges
from .trajectory import Trajectory

_RASTER = Raster(far_edge=-1, round_as_written=True, keep_thin=True)
_BATCH = 128
"""So many frames are worked on at once. Their arrays stay within the processor's cache."""


def batches(frames: np.ndarray) -> Iterator[np.ndarray]:
    return (frames[first : first + _BATCH] for first in range(0, len(frames), _BATCH))


@dataclass(frozen=True)
class PixelSet:
    """The pixels of N frames as sorted half-open intervals, with all rows of all frames laid end to end.

    Rows and frames are twice the image's size, so a step to a nearby pixel never lands in another one.
    """

    start: np.ndarray
    stop: np.ndarray
    frames: int
    size: tuple[int, int]

    @classmethod
    def of(cls, regions: Trajectory, size: tuple[int, int]) -> "PixelSet":
        """The part of each region within an image of `size` (W, H). A box covers x to x + w − 1, rounded."""
        (width, height), spans = size, Pixels(regions, size, _RASTER).all_spans(size[1])
        left, stop = np.maximum(spans.left, 0), np.minimum(spans.right + 1, width)
        line = ((np.arange(len(regions)) * 2 * height).repeat(spans.counts) + spans.y) * (2 * width)
        seen = (stop > left) & (spans.y >= 0) & (spans.y < height)
        return cls((line + left)[seen], (line + stop)[seen], len(regions), size)

    @property
    def row(self) -> int:
        """The step from a pixel to the one below it."""
        return 2 * self.size[0]

    def count(self) -> np.ndarray:
        """(N,) the number of pixels in each frame."""
        return self.per_frame(self.start, self.stop - self.start)

    def per_frame(self, positions: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(N,) the sums of the values at these sorted positions."""
        firsts = positions.searchsorted(np.arange(self.frames + 1) * (self.row * 2 * self.size[1]))
        return np.diff(np.append(0, values.cumsum())[firsts])

    def positions(self) -> np.ndarray:
        """The position of every pixel, in ascending order."""
        return ranges(self.start, self.stop - self.start)

    def boundary(self) -> "PixelSet":
        """The pixels that differ from their right, lower or lower right neighbour in the image."""
        (width, height), row = self.size, self.row
        # The last column and row are repeated, so that the image's edge is no boundary.
        stop = self.stop + (self.stop % row == width)
        last = self.start // row % (2 * height) == height - 1
        start, stop = np.append(self.start, self.start[last] + row), np.append(stop, stop[last] + row)
        start, stop, depth = _layers([(start - step, stop - step) for step in (0, 1, row, row + 1)], [1] * 4)
        mixed = (depth > 0) & (depth < 4) & (stop > start)
        start, stop = start[mixed], stop[mixed]
        line = (start + 1) // row  # a piece may begin in column −1
        start, stop = np.maximum(start, line * row), np.minimum(stop, line * row + width)
        seen = (stop > start) & (line % (2 * height) < height)
        return PixelSet(start[seen], stop[seen], self.frames, self.size)


def shared_and_united(a: PixelSet, b: PixelSet, *ignored: PixelSet) -> tuple[np.ndarray, np.ndarray]:
    """(N,) the pixels in both sets, and those in either, less any that are ignored."""
    sets = [(one.start, one.stop) for one in (a, b, *ignored)]
    start, stop, depth = _layers(sets, [1, 1] + [3] * len(ignored))
    lengths = (stop - start) * (depth < 3)
    return a.per_frame(start, lengths * (depth == 2)), a.per_frame(start, lengths * (depth > 0))


def _layers(
    sets: Sequence[tuple[np.ndarray, np.ndarray]], weights: Sequence[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut the line at every start and stop. Gives each piece's ends, and the weight of the sets over it."""
    # An edge carries its change of weight in its lowest three bits, so that one plain sort orders both.
    edges = np.concatenate(
        [ends * 8 + (4 + change) for one, w in zip(sets, weights) for ends, change in zip(one, (w, -w))]
    )
    edges.sort()
    positions = edges >> 3
    return positions[:-1], positions[1:], ((edges[:-1] & 7) - 4).cumsum()
