"""One sequence and one run of each tracker on it, as plain data for the page.

Frames are counted from the sequence's first, as `render` counts them.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..analysis import RunOverlaps
from ..arguments import readable
from ..datasets import Sequence
from ..errors import InputError, listing
from ..regions import Kind, box_overlap
from ..reporting.clip import Answers, Clip
from ..results import RunFile
from ..results.runs import Shared
from .catalogue import Catalogue, Tracker

DISAGREEMENT = 0.5
"""Two answers disagree if their bounding boxes overlap less than this."""


@dataclass
class _Track:
    """One tracker's run on a video."""

    answers: dict[str, Answers] = field(default_factory=dict)
    """The answers on each target, by the name of its sequence. All that follows is of the scene's target."""
    confidences: np.ndarray | None = None
    scored: RunOverlaps | None = None
    message: str | None = None


class Scene:
    """A tracker's files are read when it is first asked for."""

    def __init__(self, catalogue: Catalogue, sequence: Sequence, run: int | None) -> None:
        self.catalogue, self.sequence, self.video = catalogue, sequence, catalogue.video(sequence)
        self._targets = [
            catalogue.dataset[one.name or self.video.name] for one in self.video.targets.values()
        ]
        files = [file for one in catalogue.trackers.values() for file in _files(one, sequence)]
        self._numbers = sorted({file.number for file in files})
        self._anchored = any(file.anchor for file in files)
        self._run = run if run in self._numbers else min(self._numbers, default=None)
        self._tracks: dict[str, _Track] = {}

    def to_dict(self, trackers: list[Tracker], pair: list[Tracker]) -> dict[str, Any]:
        """What the timelines show. Overlaps are in thousandths, and a stretch is its first and last frame."""
        sequence = self.sequence
        unknown = sequence.truth.kinds == Kind.SKIPPED
        return {
            "length": len(sequence),
            "fps": sequence.fps,
            "prompt": sequence.prompt,
            "target": self._clip([]).labels[self._targets.index(sequence)],
            "absent": _stretches(~sequence.visible & ~unknown),
            "unknown": _stretches(unknown),
            "tags": [[name, _stretches(flags)] for name, flags in sequence.tags.items() if flags.any()],
            "anchored": self._anchored,
            "run": self._run,
            "runs": [{"number": one, "failures": self._failures(trackers, one)} for one in self._numbers],
            "tracks": [self._timeline(one) for one in trackers],
            "disagreements": _stretches(self._disagree(*pair)) if len(pair) == 2 else [],
        }

    def frames(self, trackers: list[Tracker], frames: range) -> list[dict[str, Any]]:
        """What is drawn on each frame. `shapes` has a list per channel, or one that holds for them all."""
        names = {appearance: readable(name) for name, appearance in self.catalogue.appearances.items()}
        clip = self._clip(trackers)
        channels = range(1 + max(len(target.other_truths) for target in self._targets))

        def shapes(frame: int, channel: int) -> list[dict[str, Any]]:
            return [
                {
                    "tracker": names.get(shape.appearance),
                    "target": shape.target,
                    "rings": [ring.round(2).tolist() for ring in shape.rings],
                    "corner": shape.corner.round(2).tolist(),
                }
                for shape in clip.shapes(frame + self.sequence.first, channel)
            ]

        return [
            {
                "shapes": [shapes(frame, channel) for channel in channels],
                "states": [self._state(self._track(one), frame) for one in trackers],
            }
            for frame in frames
            if 0 <= frame < len(self.sequence)
        ]

    def _clip(self, trackers: list[Tracker]) -> Clip:
        appearances = self.catalogue.appearances
        answers = {appearances[one.name]: list(self._track(one).answers.values()) for one in trackers}
        return Clip(self.video, answers, protocol="")

    def _track(self, tracker: Tracker) -> _Track:
        if tracker.name not in self._tracks:
            self._tracks[tracker.name] = self._read(tracker)
        return self._tracks[tracker.name]

    def _read(self, tracker: Tracker) -> _Track:
        track, shared = _Track(message=tracker.faults.get(self.sequence.name)), Shared()
        for target in self._targets:
            own = target.name == self.sequence.name
            files = {file.number: file for file in _files(tracker, target)}
            track.answers[target.name] = Answers(target.truth.take(np.full(len(target), -1)), {})
            try:
                if self._run in files:
                    file = files[self._run]
                    lines = file.lines(file.content(target, shared), target)
                    track.answers[target.name] = Answers(file.laid_out(lines, target), file.failed_answers())
                    if own:
                        track.scored = _scored(tracker, target).get(self._run)
                        track.confidences = file.confidences(target, len(lines))
                elif own and files:
                    track.message = f"It has no run {self._run} on this sequence, only {listing(files)}."
            except InputError as error:
                track.message = str(error)
        return track

    def _timeline(self, tracker: Tracker) -> dict[str, Any]:
        track = self._track(tracker)
        if not track.scored:
            return {"overlaps": [], "failures": [], "message": track.message}
        thousandths = np.nan_to_num(track.scored.overlaps * 1000, nan=-1).round().astype(int)
        return {
            "overlaps": thousandths.tolist(),
            "failures": track.scored.failures.tolist(),
            "message": track.message,
        }

    def _failures(self, trackers: list[Tracker], number: int) -> int:
        runs = (_scored(one, self.sequence).get(number) for one in trackers)
        return sum(len(run.failures) for run in runs if run)

    def _state(self, track: _Track, frame: int) -> dict[str, Any]:
        """What a tracker did on a frame, in a word if it gave no ordinary answer, and its confidence."""
        answers = track.answers[self.sequence.name]
        kind = answers.regions.kinds[frame]
        if kind == Kind.SKIPPED:
            word = "waits" if answers.waits(frame) else "no answer"
        elif kind in (Kind.START, Kind.FAILURE):
            word = "starts" if kind == Kind.START else "failed"
        else:
            word = "" if answers.regions.present[frame] else "not found"
        confidence = np.nan if track.confidences is None or kind <= Kind.START else track.confidences[frame]
        return {"word": word, "confidence": f"{confidence:.3g}" if np.isfinite(confidence) else ""}

    def _disagree(self, *pair: Tracker) -> np.ndarray:
        """(N,) whether both trackers answered and their answers differ. A failure is like "not found"."""
        first, second = (self._track(one).answers[self.sequence.name].regions for one in pair)
        apart = box_overlap(first.boxes, second.boxes) < DISAGREEMENT
        return (
            (first.kinds > Kind.START)
            & (second.kinds > Kind.START)
            & (first.present | second.present)
            & apart
        )


def _scored(tracker: Tracker, sequence: Sequence) -> dict[int, RunOverlaps]:
    runs = tracker.scores.runs.get(sequence.name, []) if tracker.scores else []
    return {run.file.number: run for run in runs}


def _files(tracker: Tracker, sequence: Sequence) -> list[RunFile]:
    scored = [run.file for run in _scored(tracker, sequence).values()]
    return scored or tracker.unscored.get(sequence.name, [])


def _stretches(flags: np.ndarray) -> list[list[int]]:
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return (changes.reshape(-1, 2) - [0, 1]).tolist()
