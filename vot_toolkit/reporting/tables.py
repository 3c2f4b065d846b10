"""What the tables hold, in no particular markup."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..analysis import Measure
from .style import Entry, Report, heading, number, sentences

CsvRow = dict[str, Any]
"""A row of a CSV file. An `Entry` stands for a tracker."""
_MARKS = "Best in bold, second best underlined."
_LONGEST_HEADER = 90
"""If the names have more characters than this, the table of pairs heads its columns with ranks."""
_MISSED = "Missed frames are the share that arrived while the tracker was busy."
_SIGNS = {"better": "▲", "worse": "▼", "not distinguishable": "≈"}
LEGEND = "▲ better, ▼ worse, ≈ not distinguishable on this data, after correcting for the number of pairs."


class Cell(NamedTuple):
    text: str
    value: float | None = None
    """The number by which the cell is sorted."""
    interval: str = ""
    place: int = 0
    """This is 1 for the best of its column, 2 for the second best, and otherwise 0."""
    sign: str = ""
    """A verdict's symbol."""


Row = tuple[Entry | str, tuple[Cell, ...]]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: list[str]
    labels: list[Entry | str]
    """The first column."""
    columns: list[list[Cell]]
    csv_rows: list[CsvRow]

    @property
    def rows(self) -> list[Row]:
        return list(zip(self.labels, zip(*self.columns)))


def tables(report: Report) -> dict[str, Table]:
    """Make the tables that this comparison has the data for, by name."""
    extra = [report.measures[key] for key in ("fps", "missed_share") if key in report.measures]
    made = [
        _scores(report, "scores", report.headline + extra),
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
    """One pair's difference, which is given even where there are too few videos for its interval."""
    own, theirs, pair = entry.score(measure), other.score(measure), report.difference(entry, other, measure)
    low, high = pair.interval if pair else (None, None)
    return {
        "tracker": entry,
        "other": other,
        "measure": measure.key,
        "difference": None if own is None or theirs is None else own - theirs,
        "low": low,
        "high": high,
        "verdict": pair and pair.verdict,
    }


def attribute_csv_rows(report: Report) -> list[CsvRow]:
    return [
        {"tracker": entry, "attribute": name} | {m.key: scores.get(m.key) for m in report.headline}
        for entry in report.entries
        for name, scores in entry.tracker.attributes.items()
    ]


def _scores(report: Report, name: str, measures: list[Measure], intervals: bool = True) -> Table:
    columns = [_ranked([entry.score(measure) for entry in report.entries], measure) for measure in measures]
    for column, measure in zip(columns, measures):
        for row, entry in enumerate(report.entries if intervals and measure.headline else ()):
            column[row] = column[row]._replace(
                interval=_bounds(entry.tracker.intervals.get(measure.key), measure)
            )
    caption = sentences(
        "Scores." if intervals else "All measures.",
        _MARKS if report.entries[1:] else "",
        _on_intervals(report) if intervals else "",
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
        [Cell("") if row is column else _change(report, row, column, measure) for row in entries]
        for column in entries
    ]
    return Table(
        "verdicts",
        f"{measure.label} of the row's tracker minus that of the column's. {LEGEND} {report.provenance}",
        ["Tracker", *(str(rank) if numbered else e.label for rank, e in enumerate(entries, 1))],
        [replace(e, label=f"{rank}. {e.label}") if numbered else e for rank, e in enumerate(entries, 1)],
        [[cell._replace(interval="") for cell in column] for column in columns],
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
    others = [entry for entry in report.entries if entry is not baseline]
    legend = f" {LEGEND}" if report.comparison.differences else ""
    return Table(
        "ablation",
        f"Differences from {baseline.label}, whose own scores are in the first row. "
        f"{_on_intervals(report)}{legend} {report.provenance}",
        ["Tracker", *map(heading, report.headline)],
        [baseline, *others],
        [
            [
                Cell(number(baseline.score(m), m), 0),
                *(_change(report, entry, baseline, m) for entry in others),
            ]
            for m in report.headline
        ],
        [
            difference_row(report, entry, baseline, m)
            for entry in others or [baseline]
            for m in report.headline
        ],
    )


def _parameters(report: Report) -> Table | None:
    if not (found := report.parameter_values):
        return None
    columns = [[Cell(str(len(one.variants)), len(one.variants)) for one in found]]
    for measure in report.headline:
        means: dict[tuple[str, str], list[float | None]] = {}
        for one in found:
            means.setdefault((one.use, one.parameter), []).append(one.mean(measure))
        columns.append([cell for values in means.values() for cell in _ranked(values, measure, places=1)])
    return Table(
        "parameters",
        "Each parameter's effect: the mean score of the variants with that value, over the same "
        f"combinations of the other parameters. The best of each is in bold. {report.provenance}",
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
    measure = report.ranking
    return Table(
        "attributes",
        sentences(
            f"{heading(measure)} by attribute.", _MARKS if report.entries[1:] else "", report.provenance
        ),
        ["Tracker", *report.attributes],
        [*report.entries],
        [
            _ranked(
                [entry.tracker.attributes.get(name, {}).get(measure.key) for entry in report.entries], measure
            )
            for name in report.attributes
        ],
        attribute_csv_rows(report),
    )


def _ranked(values: list[float | None], measure: Measure, places: int = 2) -> list[Cell]:
    """Make a column with its best places marked. Values that print alike tie, and the last is unmarked."""
    shown = {round(value, measure.digits) for value in values if value is not None}
    best = sorted(shown, reverse=measure.higher_is_better)[:-1][:places]
    place = {value: index for index, value in enumerate(best, 1)}
    return [
        Cell(
            number(value, measure),
            value,
            place=0 if value is None else place.get(round(value, measure.digits), 0),
        )
        for value in values
    ]


def _change(report: Report, entry: Entry, other: Entry, measure: Measure) -> Cell:
    csv_row = difference_row(report, entry, other, measure)
    cell = Cell(number(csv_row["difference"], measure, signed=True), csv_row["difference"])
    if not csv_row["verdict"]:
        return cell
    bounds = _bounds((csv_row["low"], csv_row["high"]), measure, signed=True)
    return cell._replace(interval=bounds, sign=_SIGNS[csv_row["verdict"]])


def _bounds(interval: tuple[float, float] | None, measure: Measure, signed: bool = False) -> str:
    return "[{}, {}]".format(*(number(bound, measure, signed) for bound in interval)) if interval else ""


def _on_intervals(report: Report) -> str:
    known = any(entry.tracker.intervals for entry in report.entries)
    return "Brackets are 95% intervals." if known else "Too few sequences for intervals."
