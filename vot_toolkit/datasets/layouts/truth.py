"""Files of ground truth as people write them: with a column of frame numbers, as MOT rows, or as JSON."""

import json
import re
from pathlib import Path

import msgspec
import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_table, read_text, read_trajectory
from ...regions.text import parse_trajectory
from ..frames import Frames
from ..sequence import Target


class MotRowsError(InputError):
    """The file holds MOT rows that are not simply one target's box on every frame."""


class _Labels(msgspec.Struct):
    gt_rect: list[list[float] | None]
    exist: list[float | bool] | None = None


def read_truth(path: Path, frames: Frames | None = None, length: int = 0) -> Trajectory:
    """Read one region per frame. The number of `frames`, or `length`, can show that blank lines are stray."""
    try:
        truth = read_trajectory(path)
    except InputError:
        if numbered := _numbered_rows(path):
            return numbered
        return read_trajectory(path, length or (len(frames) if frames else _double_spaced_length(path)))
    if truth.polygons is not None:
        table = truth.polygons.reshape(len(truth), -1)
        if (_are_mot_rows(table) or _header(path, table.shape[1])) and (numbered := _numbered_rows(path)):
            return numbered
        _check_polygons(path, table)
    elif ((truth.boxes[:1] > 0) & (truth.boxes[:1] < 1)).all(axis=1).any() and np.nanmax(truth.boxes) <= 1:
        raise InputError(f"The boxes in {path} are scaled to 0..1. Give them in pixels.")
    return truth


def is_label_file(path: Path) -> bool:
    return path.suffix.lower() == ".json" and '"gt_rect"' in read_text(path)


def read_labels(path: Path) -> Target:
    """Read Anti-UAV's JSON: each frame's box is in `gt_rect`, and `exist` says if it has the target."""
    try:
        labels = msgspec.convert(json.loads(read_text(path)), _Labels)  # only json accepts NaN
        truth = Trajectory.from_regions([box if box and any(box) else None for box in labels.gt_rect])
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path} is not a file of boxes under gt_rect: {error}") from None
    return Target(truth, None if labels.exist is None else np.array(labels.exist) == 0)


def _double_spaced_length(path: Path) -> int | None:
    """Count the lines of a file in which every second one is blank, as after doubled carriage returns."""
    lines = read_text(path).strip().split("\n")
    return len(lines[::2]) if len(lines) > 3 and not "".join(lines[1::2]).strip() else None


def _numbered_rows(path: Path) -> Trajectory | None:
    """Read a file whose rows begin with their frame's number; give None for any other."""
    try:
        table = read_table(path, skip_blank=True)
    except InputError:
        return None
    rows, columns = table.shape
    if columns < 5 or not rows:
        return None
    header = _header(path, columns)
    if any(name.lower().startswith("frame") for name in header[1:]):
        raise InputError(f"{path} has the columns {', '.join(header)}. The frame's number must come first.")
    counting = table[0, 0] in (0, 1) and bool((np.diff(table[:, 0]) == 1).all())
    if _are_mot_rows(table):
        _check_box_columns(path, header[2:6])
        if not counting or np.ptp(table[:, 1]) or (columns > 6 and not table[:, 6].all()):
            raise MotRowsError(f"{path} holds MOT rows of frame, identity, x, y, w, h. Move it to gt/gt.txt.")
        regions = table[:, 2:6]
    elif counting and columns % 2:
        _check_box_columns(path, header[1:])
        regions = table[:, 1:]
        _check_polygons(path, regions)
    else:
        return None
    return Trajectory.from_rows(regions.ravel(), np.full(rows, regions.shape[1]), {})


def _check_polygons(path: Path, table: np.ndarray) -> None:
    """Refuse boxes with further columns, which would pass for polygons."""
    if table.shape[1] >= 6 and (_end_in_flags(table) or _counts_rows(table, 0) or _counts_rows(table, 1)):
        raise InputError(
            f"The rows of {path} are no polygons, but boxes with further columns. Keep only x, y, w, h, "
            "perhaps after the frame's number, and write 0,0,0,0 where the target is absent."
        )


def _end_in_flags(table: np.ndarray) -> bool:
    """Tell whether the sixth column and those after it stay within ±1, while the first five hold pixels."""
    return len(table) > 1 and bool((np.abs(table[:, 5:]) <= 1).all() and (table[:, 2:4] > 1).any())


def _counts_rows(table: np.ndarray, column: int) -> bool:
    """Tell whether a column counts up by one. A polygon's third corner would move along with its first."""
    counts = len(table) > 3 and (np.diff(table[:, column]) == 1).all()
    return bool(counts and 2 * np.ptp(table[:, column + 4]) < len(table) - 1)


def _header(path: Path, columns: int) -> list[str]:
    """Give the columns' names, or none if the file has no header."""
    for line in read_text(path).split("\n", 5)[:5]:
        names = [name.strip(' "') for name in re.split("[,;\t]", line)]
        names = names if len(names) > 1 else line.split()
        if len(names) == columns and not any(re.fullmatch(r"[-+\d.e]*|nan", name, re.I) for name in names):
            return names
    return []


def _check_box_columns(path: Path, names: list[str]) -> None:
    """Refuse corners, centres and other orders by the rule for the header of a plain file of boxes."""
    if len(names) == 4:
        try:
            parse_trajectory(",".join(names) + "\n0,0,1,1")
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None


def _are_mot_rows(table: np.ndarray) -> bool:
    """Tell rows of frame, identity, x, y, w, h, confidence and more from polygons."""
    columns, keys = table.shape[1], table[:, :2]
    if not 6 <= columns <= 10 or (keys != np.rint(keys)).any() or (table[:, 4:6] < 0).any():
        return False
    if _end_in_flags(table):  # they would be boxes of no height
        return False
    frames = np.unique(keys[:, 0])
    if columns > 6 and (np.abs(table[:, 6]) <= 1).all():
        # A polygon's fourth corner may stay at the image's left edge, but then its first does not roam.
        return columns != 8 or (len(frames) > 1 and frames[-1] > 1)
    if columns == 10:  # a confidence of any scale, and no position in the world
        return bool((table[:, 7:] == -1).all())
    # Otherwise the evidence is the count of frames.
    counted = frames[0] in (0, 1) and len(frames) > 1 and (np.diff(frames) == 1).all()
    few_identities = 2 * len(np.unique(keys[:, 1])) <= len(keys)
    return few_identities and bool((columns in (6, 7) and counted) or _counts_rows(table, 0))
