"""From the tallies of one tracker's sequences to its scores."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..datasets import Sequence
from ..regions import Kind
from ..results import Run, RunFile
from ..results.records import files_read
from . import speed, uncertainty
from .comparison import Attribute, Scores, TrackerScores
from .measure import Measure, Sums, compute_all
from .overlaps import PackedOverlaps, RunOverlaps
from .reading import Reading
from .scores import Scorer, Tally


class _Group(NamedTuple):
    """Some of the rows of sums, of which each sequence has one for each selection of its frames."""

    rows: np.ndarray
    """The rows' indices, with those of one video side by side."""
    videos: np.ndarray
    """Where in `rows` each video begins."""

    @classmethod
    def of(cls, members: Iterable[tuple[str, int]]) -> "_Group":
        """From each row's video and index."""
        videos, rows = zip(*sorted(members))
        return cls(np.array(rows), np.flatnonzero([a != b for a, b in zip(videos, (None, *videos))]))

    def by_video(self, sums: Sums) -> Sums:
        if len(self.videos) == len(self.rows):
            return {key: rows[self.rows] for key, rows in sums.items()}
        return {key: np.add.reduceat(rows[self.rows], self.videos) for key, rows in sums.items()}


class Scored(NamedTuple):
    """What scoring one tracker gives. It refers to no sequence, so a worker can hand it back cheaply."""

    tracker: TrackerScores | None
    """The scores without their `runs`, or None if there are problems."""
    runs: list[list[tuple[RunFile, PackedOverlaps, np.ndarray | None]]]
    problems: list[str]
    notes: list[str]


class Aggregator:
    """Gives trackers' scores over a scorer's dataset, over each sequence and over each attribute."""

    def __init__(self, scorer: Scorer, measures: list[Measure]) -> None:
        self.scorer, self.measures = scorer, measures
        whole: list[tuple[str, int]] = []
        members, frames, first = defaultdict(list), defaultdict[str, int](int), 0
        for reference in scorer.references:
            sequence = reference.sequence
            whole.append((sequence.video, first))
            own = dict.fromkeys(sequence.attributes, 0) | {tag: i for i, tag in enumerate(reference.tags, 1)}
            selected = [int(np.count_nonzero(row)) for row in reference.selections]
            for attribute, row in own.items():
                members[attribute].append((sequence.video, first + row))
                frames[attribute] += selected[row]
            first += len(reference.selections)
        self._sequence_rows = [row for _, row in whole]
        self._whole = _Group.of(whole)
        self._groups = {attribute: _Group.of(own) for attribute, own in sorted(members.items())}
        self.attributes = {
            name: Attribute(len(group.videos), frames[name]) for name, group in self._groups.items()
        }
        self._counts = uncertainty.resample_counts(len(self._whole.videos))

    def score(self, name: str, reading: Reading, workers: int) -> Scored:
        notes = [f"{name}: {note}" for note in reading.notes]
        if reading.problems:
            return Scored(None, [], [f"{name}: {problem}" for problem in reading.problems], notes)
        tallies = self.scorer.tally_all(reading.runs, workers)
        notes += [f"{name}: {note}" for note in self.scorer.notes(reading.runs)]
        runs = list(map(_packed, self.scorer.dataset, reading.files, reading.runs, tallies))
        return Scored(self._tracker(name, reading, tallies), runs, [], notes)

    def with_runs(self, scored: Scored) -> TrackerScores:
        assert scored.tracker
        runs = {
            sequence.name: [RunOverlaps(sequence, *run) for run in own]
            for sequence, own in zip(self.scorer.dataset, scored.runs)
        }
        return replace(scored.tracker, runs=runs)

    def _tracker(self, name: str, reading: Reading, tallies: list[Tally]) -> TrackerScores:
        scorer, measures = self.scorer, self.measures
        selections = [reference.selections for reference in scorer.references]
        timings = list(map(speed.timing, selections, reading.files, reading.runs))
        parts = [tally.sums | timing.sums for tally, timing in zip(tallies, timings)]
        sums = {key: np.concatenate([part[key] for part in parts], dtype=float) for key in parts[0]}

        by_video, names = self._whole.by_video(sums), [sequence.name for sequence in scorer.dataset]
        total = _total(by_video)
        estimates = uncertainty.estimates(measures, by_video, scorer.with_events)
        by_sequence = _scores_by_row(measures, {key: rows[self._sequence_rows] for key, rows in sums.items()})
        record = next(iter(reading.records), None)
        tracker = TrackerScores(
            name,
            scores=_scores(measures, total) | speed.latencies(timings),
            sequences={n: own | speed.latencies([one]) for n, own, one in zip(names, by_sequence, timings)},
            attributes={},
            curves=scorer.curves(total) | scorer.overall_curves(tallies),
            runs={},
            intervals=uncertainty.intervals(measures, estimates, by_video, self._counts),
            estimates={None: estimates},
            not_found=sum(one.not_found for one in reading.records)
            or sum(run.not_found for runs in reading.runs for run in runs),
            use=record.use if record else None,
            parameters=record.parameters if record else {},
            uses_ground_truth=any(record.uses_ground_truth for record in reading.records),
            reads=files_read(reading.records),
        )
        headlines = [measure for measure in measures if measure.headline]
        for attribute, group in self._groups.items():
            total = _total(by_video := group.by_video(sums))
            tracker.attributes[attribute] = _scores(measures, total)
            tracker.attribute_curves[attribute] = scorer.curves(total)
            tracker.estimates[attribute] = uncertainty.estimates(headlines, by_video, scorer.with_events)
        return tracker


def _packed(
    sequence: Sequence, files: list[RunFile], runs: list[Run], tally: Tally
) -> list[tuple[RunFile, PackedOverlaps, np.ndarray | None]]:
    overlaps = [
        PackedOverlaps.of(np.where((run.regions.kinds != Kind.START) & sequence.visible, overlap, np.nan))
        for run, overlap in zip(runs, tally.overlaps)
    ]
    return list(zip(files, overlaps, tally.failures or repeat(None)))


def _total(sums: Sums) -> Sums:
    return {key: rows.sum(axis=0) for key, rows in sums.items()}


def _scores(measures: list[Measure], total: Sums) -> Scores:
    return {key: None if x != x else float(x) for key, x in compute_all(measures, total).items()}


def _scores_by_row(measures: list[Measure], sums: Sums) -> list[Scores]:
    columns = {key: values.tolist() for key, values in compute_all(measures, sums).items()}
    return [{key: None if x != x else x for key, x in zip(columns, row)} for row in zip(*columns.values())]
