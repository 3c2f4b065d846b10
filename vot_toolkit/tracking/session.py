"""A tracker facing one video, frame by frame."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..datasets import Sequence
from ..errors import InputError
from ..plugins import Answer, Frame, Instance, Traits, start_region
from ..plugins.trax.images import write_png
from ..regions import Box, Polygon, Trajectory, areas

Reply = tuple[dict[str, Answer], float]
"""The answers by target, and the tracker's own time in seconds."""
Sure = tuple[tuple[float, ...], float, float]
"""A box that is surely no failure, its confidence, and the tracker's own time in seconds."""
_FEWEST_STEPS = 16


class RunImages(Protocol):
    """The decoded images of a run's frames."""

    path: str
    order: list[int]
    """The run's frames, in the order in which the tracker gets them."""

    def ready(self, position: int) -> list[dict[str, Any]]: ...

    def reached(self) -> int: ...


class Session:
    """`announce(frame, starting, frames)` hears of each call before it is made, with the frames it covers."""

    def __init__(
        self,
        instance: Instance,
        video: Sequence,
        images: RunImages,
        start_box: str = "scaled",
        announce: Callable[[int, bool, int], None] = lambda frame, starting, frames: None,
    ) -> None:
        self.video, self.order, self._instance, self._traits = video, images.order, instance, instance.traits
        self._images, self._start_box, self._announce = images, start_box, announce
        self._targets = dict(zip(video.targets, video.split()))
        self._frames = channel_frames(video, self._traits)
        self._follow: Any = None if self._traits.multi_target else getattr(instance, "follow", None)
        self._copies: set[Path] = set()
        self._unsure: Any = None
        """The reply for the next frame, if the tracker has run ahead to it."""
        self._steps = _FEWEST_STEPS
        """How many frames the next message may cover."""
        self.starting = False
        """Whether the tracker has yet to do the work of its start."""

    def run_ahead(self, position: int, core: Callable[[int], list[float] | None]) -> list[Sure]:
        """Let it follow its one target from this position in `order`, while its box overlaps each `core`."""
        if not self._follow or self._unsure or self.starting:
            return []
        self._announce(self.order[position], False, 1)
        ready = zip(self.order[position : position + self._steps], self._images.ready(position))
        steps = [(index, places, self._frame(index), core(index)) for index, places in ready]
        try:
            sure, self._unsure = self._follow(self._images.path, steps)
        except InputError:
            self._announce(self._images.reached(), False, 1)
            raise
        self._steps = _FEWEST_STEPS + 2 * len(sure)
        return sure

    def call(self, index: int, arriving: list[str], fresh: bool) -> Reply:
        """Start afresh on the `arriving` targets, or else follow the known ones and add those."""
        traits, position = self._traits, abs(index - self.order[0])
        starting, self.starting = bool(arriving) or self.starting, fresh and traits.starts_late
        self._announce(index, starting, len(self.order) if traits.batch else 1)
        if self._unsure:
            (values, seconds), self._unsure = self._unsure, None
        else:
            places = self._images.ready(position)[0]
            regions = {target: self._region(target, index) for target in arriving}
            if fresh and traits.batch:
                places, regions = self._whole_run(self.order[position:])
            values, seconds = self._instance.call(places, self._frame(index), regions, fresh)
        if not isinstance(values, dict):
            raise InputError(f"update() returned {values!r:.200}, but multi_target needs a dict by target")
        if strangers := values.keys() - self._targets.keys():
            raise InputError(
                f"update() answered for {strangers.pop()!r}, but the targets are {[*self._targets]}"
            )
        return {target: Answer.of(value) for target, value in values.items()}, max(seconds, 1e-9)

    def _own(self, target: str, index: int) -> int | None:
        """A frame of the video as a frame of the target's sequence, if the target is visible on it."""
        sequence = self._targets[target]
        own = index - (sequence.first - self.video.first)
        return own if 0 <= own < len(sequence) and sequence.visible[own] else None

    def _region(self, target: str, index: int) -> object:
        sequence, own = self._targets[target], self._own(target, index) or 0
        region = sequence.start(own)
        assert region is not None
        box = start_box(sequence.truth, own, self._start_box)
        return start_region(self._traits.start_region, region, box, sequence.size)

    def _whole_run(self, order: list[int]) -> tuple[dict[str, Any], dict[str, Any]]:
        """For a batch tracker: all the files by channel, and each target's first position and its region."""
        starts = {}
        for target in self._targets:
            position = next(n for n, index in enumerate(order) if self._own(target, index) is not None)
            starts[target] = position, self._region(target, order[position])
        return {name: [self._file(name, index) for index in order] for name in self._frames}, starts

    def _file(self, channel: str, index: int) -> Path | None:
        frames = self._frames[channel]
        if not (path := frames.path(index)) or not self._traits.plain_files or frames.plain_path(index):
            return path
        if (path := self._instance.process.folder / f"{channel}-{index + 1:08d}.png") not in self._copies:
            write_png(path, frames.read(index))
            self._copies.add(path)
        return path

    def _frame(self, index: int) -> Frame | None:
        if not self._traits.takes_frame:
            return None
        truths: Any = dict.fromkeys(self._targets)
        for target, sequence in self._targets.items() if self._traits.uses_ground_truth else ():
            if (own := self._own(target, index)) is not None:
                truths[target] = Box(*sequence.truth.boxes[own].tolist())
        prompts: Any = {target: sequence.prompt for target, sequence in self._targets.items()}
        if not self._traits.multi_target:
            (truths,), (prompts,) = truths.values(), prompts.values()
        paths = {name: self._file(name, index) for name in self._frames}
        return Frame(next(iter(paths.values())), index, self.video.name, truths, prompts, paths)


def channel_frames(video: Sequence, traits: Traits) -> dict[str, Any]:
    """The frames that a tracker takes, by channel. Raises InputError if the video lacks one of them."""
    offered = video.channels | {"color": video.frames}
    wanted = list(video.channels) if traits.channels == ("all",) else traits.channels or ["color"]
    if lacking := [name for name in wanted if name not in offered]:
        raise InputError(
            f"it takes the channel {lacking[0]}, but {video.name} has only {' and '.join(video.channels)}."
        )
    return {name: offered[name] for name in wanted}


def start_box(truth: Trajectory, index: int, rule: str) -> Box:
    """The box that stands for a true region. Only for a polygon do the toolkits' rules differ."""
    x, y, w, h = truth.boxes[index].tolist()
    region = truth[index]
    if not isinstance(region, Polygon) or rule == "enclosing" or (rule == "scaled" and truth.upright[index]):
        return Box(x, y, w, h)
    area = float(areas(truth.take(np.array([index])))[0])
    if rule == "scaled":
        factor = (area / (w * h)) ** 0.5 or 1.0
        return Box(x + w * (1 - factor) / 2, y + h * (1 - factor) / 2, w * factor, h * factor)
    # pysot and got10k take two sides for the area, centre the box on the corners' mean, and add a pixel.
    if len(region.points) == 4:
        area = float(np.linalg.norm(np.diff(region.points[:3], axis=0), axis=1).prod())
    size = np.array([w, h]) * (area / (w * h)) ** 0.5 + 1
    corner = region.points.mean(axis=0) - (size - 1 if rule == "pysot" else size) / 2
    return Box(*corner.tolist(), *size.tolist())
