"""Views of a frame: where the target lies in one, and those of the start frame that are learned."""

from typing import NamedTuple

import cv2
import numpy as np

from vot_toolkit import box_overlap

from ..patches import crop, rotation

SIDES = 3.7
"""A box's side in standard deviations of its shape: between a rectangle's √12 and an ellipse's 4."""
_VIEWS = [
    # shift in pixels, degrees, mirror, blur
    ((0, 0), 0, 1, 0),
    ((12, 12), 0, -1, 0),
    ((-12, 10), 20, 1, 0),
    ((10, -12), -20, 1, 0),
    ((-10, -10), 0, 1, 2),
]


class Place(NamedTuple):
    """A box in a view: its centre (x, y), where whole numbers are pixels' centres, and its (w, h)."""

    centre: np.ndarray
    size: np.ndarray

    @property
    def window(self) -> tuple[slice, slice]:
        """Its rows and columns, less any before the first."""
        corners = np.round(self.centre + 0.5 + [-self.size / 2, self.size / 2])
        (left, top), (right, bottom) = np.maximum(corners, 0).astype(int)
        return slice(top, bottom), slice(left, right)

    def overlap(self, other: "Place") -> float:
        return float(box_overlap(*([*(one.centre - one.size / 2), *one.size] for one in (self, other))))

    def offset_from(self, other: "Place") -> np.ndarray:
        """Its (x, y) shift from another box, in that box's sides, and the logarithms of its growth."""
        return np.append((self.centre - other.centre) / other.size, np.log(self.size / other.size))

    def moved(self, offset: np.ndarray) -> "Place":
        """The box that has this offset from it."""
        return Place(self.centre + offset[:2] * self.size, self.size * np.exp(offset[2:]))

    def towards(self, other: "Place", share: float) -> "Place":
        """This share of the way to another. At the full share, a side at most doubles or halves."""
        growth = np.clip(other.size / self.size, 0.5, 2)
        return Place(self.centre + share * (other.centre - self.centre), self.size * growth**share)


def region_box(mask: np.ndarray) -> Place:
    """A region's box, from its moments. A slanted one gets a box between its own area and its bounds."""
    moments = cv2.moments(mask, binaryImage=True)
    x, y, across, down, mixed = (
        moments[key] / moments["m00"] for key in ("m10", "m01", "mu20", "mu02", "mu11")
    )
    variances = np.array([across, down]) + 1 / 12
    return Place(np.array([x, y]), SIDES * np.sqrt(variances) * (1 - mixed**2 / variances.prod()) ** 0.125)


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
