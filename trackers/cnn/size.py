"""How large the target is: correlation filters over scale and aspect ratio."""

import numpy as np
from torch import Tensor

from .location import LocationFilter
from .pooling import pool
from .views import Place

COMPONENTS = 32
"""The principal components that describe a box."""
BINS = 10
STEP = 1.05
"""The factor from one of a filter's sizes to the next."""
MOST_STEPS = 2.5
"""The most steps that a filter moves in one frame."""
_FINE = 16


class SizeModel:
    """Two filters follow the size from frame to frame: one the scale, and one the aspect ratio.

    `cells` are the finest stage's (S, S, C) features of a view.
    """

    def __init__(self, stage: LocationFilter, cells: Tensor, place: Place) -> None:
        self.axes, self.stride = stage.axes[:, -COMPONENTS:], stage.stride
        self.filters = [SizeFilter((1, 1), reach=7, gain=1), SizeFilter((1, -1), reach=5, gain=0.3)]
        self.fit(cells, place, rate=1)

    def fit(self, cells: Tensor, place: Place, rate: float) -> Place:
        """The place with its new size. The filters learn at this rate."""
        cells = cells @ self.axes
        centre, size = place.centre / self.stride, place.size / self.stride
        factors = [one.follow(cells, centre, size, rate) for one in self.filters]
        return Place(place.centre, place.size * np.prod(factors, axis=0))


class SizeFilter:
    """A one-dimensional correlation filter over `2 × reach + 1` sizes, pooled from one feature map.

    From one size to the next, width and height grow by STEP to the power `direction`: (1, 1) for scale
    and (1, −1) for aspect ratio. `gain` is the share of the estimate that is followed.
    """

    def __init__(self, direction: tuple[int, int], reach: int, gain: float) -> None:
        self.direction, self.gain, self.steps = np.array(direction), gain, np.arange(-reach, reach + 1)
        count = len(self.steps)
        # Without its mean, a description does not pull the estimate towards the window's centre.
        windowed = np.hanning(count + 2)[1:-1, None] * (np.eye(count) - 1 / count)
        self.transform = np.fft.rfft(windowed, axis=0).astype(np.complex64)
        self.numerator = np.zeros((reach + 1, 1), np.complex64)
        self.denominator = np.zeros(reach + 1)

    def follow(self, cells: Tensor, centre: np.ndarray, size: np.ndarray, rate: float) -> np.ndarray:
        """Factors for width and height; and learn at this rate. All lengths are in the (S, S, C) cells."""
        bins = pool(cells, centre, size * STEP ** np.outer(self.steps, self.direction), BINS)
        # All sizes get one energy. A small box averages less, and would win whenever the match is poor.
        descriptions = (bins - bins.mean(1, keepdim=True)).flatten(1)
        lengths = descriptions.norm(dim=1).numpy()
        spectra = (self.transform * (lengths.mean() / (lengths + 1e-6))) @ descriptions.numpy()
        response = (self.numerator * spectra).sum(1) / (self.denominator + 0.01)
        peak = np.fft.irfft(response, len(self.steps) * _FINE).argmax() / _FINE + self.steps[0]
        offset = self.gain * np.clip(peak, -MOST_STEPS, MOST_STEPS) if response.any() else 0.0
        label = np.fft.rfft(np.exp(-((self.steps - offset) ** 2) / 2)).astype(np.complex64)
        self.numerator = (1 - rate) * self.numerator + (rate * label[:, None]) * spectra.conj()
        self.denominator += rate * ((spectra * spectra.conj()).real.sum(1) - self.denominator)
        return STEP ** (offset * self.direction)
