"""What a result file holds, whichever toolkit wrote it. Faults are ValueErrors that do not name the file."""

import re
from contextlib import suppress

import msgspec
import numpy as np

from ..regions import Trajectory
from ..regions.binary import parse_binary
from ..regions.files import decode_text
from ..regions.text import parse_rows, parse_trajectory
from .matlab import parse_mat

ENDINGS = (".txt", ".bin", ".csv", ".mat", ".json")
"""The endings of result files. Where a run has several files, the earliest ending counts."""
_NOT_FINITE = re.compile(r"NaN|-?Infinity")
"""Python's json module writes these, though they are no JSON."""
_JSON_FIRST = re.compile(r"\s*(\{|\[\s*\[)")
_BRACKETS = re.compile(r"^[ \t]*[\[(][ \t]*|[\])],?[ \t]*$", re.M)
_IMAGE_NAME = re.compile(r"^[^,;\s]*?(\d+)\.(jpe?g|png|bmp)\b", re.M | re.I)
_BOX_KEYS = ("res", "boxes", "bboxes", "bbox", "pred_bboxes", "target_bbox", "results", "result")

Content = Trajectory | np.ndarray
"""Regions, or an (N, K) table in which only the start box can tell which columns are the box."""


def parse_result(data: bytes, ending: str, frames: int | None = None) -> Content:
    """Read a file's bytes. `frames` is how many it should have, which tells stray blank lines from frames."""
    if ending == ".bin":
        return parse_binary(data)
    if ending == ".mat":
        return _from_structure(parse_mat(data))
    text = decode_text(data)
    if ending == ".json" or _JSON_FIRST.match(text):  # Anti-UAV's results are JSON in .txt files
        return _from_structure(_load_json(text))
    with suppress(ValueError):
        return parse_trajectory(text, frames)
    text = _IMAGE_NAME.sub(r"\1", _BRACKETS.sub("", text))  # an image's name gives the frame's number
    try:
        return parse_trajectory(text, frames)
    except ValueError as error:
        try:
            values, counts = parse_rows(text, skip_blank=True)
        except ValueError:
            raise error from None
        lacks_lines = len(counts) != frames and "\n\n" in text.strip()
        if lacks_lines or counts.min(initial=4) < 4 or len(set(counts.tolist())) != 1:
            raise
        return values.reshape(len(counts), -1)


def runs_by_key(data: bytes) -> list[str]:
    """The keys under which a JSON file holds runs."""
    document, keys = _load_json(decode_text(data)), []
    for key, value in document.items() if isinstance(document, dict) else ():
        with suppress(ValueError):
            if not (isinstance(value, dict) and "gt_rect" in value) and len(_from_structure(value)) > 1:
                keys.append(key)
    return keys


def _load_json(text: str) -> object:
    try:
        return msgspec.json.decode(_NOT_FINITE.sub("null", text))
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"this is not JSON ({error})") from None


def _from_structure(value: object) -> Content:
    """The boxes in the OTB toolkits' structure: one run, with the rows under `res`; or the rows alone."""
    while isinstance(value, dict) or _holds_runs(value):
        if isinstance(value, list):
            if len(value) > 1:
                raise ValueError(f"it holds {len(value)} runs, as TRE and SRE do, but one pass (OPE) has one")
            value = value[0]
        elif isinstance(value, dict):
            kind = value.get("type", value.get("resType"))
            if isinstance(kind, str) and kind.strip().lower() not in ("rect", ""):
                raise ValueError(f"its results have the type '{kind[:20]}'; convert them to the type 'rect'")
            keys = [key for key in _BOX_KEYS if key in value][:1] or list(value)
            if len(keys) != 1:
                raise ValueError("it has no boxes under 'res'")
            value = value[keys[0]]
    if isinstance(value, list):
        value = [[None] * 4 if row is None or (isinstance(row, list) and not row) else row for row in value]
    try:
        with np.errstate(invalid="ignore"):
            table = np.array(value, float, ndmin=2)
    except (ValueError, TypeError, OverflowError):
        table = np.zeros((0, 0))
    if table.ndim != 2 or table.shape[1] < 4 or not len(table):
        raise ValueError("its boxes are not rows of at least 4 numbers")
    try:
        return Trajectory.from_rows(table.flatten(), np.full(len(table), table.shape[1]), {})
    except ValueError:
        return table


def _holds_runs(value: object) -> bool:
    """Whether it is a list of structures, each perhaps in a list of its own, as MATLAB's cells have them."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) or (isinstance(first, list) and bool(first) and isinstance(first[0], dict))
