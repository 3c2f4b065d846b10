"""Where a sequence's images come from. Nothing is listed or decoded until it is asked for."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

import numpy as np

from ..arguments import PathLike
from .images import image_size, is_turned, level_range, read_image, read_unchanged, to_bytes
from .video import VideoFile, is_video

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
FRAME_FOLDERS = ("color", "img", "img1", "imgs", "frames", "images")
_NOT_FRAMES = re.compile(r"^(depth|ir|event|gt)$|mask|label|anno|truth|seg|plot|fig|result", re.I)
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
LEVEL_SAMPLES = 16
"""The number of evenly spaced frames that decide how a sequence of more than 8 bits is mapped to bytes."""


class Frames(Protocol):
    """A source of images. It is pickled for worker processes, and read by one thread at a time."""

    @property
    def location(self) -> Path:
        """The folder or file, for messages."""

    def __len__(self) -> int: ...

    def size(self) -> tuple[int, int]:
        """Give (W, H), from a header if possible."""

    def path(self, index: int) -> Path | None:
        """Give the frame's own file, if it has one."""

    def plain_path(self, index: int) -> Path | None:
        """Give the frame's own file, if any program that opens it sees what `read` gives."""

    def files(self) -> Sequence[PathLike]:
        """List all the files that the frames come from."""

    def read(self, index: int) -> np.ndarray:
        """Decode a frame, as RGB uint8 (H, W, 3) unless it is depth. Raise InputError if it is damaged."""

    def part(self, start: int, stop: int) -> "Frames":
        """Give the video's frames from `start` up to `stop`, counted from 0."""


@dataclass(frozen=True)
class ImageFolder:
    """A folder's images in numeric order."""

    location: Path
    choose: Callable[[list[str]], list[str]] | None = None
    """This function picks the names of the annotated images, if not all are."""
    unchanged: bool = False
    """The images hold measurements, such as depth, and are read as they are stored."""

    @cached_property
    def names(self) -> list[str]:
        names = list(filter(_is_image, list_names(self.location)))
        if not _are_padded(names):
            names.sort(key=natural_order)
        return self.choose(names) if self.choose and names else names

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The levels that become black and white, if the images have more than 8 bits."""
        sample = np.unique(np.linspace(0, len(self) - 1, LEVEL_SAMPLES).astype(int))
        return level_range(read_image(self.path(index)) for index in sample)

    def __len__(self) -> int:
        return len(self.names)

    def size(self) -> tuple[int, int]:
        return image_size(self.path(0))

    def path(self, index: int) -> Path:
        return self.location / self.names[index]

    def plain_path(self, index: int) -> Path | None:
        path = self.path(index)
        return path if self.unchanged or (self._holds_bytes and not is_turned(path)) else None

    @cached_property
    def _holds_bytes(self) -> bool:
        return read_image(self.path(0)).dtype == np.uint8

    def files(self) -> list[str]:
        folder = os.path.join(self.location, "")  # a Path for each would take longer than its look-up
        return [folder + name for name in self.names]

    def read(self, index: int) -> np.ndarray:
        if self.unchanged:
            return read_unchanged(self.path(index))
        image = read_image(self.path(index))
        return image if image.dtype == np.uint8 else to_bytes(image, *self.levels)

    def part(self, start: int, stop: int) -> "ImageFolder":
        return replace(self, choose=partial(_part, start, stop))


def as_colour(frames: Frames) -> Frames:
    """Give the same frames as RGB bytes, also if they are depth."""
    return (
        replace(frames, unchanged=False) if isinstance(frames, ImageFolder) and frames.unchanged else frames
    )


def numbered(first: int, last: int, names: list[str]) -> list[str]:
    """Pick the images whose names hold a number from `first` to `last`."""
    return [name for name in names if first <= frame_number(name) <= last]


def _part(start: int, stop: int, names: list[str]) -> list[str]:
    """Pick by the numbers in the names, which start at 0 or 1, so that a missing file shifts no other."""
    origin = 0 if frame_number(names[0]) == 0 else 1
    return numbered(start + origin, stop + origin - 1, names)


def find_frames(folder: Path) -> ImageFolder | VideoFile | None:
    """Find the images in a sequence's folder, or else its only video."""
    if place := frame_folder(folder):
        return ImageFolder(place)
    videos = [name for name in list_names(folder) if is_video(name)]
    return VideoFile(folder / videos[0]) if len(videos) == 1 else None


def frame_folder(folder: Path) -> Path | None:
    """Find where a sequence's folder keeps its images, or give None if it has no place for any."""
    places = [folder / name for name in FRAME_FOLDERS if (folder / name).is_dir()]
    for place in [*places, folder] if len(places) != 1 and folder.is_dir() else ():
        with os.scandir(place) as entries:
            if any(_is_image(entry.name) for entry in entries):
                return place
    return places[0] if places else _only_image_folder(folder)


def _only_image_folder(folder: Path) -> Path | None:
    """Find frames in a folder of any other name. That takes a text file beside it, to annotate them."""
    names = list_names(folder)
    if not any(name.lower().endswith((".txt", ".csv", ".json")) for name in names):
        return None
    places = [folder / name for name in names if "." not in name and not _NOT_FRAMES.search(name)]
    places = [place for place in places if place.is_dir()]
    held = list_names(places[0]) if len(places) == 1 else []
    numbered = len(held) > 1 and all(_is_image(name) and frame_number(name) >= 0 for name in held)
    return places[0] if numbered else None


def list_names(folder: Path) -> list[str]:
    """List what a folder holds, sorted, less the clutter that operating systems and archivers add."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(
        name for name in names if not name.startswith(".") and name not in ("__MACOSX", "Thumbs.db")
    )


def natural_order(name: str) -> list[int | str]:
    """Give a sort key that puts 2.jpg before 10.jpg."""
    return [int(part) if index % 2 else part.lower() for index, part in enumerate(re.split(r"(\d+)", name))]


def _are_padded(names: list[str]) -> bool:
    """Tell whether names differ only in digits at the same places, so that plain order is numeric order."""
    return len(set("/".join(names).translate(_DIGITS_AS_ZERO).split("/"))) == 1


def frame_number(name: str) -> int:
    """Give the last number in a file's name, or −1 if there is none."""
    return int(([-1, *re.findall(r"\d+", name)])[-1])


def _is_image(name: str) -> bool:
    return name.lower().endswith(IMAGE_SUFFIXES) and not name.startswith(".")
