"""The target's colours against those around it, which hold when its shape does not."""

import cv2
import numpy as np

from .memory import START_SHARE
from .views import Place

LEVELS = 16
SHARE = 0.4
"""How much of a response is lost where no colour is the target's."""


def colour_bins(patch: np.ndarray) -> np.ndarray:
    levels = (patch // (256 // LEVELS)).astype(np.int32)
    return (levels[..., 0] * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2]


class ColourModel:
    """Running histograms of the target and of a band around it. The target's start colours never fade."""

    def __init__(self, bins: np.ndarray, place: Place) -> None:
        self.histograms = _histograms(bins, place)
        self.start = self.histograms[0].copy()
        self.learn(bins, place, rate=0)

    def learn(self, bins: np.ndarray, place: Place, rate: float) -> None:
        self.histograms += rate * (_histograms(bins, place) - self.histograms)
        own = START_SHARE * self.start + (1 - START_SHARE) * self.histograms[0]
        # By bin. A colour that was never seen gets 0.4.
        self.likelihood = ((own + 2e-4) / (own + self.histograms[1] + 5e-4)).astype(np.float32)

    def agreement(self, likelihood: np.ndarray, size: np.ndarray) -> np.ndarray:
        """For each pixel, a factor on the response: about 1 where a box of this (w, h) has its colours."""
        mean = cv2.blur(likelihood, ((0.9 * size).astype(int) | 1).tolist())
        return 1 - SHARE + SHARE * mean / max(float(self.histograms[0] @ self.likelihood), 0.1)


def _histograms(bins: np.ndarray, place: Place) -> np.ndarray:
    """(2, LEVELS³) the share of each colour in the target, and in its surroundings."""

    def count(size: np.ndarray) -> np.ndarray:
        return np.bincount(bins[Place(place.centre, size).window].ravel(), minlength=LEVELS**3)

    size = place.size
    counts = np.array([count(0.8 * size), count(size + 1.2 * np.sqrt(size.prod())) - count(1.05 * size)])
    return counts / np.maximum(counts.sum(1, keepdims=True), 1)
