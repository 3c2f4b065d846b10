"""Attributes of whole sequences, in the forms that the toolkits keep them."""

from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...regions import read_numbers
from ..sequence import Sequence
from .common import annotation_files, read_names


def with_flags(sequence: Sequence, path: Path | None) -> Sequence:
    """Add a file's 0 or 1 for each attribute. They stay numbered unless a benchmark is recognised."""
    if path is None:
        return sequence
    flags = tuple((read_numbers(path) != 0).tolist())
    numbered = tuple(f"attribute {number}" for number, flag in enumerate(flags, 1) if flag)
    return replace(sequence, attributes=numbered, attribute_flags=flags)


def with_attribute_folders(videos: list[Sequence], root: Path) -> list[Sequence]:
    """Add the attributes that the RGB-T toolkits keep in a folder within the dataset's, or beside it."""
    for home in (root, root.parent):
        if files := {path.stem: path for path in annotation_files(home / "AttriSeqsTxt")}:
            return [with_flags(video, files.get(video.name)) for video in videos]
        if (index := home / "attr_txt" / "SequencesName.txt").is_file():
            held = _read_by_attribute(index)
            return [replace(video, attributes=held.get(video.name, video.attributes)) for video in videos]
    return videos


def _read_by_attribute(index: Path) -> dict[str, tuple[str, ...]]:
    """Each `<attribute>.txt` beside the list of sequences has a 0 or 1 for each of them."""
    names = read_names(index)
    columns = {path: read_numbers(path) for path in annotation_files(index.parent) if path != index}
    for path, flags in columns.items():
        if len(flags) != len(names):
            raise InputError(f"{path} has {len(flags)} flags for the {len(names)} sequences in {index.name}.")
    return {
        name: tuple(path.stem for path, flags in columns.items() if flags[row])
        for row, name in enumerate(names)
    }
