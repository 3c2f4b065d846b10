"""LaSOT: `<class>/<class>-<number>/`, with `img/`, `groundtruth.txt` and two files of absence flags."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...regions import read_trajectory
from ..frames import find_frames, list_names
from ..sequence import Sequence, Target
from .common import Pending, read_flags, read_names, read_prompt

_FLAGS = ("full_occlusion", "out_of_view")


def read(folder: Path) -> Iterator[Pending]:
    if any((folder / f"{flag}.txt").is_file() for flag in _FLAGS) and (folder / "groundtruth.txt").is_file():
        yield partial(read_sequence, folder)


def read_test_split(root: Path) -> Iterator[Pending]:
    """The training sequences lie among the test ones, which `testing_set.txt` names."""
    if (root / "testing_set.txt").is_file():
        entries = set(list_names(root))
        for name in read_names(root / "testing_set.txt"):
            category = name.rpartition("-")[0]
            if name in entries:
                yield partial(read_sequence, root / name)
            elif category in entries and (root / category / name).is_dir():
                yield partial(read_sequence, root / category / name)


def read_sequence(folder: Path) -> Sequence:
    truth = read_trajectory(folder / "groundtruth.txt")
    paths = [path for flag in _FLAGS if (path := folder / f"{flag}.txt").is_file()]
    tags = {path.stem: read_flags(path, len(truth)) for path in paths}
    absent = np.logical_or.reduce(list(tags.values())) if tags else None
    return Sequence.single(
        folder.name,
        Target(truth, absent, read_prompt(folder)),
        find_frames(folder),
        tags=tags,
        layout="lasot",
    )
