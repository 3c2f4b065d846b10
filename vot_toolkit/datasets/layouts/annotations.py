"""Ground truth that lies apart from the frames: a folder of `<sequence>.txt` files, or pysot's JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_numbers, read_text
from ..frames import Frames, ImageFolder, find_frames, list_names
from ..sequence import Sequence, Target
from . import otb
from .attributes import with_flags
from .common import TEST_LISTS, Pending, annotation_files, per_frame, read_flags, read_names
from .truth import read_truth

_BOX_FOLDERS = ("annos", "anno", "annotations", "Annotations", "gt_rect")
_OTHER_BOX_FOLDERS = ("groundtruth", "gt", "labels")
"""These count only where no annotation files lie beside them."""
_FRAMES_FOLDERS = ("Sequences", "data_seq", "videos", "frames", "images")
"""Other names for `sequences/`. They count only if they have a folder for an annotated sequence."""
_HIDING_FOLDERS = ("full_occlusion", "out_of_view")
_SUFFIX = re.compile(r"_(gt|att|attr|attributes?|absent|full_occlusion|out_of_view)$")
_ROW_OF_NUMBERS = re.compile(rb'(^|\r)[ "]*(-?\d[\d.e+-]*[ \t,;"]+){2}-?\d', re.M | re.I)
_JSON_FIELDS = ("gt_rect", "init_rect", "img_names", "attr", "absent")


@dataclass(frozen=True)
class TextFolder:
    """A folder of boxes, and the folders of flags within it or beside it, with a file for each sequence."""

    boxes: dict[str, Path]
    flags: dict[str, dict[str, Path]]
    """The files by their folder's name, and then by sequence."""

    @classmethod
    def at(cls, folder: Path) -> "TextFolder":
        files = annotation_files(folder, (".txt",)) or annotation_files(folder, (".csv",))
        marked = all(path.stem.endswith("_gt") for path in files)
        boxes = {path.stem.removesuffix("_gt") if marked else path.stem: path for path in files}
        for path in annotation_files(folder, (".csv",)):  # beside text files, it may also be any other table
            name = path.stem.removesuffix("_gt") if marked else path.stem
            if name not in boxes and path.is_file() and _ROW_OF_NUMBERS.search(path.read_bytes()):
                boxes[name] = path
        flags = {}
        for name in ("absent", "att", "attributes", *_HIDING_FOLDERS):
            paths = annotation_files(folder / name) or annotation_files(folder.parent / name)
            flags[name] = {_SUFFIX.sub("", path.stem): path for path in paths} | {p.stem: p for p in paths}
        return cls(boxes, flags)

    def read(self, name: str, frames: Frames | None = None, **fields: Any) -> Sequence:
        truth = read_truth(self.boxes[name], frames)
        # TC128, known by its names that end in _ce, has all of some videos that OTB has in part.
        if name.lower() in otb.RANGES and not any(other.endswith("_ce") for other in self.boxes):
            truth, frames = otb.in_range(name, truth, frames)
        files = {kind: paths[name] for kind, paths in self.flags.items() if name in paths}
        tags = {kind: read_flags(files[kind], len(truth)) for kind in _HIDING_FOLDERS if kind in files}
        absences = list(tags.values())
        if "absent" in files:
            absences.append(_read_absence(files["absent"], len(truth)))
        target = Target(truth, np.logical_or.reduce(absences) if absences else None)
        sequence = Sequence.single(name, target, frames, tags=tags, **fields)
        return with_flags(sequence, files.get("att") or files.get("attributes"))


def read_split_folders(root: Path) -> Iterator[Pending]:
    """Pair `anno/<sequence>.txt`, or the like, with the frames in `sequences/<sequence>/`."""
    if (folder := _box_folder(root)) == root or not (videos := _frames_folder(root, folder)):
        return
    # Sequences that bring their own annotations are read in their own layout.
    if not any(annotation_files(videos / name) for name in list_names(videos)[:1]):
        yield from _read_folder(root, folder, videos)


def read_text_folder(root: Path) -> Iterator[Pending]:
    videos = _frames_folder(root.parent, root) if root.name in _BOX_FOLDERS + _OTHER_BOX_FOLDERS else None
    yield from _read_folder(root, _box_folder(root), videos)


def _frames_folder(root: Path, boxes: Path) -> Path | None:
    if (root / "sequences").is_dir():
        return root / "sequences"
    places = filter(Path.is_dir, (root / name for name in _FRAMES_FOLDERS))
    return next(
        (one for one in places if any((one / name).is_dir() for name in TextFolder.at(boxes).boxes)), None
    )


def _box_folder(root: Path) -> Path:
    inner = next((root / name for name in _BOX_FOLDERS + _OTHER_BOX_FOLDERS if (root / name).is_dir()), root)
    if inner.name in _OTHER_BOX_FOLDERS and annotation_files(root):
        return root
    return inner / "gt_rect" if (inner / "gt_rect").is_dir() else inner


def _read_folder(root: Path, folder: Path, videos: Path | None) -> Iterator[Pending]:
    texts = TextFolder.at(folder)
    layout = "avist" if all(texts.flags[kind] for kind in _HIDING_FOLDERS) else "split"
    for name in _test_split(root, list(texts.boxes)):
        if videos is None:
            yield partial(texts.read, name, layout=layout)
        else:
            yield partial(_read_with_frames, texts, name, videos, layout)


def _test_split(root: Path, names: list[str]) -> list[str]:
    """LaSOT's toolkit keeps the annotations of training sequences too, and a list of the others."""
    homes = [root, root.parent] if root.name in _BOX_FOLDERS else [root]
    places = (place for home in homes for place in (home, home / "sequence_evaluation_config"))
    index = next((place / name for place in places for name in TEST_LISTS if (place / name).is_file()), None)
    listed = set(read_names(index)) if index else set()
    return [name for name in names if name in listed] or names


def _read_with_frames(texts: TextFolder, name: str, videos: Path, layout: str) -> Sequence:
    # pytracking's copy of NfS has a prefix on its annotation files only.
    repacked = name.startswith("nfs_") and not (videos / name).is_dir()
    place = videos / (name.removeprefix("nfs_") if repacked else name)
    frames = find_frames(place)
    if frames is None and place.is_dir():
        frames = ImageFolder(place)
    return texts.read(name, frames, layout=layout, benchmark="nfs30" if repacked else "")


def _read_absence(path: Path, length: int) -> np.ndarray:
    """One of TNL2K's files has a 0 too many, which its toolkit overlooks."""
    flags = read_numbers(path) != 0
    return flags[:length] if len(flags) == length + 1 and not flags[-1] else flags


def read_json(path: Path) -> Iterator[Pending]:
    files = [path] if path.is_file() else [path / name for name in list_names(path)]
    files = [file for file in files if file.suffix.lower() == ".json"]
    if len(files) == 1:
        # Unlike msgspec, json accepts the NaN that stands for an absent target.
        try:
            videos = msgspec.convert(json.loads(read_text(files[0])), dict[str, dict[str, Any]])
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise InputError(f"{files[0]} is not a pysot dataset file: {error}") from None
        for name, video in videos.items():
            yield partial(_from_json, files[0], name, video)


def _from_json(path: Path, name: str, video: dict[str, Any]) -> Sequence:
    try:
        truth = Trajectory.from_regions(msgspec.convert(video["gt_rect"], list[list[float]], strict=False))
        images = [PurePosixPath(image) for image in video.get("img_names", [])[:1]]
        folder = path.parent / images[0].parent if images else None
        listed = {
            key: value for key, value in video.items() if isinstance(value, list) and key not in _JSON_FIELDS
        }
        # pysot's "absent" is 1 where the target is present. Either way round, the first frame has a target.
        flags = np.array(video.get("absent") or [], float)
        return Sequence.single(
            name,
            Target(truth, flags != flags[0] if flags.size else None),
            ImageFolder(folder, partial(_listed, video["img_names"])) if folder and folder.is_dir() else None,
            tags={key: per_frame(np.array(value, float), len(truth)) != 0 for key, value in listed.items()},
            attributes=tuple(map(str, video.get("attr", ()))),
            stated_size=(int(video["width"]), int(video["height"])) if "width" in video else None,
        )
    except KeyError as error:
        raise InputError(f"{path}: {name} lacks the key {error}.") from None
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {name}: {error}") from None


def _listed(images: list[str], names: list[str]) -> list[str]:
    wanted = {PurePosixPath(image).name for image in images}
    return [name for name in names if name in wanted]
