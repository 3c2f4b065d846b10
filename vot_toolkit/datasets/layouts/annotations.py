"""Ground truth as the scoring toolkits ship it: pysot's JSON, or a folder of `<sequence>.txt` files."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
import numpy as np

from ...errors import InputError
from ...regions import Trajectory, read_numbers, read_text
from ..frames import ImageFolder, list_names
from ..sequence import Sequence, Target
from . import otb
from .common import Pending, annotation_files, per_frame

LASOT_ATTRIBUTES = [
    "Illumination Variation",
    "Partial Occlusion",
    "Deformation",
    "Motion Blur",
    "Camera Motion",
    "Rotation",
    "Background Clutter",
    "Viewpoint Change",
    "Scale Variation",
    "Full Occlusion",
    "Fast Motion",
    "Out-of-View",
    "Low Resolution",
    "Aspect Ratio Change",
]
UAV123_ATTRIBUTES = [
    "Scale Variation",
    "Aspect Ratio Change",
    "Low Resolution",
    "Fast Motion",
    "Full Occlusion",
    "Partial Occlusion",
    "Out-of-View",
    "Background Clutter",
    "Illumination Variation",
    "Viewpoint Change",
    "Camera Motion",
    "Similar Object",
]
# An att/ file is only a row of flags; their number tells which benchmark's they are.
_ATTRIBUTES = {
    len(names): names for names in (LASOT_ATTRIBUTES, UAV123_ATTRIBUTES, list(otb.ATTRIBUTES.values()))
}
_JSON_FIELDS = ("gt_rect", "init_rect", "img_names", "attr", "absent")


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


def read_text_folder(folder: Path) -> Iterator[Pending]:
    folder = next((folder / name for name in ("annos", "anno") if (folder / name).is_dir()), folder)
    for path in annotation_files(folder, (".txt",)):
        yield partial(read_text_sequence, path)


def read_text_sequence(path: Path) -> Sequence:
    """`<sequence>.txt`, with the files of the same name in `absent/` and `att/` if they exist."""
    sequence = otb.read_sequence(path.stem, path)
    absent, flags = (path.parent.joinpath(folder, path.name) for folder in ("absent", "att"))
    if absent.is_file():
        sequence = replace(sequence, targets={"1": Target(sequence.truth, read_numbers(absent) != 0)})
    if flags.is_file():
        values = read_numbers(flags)
        names = _ATTRIBUTES.get(len(values)) or [f"attribute {index + 1}" for index in range(len(values))]
        sequence = replace(sequence, attributes=tuple(name for name, value in zip(names, values) if value))
    return sequence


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
            video=otb.video_name(name),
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
