"""Decoding frames ahead of the tracker, and handing them to its process through a file in memory."""

import itertools
import mmap
import os
import pickle
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets import Sequence
from ..datasets.frame_files import FrameFiles
from ..datasets.frames import Frames
from ..datasets.images import check_image
from ..errors import InputError
from ..plugins import Traits
from ..plugins.standalone.channel import HEADER, reuse_freed_frames
from ..tracking.session import channel_frames

Place = tuple[str, int, tuple[int, ...], str]
"""Where an image lies: the file, the offset in it, and the image's shape and type."""
_CHUNK_PIXELS, _FEWEST_FRAMES, _MOST_FRAMES = 4_000_000, 6, 128
"""Frames are decoded and handed over in chunks of about this size."""


class Hashing(threading.Thread):
    """Hashes a video's files while a tracker works."""

    def __init__(self, files: FrameFiles) -> None:
        super().__init__(target=lambda: files.digest, daemon=True)
        self.files = files


class FrameStore:
    """One worker's file of frames. It holds those kept for its next run on the video, and two chunks more.

    Each video takes the place of the one before, since fresh memory is slow to get.
    """

    def __init__(self, scratch: Path) -> None:
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("frames")
            self.path = f"/proc/{os.getpid()}/fd/{descriptor}"
        else:
            descriptor, self.path = tempfile.mkstemp(dir=scratch)
        self._file = open(descriptor, "r+b")  # noqa: SIM115
        self._size = self._file.truncate(HEADER)
        self._header = mmap.mmap(descriptor, HEADER)
        self.decoder, self._video = ThreadPoolExecutor(1), ""
        self.kept: dict[object, Place] = {}
        self._end, self._slots = HEADER, dict[object, int]()
        self._hashes: dict[object, Hashing] = {}
        self.limit = 0
        """The bytes up to which it keeps frames."""
        self.decodes_ahead = True
        """Whether the next chunk is decoded while a tracker works."""
        self.awaited = False
        """Whether the run is waiting for frames, which is no fault of the tracker's."""
        reuse_freed_frames()

    @property
    def reached(self) -> int:
        """The frame on which the tracker's process has last said it was."""
        return int.from_bytes(self._header, "little")

    @property
    def overflown(self) -> bool:
        return bool(self._slots)

    def files(self, video: Sequence, channels: dict[str, Frames]) -> Hashing:
        """Turn to a video. Its files are stamped now, before any is decoded."""
        if video.video != self._video:
            self._video, self._end = video.video, HEADER
            self.kept, self._slots, self._hashes = {}, {}, {}
        if (key := (video.name, *channels)) not in self._hashes:
            self._hashes[key] = Hashing(FrameFiles(channels.values()))
        return self._hashes[key]

    def put(self, image: np.ndarray, key: object, slot: object) -> Place:
        """Keep an image under `key` if the file stays within `limit`, or else put it over the slot's last."""
        keep = self._end + image.nbytes <= self.limit
        room = image.nbytes if keep else 1 << image.nbytes.bit_length()  # frames may differ in size
        offset = self._end if keep else self._slots.setdefault((slot, room), self._end)
        self._end = max(self._end, offset + room)
        if self._end > self._size:  # by much, since each reader then has to map the file anew
            self._size = self._file.seek(2 * self._end) + self._file.write(b"\0")
        self._file.seek(offset)
        self._file.write(np.ascontiguousarray(image).data)
        self._file.flush()
        place = self.path, offset, image.shape, image.dtype.str
        return self.kept.setdefault(key, place) if keep else place

    def close(self) -> None:
        """Giving back the memory takes a while, so that goes on in the background."""
        self._header.close()
        self.decoder.submit(self._file.close)
        self.decoder.shutdown(wait=False)


class RunFrames:
    """The frames of one run, which are asked for in `order`. They are decoded in chunks.

    Runs may share it if they take turns, a chunk each. For a tracker that `reads_files`, a frame that needs
    no turning or scaling is only checked, and has None for its place.
    """

    def __init__(self, store: FrameStore, video: Sequence, traits: Traits, order: list[int]) -> None:
        self.path, self.order = store.path, order
        channels = channel_frames(video, traits)
        self._store, self._by_file, self.hashing = store, traits.reads_files, store.files(video, channels)
        self._channels = pickle.loads(pickle.dumps(channels))  # another worker may be decoding the same video
        self._sources = {
            name: f"{name} {one.location} {one.path(0)} {video.first}" for name, one in channels.items()
        }
        width, height = next(iter(self._channels.values())).size()
        self.chunk_length = min(max(_CHUNK_PIXELS // (width * height), _FEWEST_FRAMES), _MOST_FRAMES)
        if all((source, index) in store.kept for source in self._sources.values() for index in order):
            self.chunk_length = _MOST_FRAMES
        self._chunks: dict[int, Future[list[Any]]] = {}
        self._closed = False

    def ready(self, position: int) -> list[dict[str, Place | None]]:
        """Where each channel's image lies, for the frame at this position and for some after it."""
        chunk, skipped = divmod(position, self.chunk_length)
        for passed in [earlier for earlier in self._chunks if earlier < chunk]:
            self._chunks.pop(passed).cancel()
        for wanted in sorted({chunk, chunk + self._store.decodes_ahead} - self._chunks.keys()):
            half = wanted % 2 if self._store.decodes_ahead else 0
            self._chunks[wanted] = self._store.decoder.submit(self._decode, wanted, half)
        self._store.awaited = True
        places = self._chunks[chunk].result()[skipped:]
        self._store.awaited = False
        if isinstance(places[0], InputError):  # a damaged frame counts only if the tracker is to see it
            raise places[0]
        return list(itertools.takewhile(lambda place: not isinstance(place, InputError), places))

    def decode_all(self) -> None:
        """Go on decoding in the background until `close`, or until the store can keep no more."""

        def decode() -> None:
            for index, name in itertools.product(self.order, self._channels):
                if self._closed or self._store.overflown:
                    return
                self._place(name, index, (0, 0))

        self._store.decoder.submit(decode)  # a run will meet any error again

    def reached(self) -> int:
        return self._store.reached

    def close(self) -> None:
        self._closed = True
        for future in self._chunks.values():
            future.cancel()
        self._store.decoder.submit(int).result()  # waits for a chunk that is in the making

    def _decode(self, chunk: int, half: int) -> list[Any]:
        places: list[Any] = []
        start = chunk * self.chunk_length
        for number, index in enumerate(self.order[start : start + self.chunk_length]):
            try:
                places.append({name: self._place(name, index, (half, number)) for name in self._channels})
            except InputError as error:
                places.append(error)
        return places

    def _place(self, channel: str, index: int, turn: tuple[int, int]) -> Place | None:
        frames, key = self._channels[channel], (self._sources[channel], index)
        if self._by_file and (path := frames.plain_path(index)):
            check_image(path)
            return None
        slot = (*self._channels, self._by_file, channel, turn)
        return self._store.kept.get(key) or self._store.put(frames.read(index), key, slot)
