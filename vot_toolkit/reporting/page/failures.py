"""The pictures of failures: the frames that lead up to each, with the true region and the tracker's."""

import base64
import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...analysis import RunOverlaps
from ...errors import InputError
from ...parallel import default_workers
from ...regions import Kind
from ..clip import Answers
from ..outlines import close_up, cut_out, outlines
from ..redaction import Redactor
from ..style import Report, sentences

MOST_STRIPS = 800
TILE, _SMALL_TILE = (168, 126), (100, 75)
_STRIP_BYTES = 11_000
"""The size that four full tiles usually have."""
_BEFORE = np.array([8, 4, 1, 0])
_MARKERS = {Kind.START: "start", Kind.FAILURE: "failure", Kind.SKIPPED: "skipped"}

Strip = dict[str, Any]
"""An `image` with its `tiles` and a `note`, or only a `note` that says why there is no picture."""


class Failure(NamedTuple):
    sequence: int
    frame: int
    tracker: int
    """The tracker's index among those on the page. `sequence` is an index too."""
    order: int
    """How many of the tracker's failures on the sequence come before it, in this run or an earlier one."""
    run: RunOverlaps

    @property
    def key(self) -> str:
        return f"{self.sequence}/{self.tracker}/{self.run.file.number}/{self.frame}"


def strips(report: Report, room: int) -> dict[str, Strip]:
    """Make the pictures, by their failure's key. If they exceed `room` bytes, the earliest stay."""
    chosen = sorted(_failures(report), key=lambda f: (f.order, f.tracker, f.sequence))
    chosen = chosen[: min(MOST_STRIPS, max(0, 4 * room // _STRIP_BYTES))]
    pixels = TILE if len(chosen) * _STRIP_BYTES < room else _SMALL_TILE
    by_video, redactor = defaultdict(list), Redactor([report.comparison])
    # In the order of the frames, which a video needs and which lets trackers share decoded frames.
    for failure in sorted(chosen, key=lambda f: f[:3]):
        by_video[failure.run.sequence.video].append(failure)

    def strips_of_video(failures: list[Failure]) -> dict[str, Strip]:
        """A video's targets share its decoder, so one thread takes them all."""
        groups = (list(group) for _, group in groupby(failures, lambda f: f.sequence))
        return {k: v for group in groups for k, v in _strips_of_sequence(group, pixels, redactor).items()}

    with ThreadPoolExecutor(default_workers()) as pool:
        made = {
            key: strip for own in pool.map(strips_of_video, by_video.values()) for key, strip in own.items()
        }
    kept = {}
    for key in (failure.key for failure in chosen):
        if (room := room - len(str({key: made[key]}))) > 0:
            kept[key] = made[key]
    return kept


def _failures(report: Report) -> Iterator[Failure]:
    """Yield every run's failures on the sequences that have frames."""
    for index, sequence in enumerate(report.comparison.dataset):
        for tracker, entry in enumerate(report.drawn if sequence.channels else ()):
            own = (
                (run, frame) for run in entry.tracker.runs[sequence.name] for frame in run.failures.tolist()
            )
            yield from (Failure(index, frame, tracker, order, run) for order, (run, frame) in enumerate(own))


def _strips_of_sequence(
    failures: list[Failure], pixels: tuple[int, int], redactor: Redactor
) -> dict[str, Strip]:
    sequence = failures[0].run.sequence
    if problem := sequence.frame_problem():
        return {failure.key: {"note": redactor.text(problem)} for failure in failures}
    image = lru_cache(12)(lambda frame: Image.fromarray(sequence.image(frame)))
    files = {id(failure.run): failure.run.file for failure in failures}
    answers = lru_cache(64)(lambda run: Answers(files[run].regions(sequence), files[run].failed_answers()))
    made = {}
    for failure in failures:
        try:
            made[failure.key] = _strip(failure, answers(id(failure.run)), image, pixels)
        except InputError as error:  # the scores stand without the frames
            made[failure.key] = {"note": redactor.text(str(error))}
    return made


def _strip(
    failure: Failure, answers: Answers, image: Callable[[int], Image.Image], pixels: tuple[int, int]
) -> Strip:
    sequence, overlaps = failure.run.sequence, failure.run.overlaps
    course = failure.run.file.frames(sequence)
    frames = course[np.unique((abs(failure.frame - course[0]) - _BEFORE).clip(0))].tolist()
    truth = [outlines(sequence.truth[frame]) if sequence.visible[frame] else [] for frame in frames]
    predicted = [outlines(answers.at(frame)) for frame in frames]
    captions = [_caption(frame, answers, overlaps[frame], sequence.visible[frame]) for frame in frames]
    marked = answers.regions.kinds[failure.frame] == Kind.FAILURE
    stale = bool(marked and failure.frame not in answers.failed and frames[1:] and predicted[-2])
    if stale:
        predicted[-1] = predicted[-2]
    elif not predicted[-1] and (not marked or failure.frame in answers.failed):
        captions[-1] = "failure: no region"
    elif not marked:
        captions[-1] = f"failure, {captions[-1]}"
    images = [image(frame) for frame in frames]
    window = close_up(
        (ring for rings in truth + predicted for ring in rings), images[0].size, TILE[0] / TILE[1]
    )
    tiles = [
        {"frame": frame, "caption": caption, "truth": _path(own, window), "predicted": _path(answer, window)}
        for frame, caption, own, answer in zip(frames, captions, truth, predicted)
    ]
    note = sentences(
        "The results do not hold the answer that failed, so the one before is dashed." if stale else "",
        "The run goes backwards." if course[0] > course[-1] else "",
        _restart(answers.regions.kinds, failure.frame) if marked else "",
    )
    return {"image": _joined(images, window, pixels), "tiles": tiles, "stale": stale, "note": note}


def _caption(frame: int, answers: Answers, overlap: float, visible: bool) -> str:
    if marker := _MARKERS.get(answers.regions.kinds[frame]):
        return marker
    if not visible:
        return "no ground truth"
    return "not scored" if np.isnan(overlap) else f"overlap {overlap:.2f}"


def _restart(kinds: np.ndarray, failed: int) -> str:
    """Say which frames a reset run skipped after a failure, and where it went on."""
    start = next(iter(failed + np.flatnonzero(kinds[failed:] == Kind.START)), len(kinds))
    first, last = failed + 1, start - 1
    skipped = f"Frames {first}–{last} are skipped." if first < last else f"Frame {first} is skipped."
    return sentences(
        skipped if first <= last else "",
        f"The tracker starts again on frame {start}." if start < len(kinds) else "The run ends there.",
    )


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
