"""Temple Color: `<sequence>_gt.txt`, for the images from the first to the last of `<sequence>_frames.txt`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import InputError
from ...regions import read_numbers
from ..frames import Frames, ImageFolder, find_frames, numbered
from ..sequence import Sequence
from .common import Pending
from .otb import read_attributes
from .truth import read_truth


def read(folder: Path) -> Iterator[Pending]:
    name = folder.name.removeprefix("tpl_")  # as pytracking names the folders
    if (folder / f"{name}_gt.txt").is_file():
        yield partial(_read_sequence, name, folder)


def _read_sequence(name: str, folder: Path) -> Sequence:
    boxes, span, codes = (folder / f"{name}_{part}.txt" for part in ("gt", "frames", "att"))
    frames: Frames | None = find_frames(folder)
    if span.is_file() and frames is not None:
        ends = read_numbers(span)
        if len(ends) != 2 or not 0 <= ends[0] <= ends[1] < 1e9 or (ends % 1).any():
            raise InputError(f"{span} must hold the numbers of the first and the last frame, such as 1,148.")
        first, last = map(int, ends)
        if isinstance(frames, ImageFolder):
            frames = ImageFolder(frames.location, partial(numbered, first, last))
        else:
            frames = frames.part(max(first - 1, 0), last)
    return Sequence.single(
        name,
        read_truth(boxes, frames),
        frames,
        attributes=read_attributes(codes),
        layout="tc128" if span.is_file() else "",
    )
