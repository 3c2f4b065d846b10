"""Telling a result file's columns by one rule: the right reading makes line 1 the start box."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..datasets import Sequence
from ..errors import InputError
from ..regions import Kind, Trajectory, box_overlap
from .formats import Content

NEAR_PIXELS = 1.5
"""A box whose numbers are all this close to the start box's is that box: toolkits round, and count from 1."""
_SHAPES = {
    "size": ("x", "y", "width", "height"),
    "corners": ("x1", "y1", "x2", "y2"),
    "last pixel": ("x1", "y1", "x2 inclusive", "y2 inclusive"),
    "centre": ("centre x", "centre y", "width", "height"),
}
_PLAIN_ORDER = (0, 1, 2, 3)
_ORDERS = tuple(dict.fromkeys([_PLAIN_ORDER, (1, 0, 3, 2), *permutations(range(4))]))
"""The likeliest come first, and win a tie."""
_WIDEST = 12
_SAME_TARGET, _GOOD_FIT = 0.5, 0.7
"""The overlaps from which a box counts as on the target, and a reading as fitting."""
_EARLY_LINES, _FEWEST_WITHOUT_START = 5, 3


class Columns(NamedTuple):
    """One way to read a box from a row of numbers."""

    indices: tuple[int, ...]
    """The columns that hold the four numbers of `shape`."""
    shape: str
    scaled: bool
    """The numbers are shares of the image's width and height."""

    def boxes(self, table: np.ndarray, size: np.ndarray) -> np.ndarray:
        """(N, 4) x, y, w, h from an (N, K) table. `size` is the image's (W, H), or one for each row."""
        with np.errstate(invalid="ignore", over="ignore"):
            boxes = table[:, self.indices] * (np.tile(size, 2) if self.scaled else 1.0)
            if self.shape == "centre":
                boxes[:, :2] -= boxes[:, 2:] / 2
            elif self.shape != "size":
                given = (boxes[:, 2:] > 0).any(axis=1, keepdims=True)  # 0,0,0,0 and -1,-1,-1,-1 stay empty
                boxes[:, 2:] -= boxes[:, :2] - (given if self.shape == "last pixel" else 0)
        return np.where(np.isfinite(boxes).all(axis=1, keepdims=True), boxes, np.nan)

    def regions(self, content: Content, sequence: Sequence) -> Trajectory:
        """Read a whole file this way. Raises ValueError if it numbers its rows, and some frame has none."""
        table = _table(content)
        assert table is not None
        for column in table.T[: min(self.indices)]:
            steps = np.diff(column)
            if (column == np.rint(column)).all() and steps.any() and (steps != 1).any():
                line = int(np.argmax(steps != 1)) + 2
                raise ValueError(
                    f"row {line} has the number {column[line - 1]:g} after {column[line - 2]:g}, but "
                    "there must be one row for each frame, in order and of one target"
                )
        boxes = self.boxes(table, np.array(sequence.size if self.scaled else (1, 1)))
        if isinstance(content, Trajectory) and content.polygons is None:
            return Trajectory(content.kinds, boxes)
        return Trajectory.from_boxes(boxes)

    def __str__(self) -> str:
        first = min(self.indices)
        text = ", ".join(name for _, name in sorted(zip(self.indices, _SHAPES[self.shape])))
        text = f"corners {text}" if self.shape in ("corners", "last pixel") else text
        text += f" in columns {first + 1} to {first + 4}" if first else ""
        return text + (", scaled to 0..1" if self.scaled else "")


class Sample(NamedTuple):
    """A file's content, and the frames of its sequence that the rows stand for."""

    content: Content
    sequence: Sequence
    frames: np.ndarray


def starts_at_target(regions: Trajectory, sequence: Sequence) -> bool:
    """Whether line 1 is the start box or the start marker, and not the answer on the second frame."""
    if not len(regions) or regions.kinds[0] == Kind.START:
        return bool(len(regions))
    truths = (sequence.truth, *sequence.other_truths)
    distances = np.min([np.abs(one.boxes[:2] - regions.boxes[0]).max(axis=1) for one in truths], axis=0)
    return bool(distances[0] <= NEAR_PIXELS and not (distances[-1] == 0 < distances[0]))


def choose_columns(samples: list[Sample]) -> list[Columns | None]:
    """How to read each of one tracker's files; None means as written, which a mere table cannot be.

    Raises ValueError if the files begin with boxes that no reading puts on the target.
    """
    chosen: list[Columns | None] = [None] * len(samples)
    groups = defaultdict(list)
    for index, sample in enumerate(samples):
        if (table := _table(sample.content)) is not None and len(table) > 0:
            written = isinstance(sample.content, Trajectory)
            row = int(written and len(table) > 1 and not sample.content.present[0])  # type: ignore[union-attr]
            if row < len(sample.frames) and sample.sequence.visible[sample.frames[row]]:
                groups[table.shape[1], written, row].append((index, table[row]))
    for (_, _, row), members in groups.items():
        indices, rows = zip(*members)
        for index, columns in zip(indices, _choose([samples[i] for i in indices], np.array(rows), row)):
            chosen[index] = columns
    return chosen


def _choose(samples: list[Sample], rows: np.ndarray, row: int) -> list[Columns | None]:
    """Choose for files of one width, by their (F, K) rows of this index: 0, or 1 after a start marker."""
    truth = np.array([one.sequence.truth.boxes[one.frames[row]] for one in samples])
    unreadable = np.full(4, np.nan)
    written = np.array(
        [one.content.boxes[row] if isinstance(one.content, Trajectory) else unreadable for one in samples]
    )
    if (_distance(written, truth) <= NEAR_PIXELS).all():
        return [None] * len(samples)
    sizes = np.array([_size(one.sequence, own) for one, own in zip(samples, rows)])
    fit = _fit(written, truth)
    if row and (fit >= _SAME_TARGET or len(np.unique(truth, axis=0)) < _FEWEST_WITHOUT_START):
        return [None] * len(samples)  # the answers on a second frame are weaker evidence
    common, boxes = None, written
    if np.median(_distance(written, truth)) > NEAR_PIXELS:
        fits = {one: _fit(one.boxes(rows, sizes), truth) for one in _readings(rows, sizes, _ORDERS)}
        best = max(fits, key=lambda one: round(fits[one], 6))
        if fits[best] >= _GOOD_FIT and 1 - fits[best] < (1 - fit) / 3:
            common, boxes = best, best.boxes(rows, sizes)
    chosen = [common] * len(samples)
    if row:
        return chosen
    # A folder may mix forms. A file that the common reading does not fit takes one that fits it exactly.
    unfit = _distance(boxes, truth) > NEAR_PIXELS
    for columns in (None, *_readings(rows, sizes, [_PLAIN_ORDER])):
        exact = unfit & (_distance(columns.boxes(rows, sizes) if columns else written, truth) < 0.01)
        chosen = [columns if fitting else own for own, fitting in zip(chosen, exact)]
        unfit &= ~exact
    if common is None and unfit.mean() > 0.9 and np.mean([*map(begins_on_target, samples)]) < 0.1:
        raise ValueError(
            f"For {samples[0].sequence.name}, line 1 holds {_spelled(rows[0])}, but the start box is "
            f"{_spelled(truth[0])}, and no order of the columns gives that. The other files are alike. "
            "Results must be boxes in pixels, of these annotations; boxes scaled to 0..1 need the image size."
        )
    return chosen


def _readings(rows: np.ndarray, sizes: np.ndarray, orders: Iterable[tuple[int, ...]]) -> Iterator[Columns]:
    for order in orders:
        for scaled in (False,) if np.isnan(sizes).all() else (False, True):
            for shape in _SHAPES:
                for offset in range(min(rows.shape[1], _WIDEST) - 3):
                    yield Columns(tuple(offset + index for index in order), shape, scaled)


def _table(content: Content) -> np.ndarray | None:
    """The (N, K) numbers as they were written; None for masks, and for polygons among other rows."""
    if isinstance(content, np.ndarray):
        return content
    if content.masks or content.binary:
        return None
    if content.polygons is None:
        return content.boxes
    return content.polygons.reshape(len(content), -1) if (content.kinds == Kind.POLYGON).all() else None


def _size(sequence: Sequence, row: np.ndarray) -> tuple[float, float]:
    """The image size, looked up only if the row could be scaled by it."""
    with suppress(InputError):
        if (np.abs(row) <= 2).sum() >= 4:
            return sequence.size
    return np.nan, np.nan


def _distance(boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.abs(boxes - truth).max(axis=1), nan=np.inf)


def _fit(boxes: np.ndarray, truth: np.ndarray) -> float:
    return float(box_overlap(boxes, truth).mean())


def begins_on_target(sample: Sample) -> bool:
    """Whether an early box is on the target, since a line 1 that toolkits replace may hold anything."""
    if not isinstance(sample.content, Trajectory):
        return False
    frames = sample.frames[: min(_EARLY_LINES, len(sample.content))]
    overlaps = box_overlap(sample.content.boxes[: len(frames)], sample.sequence.truth.boxes[frames])
    return bool((overlaps >= _SAME_TARGET).any())


def _spelled(row: np.ndarray) -> str:
    return ",".join(f"{value:g}" for value in row[:_WIDEST])
