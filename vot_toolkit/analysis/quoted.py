"""Reading a spreadsheet of figures that were not computed here: other papers', or a benchmark server's."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, refuse
from ..regions import read_text
from .columns import ScoreColumn, ScoreColumns, is_measure, plain

MAX_BYTES, MAX_COLUMNS = 1 << 20, 200
_TRACKER, _LIKE_TRACKER = ("tracker", "trackers", "trackername"), ("method", "methods", "model", "name")
_MOST_FAILURES = 5
"""A rate of more failures than this in 100 frames was multiplied by 100, as the percentages beside it."""
_CITATION = ("cite", "citation", "citekey", "citationkey", "bibkey", "bibtex", "bibtexkey", "key")
_GROUP = ("group",)
_BLANK = re.compile(r"[-–—−/?]*|#?n/?a|n\.a\.|nan|none|null", re.I)
_SCORE = re.compile(r"[*']*\+?((?:\d*[.,]?\d+|\d+\.)(?:[eE][-+]?\d\d?)?)\s*(%?)[*†‡]*")
_QUANTITY = re.compile(
    r"[~≈']?\s*([-+]?\d*[.,]?\d+|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3})+)\s*([a-zA-Z]*)"
)
_KEYS = re.compile(r"(?:~?\\cite[a-z]*\{)?([\w:./+-]+(?:, *[\w:./+-]+)*)\}?", re.A)
_PREFIXES = {"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "B": 1e9, "T": 1e12}

Column = ScoreColumn | str
"""A benchmark's measure, or the heading of any other column, such as Venue or GFLOPs."""


@dataclass
class QuotedRow:
    scores: dict[ScoreColumn, float] = field(default_factory=dict)
    """Shares are fractions here, however they were typed."""
    texts: dict[str, str] = field(default_factory=dict)
    citation: str = ""
    group: str = ""


@dataclass
class Quoted:
    columns: list[Column] = field(default_factory=list)
    rows: dict[str, QuotedRow] = field(default_factory=dict)
    """The rows by the tracker's name as it was typed."""

    def numbers(self, heading: str) -> dict[str, float]:
        """The values in a column of quantities, by tracker. Mixed prefixes (92M, 1.2B) are multiplied out."""
        texts = {name: row.texts[heading] for name, row in self.rows.items() if heading in row.texts}
        parts = {}
        for name, text in texts.items():
            if not (match := _QUANTITY.fullmatch(text)):
                raise InputError(f"The {heading} of {name} is '{text}', which is not a number.")
            if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits := match[1]):
                raise InputError(
                    f"The {heading} of {name}, '{text}', is ambiguous. Write it without a comma."
                )
            decimal_comma = digits.count(",") == 1 and "." not in digits
            parts[name] = float(digits.replace(",", "." if decimal_comma else "")), match[2]
        units = {unit for _, unit in parts.values()}
        if len(units) > 1 and not units <= _PREFIXES.keys():
            raise InputError(f"The column {heading} mixes units. Give all its values in one.")
        return {name: x * _PREFIXES[unit] if len(units) > 1 else x for name, (x, unit) in parts.items()}


class _Typed(NamedTuple):
    """A score as it stands in the file."""

    line: int
    text: str
    value: float
    percent_sign: bool


def read_quoted(path: Path, known: ScoreColumns) -> Quoted:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is not read in this form. Save it as CSV.")
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large: the limit for quoted figures is {MAX_BYTES >> 20} MiB.")
    text = read_text(path)
    try:
        return parse_quoted(text, known)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_quoted(text: str, known: ScoreColumns) -> Quoted:
    if "\0" in text or "\ufffd" in text:
        raise InputError("This is not UTF-8 text. Save it as CSV UTF-8.")
    headings, names, lines = _split(text, known)
    columns = {place: known.find(h) or h for place, h in enumerate(headings) if h and place != names}
    # Such a column is the sign of benchmarks' names that are centred over their measures, as in print.
    if bare := [column for column in columns.values() if isinstance(column, str) and is_measure(column)]:
        raise InputError(
            f"The column '{bare[0]}' names no benchmark. Write one before it, as in 'LaSOT AUC', "
            "or in a row above, over the first of its measures."
        )
    for column in columns.values():
        if isinstance(column, str):
            known.refuse_misspelt(column)
    if twice := [column for column, count in Counter(columns.values()).items() if count > 1]:
        raise InputError(f"Two columns are '{twice[0]}'. Keep one.")
    quoted = Quoted([one for one in columns.values() if plain(str(one)) not in _CITATION + _GROUP])
    typed: dict[ScoreColumn, dict[str, _Typed]] = {}
    for line, cells in lines.items():
        name = cells[names]
        filled = {place: cell for place, cell in enumerate(cells) if place != names and not _is_blank(cell)}
        if not filled and _is_blank(name):
            continue
        if not name or name in quoted.rows:
            raise InputError(f"Line {line} " + (f"repeats '{name}'." if name else "names no tracker."))
        row = quoted.rows[name] = QuotedRow()
        for place, cell in filled.items():
            if place not in columns:
                raise InputError(f"Line {line} has '{cell}' in a column without a heading.")
            if isinstance(column := columns[place], ScoreColumn):
                typed.setdefault(column, {})[name] = _typed(line, cell, column)
            elif plain(column) in _CITATION:
                row.citation = _citation(line, cell)
            elif plain(column) in _GROUP:
                row.group = cell
            else:
                row.texts[column] = cell
    in_percent = any(one.value > 1 for c, own in typed.items() if c.measure.share for one in own.values())
    for column, own in typed.items():
        heading = next(headings[place] for place in columns if columns[place] == column)
        for name, value in zip(own, _values(list(own.values()), column, heading, in_percent)):
            quoted.rows[name].scores[column] = value
    # A row with nothing but its first cell is a title or a remark.
    quoted.rows = {name: row for name, row in quoted.rows.items() if row != QuotedRow()}
    return quoted


def _split(text: str, known: ScoreColumns) -> tuple[list[str], int, dict[int, list[str]]]:
    """Give the headings, the place of the trackers' names, and the rows below by their line."""
    for delimiter in "\t;,":
        rows = _rows(text, delimiter)
        for index, row in enumerate(rows.values()):
            spelled = [plain(cell) for cell in row if len(cell) < 20]
            words = [w for w in spelled if w in _TRACKER] + [w for w in spelled if w in _LIKE_TRACKER]
            if len(row) < 2 or not words:
                continue
            _rows(text, delimiter, strict=True)  # a quote that is never closed would swallow the rows below
            if (width := max(map(len, rows.values()))) > MAX_COLUMNS:
                raise InputError(f"It has {width} columns, and the limit is {MAX_COLUMNS}.")
            table = [row + [""] * (width - len(row)) for row in rows.values()]
            names = list(map(plain, row)).index(words[0])
            headings, start = _headings(table, index, names, known)
            # A row with too few cells has lost one, and the rest may have moved under the wrong headings.
            needed = max(place for place, heading in enumerate(headings) if heading)
            refuse(
                [
                    f"Line {line} has {len(cells)} cells, and the header has {needed + 1}."
                    for line, cells in list(rows.items())[start:]
                    if 1 < len(cells) <= needed
                ]
            )
            body = list(zip(rows, table))[start:]
            return headings, names, {line: cells for line, cells in body if cells != table[index]}
    raise InputError("It needs a header such as: tracker,LaSOT AUC,GOT-10k AO")


def _rows(text: str, delimiter: str, strict: bool = False) -> dict[int, list[str]]:
    """The cells of each line that is neither empty nor a comment."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    numbered = ((reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader)
    try:
        return {line: row for line, row in numbered if any(row) and not row[0].startswith("# ")}
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: {error}. Check its quotation marks.") from None


def _headings(table: list[list[str]], index: int, names: int, known: ScoreColumns) -> tuple[list[str], int]:
    """The headings and the index of the row after them. Benchmarks may stand in a row above the measures."""
    for top in (index, index - 1) if index else (index,):
        if top + 1 < len(table) and any(known.benchmark(cell) for cell in table[top]):
            upper, lower = table[top : top + 2]
            if top == index and lower[names]:
                break
            headings, title = [], ""
            for place, (above, below) in enumerate(zip(upper, lower)):
                title = (above if below and place != names else "") if above else title
                # The file does not tell where a merged cell ends.
                spanned = not above and title and below and _is_under(title, below, known)
                headings.append(f"{title if spanned else above} {below}".strip())
            return headings, top + 2
    return table[index], index + 1


def _is_under(title: str, heading: str, known: ScoreColumns) -> bool:
    """Whether the heading is one of the measures of the benchmark `title`, and no other column."""
    with suppress(InputError):
        if column := known.find(f"{title} {heading}"):
            return column.measure.key != "fps"
    return is_measure(heading)


def _is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def _citation(line: int, cell: str) -> str:
    if not (match := _KEYS.fullmatch(cell)):
        raise InputError(f"Line {line}: '{cell}' is not a BibTeX key.")
    return match[1].replace(" ", "")


def _typed(line: int, cell: str, column: ScoreColumn) -> _Typed:
    if len(cell) > 30 or not (match := _SCORE.fullmatch(cell)):
        raise InputError(f"Line {line}: '{cell}' under {column} is not a score. Write 57.1, 0.571 or a dash.")
    return _Typed(line, match[1], float(match[1].replace(",", ".")), bool(match[2]))


def _values(cells: list[_Typed], column: ScoreColumn, heading: str, in_percent: bool) -> list[float]:
    """A column's scores, with shares as fractions. `in_percent` tells that some column has percentages."""
    if not column.measure.share:
        if signed := next((cell for cell in cells if cell.percent_sign or "%" in heading), None):
            raise InputError(f"Line {signed.line}: {column} is {column.measure.label}, not a percentage.")
        top = max(cells, key=lambda cell: cell.value)
        if column.measure.key == "failures_per_100" and top.value > _MOST_FAILURES:
            raise InputError(
                f"Line {top.line}: {column} counts failures in 100 frames, and is no percentage. "
                f"Write {top.value / 100:g} for {top.text}."
            )
        return [cell.value for cell in cells]
    if over := next((cell for cell in cells if cell.value > 100), None):
        raise InputError(f"Line {over.line}: {over.text} under {column} is over 100%.")
    large = next((cell for cell in cells if cell.value > 1 or cell.percent_sign), None)
    small = [cell for cell in cells if 0 < cell.value <= 1 and not cell.percent_sign]
    # Beside columns of percentages, 0.401 is the custom for EAO, but 0.9 is as likely to be a percentage.
    coarse = in_percent and not any(re.search(r"[.,]\d\d", cell.text) for cell in small)
    if small and (large or coarse or "%" in heading):
        reason = f"line {large.line} has {large.text}" if large else "the file has percentages"
        raise InputError(
            f"Line {small[0].line}: {small[0].text} under {column} is ambiguous, since {reason}. "
            f"Write {100 * small[0].value:g}% or {small[0].value:g}%, or keep the column to one form."
        )
    return [round(cell.value / 100, 12) if large else cell.value for cell in cells]
