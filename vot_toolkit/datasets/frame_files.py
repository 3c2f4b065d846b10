"""Telling whether frames are still the ones that a run saw."""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from functools import cached_property

from ..arguments import PathLike
from .frames import Frames


class FrameFiles:
    """The files of some channels' frames. `stamp` is quick, and changes whenever one is written or copied."""

    def __init__(self, channels: Iterable[Frames]) -> None:
        self._channels = list(channels)
        self.stamp = self._stamp()

    @property
    def paths(self) -> list[PathLike]:
        return [path for frames in self._channels for path in frames.files()]

    @cached_property
    def digest(self) -> str:
        """The digest of their content; empty if they have changed since the stamp was taken."""
        content = hashlib.sha256()
        for path in self.paths:
            with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
                while block := file.read(1 << 20):
                    content.update(block)
        return content.hexdigest()[:16] if self._stamp() == self.stamp else ""

    def _stamp(self) -> str:
        stamps = hashlib.sha256()
        for path in self.paths:
            try:
                status = os.stat(path)
            except OSError:
                continue
            stamps.update(b"%d %d %d," % (status.st_ctime_ns, status.st_mtime_ns, status.st_size))
        return stamps.hexdigest()[:16]
