"""The loop that every protocol shares: start, track, and under reset start again after a failure."""

from dataclasses import dataclass

import numpy as np

from ..datasets import Sequence
from ..plugins import Answer, Traits
from ..protocols import PROTOCOLS, Protocol
from ..regions import Kind, Raster, Region, Trajectory
from ..results import RESTART_GAP, Run
from .failures import FailureTest
from .realtime import CLOCKS
from .session import Session, Sure


@dataclass(frozen=True)
class Settings:
    """A protocol, with the choices that bear on its runs."""

    name: str = "reset"
    convention: str = "exact"
    raster: Raster | None = None
    """The convention's rule for overlap, which decides failures."""
    scale_start_box: bool | None = None
    """None for the start box of the tracker's home toolkit."""
    realtime: float | None = None
    """The rate at which frames arrive, in frames a second."""
    realtime_rule: str = "exact"
    own_rate: bool = False
    """A sequence that states its own rate arrives at that one instead."""

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.name]

    def follows_all(self, traits: Traits) -> bool:
        """Whether one pass serves all of a video's targets. Restarts and anchors differ by target."""
        return bool(traits.multi_target) and self.protocol.single_pass

    def frames(self, sequence: Sequence, number: int) -> np.ndarray:
        """The frames of a run, in order. `number` is the repetition or the anchor's frame."""
        return sequence.anchors[number] if self.protocol.anchored else np.arange(len(sequence))


class Track:
    """One target's run, as it is being made. Its methods take frames of the whole video."""

    def __init__(self, sequence: Sequence, first: int, settings: Settings) -> None:
        self.sequence, self.tracking = sequence, False
        self.failed_answers: dict[int, Region | None] = {}
        (self.target,) = sequence.targets
        self._span, self._visible = range(first, first + len(sequence)), sequence.visible.tolist()
        self._failed = FailureTest(sequence, settings.raster) if settings.protocol.resets else None
        self._earliest_start = self._not_found = 0
        self._entries: list[Region | Kind | None] = []
        self._confidences: list[float] = []
        self._seconds: list[float] = []

    def starts(self, index: int) -> bool:
        waiting = not self.tracking and index >= self._earliest_start and index in self._span
        return waiting and self._visible[index - self._span.start]

    def core(self, index: int) -> list[float] | None:
        """A box that overlaps this one is no failure. None if nothing is."""
        return self._failed.cores[index] if self._failed and self._visible[index] else None

    def add(self, index: int, answer: Answer, seconds: float, late_start: bool) -> None:
        """With `late_start`, the time is that of the start before this frame."""
        if index not in self._span:
            return
        own = index - self._span.start
        entry: Region | Kind | None = answer.region
        if self.starts(index):
            entry, answer, self.tracking = Kind.START, Answer(), True
        elif not self.tracking:
            entry, answer, seconds = Kind.SKIPPED, Answer(), 0
        else:
            if late_start:
                self._seconds[-1], seconds = self._seconds[-1] + seconds, 0
            self._not_found += entry is None
            if self._failed and self._visible[own] and self._failed(own, answer.region):
                self.failed_answers[own], self._earliest_start = answer.region, index + RESTART_GAP
                entry, self.tracking = Kind.FAILURE, False
        self._entries.append(entry)
        self._confidences.append(answer.confidence)
        self._seconds.append(seconds)

    def extend(self, answers: list[Sure]) -> None:
        boxes, confidences, seconds = zip(*answers)
        self._entries += boxes
        self._confidences += confidences
        self._seconds += seconds

    @property
    def seconds(self) -> float:
        """The tracker's own time so far."""
        return sum(self._seconds)

    def run(self) -> Run:
        confidences = None if np.isnan(self._confidences).all() else np.array(self._confidences)
        return Run(
            Trajectory.from_regions(self._entries), np.array(self._seconds), confidences, self._not_found
        )


class Loop:
    """Takes a session through its frames, and makes a track for each of its targets."""

    def __init__(self, settings: Settings, session: Session) -> None:
        video, self._session, self._realtime = session.video, session, settings.realtime
        self.tracks = [Track(sequence, sequence.first - video.first, settings) for sequence in video.split()]
        self._position, self._call = 0, session.call
        if settings.realtime:
            rate = (settings.own_rate and video.fps) or settings.realtime
            self._call = CLOCKS[settings.realtime_rule](session, rate).call

    def advance(self, stop: int) -> None:
        """Go on up to this position in the session's order."""
        session, first = self._session, self.tracks[0]
        while self._position < min(stop, len(session.order)):
            ahead = first.tracking and not self._realtime
            if sure := session.run_ahead(self._position, first.core) if ahead else []:
                first.extend(sure)
            else:
                self._step(session.order[self._position])
            self._position += len(sure) or 1

    def _step(self, index: int) -> None:
        arriving = [track.target for track in self.tracks if track.starts(index)]
        tracking = any(track.tracking for track in self.tracks)
        # In real time a frame without a time was missed, so a late start keeps its own.
        late_start = tracking and self._session.starting and not self._realtime
        answers, seconds = self._call(index, arriving, not tracking) if tracking or arriving else ({}, 0.0)
        for track in self.tracks:
            track.add(index, answers.get(track.target, Answer()), seconds, late_start)
