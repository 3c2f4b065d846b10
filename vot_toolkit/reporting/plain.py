"""Tables as Markdown, and numbers as CSV."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from .exports import csv_text
from .style import Entry, Report, protocol_name
from .tables import Cell, CsvRow, Table


def markdown_table(table: Table) -> str:
    rows = [list(map(_escape, table.header)), [":--", *["--:"] * len(table.columns)]]
    for label, cells in table.rows:
        name = _escape(label if isinstance(label, str) else label.label)
        rows.append(
            [f"**{name}**" if isinstance(label, Entry) and label.highlighted else name, *map(_cell, cells)]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_escape(table.caption)}\n"


def csv_table(report: Report, rows: Iterable[CsvRow]) -> str:
    """Format rows as CSV. Each ends with what it was measured on, so that several files can be joined."""
    comparison, csv_rows = report.comparison, list(rows)
    source = {
        "dataset": comparison.dataset.name,
        "selection": comparison.dataset.extent,
        "protocol": protocol_name(comparison.protocol, comparison.realtime),
        "convention": comparison.convention,
    }
    keys = list(dict.fromkeys(key for csv_row in csv_rows for key in csv_row))
    ending = [csv_text(text) for text in source.values()]
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    marked = "tracker" in keys and any(entry.tracker.uses_ground_truth for entry in report.entries)
    writer.writerow([*keys, *(["uses_ground_truth"] if marked else []), *source])
    for csv_row in csv_rows:
        mark = [int(csv_row["tracker"].tracker.uses_ground_truth)] if marked else []
        writer.writerow([*(_field(csv_row.get(key)) for key in keys), *mark, *ending])
    return file.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, float):
        return "" if value != value else f"{value:.6g}"
    if isinstance(value, Entry):
        return csv_text(value.label[:-1] if value.tracker.uses_ground_truth else value.label)
    return csv_text(value) if isinstance(value, str) else value


def _cell(cell: Cell) -> str:
    text = ("{}", "**{}**", "<ins>{}</ins>")[cell.place].format(cell.text)
    return " ".join(filter(None, [text, cell.interval, cell.sign]))


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", " ".join(text.split()))
