"""The quick ways through a file that holds nothing but numbers and one kind of separator."""

import msgspec
import numpy as np

Rows = tuple[np.ndarray, np.ndarray]
"""All the numbers, joined, and how many each row has."""

_LONG = 2000
"""Bytes from which array arithmetic beats a parser."""
_NEWLINE, _ZERO = b"\n0"
_BLANKS_AS_COMMAS = bytes.maketrans(b" \t", b",,")
_NOT_SEPARATORS = bytes(code for code in range(256) if code not in b",\n")
_FLOATS, _FLOATS_OR_NULL = msgspec.json.Decoder(list[float]), msgspec.json.Decoder(list[float | None])


def parse_plain(text: str) -> Rows | None:
    """The whole text at once; None if it must be read line by line."""
    data = text.encode()
    if b"," not in data:
        data = data.translate(_BLANKS_AS_COMMAS)
    return _flags(data) or _small_numbers(data) or _any_numbers(data)


def _flags(data: bytes) -> Rows | None:
    """One digit on each line."""
    if len(data) % 2 == 0 or data[1::2].strip(b"\n") or not (digits := data[::2]).isdigit():
        return None
    return np.frombuffer(digits, np.uint8) - float(_ZERO), np.ones(len(digits), int)


def _small_numbers(data: bytes) -> Rows | None:
    """Whole numbers of up to four digits, the bulk of the large benchmarks and of masks."""
    if len(data) < _LONG or data.translate(None, b"0123456789,\n"):
        return None
    codes = np.frombuffer(b"\n\n\n\n\n%b\n" % data, np.uint8)
    is_digit = codes >= _ZERO
    # At each byte, the number that its run of digits has spelled so far: two digits, then four.
    spelled = ((codes - _ZERO) * is_digit).astype(np.int16)
    spelled[1:] += 10 * spelled[:-1] * is_digit[1:]
    pair = is_digit[2:] & is_digit[1:-1]
    spelled[2:] += 100 * spelled[:-2] * pair
    if not (is_digit[5:] | is_digit[4:-1]).all() or (pair[2:] & pair[:-2] & is_digit[:-4]).any():
        return None  # an empty field, or a longer number
    separators = np.flatnonzero(~is_digit[5:])
    ends = np.flatnonzero(codes[5:][separators] == _NEWLINE)
    return spelled[4:][separators].astype(float), ends - np.concatenate([[-1], ends[:-1]])


def _any_numbers(data: bytes) -> Rows | None:
    """As a JSON list, whose parser is four times as fast as NumPy's."""
    listed = b"[%b]" % data.replace(b"\n", b",")
    try:
        if b"n" not in data and b"N" not in data:
            floats = _FLOATS.decode(listed)
            values = np.fromiter(floats, float, len(floats))
        elif b"null" not in (listed := listed.lower()):
            values = np.array(_FLOATS_OR_NULL.decode(listed.replace(b"nan", b"null")), float)
        else:
            return None
    except msgspec.DecodeError:
        return None
    separators = np.frombuffer(b"\n%b\n" % data.translate(None, _NOT_SEPARATORS), np.uint8)
    ends = np.flatnonzero(separators == _NEWLINE)
    return (values, ends[1:] - ends[:-1]) if values.size else None
