"""A folder with `groundtruth.txt` or one `groundtruth_<id>.txt` per target, as in every generation of VOT."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...regions import Region, read_numbers, read_trajectory
from ..frames import Frames, ImageFolder, find_frames, frame_number, list_names, natural_order
from ..sequence import CHANNELS, Sequence, Target
from ..video import VideoFile
from . import mot
from .common import (
    Pending,
    frame_rate,
    padded,
    per_frame,
    read_flags,
    read_prompt,
    read_properties,
    whole_number,
)
from .truth import MotRowsError, read_truth

MAX_FRAMES = 1_000_000
_TARGET_FILE = re.compile(r"groundtruth_([^_].*)\.txt")
_IGNORE_FILE, _START_MASK_FILE = "groundtruth__ignore.txt", "first_frame_segm.txt"


def read(folder: Path) -> Iterator[Pending]:
    if (folder / "groundtruth.txt").is_file() or _target_ids(list_names(folder)):
        yield partial(_read_folder, folder)


def _target_ids(names: list[str]) -> list[str]:
    """As in the official toolkit, files of targets come before groundtruth.txt.

    Without that toolkit's `sequence` file, a lone groundtruth_car.txt is a plain annotation file, and
    groundtruth_old.txt beside groundtruth.txt is a stray copy.
    """
    ids = sorted((match[1] for match in map(_TARGET_FILE.fullmatch, names) if match), key=natural_order)
    return ids if "sequence" in names or (len(ids) > 1 and "groundtruth.txt" not in names) else []


def _read_folder(folder: Path) -> Sequence:
    try:
        return _read_video(folder)
    except MotRowsError:
        if not (folder / "groundtruth.txt").is_file():
            raise
        return mot.read_video(folder.name, folder / "groundtruth.txt", find_frames(folder))


def _read_video(folder: Path) -> Sequence:
    names, about = list_names(folder), folder / "sequence"
    metadata = read_properties(about) if "sequence" in names else {}
    width, height, stated = (whole_number(metadata, key, about) for key in ("width", "height", "length"))
    keys, frames = _target_ids(names), find_frames(folder)
    files = {key: folder / f"groundtruth_{key}.txt" for key in keys} or {"1": folder / "groundtruth.txt"}
    prompt = read_prompt(folder) if len(files) == 1 else None
    targets = {
        key: Target(
            read_truth(path, frames, stated),
            prompt=prompt,
            name=f"{folder.name}_{key}" if len(keys) > 1 else "",
        )
        for key, path in files.items()
    }
    length = max(len(target.truth) for target in targets.values())
    channels = _channels(folder, metadata, frames, stated or length)
    if keys or (metadata and length == 1):
        length = max(length, stated or len(next(iter(channels.values()), ())))
        targets = {key: _filled(target, length, files[key]) for key, target in targets.items()}
    if stated and stated != length:
        raise InputError(f"{folder} has {length} annotations, but its 'sequence' file says {stated} frames.")
    if _START_MASK_FILE in names and not keys:
        targets["1"] = replace(targets["1"], start_mask=_read_start_mask(folder / _START_MASK_FILE))
    tag_files = [folder / name for name in names if name.endswith((".tag", ".label"))]
    anchors = per_frame(read_numbers(folder / "anchor.value"), length) if "anchor.value" in names else None
    return Sequence(
        folder.name,
        channels,
        targets,
        tags={path.stem: read_flags(path, length) for path in tag_files},
        ignore=padded(read_trajectory(folder / _IGNORE_FILE), length) if _IGNORE_FILE in names else None,
        fps=frame_rate(metadata, "fps", about),
        stated_size=(width, height) if width and height else None,
        stated_anchors=anchors,
        result_folder=folder.name,
        benchmark=metadata.get("preset", ""),
        layout=_layout(names, bool(keys), "depth" in channels or "channels.depth" in metadata),
    )


def _layout(names: list[str], has_target_ids: bool, has_depth: bool) -> str:
    if has_target_ids:
        return "vots"
    if _START_MASK_FILE in names:
        return "didi"
    if has_depth:
        return "rgbd-anchors" if "anchor.value" in names else "rgbd"
    return "tnl2k" if "language.txt" in names and "imgs" in names else "vot"


def _channels(folder: Path, metadata: dict[str, str], found: Frames | None, length: int) -> dict[str, Frames]:
    """Take the channels that the `sequence` file names, or else the frames `found` and the usual folders."""
    stated = {
        name: folder / posixpath.dirname(pattern.replace("\\", "/"))
        for name in CHANNELS
        if (pattern := metadata.get(f"channels.{name}"))
    }
    places = stated or {name: folder / name for name in CHANNELS[1:] if (folder / name).is_dir()}
    colour_unplaced = not stated or ("color" in stated and not stated["color"].is_dir())
    if colour_unplaced and isinstance(found, ImageFolder):
        others = {name: place for name, place in places.items() if name != "color"}
        places = {"color": found.location} | others
    if not any(place.is_dir() for place in places.values()):
        return {} if found is None else {"color": found}
    choose = partial(_without_frame_zero, length)
    channels: dict[str, Frames] = {
        name: ImageFolder(place, choose, unchanged=name == "depth") for name, place in places.items()
    }
    return channels | {"color": found} if colour_unplaced and isinstance(found, VideoFile) else channels


def _filled(target: Target, length: int, path: Path) -> Target:
    """Frames beyond the file's end are unknown. The test sets end each file with the region to start from."""
    if length > MAX_FRAMES:
        raise InputError(f"{path.parent} is said to have {length} frames; the limit is {MAX_FRAMES}.")
    if not len(target.truth):
        return target
    withheld = len(target.truth) < length and np.count_nonzero(target.truth.present) == 1
    return replace(target, truth=padded(target.truth, length), withheld=withheld)


def _read_start_mask(path: Path) -> Region:
    regions = read_trajectory(path)
    if len(regions) != 1 or (region := regions[0]) is None:
        raise InputError(f"{path} must hold one line: the mask that trackers start from.")
    return region


def _without_frame_zero(length: int, names: list[str]) -> list[str]:
    """Some VOT sequences have an unannotated 00000000.jpg before frames 1 to N."""
    return names[1:] if names[0].startswith("00000000.") and frame_number(names[-1]) >= length else names
