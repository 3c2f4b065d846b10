"""Replaying the first frames of a stored run, to see the changes that no file shows."""

import threading
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..regions import areas
from ..regions.text import parse_trajectory
from ..results import Record, Slot
from ..results.runs import CONFIDENCES, REGIONS, TIMES
from .fingerprints import Fingerprints
from .jobs import Job, Outcome
from .pools import Pool

FEWEST_FRAMES, MOST_FRAMES, SECONDS = 5, 250, 2.0
"""A replay covers as many frames as the stored run did in that time, within those bounds."""
SHORT_FRAMES = 10
"""The most that a further replay in the same command covers."""
_INEXACT_FRAMES = 30
"""Rounding errors grow, so later frames are compared only if these agree to the last digit."""
_CPU_TOLERANCE, _GPU_TOLERANCE = 0.005, 0.25
"""By how many pixels rounding may move an answer. A confidence counts as pixels too."""
_FURTHER_REPLAYS, _CHANCE = 4, 5
"""A difference is put down to chance if it is within this many times that between the replays."""
_LARGEST_SAVED = 1 << 28
_WRITING = threading.Lock()
"""Variants may write the same files, so those that write any are replayed one at a time."""


class Finding(NamedTuple):
    change: str = ""
    """The evidence that the tracker has changed, if there is any."""
    doubt: str = ""
    """Why the replay could not tell, if it could not."""


class ReplayError(Exception):
    """Its argument is the outcome of a replay that did not finish."""


class Replays:
    """The replays of one tracker. Each is made once, however many stored runs it is compared with."""

    def __init__(self, pool: Pool, fingerprints: Fingerprints, short: bool) -> None:
        self._pool, self._fingerprints = pool, fingerprints
        self._most = SHORT_FRAMES if short else MOST_FRAMES
        self.outcomes: dict[tuple[str, int, int], Outcome] = {}

    def compare(self, job: Job, sequence: str, slot: Slot, record: Record, known: set[str] | None) -> Finding:
        """`job` made the stored run. Any file that is read must have one of the `known` digests, if given."""
        files = {ending: slot.path(ending).read_bytes() for ending in record.files}
        seconds = np.array(files[TIMES].split(), float)
        calls = int(np.clip((np.cumsum(seconds[seconds > 0]) < SECONDS).sum(), FEWEST_FRAMES, self._most))
        stored = _numbers(files)
        if job.settings.realtime:  # up to the first call that made it miss a frame
            missed = np.flatnonzero((seconds == 0) & (np.cumsum(seconds) > 0))
            stored = stored[: missed[0] - 1] if len(missed) else stored
        frames = int(np.flatnonzero(seconds)[:calls].max(initial=0)) + 1
        job = replace(job, settings=replace(job.settings, realtime=None), most_frames=frames)
        tolerance = _GPU_TOLERANCE if record.device.startswith("cuda") else _CPU_TOLERANCE
        replays: list[np.ndarray] = []
        for attempt in range(1 + _FURTHER_REPLAYS):
            # Forks share whatever their parent's import drew, so further replays import anew.
            outcome = self._replay(replace(job, afresh=attempt > 0), sequence, attempt, record)
            if known is not None and (other := self._new_file(outcome, record, known)):
                return Finding(f"it now reads {other}")
            replays.append(_numbers(outcome.results[sequence].files))
            if _gaps(stored, replays[0])[:_INEXACT_FRAMES].any():
                replays = [replay[:_INEXACT_FRAMES] for replay in replays]
            gaps = _gaps(stored, replays[-1])
            if gaps.max(initial=0) <= tolerance and not attempt:
                return Finding()
            spread = max(_gaps(replay, replays[-1]).max(initial=0) for replay in replays)
            if min(_gaps(stored, replay).max(initial=0) for replay in replays) <= _CHANCE * spread:
                return Finding(doubt="its answers differ between replays, even with the same seed")
        frame = job.settings.frames(job.video, job.number)[np.argmax(gaps > 0)] if job.video else 0
        return Finding(f"a replay of {sequence} gave other answers from frame {frame + 1}")

    def _replay(self, job: Job, sequence: str, attempt: int, record: Record) -> Outcome:
        """A replay must not cut short the files that the tracker wrote during the whole run."""
        if (key := (sequence, job.number, attempt)) not in self.outcomes:
            outputs = [Path(self._fingerprints.place(path)) for path in record.wrote]
            with _WRITING if outputs else nullcontext():
                small = (path for path in outputs if path.is_file() and path.stat().st_size < _LARGEST_SAVED)
                saved = {path: path.read_bytes() for path in small}
                self.outcomes[key] = self._pool.run(job)
                for path, content in saved.items():
                    with suppress(OSError):
                        if not path.read_bytes().startswith(content):
                            path.write_bytes(content)
        if self.outcomes[key].error:
            raise ReplayError(self.outcomes[key])
        return self.outcomes[key]

    def _new_file(self, outcome: Outcome, record: Record, known: set[str]) -> str:
        """A file that no stored run read or wrote. A module counts only in place of another."""
        reads = self._fingerprints.relative(outcome.reads)
        replaced = any(
            path.endswith(".py") and then not in reads.values() for path, then in record.reads.items()
        )
        new = (path for path in reads.keys() - self._fingerprints.outputs if reads[path] not in known)
        return next((Path(path).name for path in sorted(new) if replaced or not path.endswith(".py")), "")


def _numbers(files: dict[str, bytes]) -> np.ndarray:
    """(N, 7) for each frame: the answer's kind, its box, the root of its area, and its confidence."""
    regions = parse_trajectory(files[REGIONS].decode())
    lines = files[CONFIDENCES].splitlines() if CONFIDENCES in files else [b""] * len(regions)
    columns = [regions.kinds, regions.boxes, np.sqrt(areas(regions)), [float(line or 0) for line in lines]]
    return np.nan_to_num(np.column_stack(columns))


def _gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The largest difference on each frame that both have."""
    return np.abs(first[: len(second)] - second[: len(first)]).max(axis=1, initial=0)
