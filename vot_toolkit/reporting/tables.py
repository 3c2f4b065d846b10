"""What the tables hold, in no particular markup."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..analysis import Difference, Measure
from ..analysis.speed import speed_measures
from ..analysis.uncertainty import MIN_VIDEOS
from ..analysis.variants import gap
from .speeds import is_idle
from .style import Appearance, Entry, Percentage, Report, heading, number, sentences

CsvRow = dict[str, Any]
"""A row of a CSV file. An `Entry` stands for a tracker."""
MARKS = "Best in bold, second best underlined."
_LONGEST_HEADER = 60
"""If the names have more characters than this, the table of pairs heads its columns with ranks."""
_MISSED = "Missed frames are the share that arrived while the tracker was busy."
_SIGNS = {"better": "▲", "worse": "▼", "not distinguishable": "≈"}
LEGEND = "▲ better, ▼ worse, ≈ not distinguishable on this data, after correcting for the number of {}."
DETECTABLE = "Detectable is the smallest difference that would have had a verdict."
_SPEEDS = {measure.key for measure in speed_measures(realtime=False)}


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """The number by which the cell is sorted."""
    interval: str = ""
    place: int = 0
    """This is 1 for the best of its column, 2 for the second best, and otherwise 0."""
    sign: str = ""
    """A verdict's symbol."""
    mark: str = ""
    """A raised symbol that the caption explains."""


Row = tuple[Appearance | str, tuple[Cell, ...]]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: list[str]
    labels: list[Appearance | str]
    """The first column."""
    columns: list[list[Cell]]
    csv_rows: list[CsvRow]
    spans: list[tuple[str, int]] = field(default_factory=list)
    """The title and size of each group of `columns`. A column outside the groups has an empty title."""
    sections: dict[int, str] = field(default_factory=dict)
    """The title, which may be empty, of each group of rows, by the index of its first row."""
    footer: list[tuple[str, list[str]]] = field(default_factory=list)
    """Rows that describe the columns: a label, and a text for each."""
    citations: dict[int, str] = field(default_factory=dict)
    """BibTeX keys, by the row's index."""

    @property
    def rows(self) -> list[Row]:
        return list(zip(self.labels, zip(*self.columns)))

    @property
    def titles(self) -> list[str]:
        """The title of each column's group."""
        return [title for title, size in self.spans for _ in range(size)] or [""] * len(self.columns)


def tables(report: Report) -> dict[str, Table]:
    """Make the tables that this comparison has the data for, by name."""
    extra = [report.measures[key] for key in ("fps", "missed_share") if key in report.measures]
    made = [
        _scores(report, "scores", report.headline + extra, report.style.intervals is not False),
        _scores(report, "measures", list(report.measures.values()), intervals=False),
        _verdicts(report),
        _ablation(report),
        _parameters(report),
        _attributes(report),
    ]
    return {table.name: table for table in made if table}


def score_row(entry: Entry, measures: list[Measure]) -> CsvRow:
    csv_row: CsvRow = {"tracker": entry}
    for measure in measures:
        csv_row[measure.key] = entry.score(measure)
        if bounds := entry.tracker.intervals.get(measure.key):
            csv_row[f"{measure.key}_low"], csv_row[f"{measure.key}_high"] = bounds
    return csv_row


def difference_row(report: Report, entry: Entry, other: Entry, measure: Measure) -> CsvRow:
    """One pair's difference, with its verdict among all the pairs."""
    return _pair_row(entry, other, measure, report.difference(entry, other, measure))


def baseline_row(report: Report, entry: Entry, measure: Measure) -> CsvRow:
    """A variant's difference from the baseline, with its verdict among the variants."""
    assert report.baseline
    return _pair_row(entry, report.baseline, measure, report.from_baseline(entry, measure))


def _pair_row(entry: Entry, other: Entry, measure: Measure, pair: Difference | None) -> CsvRow:
    named = {"tracker": entry, "other": other, "measure": measure.key}
    return named | difference_fields(gap(entry.tracker, other.tracker, measure), pair)


def difference_fields(difference: float | None, pair: Difference | None) -> CsvRow:
    """A difference is given even where there are too few videos for the rest."""
    low, high = pair.interval if pair else (None, None)
    verdict, detectable = (pair.verdict, pair.detectable) if pair else (None, None)
    return {"difference": difference, "low": low, "high": high, "verdict": verdict, "detectable": detectable}


def attribute_csv_rows(report: Report) -> list[CsvRow]:
    return [
        {"tracker": entry, "attribute": name}
        | {m.key: scores.get(m.key) for m in report.headline}
        | report.comparison.attributes[name]._asdict()
        for entry in report.entries
        for name, scores in entry.tracker.attributes.items()
    ]


def _scores(report: Report, name: str, measures: list[Measure], intervals: bool = True) -> Table:
    idle = [is_idle(entry) for entry in report.entries]
    columns = [
        ranked_cells([e.score(m) for e in report.entries], m, barred=idle if m.key in _SPEEDS else ())
        for m in measures
    ]
    for column, measure in zip(columns, measures):
        for row, entry in enumerate(report.entries if intervals and measure.headline else ()):
            column[row] = column[row]._replace(
                interval=bounds_text(entry.tracker.intervals.get(measure.key), measure)
            )
    caption = sentences(
        "Scores." if name == "scores" else "All measures.",
        in_percent(measures),
        MARKS if report.entries[1:] else "",
        _on_intervals(report) if intervals else "",
        *explain_dashes(zip(measures, columns)),
        "The speed of a tracker that does no work is not ranked." if any(idle) and idle[1:] else "",
        _MISSED if "missed_share" in report.measures else "",
        report.provenance,
    )
    csv_rows = [score_row(entry, measures) for entry in report.entries]
    header = ["Tracker", *map(heading, measures)]
    return Table(name, caption, header, [*report.entries], columns, csv_rows)


def _verdicts(report: Report) -> Table | None:
    if not report.comparison.differences:
        return None
    entries, measure = report.drawn, report.ranking
    numbered = sum(len(entry.label) for entry in entries) > _LONGEST_HEADER
    columns = [
        [
            Cell("") if row is column else change_cell(difference_row(report, row, column, measure), measure)
            for row in entries
        ]
        for column in entries
    ]
    return Table(
        "verdicts",
        sentences(
            f"{measure.label} of the row's tracker minus that of the column's.",
            in_percent([measure]),
            LEGEND.format("pairs"),
            report.provenance,
        ),
        ["Tracker", *(str(rank) if numbered else e.label for rank, e in enumerate(entries, 1))],
        [replace(e, label=f"{rank}. {e.label}") if numbered else e for rank, e in enumerate(entries, 1)],
        columns,
        [
            difference_row(report, entry, other, one)
            for one in report.headline
            for index, entry in enumerate(entries)
            for other in entries[index + 1 :]
        ],
    )


def _ablation(report: Report) -> Table | None:
    if not (baseline := report.baseline):
        return None
    variants, measures, intervals = report.variants, report.headline, report.style.intervals is not False
    changes = [[baseline_row(report, entry, m) for entry in variants] for m in measures]
    judged = any(row["verdict"] for column in changes for row in column)
    caption = sentences(
        f"Differences from {baseline.label}, whose own scores are in the first row.",
        in_percent(measures),
        _on_intervals(report) if intervals else "",
        f"{LEGEND.format('variants')} {DETECTABLE}" if judged else "",
        report.provenance,
    )
    return Table(
        "ablation",
        caption,
        ["Tracker", *map(heading, measures)],
        [baseline, *variants],
        [
            [Cell(number(baseline.score(m), m), 0), *(change_cell(row, m, intervals) for row in column)]
            for m, column in zip(measures, changes)
        ],
        [baseline_row(report, entry, m) for entry in variants or [baseline] for m in measures],
        footer=[("Detectable", list(map(detectable_text, changes, measures)))] if judged else [],
    )


def _parameters(report: Report) -> Table | None:
    if not (found := report.parameter_values):
        return None
    columns = [[Cell(str(len(one.variants)), len(one.variants)) for one in found]]
    for measure in report.headline:
        means: dict[tuple[str, str], list[float | None]] = {}
        for one in found:
            means.setdefault((one.use, one.parameter), []).append(one.mean(measure))
        columns.append(
            [cell for values in means.values() for cell in ranked_cells(values, measure, places=1)]
        )
    return Table(
        "parameters",
        sentences(
            "Each parameter's effect: the mean score of the variants with that value, over the same "
            "combinations of the other parameters. The best of each is in bold.",
            in_percent(report.headline),
            report.provenance,
        ),
        ["Setting", "Variants", *map(heading, report.headline)],
        [report.parameter_label(one) for one in found],
        columns,
        [
            {"setting": report.parameter_label(s), "parameter": s.parameter, "value": s.value}
            | {"variants": len(s.variants)}
            | {measure.key: s.mean(measure) for measure in report.headline}
            for s in found
        ],
    )


def _attributes(report: Report) -> Table | None:
    if not report.attributes:
        return None
    measure, sizes = report.ranking, [report.comparison.attributes[name] for name in report.attributes]
    columns = [
        ranked_cells(
            [entry.tracker.attributes.get(name, {}).get(measure.key) for entry in report.entries],
            measure,
            places=2 if size.enough else 0,
        )
        for name, size in zip(report.attributes, sizes)
    ]
    caption = sentences(
        f"{heading(measure)} by attribute.",
        in_percent([measure]),
        f"{MARKS[:-1]}, where every tracker has a score on at least {MIN_VIDEOS} videos."
        if report.entries[1:]
        else "",
        *explain_dashes((measure, column) for column in columns),
        report.provenance,
    )
    footer = [("Videos", [f"{s.videos:,}" for s in sizes]), ("Frames", [f"{s.frames:,}" for s in sizes])]
    header, labels = ["Tracker", *report.attributes], list[Appearance | str](report.entries)
    return Table("attributes", caption, header, labels, columns, attribute_csv_rows(report), footer=footer)


def ranked_cells(
    values: list[float | None], measure: Measure, places: int = 2, barred: Iterable[bool] = ()
) -> list[Cell]:
    """Make a column with its best places marked. Values that print alike tie, and the last is unmarked.

    `barred` tells for each value whether it is left out of the ranking.
    """
    out = {row for row, is_barred in enumerate(barred) if is_barred}
    shown = {
        row: round(x, measure.digits) for row, x in enumerate(values) if x is not None and row not in out
    }
    best = sorted(set(shown.values()), reverse=measure.higher_is_better)[:-1][:places]
    place = {row: best.index(value) + 1 for row, value in shown.items() if value in best}
    return [Cell(number(value, measure), value, place=place.get(row, 0)) for row, value in enumerate(values)]


def change_cell(fields: CsvRow, measure: Measure, interval: bool = False) -> Cell:
    """The cell of a difference, from its `difference_fields`."""
    cell = Cell(number(fields["difference"], measure, signed=True), fields["difference"])
    if not fields["verdict"]:
        return cell
    bounds = bounds_text((fields["low"], fields["high"]), measure, signed=True) if interval else ""
    return cell._replace(interval=bounds, sign=_SIGNS[fields["verdict"]])


def detectable_text(column: list[CsvRow], measure: Measure) -> str:
    """The range of the variants' detectable differences."""
    found = [fields["detectable"] for fields in column if fields["detectable"] is not None]
    ends = (min(found, default=None), max(found, default=None))
    return "–".join(dict.fromkeys(number(end, measure) for end in ends))


def bounds_text(interval: tuple[float, float] | None, measure: Measure, signed: bool = False) -> str:
    return "[{}, {}]".format(*(number(bound, measure, signed) for bound in interval)) if interval else ""


def in_percent(measures: Iterable[Measure]) -> str:
    return "Given in percent." if any(isinstance(one, Percentage) for one in measures) else ""


def explain_dashes(columns: Iterable[tuple[Measure, list[Cell]]]) -> list[str]:
    """A sentence for each measure that some tracker lacks."""
    lacking = dict.fromkeys(m for m, column in columns if any(cell.value is None for cell in column))
    return list(
        dict.fromkeys(
            "A dash for speed: the results hold no timings."
            if m.key in _SPEEDS
            else f"A dash: no {m.label}, since {m.undefined}."
            for m in lacking
        )
    )


def _on_intervals(report: Report) -> str:
    known = any(entry.tracker.intervals for entry in report.entries)
    return "Brackets are 95% intervals." if known else "Too few videos for intervals."
