"""Tables and sentences for LaTeX. They need booktabs and no other package."""

import itertools
import re
import unicodedata

from .style import Entry
from .tables import Cell, Row, Table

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
_NAME, _COLUMN, _PAGE = 40, 56, 116
"""How many characters of a small table fit in a name's line, across one column, and across two."""
_ROWS = 50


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


def latex_table(table: Table, dataset: str) -> str:
    """Format a table as a float. It spans two columns if it must, and is cut up if it exceeds a page."""
    longest = max(_width(_label(label)) for label in [table.header[0], *table.labels])
    first = min(longest, _NAME) + 2
    widths = [
        2 + max(_width(heading), *(len(c.text) + 3 * len(c.sign) + 0.7 * len(c.interval) for c in column))
        for heading, column in zip(table.header[1:], table.columns)
    ]
    across: list[list[int]] = [[]]
    for index, width in enumerate(widths):
        if across[-1] and first + sum(widths[i] for i in across[-1]) + width > _PAGE:
            across.append([])
        across[-1].append(index)
    rows = table.rows
    parts = [
        _tabular(table.header, rows[top : top + _ROWS], columns, wrap=longest > _NAME)
        for top in range(0, len(rows), _ROWS)
        for columns in across
    ]
    kind, stacked = "table" if first + sum(widths) <= _COLUMN else "table*", max(1, _ROWS // (len(rows) + 3))
    key = "-".join(re.findall(r"[a-z0-9]+", f"{dataset} {table.name}".lower()))
    caption = rf"\caption{{{escape(table.caption)}}}\label{{tab:{key}}}"
    lines = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, len(parts), stacked):
        lines += [
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            rf"\caption{{Table~\ref{{tab:{key}}}, continued.}}" if start else caption,
            r"\smallskip\small\setlength{\tabcolsep}{4pt}",
            "\n\\par\\medskip\n".join(parts[start : start + stacked]),
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _tabular(header: list[str], rows: list[Row], columns: list[int], wrap: bool) -> str:
    texts = [[escape(header[0]), *(escape(header[index + 1]) for index in columns)]]
    for label, cells in rows:
        name = escape(_label(label))
        name = rf"\textbf{{{name}}}" if isinstance(label, Entry) and label.highlighted else name
        name = r"\raggedright " + name.replace(",", r",\allowbreak{}") if wrap else name
        texts.append([name, *(_cell(cells[index]) for index in columns)])
    top, *body = (" & ".join(row) + r" \\" for row in texts)
    opening = rf"\begin{{tabular}}{{{'p{18em}' if wrap else 'l'}{'r' * len(columns)}}}"
    return "\n".join([opening, r"\toprule", top, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _cell(cell: Cell) -> str:
    text = ("{}", r"\textbf{{{}}}", r"\underline{{{}}}")[cell.place].format(escape(cell.text))
    interval = cell.interval and rf"{{\scriptsize {cell.interval.replace('−', '$-$')}}}"
    return " ".join(filter(None, [text, interval, escape(cell.sign)]))


def _label(label: Entry | str) -> str:
    return label if isinstance(label, str) else label.label


def _width(text: str) -> float:
    """Estimate the text's width, in widths of a digit."""
    return sum(9 if not _spell(c) else 1.5 if c.isupper() or c in "mw<>=+%&#" else 0.95 for c in text)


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
