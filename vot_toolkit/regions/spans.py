"""Pixel sets as horizontal spans, so that overlap needs no bitmap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .shapes import MAX_MASK_SIDE, Mask


def ranges(first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges first[i] … first[i] + counts[i] − 1, joined into one array."""
    starts = np.cumsum(counts) - counts
    return np.repeat(first - starts, counts) + np.arange(counts.sum())


@dataclass(frozen=True)
class Spans:
    """The pixels of N regions. Spans are sorted by region, row and column, and include both ends."""

    counts: np.ndarray
    """(N,) the number of spans in each region."""
    y: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of_masks(cls, masks: Sequence[Mask]) -> "Spans":
        paired = [mask.lengths[: len(mask.lengths) & ~1] for mask in masks]
        pairs = np.array([len(lengths) // 2 for lengths in paired])
        # Each mask has under 2³¹ pixels, so a difference of two edges is right even if their sum wraps round.
        edges = np.concatenate([[0], *paired], dtype=np.int32, casting="unsafe").cumsum(dtype=np.int32)
        region = np.arange(len(masks), dtype=np.int32).repeat(pairs)
        origin = edges[2 * (np.cumsum(pairs) - pairs)].repeat(pairs)
        start, stop = edges[1::2] - origin, edges[2::2] - origin
        x, y, width, _ = np.array([mask.patch for mask in masks], np.int32).T
        widths = width.repeat(pairs)
        if not (filled := stop > start).all():
            region, start, stop, widths = region[filled], start[filled], stop[filled], widths[filled]
        row, left = np.divmod(start, widths)
        right = left + (stop - start - 1)
        # A run length may wrap round the patch's right edge, and then becomes one span in each row.
        if (right >= widths).any():
            rows = right // widths + 1
            region, row, left, right, widths = (a.repeat(rows) for a in (region, row, left, right, widths))
            down = ranges(np.zeros_like(rows), rows).astype(np.int32)
            row, left, right = row + down, left * (down == 0), np.minimum(right - down * widths, widths - 1)
        counts = np.diff(region.searchsorted(np.arange(len(masks) + 1, dtype=np.int32)))
        x, y = x.repeat(counts), y.repeat(counts)
        return cls(counts, row + y, left + x, right + x)

    @cached_property
    def _first(self) -> np.ndarray:
        """(N,) the index of each region's first span."""
        return self.counts.cumsum() - self.counts

    def take(self, regions: np.ndarray) -> "Spans":
        """The spans of the regions at these indices, each of which comes once."""
        if len(regions) == len(self.counts) and (regions[1:] > regions[:-1]).all():
            return self
        index = ranges(self._first[regions], self.counts[regions])
        return Spans(self.counts[regions], self.y[index], self.left[index], self.right[index])

    def per_region(self, values: np.ndarray, reduce: np.ufunc = np.add) -> np.ndarray:
        """(N,) reductions of one value per span; 0 for an empty region."""
        result = np.zeros(len(self.counts), np.result_type(values, np.int32))
        filled = self.counts > 0
        result[filled] = reduce.reduceat(values, self._first[filled], dtype=result.dtype)
        return result

    def bounds(self) -> np.ndarray:
        """(N, 4) left, top, right and bottom pixels."""
        sides = (
            (self.left, np.minimum),
            (self.y, np.minimum),
            (self.right, np.maximum),
            (self.y, np.maximum),
        )
        return np.stack([self.per_region(*side) for side in sides], axis=1)

    def count_within(self, windows: np.ndarray) -> np.ndarray:
        """(N,) pixels of each region inside (4, N) windows of left, top, right and bottom pixels."""
        left, top, right, bottom = (side.repeat(self.counts) for side in windows.astype(self.y.dtype))
        width = np.minimum(self.right, right) - np.maximum(self.left, left) + 1
        width *= (width > 0) & (self.y >= top) & (self.y <= bottom)
        return self.per_region(width)

    def count_shared(self, other: "Spans", last: tuple[int, int]) -> np.ndarray:
        """(N,) pixels that each region shares with its counterpart, up to the `last` column and row."""
        (start, stop), theirs = self._on_one_line(last), other._on_one_line(last)
        if not start.size:
            return np.zeros(len(self.counts), int)
        covered = np.cumsum(stop - start)

        def before(position: np.ndarray) -> np.ndarray:
            span = np.minimum(np.searchsorted(stop, position), len(stop) - 1)
            return covered[span] - np.maximum(stop[span] - np.maximum(position, start[span]), 0)

        return other.per_region(before(theirs[1]) - before(theirs[0]))

    def _on_one_line(self, last: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Half-open intervals with all rows of all regions laid end to end; empty outside the image."""
        stride = 8 * MAX_MASK_SIDE
        line = (np.repeat(np.arange(len(self.counts)) * stride, self.counts) + self.y) * stride
        seen = (self.y >= 0) & (self.y <= last[1])
        start, stop = (line + np.clip(x, 0, last[0] + 1) * seen for x in (self.left, self.right + 1))
        return start, stop
