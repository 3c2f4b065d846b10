"""The three kinds of region. Coordinates are in pixels, from the image's top left corner."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

MAX_MASK_SIDE = 32_767


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float


@dataclass(frozen=True, eq=False)
class Polygon:
    points: np.ndarray
    """(K, 2) corners as x, y, in order round the outline."""


@dataclass(frozen=True, eq=False)
class Mask:
    """A set of pixels: run lengths, row by row, over the patch of the image that `patch` gives."""

    patch: tuple[int, int, int, int]
    """The patch's x, y, width and height."""
    lengths: np.ndarray
    """The run lengths of background and target in turn, background first."""

    def __post_init__(self) -> None:
        _, _, width, height = self.patch
        if max(map(abs, self.patch)) > MAX_MASK_SIDE or min(width, height) < 0:
            raise ValueError(f"a mask claims the patch {self.patch}, but sides go from 0 to {MAX_MASK_SIDE}")
        if self.lengths.min(initial=0) < 0 or self.lengths.sum(dtype=float) > width * height:
            raise ValueError(f"a mask's run lengths do not fit its {width}×{height} pixels")

    @classmethod
    def from_array(cls, bitmap: np.ndarray, offset: tuple[int, int] = (0, 0)) -> "Mask":
        """The non-zero pixels of an (H, W) array whose top left pixel lies at `offset` (x, y)."""
        rows = np.flatnonzero(bitmap.any(axis=1))
        if not rows.size:
            return cls((0, 0, 0, 0), np.zeros(1, int))
        band = bitmap[rows[0] : rows[-1] + 1]
        columns = np.flatnonzero(band.any(axis=0))
        crop = band[:, columns[0] : columns[-1] + 1].astype(bool)
        pixels = np.concatenate([[False], crop.ravel()])
        edges = np.concatenate([[0], np.flatnonzero(pixels[1:] != pixels[:-1]), [crop.size]])
        patch = (int(columns[0]) + offset[0], int(rows[0]) + offset[1], crop.shape[1], crop.shape[0])
        return cls(patch, edges[1:] - edges[:-1])

    def to_array(self, size: tuple[int, int]) -> np.ndarray:
        """The mask as (H, W) booleans, in an image whose `size` is (W, H)."""
        x, y, width, height = self.patch
        pixels = np.repeat(np.arange(len(self.lengths)) % 2 == 1, self.lengths)
        patch = np.pad(pixels, (0, width * height - pixels.size)).reshape(height, width)
        seen = patch[max(-y, 0) : max(size[1] - y, 0), max(-x, 0) : max(size[0] - x, 0)]
        bitmap = np.zeros(size[::-1], bool)
        bitmap[max(y, 0) :, max(x, 0) :][: seen.shape[0], : seen.shape[1]] = seen
        return bitmap


Region = Box | Polygon | Mask


def as_region(value: Any) -> Region | None:
    """A copy of a list, array or tensor as the region that it spells; None if it is empty or not finite.

    Four numbers are a box, (K, 2) or 2K numbers a polygon, and any other (H, W) array a mask.
    Probabilities in a mask count from one half.
    """
    if value is None:
        return None
    if isinstance(value, tuple | list) and len(value) == 4 and all(isinstance(n, float | int) for n in value):
        box = Box(*map(float, value))  # the usual answer, at a fifth of the cost of an array
        return box if box.w > 0 and box.h > 0 and all(map(math.isfinite, box)) else None
    if isinstance(value, Mask):
        return Mask(value.patch, value.lengths.copy()) if value.lengths[1::2].any() else None
    array = _as_array(value.points if isinstance(value, Polygon) else value).squeeze()
    if array.ndim == 2 and min(array.shape) > 4:
        return as_region(Mask.from_array(array > 0.5))
    array = array.astype(float)
    if array.size == 0 or not np.isfinite(array).all():
        return None
    if array.shape == (4,):
        return as_region(array.tolist())
    if array.size >= 6 and array.size % 2 == 0 and array.shape[1:] in ((), (2,)):
        points = array.reshape(-1, 2)
        return Polygon(points) if np.ptp(points, axis=0).all() else None
    raise ValueError(f"an array of shape {array.shape} is no box, polygon or mask")


def _as_array(value: Any) -> np.ndarray:
    if hasattr(value, "detach"):  # a tensor, which may need gradients, lie on a GPU or be bfloat16
        return value.detach().cpu().double().numpy()
    if isinstance(value, list | tuple):
        return np.array([_as_array(item) if hasattr(item, "detach") else item for item in value], float)
    return np.asarray(value)
