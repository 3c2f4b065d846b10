"""A folder with `groundtruth_rect.txt`, or one such file per target, as in OTB."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError, listing
from ...regions import Trajectory, read_text
from ..frames import Frames, ImageFolder, frame_folder, numbered
from ..presets import OTB_ATTRIBUTES
from ..sequence import Sequence, Target
from .common import Pending, read_prompt, video_name
from .truth import read_truth

# The first and last frame that the benchmark uses, where that is not the whole folder.
RANGES = {
    "david": (300, 770),
    "diving": (1, 215),
    "football1": (1, 74),
    "freeman3": (1, 460),
    "freeman4": (1, 283),
    "tiger1": (6, 354),
}


def read(folder: Path) -> Iterator[Pending]:
    if (folder / "groundtruth_rect.txt").is_file():
        yield partial(_read_sequence, folder)
        return
    video, files = video_name(folder.name), {}
    for path in sorted(folder.glob("groundtruth_rect.[0-9].txt")):
        key = path.suffixes[0][1:]
        # pysot's users copy a folder with two targets once for each. Human4's first is an empty file.
        if (video == folder.name or folder.name.endswith(key)) and read_text(path).strip():
            files[key] = path
    if files:
        yield partial(_read_targets, folder, files)


def _read_targets(folder: Path, files: dict[str, Path]) -> Sequence:
    video = video_name(folder.name)
    targets = {key: Target(read_truth(path), name=f"{video}-{key}") for key, path in files.items()}
    if len(lengths := {len(target.truth) for target in targets.values()}) > 1:
        raise InputError(
            f"The targets in {folder} have {listing(sorted(lengths))} annotations. Each frame needs one line."
        )
    channels: dict[str, Frames] = {"color": ImageFolder(place)} if (place := frame_folder(folder)) else {}
    return Sequence(folder.name, channels, targets, attributes=read_attributes(folder / "attrs.txt"))


def read_attributes(path: Path) -> tuple[str, ...]:
    """Read a file of OTB's attribute codes, if it exists."""
    codes = re.findall(r"\w+", read_text(path)) if path.is_file() else []
    return tuple(OTB_ATTRIBUTES.get(code, code) for code in codes)


def _read_sequence(folder: Path) -> Sequence:
    frames: Frames | None = ImageFolder(place) if (place := frame_folder(folder)) else None
    truth, frames = in_range(folder.name, read_truth(folder / "groundtruth_rect.txt", frames), frames)
    return Sequence.single(
        folder.name,
        Target(truth, prompt=read_prompt(folder)),
        frames,
        attributes=read_attributes(folder / "attrs.txt"),
        layout="otb",
    )


def in_range(name: str, truth: Trajectory, frames: Frames | None) -> tuple[Trajectory, Frames | None]:
    """Cut one of OTB's partly used sequences to the frames that the benchmark uses."""
    if span := RANGES.get(name.lower()):
        if len(truth) == span[1]:  # annotated from frame 1, though the benchmark may start later
            truth = truth.take(np.arange(span[0] - 1, span[1]))
        if len(truth) == span[1] - span[0] + 1 and isinstance(frames, ImageFolder):
            frames = ImageFolder(frames.location, partial(_in_range, *span))
    return truth, frames


def _in_range(first: int, last: int, names: list[str]) -> list[str]:
    return names if len(names) == last - first + 1 else numbered(first, last, names)
