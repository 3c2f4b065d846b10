"""Overlap by true areas. A mask is the union of its pixels' unit squares."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .trajectory import Kind, Trajectory, pulled_in

_FAR = 1e12


def box_overlap(a: Any, b: Any) -> np.ndarray:
    """Intersection over union of (..., 4) x, y, w, h boxes, which broadcast; 0 if either is empty or NaN."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    ax, ay, aw, ah, bx, by, bw, bh = (boxes[..., column] for boxes in (a, b) for column in range(4))
    with np.errstate(over="ignore", invalid="ignore"):
        shared = _shared(ax, ax + aw, bx, bx + bw) * _shared(ay, ay + ah, by, by + bh)
        return ratio(shared, aw * ah + bw * bh - shared)


def exact_overlap(a: Trajectory, b: Trajectory, size: tuple[int, int] | None = None) -> np.ndarray:
    """(N,) intersection over union, after clipping to an image of `size` (W, H) if one is given."""
    if size is None and a.upright.all() and b.upright.all():
        return box_overlap(a.boxes, b.boxes)
    image = np.array([0, 0, *size] if size else [-_FAR, -_FAR, _FAR, _FAR], float)
    both = a.present & b.present
    shared = np.zeros(len(a))
    todo = both.copy()
    for first, second in ((a, b), (b, a)):
        frames = np.flatnonzero(todo & second.upright)
        shared[frames] = _area_within(first, frames, _clipped(_corners(second.boxes[frames]), image))
        todo[frames] = False
    for first, second in ((a, b), (b, a)):
        frames = np.flatnonzero(todo & (first.kinds == Kind.POLYGON) & (second.kinds == Kind.MASK))
        if frames.size:
            spans = second.spans_at(frames)
            strips = _clipped(np.stack([spans.left, spans.y, spans.right + 1, spans.y + 1], axis=1), image)
            shared[frames] = spans.per_region(_area_within(first, np.repeat(frames, spans.counts), strips))
            todo[frames] = False
    if (frames := np.flatnonzero(todo & (a.kinds == Kind.MASK))).size:
        last = (size[0] - 1, size[1] - 1) if size else (1 << 16, 1 << 16)
        shared[frames] = a.spans_at(frames).count_shared(b.spans_at(frames), last)
    if (frames := np.flatnonzero(todo & (a.kinds == Kind.POLYGON))).size:
        assert a.polygons is not None and b.polygons is not None
        shared[frames] = _general_area(image[None], a.polygons[frames], b.polygons[frames])

    frames = np.flatnonzero(both)
    windows = np.broadcast_to(image, (len(frames), 4))
    union = -shared
    union[frames] += _area_within(a, frames, windows) + _area_within(b, frames, windows)
    return ratio(shared, union)


def areas(regions: Trajectory) -> np.ndarray:
    """The (N,) areas of the regions, unclipped."""
    result, frames = np.zeros(len(regions)), np.flatnonzero(regions.present)
    result[frames] = _area_within(regions, frames, np.tile([-_FAR, -_FAR, _FAR, _FAR], (len(frames), 1)))
    return result


def ratio(shared: np.ndarray, union: np.ndarray) -> np.ndarray:
    """The quotient of the two, from 0 to 1. It is 0 where either is not positive."""
    result = np.divide(shared, union, out=np.zeros(np.shape(shared)), where=(shared > 0) & (union > 0))
    return np.fmin(result, 1)


def _shared(low: np.ndarray, high: np.ndarray, other_low: np.ndarray, other_high: np.ndarray) -> np.ndarray:
    return np.maximum(np.minimum(high, other_high) - np.maximum(low, other_low), 0)


def _corners(boxes: np.ndarray) -> np.ndarray:
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def _clipped(corners: np.ndarray, image: np.ndarray) -> np.ndarray:
    return np.clip(corners, np.tile(image[:2], 2), np.tile(image[2:], 2))


def _area_within(regions: Trajectory, frames: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """The area of each frame's region inside its window, given as left, top, right and bottom edges."""
    area = _rectangle_area(_corners(regions.boxes[frames]).T, windows.T)
    chosen = (regions.kinds[frames] == Kind.POLYGON) & ~regions.upright[frames]
    if regions.polygons is not None and chosen.any():
        area[chosen] = _polygon_area(regions.polygons[frames[chosen]], windows[chosen])
    if (chosen := regions.kinds[frames] == Kind.MASK).any():
        spans = regions.spans_at(frames[chosen])
        sides = np.repeat(windows[chosen].T, spans.counts, axis=1)
        area[chosen] = spans.per_region(
            _rectangle_area((spans.left, spans.y, spans.right + 1, spans.y + 1), sides)
        )
    return area


def _rectangle_area(edges: Iterable[np.ndarray], windows: np.ndarray) -> np.ndarray:
    left, top, right, bottom = edges
    return _shared(left, right, windows[0], windows[2]) * _shared(top, bottom, windows[1], windows[3])


def _polygon_area(points: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """Clamping an outline to a window leaves the part inside, and no area besides.

    A clamped edge bends only where it crosses one of the window's four lines, so the shoelace formula
    over those crossings is exact.
    """
    x, y = np.ascontiguousarray(pulled_in(points, _FAR).T)  # (K, N) each
    left, top, right, bottom = windows.T
    dx, dy = np.roll(x, -1, axis=0) - x, np.roll(y, -1, axis=0) - y
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = [(left - x) / dx, (right - x) / dx, (top - y) / dy, (bottom - y) / dy]
    bends = np.sort([np.zeros_like(x), *np.fmin(np.fmax(crossings, 0), 1), np.ones_like(x)], axis=0)
    across, down = np.clip(x + bends * dx, left, right), np.clip(y + bends * dy, top, bottom)
    down -= down[0, 0]
    area = np.abs((np.diff(across, axis=0) * (down[1:] + down[:-1])).sum(axis=(0, 1))) / 2
    area[area < 1e-9] = 0  # rounding must not turn a miss into a hit

    # An outline that crosses itself has no signed area. One that is convex certainly does not.
    turns = dx * np.roll(dy, -1, axis=0) - dy * np.roll(dx, -1, axis=0)
    one_way = (turns >= 0).all(axis=0) | (turns <= 0).all(axis=0)
    doubtful = ~one_way | (np.abs(dy).sum(axis=0) > 2.000001 * np.ptp(y, axis=0))
    if doubtful.any():
        area[doubtful] = _general_area(windows[doubtful], points[doubtful])
    return area


def _general_area(windows: np.ndarray, *outlines: np.ndarray) -> np.ndarray:
    """The area common to each window and the polygons of any shape that go with it."""
    import shapely

    common = shapely.box(*windows.T)
    for points in outlines:
        common = shapely.intersection(shapely.make_valid(shapely.polygons(pulled_in(points, _FAR))), common)
    return shapely.area(common)
