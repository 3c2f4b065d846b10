"""The loop that every protocol shares: start, track, and under reset start again after a failure."""

from dataclasses import dataclass

import numpy as np

from ..datasets import Sequence
from ..plugins import Answer
from ..regions import Kind, Raster, Region, Trajectory
from ..results import RESTART_GAP, Run
from .failures import FailureTest
from .realtime import RealTime
from .session import Session


@dataclass(frozen=True)
class Settings:
    name: str = "reset"
    convention: str = "exact"
    raster: Raster | None = None
    """The convention's rule for overlap, which decides failures."""
    scale_start_box: bool = True
    realtime: float | None = None
    """Frames per second."""

    def frames(self, sequence: Sequence, number: int) -> np.ndarray:
        """The frames of a run, in order. `number` is the repetition or the anchor's frame."""
        return sequence.anchors[number] if self.name == "anchors" else np.arange(len(sequence))


def run_protocol(settings: Settings, sequence: Sequence, number: int, session: Session) -> Run:
    tracker = RealTime(session, settings.realtime) if settings.realtime else session
    failed = FailureTest(sequence, settings.raster) if settings.name == "reset" else None
    entries: list[Region | Kind | None] = []
    answers: list[Answer] = []
    tracking, earliest_start, not_found = False, 0, 0
    for index in settings.frames(sequence, number).tolist():
        entry: Region | Kind | None
        if tracking:
            starting, answer = session.starting, tracker.step(index)
            if starting and not settings.realtime:  # in real time, a frame without a time was missed
                answers[-1] = Answer(seconds=answers[-1].seconds + answer.seconds)
                answer = answer._replace(seconds=0.0)
            entry = answer.region
            not_found += entry is None
            if failed and sequence.visible[index] and failed(index, answer.region):
                entry, tracking, earliest_start = Kind.FAILURE, False, index + RESTART_GAP
        elif index >= earliest_start and sequence.visible[index]:
            entry, answer, tracking = Kind.START, tracker.start(index, settings.scale_start_box), True
        else:
            entry, answer = Kind.SKIPPED, Answer()
        entries.append(entry)
        answers.append(answer)
    confidences = np.array([answer.confidence for answer in answers])
    seconds = np.array([answer.seconds for answer in answers])
    given = None if np.isnan(confidences).all() else confidences
    return Run(Trajectory.from_regions(entries), seconds, given, not_found)
