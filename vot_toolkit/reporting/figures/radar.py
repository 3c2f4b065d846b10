"""Scores by attribute."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from ..style import number
from ..tables import attribute_csv_rows
from .rows import attribute_rows
from .sheet import GRID, LEADING, MUTED, NOTE, SMALL, Drawing, Margins, Sheet, line_style, text_height

_SPOKES = range(3, 17)


def attributes(sheet: Sheet) -> Drawing:
    """Draw a radar with one scale for all spokes, or a dot plot where they would be too few or too many."""
    report, measure, names = sheet.report, sheet.report.ranking, sheet.report.attributes
    if len(names) not in _SPOKES:
        return attribute_rows(sheet)
    scores = np.array(
        [
            [entry.tracker.attributes.get(name, {}).get(measure.key) for name in names]
            for entry in report.drawn
        ],
        float,
    )
    rings = np.array(MaxNLocator(9, steps=[1, 2, 5, 10]).tick_values(0, np.nanmax(scores, initial=0.05)))[1:]
    angles = np.linspace(0, 2 * np.pi, len(names), endpoint=False)
    spokes = np.column_stack([np.sin(angles), np.cos(angles)]).round(9)
    room = 50 if sheet.columns == 1 else 70
    labels = [sheet.fonts.wrap(name.replace("_", " "), SMALL, room, most=2) for name in names]
    tall = max(text_height(label, SMALL) for label in labels) + NOTE + 8
    radius = 62 if sheet.columns == 1 else 92
    note = (
        f"{measure.label} by attribute, from 0 at the centre to {rings[-1]:g} at the rim, with rings "
        f"{rings[0]:g} apart. Under each name are the lowest and highest scores."
    )
    axes = sheet.axes(2 * (radius + tall), Margins(0, 0, 0, 0), note, [(entry, "") for entry in report.drawn])
    axes.set_axis_off()
    axes.set(xlim=(-sheet.plot_width / 2, sheet.plot_width / 2), ylim=(-radius - tall, radius + tall))
    closed, unit = [*range(len(names)), 0], radius / rings[-1]
    web = [spokes[closed] * ring * unit for ring in rings] + [
        np.array([[0, 0], tip]) for tip in spokes * radius
    ]
    axes.add_collection(LineCollection(web, colors=GRID, linewidths=0.5, zorder=0))
    axes.plot(*(spokes[closed] * radius).T, color="#b5b5b5", linewidth=0.5)
    for entry, row in zip(report.drawn, scores):
        axes.plot(*(spokes * row[:, None] * unit)[closed].T, **line_style(entry))
    for label, (x, y), column in zip(labels, spokes, scores.T):
        known = column[~np.isnan(column)]
        extremes = dict.fromkeys(
            number(value, measure) for value in [*np.sort(known)[:1], *np.sort(known)[-1:]]
        )
        above = text_height(label, SMALL)
        # The block of both texts slides round its anchor, so that it stays outside the rim.
        split = y * (radius + 4) + (above + NOTE) * (y**3 + 1) / 2 - above
        side = "center" if not x else "left" if x > 0 else "right"
        left = x * (radius + 5)
        axes.text(left, split, label, size=SMALL, ha=side, va="bottom", linespacing=LEADING)
        axes.text(left, split - 0.5, "–".join(extremes), size=NOTE, color=MUTED, ha=side, va="top")
    return Drawing(sheet.figure, attribute_csv_rows(report))
