"""Everything that is wrong with a dataset, down to its last frame, and a summary of what it holds."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ..arguments import PathLike, split_names
from ..console import Console
from ..datasets import Dataset, Sequence, load_dataset
from ..datasets.frames import Frames
from ..datasets.loading import read_dataset
from ..errors import InputError, listing
from ..regions import Kind, box_overlap
from . import Findings

Size = tuple[int, int]
_SHAPES = {Kind.BOX: "box", Kind.POLYGON: "polygon", Kind.MASK: "mask"}
_BATCH = 256


def check_dataset(
    dataset: PathLike, preset: str | None = None, sequences: Iterable[str] | str | None = None
) -> Findings:
    """Read every annotation and decode every frame. A dataset with no frames at all is fit for scoring."""
    names = split_names(sequences)
    data, problems = read_dataset(dataset, preset, names)
    if problems and names:  # a name may be that of a sequence that could not be read
        data, names = data.select(data.all_lengths.keys() & names), []
    data = load_dataset(data, preset, names)
    if not len(data):
        return Findings([f"No sequence of {data.path} can be read."], problems)
    filmed = any(sequence.frames is not None for sequence in data)
    sizes: dict[str, Size] = {}
    with Console("Checking") as console, ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        decoder = _Decoder(pool, console, sum(map(len, data)))
        for sequence in data:
            if filmed and (problem := sequence.frame_problem()):
                problems.append(problem)
            elif filmed:
                problems += _frame_problems(sequence, decoder.sizes(sequence))
            if size := _size_if_known(sequence):
                sizes[sequence.name] = size
    problems += [
        problem for sequence in data for problem in _truth_problems(sequence, sizes.get(sequence.name))
    ]
    return Findings([*_summary(data, sizes, filmed)], list(dict.fromkeys(problems)))


class _Decoder:
    """Decodes each file once, though the targets of one video share them."""

    def __init__(self, pool: ThreadPoolExecutor, console: Console, total: int) -> None:
        self._pool, self._console, self._done, self._total = pool, console, 0, total
        self._location, self._known = Path(), dict[Path | int, Size | str]()

    def sizes(self, sequence: Sequence) -> list[Size | str]:
        """Each frame's (W, H), or why it cannot be decoded."""
        frames = sequence.frames
        assert frames is not None
        if frames.location != self._location:
            self._location, self._known = frames.location, {}
        keys = [frames.path(index) or index for index in range(len(frames))]
        each = self._pool.map if frames.path(0) else map  # a video has one decoder
        for first in range(0, len(keys), _BATCH):
            batch = range(first, min(first + _BATCH, len(keys)))
            new = [index for index in batch if keys[index] not in self._known]
            self._known.update(zip((keys[index] for index in new), each(partial(_decode, frames), new)))
            self._done += len(batch)
            self._console.advance(self._done, self._total - self._done)
        return [self._known[key] for key in keys]


def _decode(frames: Frames, index: int) -> Size | str:
    try:
        height, width, _ = frames.read(index).shape
    except InputError as error:
        return str(error)
    return width, height


def _size_if_known(sequence: Sequence) -> Size | None:
    try:
        return sequence.size
    except InputError:
        return None


def _frame_problems(sequence: Sequence, decoded: list[Size | str]) -> Iterator[str]:
    yield from (fault for fault in decoded if isinstance(fault, str))
    sizes = {frame: size for frame, size in enumerate(decoded, 1) if not isinstance(size, str)}
    expected = sequence.stated_size or next(iter(sizes.values()), (0, 0))
    if odd := [frame for frame, size in sizes.items() if size != expected]:
        source = "its metadata" if sequence.stated_size else "its first frame"
        yield (
            f"{sequence.name} is {_pixels(expected)} by {source}, but {len(odd)} of its frames differ: "
            f"frame {odd[0]} is {_pixels(sizes[odd[0]])}."
        )


def _truth_problems(sequence: Sequence, size: Size | None) -> Iterator[str]:
    if not sequence.visible.any():
        yield f"{sequence.name} has no frame with a target to start from."
    if sequence.stated_anchors is not None and len(
        blind := np.flatnonzero((sequence.stated_anchors != 0) & ~sequence.visible)
    ):
        yield f"{sequence.name} has anchors on frames without a target: {listing(blind + 1)}."
    if size and sequence.visible.any():
        boxes = sequence.truth.boxes[sequence.visible]
        outside = box_overlap(boxes, (0, 0, *size)) == 0
        if outside.mean() > 0.5:
            yield (
                f"The target of {sequence.name} lies outside its {_pixels(size)} image on {outside.sum()} of "
                f"{len(boxes)} frames. Were the frames resized?"
            )


def _summary(dataset: Dataset, sizes: dict[str, Size], filmed: bool) -> Iterator[str]:
    lengths, preset = [len(sequence) for sequence in dataset], dataset.preset
    yield f"{dataset.name}: {dataset.extent}, {sum(lengths)} frames, in {dataset.path}"
    yield f"Lengths: {min(lengths)} to {max(lengths)} frames, median {np.median(lengths):g}"
    if preset:
        yield f"Preset: {preset.name} ({preset.protocol} protocol, {preset.convention} convention)"
    else:
        yield "Preset: none"
    counted = Counter(_pixels(sizes[s.name]) if s.name in sizes else "unknown" for s in dataset)
    yield f"Image sizes: {_counts(counted, 6)}"
    kinds = np.bincount(np.concatenate([s.truth.kinds[s.visible] for s in dataset]), minlength=len(Kind))
    shapes = Counter({word: int(kinds[kind]) for kind, word in _SHAPES.items()})
    shapes["no target"] = sum(int((~sequence.visible).sum()) for sequence in dataset if not sequence.withheld)
    yield f"Frames by ground truth: {_counts(+shapes, 4)}"
    tags = Counter[str]()
    for sequence in dataset:
        tags.update({tag: int(frames.sum()) for tag, frames in sequence.tags.items() if frames.any()})
    attributes = Counter(attribute for sequence in dataset for attribute in sequence.attributes)
    for label, counts in (("Frames with each tag", tags), ("Sequences with each attribute", attributes)):
        if counts:
            yield f"{label}: {_counts(counts, 20)}"
    if anchors := sum(np.count_nonzero(s.stated_anchors) for s in dataset if s.stated_anchors is not None):
        yield f"Anchors: {anchors}"
    yield from (f"Note: {note}" for note in _notes(dataset, sizes, filmed))


def _notes(dataset: Dataset, sizes: dict[str, Size], filmed: bool) -> Iterator[str]:
    yield from dataset.notes
    if not filmed:
        yield "There are no frames, so results can be scored but no tracker can be run."
    if len(sizes) < len(dataset) and not filmed:
        yield "Without image sizes, only one-pass results can be scored."
    if withheld := [sequence.name for sequence in dataset if sequence.withheld]:
        yield f"Only the first box of {listing(withheld, 3)} is public: run and pack it for its server."
    if corners := [s.name for s in dataset if s.name in sizes and _look_like_corners(s, sizes[s.name])]:
        yield f"The boxes of {listing(corners)} look like x1,y1,x2,y2, but are read as x,y,width,height."


def _look_like_corners(sequence: Sequence, size: Size) -> bool:
    """As corners they all fit the image, and as sizes most do not."""
    boxes = sequence.truth.boxes[sequence.visible & (sequence.truth.kinds == Kind.BOX)]
    near, far = boxes[:, :2], boxes[:, 2:]
    return bool(((near < far) & (far <= size)).all()) and 2 * (near + far > size).any(axis=1).sum() > len(
        boxes
    )


def _pixels(size: Size) -> str:
    return "{}x{}".format(*size)


def _counts(counts: Counter[str], most: int) -> str:
    return listing((f"{name} ({count})" for name, count in counts.most_common()), most)
