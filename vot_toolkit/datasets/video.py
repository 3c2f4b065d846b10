"""A video file as a source of frames, read in either direction in bounded memory."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
BACKWARD_BYTES = 128 << 20
"""Video decodes only forwards, so a backward run decodes this much at a time."""
_FAR = 300


class VideoFile:
    """Frames are counted from the first that decodes, and turned upright as a player shows them."""

    def __init__(self, location: Path) -> None:
        self.location = location
        self._capture: Any = None
        self._grabbed = self._last = -1
        self._held: dict[int, np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_capture": None, "_held": {}}

    def __bool__(self) -> bool:
        return True  # without counting the frames

    def __len__(self) -> int:
        return len(self._times)

    def size(self) -> tuple[int, int]:
        import cv2

        capture = self._open()
        return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))

    def path(self, index: int) -> None:
        return None

    def files(self) -> list[Path]:
        return [self.location]

    def part(self, start: int, stop: int) -> "VideoPart":
        return VideoPart(self, start, stop)

    def read(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        if index not in self._held:
            count = 1
            if index == self._last - 1:
                width, height = self.size()
                count = max(BACKWARD_BYTES // (3 * width * height), 1)
            self._held.clear()
            for frame in range(max(index + 1 - count, 0), index + 1):
                self._held[frame] = self._decode(frame)
        if index == len(self) - 1 or index == 0 < self._grabbed:
            self._capture = None  # a run ends here, and a whole dataset's decoders must not stay open
        self._last = index
        return self._held.pop(index)

    @cached_property
    def _times(self) -> np.ndarray:
        """Each frame's time stamp. The frame count in a video's header is only an estimate."""
        capture, times = self._open(), []
        while capture.grab():
            times.append(_time(capture))
        return np.array(times)

    def _decode(self, index: int) -> np.ndarray:
        import cv2

        if self._capture is None or not self._grabbed <= index <= self._grabbed + _FAR:
            self._seek(index)
        while self._grabbed < index and self._capture.grab():
            self._grabbed += 1
        decoded, image = self._capture.retrieve()
        if self._grabbed != index or not decoded:
            raise InputError(f"Frame {index + 1} of {self.location} cannot be decoded. Replace the file.")
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)

    def _seek(self, index: int) -> None:
        """Go to this frame or an earlier one. Seeking may miss, so the time stamp says where it landed."""
        import cv2

        self._capture, times, margin = self._capture or self._open(), self._times, 0
        # Some containers leave their last frames without a time stamp.
        ordered = times[: np.argmin(np.append(np.diff(times) > 0, False)) + 1]
        aim = min(index, len(ordered) - 1)
        while margin < aim:
            self._capture.set(cv2.CAP_PROP_POS_MSEC, times[aim - margin])
            landed = np.flatnonzero(times == (_time(self._capture) if self._capture.grab() else np.nan))
            if len(landed) == 1 and 0 < landed[0] <= aim:
                self._grabbed = int(landed[0])
                return
            margin = 4 * margin + 8
        self._capture, self._grabbed = self._open(), -1

    def _open(self) -> Any:
        import cv2

        capture = cv2.VideoCapture(str(self.location), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(
                f"{self.location} is not a video that OpenCV can read. Replace it, or extract its frames."
            )
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture


@dataclass(frozen=True)
class VideoPart:
    """The frames of a video from `start` up to `stop`."""

    video: VideoFile
    start: int
    stop: int

    @property
    def location(self) -> Path:
        return self.video.location

    def __bool__(self) -> bool:
        return True  # without counting the frames

    def __len__(self) -> int:
        return len(range(len(self.video))[self.start : self.stop])

    def size(self) -> tuple[int, int]:
        return self.video.size()

    def path(self, index: int) -> None:
        return None

    def files(self) -> list[Path]:
        return self.video.files()

    def part(self, start: int, stop: int) -> "VideoPart":
        return VideoPart(self.video, start, stop)

    def read(self, index: int) -> np.ndarray:
        return self.video.read(range(self.start, self.stop)[index])


def is_video(name: str) -> bool:
    return name.lower().endswith(VIDEO_SUFFIXES)


def _time(capture: Any) -> float:
    import cv2

    return capture.get(cv2.CAP_PROP_POS_MSEC)
