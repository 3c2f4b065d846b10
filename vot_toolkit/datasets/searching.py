"""Finding the sequences below a path, whatever the layout of each."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..errors import InputError, listing
from ..parallel import parallel_map
from .frames import FRAME_FOLDERS, frame_folder, list_names
from .layouts import BARE_LAYOUTS, FOLDER_LAYOUTS, PLAIN_LAYOUTS, PRESET_LAYOUTS
from .layouts.attributes import with_attribute_folders
from .layouts.common import TEST_LISTS, Pending, Reader, annotation_files, read_names, video_name
from .layouts.custom import read_named
from .sequence import Sequence
from .video import is_video

_DEPTH = 2
_FURTHER_DEPTH = 6
"""How far the search goes on in a folder that lies beside sequences and shows none within `_DEPTH`."""
_SPLIT = re.compile(r"(train|val|test)(ing)?(_\d+|_?(sub)?set)?", re.I)


def read_videos(path: Path, preset: str = "", workers: int = 1) -> tuple[list[Sequence], list[str]]:
    """Give the videos that can be read, and what is wrong with the others."""
    if not path.exists():
        raise InputError(f"The dataset {path} does not exist.")
    search = _Search((*PRESET_LAYOUTS.get(preset, ()), *FOLDER_LAYOUTS))
    if not (pending := search.test_split(path)):
        _refuse_splits(path)
    pending, problems = pending or search.below(path, _DEPTH), search.problems
    if not pending and (pending := _first_match(BARE_LAYOUTS, path)):
        problems.clear()
    if not pending and not problems:
        held = f", which holds: {listing(list_names(path)) or 'nothing'}" if path.is_dir() else ""
        raise InputError(
            f"No sequences in {path}{held}. Expected folders with frames and a groundtruth.txt, videos with "
            "annotation files of the same name, a benchmark as it unpacks, <sequence>.txt files, or a pysot "
            "JSON file."
        )
    outcomes = parallel_map(_read, pending, workers)
    found = [one for one in outcomes if isinstance(one, Sequence)]
    problems += [one for one in outcomes if isinstance(one, str)]
    names = Counter(target.name or video.name for video in found for target in video.targets.values())
    problems += [f"{path} has {count} sequences named {name}." for name, count in names.items() if count > 1]
    return with_attribute_folders(found, path), problems


def _read(pending: Pending) -> Sequence | str:
    """Give the video, or what is wrong with it."""
    try:
        video = pending()
    except InputError as error:
        return str(error)
    shown = video_name(video.name)
    return video if shown == video.name else replace(video, video=shown)


@dataclass
class _Search:
    layouts: tuple[Reader, ...]
    problems: list[str] = field(default_factory=list)

    def below(self, path: Path, depth: int) -> list[Pending]:
        if pending := _first_match(self.layouts, path) or self.test_split(path):
            return pending
        if depth == _DEPTH and (path / "sequences").is_dir():  # a workspace, which also holds results
            return self.below(path / "sequences", depth)
        known = len(self.problems)
        if pending := self._in_children(path, depth) if depth else []:
            return pending
        if pending := _first_match(PLAIN_LAYOUTS, path):
            del self.problems[known:]
        return pending

    def test_split(self, root: Path) -> list[Pending]:
        """Find the sequences that a list of the test split names, which may lie among training ones."""
        index = next((root / name for name in TEST_LISTS if (root / name).is_file()), None)
        pending = []
        for name in read_names(index) if index else ():
            homes = (root, root / name.rpartition("-")[0], root / "testingset")
            if folder := next((home / name for home in homes if (home / name).is_dir()), None):
                pending += _first_match(self.layouts, folder) or [partial(_unannotated, folder)]
        return pending

    def _in_children(self, folder: Path, depth: int) -> list[Pending]:
        index, pending, strays, paired = folder / "list.txt", [], [], False
        listed, others = index.is_file(), []
        for name in read_names(index) if listed else list_names(folder):
            child, known = folder / name, len(self.problems)
            searched = is_video(name) or child.is_dir()
            found = self.below(child, depth - 1) if searched else []
            if not found and listed:
                self.problems[known:] = [f"{index} names {name}, but no such sequence lies beside it."]
            elif not found and searched and frame_folder(child):
                self.problems[known:] = [
                    f"{child} has frames but no annotation file, such as groundtruth.txt."
                ]
            elif not found and is_video(name):
                strays.append(f"{child} has no annotation file, such as {child.stem}.txt beside it.")
            elif not found and searched:
                others.append(child)
            paired |= bool(found) and is_video(name)
            pending += found
        # Among sequence folders a lone video is a preview, but among annotated videos it is a fault.
        self.problems += strays if paired else []
        for child in others if pending else ():
            pending += self._further(child, _FURTHER_DEPTH)
        return pending

    def _further(self, path: Path, depth: int) -> list[Pending]:
        """Find sequences where much else may lie: pictures beside any text file count only if they fit it."""
        if "result" in path.name.lower() or not (is_video(path.name) or path.is_dir()):
            return []
        if pending := _first_match((*self.layouts, read_named), path):
            return pending
        if pending := list(filter(_is_sound, _first_match(PLAIN_LAYOUTS, path))):
            return pending
        names = list_names(path) if depth and path.name not in FRAME_FOLDERS else ()
        return [one for name in names for one in self._further(path / name, depth - 1)]


def _is_sound(pending: Pending) -> bool:
    video = _read(pending)
    return isinstance(video, Sequence) and not video.frame_problem()


def _unannotated(folder: Path) -> Sequence:
    raise InputError(f"{folder} is listed as a test sequence, but has no ground truth.")


def _first_match(readers: tuple[Reader, ...], path: Path) -> list[Pending]:
    return next(filter(None, (list(read(path)) for read in readers)), [])


def _refuse_splits(path: Path) -> None:
    """Scores over training and test sequences together are never what was meant."""
    folders = [path / name for name in list_names(path) if _SPLIT.fullmatch(name)]
    splits = [folder for folder in folders if folder.is_dir() and not annotation_files(folder)]
    if len(splits) > 1:
        raise InputError(
            f"{path} holds the splits {listing(split.name for split in splits)}. Give one as the dataset, "
            f"such as {splits[0]}."
        )
