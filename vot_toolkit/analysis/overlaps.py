"""Each run's overlap on each frame, which timelines and failure pictures are drawn from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..datasets import Sequence
from ..measures.failures import failures
from ..regions import Trajectory
from ..results import RunFile

_SCALE = 10**7
_NONE = (1 << 24) - 1


class PackedOverlaps(NamedTuple):
    """Overlaps to seven decimals, in three bytes each, since they are most of a comparison's size."""

    low: bytes
    high: bytes

    @classmethod
    def of(cls, overlaps: np.ndarray) -> "PackedOverlaps":
        whole = np.fmin(overlaps * _SCALE + 0.5, _NONE).astype(np.int32)
        return cls(whole.astype(np.uint16).tobytes(), (whole >> 16).astype(np.uint8).tobytes())

    def unpack(self) -> np.ndarray:
        whole = np.frombuffer(self.high, np.uint8).astype(np.int32) << 16 | np.frombuffer(self.low, np.uint16)
        return np.where(whole == _NONE, np.nan, whole / _SCALE)


@dataclass(slots=True)
class RunOverlaps:
    """One run, laid out over the N frames of its sequence."""

    sequence: Sequence
    file: RunFile
    packed: PackedOverlaps
    marked: np.ndarray | None
    """The failures of a protocol that decides them itself, as reset runs and runs from anchors do."""

    @property
    def overlaps(self) -> np.ndarray:
        """(N,) overlaps, which are NaN on start frames, where the target is absent, and outside the run."""
        return self.packed.unpack()

    @property
    def failures(self) -> np.ndarray:
        """The frames on which the run failed.

        Unless the protocol decides, a failure begins 10 or more frames with an overlap of at most 0.1, as
        in a run from an anchor. Frames without a target are passed over.
        """
        if self.marked is not None:
            return self.marked
        overlaps = self.overlaps
        frames = np.flatnonzero(~np.isnan(overlaps))
        return frames[failures(overlaps[frames])]

    def regions(self) -> Trajectory:
        """The tracker's answers, read from the file again."""
        return self.file.regions(self.sequence)
