"""Trackers' answers on one video, to be drawn. Nothing is scored, so a first box is truth enough."""

import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..analysis.reading import read_runs
from ..analysis.selection import select
from ..datasets import Dataset, Sequence
from ..datasets.frames import Frames, as_colour
from ..errors import InputError, listing, refuse
from ..regions import Kind, Region, Trajectory
from ..results import Run, RunFile
from .outlines import outlines
from .style import TRUTH_NOTE, Appearance, Style, choose_appearances, protocol_name, sentences

TRUTH = Appearance("Ground truth", "#ffffff", "", "-", False)
_CHANNEL_WORDS = {"color": "colour", "ir": "infrared", "event": "events"}
_DIAGONALS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])


class Answers(NamedTuple):
    """One run's regions on one target."""

    regions: Trajectory
    failed: dict[int, Region | None]
    """The answers for which `regions` has a failure marker, by frame, if the run's record kept them."""

    def at(self, frame: int) -> Region | None:
        return self.failed[frame] if frame in self.failed else self.regions[frame]

    def waits(self, frame: int) -> bool:
        """Whether the run failed on this frame, or still waits for its restart."""
        marked = np.flatnonzero(self.regions.kinds[: frame + 1] != Kind.SKIPPED)
        return bool(marked.size) and self.regions.kinds[marked[-1]] == Kind.FAILURE


class Shape(NamedTuple):
    """One region, ready to be drawn."""

    appearance: Appearance
    target: str
    """The target's label. It is empty where a clip has only one."""
    rings: list[np.ndarray]
    """The (K, 2) corners of each closed line, in the frame's pixels."""
    corner: np.ndarray
    """The place for a label. Trackers take turns at the four sides, so that their labels stay apart."""


@dataclass(frozen=True)
class Clip:
    video: Sequence
    """The video with the targets that are drawn."""
    answers: dict[Appearance, list[Answers]]
    """Each tracker's answers on each of the video's targets."""
    protocol: str
    """The protocol's name in words."""
    uses_ground_truth: bool = False
    problems: tuple[str, ...] = ()
    """Why some trackers of the results folder are not drawn."""

    @cached_property
    def channels(self) -> dict[str, Frames]:
        """Each channel as RGB bytes. Depth is grey, on one scale for the whole video."""
        return {name: as_colour(frames) for name, frames in self.video.channels.items()}

    @cached_property
    def size(self) -> tuple[int, int]:
        """(W, H) of the first channel's frames, in whose pixels the regions are given."""
        return next(iter(self.channels.values())).size()

    @cached_property
    def labels(self) -> list[str]:
        """A short label for each target: its id, less a word that all begin with. A lone target has none."""
        keys = list(self.video.targets)
        word = keys[0].rstrip(string.digits)
        numbered = all(key.removeprefix(word).isdigit() and key.startswith(word) for key in keys)
        return [key.removeprefix(word) if numbered else key for key in keys] if keys[1:] else [""]

    def shapes(self, frame: int, channel: int = 0) -> list[Shape]:
        """The regions on a frame of the n-th channel, in drawing order: highlighted trackers come last."""
        shapes = []
        for index, key, own in self._targets_on(frame):
            target = self.video.targets[key]
            truth = target.other_truths[channel - 1] if 0 < channel <= len(target.other_truths) else None
            regions = {TRUTH: (truth or target.truth)[own] if target.visible[own] else None}
            regions |= {appearance: runs[index].at(own) for appearance, runs in self.answers.items()}
            for turn, (appearance, region) in enumerate(regions.items()):
                if rings := outlines(region):
                    points = max(rings, key=lambda ring: np.ptp(ring, axis=0).sum())
                    corner = points[np.argmax(points @ _DIAGONALS[(turn - 1) % 4])]
                    shapes.append(Shape(appearance, self.labels[index], rings, corner))
        return sorted(shapes, key=lambda shape: (shape.appearance is not TRUTH, shape.appearance.highlighted))

    def failed(self, frame: int) -> list[Appearance]:
        """The trackers that failed on this frame, or still wait for a restart, on any target."""
        return [
            appearance
            for appearance, runs in self.answers.items()
            if any(runs[index].waits(own) for index, _, own in self._targets_on(frame))
        ]

    def frames(self, chosen: Iterable[int | str] | str | int) -> list[int]:
        """List the frames that were chosen as numbers, or as a text such as "0,40,100-120"."""
        frames: list[int] = []
        for part in str(chosen).split(",") if isinstance(chosen, str | int) else map(str, chosen):
            match = re.fullmatch(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*", part)
            first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, -1)
            if not first <= last < len(self.video):
                raise InputError(
                    f"'{part}' is not a frame or a range of frames of {self.video.name}, which has 0 to "
                    f"{len(self.video) - 1}. Write them like 0,40,100-120."
                )
            frames += range(first, last + 1)
        if not frames:
            raise InputError("The list of frames is empty.")
        return frames

    def _targets_on(self, frame: int) -> Iterator[tuple[int, str, int]]:
        """Yield each target that is annotated on the video's frame: its index, its id and its own frame."""
        for index, (key, target) in enumerate(self.video.targets.items()):
            if 0 <= frame - target.first < len(target.truth):
                yield index, key, frame - target.first


class Excerpt(NamedTuple):
    clip: Clip
    frames: list[int] | None
    """The frames to draw, if some were chosen."""


def read_clip(
    dataset: Dataset,
    results: Path,
    trackers: list[str],
    protocol: str | None,
    realtime: bool,
    run: int | None,
    style: Style,
) -> Clip:
    """Read the runs on the dataset's one video. `run` is a repetition or an anchor, or else the first.

    A tracker whose runs are faulty is left out, unless it was asked for or no other remains.
    """
    if len(dataset.videos) > 1:
        raise InputError(f"Choose one with --sequence: {listing((one.name for one in dataset.videos), 20)}.")
    chosen = select(results, dataset, trackers, protocol, realtime)
    readings = {
        name: read_runs(one, dataset, chosen.protocol).under(None) for name, one in chosen.run_sets.items()
    }
    problems = chosen.problems + [
        f"{name}: {text}" for name, one in readings.items() for text in one.problems
    ]
    readings = {name: one for name, one in readings.items() if not one.problems}
    if trackers or not readings:
        refuse(problems)
    # Those that are not drawn take their turn at the colours too, so that the colours are the report's.
    everyone = select(results, dataset, (), chosen.protocol, chosen.realtime).run_sets
    marks = {name: any(record.uses_ground_truth for record in one.records) for name, one in readings.items()}
    appearances = choose_appearances(dict.fromkeys(everyone, False) | marks, style)
    answers = {
        appearances[name]: [_answers(name, run, *own) for own in zip(dataset, one.files, one.runs)]
        for name, one in readings.items()
    }
    video = dataset[0] if len(dataset) == 1 else dataset.videos[0]
    made = protocol_name(chosen.protocol, chosen.realtime)
    return Clip(video, answers, made, any(marks.values()), tuple(problems))


def with_common_trackers(excerpts: list[Excerpt]) -> list[Excerpt]:
    """Keep the trackers that every clip has. One that is missing from a row would seem to be lost there."""
    common = set.intersection(*({one.label for one in clip.answers} for clip, _ in excerpts))
    if not common:
        refuse(problems_of(excerpts))
    return [
        Excerpt(replace(clip, answers={k: v for k, v in clip.answers.items() if k.label in common}), frames)
        for clip, frames in excerpts
    ]


def problems_of(excerpts: list[Excerpt]) -> list[str]:
    return list(dict.fromkeys(problem for clip, _ in excerpts for problem in clip.problems))


def footnote(clips: list[Clip]) -> str:
    """Say what the pictures show, and how to read them."""
    first = clips[0]
    channels = ", ".join(_CHANNEL_WORDS.get(name, name) for name in first.channels)
    text = sentences(
        f"{'All under the' if clips[1:] else first.video.name + ';'} {first.protocol} protocol.",
        "The ground truth is white.",
        f"Channels from the left: {channels}." if len(first.channels) > 1 else "",
        "Labels name the targets." if any(len(clip.video.targets) > 1 for clip in clips) else "",
    )
    return text + TRUTH_NOTE if any(clip.uses_ground_truth for clip in clips) else text


def _answers(
    tracker: str, number: int | None, sequence: Sequence, files: list[RunFile], runs: list[Run]
) -> Answers:
    by_number = {file.number: (file, run) for file, run in zip(files, runs)}
    if number is not None and number not in by_number:
        raise InputError(f"{tracker} has no run {number} on {sequence.name}, only {listing(by_number, 20)}.")
    file, run = by_number[min(by_number) if number is None else number]
    return Answers(run.regions, file.failed_answers())
