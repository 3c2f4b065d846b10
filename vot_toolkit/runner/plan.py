"""Which runs are still needed, and which one a free worker should do."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..datasets import Sequence
from ..errors import InputError
from ..results import Record
from ..results.runs import TIMES
from .jobs import Job
from .resources import MOST_KEPT

IDENTICAL_RUNS = 3
_DECODING = 3e-9
"""Roughly how long decoding takes, in seconds for each pixel."""
Group = tuple[int, str]
"""The runs on one video that share its decoded frames: a round of trackers, and the video's name."""


@dataclass(eq=False)
class Series:
    """The runs of one tracker on one target: its repetitions, or its anchors."""

    sequence: Sequence
    jobs: dict[int, Job]
    """By number. Targets that are followed together have the same jobs."""
    done: dict[int, Record] = field(default_factory=dict)
    deterministic: bool = False
    reusable: bool = False

    @property
    def job(self) -> Job:
        return next(iter(self.jobs.values()))

    def remaining(self) -> list[int]:
        """The runs that may yet be needed, including those in progress."""
        return [number for number in self._wanted() if number not in self.done]

    def ready(self) -> list[int]:
        """The runs that can start. Later repetitions wait until the first three are known to differ."""
        numbers = self.remaining()
        early = [number for number in numbers if number <= IDENTICAL_RUNS]
        return numbers if self.job.settings.protocol.anchored else early or numbers

    def frames_left(self) -> int:
        return sum(len(self.job.settings.frames(self.sequence, number)) for number in self.remaining())

    def _wanted(self) -> list[int]:
        numbers, settings = list(self.jobs), self.job.settings
        if settings.protocol.anchored:
            return numbers
        first = [self.done[number] for number in numbers[:IDENTICAL_RUNS] if number in self.done]
        # In real time the answers depend on the clock, whatever the tracker declares.
        if not settings.realtime and (self.deterministic or any(record.deterministic for record in first)):
            return numbers[:1]
        answers = [{ending: d for ending, d in record.files.items() if ending != TIMES} for record in first]
        identical = len(first) == IDENTICAL_RUNS and all(other == answers[0] for other in answers)
        return numbers[:IDENTICAL_RUNS] if identical or any(record.error for record in first) else numbers


class Plan:
    """Handing out a job costs the same however many there are. Workers may ask from their own threads."""

    def __init__(self, all_series: list[Series]) -> None:
        self.workers, self._lock = 1, threading.Lock()
        self._queues: dict[Group, deque[Job]] = defaultdict(deque)
        """The jobs that are ready. A group without any has no entry."""
        self._series: dict[Job, list[Series]] = defaultdict(list)
        self._groups: dict[Job, Group] = {}
        self._pace: dict[str, float] = {}
        """Each tracker's seconds for a frame, once it has finished a run."""
        reusable = dict.fromkeys(series.job.tracker.name for series in all_series if series.reusable)
        self._rounds = {name: position // MOST_KEPT for position, name in enumerate(reusable)}
        weights = self._weights = defaultdict[Group, float](float)
        for series in all_series:
            for job in series.jobs.values():
                self._series[job].append(series)
            group = self._queue(series)
            # In frames tracked. Decoding 100,000 pixels is taken for one.
            decoding = 0 if group in weights else len(series.sequence) * _pixels(series.sequence) / 1e5
            weights[group] += series.frames_left() + decoding
        self._untouched = deque(sorted(weights, key=lambda group: (group[0], -weights[group])))
        self._untouched_weight = sum(weights.values())
        self.frames_left = sum(series.frames_left() for series in all_series)

    @property
    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    def take(self, last: Job | None, cache_bytes: int) -> Job | None:
        """The next job for a worker that holds the frames of its `last` one.

        It stays there while it can. Then it opens the heaviest untouched video, and only at the end,
        and where that is quicker, does it decode frames again to help with another worker's.
        """
        with self._lock:
            if last and self._groups[last] in self._queues:
                return self._take(self._groups[last])
            if self._untouched:
                self._untouched_weight -= self._weights[self._untouched[0]]
                return self._take(self._untouched.popleft())
            wanted = (group for group, jobs in self._queues.items() if self._worth_helping(jobs, cache_bytes))
            return self._take(group) if (group := next(wanted, None)) else None

    def take_beside(self, jobs: list[Job], cache_bytes: int) -> Job | None:
        """A job that goes through the same frames as these do.

        It is left to the other workers if they are short of work and the frames can be kept for it. A lone
        worker gets none, for the sake of trackers that must not run at the same time.
        """
        group, settings = self._groups[jobs[0]], jobs[0].settings
        if self.workers == 1 or len(jobs) == MOST_KEPT or settings.realtime or settings.protocol.anchored:
            return None
        with self._lock:
            others_busy = self._untouched_weight / (self.workers - 1) > self._weights[group] / 2
            keepable = _fits(self._series[jobs[0]][0].sequence, cache_bytes)
            if (keepable and not others_busy) or group not in self._queues:
                return None
            job = self._queues[group][0]
            taken = self._series[job][0].reusable and job.tracker.name in [one.tracker.name for one in jobs]
            same = job.video is jobs[0].video and not job.tracker.is_program
            return self._take(group) if same and not taken else None

    def take_batches(self, size: int) -> Iterator[list[Job]]:
        """All the jobs that are ready, each batch on one video."""
        for group in [*self._untouched, *self._queues]:
            while group in self._queues:
                yield [self._take(group) for _ in range(min(size, len(self._queues[group])))]
        self._untouched.clear()

    def needs_again(self, job: Job) -> bool:
        """Whether a later job may use this one's frames."""
        later = (series.remaining() != series.ready() for series in self._series[job])
        return self._groups[job] in self._queues or any(later)

    def series(self, job: Job) -> list[Series]:
        """The series that lack this job's run."""
        return [series for series in self._series[job] if job.number not in series.done]

    def finish(self, job: Job, series: Series, record: Record, seconds: float) -> None:
        self._pace[job.tracker.name] = seconds / len(series.sequence) or math.inf
        self.frames_left -= series.frames_left()
        series.done[job.number] = record
        self.frames_left += series.frames_left()
        with self._lock:
            self._queue(series)

    def _queue(self, series: Series) -> Group:
        group = self._rounds.get(series.job.tracker.name, 0), series.sequence.video
        for job in (series.jobs[number] for number in series.ready()):
            if job not in self._groups:
                self._groups[job] = group
                self._queues[group].append(job)
        return group

    def _take(self, group: Group) -> Job:
        job = self._queues[group].popleft()
        if not self._queues[group]:
            del self._queues[group]
        return job

    def _worth_helping(self, jobs: deque[Job], cache_bytes: int) -> bool:
        """Not if the worker that holds its frames would finish it while another was still decoding them."""
        video = self._series[jobs[0]][0].sequence
        waiting = sum(self._pace.get(job.tracker.name, math.inf) for job in jobs)
        return waiting > _DECODING * _pixels(video) or not _fits(video, cache_bytes)


def _fits(sequence: Sequence, cache_bytes: int) -> bool:
    return 3 * _pixels(sequence) * len(sequence) <= cache_bytes


def _pixels(sequence: Sequence) -> int:
    try:
        return math.prod(sequence.size)
    except InputError:  # a damaged first frame, which only that sequence's runs must suffer from
        return 0
