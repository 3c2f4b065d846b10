"""Detections that were computed beforehand, in MOTChallenge's format: `frame,id,x,y,w,h,score` and more."""

from functools import cache
from pathlib import Path

import numpy as np

from vot_toolkit import Frame, InputError, read_table

from ..limits import check_numbers

LARGEST = 1e9
"""No frame number or coordinate is taken to be larger."""


class FileDetector:
    """Reads a MOT-format file, and keeps the detections that score at least `min_score`.

    `{sequence}` in `path` stands for the sequence's name, and `{folder}` for the folder that holds its folder
    of images. A frame's number is its image's name if that is a number, or else its position from 1.
    """

    deterministic = True
    reusable = True

    def __init__(self, path: str = "{folder}/det/det.txt", min_score: float = -np.inf) -> None:
        check_numbers(min_score=min_score)
        self.path = str(path)
        self._read = cache(lambda file: read_detections(Path(file).expanduser(), min_score))
        if "{sequence}" not in self.path and "{folder}" not in self.path:
            self._read(self.path)

    def detect(self, image: np.ndarray, frame: Frame) -> np.ndarray | None:
        file, number = self.path.replace("{sequence}", frame.sequence), frame.index + 1
        if frame.path:
            file = file.replace("{folder}", str(frame.path.parent.parent))
            number = int(frame.path.stem) if frame.path.stem.isdecimal() else number
        return self._read(file).get(number)


def read_detections(path: Path, min_score: float = -np.inf) -> dict[int, np.ndarray]:
    """Each frame number's (N, 5) x, y, w, h, score, less empty boxes and those scoring under `min_score`."""
    table = read_table(path, skip_blank=True)
    if not len(table):
        return {}
    if table.shape[1] < 7:
        raise InputError(f"{path} has {table.shape[1]} columns. Each row must begin frame,id,x,y,w,h,score.")
    frames = table[:, 0]
    sound = (abs(table[:, [0, 2, 3, 4, 5]]) <= LARGEST).all(axis=1) & np.isfinite(table[:, 6])
    for row in np.flatnonzero(~sound | (frames != np.rint(frames)) | (frames < 0))[:1]:
        raise InputError(
            f"{path}: row {row + 1} begins {','.join(f'{value:g}' for value in table[row, :7])}. It needs a "
            f"whole frame number, an id, x, y, w, h within ±{LARGEST:g}, and a finite score."
        )
    table = table[(table[:, 4:6] > 0).all(axis=1) & (table[:, 6] >= min_score)]
    table = table[np.argsort(table[:, 0], kind="stable")]
    numbers, starts = np.unique(table[:, 0].astype(int), return_index=True)
    return dict(zip(numbers.tolist(), np.split(table[:, 2:7], starts[1:])))
