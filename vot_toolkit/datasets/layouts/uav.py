"""UAV123, its 10 fps version and UAV20L: `anno/<set>/<sequence>.txt`, on parts of videos in `data_seq/`."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from ..frames import ImageFolder, numbered
from ..sequence import Sequence
from .annotations import TextFolder
from .common import Pending

# Each set's preset, its folder in data_seq/, and how many frames of the full video each frame stands for.
_SETS = {
    "UAV123": ("uav123", "UAV123", 1),
    "UAV123_10fps": ("uav10fps", "UAV123_10fps", 3),
    "UAV20L": ("uav20l", "UAV123", 1),
}


def read(folder: Path) -> Iterator[Pending]:
    """The root gives the first of the sets that it has, and `anno/<set>` gives that one."""
    if folder.parent.name != "anno" and (folder / "anno").is_dir():
        folder = next(filter(Path.is_dir, (folder / "anno" / name for name in _SETS)), folder)
    if folder.parent.name == "anno" and folder.name in _SETS:
        preset, videos, step = _SETS[folder.name]
        texts = TextFolder.at(folder)
        for name in texts.boxes:
            yield partial(_read_sequence, texts, name, folder.parents[1] / "data_seq" / videos, step, preset)


def _read_sequence(texts: TextFolder, name: str, videos: Path, step: int, preset: str) -> Sequence:
    place = videos / re.sub(r"_\d+$", "", name)
    span = [(frame - 1) // step + 1 for frame in _ranges().get(name, ())]
    frames = ImageFolder(place, partial(numbered, span[0], span[1]) if span else None)
    return texts.read(name, frames if place.is_dir() else None, video=place.name, benchmark=preset)


@cache
def _ranges() -> dict[str, list[int]]:
    """Give each sequence's first and last frame at 30 fps."""
    return json.loads(Path(__file__).with_name("uav_ranges.json").read_bytes())
