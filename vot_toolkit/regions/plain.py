"""The quick ways through a file that holds nothing but numbers and one kind of separator."""

import struct

import msgspec
import numpy as np

Rows = tuple[np.ndarray, np.ndarray]
"""All the numbers, joined, and how many each row has."""

_LONG = 2000
"""From so many bytes, array arithmetic beats a parser."""
_NEWLINE, _ZERO = b"\n0"
_BLANKS_AS_COMMAS = bytes.maketrans(b" \t", b",,")
_NOT_SEPARATORS = bytes(code for code in range(256) if code not in b",\n")
_FLOATS, _FLOATS_OR_NULL = msgspec.json.Decoder(list[float]), msgspec.json.Decoder(list[float | None])


def parse_plain(text: str) -> Rows | None:
    """Parse the whole text at once. Gives None if it must be read line by line."""
    data = text.encode()
    if b"," not in data:
        data = data.translate(_BLANKS_AS_COMMAS)
    return _flags(data) or _whole_numbers(data) or _any_numbers(data)


def _flags(data: bytes) -> Rows | None:
    """Parse a file with one digit on each line."""
    if len(data) % 2 == 0 or data[1::2].strip(b"\n") or not (digits := data[::2]).isdigit():
        return None
    return np.frombuffer(digits, np.uint8) - float(_ZERO), np.ones(len(digits), int)


def _whole_numbers(data: bytes) -> Rows | None:
    """Parse whole numbers of up to eight digits, which are the bulk of the large benchmarks and of masks."""
    if len(data) < _LONG or data.translate(None, b"0123456789,\n"):
        return None
    codes = np.frombuffer(b"\n\n\n\n\n%b\n" % data, np.uint8)
    is_digit = codes >= _ZERO
    if not (is_digit[5:] | is_digit[4:-1]).all():
        return None  # a field is empty
    # At each byte, the number that its last digits spell: first two of them, then four.
    spelled = ((codes - _ZERO) * is_digit).astype(np.int16)
    spelled[1:] += 10 * spelled[:-1] * is_digit[1:]
    pair = is_digit[2:] & is_digit[1:-1]
    spelled[2:] += 100 * spelled[:-2] * pair
    separators = np.flatnonzero(~is_digit[5:])
    values = spelled[4:].take(separators).astype(float)
    if (fifth := pair[2:] & pair[:-2] & is_digit[:-4]).any():
        if (fifth[4:] & fifth[:-4]).any():
            return None
        values += 1e4 * (spelled.take(separators) * fifth.take(separators))
    ends = np.flatnonzero(codes[5:].take(separators) == _NEWLINE)
    return values, ends - np.concatenate([[-1], ends[:-1]])


def _any_numbers(data: bytes) -> Rows | None:
    """Parse the numbers as a JSON list, whose parser is four times as fast as NumPy's."""
    listed = b"[%b]" % data.replace(b"\n", b",")
    try:
        if b"n" not in data and b"N" not in data:
            floats = _FLOATS.decode(listed)
            values = np.frombuffer(
                bytearray(struct.pack(f"{len(floats)}d", *floats))
            )  # twice as fast as NumPy
        elif b"null" not in (listed := listed.lower()):
            values = np.array(_FLOATS_OR_NULL.decode(listed.replace(b"nan", b"null")), float)
        else:
            return None
    except msgspec.DecodeError:
        return None
    separators = np.frombuffer(b"\n%b\n" % data.translate(None, _NOT_SEPARATORS), np.uint8)
    ends = np.flatnonzero(separators == _NEWLINE)
    return (values, ends[1:] - ends[:-1]) if values.size else None
