"""The target's colours against those around it, which hold when its shape does not."""

import cv2
import numpy as np

from .views import window

LEVELS = 16
SHARE = 0.4
"""How much of a response is lost where no colour is the target's."""


def colour_bins(patch: np.ndarray) -> np.ndarray:
    levels = (patch // (256 // LEVELS)).astype(np.int32)
    return (levels[..., 0] * LEVELS + levels[..., 1]) * LEVELS + levels[..., 2]


class ColourModel:
    """Running histograms of a target of this (w, h) in pixels, and of a band around it."""

    def __init__(self, target: np.ndarray) -> None:
        self.target = target
        self.histograms = np.zeros((2, LEVELS**3))

    def learn(self, bins: np.ndarray, position: np.ndarray, rate: float) -> None:
        def count(size: np.ndarray) -> np.ndarray:
            return np.bincount(bins[window(position, size)].ravel(), minlength=LEVELS**3)

        surroundings = count(self.target + 1.2 * np.sqrt(self.target.prod())) - count(1.05 * self.target)
        counts = np.array([count(0.8 * self.target), surroundings])
        self.histograms += rate * (counts / np.maximum(counts.sum(1, keepdims=True), 1) - self.histograms)
        # By bin. A colour that was never seen gets 0.4.
        self.likelihood = ((self.histograms[0] + 2e-4) / (self.histograms.sum(0) + 5e-4)).astype(np.float32)

    def agreement(self, bins: np.ndarray) -> np.ndarray:
        """For each pixel, a factor on the response: about 1 where a box has the target's colours."""
        mean = cv2.blur(self.likelihood[bins], ((0.9 * self.target).astype(int) | 1).tolist())
        return 1 - SHARE + SHARE * mean / float(self.histograms[0] @ self.likelihood)
