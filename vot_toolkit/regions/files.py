"""Reading annotation and result files. Any fault is an InputError that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import InputError
from .binary import parse_binary
from .text import parse_rows, parse_trajectory
from .trajectory import Trajectory


def read_text(path: Path) -> str:
    with naming(path):
        return decode_text(path.read_bytes())


def decode_text(data: bytes) -> str:
    """The text of a UTF-8 file, with every kind of line ending as a newline."""
    text = data.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_trajectory(path: Path, frames: int | None = None) -> Trajectory:
    """One region or marker per frame, from text or from the official `.bin` form.

    Blank lines inside the file are passed over if the other lines are as many as `frames`.
    """
    with naming(path):
        if path.suffix == ".bin":
            return parse_binary(path.read_bytes())
        return parse_trajectory(read_text(path), frames)


def read_numbers(path: Path, blank: str = "") -> np.ndarray:
    """Every number of the file in order, in a row or a column. `blank` is what a blank line stands for."""
    text = read_text(path)
    if blank:
        text = "\n".join(line.strip() or blank for line in text.splitlines())
    with naming(path):
        return parse_rows(text)[0]


def read_table(path: Path, skip_blank: bool = False) -> np.ndarray:
    """The numbers as a (rows, columns) array. Every row must have as many as the first.

    `skip_blank` passes over blank lines, which is safe where each row names its frame.
    """
    with naming(path):
        values, counts = parse_rows(read_text(path), skip_blank)
        if (uneven := np.flatnonzero(counts != counts[:1])).size:
            raise ValueError(
                f"row {uneven[0] + 1} has {counts[uneven[0]]} numbers, but row 1 has {counts[0]}"
            )
        return values.reshape(len(counts), counts.max(initial=1))


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn a fault in reading a file into an InputError that gives its name."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
