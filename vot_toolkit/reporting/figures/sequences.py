"""Figures that show single sequences: the heat map and the timelines."""

import math
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from ..style import heading, sentences
from ..tables import CsvRow
from ..timelines import binned, mean_of_known, sequence_scores, timeline
from ..wording import failure_rule
from .sheet import GRID, INK, NOTE, SMALL, Drawing, Margins, Sheet, scale

_NARROWEST_CELL, _WIDEST_CELL, _TALLEST, _KEY = 6.8, 44, 560, 24
_MOST_POINTS = 1000
"""Print cannot show more points in a lane, so a longer sequence is averaged in bins."""


def heat_map(sheet: Sheet) -> Drawing:
    """Draw trackers by sequences, in as many bands as the names need. Units are points, from the top."""
    report, measure = sheet.report, sheet.report.sequence_measure
    scores = sequence_scores(report)
    order = np.argsort(mean_of_known(scores) * (1 if measure.higher_is_better else -1), kind="stable")
    scores, names = scores[:, order], [report.comparison.dataset[int(index)].name for index in order]
    rows = sheet.row_labels(report.drawn, 0.35)
    room, (middles, heights) = sheet.width - rows.width - 3, rows.stack(1)
    tall = heights.sum()
    bands = math.ceil(len(names) / (room // _NARROWEST_CELL))
    labels = [_shortened(sheet, name) for name in names]
    widest = max(sheet.fonts.width(label, NOTE) for label in labels)
    if bands > 1 and bands * (tall + widest + 8) > _TALLEST:
        bands, labels, widest = 1, [], 0
    across = math.ceil(len(names) / bands)
    wide = min(room / across, _WIDEST_CELL)
    upright = widest + 3 > wide
    band = tall + (widest if upright else NOTE) + 8
    note = "Sequences go from the hardest to the easiest." + ("" if labels else " The CSV file names them.")
    axes = sheet.axes(bands * band + _KEY, Margins(rows.width, 3, 0, 3), note if names[1:] else "")
    axes.set_axis_off()
    axes.set(xlim=(0, room), ylim=(bands * band + _KEY, 0))

    top = max(np.nanmax(scores, initial=0), 1)
    norm = Normalize(0, 1) if measure.higher_is_better else PowerNorm(0.6, 0, top)
    shades = colormaps["YlGnBu" if measure.higher_is_better else "OrRd"].with_extremes(bad="#d9d9d9")
    row, column = np.indices(scores.shape).reshape(2, -1)
    centres = np.column_stack([(column % across + 0.5) * wide, column // across * band + middles[row]])
    colours = shades(norm(np.ma.masked_invalid(scores.ravel())))
    _tiles(axes, centres[:, 0], centres[:, 1], wide, heights[row], colours, 0.4 if labels else 0)
    _numbers(sheet, axes, centres, scores.ravel(), colours, wide)
    for index in range(bands):
        rows.draw(axes, index * band + middles)
    for index, label in enumerate(labels):
        x, y = (index % across + 0.5) * wide, index // across * band + tall + 2
        axes.text(x, y, label, size=NOTE, rotation=90 if upright else 0, ha="center", va="top")

    steps, y = np.linspace(0, 1, 40), bands * band + 2
    _tiles(axes, steps * 78 + 1, y + 2.5, 2.2, 5, shades(steps), 0)
    axes.text(85, y + 2.5, heading(measure), size=SMALL, va="center")
    for value in (0, 0.5, 1) if measure.higher_is_better else sorted({0, round(top / 4), top}):
        axes.text(80 * float(norm(value)), y + 7, f"{value:.3g}", size=NOTE, ha="center", va="top")
    csv_rows: list[CsvRow] = [
        {"tracker": entry, "sequence": name, measure.key: value}
        for entry, own in zip(report.drawn, scores.tolist())
        for name, value in zip(names, own)
    ]
    return Drawing(sheet.figure, csv_rows)


def overlap_timeline(sheet: Sheet, sequence: str) -> Drawing:
    """Draw one lane for each tracker, with overlap from 0 at its floor to 1 at its ceiling."""
    entries, length = sheet.report.drawn, len(sheet.report.comparison.dataset[sequence])
    lines = [timeline(entry.tracker, sequence) for entry in entries]
    note = f"Overlap on {sequence}, from 0 to 1 in each lane"
    note += ", averaged over the runs." if any(entry.tracker.runs[sequence][1:] for entry in entries) else "."
    if any(len(line.failures) for line in lines):
        note = sentences(note, "Crosses mark failures.", failure_rule(sheet.report))
    rows = sheet.row_labels(entries, 0.35)
    pitch = min(40, max(11, 150 / len(entries)))
    middles, heights = rows.stack(2, pitch)
    axes = sheet.axes(heights.sum() + 1, Margins(left=rows.width, top=3), note)
    lane = 0.78 * pitch
    floors = middles + lane / 2
    axes.set(yticks=[], ylim=(heights.sum() + 1, 0))
    axes.spines["left"].set_visible(False)
    rows.draw(axes, middles)
    _tiles(axes, (length - 1) / 2, middles, length, lane, "#f4f4f4", 0)
    axes.hlines(floors, -0.5, length - 0.5, GRID, linewidth=0.5)
    for entry, floor, line in zip(entries, floors, lines):
        means, width = binned(line.overlap, _MOST_POINTS)
        x, y = np.arange(len(means)) * width + (width - 1) / 2, floor - lane * means
        axes.fill_between(x, floor, y, facecolor=entry.colour, alpha=0.3)
        axes.plot(x, y, color=entry.colour, linewidth=0.9 if entry.highlighted else 0.55)
    crosses = np.hstack([[line.failures, np.full(len(line.failures), y)] for line, y in zip(lines, floors)])
    axes.plot(*crosses, "x", color=INK, markersize=3.2, markeredgewidth=0.8, clip_on=False, zorder=5)
    scale(axes.xaxis, "Frame", -0.5, length - 0.5, max(3, int(sheet.plot_width // 36)), integer=length > 1)
    axes.grid(False)
    csv_rows = (
        {"tracker": entry, "sequence": sequence, "frame": frame, "overlap": value, "failure": flag}
        for entry, (overlap, failures) in zip(entries, lines)
        for frame, value, flag in zip(
            range(length), overlap.round(4).tolist(), np.bincount(failures, minlength=length).tolist()
        )
    )
    return Drawing(sheet.figure, csv_rows)


def _tiles(axes: Axes, x: Any, y: Any, wide: float, tall: Any, colours: object, gap: float) -> None:
    """Draw rectangles round these centres."""
    x, y, w, h = np.broadcast_arrays(x, y, wide / 2, tall / 2)
    shapes = np.array([[x - w, y - h], [x + w, y - h], [x + w, y + h], [x - w, y + h]]).transpose(2, 0, 1)
    tiles = PolyCollection(list(shapes), facecolors=colours, edgecolors="white", linewidths=gap, zorder=0)
    axes.add_collection(tiles, autolim=False)


def _numbers(
    sheet: Sheet, axes: Axes, centres: np.ndarray, values: np.ndarray, colours: np.ndarray, room: float
) -> None:
    """Write the values in their cells if they fit: as outlines, since hundreds of texts take seconds."""
    known = ~np.isnan(values)
    integers = (values[known] % 1 == 0).all() and not sheet.report.sequence_measure.higher_is_better
    digits = 0 if integers else min(2, sheet.report.sequence_measure.digits)
    texts = [f"{value:.{digits}f}" for value in values[known]]
    widths = {text: sheet.fonts.width(text, NOTE) for text in set(texts)}
    if not texts or max(widths.values()) > room - 0.5:
        return
    font = FontProperties(family=sheet.fonts.families)
    outlines: dict[str, Path] = {t: TextPath((-w / 2, -NOTE / 3), t, NOTE, font) for t, w in widths.items()}
    dark = colours[known, :3] @ (0.3, 0.59, 0.11) < 0.5
    numbers = PathCollection(
        [outlines[text] for text in texts],
        offsets=centres[known],
        offset_transform=axes.transData,
        transform=Affine2D().scale(1 / 72) + sheet.figure.dpi_scale_trans,
        facecolors=np.where(dark[:, None], 1.0, (0.1, 0.1, 0.1)),
        linewidths=0,
    )
    axes.add_collection(numbers, autolim=False)


def _shortened(sheet: Sheet, name: str) -> str:
    name = sheet.fonts.printable(name)
    return name if len(name) <= 24 else f"{name[:12]}…{name[-11:]}"
