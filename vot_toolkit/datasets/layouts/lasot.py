"""LaSOT and VastTrack: `<class>/<class>-<number>/`, with a folder of frames, the boxes and `nlp.txt`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..frames import find_frames, list_names
from ..sequence import Sequence, Target
from .common import Pending, read_flags, read_prompt
from .truth import read_truth

_FLAGS = ("full_occlusion", "out_of_view")


def read(folder: Path) -> Iterator[Pending]:
    if any((folder / f"{flag}.txt").is_file() for flag in _FLAGS) and (folder / "groundtruth.txt").is_file():
        yield partial(_read_sequence, folder / "groundtruth.txt", "lasot")
    # Only the listing shows the capital letter, on a file system that ignores case.
    elif (folder / "nlp.txt").is_file() and "Groundtruth.txt" in list_names(folder):
        yield partial(_read_sequence, folder / "Groundtruth.txt", "vasttrack")


def _read_sequence(boxes: Path, layout: str) -> Sequence:
    folder = boxes.parent
    frames = find_frames(folder)
    truth = read_truth(boxes, frames)
    paths = [path for flag in _FLAGS if (path := folder / f"{flag}.txt").is_file()]
    tags = {path.stem: read_flags(path, len(truth)) for path in paths}
    absent = np.logical_or.reduce(list(tags.values())) if tags else None
    target = Target(truth, absent, read_prompt(folder))
    return Sequence.single(folder.name, target, frames, tags=tags, layout=layout)
