"""The tracker: search about the predicted position, then learn from what was found."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from vot_toolkit import Box, UsageError

from ..devices import choose_device
from ..dino import REPOSITORY, load_dino
from ..limits import check_numbers
from ..patches import crop, vertex
from ..resnet import ResNet, load_resnet, normalise
from .colour import ColourModel, colour_bins
from .drift import Drift
from .extent import DEPTH, Extent
from .location import LocationFilter, balance
from .memory import Memory
from .motion import Motion
from .silhouette import Silhouette
from .size import SizeModel
from .views import Place, start_views

STAGES = {1: (16, 1.5), 2: (32, 1.0), 3: (64, 0.8), 4: (64, 0.8)}
"""For each stage, the principal components that its filter sees, and its weight in the response."""
SEARCH_AREA = 4.2
"""The side of the search region, in target sizes."""
LOST, DOUBTFUL = 0.15, 0.4
"""Shares of the usual peak. Below the first the target coasts, and below the second nothing is learned."""
RIVAL = 0.6
"""A second peak of this share of the target's is a look-alike, and is learned at once."""
STRETCH = 1.25
"""The most by which an axis of the search region is stretched to follow a change of the target's shape."""
SURE = 0.85
"""From this share of the usual peak, the target is in full view."""
DRIFTED = 0.6
"""Once the filters' box overlaps the corrected one by less than this, they start afresh from that."""
MIN_SIDE = 8.0
"""Pixels. A smaller target is followed together with its surroundings."""


class Search(NamedTuple):
    """One search region: each stage's cells and their sample, its RGB view, and maps of the view's pixels."""

    cells: list[Tensor]
    samples: list[Tensor]
    view: np.ndarray
    bins: np.ndarray
    likelihood: np.ndarray
    response: np.ndarray


class CnnTracker:
    """Correlation filters learned online on pretrained ResNet features.

    Each of the `stages` gets a filter. The search region is resampled to `search_size` pixels, and a new
    sample takes the share `update_rate` of the memory. Every `extent_period` frames, DINOv2 finds the
    target's mask and corrects the box; 0 does without. Both weights are files or Hugging Face repositories.
    """

    reusable = True

    def __init__(
        self,
        backbone: str = "resnet18",
        stages: int | Sequence[int] = (1, 2, 3),
        search_size: int = 128,
        update_rate: float = 0.04,
        weights: str | None = None,
        device: str = "auto",
        extent_period: int = 8,
        extent_weights: str = REPOSITORY,
    ) -> None:
        listed: list[Any] = list(stages) if isinstance(stages, list | tuple) else [stages]
        if not listed or not all(type(stage) is int and stage in STAGES for stage in listed):
            raise UsageError(f"stages must be some of 1, 2, 3 and 4, such as [1,2,3], not {stages!r}.")
        self.stages: list[int] = sorted(set(listed))
        check_numbers(96, 1024, whole=True, search_size=search_size)
        check_numbers(0, 1000, whole=True, extent_period=extent_period)
        check_numbers(0, 0.5, update_rate=update_rate)
        if search_size % (stride := 2 ** (self.stages[-1] + 1)):
            raise UsageError(f"search_size must be a multiple of {stride}, the stride of the last stage.")
        self.side, self.rate, self.device = search_size, update_rate, choose_device(str(device))
        self.network = _network(str(backbone), self.stages[-1], weights and str(weights), self.device)
        self.period = extent_period
        if extent_period:
            self.dino = load_dino(DEPTH, str(extent_weights), "extent_weights").to(self.device)
        self.deterministic = self.device.type == "cpu"

    @torch.inference_mode()
    def init(self, image: np.ndarray, box: Box) -> None:
        self.size = np.maximum(box[2:], MIN_SIDE)
        self.shown = np.divide(box[2:], self.size)
        self.motion = Motion(np.add(box[:2], np.divide(box[2:], 2)))
        # The target's size in the search region is about fixed, so a long one is squeezed towards a square.
        aspect = np.clip(np.sqrt(self.size[0] / self.size[1]), 1 / 1.6, 1.6)
        self.target = np.array([aspect, 1 / aspect]) * self.side / SEARCH_AREA
        self.start_size = self.size
        self.usual_peak, self.doubts, self.lessons = 0.0, 0, 0

        step = self._step()
        views, positions = start_views(image, self.motion.centre, step, self.side)
        place, bins = Place(positions[0], self.size / step), colour_bins(views[0])
        self.memory, self.filters, cells = Memory(len(views)), [], self._cells(views)
        for stage, own in zip(self.stages, cells):
            stride = self.network.strides[stage - 1]
            one = LocationFilter(own, stride, place.size, STAGES[stage][0], self.memory.slots)
            for slot, position in enumerate(positions):
                one.remember(slot, one.encode(own[slot]), position)
            one.fit(self.memory.weights, steps=20)
            self.filters.append(one)
        self.colours, self.silhouette = ColourModel(bins, place), Silhouette()
        self.silhouette.find(views[0], self.colours.likelihood.take(bins), place, step)
        self.sizes = SizeModel(self.filters[0], cells[0][0], place)
        self.drift, self.unmeasured = Drift(), 0
        if self.period:
            self.extent = Extent(self.dino, image, self._box())

    @torch.inference_mode()
    def update(self, image: np.ndarray) -> tuple[Box, float]:
        """The box, and the response there as a confidence from 0 to 1."""
        limits, step = np.array(image.shape[1::-1]), self._step()
        predicted = self._middle(step)
        search = self._search(crop(image, self.motion.predict(limits), step, self.side), predicted.size)
        position, peak = self._peak(search.response)
        quality = self._judge(peak)

        place, expected = Place(position, predicted.size), predicted
        if quality >= DOUBTFUL:
            # A steady target that fades is probably being covered, and keeps its size.
            trust = 1 - self.motion.steadiness * max(SURE - quality, 0) / (SURE - DOUBTFUL)
            fitted = self.sizes.fit(search.cells[0], place, self._rate(0.6) * trust)
            place = expected = place.towards(fitted, trust**2)
        outline = self.silhouette.find(search.view, search.likelihood, expected, step)
        if share := outline.share(place, quality):
            place, quality = place.towards(outline.place, share), max(quality, share)
            self.drift.offset *= 1 - share

        self.doubts = self.doubts + 1 if quality < DOUBTFUL else 0
        if quality < LOST:
            self.motion.coast(limits)
        else:
            error = place.centre - predicted.centre
            self.motion.correct(error * step, np.hypot(*error) * SEARCH_AREA / self.side, quality, limits)
        self.unmeasured += 1
        if not self.doubts:
            self.size = np.clip(place.size * step, MIN_SIDE / 2, np.maximum(self.size, limits))
            self._learn(search, place, peak)
            if self.period and self.unmeasured >= self.period:
                self._check_extent(image, quality)
        centre, size = self._box().moved(self.drift.offset)
        size *= self.shown
        return Box(*(centre - size / 2).tolist(), *size.tolist()), min(peak, 1.0)

    def _box(self) -> Place:
        """The filters' box in the image."""
        return Place(self.motion.centre, self.size)

    def _middle(self, step: np.ndarray) -> Place:
        """The filters' box in a search region about it."""
        return Place(np.full(2, (self.side - 1) / 2), self.size / step)

    def _judge(self, peak: float) -> float:
        """The quality of a sighting: its peak as a share of the usual one."""
        self.usual_peak = self.usual_peak or max(peak, 0.3)
        quality = peak / self.usual_peak
        self.usual_peak += (max(peak, 0.15) - self.usual_peak) * (0.01 if quality < DOUBTFUL else 0.05)
        return quality

    def _check_extent(self, image: np.ndarray, quality: float) -> None:
        """Filters that have drifted far forget all but the start frame, and learn the corrected box."""
        self.unmeasured = 0
        self.drift.measure(self.extent, image, self._box(), quality)
        if self._box().overlap(corrected := self._box().moved(self.drift.offset)) >= DRIFTED:
            return
        self.motion.centre, self.size = corrected.centre, np.maximum(corrected.size, MIN_SIDE / 2)
        self.drift, self.lessons, step = Drift(), 0, self._step()
        place = self._middle(step)
        search = self._search(crop(image, corrected.centre, step, self.side), place.size)
        self.sizes = SizeModel(self.filters[0], search.cells[0], place)
        if self.rate:
            self.memory.forget()
            slot = self.memory.admit(0.5)
            for one, sample in zip(self.filters, search.samples):
                one.remember(slot, sample, place.centre)
                one.fit(self.memory.weights, steps=6)

    def _step(self) -> np.ndarray:
        """(x, y) image pixels to a pixel of the search region."""
        growth = self.size / self.start_size
        scale = np.sqrt(growth.prod())
        return np.clip(growth, scale / STRETCH, scale * STRETCH) * self.start_size / self.target

    def _cells(self, patches: np.ndarray) -> list[Tensor]:
        """For each stage in use, (N, S, S, C). Only the network runs on the device; the filters are small."""
        outputs = self.network(normalise(patches).to(self.device))
        return [balance(outputs[stage - 1]).cpu() for stage in self.stages]

    def _search(self, patch: np.ndarray, size: np.ndarray) -> Search:
        cells, bins = [own[0] for own in self._cells(patch)], colour_bins(patch)
        samples = [one.encode(own) for one, own in zip(self.filters, cells)]
        weights = [STAGES[stage][1] for stage in self.stages]
        spectrum = sum(w * one.respond(sample) for w, one, sample in zip(weights, self.filters, samples))
        response = torch.fft.irfft2(spectrum / sum(weights), patch.shape[:2]).clamp(min=0).numpy()
        likelihood = self.colours.likelihood.take(bins)
        # A blank frame would still get a response, from the network's padding.
        response *= self.colours.agreement(likelihood, size) if np.ptp(patch) else 0
        return Search(cells, samples, patch, bins, likelihood, response)

    def _peak(self, response: np.ndarray) -> tuple[np.ndarray, float]:
        """The position and height of the peak that fits the target's motion best."""
        offsets = (np.arange(self.side) - (self.side - 1) / 2) * SEARCH_AREA / self.side
        chosen = cv2.minMaxLoc(response * self.motion.prior(offsets, self.doubts).astype(np.float32))[3]
        # The prior chooses among the peaks, but must not shift the chosen one.
        rows, columns = near = Place(np.array(chosen), np.full(2, 7)).window
        x, y = pixel = np.add(cv2.minMaxLoc(response[near])[3], (columns.start, rows.start))
        around = cv2.getRectSubPix(response, (3, 3), (float(x), float(y)))
        offset = np.clip([vertex(*around[1]), vertex(*around[:, 1])], -0.5, 0.5)
        return pixel + offset, float(response[y, x])

    def _learn(self, search: Search, place: Place, peak: float) -> None:
        self.lessons += 1
        if not self.rate:
            return
        self.colours.learn(search.bins, place, self.rate)
        elsewhere = search.response.copy()
        elsewhere[Place(place.centre, 1.6 * place.size).window] = 0
        rivalled = elsewhere.max() > RIVAL * peak
        if rivalled or self.lessons % 2 == 0 or self.lessons < 6:
            slot = self.memory.admit(self._rate(1))
            for one, sample in zip(self.filters, search.samples):
                one.remember(slot, sample, place.centre)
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
