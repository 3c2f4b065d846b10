"""MATLAB's `.mat` files up to version 7, as far as results need them: numbers, text, cells and structures.

SciPy's reader is not used, because a file with one damaged byte can crash the process or exhaust its memory.
"""

import math
import struct
import zlib
from collections.abc import Iterator

import numpy as np

MAX_MAT_BYTES = 64 << 20
"""The most that a file may unpack to."""
_HEADER_BYTES, _MATRIX, _COMPRESSED = 128, 14, 15
_CELL, _STRUCTURE, _TEXT, _NUMERIC = 1, 2, 4, range(6, 16)
"""The classes of arrays."""
_NUMBER_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_NUMBER_TYPES |= {16: "u1", 17: "u2", 18: "u4"}  # the code units of UTF-8, -16 and -32

_Element = tuple[int, memoryview]
"""A data element's type and content."""


def parse_mat(data: bytes) -> dict[str, object]:
    """The variables by name: numbers as arrays, cells as lists, and structures as lists of dicts."""
    if data.startswith(b"MATLAB 7.3") or data[_HEADER_BYTES - 2 : _HEADER_BYTES] != b"IM":
        raise ValueError("this is no .mat file of version 5 to 7; save it again with the option '-v7'")
    variables, room = {}, MAX_MAT_BYTES
    try:
        for kind, content in _elements(memoryview(data)[_HEADER_BYTES:]):
            if kind == _COMPRESSED:
                unpacker = zlib.decompressobj()
                content = memoryview(unpacker.decompress(content, room + 1))
                if len(content) <= room:
                    ((kind, content),) = _elements(content if unpacker.eof else content[:0])
            if (room := room - len(content)) < 0:
                break
            if kind == _MATRIX:
                name, value = _array(content)
                variables[name] = value
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, struct.error, zlib.error):
        raise ValueError("this .mat file is damaged or cut short") from None
    if room < 0:
        raise ValueError(f"it unpacks to more than the limit of {MAX_MAT_BYTES >> 20} MB")
    return variables


def _elements(data: memoryview) -> Iterator[_Element]:
    position = 0
    while position < len(data):
        kind, length = struct.unpack_from("<II", data, position)
        if kind >> 16:  # up to 4 bytes share the tag's 8 bytes
            yield kind & 0xFFFF, data[position + 4 : position + 8][: kind >> 16]
            length = 0
        elif position + 8 + length > len(data):
            raise ValueError("an element is cut short")
        else:
            yield kind, data[position + 8 : position + 8 + length]
        position += 8 + length + (0 if kind == _COMPRESSED else -length % 8)


def _numbers(element: _Element) -> np.ndarray:
    return np.frombuffer(element[1], "<" + _NUMBER_TYPES[element[0]])


def _array(content: memoryview) -> tuple[str, object]:
    """An array's name and value. The value is None if it is empty or of another class."""
    if not content:
        return "", None
    flags, dimensions, (_, name), *parts = _elements(content)
    kind = int.from_bytes(flags[1][:1], "little")
    value: object = None
    if kind in _NUMERIC:
        numbers, shape = _numbers(*parts), _numbers(dimensions).tolist()
        if math.prod(shape) != len(numbers):
            raise ValueError("the numbers do not fill the array")
        value = numbers.reshape(shape, order="F")
    elif kind == _TEXT and parts:
        value = "".join(map(chr, _numbers(parts[0])[:100].tolist()))
    elif kind == _CELL:
        value = [_array(cell)[1] for _, cell in parts]
    elif kind == _STRUCTURE:
        width, (_, names), *fields = parts
        keys = np.frombuffer(names, f"S{_numbers(width).item()}").astype(str).tolist()
        values = [_array(field)[1] for _, field in fields]
        value = [
            dict(zip(keys, values[first : first + len(keys)]))
            for first in range(0, len(values), len(keys) or 1)
        ]
    return bytes(name).decode("latin-1"), value
