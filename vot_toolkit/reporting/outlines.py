"""Regions as lines to draw over a frame, and the part of the frame round them."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from ..regions import Box, Mask, Polygon, Region

_FARTHEST = 30_000
"""The limit of a coordinate, in pixels. Drawing libraries overflow on a box that is 1e9 wide."""


def outlines(region: Region | None) -> list[np.ndarray]:
    """The (K, 2) corners of each closed line round the region; none for no region."""
    if region is None:
        return []
    if isinstance(region, Box):
        x, y, w, h = region
        rings = [np.array([[x, y], [x + w, y], [x + w, y + h], [x, y + h]], float)]
    elif isinstance(region, Polygon):
        rings = [region.points]
    else:
        import cv2

        x, y, w, h = region.patch
        bitmap = Mask((0, 0, w, h), region.lengths).to_array((w, h)).view(np.uint8)
        contours = cv2.findContours(bitmap, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        rings = [
            cv2.approxPolyDP(c, max(w, h) / 200, True)[:, 0] + np.array([x + 0.5, y + 0.5]) for c in contours
        ]
    return [ring.clip(-_FARTHEST, _FARTHEST) for ring in rings]


def halo(colour: str) -> str:
    """The colour of an edge that makes a line of this one, as #rrggbb, visible on any frame."""
    return "#000000" if _brightness(colour) > 75 else "#ffffff"


def ink(colour: str) -> str:
    """The colour of text on a patch of this one."""
    return "#000000" if _brightness(colour) > 135 else "#ffffff"


def _brightness(colour: str) -> float:
    return np.dot(list(bytes.fromhex(colour[1:])), (0.3, 0.59, 0.11))


def close_up(rings: Iterable[np.ndarray], size: tuple[int, int], aspect: float) -> np.ndarray:
    """Choose the x, y, w, h of a window with w / h = `aspect` round these lines and their surroundings.

    It lies inside the image of `size` (W, H), or is centred on it where the lines need more.
    """
    image = np.array(size, float)
    points = np.vstack([*rings] or [0 * image, image]).clip(0, image)
    low, high = points.min(axis=0), points.max(axis=0)
    shape = np.array([aspect, 1])
    least, roomy = ((high - low) / shape).max(), ((1.4 * (high - low) + 40) / shape).max()
    extent = max(least, min(roomy, (image / shape).min())) * shape
    spare = image - extent
    return np.hstack(
        [np.where(spare < 0, spare / 2, ((low + high - extent) / 2).clip(0, abs(spare))), extent]
    )


def cut_out(image: Image.Image, window: np.ndarray, size: tuple[int, int]) -> Image.Image:
    """Scale the window x, y, w, h of the image to this size. It is dark where it lies outside."""
    tile, zoom = Image.new("RGB", size, "#222222"), size / window[2:]
    low, high = window[:2].clip(0), np.minimum(window[:2] + window[2:], image.size)
    (x, y), (w, h) = ((low - window[:2]) * zoom).round(), ((high - low) * zoom).round().clip(1)
    part = image.resize((int(w), int(h)), Image.Resampling.BILINEAR, (*low, *high), reducing_gap=2)
    tile.paste(part, (int(x), int(y)))
    return tile
