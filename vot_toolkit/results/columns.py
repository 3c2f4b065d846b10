"""Telling a result file's columns by one rule: the right reading makes line 1 the start box."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import compress, permutations
from typing import NamedTuple, cast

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
_EARLY_LINES = 5
_FEWEST_STARTS = 3
"""The number of sequences from which line 2 alone decides."""
_COMPARED_LINES, _FEWEST_FRAMES, _AGREEMENT = 200, 10, 0.9
"""Of each file's first lines, so many in all must fit only one reading, and this share must favour it."""


class Columns(NamedTuple):
    """One way to read a box from a row of numbers."""

    indices: tuple[int, ...]
    """The columns that hold the four numbers of `shape`."""
    shape: str
    scaled: bool
    """The numbers are shares of the image's width and height."""
    after_start: bool = False
    """Line 1 is the start box as it was given, and only the tracker's answers have this form."""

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
        first = int(self.after_start or np.isnan(table[0, 0]))  # a start box or marker has no number
        for column in table[first:].T[: min(self.indices)]:
            steps = np.diff(column)
            if (column == np.rint(column)).all() and steps.any() and (steps != 1).any():
                step = int(np.argmax(steps != 1))
                raise ValueError(
                    f"row {first + step + 2} has the number {column[step + 1]:g} after "
                    f"{column[step]:g}, but there must be one row for each frame, in order and of one target"
                )
        boxes = self.boxes(table, np.array(sequence.size if self.scaled else (1, 1)))
        if not isinstance(content, Trajectory):
            return Trajectory.from_boxes(boxes)
        if self.after_start:
            boxes[0] = content.boxes[0]
        return Trajectory(np.where(content.kinds == Kind.POLYGON, np.uint8(Kind.BOX), content.kinds), boxes)

    def __str__(self) -> str:
        first = min(self.indices)
        text = ", ".join(name for _, name in sorted(zip(self.indices, _SHAPES[self.shape])))
        text = f"corners {text}" if self.shape in ("corners", "last pixel") else text
        text += f" in columns {first + 1} to {first + 4}" if first else ""
        text += ", scaled to 0..1" if self.scaled else ""
        return f"{text} from line 2" if self.after_start else text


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
    tables = [_table(sample.content) for sample in samples]
    for row, choose in enumerate((_by_start_box, _by_first_answer)):
        groups = defaultdict(list)
        for index, (sample, table) in enumerate(zip(samples, tables)):
            if table is not None and not chosen[index] and _tells(sample, table, row):
                groups[table.shape[1], isinstance(sample.content, Trajectory)].append((index, table[row]))
        for members in groups.values():
            indices, rows = zip(*members)
            for index, columns in zip(indices, choose([samples[i] for i in indices], np.array(rows))):
                chosen[index] = columns
    return chosen


def _tells(sample: Sample, table: np.ndarray, row: int) -> bool:
    """Whether this row, 0 or 1, can be compared with the truth. Line 1 may be a marker instead."""
    if row >= min(len(table), len(sample.frames)) or not sample.sequence.visible[sample.frames[row]]:
        return False
    if not isinstance(sample.content, Trajectory):
        return not row
    return bool(row or (sample.content.present[0] and not np.isnan(table[0, 0])))


def _written_and_true(samples: list[Sample], row: int) -> tuple[np.ndarray, np.ndarray]:
    """(F, 4) each: the files' boxes on this row as they are written, and the true ones."""
    unreadable = np.full(4, np.nan)
    written = [
        one.content.boxes[row] if isinstance(one.content, Trajectory) else unreadable for one in samples
    ]
    return np.array(written), np.array([one.sequence.truth.boxes[one.frames[row]] for one in samples])


def _better_reading(
    readings: Iterable[Columns], rows: np.ndarray, sizes: np.ndarray, truth: np.ndarray, fit: float
) -> Columns | None:
    """The reading that fits best, if it fits well and much better than the written rows' `fit`."""
    fits = {one: _fit(one.boxes(rows, sizes), truth) for one in readings}
    best = max(fits, key=lambda one: round(fits[one], 6))
    return best if fits[best] >= _GOOD_FIT and 1 - fits[best] < (1 - fit) / 3 else None


def _by_first_answer(samples: list[Sample], rows: np.ndarray) -> list[Columns | None]:
    """Choose for files of one width by their (F, K) second rows, which are weaker evidence than the first."""
    written, truth = _written_and_true(samples, 1)
    as_written: list[Columns | None] = [None] * len(samples)
    fit, starts = _fit(written, truth), len(set(map(bytes, truth)))
    if fit >= _GOOD_FIT:
        return as_written
    sizes = np.array([_size(one.sequence, own) for one, own in zip(samples, rows)])
    begun = [isinstance(one.content, Trajectory) and bool(one.content.present[0]) for one in samples]
    readings = list(_readings(rows, sizes, [_PLAIN_ORDER] if any(begun) else _ORDERS))
    telling, best = fit < _SAME_TARGET and starts >= _FEWEST_STARTS, None
    if telling:  # but after a start box, a poor tracker's first answers may pass for corners or centres
        safe = [one for one in readings if one.scaled or one.shape == "size" or not any(begun)]
        best = _better_reading(safe, rows, sizes, truth, fit)
    if any(begun) and not best:
        least = max(fit, _SAME_TARGET)
        best = _by_frames(samples, [r for r in readings if _fit(r.boxes(rows, sizes), truth) > least], sizes)
    if best:
        return [best._replace(after_start=own) for own in begun]
    if telling and ((written[:, 2:] > 0) & (written[:, 2:] < 1) & (truth[:, 2:] >= 2)).all():
        raise ValueError(
            f"For {samples[0].sequence.name}, line 2 holds {_spelled(rows[0])}, and the other files are "
            "alike. Results must be boxes in pixels; boxes scaled to 0..1 need the image size."
        )
    return as_written


def _by_frames(samples: list[Sample], readings: list[Columns], sizes: np.ndarray) -> Columns | None:
    """The reading that keeps the answers on the target, frame after frame, where the written ones are not."""
    if not readings:
        return None
    parts = []
    for (content, sequence, frames), size in zip(samples, sizes):
        lines = np.arange(1, min(len(content), len(frames), _COMPARED_LINES))
        table, boxes = cast(np.ndarray, _table(content)), cast(Trajectory, content).boxes
        true = sequence.truth.boxes[frames[lines]]
        parts.append((table[lines], boxes[lines], true, np.tile(size, (len(lines), 1))))
    rows, written, truth, sizes = map(np.concatenate, zip(*parts))
    overlaps = {one: box_overlap(one.boxes(rows, sizes), truth) for one in readings}
    # A pixel is less than a tracker's error, so inclusive corners must fit much better than the usual ones.
    best = min(readings, key=lambda one: (1 - overlaps[one].mean()) * (3 if one.shape == "last pixel" else 1))
    read, plain = overlaps[best], box_overlap(written, truth)
    if ((read >= _GOOD_FIT) & (plain < _SAME_TARGET)).sum() < _FEWEST_FRAMES:
        return None
    return best if (read > plain)[np.maximum(read, plain) >= _SAME_TARGET].mean() >= _AGREEMENT else None


def _by_start_box(samples: list[Sample], rows: np.ndarray) -> list[Columns | None]:
    """Choose for files of one width by their (F, K) first rows."""
    written, truth = _written_and_true(samples, 0)
    if (_distance(written, truth) <= NEAR_PIXELS).all():
        return [None] * len(samples)
    sizes = np.array([_size(one.sequence, own) for one, own in zip(samples, rows)])
    common, boxes = None, written
    if np.median(_distance(written, truth)) > NEAR_PIXELS:
        common = _better_reading(_readings(rows, sizes, _ORDERS), rows, sizes, truth, _fit(written, truth))
        boxes = common.boxes(rows, sizes) if common else written
    chosen = [common] * len(samples)
    # A folder may mix forms. A file that the common reading does not fit takes one that fits it exactly.
    unfit = _distance(boxes, truth) > NEAR_PIXELS
    for columns in (None, *_readings(rows, sizes, _ORDERS[:2])):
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
    """The (N, K) numbers as they were written; None for masks, and for polygons among other answers."""
    if isinstance(content, np.ndarray):
        return content
    if content.masks or content.binary:
        return None
    if content.polygons is None:
        return content.boxes
    return content.polygons.reshape(len(content), -1) if (content.kinds[1:] == Kind.POLYGON).all() else None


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


def off_target(samples: list[Sample]) -> list[str]:
    """The sequences whose files begin with boxes that are not on the target. A sample holds its lines."""
    boxed = [
        one
        for one in samples
        if isinstance(one.content, Trajectory)
        and one.content.present[:1].any()
        and one.sequence.visible[one.frames[0]]
    ]
    doubts = box_overlap(*_written_and_true(boxed, 0)) < _SAME_TARGET if boxed else ()
    return [
        one.sequence.name
        for one in compress(boxed, doubts)
        if not (begins_on_target(one) or starts_at_target(cast(Trajectory, one.content), one.sequence))
    ]


def _spelled(row: np.ndarray) -> str:
    return ",".join(f"{value:g}" for value in row[:_WIDEST])
