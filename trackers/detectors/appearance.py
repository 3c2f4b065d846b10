"""What the template detector learns about its target: its pattern, its colours and its size.

Each model works on views: RGB images of `extent` (width, height) pixels, in which the target is `target`
pixels large. It learns from a view centred on the target, and responds with a value for each cell of a view.
"""

from functools import lru_cache

import cv2
import numpy as np
from scipy import fft

CELL = 4
"""The side of a cell, in pixels of the view."""
ORIENTATIONS = 12
LEARNING_RATE = 0.035


class Template:
    """A target-sized pattern whose correlation with the view is a sharp peak on the target, and 0 elsewhere.

    It is a ridge regression over all shifts of the average view, solved in the Fourier domain. Cutting the
    solution back to the target, as in BACF (Galoogahi et al., 2017), keeps the background out of it.
    """

    PEAK_WIDTH = 0.85  # cells
    SHRINKAGE = 0.9

    def __init__(self, extent: np.ndarray, target: np.ndarray) -> None:
        x, y = _offsets(extent // CELL)
        self.shape = len(y), len(x)
        half_w, half_h = target / CELL / 2 + 1
        self.support = np.outer((half_h - abs(y)).clip(0, 1), (half_w - abs(x)).clip(0, 1)).astype(np.float32)
        self.taper = np.sqrt(np.outer(_hann(len(y)), _hann(len(x))))
        fx, fy = fft.rfftfreq(len(x)), fft.fftfreq(len(y))[:, None]
        area = 2 * np.pi * self.PEAK_WIDTH**2
        self.peak = (area * np.exp(-np.pi * area * (fx**2 + fy**2))).astype(np.float32)
        # Moves the response to no shift from the corner to the view's centre.
        self.centring = np.exp(2j * np.pi * (fx * x[0] + fy * y[0])).astype(np.complex64)
        self.average: np.ndarray | None = None
        self.pattern = np.zeros((1, *self.peak.shape), np.complex64)

    def learn(self, view: np.ndarray) -> None:
        rounds = 10 if self.average is None else 1  # Later frames start from the last solution.
        self.average = average = _blend(self.average, self._spectrum(view))
        conjugate = average.conj()
        power = (average * conjugate).real.sum(axis=0)
        for _ in range(rounds):
            error = self.peak - (conjugate * self.pattern).sum(axis=0)
            fitted = self.pattern + average * (error / (power + power.mean() + 1e-3))
            self.pattern = fft.rfft2(fft.irfft2(fitted, self.shape) * (self.SHRINKAGE * self.support))

    def respond(self, view: np.ndarray) -> np.ndarray:
        return fft.irfft2(
            (self._spectrum(view) * self.pattern.conj()).sum(axis=0) * self.centring, self.shape
        )

    def _spectrum(self, view: np.ndarray) -> np.ndarray:
        small = cv2.resize(view, self.shape[::-1], interpolation=cv2.INTER_AREA)
        colours = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb) / np.array([128, 32, 32], np.float32)
        channels = np.concatenate([_gradients(_grey(view)), colours.transpose(2, 0, 1)])
        return fft.rfft2((channels - channels.mean(axis=(1, 2), keepdims=True)) * self.taper)


class ColourModel:
    """Gives the chance that a pixel's colour is the target's, not its surroundings', averaged over a box."""

    def __init__(self, extent: np.ndarray, target: np.ndarray) -> None:
        x, y = _offsets(extent)
        core, box, surroundings = (
            np.outer(abs(y) < height / 2, abs(x) < width / 2)
            for width, height in (0.8 * target, target, target + 1.5 * np.sqrt(target.prod()))
        )
        self.masks = core.astype(np.uint8), (surroundings & ~box).astype(np.uint8)
        self.box = [round(side) | 1 for side in 0.9 * target / CELL]  # An odd side has a centre.
        self.average: np.ndarray | None = None

    def learn(self, view: np.ndarray) -> None:
        counts = [
            cv2.calcHist([view], [0, 1, 2], mask, [16] * 3, [0, 256] * 3).ravel() for mask in self.masks
        ]
        self.average = _blend(self.average, np.array([count / count.sum() for count in counts]))
        self.chances = self.average[0] / (self.average.sum(axis=0) + 1e-4)

    def respond(self, view: np.ndarray) -> np.ndarray:
        red, green, blue = cv2.split(view >> 4)
        pixels = self.chances.take(red.astype(np.uint16) * 256 + green * 16 + blue)
        cells = cv2.resize(pixels, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
        return cv2.blur(cells, self.box)


class SizeFilter:
    """A correlation filter along a ladder of sizes, as in DSST (Danelljan et al., 2014).

    Each rung multiplies the width and height by STEP to the powers in `stretch`.
    """

    RUNGS, STEP = 9, 1.06

    def __init__(self, extent: np.ndarray, target: np.ndarray, stretch: tuple[int, int]) -> None:
        rungs = np.arange(self.RUNGS) - self.RUNGS // 2
        self.step = self.STEP ** np.array(stretch)
        patch = CELL * np.maximum(np.round(0.6 * target / CELL), 3)
        unit = np.dstack(np.meshgrid(*_offsets(patch))) / patch
        sizes = 1.2 * target * self.step ** rungs[:, None]
        # The rungs' patches lie one below the other, so that one call samples and describes them all.
        self.points = np.vstack(unit * sizes[:, None, None] + (extent - 1) / 2).astype(np.float32)
        self.taper = _hann(self.RUNGS)[:, None]
        self.peak = fft.rfft(np.exp(-0.5 * rungs**2))
        self.average: np.ndarray | None = None
        self.power: np.ndarray | None = None

    def learn(self, view: np.ndarray) -> None:
        spectrum = self._spectrum(view, np.zeros(2))
        self.average = _blend(self.average, spectrum.conj())
        self.power = _blend(self.power, (abs(spectrum) ** 2).sum(axis=1))
        self.gain = self.peak / (self.power + 0.01)

    def estimate(self, view: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """The factors on width and height that fit a target `offset` pixels from the view's centre."""
        fineness = 8
        spectrum = (self._spectrum(view, offset) * self.average).sum(axis=1) * self.gain
        response = fineness * fft.irfft(spectrum, fineness * self.RUNGS)
        return self.step ** (response.argmax() / fineness - self.RUNGS // 2 if response.max() > 0.4 else 0)

    def _spectrum(self, view: np.ndarray, offset: np.ndarray) -> np.ndarray:
        x, y = (self.points[..., axis] + float(offset[axis]) for axis in (0, 1))
        patches = cv2.remap(cv2.blur(_grey(view), (3, 3)), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return fft.rfft(_gradients(patches).transpose(1, 0, 2).reshape(self.RUNGS, -1) * self.taper, axis=0)


def _gradients(grey: np.ndarray) -> np.ndarray:
    """(18, rows, columns) histograms of each cell's gradients, signed and unsigned, over local contrast."""
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    dx, dy = cv2.spatialGradient(grey)
    magnitude, angle = cv2.cartToPolar(dx.astype(np.float32), dy.astype(np.float32))
    orientation = (angle * (ORIENTATIONS / (2 * np.pi)) + 0.5).astype(np.intp)
    bins = orientation * (rows * columns) + _cell_numbers(rows, columns)
    sums = np.bincount(bins.ravel(), magnitude.ravel(), (ORIENTATIONS + 1) * rows * columns)
    signed, (full_turn,) = np.split(sums.astype(np.float32).reshape(-1, rows, columns), [ORIENTATIONS])
    signed[0] += full_turn
    unsigned = signed[: ORIENTATIONS // 2] + signed[ORIENTATIONS // 2 :]
    # The constant keeps the noise of flat areas from being raised to the level of edges.
    contrast = np.sqrt(cv2.blur((unsigned**2).sum(axis=0), (3, 3)) + 64**2)
    return np.sqrt(np.minimum(np.concatenate([signed, unsigned]) / contrast, 1))


@lru_cache(maxsize=8)
def _cell_numbers(rows: int, columns: int) -> np.ndarray:
    """For each pixel, the number of its cell."""
    return np.arange(rows * columns).reshape(rows, columns).repeat(CELL, axis=0).repeat(CELL, axis=1)


def _grey(view: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)


def _offsets(counts: np.ndarray) -> list[np.ndarray]:
    """For each count, that many unit steps centred on 0."""
    return [np.arange(count) - (count - 1) / 2 for count in counts]


def _hann(length: int) -> np.ndarray:
    """A Hann window without its zero ends."""
    return np.hanning(length + 2)[1:-1].astype(np.float32)


def _blend(average: np.ndarray | None, sample: np.ndarray) -> np.ndarray:
    return sample if average is None else average + LEARNING_RATE * (sample - average)
