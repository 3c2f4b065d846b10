"""Decoding frames ahead of the tracker, into a file in memory from which its process copies them."""

import os
import pickle
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.frames import Frames
from ..datasets.images import check_image

AHEAD = 6


class FrameStore:
    """One worker's frames. Up to a limit they stay for its next run on the same video."""

    def __init__(self, scratch: Path) -> None:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("frames")
            self._path = f"/proc/{os.getpid()}/fd/{descriptor}"
        else:
            descriptor, self._path = tempfile.mkstemp(dir=scratch)
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._decoder = ThreadPoolExecutor(1)
        self.clear()

    def clear(self) -> None:
        """Forget the frames. The memory is used again, which is much quicker than new memory."""
        self._end = 0
        self._kept: dict[object, Any] = {}
        self._slots: dict[object, tuple[int, int]] = {}
        """The offset and size of each place that frames which are not kept take turns in."""

    @contextmanager
    def reading(
        self, channels: dict[str, Frames], first: int, order: list[int], limit: int, by_file: bool
    ) -> Iterator[Callable[[int], dict[str, Any]]]:
        """Gives a function from a frame to where each channel's image lies. Ask for frames in `order`.

        `first` is the video's frame at which the channels begin, and `limit` the bytes that may be kept.
        With `by_file`, a frame whose file shows it as it is gets only a check, and None.
        """
        channels = pickle.loads(pickle.dumps(channels))  # another worker may be decoding the same video
        places = [(name, str(frames.location), str(frames.path(0))) for name, frames in channels.items()]
        source, positions = (
            (*places, first, by_file),
            {index: position for position, index in enumerate(order)},
        )
        pending: dict[int, Future[Any]] = {}

        def decode(position: int) -> dict[str, Any]:
            index, keep, found = order[position], self._end < limit, dict[str, Any]()
            for name, frames in channels.items():
                if by_file and (path := frames.plain_path(index)):
                    check_image(path)
                    found[name] = None
                else:
                    slot = None if keep else (name, position % (AHEAD + 2))
                    found[name] = self._put(frames.read(index), slot)
            if keep:
                self._kept[source, index] = found
            return found

        def place(index: int) -> dict[str, Any]:
            position = positions[index]
            for passed in [earlier for earlier in pending if earlier < position]:
                pending.pop(passed).cancel()
            for later in range(position, min(position + AHEAD + 1, len(order))):
                if later not in pending and (source, order[later]) not in self._kept:
                    pending[later] = self._decoder.submit(decode, later)
            return pending.pop(position).result() if position in pending else self._kept[source, index]

        try:
            yield place
        finally:
            for future in [future for future in pending.values() if not future.cancel()]:
                future.exception()

    def close(self) -> None:
        self._decoder.shutdown()
        self._file.close()

    def _put(self, image: Any, slot: object) -> tuple[str, int, tuple[int, ...], str]:
        offset, size = self._slots.get(slot, (0, 0))
        if size < image.nbytes:
            offset, self._end = self._end, self._end + image.nbytes
            if slot:
                self._slots[slot] = offset, image.nbytes
        self._file.seek(offset)
        if self._file.write(np.ascontiguousarray(image).data) != image.nbytes:
            self._file.write(b"\0")  # to learn the reason, such as a full disk
        return self._path, offset, image.shape, image.dtype.str
