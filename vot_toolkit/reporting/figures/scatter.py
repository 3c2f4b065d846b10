"""One point for each tracker, on two measures."""

import math

import numpy as np
from matplotlib.axes import Axes

from ...analysis import Measure
from ...errors import listing
from ..speeds import is_idle
from ..style import Entry, heading, notation, sentences
from ..tables import score_row
from .sheet import Drawing, Margins, Sheet, padded, point_style, scale

_MOST_WITH_BARS = 12
ROBUSTNESS = {
    "reliability": (
        "Robustness (reliability) ↑",
        "Reliability is the chance of tracking 30 frames without a failure.",
    ),
    "tracked_share": ("Robustness (tracked share) ↑", ""),
    "robustness": ("Robustness ↑", ""),
}
"""The measures that may stand against accuracy, each with its axis label and note."""


def accuracy_robustness(sheet: Sheet) -> Drawing:
    measures = sheet.report.measures
    key = next(key for key in ROBUSTNESS if key in measures)
    robustness, accuracy, (label, note) = measures[key], measures["accuracy"], ROBUSTNESS[key]
    axes, x, y = _scatter(sheet, sheet.report.drawn, robustness, accuracy, note)
    scale(axes.xaxis, label, *_within_unit(x), 5 * sheet.columns, factor=notation(robustness)[0])
    scale(axes.yaxis, "Accuracy ↑", *_within_unit(y), factor=notation(accuracy)[0])
    return Drawing(sheet.figure, [score_row(entry, [robustness, accuracy]) for entry in sheet.report.drawn])


def speed(sheet: Sheet) -> Drawing:
    report, fps = sheet.report, sheet.report.measures["fps"]
    timed = [entry for entry in report.drawn if entry.score(fps)]
    untimed = len(report.drawn) - len(timed)
    note = f"{untimed} of {len(report.drawn)} trackers came without timings." if untimed else ""
    shown = [entry for entry in timed if not is_idle(entry)] or timed
    if idle := [f"{entry.label} ({entry.score(fps):,.0f} FPS)" for entry in timed if entry not in shown]:
        note = sentences(note, f"Off the scale: {listing(idle, 3)}.")
    axes, x, y = _scatter(sheet, shown, fps, report.ranking, note)
    low, high = padded(np.log10(np.maximum(x, 1e-6)), least=1)
    leading = (1, 2, 5) if high - low < 1.5 * sheet.columns + 0.5 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1)
    ticks = [
        tick for power in powers for digit in leading if low <= math.log10(tick := digit * 10**power) <= high
    ]
    axes.set_xscale("log")
    axes.minorticks_off()
    axes.set_xticks(ticks, [f"{tick:,}" if tick >= 1 else f"{tick:g}" for tick in ticks])
    axes.set(xlim=(10**low, 10**high), xlabel="Speed (frames per second) ↑")
    axes.xaxis.grid(True)
    scale(axes.yaxis, heading(report.ranking), *_within_unit(y), factor=notation(report.ranking)[0])
    return Drawing(sheet.figure, [score_row(entry, [fps, report.ranking]) for entry in timed])


def _scatter(
    sheet: Sheet, entries: list[Entry], across: Measure, up: Measure, note: str
) -> tuple[Axes, np.ndarray, np.ndarray]:
    """Draw the points. Return the axes and, for x and y, the (trackers, 3) values with their bounds."""
    barred = [
        e for e in entries if e.tracker.intervals and (e.highlighted or len(entries) <= _MOST_WITH_BARS)
    ]
    note += " Bars are 95% intervals." if barred else ""
    axes = sheet.axes(
        sheet.plot_height, Margins(left=34, right=12), note, [(e, "") for e in entries], lines=False
    )
    x, y = (np.array([_span(e, m, e in barred) for e in entries], float).reshape(-1, 3) for m in (across, up))
    for entry, (at_x, *along_x), (at_y, *along_y) in zip(entries, x, y):
        if entry in barred:
            cross = [*along_x, np.nan, at_x, at_x], [at_y, at_y, np.nan, *along_y]
            axes.plot(*cross, color=entry.colour, linewidth=0.7, alpha=0.45)
        axes.plot(at_x, at_y, clip_on=False, **point_style(entry))
    return axes, x, y


def _span(entry: Entry, measure: Measure, barred: bool) -> list[float | None]:
    bounds = entry.tracker.intervals.get(measure.key) if barred else None
    return [entry.score(measure), *(bounds or (None, None))]


def _within_unit(values: np.ndarray) -> tuple[float, float]:
    low, high = padded(values, least=0.1)
    return max(low, 0), min(high, 1)
