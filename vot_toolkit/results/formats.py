"""What a result file holds, whichever toolkit wrote it. Faults are ValueErrors that do not name the file."""

import io
import struct
import warnings
import zlib

import msgspec
import numpy as np

from ..regions import Trajectory
from ..regions.binary import parse_binary
from ..regions.files import decode_text
from ..regions.text import parse_rows, parse_trajectory

ENDINGS = (".txt", ".bin", ".csv", ".mat", ".json")
"""The endings of result files. Where a run has several files, the earliest ending counts."""
MAX_MAT_BYTES = 64 << 20
"""The most that a `.mat` file may unpack to."""
_MAT_HEADER, _MAT_COMPRESSED = 128, 15
_BOX_KEYS = ("res", "boxes", "bboxes", "bbox", "pred_bboxes", "target_bbox", "results", "result")

Content = Trajectory | np.ndarray
"""Regions, or an (N, K) table in which only the start box can tell which columns are the box."""


def parse_result(data: bytes, ending: str, frames: int | None = None) -> Content:
    """Read a file's bytes. `frames` is how many it should have, which tells stray blank lines from frames."""
    if ending == ".bin":
        return parse_binary(data)
    if ending == ".mat":
        return _from_structure(_load_mat(data))
    text = decode_text(data)
    if ending == ".json":
        return _from_structure(_load_json(text))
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


def _load_json(text: str) -> object:
    try:
        return msgspec.json.decode(text.replace("NaN", "null"))  # Python's json writes NaN, which is no JSON
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"this is not JSON ({error})") from None


def _load_mat(data: bytes) -> object:
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise ValueError("this is MATLAB's format 7.3; save it again with the option '-v7'")
    if _unpacked_size(data) > MAX_MAT_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_MAT_BYTES >> 20} MB")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            variables = loadmat(io.BytesIO(data), simplify_cells=True)
    except Exception as error:  # SciPy raises a dozen kinds for a damaged file
        raise ValueError(f"this is no readable .mat file ({error})") from None
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _unpacked_size(data: bytes) -> int:
    """The bytes of a `.mat` file's variables, counted only until they pass the limit."""
    layout = ">II" if data[_MAT_HEADER - 2 : _MAT_HEADER] == b"MI" else "<II"
    position, size = _MAT_HEADER, len(data)
    while position + 8 <= len(data) and size <= MAX_MAT_BYTES:
        kind, length = struct.unpack_from(layout, data, position)
        position += 8 + length
        if kind == _MAT_COMPRESSED:
            try:
                size += len(
                    zlib.decompressobj().decompress(data[position - length : position], MAX_MAT_BYTES)
                )
            except zlib.error as error:
                raise ValueError(f"this is no readable .mat file ({error})") from None
    return size


def _from_structure(value: object) -> Content:
    """The boxes in the OTB toolkits' structure: one run, with the rows under `res`; or the rows alone."""
    while isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict)):
        if isinstance(value, list):
            if len(value) > 1:
                raise ValueError(f"it holds {len(value)} runs, as TRE and SRE do, but one pass (OPE) has one")
            value = value[0]
            continue
        if (kind := str(value.get("type", value.get("resType", "rect")))) != "rect":
            raise ValueError(
                f"its results have the type '{kind[:20]}'; convert them to boxes, the type 'rect'"
            )
        keys = [key for key in _BOX_KEYS if key in value] or list(value)[:2]
        if not keys or (len(keys) > 1 and keys[0] not in _BOX_KEYS):
            raise ValueError("it has no boxes under 'res'")
        value = value[keys[0]]
    try:
        if isinstance(value, list):
            value = [
                [None] * 4 if row is None or (isinstance(row, list) and not row) else row for row in value
            ]
        table = np.atleast_2d(np.asarray(value).astype(float, casting="unsafe"))
    except (ValueError, TypeError, OverflowError):
        table = np.zeros((0, 0))
    if table.ndim != 2 or table.shape[1] < 4:
        raise ValueError("its boxes are not rows of at least 4 numbers")
    try:
        return Trajectory.from_rows(table.flatten(), np.full(len(table), table.shape[1]), {})
    except ValueError:
        return table
