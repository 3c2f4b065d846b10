"""DAVIS's results: a PNG for each frame of a video, in which 0 is the background and k the target k."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..datasets import Sequence
from ..regions import Kind, Mask, Trajectory
from .archives import list_folder, read_bytes

_WHITE = 255


def frame_of(name: str) -> int | None:
    """The frame that a file's name stands for, from 0; None if it is no numbered PNG."""
    stem = name[:-4]
    return int(stem) if name[-4:].lower() == ".png" and stem.isascii() and stem.isdigit() else None


def labels_of(video: Sequence) -> dict[str, int]:
    """Each target's index by its id. Ids that cannot be indices are counted from 1."""
    if all(key.isdecimal() and 0 < int(key) < _WHITE for key in video.targets):
        return {key: int(key) for key in video.targets}
    return {key: number for number, key in enumerate(video.targets, 1)}


def read_indexed(folder: Path, video: Sequence) -> dict[str, Trajectory]:
    """Each target's masks, by its id. Raises OSError or ValueError.

    The first and last frames may be missing, since DAVIS does not score them.
    """
    names = {frame: name for name in list_folder(folder)[0] if (frame := frame_of(name)) is not None}
    if max(names) >= len(video) or not names.keys() >= set(range(1, len(video) - 1)):
        raise ValueError(
            f"it has {len(names)} masks, numbered {min(names)} to {max(names)}, but the ground truth has "
            f"{len(video)} frames, numbered from 0"
        )
    labels = labels_of(video)
    masks: dict[str, list[Mask | Kind]] = {key: [Kind.SKIPPED] * len(video) for key in labels}
    for frame, name in names.items():
        indices = _decode(read_bytes(folder / name), name, video.size)
        highest = int(indices.max())
        if len(labels) == 1 and highest in (1, _WHITE):  # a lone target is white in DAVIS 2016
            labels = dict.fromkeys(labels, highest)
        elif highest > max(labels.values()):
            raise ValueError(f"{name} has the index {highest}, but {video.name} has {len(labels)} targets")
        for key, label in labels.items():
            masks[key][frame] = Mask.from_array(indices == label)
    return {key: Trajectory.from_regions(own) for key, own in masks.items()}


def format_indexed(
    targets: dict[int, dict[int, Mask]], length: int, size: tuple[int, int]
) -> Iterator[tuple[str, bytes]]:
    """Each frame's file name and content, from masks by label and frame. The lowest label wins a pixel."""
    from PIL import Image

    # PASCAL VOC's palette deals a label's bits in turn to red, green and blue, highest bit first.
    bits = np.arange(256)[:, None, None] >> np.arange(9).reshape(3, 3).T & 1
    palette = (bits << np.array([7, 6, 5])).sum(axis=2).astype(np.uint8).tobytes()
    for frame in range(length):
        indices = np.zeros(size[::-1], np.uint8)
        for label in sorted(targets, reverse=True):
            if mask := targets[label].get(frame):
                indices[mask.to_array(size)] = label
        image, content = Image.fromarray(indices), io.BytesIO()
        image.putpalette(palette)
        image.save(content, "PNG")
        yield f"{frame:05d}.png", content.getvalue()


def _decode(data: bytes, name: str, size: tuple[int, int]) -> np.ndarray:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            if image.size != size:
                raise ValueError(
                    "{} has {}×{} pixels, but the video has {}×{}".format(name, *image.size, *size)
                )
            if image.mode not in ("P", "L", "1"):
                raise ValueError(
                    f"{name} has {image.mode} colours, but a mask must be an indexed or grey PNG"
                )
            return np.asarray(image)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError(f"{name} is not a readable PNG") from None
