"""Resampling part of a frame, at a cost that does not depend on the frame's size."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike


def crop(
    image: np.ndarray, centre: np.ndarray, step: np.ndarray, size: ArrayLike, degrees: float = 0.0
) -> np.ndarray:
    """A patch about `centre`, whose pixels lie `step` (x, y) image pixels apart.

    `size` is its (w, h), or the side of a square. A negative step mirrors it. Beyond the image, the border
    pixels repeat.
    """
    size = np.broadcast_to(size, 2)
    fine = 2 if np.abs(step).max() > 1.5 else 1  # Sampling finer and averaging limits aliasing.
    linear = rotation(degrees) * step / fine
    offset = centre - 0.5 - linear @ ((size * fine - 1) / 2)
    patch = cv2.warpAffine(
        image,
        np.column_stack([linear, offset]),
        (size * fine).tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return patch if fine == 1 else cv2.resize(patch, size.tolist(), interpolation=cv2.INTER_AREA)


def rotation(degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three neighbouring values peaks, in steps from the middle one."""
    return 0.5 * (after - before) / (2 * peak - before - after + 1e-9)
