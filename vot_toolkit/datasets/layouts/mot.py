"""MOTChallenge: `gt/gt.txt` beside `img1/`. Each identity is a target, from its first frame to its last."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_table
from ..frames import Frames, ImageFolder, find_frames
from ..sequence import Sequence, Target
from .common import Pending, frame_rate, read_properties, whole_number

MAX_FRAMES, MAX_TOTAL_FRAMES = 1_000_000, 20_000_000


def read(folder: Path) -> Iterator[Pending]:
    if (folder / "gt" / "gt.txt").is_file():
        yield partial(_read_folder, folder)


def _read_folder(folder: Path) -> Sequence:
    metadata = read_properties(about) if (about := folder / "seqinfo.ini").is_file() else {}
    width, height = (whole_number(metadata, key, about) for key in ("imwidth", "imheight"))
    place = folder / metadata.get("imdir", "img1")
    video = read_video(
        folder.name, folder / "gt" / "gt.txt", ImageFolder(place) if place.is_dir() else find_frames(folder)
    )
    size = (width, height) if width and height else None
    return replace(video, stated_size=size, fps=frame_rate(metadata, "framerate", about))


def read_video(name: str, path: Path, frames: Frames | None) -> Sequence:
    """Each identity in the file of MOT rows is a target named `<name>-<identity>`."""
    table, targets = _read_rows(path), {}
    tracks = np.split(table, np.flatnonzero(np.diff(table[:, 1])) + 1)
    if (total := sum(rows[-1, 0] - rows[0, 0] + 1 for rows in tracks)) > MAX_TOTAL_FRAMES:
        raise InputError(
            f"The identities in {path} span {total:.0f} frames; the limit is {MAX_TOTAL_FRAMES}."
        )
    for rows in tracks:
        indices, key = rows[:, 0].astype(int) - 1, f"{rows[0, 1]:.0f}"
        boxes = np.full((indices[-1] - indices[0] + 1, 4), np.nan)
        boxes[indices - indices[0]] = rows[:, 2:6]
        boxes[~np.isfinite(boxes).all(axis=1)] = np.nan
        targets[key] = Target(Trajectory.from_boxes(boxes), name=f"{name}-{key}", first=int(indices[0]))
    channels = {} if frames is None else {"color": frames.part(0, int(table[:, 0].max()))}
    return Sequence(name, channels, targets)


def _read_rows(path: Path) -> np.ndarray:
    """Read frame (from 1), identity, x, y, w, h, by identity and frame. A seventh 0 means "ignore"."""
    table = read_table(path, skip_blank=True)
    if (table[:, 0] == 0).any():
        table[:, 0] += 1
    if table.shape[1] > 6:
        table = table[table[:, 6] != 0]
    if not len(table) or table.shape[1] < 6:
        raise InputError(f"{path} has no rows of frame, identity, x, y, w, h that are not flagged 0.")
    table = table[np.lexsort((table[:, 0], table[:, 1]))]
    keys = table[:, :2]
    whole = np.isfinite(keys).all(axis=1) & (keys == np.rint(keys)).all(axis=1)
    faults = {
        f"both must be whole numbers, and frames go from 0 or 1 to {MAX_FRAMES}": ~whole
        | (keys[:, 0] < 1)
        | (keys[:, 0] > MAX_FRAMES),
        "that pair has more than one row": np.append((keys[1:] == keys[:-1]).all(axis=1), False),
    }
    for reason, rows in faults.items():
        for frame, identity in keys[rows][:1]:
            raise InputError(f"{path} has a row for frame {frame:g} and identity {identity:g}, but {reason}.")
    return table
