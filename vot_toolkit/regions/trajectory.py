"""A region or a marker for each frame, held as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from .shapes import Box, Mask, Polygon, Region
from .spans import Spans

MAX_CORNERS = 50_000_000


class Kind(IntEnum):
    """What a frame holds. The first three are the markers of result files, by their numbers there."""

    SKIPPED = 0
    START = 1
    FAILURE = 2
    BOX = 3
    POLYGON = 4
    MASK = 5


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Ground truth or a tracker's answers for N frames."""

    kinds: np.ndarray
    """(N,) each frame's `Kind`."""
    boxes: np.ndarray
    """(N, 4) x, y, w, h of each box as written, or of the box that encloses the region; NaN for markers."""
    polygons: np.ndarray | None = None
    """(N, K, 2) corners, padded by repeating the last one; None if no frame holds a polygon."""
    masks: dict[int, Mask] = field(default_factory=dict)
    """The masks by frame, in ascending order."""
    binary: bool = False
    """It was read from a `.bin` file, whose thin masks the official toolkit treats otherwise than text's."""

    @classmethod
    def from_boxes(cls, boxes: np.ndarray) -> "Trajectory":
        return cls(np.full(len(boxes), Kind.BOX, np.uint8), np.asarray(boxes, float))

    @classmethod
    def from_regions(cls, regions: Sequence[Region | Kind | Sequence[float] | None]) -> "Trajectory":
        """Build one from regions, markers, or rows of numbers as in files. None becomes an empty box."""
        masks = {frame: region for frame, region in enumerate(regions) if isinstance(region, Mask)}
        rows = [_as_row(region) for region in regions]
        values = np.array([value for row in rows for value in row], float)
        return cls.from_rows(values, np.array([len(row) for row in rows], int), masks)

    @classmethod
    def from_rows(cls, values: np.ndarray, counts: np.ndarray, masks: dict[int, Mask]) -> "Trajectory":
        """Build one from all rows' numbers and each row's count: 1 is a marker, 4 a box, more a polygon.

        Raises ValueError, naming the frame, for any other row that has no entry in `masks`.
        """
        kinds = np.full(len(counts), Kind.BOX, np.uint8)
        valid = is_box = counts == 4
        polygons = None
        if is_box.all():
            boxes = np.asfortranarray(values.reshape(-1, 4))  # the measures work on whole columns
        else:
            first, boxes = np.cumsum(counts) - counts, np.full((len(counts), 4), np.nan)
            boxes[is_box] = values[is_box.repeat(counts)].reshape(-1, 4)
            is_marker = counts == 1
            codes = values[first[is_marker]]
            is_marker[is_marker] = (codes == 0) | (codes == 1) | (codes == 2)
            kinds[is_marker] = values[first[is_marker]]
            is_polygon = (counts >= 6) & (counts % 2 == 0)
            if is_polygon.any():
                points = _padded(values, first[is_polygon], counts[is_polygon] // 2, len(counts))
                polygons = np.full((len(counts), *points.shape[1:]), np.nan)
                polygons[is_polygon], kinds[is_polygon] = points, Kind.POLYGON
                low, high = extent(points)
                boxes[is_polygon] = np.hstack([low, high - low])
            valid = is_box | is_marker | is_polygon
            valid[list(masks)] = True
        if not valid.all():
            frame = int(np.argmin(valid))
            row = ",".join(f"{value:g}" for value in values[first[frame] :][: counts[frame]][:12])
            raise ValueError(
                f"frame {frame + 1} holds '{row}', but a box has 4 numbers, a polygon an even number "
                "from 6, and a marker is 0, 1 or 2"
            )
        if not np.isfinite(values).all():
            # VOT2013 wrote its markers as NaN,NaN,NaN,0 (skipped), …,-1 (start) and …,-2 (failure).
            old = np.isnan(boxes[:, :3]).all(axis=1) & np.isin(boxes[:, 3], (0, -1, -2))
            kinds[old] = -boxes[old, 3]
            boxes[~np.isfinite(boxes).all(axis=1)] = np.nan
        trajectory = cls(kinds, boxes, polygons, masks)
        if masks:
            spans, frames = trajectory.mask_spans, list(masks)
            bounds = spans.bounds()
            sizes = (bounds[:, 2:] - bounds[:, :2] + 1) * (spans.counts > 0)[:, None]
            kinds[frames], boxes[frames] = Kind.MASK, np.hstack([bounds[:, :2], sizes])
        return trajectory

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, frame: int) -> Region | None:
        """The frame's region; None for a marker or an empty region."""
        if not self.present[frame]:
            return None
        if self.kinds[frame] == Kind.MASK:
            return self.masks[frame % len(self)]
        if self.kinds[frame] == Kind.POLYGON:
            return Polygon(self.corners(frame))
        return Box(*self.boxes[frame].tolist())

    def corners(self, frame: int) -> np.ndarray:
        """(K, 2) corners of a frame that holds a polygon, without the padding."""
        assert self.polygons is not None
        points = self.polygons[frame]
        while len(points) > 3 and (points[-1] == points[-2]).all():
            points = points[:-1]
        return points.copy()

    def take(self, frames: np.ndarray) -> "Trajectory":
        """Select these frames, in this order. The index −1 gives a skipped frame."""
        kinds, boxes = self.kinds[frames], self.boxes[frames]
        kinds[frames < 0], boxes[frames < 0] = Kind.SKIPPED, np.nan
        masks = {int(new): self.masks[frames[new]] for new in np.flatnonzero(kinds == Kind.MASK)}
        taken = Trajectory(kinds, boxes, None if self.polygons is None else self.polygons[frames], masks)
        if masks:
            vars(taken)["mask_spans"] = self.spans_at(
                frames[kinds == Kind.MASK]
            )  # quicker than decoding again
        return taken

    @cached_property
    def present(self) -> np.ndarray:
        """(N,) whether the frame holds a region with an extent."""
        return (self.boxes[:, 2] > 0) & (self.boxes[:, 3] > 0)

    @property
    def known(self) -> np.ndarray:
        """(N,) whether the frame says anything. The marker 0 and NaN do not, whereas an empty region does."""
        return (self.kinds == Kind.START) | (self.kinds == Kind.FAILURE) | ~np.isnan(self.boxes[:, 0])

    @cached_property
    def upright(self) -> np.ndarray:
        """(N,) whether the region is an axis-aligned rectangle, written as a box or as four corners."""
        upright = self.kinds == Kind.BOX
        if self.polygons is not None and self.polygons.shape[1] == 4:
            (x0, y0), (x1, y1), (x2, y2), (x3, y3) = self.polygons.transpose(1, 2, 0)
            upright |= (x0 == x1) & (y1 == y2) & (x2 == x3) & (y3 == y0)
            upright |= (y0 == y1) & (x1 == x2) & (y2 == y3) & (x3 == x0)
        return upright

    @cached_property
    def mask_spans(self) -> Spans:
        """The pixels of `masks`, in their order."""
        return Spans.of_masks(list(self.masks.values()))

    def spans_at(self, frames: np.ndarray) -> Spans:
        """The pixels of these frames, which hold masks."""
        return self.mask_spans.take(np.searchsorted(list(self.masks), frames))


def extent(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 2) least and greatest coordinates of (N, K, 2) corners."""
    by_corner = np.ascontiguousarray(points.swapaxes(0, 1))  # reducing the first axis is many times faster
    return by_corner.min(axis=0), by_corner.max(axis=0)


def pulled_in(points: np.ndarray, far: float) -> np.ndarray:
    """(..., 2) corners, those beyond ±`far` moved towards the origin, which keeps its side of the outline."""
    if np.abs(points).max(initial=0) <= far:
        return points
    return points * (far / np.maximum(np.abs(points).max(axis=-1, keepdims=True), far))


def _as_row(region: Region | Kind | Sequence[float] | None) -> Sequence[float]:
    if region is None:
        return (0, 0, 0, 0)
    if isinstance(region, Kind):
        return (region,)
    if isinstance(region, Polygon):
        return region.points.ravel().tolist()
    return () if isinstance(region, Mask) else region


def _padded(values: np.ndarray, first: np.ndarray, corners: np.ndarray, frames: int) -> np.ndarray:
    most = int(corners.max())
    if most * frames > MAX_CORNERS:
        raise ValueError(f"{frames} frames of up to {most} corners exceed the limit of {MAX_CORNERS} corners")
    if corners.min() == most:
        return np.lib.stride_tricks.sliding_window_view(values, 2 * most)[first].reshape(-1, most, 2)
    x = first[:, None] + 2 * np.minimum(np.arange(most), corners[:, None] - 1)
    return np.stack([values[x], values[x + 1]], axis=2)
