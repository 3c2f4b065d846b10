"""Need for Speed: `<sequence>/<rate>/<sequence>.txt` beside a folder of frames, at 30 and at 240 fps."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_text
from ..frames import ImageFolder
from ..sequence import Sequence
from .common import Pending

_FULL_RATE = 240


def read(folder: Path, rates: tuple[int, ...] = (30, _FULL_RATE)) -> Iterator[Pending]:
    """Read the sequence at the first of the rates that the folder has."""
    for rate in rates:
        if (path := folder / str(rate) / f"{folder.name}.txt").is_file():
            yield partial(_read_sequence, path, rate)
            return


def _read_sequence(path: Path, rate: int) -> Sequence:
    corners, frames = _read_corners(path), ImageFolder(path.with_suffix(""))
    # As published, a 30 fps file may hold the rows of all 240, and the counts may differ by one.
    for rows in (corners, corners[:: _FULL_RATE // rate]):
        if frames and abs(len(rows) - len(frames)) <= 1:
            corners = rows[: len(frames)]
            frames = ImageFolder(frames.location, partial(_first, len(corners)))
            break
    truth = Trajectory.from_boxes(np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]))
    return Sequence.single(
        path.stem, truth, frames if frames.location.is_dir() else None, benchmark=f"nfs{rate}"
    )


def _read_corners(path: Path) -> np.ndarray:
    """Read (N, 4) left, top, right, bottom. They follow a track number, and a quoted label ends each row."""
    rows = []
    for number, line in enumerate(read_text(path).rstrip().splitlines(), 1):
        try:
            left, top, right, bottom = map(float, line.split()[1:5])
        except ValueError:
            raise InputError(
                f"{path}: line {number} holds {line[:60]!r}, where a track number, left, top, right and "
                "bottom were expected, with spaces between them"
            ) from None
        rows.append((left, top, right, bottom))
    return np.array(rows).reshape(-1, 4)


def _first(count: int, names: list[str]) -> list[str]:
    return names[:count]
