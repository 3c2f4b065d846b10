"""How a report presents its trackers."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from ..analysis import Comparison, Difference, Measure, TrackerScores
from ..analysis.variants import ParameterValue, parameter_values
from ..arguments import split_names
from ..errors import InputError, lookup
from ..privacy import public_names
from .redaction import public

# From Okabe and Ito's and from Tol's colour-blind-safe schemes. The two lengths share no factor,
# so 90 trackers get 90 different pairs.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#332288", "#555555", "#882255")
MARKERS = "os^Dv<>PXp"
DASHES = ("-", "--", "-.", ":")
MOST_DRAWN = 60
TRUTH_MARK = "†"
TRUTH_NOTE = f" {TRUTH_MARK}Uses the ground truth."
_BY_SEQUENCE = ("failures", "tracked_share")


@dataclass(frozen=True)
class Style:
    baseline: str | None = None
    """The tracker that an ablation table measures the others against."""
    highlight: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """The display names, by tracker."""

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Style":
        return cls(options.get("baseline"), split_names(options["highlight"]), dict(options["names"] or {}))

    def check(self, trackers: Iterable[str]) -> None:
        """Refuse a style that names a tracker which is not among these."""
        known = dict.fromkeys(trackers)
        for name in [*filter(None, [self.baseline]), *self.highlight, *self.names]:
            lookup("tracker", name, known)

    def limited_to(self, trackers: Container[str]) -> "Style":
        """The style without what it says of other trackers, such as those that failed to run."""
        return replace(
            self,
            baseline=self.baseline if self.baseline in trackers else None,
            highlight=[name for name in self.highlight if name in trackers],
            names={name: shown for name, shown in self.names.items() if name in trackers},
        )


@dataclass(frozen=True, eq=False)
class Appearance:
    """How a tracker is shown, which is the same in every table, figure and video."""

    label: str
    """The display name, with a dagger if it uses the ground truth."""
    colour: str
    marker: str
    dashes: str
    highlighted: bool


@dataclass(frozen=True, eq=False)
class Entry(Appearance):
    """A tracker in a report: its appearance and its scores."""

    tracker: TrackerScores

    @property
    def name(self) -> str:
        return self.tracker.name

    def score(self, measure: Measure) -> float | None:
        return self.tracker.scores.get(measure.key)


def choose_appearances(uses_ground_truth: dict[str, bool], style: Style) -> dict[str, Appearance]:
    """Give each tracker an appearance by its name and not its rank, so that all its reports agree."""
    style.check(uses_ground_truth)
    own = public_names(uses_ground_truth)
    labels = {name: " ".join(str(style.names.get(name, "")).split()) or own[name] for name in own}
    if twice := [label for label, count in Counter(labels.values()).items() if count > 1]:
        raise InputError(f"Two trackers would be shown as '{twice[0]}'. Give each a name of its own.")
    by_name = sorted(labels, key=lambda name: (name not in style.highlight, name.casefold(), name))
    return {
        name: Appearance(
            labels[name] + (TRUTH_MARK if uses_ground_truth[name] else ""),
            COLOURS[index % len(COLOURS)],
            MARKERS[index % len(MARKERS)],
            DASHES[index // len(COLOURS) % len(DASHES)],
            name in style.highlight,
        )
        for index, name in enumerate(by_name)
    }


class Report:
    """A comparison in a style: what every table, figure and page is made from."""

    def __init__(self, comparison: Comparison, style: Style) -> None:
        comparison = public(comparison)
        appearances = choose_appearances(
            {name: one.uses_ground_truth for name, one in comparison.trackers.items()}, style
        )
        self.comparison = comparison
        self.entries = [
            Entry(**vars(appearances[name]), tracker=one) for name, one in comparison.trackers.items()
        ]
        self.baseline = next((entry for entry in self.entries if entry.name == style.baseline), None)
        self.measures = {measure.key: measure for measure in comparison.measures}
        self.headline = [measure for measure in comparison.measures if measure.headline]

    @property
    def ranking(self) -> Measure:
        return self.comparison.measures[0]

    @property
    def sequence_measure(self) -> Measure:
        """The measure that sequences are compared by. EAO will not do, as a short sequence has none."""
        return next((self.measures[key] for key in _BY_SEQUENCE if key in self.measures), self.ranking)

    @cached_property
    def drawn(self) -> list[Entry]:
        """The entries that figures show: the best, and any that the user singled out."""
        return [
            e for i, e in enumerate(self.entries) if i < MOST_DRAWN or e.highlighted or e is self.baseline
        ]

    @cached_property
    def attributes(self) -> list[str]:
        """The attributes for which some tracker has the ranking score."""
        rows = (row for entry in self.entries for row in entry.tracker.attributes.items())
        return sorted({name for name, scores in rows if scores.get(self.ranking.key) is not None})

    @cached_property
    def provenance(self) -> str:
        """The sentence under every table and figure."""
        marked = any(entry.tracker.uses_ground_truth for entry in self.entries)
        return f"{self.comparison.description}." + (TRUTH_NOTE if marked else "")

    @cached_property
    def parameter_values(self) -> list[ParameterValue]:
        return parameter_values(self.comparison)

    def parameter_label(self, one: ParameterValue) -> str:
        """A label such as "window = 3", after the tracker's code if the variants of several are shown."""
        label = f"{one.parameter} = {one.value}"
        if any(other.use != one.use for other in self.parameter_values):
            label = f"{PureWindowsPath(one.use).name}: {label}"  # it splits at either kind of slash
        return label + TRUTH_MARK if any(variant.uses_ground_truth for variant in one.variants) else label

    @cached_property
    def protocol_marks_failures(self) -> bool:
        """Whether the protocol itself decided the failures. Otherwise they are found from the overlaps."""
        runs = (run for entry in self.entries for runs in entry.tracker.runs.values() for run in runs)
        return any(run.marked is not None for run in runs)

    def difference(self, entry: Entry, other: Entry, measure: Measure) -> Difference | None:
        if found := self._differences.get((other.name, entry.name, measure.key)):
            return found.reversed()
        return self._differences.get((entry.name, other.name, measure.key))

    @cached_property
    def _differences(self) -> dict[tuple[str, str, str], Difference]:
        return {(d.tracker, d.other, d.measure): d for d in self.comparison.differences}


def protocol_name(protocol: str, realtime: bool) -> str:
    return f"real-time {protocol}" if realtime else protocol


def sentences(*parts: str) -> str:
    """Join the parts that are not empty."""
    return " ".join(filter(None, parts))


def number(value: float | None, measure: Measure, signed: bool = False) -> str:
    """Format a score with its measure's digits and a true minus sign, or as a dash if it is undefined."""
    if value is None:
        return "–"
    sign = "+" if signed else ""
    return f"{round(value, measure.digits) + 0.0:{sign}.{measure.digits}f}".replace("-", "−")


def heading(measure: Measure) -> str:
    """The measure's label, with an arrow in the better direction."""
    return f"{measure.label} {'↑' if measure.higher_is_better else '↓'}"
