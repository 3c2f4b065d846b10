"""Inputs made from the real data, by links and by seeded noise."""

import tarfile
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vot_toolkit import Mask, Sequence, load_dataset
from vot_toolkit.regions import Kind, Trajectory, format_trajectory


def write(path: Path, lines: Iterable[object]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def real_sequences(data: Path, names: Iterable[str] = ("vot", "otb")) -> list[Sequence]:
    return [sequence for name in names for sequence in load_dataset(data / "sequences" / name)]


def plain_copy(sequences: Iterable[Sequence], folder: Path, frames: slice | np.ndarray = slice(None)) -> Path:
    """The chosen frames in the one layout that every peer reads."""
    for sequence in sequences:
        chosen, place = np.arange(len(sequence))[frames], folder / sequence.name
        write(place / "groundtruth.txt", format_trajectory(sequence.truth.take(chosen)).splitlines())
        _describe(place, sequence.size, len(chosen))
        for number, index in enumerate(chosen, 1):
            (place / f"{number:08d}.jpg").symlink_to(sequence.frames.path(index))
    return _listed(folder)


def anchor_runs(data: Path, folder: Path, copies: int, trackers: int) -> tuple[Path, Path]:
    """VOT2020's masks under many names, and runs that wander off them, with masks or with boxes."""
    rng = np.random.default_rng(0)
    for sequence in load_dataset(data / "annotations" / "vot2020"):
        for name in (f"{sequence.name}{copy}" for copy in range(copies)):
            place = folder / "sequences" / name
            write(place / "groundtruth.txt", format_trajectory(sequence.truth).splitlines())
            write(place / "anchor.value", sequence.stated_anchors.astype(int))
            _describe(place, sequence.size, len(sequence))
            for tracker in range(trackers):
                for anchor, frames in sequence.anchors.items():
                    drift = rng.normal(0, rng.uniform(0.5, 5), (len(frames), 2)).cumsum(axis=0).astype(int)
                    moved = [_moved(sequence, *at, tracker == 1) for at in zip(frames[1:], drift.tolist())]
                    lines = format_trajectory(Trajectory.from_regions([Kind.START, *moved])).splitlines()
                    write(folder / f"results/t{tracker}/baseline/{name}/{name}_{anchor:08d}.txt", lines)
    return _listed(folder / "sequences"), folder / "results"


def long_term_runs(data: Path, folder: Path, copies: int, trackers: int) -> tuple[Path, Path]:
    """A long-term sequence with absent stretches, and runs whose confidence tells of them more or less."""
    rng, boxes = np.random.default_rng(0), load_dataset(data / "annotations/vot-longterm")[0].truth.boxes
    for name in (f"car{copy}" for copy in range(copies)):
        absent = np.convolve(rng.random(len(boxes)) < 0.003, np.ones(70), "same") > 0
        absent[0] = False
        write(
            folder / "sequences" / name / "groundtruth.txt", _rows(np.where(absent[:, None], np.nan, boxes))
        )
        _describe(folder / "sequences" / name, (1280, 720), len(boxes))
        for tracker in range(trackers):
            stem = f"results/t{tracker}/longterm/{name}/{name}_001"
            write(folder / f"{stem}.txt", [1, *_rows(_noisy(boxes, rng, 0.1 * (1 + tracker)))[1:]])
            confidences = rng.normal(0.7 - 0.4 * absent, 0.15 * (1 + tracker)).round(4)
            write(folder / f"{stem}_confidence.value", ["", *confidences[1:]])
    return _listed(folder / "sequences"), folder / "results"


def got10k_runs(data: Path, folder: Path) -> tuple[Path, Path]:
    """The OTB sequences as a GOT-10k validation split with covered frames, and three noisy runs of each."""
    rng, sequences = np.random.default_rng(0), real_sequences(data, ["otb"])
    for sequence in sequences:
        place, name = plain_copy([sequence], folder / "val") / sequence.name, sequence.name
        cover = np.append(8, rng.integers(0, 9, len(sequence) - 1))
        for label, values in (("cover", cover), ("absence", cover == 0), ("cut_by_image", cover < 0)):
            write(place / f"{label}.label", values.astype(int))
        write(place / "meta_info.ini", ["[METAINFO]", f"resolution: {sequence.size}"])
        runs = folder / "results" / "GOT-10k" / "t0" / name
        for run in (1, 2, 3):
            write(runs / f"{name}_{run:03d}.txt", _rows(_noisy(sequence.truth.boxes, rng, 0.2)))
        write(runs / f"{name}_time.txt", _rows(np.full((len(sequence), 3), 0.01)))
    return folder / "val", folder / "results"


def unpacked(data: Path, name: str, folder: Path) -> Path:
    with tarfile.open(next(data.glob(f"*/{name}.tar.xz"))) as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def noisy_trackers(dataset: Path, folder: Path, trackers: int) -> Path:
    """One-pass results that scatter about the truth, each tracker's more than the one's before."""
    rng = np.random.default_rng(0)
    for sequence in load_dataset(dataset):
        for tracker in range(trackers):
            boxes = _noisy(sequence.truth.boxes, rng, 0.05 * (1 + tracker))
            boxes[0] = sequence.truth.boxes[0]
            write(folder / f"t{tracker}" / f"{sequence.name}.txt", _rows(boxes))
    return folder


def davis_runs(folder: Path, videos: int, frames: int) -> tuple[Path, Path]:
    """Videos of 480p with one to three objects, and one tracker's indexed PNGs."""
    rng = np.random.default_rng(0)
    names = [f"video{number}" for number in range(videos)]
    for number, name in enumerate(names):
        labels = np.zeros((2, frames, 480, 854), np.uint8)
        for label in range(1, 2 + number % 3):
            for frame, outlines in enumerate(_wandering_outlines(rng, frames, (854, 480))):
                for image, outline in zip(labels[:, frame], outlines):
                    cv2.fillPoly(image, [outline], label)
        for place, images in zip(("Annotations/480p", "results/t0"), labels):
            (folder / place / name).mkdir(parents=True)
            for frame, image in enumerate(map(Image.fromarray, images)):
                image.putpalette(list(range(256)) * 3)
                image.save(folder / place / name / f"{frame:05d}.png")
    write(folder / "ImageSets/2017/val.txt", names)
    return folder, folder / "results"


def vots_runs(folder: Path, videos: int, frames: int, size: tuple[int, int]) -> tuple[Path, Path]:
    """Videos of one to three targets that come and go, some with an ignore mask; one tracker's masks."""
    rng = np.random.default_rng(0)
    for number in range(videos):
        place, targets = folder / "sequences" / (name := f"video{number}"), 1 + number % 3
        _describe(place, size, frames)
        for target in range(targets):
            truth, answers = zip(*(map(_filled, pair) for pair in _wandering_outlines(rng, frames, size)))
            absent, unanswered = (np.convolve(rng.random(frames) < 0.004, np.ones(25), "same") for _ in "ab")
            truth = [
                None if gone and frame else mask for frame, (mask, gone) in enumerate(zip(truth, absent))
            ]
            answers = [Kind.START, *(None if gone else mask for mask, gone in zip(answers[1:], unanswered))]
            suffix = f"_{target}" if targets > 1 else ""
            _write_regions(place / f"groundtruth_{target}.txt", truth)
            _write_regions(folder / f"results/t0/baseline/{name}/{name}{suffix}_001.txt", answers)
        if number % 4 == 0:
            ignored = [_filled(outline) for outline, _ in _wandering_outlines(rng, frames, size)]
            _write_regions(place / "groundtruth__ignore.txt", ignored)
    return _listed(folder / "sequences"), folder / "results"


def _wandering_outlines(rng: np.random.Generator, frames: int, size: tuple[int, int]) -> np.ndarray:
    """(N, 2, K, 2) corners of a ragged shape that moves about the image, and of an answer close to it."""
    angles, time = np.linspace(0, 2 * np.pi, 40, endpoint=False), np.arange(frames)[:, None]
    centre = size * (0.5 + 0.25 * np.sin(time * rng.uniform(0.01, 0.05, 2) + rng.uniform(0, 6, 2)))
    radii = size[1] * rng.uniform(0.08, 0.17) * (1 + 0.3 * np.sin(5 * angles + time / 9))
    truth = centre[:, None] + radii[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    answer = truth + rng.normal(0, 2, truth.shape) + rng.normal(0, 4, (frames, 1, 2))
    return np.stack([truth, answer], axis=1).clip(0).astype(np.int32)


def _filled(outline: np.ndarray) -> Mask:
    x, y, width, height = cv2.boundingRect(outline)
    return Mask.from_array(cv2.fillPoly(np.zeros((height, width), np.uint8), [outline - (x, y)], 1), (x, y))


def _write_regions(path: Path, regions: list) -> None:
    write(path, format_trajectory(Trajectory.from_regions(regions)).splitlines())


def _moved(sequence: Sequence, frame: int, by: list[int], as_box: bool) -> object:
    if (mask := sequence.truth[frame]) is None:
        return None
    if as_box:
        return (sequence.truth.boxes[frame] + [*by, 0.4, 0.6]).tolist()
    x, y, w, h = mask.patch
    return Mask((max(x + by[0], 0), max(y + by[1], 0), w, h), mask.lengths)


def _noisy(boxes: np.ndarray, rng: np.random.Generator, spread: float) -> np.ndarray:
    noise = rng.normal(0, spread, boxes.shape)
    return np.hstack([boxes[:, :2] + noise[:, :2] * boxes[:, 2:], boxes[:, 2:] * np.exp(noise[:, 2:])])


def _rows(table: np.ndarray) -> list[str]:
    return [",".join(f"{value:.3f}" for value in row) for row in table]


def _describe(place: Path, size: tuple[int, int], length: int) -> None:
    about = {"channels.color": "%08d.jpg", "format": "default", "fps": 30, "length": length}
    write(place / "sequence", (f"{k}={v}" for k, v in (about | dict(zip(("width", "height"), size))).items()))


def _listed(folder: Path) -> Path:
    write(folder / "list.txt", sorted(path.name for path in folder.iterdir() if path.is_dir()))
    return folder
