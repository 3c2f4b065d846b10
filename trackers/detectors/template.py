"""The default detector: it searches for a template of the target, and needs no training."""

import cv2
import numpy as np
from scipy.fft import next_fast_len

from vot_toolkit import Box

from ..limits import check_numbers
from ..patches import crop, vertex
from .appearance import CELL, ColourModel, SizeFilter, Template

TARGET_CELLS = 10
"""The target's √area in a view."""
COLOUR_SHARE = 0.4
"""The colour model's share of a score; the template has the rest."""
EDGE_PRIOR = 0.75
"""What is left of a score at the edge of the view."""
RIVAL_SHARE, RIVAL_SCORE = 0.8, 0.4
"""A lesser peak is a candidate if it has this share of the best score, and this score."""
HIDDEN_SHARE = 0.55
"""The target is taken to be hidden while no peak has this share of the recent best scores."""


class TemplateDetector:
    """Proposes up to `candidates` places that look like the target, in a view `window` targets wide.

    The view lies where the target is expected, and is resampled so that the target always has the same size
    in it. A place is scored by a template of gradients and by a colour histogram, as in Staple (Bertinetto
    et al., 2016), and then its size is estimated. All three keep learning from the detections that are taken.
    """

    deterministic = True
    reusable = True

    def __init__(self, window: float = 4.0, candidates: int = 5) -> None:
        check_numbers(2, 20, window=window)
        check_numbers(1, whole=True, candidates=candidates)
        self.window, self.candidates = window, candidates

    def init(self, image: np.ndarray, box: Box) -> None:
        size = np.maximum(box[2:], 1.0)
        cells = TARGET_CELLS * np.clip(size / np.sqrt(size.prod()), 0.4, 2.5)
        grid = [next_fast_len(round(side + (self.window - 1) * TARGET_CELLS), real=True) for side in cells]
        # The view's and the target's width and height, in pixels of the view.
        self.extent, self.target = CELL * np.array(grid), CELL * cells
        self.template = Template(self.extent, self.target)
        self.colours = ColourModel(self.extent, self.target)
        self.scale = SizeFilter(self.extent, self.target, stretch=(1, 1))
        self.aspect = SizeFilter(self.extent, self.target, stretch=(1, -1))
        across, down = (EDGE_PRIOR ** np.linspace(-1, 1, side) ** 2 for side in grid)
        self.prior = np.outer(down, across)
        self.recent_best = 0.0
        self.learn(image, Box(box.x, box.y, *size))

    def learn(self, image: np.ndarray, box: Box) -> None:
        self.centre, self.size = _centre(box), np.array(box[2:])
        view = self._view(image, self.centre)
        for model in self.template, self.colours, self.scale, self.aspect:
            model.learn(view)

    def detect(self, image: np.ndarray, near: Box | None = None) -> np.ndarray:
        centre, limit = self.centre if near is None else _centre(near), image.shape[1::-1]
        view = self._view(image, centre)
        scores = (1 - COLOUR_SHARE) * self.template.respond(view) + COLOUR_SHARE * self.colours.respond(view)
        found = []
        for offset, score in self._peaks(self.prior * scores):
            # The aspect ratio is the less certain of the two, so it moves half way.
            size = self.size * self.scale.estimate(view, offset) * self.aspect.estimate(view, offset) ** 0.5
            size = size.clip(np.minimum(self.size, 8), np.maximum(self.size, limit))
            place = (centre + offset * self.size / self.target).clip(0, limit)
            found.append([*(place - size / 2), *size, score])
        return np.array(found)

    def _peaks(self, scores: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """The candidates' offsets from the view's centre, in its pixels, and their scores, best first."""
        best = scores.max()
        self.recent_best += 0.1 * (best - self.recent_best)
        if best <= max(HIDDEN_SHARE * self.recent_best, 1e-3):
            return []
        floor = min(best, max(RIVAL_SHARE * best, RIVAL_SCORE))
        peaks = np.argwhere((scores == cv2.dilate(scores, np.ones((7, 7)))) & (scores >= floor))
        padded, found = cv2.copyMakeBorder(scores, 1, 1, 1, 1, cv2.BORDER_REPLICATE), []
        for row, column in peaks[np.argsort(-scores[tuple(peaks.T)])[: self.candidates]]:
            around = padded[row : row + 3, column : column + 3]
            cell = np.array([column + vertex(*around[1]), row + vertex(*around[:, 1])])
            found.append(((cell + 0.5) * CELL - self.extent / 2, scores[row, column]))
        return found

    def _view(self, image: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """The surroundings of `centre`, as an image of `extent` pixels."""
        return crop(image, centre, self.size / self.target, self.extent)


def _centre(box: Box) -> np.ndarray:
    return np.array([box.x + box.w / 2, box.y + box.h / 2])
