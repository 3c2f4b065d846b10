"""Overlap by counting pixels, as the established toolkits do."""

from dataclasses import dataclass

import numpy as np

from .exact import ratio
from .spans import Spans, ranges
from .trajectory import Kind, Trajectory, extent, pulled_in

_FAR = 1 << 29


@dataclass(frozen=True)
class Raster:
    """A toolkit's rules for turning regions into pixels."""

    far_edge: int
    """This is added to x + w and y + h to give a box's last column and row."""
    round_as_written: bool
    """x, y, w and h are rounded half to even. Otherwise the corners are, half away from zero."""
    keep_thin: bool
    """Rows that are one pixel wide count, and so do regions whose bounding boxes only touch."""
    empty_match: bool = False
    """Two regions that together span no area, such as two empty ones, have overlap 1."""

    def round(self, values: np.ndarray) -> np.ndarray:
        values = np.minimum(np.maximum(values, -_FAR), _FAR).astype(np.float32).astype(float)
        return (np.rint(values) if self.round_as_written else values + np.copysign(0.5, values)).astype(
            np.int64
        )


class Pixels:
    """A trajectory's pixels in an image of `size` (W, H): rectangles by their bounds, the rest as spans.

    Bounds and windows are (4, N) rows of left, top, right and bottom pixels, since NumPy is fast along rows.
    """

    def __init__(self, regions: Trajectory, size: tuple[int, int], raster: Raster) -> None:
        self.raster, self.upright, self.filled = raster, regions.upright, regions.present
        kinds, corners = regions.kinds, regions.boxes.T.copy()
        known = corners[0] == corners[0]
        np.copyto(corners, 0, where=~known)
        if raster.round_as_written:
            corners = raster.round(corners).astype(float)
        corners[2:] += corners[:2]
        if raster.far_edge:
            corners[2:] += raster.far_edge * (known & (kinds == Kind.BOX))
        parts = []
        if regions.polygons is not None:
            is_polygon = (kinds == Kind.POLYGON) & self.filled
            np.copyto(corners, np.hstack(extent(regions.polygons)).T, where=is_polygon)
            if (frames := np.flatnonzero(is_polygon & ~self.upright)).size:
                points = raster.round(pulled_in(regions.polygons[frames], _FAR))
                parts += _polygon_spans(frames, points, size, raster.keep_thin)
        self.outer = np.concatenate([np.floor(corners[:2]), np.ceil(corners[2:])])
        """The bounds rounded outwards, by which the older toolkits decide that two regions only touch."""
        if regions.masks:
            parts.append((np.array(list(regions.masks)), regions.mask_spans))
            corners[2:] -= (kinds == Kind.MASK) & self.filled
        self.bounds = raster.round(corners)
        if not raster.keep_thin:
            self.filled = self.filled & (~self.upright | _spans_area(self.bounds))
        self.spans = _merged(parts, len(regions)) if parts else None
        self._counts: dict[tuple[int, int], np.ndarray] = {}

    def overlap(self, other: "Pixels", last: tuple[int, int], chosen: np.ndarray | bool = True) -> np.ndarray:
        """(N,) intersection over union up to the `last` column and row, for the `chosen` frames."""
        image = _image(last)
        wanted = self.filled & other.filled & chosen
        if not self.raster.keep_thin:
            wanted &= _spans_area(_common(_common(self.outer, other.outer), image))
        shared = np.zeros(len(wanted), int)
        for first, second in ((self, other), (other, self)):
            if (boxed := wanted & second.upright).any():
                shared += first._count_within(_common(second.bounds, image), boxed)
                wanted &= ~boxed
        if self.spans and other.spans and (rest := np.flatnonzero(wanted)).size:
            shared[rest] = self.spans.take(rest).count_shared(other.spans.take(rest), last)
        overlap = ratio(shared, self._count(last) + other._count(last) - shared)
        if self.raster.empty_match:
            a, b = self.bounds, other.bounds
            both = np.concatenate([np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:])])
            overlap[~_spans_area(_common(both, image))] = 0
            overlap[~_spans_area(both)] = 1
        return overlap

    def all_spans(self, height: int) -> Spans:
        """Every frame's pixels as spans, with the rectangles cut to the image's rows."""
        frames = np.flatnonzero(self.upright & self.filled)
        if self.spans and not frames.size:
            return self.spans
        left, top, right, bottom = self.bounds[:, frames]
        top = np.maximum(top, 0)
        rows = np.maximum(np.minimum(bottom, height - 1) - top + 1, 0)
        parts = [(frames, Spans(rows, ranges(top, rows), left.repeat(rows), right.repeat(rows)))]
        if self.spans:
            others = np.flatnonzero(self.spans.counts)
            parts.append((others, self.spans.take(others)))
        return _merged(parts, len(self.upright))

    def _count(self, last: tuple[int, int]) -> np.ndarray:
        """(N,) pixels up to the `last` column and row. The truth's are kept, for the next tracker."""
        if last not in self._counts:
            self._counts[last] = self._count_within(_image(last), self.filled)
        return self._counts[last]

    def _count_within(self, windows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """(N,) pixels inside each frame's window; 0 for a frame that is not `chosen`."""
        common = _common(self.bounds, windows)
        width, height = np.maximum(common[2:] - common[:2] + 1, 0)
        count = width * height * chosen
        if self.spans and (frames := np.flatnonzero((count > 0) & ~self.upright)).size:
            if 2 * len(frames) > len(count):  # then counting every frame is cheaper than picking some out
                count[frames] = self.spans.count_within(common)[frames]
            else:
                count[frames] = self.spans.take(frames).count_within(common[:, frames])
        return count


def _image(last: tuple[int, int]) -> np.ndarray:
    return np.array([0, 0, *last])[:, None]


def _common(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    common = np.maximum(a, b)
    np.minimum(a[2:], b[2:], out=common[2:])
    return common


def _spans_area(bounds: np.ndarray) -> np.ndarray:
    return (bounds[2] > bounds[0]) & (bounds[3] > bounds[1])


def _polygon_spans(
    frames: np.ndarray, points: np.ndarray, size: tuple[int, int], keep_thin: bool
) -> list[tuple[np.ndarray, Spans]]:
    """Rasterise (N, K, 2) whole-number corners. Gives the spans in groups, each with its frames."""
    y = points[..., 1]
    # Where the outline goes down once and up once, as a convex one does, every row is a single span.
    simple = np.abs(y - np.roll(y, 1, axis=1)).sum(axis=1) == 2 * np.ptp(y, axis=1)
    parts = []
    for group, join in ((simple, _outermost), (~simple, _paired)):
        if group.any():
            low, high = extent(points[group])
            top = np.maximum(low[:, 1], 0)
            rows = np.maximum(np.minimum(high[:, 1], size[1]) - top + 1, 0)
            spans = join(
                *_crossings(points[group], low[:, 0], top, rows), Spans(rows, *[ranges(top, rows)] * 3)
            )
            kept = spans.right - spans.left >= (0 if keep_thin else 1)
            # Narrow integers make every later pass several times faster.
            dtype = np.int16 if max(size) < 1 << 14 else np.int32
            left, right = (np.clip(x, -1, size[0] + 1).astype(dtype) for x in (spans.left, spans.right))
            right = np.where(kept, right, left - 1)
            parts.append((frames[group], Spans(spans.counts, spans.y.astype(dtype), left, right)))
    return parts


def _crossings(
    points: np.ndarray, left: np.ndarray, top: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where sloping edges cross rows: the row's index among the rows of all polygons, and x rounded down."""
    x, y = points[..., 0], points[..., 1]
    dx, dy = np.roll(x, 1, axis=1) - x, np.roll(y, 1, axis=1) - y
    first = np.maximum(np.minimum(y, y + dy), top[:, None])
    last = np.minimum(np.maximum(y, y + dy), (top + rows - 1)[:, None])
    counts = (np.maximum(last - first + 1, 0) * (dy != 0)).ravel()

    def each(values: np.ndarray, dtype: type = float) -> np.ndarray:
        return np.repeat(values.astype(dtype).ravel(), counts)

    step = ranges((first - y).ravel(), counts)
    # The toolkits' order of operations, which decides crossings that fall on a whole number.
    offset = step / each(dy)
    offset *= each(dx)
    offset += each(x - left[:, None])
    step += each(y + (np.cumsum(rows) - rows - top)[:, None], int)
    return step, offset.astype(np.int32) + each(np.broadcast_to(left[:, None], x.shape), np.int32)


def _outermost(row: np.ndarray, x: np.ndarray, rows: Spans) -> Spans:
    left, right = np.full(len(rows.y), _FAR, np.int32), np.full(len(rows.y), -_FAR, np.int32)
    np.minimum.at(left, row, x)
    np.maximum.at(right, row, x)
    return Spans(rows.counts, rows.y, left, right)


def _paired(row: np.ndarray, x: np.ndarray, rows: Spans) -> Spans:
    """Pair each row's sorted crossings. A corner is crossed twice, so a repeated x starts no span."""
    order = np.lexsort((x, row))
    row, x = np.append(row[order], [-1, -1, -1]), np.append(x[order], [0, 0, 0])
    starts = np.zeros(len(row), bool)
    at = np.flatnonzero(np.diff(row[:-3], prepend=-1))
    while (at := at[row[at + 1] == row[at]]).size:
        repeated = (x[at] == x[at + 1]) & (row[at + 2] == row[at])
        starts[at[~repeated]] = True
        following = at + 2 - repeated
        at = following[row[following] == row[at]]
    at = np.flatnonzero(starts)
    left = x[at] + ((row[at - 1] == row[at]) & (x[at - 1] == x[at]) & starts[at - 2])  # share no pixel
    region = np.repeat(np.arange(len(rows.counts)), rows.counts)[row[at]]
    return Spans(np.bincount(region, minlength=len(rows.counts)), rows.y[row[at]], left, x[at + 1])


def _merged(parts: list[tuple[np.ndarray, Spans]], length: int) -> Spans:
    """The spans of `length` frames, from groups that each cover some of them."""
    counts = np.zeros(length, int)
    for frames, spans in parts:
        counts[frames] = spans.counts
    if len(parts) == 1:
        return Spans(counts, parts[0][1].y, parts[0][1].left, parts[0][1].right)
    columns = np.empty((3, counts.sum()), np.int32)
    for frames, spans in parts:
        columns[:, ranges((np.cumsum(counts) - counts)[frames], spans.counts)] = (
            spans.y,
            spans.left,
            spans.right,
        )
    return Spans(counts, *columns)
