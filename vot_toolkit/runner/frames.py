"""Decoding frames ahead of the tracker, and handing them to its process through a file in memory."""

import itertools
import mmap
import os
import pickle
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.frames import Frames
from ..datasets.images import check_image
from ..errors import InputError
from ..plugins.standalone.channel import reuse_freed_frames

_CHUNK_PIXELS, _FEWEST_FRAMES, _MOST_FRAMES = 4_000_000, 6, 32
"""Frames are decoded and handed over in chunks of about this size."""
_HEADER = 64
"""The file's first bytes hold the number of the frame that the tracker is on."""


class FrameStore:
    """One worker's frames: a few in the shared file, and those kept for its next run on the video."""

    def __init__(self, scratch: Path) -> None:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("frames")
            self.path = f"/proc/{os.getpid()}/fd/{descriptor}"
        else:
            descriptor, self.path = tempfile.mkstemp(dir=scratch)
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._grow(_HEADER)
        self.decoder = ThreadPoolExecutor(1)
        self.awaited = False
        """Whether the run is waiting for frames, which is no fault of the tracker's."""
        reuse_freed_frames()
        self.clear()

    @property
    def reached(self) -> int:
        """The frame on which the tracker's process has last said it was."""
        return int.from_bytes(self._memory[:8], "little")

    def clear(self) -> None:
        self.kept: dict[object, np.ndarray] = {}
        self._kept_bytes, self._end = 0, _HEADER
        self._slots: dict[object, tuple[int, int]] = {}
        """The offset and size of each place in the file."""

    def keep(self, key: object, image: np.ndarray, limit: int) -> None:
        if self._kept_bytes + image.nbytes <= limit:
            self.kept[key] = image
            self._kept_bytes += image.nbytes

    def share(self, image: np.ndarray, slot: object) -> tuple[str, int, tuple[int, ...], str]:
        """Put an image in the file, over the last one of that slot. Gives its place."""
        offset, size = self._slots.get(slot, (0, 0))
        if size < image.nbytes:
            offset, self._end = self._end, self._end + image.nbytes
            self._slots[slot] = offset, image.nbytes
            if self._end > len(self._memory):
                self._grow(2 * self._end)
        np.ndarray(image.shape, image.dtype, self._memory, offset)[...] = image
        return self.path, offset, image.shape, image.dtype.str

    def close(self) -> None:
        self.decoder.shutdown()
        self._file.close()

    def _grow(self, size: int) -> None:
        self._file.seek(size - 1)
        self._file.write(b"\0")
        self._memory = mmap.mmap(self._file.fileno(), size)


class RunFrames:
    """The frames of one run, which are asked for in `order`. The next chunk is decoded meanwhile.

    `first` is the video's frame at which the channels begin, and `limit` the bytes that the store may keep.
    With `by_file`, a frame whose file shows it as it is gets only a check, and None for its place.
    """

    def __init__(
        self,
        store: FrameStore,
        channels: dict[str, Frames],
        first: int,
        order: list[int],
        limit: int,
        by_file: bool,
    ) -> None:
        self.path, self.order = store.path, order
        self._store, self._limit, self._by_file = store, limit, by_file
        self._channels = pickle.loads(pickle.dumps(channels))  # another worker may be decoding the same video
        self._sources = {
            name: f"{name} {one.location} {one.path(0)} {first}" for name, one in channels.items()
        }
        width, height = next(iter(self._channels.values())).size()
        self._length = min(max(_CHUNK_PIXELS // (width * height), _FEWEST_FRAMES), _MOST_FRAMES)
        self._chunks: dict[int, Future[list[Any]]] = {}

    def ready(self, position: int) -> list[dict[str, Any]]:
        """Where each channel's image lies, for the frame at this position and for some after it."""
        chunk, skipped = divmod(position, self._length)
        for passed in [earlier for earlier in self._chunks if earlier < chunk]:
            self._chunks.pop(passed).cancel()
        for wanted in sorted({chunk, chunk + 1} - self._chunks.keys()):
            self._chunks[wanted] = self._store.decoder.submit(self._decode, wanted)
        self._store.awaited = True
        places = self._chunks[chunk].result()[skipped:]
        self._store.awaited = False
        if isinstance(places[0], InputError):  # a damaged frame counts only if the tracker is to see it
            raise places[0]
        return list(itertools.takewhile(lambda place: not isinstance(place, InputError), places))

    def reached(self) -> int:
        return self._store.reached

    def close(self) -> None:
        for future in self._chunks.values():
            future.cancel()
        self._store.decoder.submit(int).result()  # waits for a chunk that is in the making

    def _decode(self, chunk: int) -> list[Any]:
        places: list[Any] = []
        for number, index in enumerate(self.order[chunk * self._length : (chunk + 1) * self._length]):
            try:
                places.append(
                    {name: self._place(name, index, (chunk % 2, number)) for name in self._channels}
                )
            except InputError as error:
                places.append(error)
        return places

    def _place(self, channel: str, index: int, turn: tuple[int, int]) -> Any:
        frames, key = self._channels[channel], (self._sources[channel], index)
        if self._by_file and (path := frames.plain_path(index)):
            check_image(path)
            return None
        if (image := self._store.kept.get(key)) is None:
            self._store.keep(key, image := frames.read(index), self._limit)
        return self._store.share(image, (channel, turn))
