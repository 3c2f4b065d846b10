"""Frames as JPEG, for the page. They are decoded as for a tracker, so the page shows what the tracker saw.

Memory is bounded by the caches here. Like the frames themselves, this is for one thread at a time.
"""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import simplejpeg
from PIL import Image

from ..datasets import Sequence
from ..datasets.frames import Frames, as_colour
from ..datasets.sequence import CHANNELS
from ..datasets.video import SeekingVideo, VideoFile, VideoPart
from ..errors import InputError, lookup

_KEPT_PICTURES = 32
_REORDERED = 8
"""A browser's requests may overtake each other by this many frames."""
_QUALITY = 85
_SMALL = 500_000
"""A picture of fewer pixels is shown enlarged, so it keeps its colours at full resolution."""


def picture(video: Sequence, channel: str, frame: int, shrink: int) -> bytes:
    """A frame of the video, with each square of `shrink` by `shrink` pixels made one."""
    return _reader(video, channel).picture(frame, shrink)


def describe_channels(video: Sequence) -> dict[str, Any]:
    """The (W, H) in which the regions are given, that of each channel, and what is wrong with the frames."""
    sizes = {name: size for name in video.channels if (size := _size(video, name))}
    problem = _for_seeking(video).frame_problem() if any(video.channels.values()) else None
    return {
        "size": sizes.get(next(iter(video.channels), "")) or video.stated_size or _extent(video),
        "channels": [{"name": name, "size": size} for name, size in sizes.items()],
        "message": problem or (None if sizes else "No frames can be read, so the canvas is blank."),
    }


class _Reader:
    """One channel of one video. It keeps its latest pictures, since going back in a video file is slow."""

    def __init__(self, frames: Frames) -> None:
        self.length = len(frames)  # before the copy, so that a video file is counted only once
        self.frames = deepcopy(frames)  # its decoder and buffers go when the reader does
        self._furthest = -1
        self._encoded = lru_cache(_KEPT_PICTURES)(partial(_encode, self.frames))

    def picture(self, frame: int, shrink: int) -> bytes:
        if not 0 <= frame < self.length:
            raise InputError(f"{self.frames.location} has only {self.length} frames.")
        near = abs(frame - self._furthest) <= _REORDERED
        if near and self.frames.path(frame) is None:
            for overtaken in range(self._furthest + 1, frame):
                self._encoded(overtaken, shrink)
        self._furthest = max(frame, self._furthest) if near else frame
        return self._encoded(frame, shrink)


@lru_cache(len(CHANNELS))
def _reader(video: Sequence, channel: str) -> _Reader:
    return _Reader(lookup("channel", channel, _for_seeking(video).channels))


@cache
def _for_seeking(video: Sequence) -> Sequence:
    """The video with sources of frames that suit a viewer. They are kept, since counting frames is slow."""

    def source(frames: Frames) -> Frames:
        if isinstance(frames, VideoPart):
            return replace(frames, video=SeekingVideo(frames.location))
        return SeekingVideo(frames.location) if isinstance(frames, VideoFile) else as_colour(frames)

    return replace(video, channels={name: source(frames) for name, frames in video.channels.items()})


def _encode(frames: Frames, frame: int, shrink: int) -> bytes:
    image = frames.read(frame)
    if shrink > 1:
        image = np.asarray(Image.fromarray(image).reduce(shrink))
    sampling = "444" if image[..., 0].size < _SMALL else "420"
    return simplejpeg.encode_jpeg(np.ascontiguousarray(image), _QUALITY, colorsubsampling=sampling)


def _size(video: Sequence, channel: str) -> tuple[int, int] | None:
    """(W, H) of the channel's first frame or, if that is damaged, of a later one."""
    with suppress(InputError):
        reader = _reader(video, channel)
        for frame in range(0, reader.length, reader.length // 4 + 1):
            with suppress(InputError):
                height, width, _ = reader.frames.read(frame).shape
                return width, height
    return None


def _extent(video: Sequence) -> list[float]:
    """A canvas that holds all the ground truth, for a video of unknown size."""
    boxes = np.vstack([target.truth.boxes[target.visible] for target in video.targets.values()])
    return np.ceil(1.05 * (boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=100)).tolist()
