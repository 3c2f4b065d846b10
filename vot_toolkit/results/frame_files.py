"""The identity of the frames that a run saw, as its record holds it."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from functools import cached_property

from ..datasets.frames import Frames
from .records import Record, digest


class FrameFiles:
    """The files of some channels' frames, as they are now."""

    def __init__(self, channels: Iterable[Frames]) -> None:
        self.paths = [str(path) for frames in channels for path in frames.files()]
        self.stamp = self._stamp()
        """A digest of the files' times and sizes, which is quick to take."""

    @cached_property
    def digest(self) -> str:
        """A digest of their content. It matches no other if they have changed since the stamp was taken."""
        content = hashlib.sha256()
        for path in self.paths:
            with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
                while block := file.read(1 << 20):
                    content.update(block)
        return content.hexdigest()[:16] if self._stamp() == self.stamp else "changed since it was read"

    def differ_from(self, record: Record) -> bool:
        """Whether the run of this record saw other frames."""
        return self.stamp != record.frames_stamp and self.digest != record.fingerprint["frames"]

    def _stamp(self) -> str:
        return digest(",".join(map(_state, self.paths)).encode())


def _state(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino}"
