"""The start box as a lasting reference for the target's size."""

import numpy as np
import torch
from torch import Tensor

from .pooling import pool
from .views import Place

BINS = 8
TRIAL = 0.16
"""The logarithm of the factor by which each side is tried longer and shorter."""
FADING = 0.01
"""The share of the correction that each comparison forgets, so that poor matches cannot add up to much."""


class StartReference:
    """Measures how far the size filters have drifted, against the one box that is known to be right.

    The filters learn from their own answers, and this never learns. `correction` is the logarithm of the
    factors on their width and height, and `likeness` the last cosine between the target and its start.
    `maps` are each stage's (S, S, C) features.
    """

    def __init__(self, maps: list[Tensor], strides: list[int], place: Place) -> None:
        self.strides, self.correction, self.likeness = strides, np.zeros(2), 1.0
        self.gains = [_whitening(features) for features in maps]
        self.start = self._describe(maps, place.centre, place.size[None])[0]

    def compare(self, maps: list[Tensor], place: Place) -> None:
        """Move the correction towards the size that matches best; less so, the more the look has changed."""
        trials = np.exp(self.correction + TRIAL * np.vstack([np.zeros(2), np.eye(2), -np.eye(2)]))
        likenesses = (self._describe(maps, place.centre, place.size * trials) @ self.start).numpy()
        here, longer, shorter = np.split(likenesses, [1, 3])
        self.likeness = max(here.item(), 0)
        best = np.clip((longer - shorter) / 2 / np.maximum(2 * here - longer - shorter, 0.01), -1, 1)
        self.correction += TRIAL * best * self.likeness**3 - FADING * self.correction

    def _describe(self, maps: list[Tensor], centre: np.ndarray, sizes: np.ndarray) -> Tensor:
        """A unit vector for each size. Its bins are of similar length, so that no covered part rules."""
        stages = [
            pool(features, centre / stride, sizes / stride, BINS) * gains
            for features, stride, gains in zip(maps, self.strides, self.gains)
        ]
        bins = torch.cat(stages, 2)
        bins -= bins.mean(1, keepdim=True)
        energy = bins.square().sum(2, keepdim=True)
        bins *= (energy + energy.mean(1, keepdim=True) / 2 + 1e-9).rsqrt()
        return torch.nn.functional.normalize(bins.flatten(1))


def _whitening(features: Tensor) -> Tensor:
    """(C,) factors that give a map's channels similar variances, which sum to 1."""
    variances = features.flatten(0, 1).var(0)
    gains = (variances + variances.mean() / 20 + 1e-8).rsqrt()
    return gains / (variances * gains**2 + 1e-8).sum().sqrt()
