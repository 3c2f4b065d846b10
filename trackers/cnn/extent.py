"""How far the target reaches: its mask, from what the start frame showed inside its box and outside."""

from typing import NamedTuple

import cv2
import numpy as np

from ..dino import PATCH, Dino
from ..patches import crop
from ..resnet import normalise
from .views import Place, region_box

DEPTH = 5
"""The layers of DINOv2 in use. Later ones know kinds of things better, and their outlines worse."""
PATCHES = 110
"""About how many patches a view has."""
CONTEXT = 2.0
"""The side of a view, in sides of the box."""
WIDTH = 0.6
"""Of the kernel, in cosine distance."""
START_NOISE, BORDER_NOISE, CORE_NOISE = 0.5, 0.5, 2.0
"""The variances of the labels: the start frame's, and those that a later view's border and middle get."""
BACKGROUND = 0.4
"""A patch in the start box is background if its cosines favour the outside over the middle by this much."""
FINE = 6
"""The mask's pixels to a patch's side."""
_START_VIEWS = [((0, 0), 1, 1), ((-0.1, 0.1), 1.35, -1), ((0.07, -0.07), 0.75, 1)]
"""The shift in box sides, the zoom and the mirroring of each."""


class View(NamedTuple):
    """(rows, columns, C) features about a centre in the image, and the (x, y) pixels from one to the next."""

    features: np.ndarray
    centre: np.ndarray
    step: np.ndarray

    def cover(self, box: Place, zoom: float = 1) -> np.ndarray:
        """The share of each patch, row by row, that lies in a box whose sides are taken `zoom` times."""
        across, down = (
            np.clip(
                (zoom * side / 2 - abs((np.arange(n) - (n - 1) / 2) * step - gap)) / abs(step) + 0.5, 0, 1
            )
            for n, step, gap, side in zip(
                self.features.shape[1::-1], self.step, box.centre - self.centre, box.size
            )
        )
        return np.outer(down, across).ravel().astype(np.float32)


class Extent:
    """A Gaussian process from a patch's features to how much of it is target. All boxes are in image pixels.

    It learns from the start frame alone, so its errors never add up. It ignores where a patch lies, so it
    holds when the target turns or bends.
    """

    def __init__(self, network: Dino, image: np.ndarray, box: Place) -> None:
        self.network = network
        views = [
            self._view(image, Place(box.centre + shift * box.size, zoom * box.size), mirror)
            for shift, zoom, mirror in _START_VIEWS
        ]
        features = np.concatenate([np.concatenate(view.features) for view in views])
        self.mean = features.mean(0)
        self.samples = self._directions(features)
        cosines = self.samples @ self.samples.T
        labels, core = (np.concatenate([view.cover(box, zoom) for view in views]) for zoom in (1, 0.5))
        inner, outer = (np.sort(cosines[:, part])[:, -5:].mean(1) for part in (core > 0.3, labels < 0.05))
        labels *= np.clip(1 + (inner - outer) / BACKGROUND, 0, 1)
        self.inverse = np.linalg.inv(_kernel(cosines) + START_NOISE * np.eye(len(labels), dtype=np.float32))
        self.weights = self.inverse @ labels
        # A mask's box is not the annotator's. The start frame shows how they differ.
        offsets = [box.offset_from(self._outline(view, box)[0]) for view in views]
        self.calibration = np.mean(offsets, axis=0)

    def measure(self, image: np.ndarray, expected: Place) -> tuple[Place, float]:
        """The target's box near the expected one, and how clearly its mask stands out, from about 0 to 1."""
        found, clarity = self._outline(self._view(image, expected), expected)
        return found.moved(self.calibration), clarity

    def _view(self, image: np.ndarray, box: Place, mirror: int = 1) -> View:
        """A long box is squeezed half-way to a square."""
        aspect = np.clip(box.size[0] / box.size[1], 1 / 4, 4) ** 0.25
        columns = round(PATCHES**0.5 * aspect)
        counts = np.array([columns, round(PATCHES / columns)])
        step = CONTEXT * box.size / counts * (mirror, 1)
        pixels = normalise(crop(image, box.centre, step / PATCH, counts * PATCH))
        return View(self.network(pixels.to(self.network.kernel.device)).cpu().numpy(), box.centre, step)

    def _directions(self, features: np.ndarray) -> np.ndarray:
        centred = features.reshape(-1, len(self.mean)) - self.mean
        return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)

    def _outline(self, view: View, expected: Place) -> tuple[Place, float]:
        patches, shape = self._directions(view.features), view.features.shape[:2]
        kernel = _kernel(patches @ self.samples.T)
        known = kernel @ self.weights
        # In this view alone, the border counts as background, and the box's middle weakly as target.
        core = view.cover(expected, 0.5) > 0.4
        given = core | np.pad(np.zeros(np.subtract(shape, 2), bool), 1, constant_values=True).ravel()
        covariance = _kernel(patches @ patches[given].T) - kernel @ (self.inverse @ kernel[given].T)
        noise = np.diag(np.where(core, CORE_NOISE, BORDER_NOISE)[given])
        shares = known + covariance @ np.linalg.solve(covariance[given] + noise, (core - known)[given])

        fine = cv2.resize(shares.reshape(shape), None, fx=FINE, fy=FINE, interpolation=cv2.INTER_CUBIC)
        _, regions = cv2.connectedComponents((fine > np.sort(shares)[-8:].mean() / 2).view(np.uint8))
        coarse = regions[FINE // 2 :: FINE, FINE // 2 :: FINE].ravel()
        best = np.bincount(coarse, view.cover(expected) * (coarse > 0)).argmax()
        if not best or (coarse == best).all():
            return expected, 0.0
        centre, size = region_box((regions == best).view(np.uint8))
        centre = view.centre + (centre - (np.array(fine.shape[::-1]) - 1) / 2) * view.step / FINE
        clarity = known[coarse == best].mean() - known[coarse != best].mean()
        return Place(centre, size * abs(view.step) / FINE), float(clarity)


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.exp((cosines - 1) / WIDTH)
