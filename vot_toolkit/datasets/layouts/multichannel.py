"""RGB-T and RGB-E sequences, which have a folder of frames for each channel, paired in sorted order."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_numbers
from ..frames import Frames, ImageFolder, list_names
from ..sequence import Sequence, Target
from .common import Pending, read_prompt
from .truth import read_truth


class _Layout(NamedTuple):
    name: str
    folders: dict[str, str]
    """Each channel's folder."""
    truths: tuple[str, ...]
    """The file of the ground truth, and those of further channels."""
    corners: bool = False
    """Boxes are written as x1, y1, x2, y2."""
    step: int = 1
    """The files may have a line for only every `step`th frame."""


_THERMAL = {"color": "visible", "ir": "infrared"}
_LAYOUTS = (
    _Layout("rgbt", _THERMAL, ("visible.txt", "infrared.txt")),
    _Layout("gtot", {"color": "v", "ir": "i"}, ("groundTruth_v.txt", "groundTruth_i.txt"), corners=True),
    _Layout("vtuav", {"color": "rgb", "ir": "ir"}, ("rgb.txt", "ir.txt"), step=10),
    _Layout("rgbt", _THERMAL, ("init.txt",)),
    _Layout("rgbt", _THERMAL, ("groundtruth.txt",)),
    _Layout("visevent", {"color": "vis_imgs", "event": "event_imgs"}, ("groundtruth.txt",)),
)
_PRESENCE_FILE = "absent_label.txt"


def read(folder: Path) -> Iterator[Pending]:
    names = set(list_names(folder))
    for layout in _LAYOUTS:
        # Without frames, only the names of both files of ground truth show the layout.
        has_frames = not names.isdisjoint(layout.folders.values())
        if layout.truths[0] in names and (has_frames or len(names.intersection(layout.truths)) > 1):
            yield partial(_read_sequence, folder, layout)
            return
    if {"groundtruth.txt", _PRESENCE_FILE} <= names:
        yield partial(_read_sequence, folder, _LAYOUTS[-1])


def _read_sequence(folder: Path, layout: _Layout) -> Sequence:
    places = {channel: place for channel, name in layout.folders.items() if (place := folder / name).is_dir()}
    frames = next(map(ImageFolder, places.values()), None)
    truths = [read_truth(path, frames) for name in layout.truths if (path := folder / name).is_file()]
    if layout.corners:
        truths = [_from_corners(truth) for truth in truths]
    if layout.step > 1 and frames:
        truths = [_spread(truth, layout.step, len(frames)) for truth in truths]
    absent, start = None, 0
    if (path := folder / _PRESENCE_FILE).is_file():
        absent = read_numbers(path) == 0
        if len(absent) != len(truths[0]):
            raise InputError(f"{path} has {len(absent)} flags for {len(truths[0])} annotations.")
        # VisEvent's toolkit and the trackers scored with it begin at the first frame that has the target.
        start = int(absent.argmin()) if len(absent) else 0
        absent, truths = absent[start:], [truth.take(np.arange(start, len(truth))) for truth in truths]
    channels: dict[str, Frames] = {
        channel: ImageFolder(place, partial(_from, start)) for channel, place in places.items()
    }
    target = Target(truths[0], absent, read_prompt(folder), other_truths=tuple(truths[1:]))
    return Sequence(folder.name, channels, {"1": target}, layout=layout.name)


def _from_corners(truth: Trajectory) -> Trajectory:
    near, far = truth.boxes[:, :2], truth.boxes[:, 2:]
    return Trajectory.from_boxes(np.hstack([near, far - near]))


def _spread(truth: Trajectory, step: int, count: int) -> Trajectory:
    """Put the lines on every `step`th of `count` frames, if they fit; the truth between is unknown."""
    rows = np.full(count, -1)
    if len(rows[::step]) != len(truth):
        return truth
    rows[::step] = np.arange(len(truth))
    return truth.take(rows)


def _from(start: int, names: list[str]) -> list[str]:
    return names[start:]
