"""A folder of frames or a video file, with one annotation file of any name."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import InputError, listing
from ...regions import read_trajectory
from ..frames import Frames, find_frames, list_names
from ..sequence import Sequence
from ..video import VideoFile, is_video
from .common import Pending, annotation_files


def read(path: Path) -> Iterator[Pending]:
    """The annotations lie in the frames' folder, or beside the folder or video under the same name."""
    name, frames = (path.name, find_frames(path)) if path.is_dir() else (path.stem, VideoFile(path))
    if frames is None or not (path.is_dir() or is_video(path.name)):
        return
    files = [file for suffix in (".txt", ".csv") if (file := path.parent / (name + suffix)).is_file()]
    files = files or annotation_files(path)
    # A picture or two among many text files is a plot among annotations or results.
    if len(files) == 1 or (files and (isinstance(frames, VideoFile) or len(frames) > len(files))):
        yield partial(_read_sequence, name, files, frames)


def read_only_video(path: Path) -> Iterator[Pending]:
    """A video given as the dataset, if alone in its folder, may have annotations of another name."""
    if [*filter(is_video, list_names(path.parent))] == [path.name] and (
        files := annotation_files(path.parent)
    ):
        yield partial(_read_sequence, path.stem, files, VideoFile(path))


def _read_sequence(name: str, files: list[Path], frames: Frames) -> Sequence:
    if len(files) > 1:
        raise InputError(
            f"{listing(file.name for file in files)} in {files[0].parent} could each be the annotations "
            f"of {name}. Keep one, or name it groundtruth.txt."
        )
    return Sequence.single(name, read_trajectory(files[0]), frames)
