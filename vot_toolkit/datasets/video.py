"""A video file as a source of frames, read in either direction in bounded memory."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..parallel import usable_cores

if TYPE_CHECKING:
    import av

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
BACKWARD_BYTES = 128 << 20
"""Video decodes only forwards, so a backward run decodes this much at a time."""
_SEEK_ATTEMPTS = 3
_MOST_THREADS = 16


class _Index(NamedTuple):
    length: int
    keys: dict[int, int]
    """The number of each key frame that can be sought, by its time stamp."""
    stamps: np.ndarray
    """Each frame's time stamp, if they rise throughout; else it is empty."""


class VideoFile:
    """Frames are counted from the first that decodes, and turned upright as a player shows them."""

    def __init__(self, location: Path) -> None:
        self.location = location
        self._decoder: Iterator[tuple[int, av.VideoFrame]] | None = None
        self._decoded = self._last = -1
        self._held: dict[int, np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_decoder": None, "_held": {}}

    def __bool__(self) -> bool:
        return True  # without counting the frames

    def __len__(self) -> int:
        return self._index.length

    def size(self) -> tuple[int, int]:
        return self._size

    def path(self, index: int) -> None:
        return None

    plain_path = path

    def files(self) -> list[Path]:
        return [self.location]

    def part(self, start: int, stop: int) -> "VideoPart":
        return VideoPart(self, start, stop)

    def read(self, index: int) -> np.ndarray:
        index = range(len(self))[index]
        if index not in self._held:
            count = 1
            if index == self._last - 1:
                width, height = self._size
                count = max(BACKWARD_BYTES // (3 * width * height), 1)
            self._held.clear()
            for frame in range(max(index + 1 - count, 0), index + 1):
                self._held[frame] = self._decode(frame)
        if index == len(self) - 1 or index == 0 < self._decoded:
            self.close()  # a run ends here
        self._last = index
        return self._held.pop(index)

    def close(self) -> None:
        """Free the decoder, since those of a whole dataset must not stay open. Reading opens it again."""
        self._decoder = None

    @cached_property
    def _size(self) -> tuple[int, int]:
        with self._open() as container:
            for frame in container.decode(video=0):
                height, width, _ = _upright(frame).shape
                return width, height
        raise InputError(f"{self.location} has no frame that can be decoded. Replace the file.")

    @cached_property
    def _index(self) -> _Index:
        """Decode the whole video, because its header and its packets only estimate the number of frames."""
        with self._open() as container:
            frames = [(frame.pts, frame.key_frame) for frame in container.decode(video=0)]
        stamps = [stamp for stamp, _ in frames if stamp is not None]
        keys = {stamp: number for number, (stamp, key) in enumerate(frames) if key and stamp is not None}
        rising = len(stamps) == len(frames) and (np.diff(stamps) > 0).all()
        return _Index(
            len(frames),
            keys if len(set(stamps)) == len(stamps) else {},
            np.array(stamps if rising else [], np.int64),
        )

    def _decode(self, index: int) -> np.ndarray:
        passes_key = index > self._decoded + 1 and any(
            self._decoded < number <= index for number in self._index.keys.values()
        )
        if self._decoder is None or index <= self._decoded or passes_key:
            self._decoder = self._frames_before(index)
        for number, frame in self._decoder:
            if number == index:
                self._decoded = index
                return _upright(frame)
        self.close()
        raise InputError(f"Frame {index + 1} of {self.location} cannot be decoded. Replace the file.")

    def _frames_before(self, index: int) -> Generator[tuple[int, "av.VideoFrame"], None, None]:
        """Give numbered frames, from this one or an earlier one on."""
        keys = self._index.keys
        earlier = [stamp for stamp, number in keys.items() if 0 < number <= index]
        # Seeking may miss in some containers, so the time stamp of the first key frame says where it landed.
        for stamp in earlier[: -_SEEK_ATTEMPTS - 1 : -1]:
            with self._open() as container:
                container.seek(stamp, stream=container.streams.video[0])
                frames = dropwhile(lambda frame: not frame.key_frame, self._decoding(container))
                landed = next(frames, None)
                if landed is not None and landed.pts in earlier:
                    yield from self._numbered(chain([landed], frames), keys[landed.pts])
                    return
        with self._open() as container:
            yield from self._numbered(self._decoding(container), 0)

    def _decoding(self, container: "av.container.InputContainer") -> Iterator["av.VideoFrame"]:
        return container.decode(video=0)

    def _numbered(
        self, frames: Iterator["av.VideoFrame"], first: int
    ) -> Iterator[tuple[int, "av.VideoFrame"]]:
        return enumerate(frames, first)

    @contextmanager
    def _open(self) -> Iterator["av.container.InputContainer"]:
        import av

        try:
            with av.open(str(self.location)) as container:
                if not container.streams.video:
                    raise InputError(f"{self.location} holds no pictures. Replace the file.")
                yield container
        except av.FFmpegError as error:
            raise InputError(
                f"{self.location} is not a video that can be read ({error.strerror}). Replace it, or extract "
                "its frames."
            ) from None


class SeekingVideo(VideoFile):
    """A video for a person to jump about in. It decodes with threads, so its process must not fork."""

    _wanted = 0

    def _decode(self, index: int) -> np.ndarray:
        self._wanted = index
        return super()._decode(index)

    def _decoding(self, container: "av.container.InputContainer") -> Iterator["av.VideoFrame"]:
        """On the way to the wanted frame, leave out those that H.264 marks as needed by no other."""
        stream, stamps = container.streams.video[0], self._index.stamps
        may_skip = len(stamps) > 0 and stream.codec_context.name == "h264"
        for packet in container.demux(stream):
            earlier = may_skip and packet.pts is not None and packet.pts < stamps[self._wanted]
            stream.codec_context.skip_frame = "NONREF" if earlier else "DEFAULT"
            yield from stream.decode(packet)

    def _numbered(
        self, frames: Iterator["av.VideoFrame"], first: int
    ) -> Iterator[tuple[int, "av.VideoFrame"]]:
        if not len(stamps := self._index.stamps):
            return enumerate(frames, first)
        return ((int(stamps.searchsorted(frame.pts or 0)), frame) for frame in frames)

    @contextmanager
    def _open(self) -> Iterator["av.container.InputContainer"]:
        with super()._open() as container:
            decoder = container.streams.video[0].codec_context
            # A frame that is left out still takes a thread's turn, so each core needs several.
            decoder.thread_type, decoder.thread_count = "AUTO", min(3 * usable_cores(), _MOST_THREADS)
            yield container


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

    plain_path = path

    def files(self) -> list[Path]:
        return self.video.files()

    def part(self, start: int, stop: int) -> "VideoPart":
        return VideoPart(self.video, start, stop)

    def read(self, index: int) -> np.ndarray:
        image = self.video.read(range(self.start, self.stop)[index])
        if index == len(self) - 1:
            self.video.close()  # a run ends here
        return image


def is_video(name: str) -> bool:
    return name.lower().endswith(VIDEO_SUFFIXES)


def _upright(frame: "av.VideoFrame") -> np.ndarray:
    return np.ascontiguousarray(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)))
