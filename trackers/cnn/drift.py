"""How far the filters' box has drifted from the target's extent."""

import numpy as np

from .extent import Extent
from .views import Place

GAIN = 0.6
"""The share of a clear measurement that is followed."""
VAGUE, CLEAR = 0.2, 0.6
"""A mask is ignored below the first clarity, and counts in full from the second."""
OUTLIER = 0.3
"""In box sides. Drift is slow, so an edge that is found further off is likely a neighbour's or a cover's."""
FADING = 0.05
"""The share of the offset that each measurement forgets, since the filters' box is the finer one."""


class Drift:
    """The filters learn from their own answers. This keeps the `offset` from their box to the true one."""

    def __init__(self) -> None:
        self.offset = np.zeros(4)

    def measure(self, extent: Extent, image: np.ndarray, box: Place, quality: float) -> None:
        """Move each edge towards the mask's; less so if the filters saw the target with poor `quality`."""
        expected = box.moved(self.offset)
        found, clarity = extent.measure(image, expected)
        gain = GAIN * np.clip((clarity - VAGUE) / (CLEAR - VAGUE), 0, 1) * min(quality, 1) ** 2
        shift, growth = np.split(found.offset_from(expected), 2)
        outwards = growth / 2 + [shift, -shift]
        after, before = gain * outwards / (1 + (outwards / OUTLIER) ** 2)
        self.offset += np.append((after - before) / 2, after + before) - FADING * self.offset
