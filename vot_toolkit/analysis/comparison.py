"""The outcome of scoring: everything that a table, a figure or a page shows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from .. import __version__
from ..datasets import Dataset
from ..errors import lookup
from .measure import Curve, Measure
from .overlaps import RunOverlaps
from .uncertainty import Difference, Estimate, differences

Scores = dict[str, float | None]
"""Scores by their measure's key. One that the data does not define is None."""


class Attribute(NamedTuple):
    """How much of the dataset carries an attribute."""

    videos: int
    frames: int
    """A frame counts once for each of its targets."""
    enough: bool = False
    """A winner may be marked: every tracker has the ranking score on enough videos for a verdict."""


@dataclass
class TrackerScores:
    """`tracker["eao"]` is short for `tracker.scores["eao"]`."""

    name: str
    scores: Scores
    sequences: dict[str, Scores]
    attributes: dict[str, Scores]
    curves: dict[str, Curve]
    """The protocol's curves: `eao` by length, `success`, `quality` and so on by threshold."""
    runs: dict[str, list[RunOverlaps]]
    """The runs on each sequence, by its name."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The 95% interval of each score that is defined on enough videos."""
    attribute_curves: dict[str, dict[str, Curve]] = field(default_factory=dict)
    """The curves of each attribute, in the protocols that have them."""
    estimates: dict[str | None, dict[str, Estimate]] = field(default_factory=dict)
    """What paired differences are made from, by attribute (None for the whole dataset) and measure."""
    not_found: int = 0
    """The number of frames, over all runs, on which the tracker gave no region."""
    use: str | None = None
    """This and what follows are known only for results that vot-run wrote."""
    parameters: dict[str, Any] = field(default_factory=dict)
    uses_ground_truth: bool = False
    reads: dict[str, tuple[float, str]] = field(default_factory=dict)
    """When its runs last read each of the user's files, and the file's digest then, by its path."""

    def __getitem__(self, key: str) -> float | None:
        return lookup("measure", key, self.scores)

    def __repr__(self) -> str:
        return f"<TrackerScores {self.name}: {self.scores}>"


@dataclass
class Comparison:
    """Trackers on one dataset, under one protocol and one convention. `comparison["name"]` is one tracker."""

    dataset: Dataset
    protocol: str
    realtime: bool
    convention: str
    eao_interval: tuple[int, int] | None = None
    measures: list[Measure] = field(default_factory=list)
    """The measures that some tracker has. The first ranks the trackers."""
    trackers: dict[str, TrackerScores] = field(default_factory=dict)
    """The trackers, best first. One with incomplete results is left out, and named in `problems`."""
    differences: list[Difference] = field(default_factory=list)
    """Each pair once per headline measure, the better-ranked first. Too few videos give none."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    report: Path | None = None
    """The report's page, once one has been written."""
    attributes: dict[str, Attribute] = field(default_factory=dict)
    summaries: dict[str, str] = field(default_factory=dict)
    """By curve, how its score follows from it under this convention, such as "the precision at 20"."""
    rate: str | None = None
    """The frames a second at which real-time runs were made, if their records tell."""

    def __getitem__(self, name: str) -> TrackerScores:
        return lookup("tracker", name, self.trackers)

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.trackers)} trackers on {self.description}>"

    @property
    def description(self) -> str:
        """The dataset, protocol and convention, which every table and figure states."""
        protocol = f"real-time {self.protocol} protocol" if self.realtime else f"{self.protocol} protocol"
        parts = [f"{self.dataset.name}, {self.dataset.extent}", protocol]
        parts += [self.rate] if self.rate else []
        parts += [f"preset {self.dataset.preset.name}"] if self.dataset.preset else []
        parts += [f"convention {self.convention}"]
        parts += ["EAO over {}–{} frames".format(*self.eao_interval)] if self.eao_interval else []
        return "; ".join(parts)

    @property
    def videos(self) -> int:
        """The number of videos, which are the units of resampling."""
        return len({sequence.video for sequence in self.dataset})

    @property
    def customary(self) -> list[Measure]:
        """The measures that the benchmark's papers report, in their order, or else the headline ones."""
        own, named = (
            {m.key: m for m in self.measures},
            self.dataset.preset.measures if self.dataset.preset else {},
        )
        return [own[key] for key in named] if named and named.keys() <= own.keys() else self._headlines

    def difference(
        self, tracker: str, other: str, measure: str | None = None, attribute: str | None = None
    ) -> Difference | None:
        """One pair's difference in a headline measure, by default the ranking one, among `all_pairs`.

        It is None if the data allows no interval.
        """
        wanted = ({self[tracker].name, self[other].name}, measure or self.measures[0].key)
        pairs = self.differences if attribute is None else self.all_pairs(attribute)
        found = next((d for d in pairs if ({d.tracker, d.other}, d.measure) == wanted), None)
        return found.reversed() if found and found.tracker != tracker else found

    def all_pairs(self, attribute: str | None = None) -> list[Difference]:
        """Each pair's difference in each headline measure, on one attribute or on the whole dataset."""
        return self._differences(combinations(self.trackers, 2), attribute)

    def against(self, baseline: str, attribute: str | None = None) -> list[Difference]:
        """Each other tracker's difference from the baseline, corrected for these comparisons only."""
        name = self[baseline].name
        return self._differences(((other, name) for other in self.trackers if other != name), attribute)

    @property
    def _headlines(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.headline]

    def _differences(self, pairs: Iterable[tuple[str, str]], attribute: str | None) -> list[Difference]:
        if attribute is not None:
            lookup("attribute", attribute, self.attributes)
        pairs, found = list(pairs), list[Difference]()
        for measure in self._headlines:
            own = {
                name: tracker.estimates[attribute].get(measure.key) for name, tracker in self.trackers.items()
            }
            found += differences(measure, {name: one for name, one in own.items() if one}, pairs)
        return found

    def to_dict(self) -> dict[str, Any]:
        """The content of `scores.json`."""
        return {
            "schema": 1,
            "version": __version__,
            "dataset": self.dataset.name,
            "selection": self.dataset.extent,
            "preset": self.dataset.preset and self.dataset.preset.name,
            "protocol": self.protocol,
            "realtime": self.realtime,
            "rate": self.rate,
            "convention": self.convention,
            "eao_interval": self.eao_interval and list(self.eao_interval),
            "problems": self.problems,
            "notes": self.notes,
            "videos": self.videos,
            "attributes": {name: attribute._asdict() for name, attribute in self.attributes.items()},
            "trackers": {
                name: {
                    **tracker.scores,
                    "not_found": tracker.not_found,
                    "uses_ground_truth": tracker.uses_ground_truth,
                    "parameters": tracker.parameters,
                    "intervals": {key: list(interval) for key, interval in tracker.intervals.items()},
                    "sequences": tracker.sequences,
                    "attributes": tracker.attributes,
                }
                for name, tracker in self.trackers.items()
            },
            "differences": [d._asdict() | {"interval": list(d.interval)} for d in self.differences],
        }
