"""The tracker: search about the predicted position, then learn from what was found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from vot_toolkit import Box, UsageError

from ..devices import choose_device
from ..limits import check_numbers
from ..patches import crop
from ..resnet import ResNet, load_resnet, normalise
from .colour import ColourModel, colour_bins
from .location import LocationFilter, balance
from .memory import Memory
from .motion import Motion
from .size import SizeFilter
from .views import start_views, window

STAGES = {1: (16, 1.5), 2: (32, 1.0), 3: (64, 0.8), 4: (64, 0.8)}
"""For each stage, the principal components that its filter sees, and its weight in the response."""
SEARCH_AREA = 4.2
"""The side of the search region, in target sizes."""
LOST, DOUBTFUL = 0.15, 0.4
"""Shares of the usual peak. Below the first the target coasts, and below the second nothing is learned."""
RIVAL = 0.6
"""A second peak of this share of the target's is a look-alike, and is learned at once."""
MIN_SIDE = 8.0
"""Pixels. A smaller target is followed together with its surroundings."""


class Sighting(NamedTuple):
    """One search region, and the pixel in it where the target seems to be."""

    cells: list[Tensor]
    samples: list[Tensor]
    bins: np.ndarray
    response: np.ndarray
    position: np.ndarray

    @property
    def peak(self) -> float:
        return float(self.response[self.position[1], self.position[0]])


class CnnTracker:
    """Correlation filters learned online on pretrained ResNet features.

    Each of the `stages` gets a filter. The search region is resampled to `search_size` pixels, and a new
    sample takes the share `update_rate` of the memory. `weights` is a file or a Hugging Face repository.
    """

    reusable = True

    def __init__(
        self,
        backbone: str = "resnet18",
        stages: int | Sequence[int] = (1, 2, 3),
        search_size: int = 144,
        update_rate: float = 0.04,
        weights: str | None = None,
        device: str = "auto",
    ) -> None:
        listed: list[Any] = list(stages) if isinstance(stages, list | tuple) else [stages]
        if not listed or not all(type(stage) is int and stage in STAGES for stage in listed):
            raise UsageError(f"stages must be some of 1, 2, 3 and 4, such as [1,2,3], not {stages!r}.")
        self.stages: list[int] = sorted(set(listed))
        check_numbers(96, 1024, whole=True, search_size=search_size)
        check_numbers(0, 0.5, update_rate=update_rate)
        if search_size % (stride := 2 ** (self.stages[-1] + 1)):
            raise UsageError(f"search_size must be a multiple of {stride}, the stride of the last stage.")
        self.side, self.rate, self.device = search_size, update_rate, choose_device(str(device))
        self.network = _network(str(backbone), self.stages[-1], weights and str(weights), self.device)
        self.deterministic = self.device.type == "cpu"

    @torch.inference_mode()
    def init(self, image: np.ndarray, box: Box) -> None:
        self.size = np.maximum(box[2:], MIN_SIDE)
        self.shown = np.divide(box[2:], self.size)
        self.motion = Motion(np.add(box[:2], np.divide(box[2:], 2)))
        # The target's size in the search region is fixed, so a long target is squeezed towards a square.
        aspect = np.clip(np.sqrt(self.size[0] / self.size[1]), 1 / 1.6, 1.6)
        self.target = np.array([aspect, 1 / aspect]) * self.side / SEARCH_AREA
        self.usual_peak, self.doubts, self.lessons = 0.0, 0, 0

        views, positions = start_views(image, self.motion.centre, self.size / self.target, self.side)
        self.memory, self.filters, cells = Memory(len(views)), [], self._cells(views)
        for stage, own in zip(self.stages, cells):
            stride = self.network.strides[stage - 1]
            one = LocationFilter(own, stride, self.target, STAGES[stage][0], self.memory.slots)
            for slot, position in enumerate(positions):
                one.remember(slot, one.encode(own[slot]), position)
            one.fit(self.memory.weights, steps=20)
            self.filters.append(one)
        self.colours = ColourModel(self.target)
        self.colours.learn(bins := colour_bins(views[0]), positions[0], rate=1)
        self.size_filters = [SizeFilter((1, 1), reach=7, gain=1), SizeFilter((1, -1), reach=5, gain=0.3)]
        self._follow_size(cells[0][0], bins, positions[0])

    @torch.inference_mode()
    def update(self, image: np.ndarray) -> tuple[Box, float]:
        """The box, and the response there as a confidence from 0 to 1."""
        limits, step = np.array(image.shape[1::-1]), self.size / self.target
        seen = self._search(crop(image, self.motion.predict(limits), step, self.side))
        self.usual_peak = self.usual_peak or max(seen.peak, 0.3)
        quality = seen.peak / self.usual_peak
        self.doubts = self.doubts + 1 if quality < DOUBTFUL else 0
        self.usual_peak += (max(seen.peak, 0.15) - self.usual_peak) * (0.01 if self.doubts else 0.05)
        if quality < LOST:
            self.motion.coast(limits)
        else:
            error = seen.position - (self.side - 1) / 2
            self.motion.correct(error * step, np.hypot(*error) * SEARCH_AREA / self.side, quality, limits)
        if not self.doubts:
            factors = self._follow_size(seen.cells[0], seen.bins, seen.position)
            self.size = np.clip(self.size * factors, MIN_SIDE / 2, np.maximum(self.size, limits))
            self._learn(seen)
        size = self.size * self.shown
        return Box(*(self.motion.centre - size / 2).tolist(), *size.tolist()), min(seen.peak, 1.0)

    def _cells(self, patches: np.ndarray) -> list[Tensor]:
        """For each stage in use, (N, S, S, C). Only the network runs on the device; the filters are small."""
        outputs = self.network(normalise(patches).to(self.device))
        return [balance(outputs[stage - 1]).cpu() for stage in self.stages]

    def _search(self, patch: np.ndarray) -> Sighting:
        cells, bins = [own[0] for own in self._cells(patch)], colour_bins(patch)
        samples = [one.encode(own) for one, own in zip(self.filters, cells)]
        weights = [STAGES[stage][1] for stage in self.stages]
        spectrum = sum(w * one.respond(sample) for w, one, sample in zip(weights, self.filters, samples))
        response = torch.fft.irfft2(spectrum / sum(weights), patch.shape[:2]).clamp(min=0).numpy()
        # A blank frame would still get a response, from the network's padding.
        response *= self.colours.agreement(bins) * bool(np.ptp(patch))
        offsets = (np.arange(self.side) - (self.side - 1) / 2) * SEARCH_AREA / self.side
        chosen = cv2.minMaxLoc(response * self.motion.prior(offsets, self.doubts).astype(np.float32))[3]
        # The prior chooses among the peaks, but must not shift the chosen one.
        rows, columns = near = window(np.array(chosen), np.full(2, 7))
        position = np.add(cv2.minMaxLoc(response[near])[3], (columns.start, rows.start))
        return Sighting(cells, samples, bins, response, position)

    def _follow_size(self, cells: Tensor, bins: np.ndarray, position: np.ndarray) -> np.ndarray:
        """Factors for width and height, from the finest stage and the colours."""
        finest = self.filters[0]
        colours = cv2.blur(self.colours.likelihood[bins], (5, 5))[:: finest.stride, :: finest.stride, None]
        cells = torch.cat([cells @ finest.axes[:, -32:], 4 * torch.from_numpy(colours)], 2)
        place = position / finest.stride, self.target / finest.stride
        return np.prod([one.follow(cells, *place, self._rate(0.6)) for one in self.size_filters], axis=0)

    def _learn(self, seen: Sighting) -> None:
        self.lessons += 1
        if not self.rate:
            return
        self.colours.learn(seen.bins, seen.position, self.rate)
        elsewhere = seen.response.copy()
        elsewhere[window(seen.position, 1.6 * self.target)] = 0
        rivalled = elsewhere.max() > RIVAL * seen.peak
        if rivalled or self.lessons % 2 == 0 or self.lessons < 6:
            slot = self.memory.admit(self._rate(1))
            for one, sample in zip(self.filters, seen.samples):
                one.remember(slot, sample, seen.position)
        if self.lessons % 5 == 0 or (rivalled and self.lessons % 2):
            for one in self.filters:
                one.fit(self.memory.weights, steps=3)

    def _rate(self, factor: float) -> float:
        """Early frames count as in a plain mean, until that falls below the update rate."""
        return self.rate and max(factor * self.rate, 1 / (self.lessons + 4))


def _network(backbone: str, stages: int, weights: str | None, device: torch.device) -> ResNet:
    network = load_resnet(backbone, stages, weights)
    if stages > 2:  # the rest of a deep stage is slow, and tracks no better
        network.stages[-1] = next(network.stages[-1].children())
    return network.to(device)
