"""Tables as Markdown, and numbers as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from ..analysis import Comparison
from .exports import csv_text
from .style import TRUTH_MARK, Appearance, Report, protocol_name
from .tables import Cell, CsvRow, Table


def markdown_table(table: Table) -> str:
    """Markdown has one header row, so a column group's title stands before each of its headings."""
    header = [table.header[0], *(f"{title} {text}" for title, text in zip(table.titles, table.header[1:]))]
    rows = [list(map(_escape, header)), [":--", *["--:"] * len(table.columns)]]
    for index, (label, cells) in enumerate(table.rows):
        if title := table.sections.get(index):
            rows.append([f"*{_escape(title)}*", *[""] * len(cells)])
        name = _escape(label if isinstance(label, str) else label.label)
        bold = isinstance(label, Appearance) and label.highlighted
        rows.append([f"**{name}**" if bold else name, *map(_cell, cells)])
    rows += [[label, *texts] for label, texts in table.footer]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_escape(table.caption)}\n"


def csv_table(report: Report | None, rows: Iterable[CsvRow]) -> str:
    """Format rows as CSV. Each ends with what the report was measured on, so that files can be joined."""
    csv_rows, source = list(rows), _source(report.comparison) if report else {}
    keys = list(dict.fromkeys(key for csv_row in csv_rows for key in csv_row))
    ending = [csv_text(text) for text in source.values()]
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    shown = report.entries if report else [csv_row["tracker"] for csv_row in csv_rows]
    marked = "tracker" in keys and any(TRUTH_MARK in one.marks for one in shown)
    writer.writerow([*map(csv_text, keys), *(["uses_ground_truth"] if marked else []), *source])
    for csv_row in csv_rows:
        mark = [int(TRUTH_MARK in csv_row["tracker"].marks)] if marked else []
        writer.writerow([*(_field(csv_row.get(key)) for key in keys), *mark, *ending])
    return file.getvalue()


def _source(comparison: Comparison) -> dict[str, str]:
    return {
        "dataset": comparison.dataset.name,
        "selection": comparison.dataset.extent,
        "protocol": protocol_name(comparison.protocol, comparison.realtime),
        **({"rate": comparison.rate} if comparison.rate else {}),
        "convention": comparison.convention,
    }


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return "" if value != value else f"{value:.6g}"
    if isinstance(value, Appearance):
        return csv_text(value.label.removesuffix(value.marks))
    return csv_text(value) if isinstance(value, str) else value


def _cell(cell: Cell) -> str:
    text = ("{}", "**{}**", "<ins>{}</ins>")[cell.place].format(_escape(cell.text)) + _escape(cell.mark)
    return " ".join(filter(None, [text, cell.interval, cell.sign]))


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", " ".join(text.split()))
