"""A tracker to copy and fill in. As it stands, it follows the colour of the start box.

vot-run check --tracker template.py:MyTracker
vot-run evaluate --dataset sequences/demo --tracker template.py:MyTracker,bins=8 --tracker csrt
"""

import cv2
import numpy as np

from vot_toolkit import Box


class MyTracker:
    deterministic = True  # One repetition is enough. Remove this if your tracker draws random numbers.
    reusable = True  # `init` resets everything, so one instance may serve many runs. Remove this if not.

    def __init__(self, bins: int = 16) -> None:
        """Keywords are the tracker's parameters. Load any model here."""
        self.bins = bins

    def init(self, image: np.ndarray, box: Box) -> None:
        """Called on the first frame, and again after each failure. `image` is RGB uint8 (H, W, 3)."""
        self.window = x, y, w, h = [max(round(number), least) for number, least in zip(box, (0, 0, 1, 1))]
        colours = self._colours(image)
        on_target = np.bincount(colours[y : y + h, x : x + w].ravel(), minlength=self.bins**3)
        self.likelihood = on_target / (np.bincount(colours.ravel(), minlength=self.bins**3) + 1)

    def update(self, image: np.ndarray) -> Box:
        """Gives x, y, w, h. A polygon, a mask, None or `(region, confidence)` would also do."""
        heat = self.likelihood[self._colours(image)].astype(np.float32)
        self.window = list(cv2.meanShift(heat, self.window, (cv2.TERM_CRITERIA_COUNT, 10, 0))[1])
        return Box(*self.window)

    def _colours(self, image: np.ndarray) -> np.ndarray:
        """(H, W) each pixel's bin."""
        return (image.astype(int) * self.bins // 256) @ [self.bins**2, self.bins, 1]
