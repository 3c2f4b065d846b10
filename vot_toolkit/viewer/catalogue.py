"""What a results folder holds at one moment, and each tracker's scores on the sequences that it finished."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..analysis import Comparison, Measure, TrackerScores, choose_conventions
from ..analysis.compare import compare
from ..analysis.reading import read_runs
from ..analysis.scores import scorer_of
from ..analysis.selection import Selection, select
from ..arguments import PathLike, readable
from ..datasets import Dataset, Sequence
from ..errors import InputError, lookup
from ..options import ViewOptions
from ..reporting.outlines import halo
from ..reporting.style import Appearance, Report, Style, choose_appearances, number
from ..results import RunFile, RunSet
from ..scoring import wanted_runs
from ..workspace import open_inputs

Stamp = tuple[int, int] | None
"""A file's time and size. A file that is gone, or lies in a zip, has none."""


@dataclass(frozen=True)
class Inputs:
    """What the viewer was asked to show."""

    dataset: Dataset
    location: Path
    """The path that the dataset was given by, which may be a workspace's."""
    results: Path
    trackers: list[str]
    options: ViewOptions

    @classmethod
    def open(
        cls,
        dataset: PathLike | Dataset,
        results: PathLike | None,
        trackers: Iterable[str] | str,
        options: ViewOptions,
    ) -> "Inputs":
        if options["convention"] == "all":
            raise InputError("The viewer shows one convention at a time. Name one.")
        data, folder = open_inputs(
            dataset,
            results,
            options["preset"],
            sequences=options["sequences"],
            workers=options["workers"] or 1,
        )
        if results and not folder.exists():
            raise InputError(f"The results folder {folder} does not exist.")
        location = dataset.path if isinstance(dataset, Dataset) else os.path.expanduser(dataset)
        names = [trackers] if isinstance(trackers, str) else list(trackers)
        return cls(data, Path(os.path.abspath(location)), Path(os.path.abspath(folder)), names, options)

    def select(self, trackers: Iterable[str]) -> Selection:
        return select(
            self.results,
            self.dataset,
            trackers,
            *wanted_runs(self.options["protocol"], self.options["realtime"]),
        )


@dataclass
class Tracker:
    """One tracker's stored runs."""

    name: str
    run_set: RunSet
    scores: TrackerScores | None = None
    """Its scores on the sequences that have no fault."""
    complete: bool = False
    """It is scored on the whole dataset, so its overall scores may be shown."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why it has no scores on a sequence, by the sequence's name."""
    unscored: dict[str, list[RunFile]] = field(default_factory=dict)
    """The files that can be drawn, by the sequence's name, if the tracker is not `complete`."""


class Catalogue:
    """The sequences, the trackers and their scores. Only bad options raise: bad results become messages."""

    def __init__(self, inputs: Inputs, workers: int = 1) -> None:
        self.inputs, self.dataset = inputs, inputs.dataset
        self.problems: list[str] = []
        self.comparison: Comparison | None = None
        self._report: Report | None = None
        self.trackers: dict[str, Tracker] = {}
        self.appearances: dict[str, Appearance] = {}
        self.selection = self._select(self.problems)
        self._stamps = _stamps(self.selection)
        if self.selection:
            self._score(self.selection, workers)
            self.appearances = self._choose_appearances(self.selection)
        self._sequences = {readable(sequence.name): sequence for sequence in self.dataset}
        self._videos = {
            target.name or video.name: video
            for video in self.dataset.videos
            for target in video.targets.values()
        }

    def sequence(self, name: str) -> Sequence:
        return lookup("sequence", name, self._sequences)

    def tracker(self, name: str) -> Tracker:
        return lookup("tracker", name, {readable(one.name): one for one in self.trackers.values()})

    def video(self, sequence: Sequence) -> Sequence:
        """The sequence's whole video, with all its selected targets."""
        return self._videos[sequence.name]

    def outdated(self) -> bool:
        """Whether any run was added, removed or changed since it was scored."""
        return _stamps(self._select([])) != self._stamps

    def outdated_on(self, sequence: Sequence) -> bool:
        """Whether a run on this sequence was removed or changed since it was scored."""
        files = (file for one in self.trackers.values() for file in one.run_set.runs.get(sequence.name, ()))
        return any(_stamp(file) != self._stamps[file.name] for file in files)

    def to_dict(self) -> dict[str, Any]:
        """The page's list. A tracker's `scores` have one row for each measure and a column per sequence."""
        measures, comparison = self._measures(), self.comparison
        return {
            "dataset": readable(self.dataset.name),
            "description": comparison.description if comparison else self.dataset.extent,
            "problems": self.problems,
            "notes": comparison.notes if comparison else self.dataset.notes,
            "measures": [
                {"label": one.label, "digits": one.digits, "higherIsBetter": one.higher_is_better}
                for one in measures
            ],
            "sequences": [
                {
                    "name": name,
                    "length": len(one),
                    "prompt": one.prompt,
                    "attributes": [*one.attributes, *(tag for tag, flags in one.tags.items() if flags.any())],
                }
                for name, one in self._sequences.items()
            ],
            "trackers": [self._describe(one, measures) for one in self.trackers.values()],
        }

    def _select(self, problems: list[str]) -> Selection | None:
        """Find the runs. Having none is no error, unless the options ask for particular ones."""
        inputs = self.inputs
        particular = inputs.trackers or inputs.options["protocol"] or inputs.options["realtime"]
        try:
            return inputs.select(inputs.trackers) if particular or inputs.results.exists() else None
        except InputError as error:
            if particular:
                raise
            problems.append(str(error))
            return None

    def _score(self, selection: Selection, workers: int) -> None:
        options = self.inputs.options
        (self._convention,) = choose_conventions(
            options["convention"] or selection.convention, selection.protocol, self.dataset.preset
        )
        self._needs_sizes = scorer_of(selection.protocol).needs_image_size(self._convention)
        scored: dict[str, TrackerScores] = {}
        try:
            whole = self._compare(self.dataset, self.inputs.trackers, options["common_sequences"], workers)
            self.comparison, self.dataset, scored = whole, whole.dataset, whole.trackers
            self.problems += whole.problems
        except InputError as error:
            self.problems += [str(error), *selection.problems]
        for name in dict.fromkeys([*scored, *selection.run_sets]):
            if name in selection.run_sets:  # a running evaluation may have added one since
                self.trackers[name] = Tracker(
                    name, selection.run_sets[name], scored.get(name), name in scored
                )
                if name not in scored:
                    self._score_in_part(self.trackers[name], selection.protocol)

    def _score_in_part(self, tracker: Tracker, protocol: str) -> None:
        """Score a tracker that the comparison lacks on those sequences on which it can be scored."""
        begun = tracker.run_set.begun
        for sequence in self.dataset:
            if sequence.name not in begun:
                tracker.faults[sequence.name] = "It has no result on this sequence."
                continue
            alone = replace(self.dataset, sequences=(sequence,))
            if tracker.run_set.records:
                vars(alone)["identity"] = self.dataset.identity  # or each would read frames to find it again
            reading = read_runs(tracker.run_set, alone, protocol)
            tracker.unscored[sequence.name] = reading.files[0]
            if problems := reading.under(self._convention).problems:
                tracker.faults[sequence.name] = " ".join(problems)
            elif self._needs_sizes:
                try:
                    sequence.size  # noqa: B018
                except InputError as error:
                    tracker.faults[sequence.name] = f"It cannot be scored: {error}"
        sound = tuple(one for one in self.dataset if one.name not in tracker.faults and not one.withheld)
        if sound:
            with suppress(InputError):  # the whole comparison's problems say why
                tracker.scores = self._compare(
                    replace(self.dataset, sequences=sound), [tracker.name]
                ).trackers.get(tracker.name)

    def _compare(
        self, dataset: Dataset, trackers: list[str], common: bool = False, workers: int = 1
    ) -> Comparison:
        assert self.selection
        mode = self.selection.protocol, self.selection.realtime
        (found,) = compare(
            dataset, self.inputs.results, trackers, *mode, self._convention.name, common, workers
        )
        if found.trackers:
            self._report = self._report or Report(found, Style())
        return found

    def _choose_appearances(self, selection: Selection) -> dict[str, Appearance]:
        """As in `render`, the trackers that are not shown take their turn at the colours too."""
        everyone = self.inputs.select(()) if self.inputs.trackers else selection
        marks = {
            name: bool(one.scores and one.scores.uses_ground_truth) for name, one in self.trackers.items()
        }
        style = Style.from_options(self.inputs.options)
        return choose_appearances(dict.fromkeys(everyone.run_sets, False) | marks, style)

    def _measures(self) -> list[Measure]:
        """The measures that sequences can be compared by. The first is the one that the report uses."""
        if not (report := self._report):
            return []
        rows = [row for one in self.trackers.values() if one.scores for row in one.scores.sequences.values()]
        measures = {one.key: one for one in (report.sequence_measure, *report.headline)}
        return [one for key, one in measures.items() if any(row.get(key) is not None for row in rows)]

    def _describe(self, tracker: Tracker, measures: list[Measure]) -> dict[str, Any]:
        appearance, scores = self.appearances[tracker.name], tracker.scores
        rows = [scores.sequences.get(one.name, {}) if scores else {} for one in self.dataset]
        overall = scores.scores if scores and tracker.complete else {}
        return {
            "name": readable(tracker.name),
            "label": appearance.label,
            "colour": appearance.colour,
            "halo": halo(appearance.colour),
            "dashes": appearance.dashes,
            "highlighted": appearance.highlighted,
            "overall": [number(overall.get(one.key), one) for one in measures],
            "scores": [[row.get(one.key) for row in rows] for one in measures],
            "faults": [tracker.faults.get(one.name) for one in self.dataset] if tracker.faults else [],
        }


def _stamps(selection: Selection | None) -> dict[str, Stamp]:
    run_sets = selection.run_sets.values() if selection else ()
    return {file.name: _stamp(file) for one in run_sets for files in one.runs.values() for file in files}


def _stamp(file: RunFile) -> Stamp:
    try:
        status = os.stat(f"{file.root}/{file.name}")
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
