"""Decoding frames ahead of the tracker, into a file in memory from which its process copies them."""

import itertools
import os
import pickle
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.frames import Frames
from ..datasets.images import check_image
from ..errors import InputError
from ..plugins.standalone.channel import reuse_freed_frames

_CHUNK_PIXELS, _CHUNK_FRAMES = 4_000_000, 32
"""Frames are decoded and handed over in chunks of up to this size."""
_HEADER = 8
"""The file's first bytes hold the number of the frame that the tracker is on."""


class FrameStore:
    """One worker's frames. Up to a limit they stay for its next run on the same video."""

    def __init__(self, scratch: Path) -> None:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("frames")
            self.path = f"/proc/{os.getpid()}/fd/{descriptor}"
        else:
            descriptor, self.path = tempfile.mkstemp(dir=scratch)
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._file.truncate(_HEADER)
        reuse_freed_frames()
        self.decoder = ThreadPoolExecutor(1)
        self.awaited = False
        """Whether the run is waiting for frames, which is no fault of the tracker's."""
        self.clear()

    def clear(self) -> None:
        """Forget the frames. The memory is used again, which is much quicker than new memory."""
        self.size = _HEADER
        self.kept: dict[object, Any] = {}
        self._slots: dict[object, tuple[int, int]] = {}
        """The offset and size of each place that frames which are not kept take turns in."""

    def put(self, image: Any, slot: object) -> tuple[str, int, tuple[int, ...], str]:
        offset, size = self._slots.get(slot, (0, 0))
        if size < image.nbytes:
            offset, self.size = self.size, self.size + image.nbytes
            if slot:
                self._slots[slot] = offset, image.nbytes
        self._file.seek(offset)
        if self._file.write(np.ascontiguousarray(image).data) != image.nbytes:
            self._file.write(b"\0")  # to learn the reason, such as a full disk
        return self.path, offset, image.shape, image.dtype.str

    def close(self) -> None:
        self.decoder.shutdown()
        threading.Thread(target=self._file.close).start()  # giving the memory back takes a while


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
        self._source = (first, by_file, *(f"{name} {f.location} {f.path(0)}" for name, f in channels.items()))
        width, height = next(iter(self._channels.values())).size()
        self._length = min(max(_CHUNK_PIXELS // (width * height), 1), _CHUNK_FRAMES)
        self._chunks: dict[int, Future[list[Any]]] = {}

    def ready(self, position: int) -> list[dict[str, Any]]:
        """Where each channel's image lies, for the frame at this position and for some after it."""
        chunk, skipped = divmod(position, self._length)
        for passed in [earlier for earlier in self._chunks if earlier < chunk]:
            self._chunks.pop(passed).cancel()
        for wanted in sorted({chunk, chunk + 1, chunk + 2} - self._chunks.keys()):
            indices = self.order[wanted * self._length : (wanted + 1) * self._length]
            if all((self._source, index) in self._store.kept for index in indices):
                self._chunks[wanted] = Future()
                self._chunks[wanted].set_result(self._decode(wanted, indices))
            else:
                self._chunks[wanted] = self._store.decoder.submit(self._decode, wanted, indices)
        self._store.awaited = True
        places = self._chunks[chunk].result()[skipped:]
        self._store.awaited = False
        if isinstance(places[0], InputError):  # a damaged frame counts only if the tracker is to see it
            raise places[0]
        return list(itertools.takewhile(lambda place: not isinstance(place, InputError), places))

    def reached(self) -> int:
        """The frame on which the tracker's process has last said it was."""
        with open(self.path, "rb") as file:
            return int.from_bytes(file.read(_HEADER), "little")

    def close(self) -> None:
        for future in self._chunks.values():
            future.cancel()
        self._store.decoder.submit(int).result()  # waits for a chunk that is in the making

    def _decode(self, chunk: int, indices: list[int]) -> list[Any]:
        places, kept = [], self._store.kept
        for number, index in enumerate(indices):
            try:
                places.append(
                    kept.get((self._source, index)) or self._decode_frame(index, (chunk % 3, number))
                )
            except InputError as error:
                places.append(error)
        return places

    def _decode_frame(self, index: int, turn: tuple[int, int]) -> dict[str, Any]:
        keep, found = self._store.size < self._limit, dict[str, Any]()
        for name, frames in self._channels.items():
            if self._by_file and (path := frames.plain_path(index)):
                check_image(path)
                found[name] = None
            else:
                found[name] = self._store.put(frames.read(index), None if keep else (name, turn))
        if keep:
            self._store.kept[self._source, index] = found
        return found
