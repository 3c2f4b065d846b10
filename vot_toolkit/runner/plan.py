"""Which runs are still needed, and which one a free worker should do."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..datasets import Sequence
from ..errors import InputError
from ..plugins import Spec
from ..results import Record
from ..results.runs import TIMES
from ..tracking import Settings
from .jobs import Job, run_seed

IDENTICAL_RUNS = 3
_DECODING = 3e-9
"""Seconds for each pixel, roughly."""


@dataclass
class Series:
    """The runs of one tracker on one sequence: its repetitions, or its anchors."""

    tracker: Spec
    sequence: Sequence
    settings: Settings
    numbers: list[int]
    fingerprint: dict[str, str]
    done: dict[int, Record] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)
    deterministic: bool = False

    def remaining(self) -> list[int]:
        """The runs that may yet be needed, including those in progress."""
        return [number for number in self._wanted() if number not in self.done]

    def ready(self) -> list[int]:
        """The runs to start now. Later repetitions wait until the first three are known to differ."""
        numbers = self.remaining()
        if self.settings.name != "anchors" and numbers[:1] and numbers[0] <= IDENTICAL_RUNS:
            numbers = [number for number in numbers if number <= IDENTICAL_RUNS]
        return [number for number in numbers if number not in self.taken]

    def _wanted(self) -> list[int]:
        if self.settings.name == "anchors":
            return self.numbers
        first = [self.done[number] for number in self.numbers[:IDENTICAL_RUNS] if number in self.done]
        # In real time the answers depend on the clock, whatever the tracker declares.
        if not self.settings.realtime and (
            self.deterministic or any(record.deterministic for record in first)
        ):
            return self.numbers[:1]
        answers = [{ending: d for ending, d in record.files.items() if ending != TIMES} for record in first]
        identical = len(first) == IDENTICAL_RUNS and all(other == answers[0] for other in answers)
        return (
            self.numbers[:IDENTICAL_RUNS]
            if identical or any(record.error for record in first)
            else self.numbers
        )


class Plan:
    def __init__(self, series: list[Series], seed: int) -> None:
        self._seed = seed
        self._by_sequence: dict[str, dict[str, Series]] = defaultdict(dict)
        for one in sorted(series, key=lambda one: -len(one.sequence) * len(one.remaining())):
            self._by_sequence[one.sequence.name][one.tracker.name] = one
        self._begun: set[str] = set()
        self._pixels = {one.sequence.name: _pixels(one.sequence) for one in series}
        self._pace: dict[str, float] = {}
        """Each tracker's seconds for a frame, once it has finished a run."""
        self._frames_left = {name: self._frames(name) for name in self._by_sequence}

    @property
    def frames_left(self) -> int:
        return sum(self._frames_left.values())

    @property
    def waiting(self) -> int:
        return sum(len(one.ready()) for group in self._by_sequence.values() for one in group.values())

    def take(self, cached: str | None, cache_bytes: int) -> Job | None:
        """The next job for a worker that holds the frames of the sequence `cached`.

        It stays there while it can. Then it opens the heaviest untouched sequence, and only at the end,
        and where that is quicker, does it decode frames again to help with another worker's.
        """
        if cached and (job := self._take(cached)):
            return job
        order = sorted(self._frames_left, key=lambda name: (name in self._begun, -self._weight(name)))
        wanted = (name for name in order if name not in self._begun or self._worth_helping(name, cache_bytes))
        return next(filter(None, map(self._take, wanted)), None)

    def take_batches(self, size: int) -> Iterator[list[Job]]:
        """All the jobs that are ready, each batch on one sequence."""
        for name in self._frames_left:
            while jobs := [job for _ in range(size) if (job := self._take(name))]:
                yield jobs

    def needs_again(self, job: Job) -> bool:
        """Whether a later job may use this one's frames."""
        group = self._by_sequence[self.series(job).sequence.name].values()
        return any(set(one.remaining()) - one.taken for one in group)

    def series(self, job: Job) -> Series:
        assert job.sequence is not None
        return self._by_sequence[job.sequence.name][job.tracker.name]

    def finish(self, job: Job, record: Record, seconds: float) -> None:
        self._pace[job.tracker.name] = seconds / job.length or math.inf
        series = self.series(job)
        series.done[job.number] = record
        name = series.sequence.name
        self._frames_left[name] = self._frames(name)
        if not self._frames_left[name]:
            del self._frames_left[name]

    def _take(self, name: str) -> Job | None:
        for one in self._by_sequence[name].values():
            for number in one.ready():
                one.taken.add(number)
                self._begun.add(name)
                return Job(
                    one.tracker, one.settings, one.sequence, number, run_seed(self._seed, name, number)
                )
        return None

    def _weight(self, name: str) -> float:
        """In frames tracked. Decoding 100,000 pixels is taken for one."""
        sequence = next(iter(self._by_sequence[name].values())).sequence
        return self._frames_left[name] + len(sequence) * self._pixels[name] / 1e5

    def _worth_helping(self, name: str, cache_bytes: int) -> bool:
        """Not if the worker that holds its frames would finish it while another was still decoding them."""
        group, pixels = self._by_sequence[name], self._pixels[name]
        waiting = sum(
            self._pace.get(tracker, math.inf) for tracker, one in group.items() for _ in one.ready()
        )
        return (
            waiting > _DECODING * pixels
            or 3 * pixels * len(next(iter(group.values())).sequence) > cache_bytes
        )

    def _frames(self, name: str) -> int:
        group = self._by_sequence[name].values()
        return sum(
            len(one.settings.frames(one.sequence, number)) for one in group for number in one.remaining()
        )


def _pixels(sequence: Sequence) -> int:
    try:
        return math.prod(sequence.size)
    except InputError:  # a damaged first frame, which only that sequence's runs must suffer from
        return 0
