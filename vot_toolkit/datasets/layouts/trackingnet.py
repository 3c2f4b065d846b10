"""One chunk of TrackingNet: `anno/<sequence>.txt` beside `frames/<sequence>/`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...regions import read_trajectory
from ..frames import ImageFolder
from ..sequence import Sequence, Target
from .common import Pending, allow_withheld, annotation_files


def read(chunk: Path) -> Iterator[Pending]:
    if (chunk / "anno").is_dir() and ((chunk / "frames").is_dir() or (chunk / "zips").is_dir()):
        for path in annotation_files(chunk / "anno"):
            yield partial(_read_sequence, path, chunk / "frames" / path.stem)


def _read_sequence(path: Path, place: Path) -> Sequence:
    frames = ImageFolder(place) if place.is_dir() else None
    target = allow_withheld(path.stem, Target(read_trajectory(path)), frames, place)
    return Sequence.single(path.stem, target, frames, benchmark="trackingnet")
