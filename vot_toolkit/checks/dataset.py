"""Everything that is wrong with a dataset, down to its last frame, and a summary of what it holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from ..arguments import PathLike, split_names
from ..console import Console
from ..datasets import Dataset, Sequence, load_dataset
from ..datasets.frames import Frames
from ..datasets.loading import read_dataset
from ..errors import InputError, listing
from ..parallel import default_workers
from ..regions import Kind, box_overlap
from . import Findings

Size = tuple[int, int]
_SHAPES = {Kind.BOX: "box", Kind.POLYGON: "polygon", Kind.MASK: "mask"}


def check_dataset(
    dataset: PathLike, preset: str | None = None, sequences: Iterable[str] | str | None = None
) -> Findings:
    """Read every annotation and decode every frame. A dataset with no frames at all is fit for scoring."""
    names = split_names(sequences)
    data, problems = read_dataset(dataset, preset, names)
    if problems and names:  # a name may be that of a sequence that could not be read
        data, names = data.select(data.all_lengths.keys() & names), []
    data = load_dataset(data, sequences=names)
    if not len(data):
        return Findings([f"No sequence of {data.path} can be read."], problems)
    has_frames = any(video.channels for video in data.videos)
    if has_frames:
        problems += [problem for sequence in data if (problem := sequence.frame_problem())]
        problems += _image_problems(data.videos)
    sizes = {sequence.name: size for sequence in data if (size := _size_if_known(sequence))}
    problems += [
        problem for sequence in data for problem in _truth_problems(sequence, sizes.get(sequence.name))
    ]
    return Findings([*_summary(data, sizes, has_frames)], list(dict.fromkeys(problems)))


def _image_problems(videos: Iterable[Sequence]) -> list[str]:
    """Decode every frame of every channel once, however many targets share it."""
    channels = [
        (video, name, frames)
        for video in videos
        for name, frames in video.channels.items()
        if _count(frames) > 0
    ]
    done, total, problems = 0, sum(len(frames) for *_, frames in channels), list[str]()
    with Console("Checking") as console, ThreadPoolExecutor(default_workers()) as pool:
        for video, name, frames in channels:
            each = pool.map if frames.path(0) else map  # a video file has one decoder
            decoded = []
            for outcome in each(partial(_decode, frames), range(len(frames))):
                decoded.append(outcome)
                done += 1
                console.advance(done, total - done)
            problems += _channel_problems(video, name, decoded)
    return problems


def _count(frames: Frames) -> int:
    try:
        return len(frames)
    except InputError:
        return 0  # `frame_problem` reports it


def _decode(frames: Frames, index: int) -> Size | str:
    """Give a frame's (W, H), or why it cannot be decoded."""
    try:
        height, width = frames.read(index).shape[:2]
    except InputError as error:
        return str(error)
    return width, height


def _size_if_known(sequence: Sequence) -> Size | None:
    try:
        return sequence.size
    except InputError:
        return None


def _channel_problems(video: Sequence, channel: str, decoded: list[Size | str]) -> Iterator[str]:
    yield from (fault for fault in decoded if isinstance(fault, str))
    sizes = {frame: size for frame, size in enumerate(decoded, 1) if not isinstance(size, str)}
    # The cameras of further channels may have resolutions of their own.
    stated = video.stated_size if channel == next(iter(video.channels)) else None
    expected = stated or next(iter(sizes.values()), (0, 0))
    if odd := [frame for frame, size in sizes.items() if size != expected]:
        subject = f"The {channel} channel of {video.name}" if len(video.channels) > 1 else video.name
        yield (
            f"{subject} is {_pixels(expected)} by {'its metadata' if stated else 'its first frame'}, but "
            f"{len(odd)} of its frames differ: frame {odd[0]} is {_pixels(sizes[odd[0]])}."
        )


def _truth_problems(sequence: Sequence, size: Size | None) -> Iterator[str]:
    if not sequence.visible.any():
        yield f"{sequence.name} has no frame with a target to start from."
    if sequence.stated_anchors is not None and len(
        blind := np.flatnonzero((sequence.stated_anchors != 0) & ~sequence.visible)
    ):
        yield f"{sequence.name} has anchors on frames without a target: {listing(blind + 1)}."
    if size is None:
        return
    for truth in (sequence.truth, *sequence.other_truths):
        boxes = truth.boxes[sequence.visible & truth.present]
        outside = box_overlap(boxes, (0, 0, *size)) == 0
        if 2 * outside.sum() > len(outside):
            yield (
                f"The target of {sequence.name} lies outside its {_pixels(size)} image on {outside.sum()} of "
                f"{len(boxes)} frames. Were the frames resized?"
            )


def _summary(dataset: Dataset, sizes: dict[str, Size], has_frames: bool) -> Iterator[str]:
    lengths, preset = [len(sequence) for sequence in dataset], dataset.preset
    yield f"{dataset.name}: {dataset.extent}, {sum(lengths)} frames, in {dataset.path}"
    yield f"Lengths: {min(lengths)} to {max(lengths)} frames, median {np.median(lengths):g}"
    if preset:
        yield f"Preset: {preset.name} ({preset.protocol} protocol, {preset.convention} convention)"
    else:
        yield "Preset: none"
    if len(dataset.videos) < len(dataset):
        most = max(len(video.targets) for video in dataset.videos)
        yield f"Videos: {len(dataset.videos)}, with up to {most} targets"
    channels = Counter(name for video in dataset.videos for name in video.channels)
    if channels.keys() - {"color"}:
        yield f"Videos with each channel: {_counts(channels, len(channels))}"
    if prompts := sum(sequence.prompt is not None for sequence in dataset):
        yield f"Sequences with a prompt: {prompts}"
    counted = Counter(_pixels(sizes[s.name]) if s.name in sizes else "unknown" for s in dataset)
    yield f"Image sizes: {_counts(counted, 6)}"
    kinds = np.bincount(np.concatenate([s.truth.kinds[s.visible] for s in dataset]), minlength=len(Kind))
    shapes = Counter({word: int(kinds[kind]) for kind, word in _SHAPES.items()})
    public = [sequence for sequence in dataset if not sequence.withheld]
    shapes["unknown"] = sum(int((s.truth.kinds == Kind.SKIPPED).sum()) for s in public)
    shapes["no target"] = sum(int((~s.visible).sum()) for s in public) - shapes["unknown"]
    yield f"Frames by ground truth: {_counts(+shapes, len(shapes))}"
    tags = Counter[str]()
    for sequence in dataset:
        tags.update({tag: int(frames.sum()) for tag, frames in sequence.tags.items() if frames.any()})
    attributes = Counter(attribute for sequence in dataset for attribute in sequence.attributes)
    for label, counts in (("Frames with each tag", tags), ("Sequences with each attribute", attributes)):
        if counts:
            yield f"{label}: {_counts(counts, 20)}"
    if anchors := sum(np.count_nonzero(s.stated_anchors) for s in dataset if s.stated_anchors is not None):
        yield f"Anchors: {anchors}"
    yield from (f"Note: {note}" for note in _notes(dataset, sizes, has_frames))


def _notes(dataset: Dataset, sizes: dict[str, Size], has_frames: bool) -> Iterator[str]:
    yield from dataset.notes
    if not has_frames:
        yield "There are no frames, so results can be scored but no tracker can be run."
    if len(sizes) < len(dataset) and not has_frames:
        yield "Without image sizes, only one-pass results can be scored."
    if withheld := [sequence.name for sequence in dataset if sequence.withheld]:
        yield f"Only the first region of {listing(withheld, 3)} is public: run and pack it for its server."
    if corners := [s.name for s in dataset if s.name in sizes and _look_like_corners(s, sizes[s.name])]:
        yield f"The boxes of {listing(corners)} look like x1,y1,x2,y2, but are read as x,y,width,height."


def _look_like_corners(sequence: Sequence, size: Size) -> bool:
    """Tell whether the boxes all fit the image as corners, while most do not as sizes."""
    boxes = sequence.truth.boxes[sequence.visible & (sequence.truth.kinds == Kind.BOX)]
    near, far = boxes[:, :2], boxes[:, 2:]
    return bool(((near < far) & (far <= size)).all()) and 2 * (near + far > size).any(axis=1).sum() > len(
        boxes
    )


def _pixels(size: Size) -> str:
    return "{}x{}".format(*size)


def _counts(counts: Counter[str], most: int) -> str:
    return listing((f"{name} ({count})" for name, count in counts.most_common()), most)
