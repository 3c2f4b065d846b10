"""One chunk of TrackingNet: `anno/<sequence>.txt` beside `frames/<sequence>/`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...regions import read_trajectory
from ..frames import ImageFolder
from ..sequence import Sequence, Target
from .common import Pending, allow_withheld, annotation_files

_CHUNK = re.compile(r"TEST|TRAIN_\d+")


def read(chunk: Path) -> Iterator[Pending]:
    paths = annotation_files(chunk / "anno")
    # Other data is kept in anno/ and frames/ too, but has neither a chunk's name nor frames from 0.jpg.
    named = _CHUNK.fullmatch(chunk.name) and (chunk / "frames").is_dir()
    if (
        named
        or (chunk / "zips").is_dir()
        or any((chunk / "frames" / one.stem / "0.jpg").is_file() for one in paths)
    ):
        for path in paths:
            yield partial(_read_sequence, path, chunk / "frames" / path.stem)


def _read_sequence(path: Path, place: Path) -> Sequence:
    frames = ImageFolder(place) if place.is_dir() else None
    target = allow_withheld(path.stem, Target(read_trajectory(path)), frames, place)
    return Sequence.single(path.stem, target, frames, benchmark="trackingnet")
