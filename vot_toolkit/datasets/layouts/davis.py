"""DAVIS: PNG masks in `Annotations/<resolution>/<video>/`, and frames likewise in `JPEGImages/`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...regions import Mask, Trajectory
from ..frames import Frames, ImageFolder, list_names
from ..sequence import Sequence, Target
from .common import Pending, allow_withheld, read_names

_RESOLUTIONS = ("480p", "Full-Resolution", "1080p")
_SPLITS = ("2017/val.txt", "2016/val.txt", "480p/val.txt")
_VOID = 255


def read(folder: Path) -> Iterator[Pending]:
    """The root gives the validation split, if one is listed. `Annotations/<resolution>` gives all videos."""
    wanted = None
    if (folder / "Annotations").is_dir():
        if split := next(filter(Path.is_file, (folder / "ImageSets" / name for name in _SPLITS)), None):
            # The 2016 archive lists /JPEGImages/480p/<video>/00000.jpg and so on; later ones list videos.
            wanted = {Path(line.split()[0]).parent.name or line for line in read_names(split)}
        folder = next(filter(Path.is_dir, (folder / "Annotations" / name for name in _RESOLUTIONS)), folder)
    if folder.parent.name == "Annotations" and folder.name in _RESOLUTIONS:
        for name in sorted(wanted or (name for name in list_names(folder) if (folder / name).is_dir())):
            yield partial(_read_video, folder / name, folder.parents[1] / "JPEGImages" / folder.name / name)


def _read_video(folder: Path, place: Path) -> Sequence:
    """Each object is a target whose id is its label. If there are several, it is named `<video>-<label>`."""
    files = ImageFolder(folder)
    objects: dict[int, list[Mask | None]] = defaultdict(lambda: [None] * len(files))
    for frame in range(len(files)):
        labels = _read_labels(files.path(frame))
        for label in _labels_in(labels):
            objects[label][frame] = Mask.from_array(labels == label)
    if not objects:
        raise InputError(f"{folder} has no mask with an object in it.")
    if len(objects) > 1:  # alone, as in 2016, this value is the object
        objects.pop(_VOID, None)
    frames, size = ImageFolder(place) if place.is_dir() else None, files.size()
    targets = {}
    for label in sorted(objects):
        name = f"{folder.name}-{label}" if len(objects) > 1 else ""
        target = Target(Trajectory.from_regions(objects[label]), name=name)
        targets[str(label)] = allow_withheld(name or folder.name, target, frames, place)
    channels: dict[str, Frames] = {} if frames is None else {"color": frames}
    return Sequence(folder.name, channels, targets, stated_size=size, layout="davis")


def _labels_in(labels: np.ndarray) -> list[int]:
    """Find the objects' labels, from the few pixels at which a row's label changes."""
    line = labels.ravel()
    found = np.append(line[np.flatnonzero(line[1:] != line[:-1])], line[-1])
    return np.flatnonzero(np.bincount(found[found > 0])).tolist()


def _read_labels(path: Path) -> np.ndarray:
    """Read (H, W) palette indices or grey levels."""
    from PIL import Image

    try:
        with Image.open(path) as image:
            return np.asarray(image if image.mode == "P" else image.convert("L"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable mask ({error}). Replace the file.") from None
