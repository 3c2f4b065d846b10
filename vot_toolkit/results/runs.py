"""One run of one tracker on one sequence, in memory and as files."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..datasets import Sequence
from ..errors import InputError
from ..regions import Kind, Region, Trajectory, format_trajectory
from ..regions.files import decode_text, naming
from ..regions.text import parse_rows, parse_trajectory
from .archives import read_bytes
from .columns import Columns
from .formats import Content, parse_result
from .indexed import read_indexed
from .records import parse_record

RESTART_GAP = 5
"""The number of frames from a failure to the next start."""
REGIONS, TIMES, CONFIDENCES, RECORD, LOG = ".txt", "_time.value", "_confidence.value", ".json", ".log"

Shared = dict[str, object]
"""What was read from files that several runs share, by the file's name."""


@dataclass(frozen=True)
class Run:
    """A tracker's answers on one sequence. Each array has one entry per frame."""

    regions: Trajectory
    seconds: np.ndarray | None = None
    """The time of each answer; 0 or NaN where nothing was measured."""
    confidences: np.ndarray | None = None
    not_found: int = 0
    """The number of frames on which the tracker gave no region. A reset run's file shows only failures."""
    missing: int = 0
    """The number of lines that its file lacks at the end. `regions` has those frames as skipped."""


class RunFile(NamedTuple):
    """Where a run is stored, and how to read it. Faults are InputErrors that give the file's `name`."""

    root: Path
    """The results folder."""
    name: str
    """The path from `root`, with forward slashes. It may lead through a zip."""
    number: int
    """The repetition, from 1, or the anchor's frame."""
    anchor: bool = False
    time_table: str | None = None
    """The path from `root` of a `<sequence>_time.txt`, which has one column per repetition."""
    video: Sequence | None = None
    """The whole video, if `name` is a folder of indexed PNGs that holds all its targets."""
    columns: Columns | None = None
    """How the rows are read, if not as they are written."""
    time_column: int | None = None
    """Its column in `time_table`, from 0, where that does not follow from `number`."""

    @property
    def path(self) -> Path:
        return self.root / self.name

    def beside(self, ending: str) -> str:
        """The name of the run's file that has this ending in place of the result file's."""
        return os.path.splitext(self.name)[0] + ending

    def frames(self, sequence: Sequence) -> np.ndarray:
        """The frames that its lines stand for."""
        return sequence.anchors[self.number] if self.anchor else np.arange(len(sequence))

    def regions(self, sequence: Sequence) -> Trajectory:
        """The answers on each frame of the sequence, as they were scored."""
        return self.laid_out(self.lines(self.content(sequence, {}), sequence), sequence)

    def content(self, sequence: Sequence, shared: Shared) -> Content:
        """What the file holds, as it is written."""
        with naming(self.name):
            if self.video is None:
                ending = os.path.splitext(self.name)[1].lower()
                return parse_result(self._read(self.name), ending, len(self.frames(sequence)))
            if self.name not in shared:
                shared[self.name] = read_indexed(self.path, self.video)
            return shared[self.name][next(iter(sequence.targets))]  # type: ignore[index]

    def lines(self, content: Content, sequence: Sequence) -> Trajectory:
        """The region on each line, however many there are."""
        with naming(self.name):
            if self.columns:
                return self.columns.regions(content, sequence)
            if isinstance(content, np.ndarray):
                raise ValueError(
                    f"its rows have {content.shape[1]} numbers, and no four of them make line 1 the start "
                    "box. Boxes must be given as x, y, width, height"
                )
        return _as_converted(content) if content.masks and _scores_boxes(sequence) else content

    def laid_out(self, lines: Trajectory, sequence: Sequence) -> Trajectory:
        """The lines in the order of the sequence. A frame without a line is skipped."""
        if not self.anchor and len(lines) == len(sequence):
            return lines
        rows = self._spread(np.arange(len(lines)), sequence, -1)
        return replace(lines.take(rows), binary=True) if lines.binary else lines.take(rows)

    def confidences(self, sequence: Sequence, lines: int) -> np.ndarray | None:
        """The confidence on each frame, for a result file of so many lines."""
        return self._values(CONFIDENCES, sequence, lines)

    def seconds(self, sequence: Sequence, lines: int, shared: Shared) -> np.ndarray | None:
        """The time of each frame, for a result file of so many lines."""
        own = self._values(TIMES, sequence, lines)
        if own is not None or self.time_table is None:
            return own
        with naming(self.time_table):
            if self.time_table not in shared:
                values, counts = parse_rows(decode_text(self._read(self.time_table)))
                if (counts != counts[:1]).any():
                    raise ValueError("its rows differ in length")
                shared[self.time_table] = values.reshape(len(counts), counts.max(initial=1))
            table = np.asarray(shared[self.time_table])
        if len(table) == lines - 1:  # some scripts do not time the start
            table = np.pad(table, ((1, 0), (0, 0)))
        if len(table) != lines:
            raise InputError(f"{self.time_table} has {len(table)} times for {lines} frames.")
        column = self.number - 1 if self.time_column is None else self.time_column
        return self._spread(table[:, column], sequence, 0) if 0 <= column < table.shape[1] else None

    def failed_answers(self) -> dict[int, Region | None]:
        """The answer behind each failure marker, by frame. Only our own records, from format 2, hold them."""
        try:
            record = parse_record(self._read(self.beside(RECORD)), self.name)
            lines = record.failed_answers if record else {}
            return {frame: parse_trajectory(line)[0] for frame, line in lines.items()}
        except (OSError, ValueError, IndexError):
            return {}

    def _read(self, name: str) -> bytes:
        return read_bytes(f"{self.root}/{name}")

    def _values(self, ending: str, sequence: Sequence, lines: int) -> np.ndarray | None:
        """A `.value` file has a line for each frame. The official toolkit takes a blank one as 0."""
        name = self.beside(ending)
        with naming(name):
            try:
                text = decode_text(self._read(name))
            except FileNotFoundError:
                return None
            values = parse_rows("\n".join(line.strip() or "0" for line in text.splitlines()))[0]
        if len(values) < lines or values[lines:].any():
            raise InputError(f"{name} has {len(values)} values for {lines} frames.")
        return self._spread(values[:lines], sequence, 0)

    def _spread(self, values: np.ndarray, sequence: Sequence, fill: int) -> np.ndarray:
        frames = self.frames(sequence)[: len(values)]
        spread = np.full(len(sequence), fill, values.dtype)
        spread[frames] = values[: len(frames)]
        return spread


def _scores_boxes(sequence: Sequence) -> bool:
    """Whether the benchmark starts from a mask and yet annotates boxes, as DiDi does."""
    return sequence.target.start_mask is not None and not sequence.truth.masks


def _as_converted(regions: Trajectory) -> Trajectory:
    """The boxes that DiDi's converter makes of masks. They are one pixel too small."""
    masks = regions.kinds == Kind.MASK
    kinds, boxes = np.where(masks, Kind.BOX, regions.kinds).astype(np.uint8), regions.boxes.copy()
    boxes[masks & regions.present, 2:] -= 1
    boxes[masks & ~regions.present] = 0
    if masks[0]:
        kinds[0], boxes[0] = Kind.START, np.nan
    return Trajectory(kinds, boxes, regions.polygons)


def format_run(run: Run) -> dict[str, bytes]:
    """The run's files, by the ending of their names."""
    texts = {REGIONS: format_trajectory(run.regions)}
    for ending, values, form in ((TIMES, run.seconds, "{:.6g}\n"), (CONFIDENCES, run.confidences, "{!r}\n")):
        if values is not None:
            texts[ending] = "".join(map(form.format, values.tolist())).replace("nan", "")
    return {ending: text.encode() for ending, text in texts.items()}
