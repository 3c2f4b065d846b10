"""The views of the start frame that the filters learn from, and windows in a view."""

import cv2
import numpy as np

from ..patches import crop, rotation

_VIEWS = [
    # shift in pixels, degrees, mirror, blur
    ((0, 0), 0, 1, 0),
    ((12, 12), 0, -1, 0),
    ((-12, 10), 20, 1, 0),
    ((10, -12), -20, 1, 0),
    ((-10, -10), 0, 1, 2),
]


def start_views(
    image: np.ndarray, centre: np.ndarray, step: np.ndarray, side: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """(N, side, side, 3) patches, the plain one first, and the target's pixel in each."""
    patches, positions = [], []
    for shift, degrees, mirror, blur in _VIEWS:
        turned = rotation(degrees) * step * (mirror, 1)
        patch = crop(image, centre - turned @ shift, step * (mirror, 1), side, degrees)
        patches.append(cv2.GaussianBlur(patch, (0, 0), blur) if blur else patch)
        positions.append(np.add(shift, (side - 1) / 2))
    return np.array(patches), positions


def window(position: np.ndarray, size: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of a box of this (w, h) about the pixel (x, y), less any before the first."""
    (left, top), (right, bottom) = np.maximum(np.round(position + 0.5 + [-size / 2, size / 2]), 0).astype(int)
    return slice(top, bottom), slice(left, right)
