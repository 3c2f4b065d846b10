"""Tables and sentences for LaTeX. They need booktabs and no other package."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from .style import FOOTNOTE_MARKS, Appearance
from .tables import Cell, Table

# pylatexenc's table is larger, but its commands need further packages and font encodings (\CYRZH, \k, \dh),
# so a name could keep a paper from compiling. These work in plain LaTeX.
_COMMANDS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{
        character: "{" + character + "}" for character in "[]*"
    },  # or a row's end would take them as arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "—": "---",
    "−": "$-$",
    "×": r"$\times$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "†": r"$^\dagger$",
    **{mark: rf"\textsuperscript{{{unicodedata.normalize('NFKC', mark)}}}" for mark in FOOTNOTE_MARKS},
    **{sign: f"$_{{{digit}}}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{sign: f"$^{{{digit}}}$" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    "‡": r"$^\ddagger$",
    "✓": r"$\surd$",
    "✔": r"$\surd$",
    "✗": r"$\times$",
    "✘": r"$\times$",
    "∼": r"$\sim$",
    "“": "{``}",
    "”": "{''}",
    "‘": "{`}",
    "±": r"$\pm$",
    "’": "'",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
    "≈": r"$\approx$",
    **{letter: f"\\{name}{{}}" for letter, name in zip("ßæÆøØłŁœŒı", "ss ae AE o O l L oe OE i".split())},  # noqa: SIM905
    **{
        letter: "$\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{letter: "$\\" + unicodedata.name(letter).split()[-1].title() + "$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc")
)
_WIDTHS = {
    character: ems
    for characters, ems in {
        " !',.:;[]il|": 0.3,
        "()-Ifjrst": 0.4,
        "cez": 0.45,
        "0123456789$*/?Jago{}–↑↓†‡₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹": 0.5,
        "Sbdhknpquvxy": 0.56,
        "EFLPZ": 0.68,
        "ABCDGHKNOQRTUVXYw+<=>@&−×≈±": 0.78,
    }.items()
    for character in characters
}
"""Characters' widths in Computer Modern, which is wider than Times. The rest count as one em."""
_BOLD, _CITATION = 1.16, 2.6
_WRAPPED = 17
"""The width in ems at which a column's text is wrapped."""
_ROWS = 40


class _Setting(NamedTuple):
    """A way to set a table. Lengths are in points, for the article class, which is narrower than CVPR's."""

    environment: str
    room: float
    font: str
    em: float
    padding: float

    def holds(self, widths: list[float]) -> bool:
        return sum(widths) * self.em + 2 * self.padding * (len(widths) - 1) <= self.room


_SETTINGS = (
    _Setting("table", 229, "small", 9.25, 4),
    _Setting("table", 229, "footnotesize", 8.5, 3),
    _Setting("table*", 469, "small", 9.25, 4),
    _Setting("table*", 469, "footnotesize", 8.5, 3),
    _Setting("table*", 469, "scriptsize", 8, 2),
)
"""A table takes the first that holds it. If none does, it is cut up."""
_IN_PARTS = _SETTINGS[3]


def escape(text: str) -> str:
    """Make text print as itself. pdflatex has no glyphs for other scripts, and prints their code points."""
    parts = []
    for known, group in itertools.groupby(unicodedata.normalize("NFC", text), lambda c: bool(_spell(c))):
        run = "".join(group)
        if known:
            doubled = (
                a == b and a in "-'," for a, b in zip(run, run[1:] + " ")
            )  # they would form a ligature
            parts += [_spell(character) + ("{}" if apart else "") for character, apart in zip(run, doubled)]
        else:
            codes = " ".join(f"U+{ord(character):04X}" for character in run)
            parts.append(rf"\ifdefined\Umathchar{{}}{run}\else{{[}}{codes}{{]}}\fi{{}}")
    return "".join(parts)


def latex_table(table: Table, dataset: str = "") -> str:
    """Format a table as a float. It spans two columns if it must, and is cut up if it exceeds a page."""
    first, *widths = natural = _column_widths(table)
    setting = next((one for one in _SETTINGS if one.holds(natural)), _IN_PARTS)
    across: list[list[int]] = [[]]
    for group in _groups(table):
        whole = setting.holds([first, *(widths[index] for index in group)])
        for piece in [group] if whole else ([index] for index in group):
            if across[-1] and not setting.holds([first, *(widths[index] for index in across[-1] + piece)]):
                across.append([])
            across[-1] += piece
    heights = _heights(table)
    pages = [
        [row for row, _ in rows]
        for _, rows in itertools.groupby(enumerate(itertools.accumulate(heights)), lambda x: x[1] // _ROWS)
    ]
    parts = [_tabular(table, rows, columns, natural) for rows in pages for columns in across]
    stacked = max(1, _ROWS // (sum(heights) + len(table.footer) + 4))
    key = "-".join(re.findall(r"[a-z0-9]+", f"{dataset} {table.name}".lower()))
    caption = rf"\caption{{{_breakable(table.caption, 30)}}}\label{{tab:{key}}}"
    lines = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, len(parts), stacked):
        lines += [
            rf"\begin{{{setting.environment}}}[tp]",
            r"\centering",
            rf"\caption{{Table~\ref{{tab:{key}}}, continued.}}" if start else caption,
            rf"\smallskip\{setting.font}\setlength{{\tabcolsep}}{{{setting.padding}pt}}",
            "\n\\par\\medskip\n".join(parts[start : start + stacked]),
            rf"\end{{{setting.environment}}}",
        ]
    return "\n".join(lines) + "\n"


def _tabular(table: Table, rows: list[int], columns: list[int], widths: list[float]) -> str:
    wrapped = [widths[index] >= _WRAPPED for index in (0, *(column + 1 for column in columns))]

    def line(label: str, cells: list[str]) -> str:
        texts = (
            rf"\parbox[t]{{{_WRAPPED}em}}{{\raggedright {text}\strut}}" if wrap else text
            for text, wrap in zip([label, *cells], wrapped)
        )
        return " & ".join(texts) + r" \\"

    spell = [_breakable if wrap else escape for wrap in wrapped]
    kinds = "".join("l" if _is_text(table.columns[index]) else "r" for index in columns)
    lines = [rf"\begin{{tabular}}{{@{{}}l{kinds}@{{}}}}", r"\toprule", *_spans(table, columns)]
    headings = [write(table.header[index + 1]) for write, index in zip(spell[1:], columns)]
    lines += [line(escape(table.header[0]), headings), r"\midrule"]
    for row in rows:
        if row in table.sections and row != rows[0]:
            lines.append(r"\midrule")
        if title := table.sections.get(row):
            lines.append(rf"\multicolumn{{{len(columns) + 1}}}{{@{{}}l}}{{\textit{{{escape(title)}}}}} \\")
        name = spell[0](_label(table.labels[row]))
        name = rf"\textbf{{{name}}}" if _is_bold(table.labels[row]) else name
        name += rf"~\cite{{{table.citations[row]}}}" if row in table.citations else ""
        lines.append(
            line(name, [_cell(table.columns[i][row], write) for write, i in zip(spell[1:], columns)])
        )
    if table.footer:
        lines.append(r"\midrule")
    lines += [line(escape(label), [escape(texts[i]) for i in columns]) for label, texts in table.footer]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _spans(table: Table, columns: list[int]) -> list[str]:
    """The row of the column groups' titles, and the rules under them."""
    titles, cells, rules, start = table.titles, [""], "", 2
    for title, members in itertools.groupby(titles[index] for index in columns):
        size = len(list(members))
        cells.append(rf"\multicolumn{{{size}}}{{c}}{{{escape(title)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + size - 1}}}" if title else ""
        start += size
    return [" & ".join(cells) + r" \\", rules] if rules else []


def _cell(cell: Cell, spell: Callable[[str], str]) -> str:
    text = ("{}", r"\textbf{{{}}}", r"\underline{{{}}}")[cell.place].format(spell(cell.text))
    if cell.mark:  # it takes no room, so that the digits stay aligned
        text += rf"\rlap{{\textsuperscript{{{cell.mark}}}}}"
    interval = cell.interval and rf"{{\scriptsize {cell.interval.replace('−', '$-$')}}}"
    return " ".join(filter(None, [text, interval, escape(cell.sign)]))


def _breakable(text: str, longest: int = 12) -> str:
    """Escape text, and let a long word break after its punctuation, or anywhere if it has none."""
    pieces = rf"[^,_/=]{{1,{longest}}}[,_/=]*|[,_/=]+"
    return " ".join(
        r"\hfil\penalty0\hfilneg{}".join(map(escape, re.findall(pieces, word) if word[longest:] else [word]))
        for word in text.split()
    )


def _groups(table: Table) -> list[list[int]]:
    """The columns that should stay together."""
    titles = table.titles
    groups = itertools.groupby(range(len(titles)), lambda index: titles[index] or index)
    return [list(members) for _, members in groups]


def _column_widths(table: Table) -> list[float]:
    """Estimate the width in ems of the labels' column and of each other one."""
    names = [_label_width(table, row) for row in range(len(table.labels))]
    widths = [max(*names, *(_width(text) for text in [table.header[0], *dict(table.footer)]))]
    for index, column in enumerate(table.columns):
        texts = [table.header[index + 1], *(texts[index] for _, texts in table.footer)]
        widths.append(max(*map(_width, texts), *map(_cell_width, column)))
    widths = [min(width, _WRAPPED) for width in widths]
    for group in _groups(table):
        last = group[-1] + 1
        lacking = _width(table.titles[group[0]]) + 0.5 - sum(widths[index + 1] for index in group)
        widths[last] += max(lacking, 0)
    return widths


def _heights(table: Table) -> list[int]:
    """Estimate the lines that each row takes, with the title of the section that it begins."""
    return [
        math.ceil(max(_label_width(table, row), *map(_cell_width, cells)) / _WRAPPED)
        + (row in table.sections)
        for row, (_, cells) in enumerate(table.rows)
    ]


def _label_width(table: Table, row: int) -> float:
    label = table.labels[row]
    keys = table.citations[row].count(",") + 1 if row in table.citations else 0
    return _width(_label(label)) * (_BOLD if _is_bold(label) else 1) + _CITATION * keys


def _cell_width(cell: Cell) -> float:
    text = _width(cell.text) * (_BOLD if cell.place == 1 else 1)
    return text + sum(0.4 + _width(part) for part in (cell.interval, cell.sign) if part)


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, 1) if _spell(character) else 5 for character in text)


def _is_text(column: list[Cell]) -> bool:
    return all(cell.value is None for cell in column) and any(cell.text[1:] for cell in column)


def _is_bold(label: Appearance | str) -> bool:
    return isinstance(label, Appearance) and label.highlighted


def _label(label: Appearance | str) -> str:
    return label if isinstance(label, str) else label.label


def _spell(character: str) -> str:
    """The character's LaTeX, which is empty if pdflatex cannot print it."""
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isascii() or character.isspace():
        return character if character.isprintable() else " "
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    return ""
