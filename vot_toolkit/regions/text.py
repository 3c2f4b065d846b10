"""Rows of numbers as people and programs write them. Errors are ValueErrors that name the line."""

import csv
import re
from contextlib import suppress

import numpy as np

from .plain import Rows, parse_plain
from .shapes import Mask
from .trajectory import Kind, Trajectory

_PADDING = " \t\n,;"
_NUMBER_FIRST = re.compile(
    r"""[\s"']*(m?[-+]?[\d.]+(e[-+]?\d+)?|[-+]?nan|[-+]?inf)(["',;]|\s*$|\s+[-+\d.n])""", re.I
)
_NUMBERS_LAST = re.compile(r"([,;\t] ?-?\d+(\.\d+)?){3}\s*$")
"""A row whose first cell is spoilt is no header."""
_NOT_XYWH = re.compile(
    r"\b(x_?2|x_?max|right)\b|^\W*(y|top|w|width|h|height|c_?x|x_?c|cent(er|re)_?x)\b", re.I
)
_THOUSANDS = re.compile(r"-?[1-9]\d?[.,]\d{3}")
_MASK_FIRST = re.compile(r"\s*m[-\d]")


def parse_rows(text: str, skip_blank: bool = False) -> Rows:
    body, _, first_line = _split_header(text)
    return _parse(body, first_line, skip_blank)


def parse_trajectory(text: str, frames: int | None = None) -> Trajectory:
    """A blank line may stand for a frame, so it is passed over only if the others are as many as `frames`."""
    body, header, first_line = _split_header(text)
    if frames is not None and body.count("\n") >= frames:
        filled = [line for line in body.split("\n") if line.strip(_PADDING)]
        body = "\n".join(filled) if len(filled) == frames else body
    masks: dict[int, Mask] = {}
    if "m" in body:
        lines = body.split("\n")
        marked = [frame for frame, line in enumerate(lines) if _MASK_FIRST.match(line)]
        # Masks and the other lines are parsed apart, so that each kind can take its own quick way.
        only_masks = ["0"] * len(lines)
        for frame in marked:
            only_masks[frame], lines[frame] = lines[frame].replace("m", "", 1), "0"
        masks = _masks(*_parse("\n".join(only_masks), first_line), marked, first_line)
        values, counts = _parse("\n".join(lines), first_line)
    else:
        values, counts = _parse(body, first_line)
    if header and (counts == 4).any() and len(re.split(r"[,;\s]+", header)) == 4 and _NOT_XYWH.search(header):
        raise ValueError(f"the header is '{header}', but boxes must be given as x, y, width, height")
    return Trajectory.from_rows(values, counts, masks)


def format_trajectory(trajectory: Trajectory) -> str:
    """The VOT text form. Numbers keep every digit, so that a stored run scores as it ran."""
    lines = []
    for frame, (kind, box) in enumerate(zip(trajectory.kinds.tolist(), trajectory.boxes.tolist())):
        if kind == Kind.BOX:
            lines.append(",".join(map(repr, box)))
        elif kind == Kind.MASK:
            mask = trajectory.masks[frame]
            lines.append("m" + ",".join(map(str, [*mask.patch, *mask.lengths.tolist()])))
        elif kind == Kind.POLYGON:
            lines.append(",".join(map(repr, trajectory.corners(frame).ravel().tolist())))
        else:
            lines.append(str(kind))
    return "".join(line + "\n" for line in lines)


def _split_header(text: str) -> tuple[str, str, int]:
    """The data rows, the last line of text above them, and the line number of the first."""
    text, header = text.rstrip(_PADDING), ""
    if text[:1].isdigit() and _NUMBER_FIRST.match(text):
        return text, header, 1
    for index, line in enumerate(re.finditer(r"^.*$", text, re.M)):
        if _NUMBER_FIRST.match(line[0]) or _NUMBERS_LAST.search(line[0]):
            return text[line.start() :], header, index + 1
        header = line[0].strip(_PADDING) or header
    return text, "", 1


def _parse(body: str, first_line: int, skip_blank: bool = False) -> Rows:
    if plain := parse_plain(body) or parse_plain(_without_line_padding(body)):
        return plain
    lines = enumerate(body.split("\n") if body else [], first_line)
    rows = [_parse_line(line, number) for number, line in lines if not skip_blank or line.strip(_PADDING)]
    _refuse_thousands(body)
    return np.array([value for row in rows for value in row], float), np.array(list(map(len, rows)), int)


def _refuse_thousands(body: str) -> None:
    """Beside whole numbers such as 567, marks that all look like 1,234 may set off thousands."""
    if not re.search(r'[;"]|[^,]\t', body):
        return
    fields = [field for line in body.split("\n") for field in _fields(line.rstrip(_PADDING).lstrip())]
    marked = [field for field in fields if "," in field or "." in field]
    if marked and all(map(_THOUSANDS.fullmatch, marked)) and any(len(field) == 3 for field in fields):
        raise ValueError(f"{marked[0]} may be a decimal or thousands. Save it without thousands separators")


def _without_line_padding(body: str) -> str:
    for padding in " \t,":
        body = body.replace(f"{padding}\n", "\n")
    return body


def _fields(row: str) -> list[str]:
    """Beside semicolons or tabs, or within quotes, a comma is a decimal comma."""
    separator = ";" if ";" in row else "\t" if re.search(r"[^,]\t", row) else "," if "," in row else None
    quoted = separator is not None and '"' in row
    fields = next(csv.reader([row], delimiter=separator or ",")) if quoted else row.split(separator)
    return [field.strip(' "') for field in fields]


def _parse_line(line: str, number: int) -> list[float]:
    row = line.rstrip(_PADDING).lstrip()
    with suppress(ValueError, csv.Error):
        if row and "_" not in row:
            return [float(field.replace(",", ".")) for field in _fields(row)]
    found = f"holds {row[:60]!r}" if row else "is blank"
    raise ValueError(f"line {number} {found}, where numbers with one kind of separator were expected")


def _masks(values: np.ndarray, counts: np.ndarray, frames: list[int], first_line: int) -> dict[int, Mask]:
    """The masks that the rows of these frames spell."""
    with np.errstate(invalid="ignore"):
        numbers = values.astype(np.int32)
    whole = numbers == values
    sound = whole.all()
    stops, masks = counts.cumsum().tolist(), {}
    for frame, count in zip(frames, counts[frames].tolist()):
        row = slice(stops[frame] - count, stops[frame])
        try:
            if count < 4 or not (sound or whole[row].all()):
                raise ValueError(
                    "a mask is 'm' and whole numbers below 2³¹: x, y, width, height, run lengths"
                )
            x, y, width, height = numbers[row][:4].tolist()
            masks[frame] = Mask((x, y, width, height), numbers[row][4:])
        except ValueError as error:
            raise ValueError(f"line {first_line + frame}: {error}") from None
    return masks
