"""GOT-10k: `groundtruth.txt` among the frames, with cover and absence labels outside the test split."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...regions import read_numbers
from ..frames import find_frames
from ..sequence import Sequence, Target
from .common import Pending, allow_withheld, per_frame, read_properties
from .truth import read_truth

_FOLDER = re.compile(r"GOT-10k_[a-z]+_\d+", re.I)
_OWN_FILES = ("meta_info.ini", "cover.label")


def read(folder: Path) -> Iterator[Pending]:
    # A test sequence has no file of its own kind, so only its folder's name tells it from a damaged VOT one.
    if (folder / "groundtruth.txt").is_file() and (
        _FOLDER.fullmatch(folder.name) or any((folder / name).is_file() for name in _OWN_FILES)
    ):
        yield partial(read_sequence, folder)


def read_sequence(folder: Path) -> Sequence:
    frames = find_frames(folder)
    truth = read_truth(folder / "groundtruth.txt", frames)
    absence, cover, cut = (
        read_numbers(path) if (path := folder / f"{name}.label").is_file() else None
        for name in ("absence", "cover", "cut_by_image")
    )
    metadata = read_properties(path, ":") if (path := folder / "meta_info.ini").is_file() else {}
    size = re.fullmatch(r"\D*([1-9]\d*)\D+([1-9]\d*)\D*", metadata.get("resolution", ""))
    target = Target(
        truth, None if absence is None else absence != 0, covered=None if cover is None else cover == 0
    )
    return Sequence.single(
        folder.name,
        allow_withheld(folder.name, target, frames, folder) if absence is None and cover is None else target,
        frames,
        tags={} if cut is None else {"cut_by_image": per_frame(cut, len(truth)) != 0},
        stated_size=(int(size[1]), int(size[2])) if size else None,
        benchmark="got10k",
    )
