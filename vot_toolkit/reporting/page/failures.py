"""The failure explorer's content: the frames that lead up to each failure, with both regions."""

import base64
import io
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...analysis import RunOverlaps
from ...datasets import Sequence
from ...errors import InputError
from ..outlines import close_up, cut_out, outlines
from ..style import Report

MOST_STRIPS = 800
TILE, _SMALL_TILE = (168, 126), (100, 75)
_STRIP_BYTES = 11_000
"""The size that four full tiles usually have."""
_BEFORE = np.array([8, 4, 1, 0])


class Failure(NamedTuple):
    sequence: int
    frame: int
    tracker: int
    """The tracker's index among those on the page. `sequence` is an index too."""
    order: int
    """How many failures the tracker had earlier in the sequence."""
    run: RunOverlaps


def find_failures(report: Report) -> list[Failure]:
    """List the failures on sequences with frames. A tracker's runs that fail on one frame count once."""
    found = []
    for index, sequence in enumerate(report.comparison.dataset):
        for tracker, entry in enumerate(report.drawn if sequence.frames is not None else ()):
            runs = {
                int(frame): run
                for run in reversed(entry.tracker.runs[sequence.name])
                for frame in run.failures
            }
            found += [Failure(index, f, tracker, order, runs[f]) for order, f in enumerate(sorted(runs))]
    return found


def strips(failures: list[Failure], room: int) -> dict[str, dict[str, Any]]:
    """Make the pictures, by "sequence/tracker/frame". If they exceed `room` bytes, the earliest stay."""
    chosen = sorted(failures, key=lambda f: (f.order, f.tracker, f.sequence))[:MOST_STRIPS]
    pixels = TILE if len(chosen) * _STRIP_BYTES < room else _SMALL_TILE
    made: dict[str, dict[str, Any]] = {}
    # In the order of the frames, which a video needs and which lets trackers share decoded frames.
    for _, group in groupby(sorted(chosen, key=lambda f: f[:3]), lambda f: f.sequence):
        made |= dict(_strips_of_sequence(list(group), pixels))
    kept = {}
    for key in map(_key, chosen):
        if key in made and (room := room - len(str({key: made[key]}))) > 0:
            kept[key] = made[key]
    return kept


def _key(failure: Failure) -> str:
    return f"{failure.sequence}/{failure.tracker}/{failure.frame}"


def _strips_of_sequence(
    failures: list[Failure], pixels: tuple[int, int]
) -> Iterator[tuple[str, dict[str, Any]]]:
    sequence: Sequence = failures[0].run.sequence
    if problem := sequence.frame_problem():
        yield from ((_key(failure), {"error": problem}) for failure in failures)
        return
    image = lru_cache(12)(lambda frame: Image.fromarray(sequence.image(frame)))
    regions = lru_cache(64)(lambda file: file.regions(sequence))
    for failure in failures:
        course = failure.run.file.frames(sequence)
        position = abs(failure.frame - course[0])
        frames = course[np.unique((position - _BEFORE).clip(0))].tolist()
        try:
            images, answers = [image(frame) for frame in frames], regions(failure.run.file)
        except InputError as error:  # the scores stand without the frames
            yield _key(failure), {"error": str(error)}
            continue
        truth = [outlines(sequence.truth[frame]) if sequence.visible[frame] else [] for frame in frames]
        predicted = [outlines(answers[frame]) for frame in frames]
        # A reset run's file has a marker in place of the answer that failed.
        stale = bool(frames[1:]) and not predicted[-1]
        if stale:
            predicted[-1] = predicted[-2]
        window = close_up(
            (r for rings in truth + predicted for r in rings), images[0].size, TILE[0] / TILE[1]
        )
        overlaps = failure.run.overlaps[frames].round(2).tolist()
        tiles = [
            {"frame": frame, "overlap": None if overlap != overlap else overlap}
            | {"truth": _path(own, window), "predicted": _path(answer, window)}
            for frame, overlap, own, answer in zip(frames, overlaps, truth, predicted)
        ]
        yield _key(failure), {"image": _joined(images, window, pixels), "tiles": tiles, "stale": stale}


def _path(rings: list[np.ndarray], window: np.ndarray) -> str:
    """An SVG path, in a tile's pixels."""
    scaled = ((ring - window[:2]) * TILE[0] / window[2] for ring in rings)
    return "".join("M" + " ".join(f"{value:.1f}" for value in ring.ravel()) + "Z" for ring in scaled)


def _joined(images: list[Image.Image], window: np.ndarray, pixels: tuple[int, int]) -> str:
    """The window of each image, side by side, as a data address."""
    strip = Image.new("RGB", (pixels[0] * len(images), pixels[1]))
    for index, image in enumerate(images):
        strip.paste(cut_out(image, window, pixels), (index * pixels[0], 0))
    file = io.BytesIO()
    strip.save(file, "webp", quality=55, method=1)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()
