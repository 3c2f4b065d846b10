"""How a report presents its trackers."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from ..analysis import Comparison, Difference, Measure, TrackerScores
from ..analysis.variants import ParameterValue, against, parameter_values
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
FOOTNOTE_MARKS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
TRUTH_NOTE = f" {TRUTH_MARK}Uses the ground truth."
_BY_SEQUENCE = ("failures", "tracked_share")


@dataclass(frozen=True)
class Percentage(Measure):
    """A measure that is printed times 100. Its `digits` are still those of the fraction."""


@dataclass(frozen=True)
class Style:
    """The author's choices. options.py describes each. The mappings' keys are trackers."""

    baseline: str | None = None
    highlight: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)
    footnotes: dict[str, str] = field(default_factory=dict)
    ablation: list[str] | None = None
    """The trackers that are compared with the baseline. None stands for all."""
    percent: bool = False
    digits: int | None = None
    intervals: bool | None = None
    """None leaves the choice to each table."""
    palette: list[str] = field(default_factory=list)
    """A study's trackers in the order of their colours, which then do not depend on who is present."""
    merged: dict[str, str] = field(default_factory=dict)
    """The one name of trackers that are the same under different names, by each of those."""

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Style":
        style = cls(
            options.get("baseline"),
            split_names(options["highlight"]),
            dict(options["names"] or {}),
            {name: _hex_colour(colour) for name, colour in (options["colours"] or {}).items()},
            dict(options.get("footnotes") or {}),
            split_names(options.get("ablation")) or None,
            bool(options.get("percent")),
            options.get("digits"),
            options.get("intervals"),
        )
        if style.ablation and not style.baseline:
            raise InputError("An ablation needs a baseline. Give one.")
        if len(set(style.footnotes.values())) > len(FOOTNOTE_MARKS):
            raise InputError(f"The limit is {len(FOOTNOTE_MARKS)} different footnotes.")
        return style

    def check(self, trackers: Iterable[str], quoted: Iterable[str] = ()) -> None:
        """Refuse a style that names an unknown tracker, or that needs the runs of a quoted one."""
        scored = dict.fromkeys(trackers)
        for name in filter(None, [self.baseline, *(self.ablation or ())]):
            lookup("tracker", name, scored)
        for name in [*self.highlight, *self.names, *self.colours, *self.footnotes]:
            lookup("tracker", name, scored | dict.fromkeys(quoted))

    def merging(self, benchmarks: Collection[Collection[str]]) -> "Style":
        """Make one tracker of those that are shown alike and share none of these lists of trackers."""
        alike: dict[str, set[str]] = {}
        everyone: set[str] = set().union(*benchmarks)
        for name in everyone:
            alike.setdefault(self.names.get(name, name), set()).add(name)
        merged = {
            name: shown
            for shown, names in sorted(alike.items())
            if len(names) > 1 and all(len(names.intersection(own)) < 2 for own in benchmarks)
            if shown not in everyone - names
            for name in sorted(names)
        }
        return replace(
            self,
            baseline=self.baseline and merged.get(self.baseline, self.baseline),
            highlight=[merged.get(name, name) for name in self.highlight],
            names={name: shown for name, shown in self.names.items() if name not in merged},
            colours={merged.get(name, name): colour for name, colour in self.colours.items()},
            footnotes={merged.get(name, name): text for name, text in self.footnotes.items()},
            ablation=self.ablation and [merged.get(name, name) for name in self.ablation],
            merged=merged,
        )

    def limited_to(self, trackers: Container[str]) -> "Style":
        """The style without what it says of other trackers, such as those that failed to run."""
        return replace(
            self,
            baseline=self.baseline if self.baseline in trackers else None,
            highlight=[name for name in self.highlight if name in trackers],
            names={name: shown for name, shown in self.names.items() if name in trackers},
            colours={name: colour for name, colour in self.colours.items() if name in trackers},
            footnotes={name: text for name, text in self.footnotes.items() if name in trackers},
            ablation=self.ablation and [name for name in self.ablation if name in trackers],
        )

    def applied_to(self, measure: Measure) -> Measure:
        """The measure with the chosen digits. Counts and speeds keep their own."""
        if not measure.share:
            return measure
        digits = measure.digits if self.digits is None else self.digits + (2 if self.percent else 0)
        return replace(Percentage(**vars(measure)) if self.percent else measure, digits=digits)

    @property
    def footnote_marks(self) -> dict[str, str]:
        """The raised letter of each footnote, by its text."""
        return dict(zip(dict.fromkeys(self.footnotes.values()), FOOTNOTE_MARKS))


def _hex_colour(colour: str) -> str:
    from PIL import ImageColor

    try:
        return "#{:02X}{:02X}{:02X}".format(*ImageColor.getrgb(colour))
    except ValueError:
        raise InputError(f"'{colour}' is not a colour. Give one such as #0072B2 or teal.") from None


@dataclass(frozen=True, eq=False)
class Appearance:
    """How a tracker is shown, which is the same in every table, figure and video."""

    label: str
    """The display name, with a dagger if it uses the ground truth, and its footnote's letter."""
    colour: str
    marker: str
    dashes: str
    highlighted: bool
    marks: str = field(default="", kw_only=True)
    """The end of the label that is not the name."""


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
    marks = {name: TRUTH_MARK if oracle else "" for name, oracle in uses_ground_truth.items()}
    for name, text in style.footnotes.items():
        marks[name] += style.footnote_marks[text]
    return {
        name: Appearance(
            labels[name] + marks[name],
            style.colours.get(name, COLOURS[index % len(COLOURS)]),
            MARKERS[index % len(MARKERS)],
            DASHES[index // len(COLOURS) % len(DASHES)],
            name in style.highlight,
            marks=marks[name],
        )
        for index, name in enumerate(dict.fromkeys([*style.palette, *colour_order(labels, style)]))
        if name in labels
    }


def colour_order(trackers: Iterable[str], style: Style) -> list[str]:
    return sorted(trackers, key=lambda name: (name not in style.highlight, name.casefold(), name))


def explain_marks(shown: Iterable[Appearance], style: Style) -> str:
    """The sentences that explain the marks after these trackers' names."""
    used = {mark for one in shown for mark in one.marks}
    notes = {TRUTH_MARK: TRUTH_NOTE[2:]} | {m: text for text, m in style.footnote_marks.items()}
    return " ".join(f"{mark}{text.rstrip('. ')}." for mark, text in notes.items() if mark in used)


class Report:
    """A comparison in a style: what every table, figure and page is made from."""

    def __init__(self, comparison: Comparison, style: Style) -> None:
        comparison = public(comparison)
        appearances = choose_appearances(
            {name: one.uses_ground_truth for name, one in comparison.trackers.items()}, style
        )
        self.comparison, self.style = comparison, style
        self.entries = [
            Entry(**vars(appearances[name]), tracker=one) for name, one in comparison.trackers.items()
        ]
        self.baseline = next((entry for entry in self.entries if entry.name == style.baseline), None)
        self.measures = {measure.key: style.applied_to(measure) for measure in comparison.measures}
        self.headline = [measure for measure in self.measures.values() if measure.headline]

    @property
    def ranking(self) -> Measure:
        return next(iter(self.measures.values()))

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
        return sentences(f"{self.comparison.description}.", explain_marks(self.entries, self.style))

    @cached_property
    def variants(self) -> list[Entry]:
        """The entries that the ablation compares with the baseline: in the author's order, or best first."""
        others = {entry.name: entry for entry in self.entries if entry is not self.baseline}
        chosen = others if self.style.ablation is None else dict.fromkeys(self.style.ablation)
        return [others[name] for name in chosen if name in others] if self.baseline else []

    def from_baseline(self, entry: Entry, measure: Measure) -> Difference | None:
        """A variant's difference from the baseline, corrected for the number of variants."""
        return self._from_baseline.get((entry.name, measure.key))

    @cached_property
    def _from_baseline(self) -> dict[tuple[str, str], Difference]:
        assert self.baseline
        found = against(self.comparison, self.baseline.name, [entry.name for entry in self.variants])
        return {(one.tracker, one.measure): one for one in found}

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
    sign, (factor, decimals) = "+" if signed else "", notation(measure)
    return f"{factor * round(value, measure.digits) + 0.0:{sign}.{decimals}f}".replace("-", "−")


def notation(measure: Measure) -> tuple[int, int]:
    """The factor by which the measure's scores are printed, and their decimals."""
    return (100, measure.digits - 2) if isinstance(measure, Percentage) else (1, measure.digits)


def heading(measure: Measure) -> str:
    """The measure's label, with an arrow in the better direction."""
    return f"{measure.label} {'↑' if measure.higher_is_better else '↓'}"
