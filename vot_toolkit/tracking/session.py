"""A tracker facing one sequence, frame by frame."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..datasets import Sequence
from ..datasets.frames import check_image
from ..plugins import Answer, Caller, Frame, start_region
from ..regions import Box, Kind, areas


class Session:
    """`images` gives a private copy of each frame, and `announce(frame, starting)` hears of each call."""

    def __init__(
        self,
        caller: Caller,
        sequence: Sequence,
        images: Callable[[int], np.ndarray],
        announce: Callable[[int, bool], None] = lambda frame, starting: None,
    ) -> None:
        self._caller, self._sequence, self._images, self._announce = caller, sequence, images, announce
        self.starting = False
        """Whether the tracker has yet to do the work of its start."""

    def start(self, index: int, scale_box: bool) -> Answer:
        sequence, region = self._sequence, self._sequence.truth[index]
        assert region is not None
        box = start_box(sequence, index, scale_box)
        start = start_region(self._caller.traits.start_region, region, box, sequence.size)
        self.starting = self._caller.traits.starts_late
        return self._caller.init(self._image(index, True), start, partial(self._frame, index))

    def step(self, index: int) -> Answer:
        starting, self.starting = self.starting, False
        return self._caller.update(self._image(index, starting), partial(self._frame, index))

    def _image(self, index: int, starting: bool) -> np.ndarray | None:
        self._announce(index, starting)
        if self._caller.traits.reads_files and (path := self._frame(index).path):
            check_image(path)
            return None
        return self._images(index)

    def _frame(self, index: int) -> Frame:
        sequence = self._sequence
        told = self._caller.traits.uses_ground_truth and sequence.visible[index]
        truth = Box(*sequence.truth.boxes[index].tolist()) if told else None
        return Frame(sequence.frames.path(index) if sequence.frames else None, index, sequence.name, truth)


def start_box(sequence: Sequence, index: int, scale: bool) -> Box:
    """The box that encloses the true region; for a rotated one, scaled about its centre to the same area."""
    truth = sequence.truth
    x, y, w, h = truth.boxes[index].tolist()
    if not scale or truth.kinds[index] != Kind.POLYGON or truth.upright[index]:
        return Box(x, y, w, h)
    factor = (float(areas(truth.take(np.array([index])))[0]) / (w * h)) ** 0.5 or 1.0
    return Box(x + w * (1 - factor) / 2, y + h * (1 - factor) / 2, w * factor, h * factor)
