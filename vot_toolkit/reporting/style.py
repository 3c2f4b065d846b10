"""How a report presents its trackers."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..analysis import Comparison, Difference, Measure, TrackerScores
from ..arguments import split_names
from ..errors import InputError, lookup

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
class Look:
    """What a tracker keeps everywhere."""

    label: str
    """The display name, with a dagger if it uses the ground truth."""
    colour: str
    marker: str
    dashes: str
    highlighted: bool


@dataclass(frozen=True, eq=False)
class Entry(Look):
    tracker: TrackerScores

    @property
    def name(self) -> str:
        return self.tracker.name

    def score(self, measure: Measure) -> float | None:
        return self.tracker.scores.get(measure.key)


def choose_looks(uses_ground_truth: dict[str, bool], style: Style) -> dict[str, Look]:
    """For these trackers. Looks go by name and not by rank, so every protocol and convention has the same."""
    style.check(uses_ground_truth)
    labels = {name: " ".join(str(style.names.get(name, "")).split()) or name for name in uses_ground_truth}
    if twice := [label for label, count in Counter(labels.values()).items() if count > 1]:
        raise InputError(f"Two trackers would be shown as '{twice[0]}'. Give each a name of its own.")
    by_name = sorted(labels, key=lambda name: (name not in style.highlight, name.casefold(), name))
    return {
        name: Look(
            labels[name] + TRUTH_MARK * uses_ground_truth[name],
            COLOURS[index % len(COLOURS)],
            MARKERS[index % len(MARKERS)],
            DASHES[index // len(COLOURS) % len(DASHES)],
            name in style.highlight,
        )
        for index, name in enumerate(by_name)
    }


class View:
    """A comparison in a style: what every table, figure and page is made from."""

    def __init__(self, comparison: Comparison, style: Style) -> None:
        looks = choose_looks(
            {name: one.uses_ground_truth for name, one in comparison.trackers.items()}, style
        )
        self.comparison = comparison
        self.entries = [Entry(**vars(looks[name]), tracker=one) for name, one in comparison.trackers.items()]
        self.baseline = next((entry for entry in self.entries if entry.name == style.baseline), None)
        self.measures = {measure.key: measure for measure in comparison.measures}
        self.headline = [measure for measure in comparison.measures if measure.headline]

    @property
    def ranking(self) -> Measure:
        return self.comparison.measures[0]

    @property
    def sequence_measure(self) -> Measure:
        """What sequences are compared by. EAO will not do, as a short sequence has none."""
        return next((self.measures[key] for key in _BY_SEQUENCE if key in self.measures), self.ranking)

    @cached_property
    def drawn(self) -> list[Entry]:
        """Those in figures: the best, and any that the user singled out."""
        return [
            e for i, e in enumerate(self.entries) if i < MOST_DRAWN or e.highlighted or e is self.baseline
        ]

    @cached_property
    def attributes(self) -> list[str]:
        """Those for which some tracker has the ranking score."""
        rows = (row for entry in self.entries for row in entry.tracker.attributes.items())
        return sorted({name for name, scores in rows if scores.get(self.ranking.key) is not None})

    @cached_property
    def provenance(self) -> str:
        """The sentence under every table and figure."""
        marked = any(entry.tracker.uses_ground_truth for entry in self.entries)
        return f"{self.comparison.description}." + TRUTH_NOTE * marked

    def difference(self, entry: Entry, other: Entry, measure: Measure) -> Difference | None:
        if found := self._differences.get((other.name, entry.name, measure.key)):
            return found.reversed()
        return self._differences.get((entry.name, other.name, measure.key))

    @cached_property
    def _differences(self) -> dict[tuple[str, str, str], Difference]:
        return {(d.tracker, d.other, d.measure): d for d in self.comparison.differences}


def number(value: float | None, measure: Measure, signed: bool = False) -> str:
    """With the measure's digits and a true minus sign; a dash if it is not defined."""
    if value is None:
        return "–"
    return f"{round(value, measure.digits) + 0.0:{'+' * signed}.{measure.digits}f}".replace("-", "−")


def heading(measure: Measure) -> str:
    """The label, with an arrow in the better direction."""
    return f"{measure.label} {'↑' if measure.higher_is_better else '↓'}"
