"""A folder of frames or a video file, with one annotation file of any name."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import InputError, listing
from ..frames import Frames, find_frames, list_names
from ..sequence import Sequence, Target
from ..video import VideoFile, is_video
from . import mot
from .common import Pending, annotation_files, read_prompt
from .truth import MotRowsError, is_label_file, read_labels, read_truth

_SUFFIXES = (".txt", ".csv", ".json")
_TRUTH_NAME = re.compile(r"gt|ground_?truth", re.I)


def read(path: Path) -> Iterator[Pending]:
    """The annotations lie in the frames' folder, or beside the folder or video under the same name."""
    name, frames = (path.name, find_frames(path)) if path.is_dir() else (path.stem, VideoFile(path))
    if frames is None or not (path.is_dir() or is_video(path.name)):
        return
    beside = [file for suffix in _SUFFIXES if (file := path.parent / (name + suffix)).is_file()]
    files = _annotations(beside) or _annotations(annotation_files(path, _SUFFIXES))
    # A picture or two among many text files is a plot among annotations or results.
    if len(files) == 1 or (files and (isinstance(frames, VideoFile) or len(frames) > len(files))):
        yield partial(_read_sequence, name, files, frames, path)


def read_only_video(path: Path) -> Iterator[Pending]:
    """A video given as the dataset, if alone in its folder, may have annotations of another name."""
    if [*filter(is_video, list_names(path.parent))] == [path.name] and (
        files := _annotations(annotation_files(path.parent, _SUFFIXES))
    ):
        yield partial(_read_sequence, path.stem, files, VideoFile(path), path.parent)


def read_named(folder: Path) -> Iterator[Pending]:
    """A file whose name says that it is ground truth makes a sequence, even without frames."""
    if files := [file for file in annotation_files(folder) if _TRUTH_NAME.fullmatch(file.stem)]:
        yield partial(_read_sequence, folder.name, files, find_frames(folder), folder)


def _annotations(files: list[Path]) -> list[Path]:
    """Pick the JSON files that hold boxes or, if there are none, the text files."""
    return list(filter(is_label_file, files)) or [file for file in files if file.suffix.lower() != ".json"]


def _read_sequence(name: str, files: list[Path], frames: Frames | None, folder: Path) -> Sequence:
    if len(files) > 1:
        raise InputError(
            f"{listing(file.name for file in files)} in {files[0].parent} could each be the annotations "
            f"of {name}. Keep one, or name it groundtruth.txt."
        )
    if files[0].suffix.lower() == ".json":
        return Sequence.single(name, read_labels(files[0]), frames)
    try:
        return Sequence.single(name, Target(read_truth(files[0], frames), prompt=read_prompt(folder)), frames)
    except MotRowsError:
        return mot.read_video(name, files[0], frames)
