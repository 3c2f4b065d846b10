"""What the readers share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_numbers, read_text
from ..frames import Frames, list_names
from ..sequence import Sequence, Target

Pending = Callable[[], Sequence]
"""A function that reads one video."""
Reader = Callable[[Path], Iterator[Pending]]

_PADDING = ' \t\xa0,;"'
TEST_LISTS = ("testing_set.txt", "testingsetList.txt", "testlist.txt")
"""The files in which LaSOT, LasHeR and VisEvent name their test sequences."""
_PROMPT_FILES = ("nlp.txt", "language.txt")
_NOT_ANNOTATIONS = re.compile(
    r"(test|train(ing)?|val)?_?list|(testing|training)_?set(list)?|readme|license|nlp|language|attrs"
)
_TARGET_OF_VIDEO = re.compile(
    r"(Jogging|Skating2|Human4)[-_.]?\d|(MOT\d\d-\d\d|PETS09-S\dL\d|(?:TUD|ETH)-[a-z]+|KITTI-\d\d)-\d+", re.I
)


def video_name(name: str) -> str:
    """Give the video that a sequence shows, where OTB or MOTChallenge has several targets in it.

    A suffix alone says nothing: LaSOT's airplane-1 and airplane-9 are different videos.
    """
    return match[1] or match[2] if (match := _TARGET_OF_VIDEO.fullmatch(name)) else name


def annotation_files(folder: Path, suffixes: tuple[str, ...] = (".txt", ".csv")) -> list[Path]:
    names = [name for name in list_names(folder) if name.lower().endswith(suffixes)]
    return [
        folder / name for name in names if not _NOT_ANNOTATIONS.fullmatch(name.rpartition(".")[0].lower())
    ]


def read_names(path: Path) -> list[str]:
    """Read a file with one name on each line, and perhaps # comments."""
    names = (line.strip(_PADDING).rstrip("/\\") for line in read_text(path).splitlines())
    return [name for name in names if name and not name.startswith("#")]


def read_properties(path: Path, separator: str = "=") -> dict[str, str]:
    """Read lines of key=value, by the key in lower case."""
    pairs = (line.partition(separator) for line in read_text(path).splitlines())
    return {key.strip(_PADDING).lower(): value.strip(_PADDING) for key, _, value in pairs}


def whole_number(properties: dict[str, str], key: str, path: Path) -> int:
    """Give the whole number under this key, or 0 if the key is missing."""
    text = properties.get(key) or "0"
    if not (match := re.fullmatch(r"(\d{1,9})(\.0*)?", text)):
        raise InputError(f"{path}: {key} must be a whole number, but is {text[:60]!r}.")
    return int(match[1])


def frame_rate(properties: dict[str, str], key: str, path: Path) -> float | None:
    """Give the frames per second under this key, or None if they are not stated."""
    text = properties.get(key) or "0"
    if not re.fullmatch(r"\d{1,9}([.,]\d*)?", text):
        raise InputError(f"{path}: {key} must be a number of frames per second, but is {text[:60]!r}.")
    return float(text.replace(",", ".")) or None


def per_frame(values: np.ndarray, length: int) -> np.ndarray:
    """Fit tags or anchors to `length` frames. Official files often stop at their last non-zero line."""
    return np.concatenate([np.nan_to_num(values[:length]), np.zeros(max(length - len(values), 0))])


def read_flags(path: Path, length: int) -> np.ndarray:
    """Read a 0 or 1 for each frame, as (length,) booleans."""
    values = read_numbers(path)
    if len(values) > length and values.max() > 1:
        raise InputError(f"{path} has {len(values)} numbers for {length} frames. Give one 0 or 1 for each.")
    return per_frame(values, length) != 0


def read_prompt(folder: Path) -> str | None:
    """Read the target's description, if the sequence's folder has one."""
    texts = (read_text(folder / name) for name in _PROMPT_FILES if (folder / name).is_file())
    return " ".join(next(texts, "").split()) or None


def padded(truth: Trajectory, length: int) -> Trajectory:
    """Fill up to `length` frames with frames whose truth is unknown."""
    if len(truth) >= length:
        return truth
    return truth.take(np.append(np.arange(len(truth)), np.full(length - len(truth), -1)))


def allow_withheld(name: str, target: Target, frames: Frames | None, place: Path) -> Target:
    """Test splits annotate only the first frame. The frames, expected in `place`, then give the length."""
    if len(target.truth) != 1:
        return target
    if not frames:
        raise InputError(f"{name} has 1 annotation but 0 frames in {place}. Unpack them there.")
    return replace(target, truth=padded(target.truth, len(frames)), withheld=len(frames) > 1)
