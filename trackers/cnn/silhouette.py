"""The target's outline, where its colours set it apart. Unlike a filter, it holds when the target turns."""

from typing import NamedTuple

import cv2
import numpy as np

from .views import Place, region_box

FAINT, CLEAR = 0.9, 1.0
"""Contrasts. An outline is ignored below the first, and fully trusted from the second."""
AREA_SPREAD = 0.3
"""How far the logarithm of the area may stray. Beyond that, the target is covered or touches a look-alike."""
REACH = 1.5
"""The spread of the distance at which the outline is looked for, in target sizes."""


class Outline(NamedTuple):
    """The box of a region of the target's colours, and the belief, from 0 to 1, that it is the target's."""

    place: Place
    belief: float

    def share(self, found: Place, quality: float) -> float:
        """How far to move to it from the box that the filters found, from 0 to 1.

        Theirs is the finer box. It yields only if it is weakly seen or has slid off the outline.
        """
        if not self.belief:
            return 0.0
        return self.belief * float(np.clip((0.7 - min(self.place.overlap(found), quality)) / 0.3, 0, 1))


class Silhouette:
    """Keeps the usual area of the target's outline in image pixels, and its usual contrast."""

    def __init__(self) -> None:
        self.log_area: float | None = None
        self.contrast, self.frames = 0.0, 0

    def find(self, view: np.ndarray, likelihood: np.ndarray, expected: Place, step: np.ndarray) -> Outline:
        """Of the connected regions of likely colours in a view, the nearest one of the usual area.

        `step` is the (x, y) size of the view's pixels in the image.
        """
        self.frames += 1
        if self.contrast < FAINT - 0.1 and self.frames % 4 != 1:  # A hopeless one is seldom worth the time.
            return Outline(expected, 0.0)
        likelihood = cv2.blur(likelihood, (3, 3))
        _, labels, stats, centres = cv2.connectedComponentsWithStats((likelihood > 0.5).view(np.uint8))
        regions = 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > expected.size.prod() / 10)
        if not len(regions):
            return Outline(expected, 0.0)
        log_areas = np.log(stats[regions, cv2.CC_STAT_AREA] * step.prod())
        changes = np.zeros(len(regions)) if self.log_area is None else log_areas - self.log_area
        alike = _bell(changes / AREA_SPREAD)
        distances = np.hypot(*(centres[regions] - expected.centre).T) / np.sqrt(expected.size.prod())
        best = ((0.2 + alike) * _bell(2 * distances / REACH)).argmax()
        mask = (labels == regions[best]).view(np.uint8)
        place, contrast = region_box(mask), _contrast(view, likelihood, mask)
        # A first or a suddenly different area is taken for the target's only if the box bears it out.
        confirmed = place.overlap(expected) > 0.55
        if self.log_area is None:
            if not confirmed:
                return Outline(expected, 0.0)
            self.log_area, self.contrast = log_areas[best], contrast
        self.log_area += 0.2 * changes[best] * (1 if confirmed else alike[best])
        self.contrast += (0.3 if contrast < self.contrast else 0.1) * (contrast - self.contrast)
        trust = np.clip((min(contrast, self.contrast) - FAINT) / (CLEAR - FAINT), 0, 1)
        belief = trust * alike[best] * _bell(distances[best] / REACH)
        return Outline(place, float(belief))


def _contrast(view: np.ndarray, likelihood: np.ndarray, mask: np.ndarray) -> float:
    """How far a region stands out from a band around it.

    It is the gap between their mean likelihoods, plus a tenth of that between their mean colours in standard
    deviations. A slanted target needs the second: its box holds much background, which looks likely too.
    """
    band = cv2.dilate(mask, np.ones((15, 15), np.uint8)) - cv2.dilate(mask, np.ones((5, 5), np.uint8))
    if not band.any():
        return 0.0
    inner, outer = (view[part > 0].T for part in (mask, band))
    gap, noise = inner.mean(1) - outer.mean(1), 25 * np.eye(3)
    separation = np.sqrt(gap @ np.linalg.solve(np.cov(inner, ddof=0) + np.cov(outer, ddof=0) + noise, gap))
    return cv2.mean(likelihood, mask)[0] - cv2.mean(likelihood, band)[0] + separation / 10


def _bell(deviations: np.ndarray) -> np.ndarray:
    return np.exp(-(deviations**2) / 2)
