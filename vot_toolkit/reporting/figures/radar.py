"""Scores by attribute."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from ...analysis import Measure
from ..style import number
from ..tables import attribute_csv_rows
from .rows import attribute_rows
from .sheet import GRID, LEADING, MUTED, NOTE, SMALL, Drawing, Margins, Sheet, line_style, text_height

SPOKES = range(3, 21)
_LOWEST = 0.25
"""Where a spoke with its own scale has its lowest score, as a share of the radius."""


def attributes(sheet: Sheet, scaled: bool = False) -> Drawing:
    """Draw a radar, or a dot plot where the spokes would be too few or too many.

    All spokes have one scale from 0, unless each is `scaled` to its own scores.
    """
    report, measure, names = sheet.report, sheet.report.ranking, sheet.report.attributes
    if len(names) not in SPOKES:
        return attribute_rows(sheet)
    scores = np.array(
        [
            [entry.tracker.attributes.get(name, {}).get(measure.key) for name in names]
            for entry in report.drawn
        ],
        float,
    )
    shares, rings, scale = _own_scales(scores) if scaled else _one_scale(scores, measure)
    angles = np.linspace(0, 2 * np.pi, len(names), endpoint=False)
    spokes = np.column_stack([np.sin(angles), np.cos(angles)]).round(9)
    room = 50 if sheet.columns == 1 else 70
    labels = [sheet.fonts.wrap(name.replace("_", " "), SMALL, room, most=2) for name in names]
    tall = max(text_height(label, SMALL) for label in labels) + NOTE + 9
    widest = max(30, *(sheet.fonts.width(label, SMALL) for label in labels))
    radius = sheet.width / 2 - widest - 8 if sheet.columns == 1 else 92
    note = f"{measure.label} by attribute. {scale} Under each name are the lowest and highest scores."
    axes = sheet.axes(2 * (radius + tall), Margins(0, 0, 0, 0), note, [(entry, "") for entry in report.drawn])
    axes.set_axis_off()
    axes.set(xlim=(-sheet.plot_width / 2, sheet.plot_width / 2), ylim=(-radius - tall, radius + tall))
    closed = [*range(len(names)), 0]
    web = [spokes[closed] * ring * radius for ring in rings] + [
        np.array([[0, 0], tip]) for tip in spokes * radius
    ]
    axes.add_collection(LineCollection(web, colors=GRID, linewidths=0.5, zorder=0))
    axes.plot(*(spokes[closed] * radius).T, color="#b5b5b5", linewidth=0.5)
    for entry, row in zip(report.drawn, shares):
        axes.plot(*(spokes * row[:, None] * radius)[closed].T, **line_style(entry))
    for label, (x, y), column in zip(labels, spokes, scores.T):
        known = column[~np.isnan(column)]
        extremes = dict.fromkeys(
            number(value, measure) for value in [*np.sort(known)[:1], *np.sort(known)[-1:]]
        )
        above = text_height(label, SMALL)
        # The block of both texts slides round its anchor, so that it stays outside the rim.
        split = y * (radius + 5) + (above + NOTE) * (y**3 + 1) / 2 - above
        side = "center" if not x else "left" if x > 0 else "right"
        left = x * (radius + 6.5)
        axes.text(left, split, label, size=SMALL, ha=side, va="bottom", linespacing=LEADING)
        axes.text(left, split - 0.5, "–".join(extremes), size=NOTE, color=MUTED, ha=side, va="top")
    return Drawing(sheet.figure, attribute_csv_rows(report))


def _one_scale(scores: np.ndarray, measure: Measure) -> tuple[np.ndarray, np.ndarray, str]:
    """Place (trackers, spokes) scores and the rings as shares of the radius, and say how to read them."""
    rings = np.array(MaxNLocator(9, steps=[1, 2, 5, 10]).tick_values(0, np.nanmax(scores, initial=0.05)))[1:]
    step, rim = (number(ring, measure) for ring in rings[[0, -1]])
    return (
        scores / rings[-1],
        rings / rings[-1],
        f"The centre is 0, the rim {rim}, and rings are {step} apart.",
    )


def _own_scales(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, str]:
    """As `_one_scale`, but each spoke's highest score lies on the rim and its lowest on the inner ring."""
    low, high = np.fmin.reduce(scores), np.fmax.reduce(scores)
    shares = 1 - (1 - _LOWEST) * (high - scores) / np.where(high > low, high - low, 1)
    scale = "Each spoke has its own scale, from the inner ring to the rim, so small differences look large."
    return shares, np.linspace(_LOWEST, 1, 4), scale
