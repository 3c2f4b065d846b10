"""A study as the author lays it out: the rows and columns of the main table, measured or quoted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..analysis import Measure, Study, TrackerScores
from ..analysis.columns import ScoreColumn, ScoreColumns, plain
from ..analysis.quoted import Column, Quoted, QuotedRow, read_quoted
from ..analysis.speed import FPS
from ..arguments import refuse_unknown, split_names
from ..datasets import loose
from ..errors import InputError, lookup, unknown
from ..results import folder_name
from .speeds import IDLE_FPS
from .style import MOST_DRAWN, Style, choose_appearances, colour_order, number


@dataclass(frozen=True)
class Layout:
    """The author's choices for the main table and the trade-off plot. options.py describes each."""

    quoted: Path | None = None
    columns: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)
    trade_off: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Layout":
        refuse_unknown("axis of the trade-off plot", options["trade_off"] or {}, ("x", "y", "size"))
        return cls(
            Path(options["quoted"]).expanduser() if options["quoted"] else None,
            split_names(options["columns"]),
            split_names(options["rows"]),
            {title: split_names(names) for title, names in (options["groups"] or {}).items()},
            dict(options["trade_off"] or {}),
        )

    def __bool__(self) -> bool:
        """Whether anything was chosen. Only then has a single benchmark a main table."""
        return any(vars(self).values())


class Score(NamedTuple):
    value: float | None = None
    interval: tuple[float, float] | None = None
    quoted: bool = False


class Overview:
    """What the main table, the ablation across benchmarks and the overview page are made from.

    Making one checks the author's choices. `expected` names further trackers, which have no scores yet.
    """

    def __init__(self, study: Study, style: Style, layout: Layout, expected: Iterable[str] = ()) -> None:
        self.study, self.layout, self.known = study, layout, ScoreColumns(study.comparisons)
        self.measured = list(dict.fromkeys([*study.trackers, *(style.merged.get(n, n) for n in expected)]))
        typed = read_quoted(layout.quoted, self.known) if layout.quoted else Quoted()
        self._aliases = _own_names(typed.rows, self.measured, style)
        self.quoted = Quoted(typed.columns, {self._aliases[name]: row for name, row in typed.rows.items()})
        others = [name for name in self.quoted.rows if name not in self.measured]
        style.check(self.measured, others)
        self.style = replace(style, palette=[*colour_order(self.measured, style), *others])
        oracles = {name: any(one.uses_ground_truth for one in self.runs_of(name)) for name in self.measured}
        self.appearances = choose_appearances(oracles | dict.fromkeys(others, False), self.style)
        self.sections = self._sections()
        self.columns = list(dict.fromkeys(self._chosen_columns() or self._default_columns()))
        self.trade_off = self._trade_off()

    @property
    def rows(self) -> list[str]:
        return [name for names in self.sections.values() for name in names]

    def runs_of(self, tracker: str) -> list[TrackerScores]:
        return [one[tracker] for one in self.study.comparisons.values() if tracker in one.trackers]

    def quoted_row(self, tracker: str) -> QuotedRow:
        return self.quoted.rows.get(tracker) or QuotedRow()

    def measure(self, column: ScoreColumn) -> Measure:
        return self.style.applied_to(column.measure)

    def score(self, tracker: str, column: ScoreColumn) -> Score:
        """The measured score or, failing that, the quoted one."""
        comparison, key = self.study.comparisons.get(column.benchmark), column.measure.key
        own = comparison.trackers.get(tracker) if comparison else None
        if own and own.scores.get(key) is not None:
            return Score(own[key], own.intervals.get(key))
        quoted = self.quoted_row(tracker).scores.get(column)
        return Score(quoted, quoted=quoted is not None)

    def measured_speed(self, tracker: str, heading: str) -> float | None:
        """What fills a gap in the column FPS: the speed on the first benchmark that has timings."""
        if not is_speed(heading) or heading in self.quoted_row(tracker).texts:
            return None
        return next(filter(None, (one.scores.get(FPS.key) for one in self.runs_of(tracker))), None)

    def numbers(self, column: Column) -> dict[str, float]:
        """The values in a numeric column, of those rows that have one."""
        if isinstance(column, ScoreColumn):
            values = {name: self.score(name, column).value for name in self.rows}
        else:
            typed = self.quoted.numbers(column)
            values = {name: typed.get(name, self.measured_speed(name, column)) for name in self.rows}
        return {name: value for name, value in values.items() if value is not None}

    def trade_off_points(self) -> dict[str, dict[str, float]]:
        """The values by axis of each tracker that has them all. One that does no work has no speed."""
        values = {axis: self.numbers(column) for axis, column in self.trade_off.items()}
        for axis, column in self.trade_off.items():
            if is_speed(column.label if isinstance(column, ScoreColumn) else column):
                values[axis] = {name: fps for name, fps in values[axis].items() if fps <= IDLE_FPS}
        names = [name for name in self.rows if values and all(name in own for own in values.values())]
        return {name: {axis: own[name] for axis, own in values.items()} for name in names[:MOST_DRAWN]}

    def notes(self) -> list[tuple[str, str]]:
        """What the author should be told, each with the benchmark among whose notes it belongs."""
        notes = self._displaced_quotes()
        if self.layout.trade_off and not self.trade_off_points():
            needed = " and ".join(map(str, self.trade_off.values()))
            note = f"The trade-off plot is not drawn, since no row has {needed}."
            notes.append((next(iter(self.study.comparisons)), note))
        return notes

    def _displaced_quotes(self) -> list[tuple[str, str]]:
        """A benchmark and a note for each quoted score that gives way to a different, measured one."""
        return [
            (
                column.benchmark,
                f"{name}'s {column.label} is quoted as {theirs}; the measured {ours} is shown.",
            )
            for name, row in self.quoted.rows.items()
            for column, value in row.scores.items()
            if (theirs := number(value, self.measure(column)))
            != (ours := number(self.score(name, column).value, self.measure(column)))
        ]

    def _sections(self) -> dict[str, list[str]]:
        """The rows by their group's title. The title "" has the others, which by default come last."""
        everyone = {name: name for name in [*self.quoted.rows, *self.measured]}

        def resolved(names: list[str]) -> list[str]:
            return [lookup("tracker", name, self._aliases | self.style.merged | everyone) for name in names]

        titles = {name: row.group for name, row in self.quoted.rows.items() if row.group}
        grouped = {name: title for title, names in self.layout.groups.items() for name in resolved(names)}
        rows = dict.fromkeys(resolved(self.layout.rows) or [*grouped, *everyone])
        sections: dict[str, list[str]] = {}
        for name in rows:
            sections.setdefault(grouped.get(name, titles.get(name, "")), []).append(name)
        return sections if self.layout.rows else dict(sorted(sections.items(), key=lambda item: not item[0]))

    def _chosen_columns(self) -> list[Column]:
        columns: list[Column] = []
        for name in self.layout.columns:
            benchmark = self.known.benchmark(name)
            columns += self._columns_of(benchmark) if benchmark else [self._column(name)]
        return columns

    def _default_columns(self) -> list[Column]:
        """The spreadsheet's other columns stay before or after the scores, as they were typed."""
        typed = self.quoted.columns
        first = next((i for i, one in enumerate(typed) if isinstance(one, ScoreColumn)), len(typed))
        quoted_on = [one.benchmark for one in typed if isinstance(one, ScoreColumn)]
        benchmarks = dict.fromkeys([*self.study.comparisons, *quoted_on])
        scores = [column for benchmark in benchmarks for column in self._columns_of(benchmark)]
        return [*typed[:first], *scores, *typed[first:]]

    def _columns_of(self, benchmark: str) -> list[ScoreColumn]:
        """The customary columns, and those quoted. Of a benchmark without scores, only the latter."""
        quoted = [c for c in self.quoted.columns if isinstance(c, ScoreColumn) and c.benchmark == benchmark]
        comparison = self.study.comparisons.get(benchmark)
        if quoted and not (comparison and comparison.trackers):
            return quoted
        return self.known.customary(benchmark) + quoted

    def _column(self, name: str) -> Column:
        """A heading may be given without its unit: Params for "Params (M)"."""
        others = [one for one in [*self.quoted.columns, FPS.label] if isinstance(one, str)]
        alike = [one for one in others if plain(one) == plain(name)]
        alike += [one for one in others if plain(one.partition("(")[0]) == plain(name)]
        if found := alike[0] if alike else self.known.find(name):
            return found
        raise unknown("column", name, dict.fromkeys(map(str, [*self._default_columns(), *others])))

    def _trade_off(self) -> dict[str, Column]:
        """The plot's column by axis. Unless it was asked for, it is drawn only if speeds are quoted."""
        axes = {axis: self._column(name) for axis, name in self.layout.trade_off.items()}
        speed = next((one for one in self.quoted.columns if isinstance(one, str) and is_speed(one)), None)
        shown = [one for one in self.columns if isinstance(one, ScoreColumn)]
        scores = shown or [one for one in self._default_columns() if isinstance(one, ScoreColumn)]
        ranking = {self.known.all_of(one.benchmark)[0] for one in scores}
        fullest = max(scores, key=lambda one: (len(self.numbers(one)), one in ranking))
        axes = {"x": speed or FPS.label, "y": fullest, **axes}
        try:
            for column in axes.values():
                self.numbers(column)
        except InputError:
            if self.layout.trade_off:
                raise
            return {}
        return axes if speed or self.layout.trade_off else {}


def subfolder(benchmark: str) -> str:
    """The folder of a benchmark's own report, which must not be one of the study's."""
    name = folder_name(benchmark)
    return f"{name}-report" if name.lower() in ("tables", "figures", "superseded") else name


def is_speed(heading: str) -> bool:
    return plain(heading) in ("fps", "speed", "speedfps")


def _own_names(typed: Iterable[str], measured: list[str], style: Style) -> dict[str, str]:
    """The tracker that each quoted row belongs to: a measured one of that name or label, or else itself."""
    spellings = {name: {loose(name), loose(style.names.get(name, name))} for name in measured}
    for own, name in style.merged.items():
        spellings[name].add(loose(own))
    owners: dict[str, str] = {}
    for name in typed:
        alike = [name] if name in spellings else [one for one in measured if loose(name) in spellings[one]]
        if alike[1:]:
            raise InputError(f"The quoted row '{name}' may be {' or '.join(alike)}. Write one of those.")
        if (other := owners.setdefault(alike[0] if alike else name, name)) != name:
            raise InputError(f"The quoted rows '{other}' and '{name}' are both {alike[0]}. Keep one.")
    return {name: owner for owner, name in owners.items()}
