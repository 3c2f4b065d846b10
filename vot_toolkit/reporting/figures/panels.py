"""A small plot of the trackers' curves for each attribute.

All the panels share one matplotlib axes, in points from the top, since twenty axes take seconds to draw.
"""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..style import Report, number
from ..tables import CsvRow
from .curves import attribute_title, meaning, ranked, threshold_labels
from .sheet import GRID, MUTED, NOTE, SMALL, Drawing, Margins, Sheet, line_style, point_style, text_height

_LEFT, _BELOW, _SCORES, _SCORE_LINE = 12, 12, 27, 6.6
"""The room in points for the ticks of either axis, for the list of scores, and for one line of it."""
_MOST_IN_WIDE_PANELS = 12


def attributes_with(report: Report, key: str) -> list[str]:
    """The attributes that have a curve with this key."""
    curves = report.entries[0].tracker.attribute_curves
    return [name for name in report.attributes if key in curves.get(name, ())]


def by_attribute(sheet: Sheet, key: str) -> Drawing:
    report, names = sheet.report, attributes_with(sheet.report, key)
    labels = threshold_labels(report, key)
    across = min(len(names), 2 * sheet.columns + (len(names) > _MOST_IN_WIDE_PANELS))
    pitch = (sheet.width - 4) / across
    titles = [sheet.fonts.wrap(attribute_title(report, name), SMALL, pitch - _LEFT) for name in names]
    above = max(text_height(title, SMALL) for title in titles) + 3
    size = np.array([pitch - _LEFT - _SCORES, min(0.85 * (pitch - _LEFT - _SCORES), 110)])
    row_height, end = above + size[1] + _BELOW, report.entries[0].tracker.curves[key].x[-1]
    height = math.ceil(len(names) / across) * row_height
    note = (
        f"{labels.up} against {labels.across.lower()}, for each attribute, with its number of videos in "
        f"brackets. Beside each plot are the highest scores: {meaning(report, key, labels.measure)}."
    )
    axes = sheet.axes(height, Margins(2, 2, 0, 2), note, [(entry, "") for entry in report.drawn], aside=False)
    axes.set(xlim=(0, sheet.plot_width), ylim=(height, 0))
    axes.set_axis_off()

    rows, columns = np.divmod(np.arange(len(names)), across)
    origins = np.column_stack([columns * pitch + _LEFT, rows * row_height + above + size[1]])
    _draw_grids(axes, origins, size, end)
    for (x, y), title in zip(origins, titles):
        axes.text(x, y - size[1] - 2, title, size=SMALL, va="bottom", linespacing=1)
    csv_rows: list[CsvRow] = []
    for entry in report.drawn:
        lines = []
        for name, origin in zip(names, origins):
            x, y = entry.tracker.attribute_curves[name][key]
            lines += [origin + np.column_stack([x / end, -y]) * size, np.full((1, 2), np.nan)]
            csv_rows += [
                {"tracker": entry, "attribute": name, "threshold": threshold, key: value}
                for threshold, value in zip(x.tolist(), y.tolist())
            ]
        width = 1.2 if entry.highlighted else 0.7
        axes.plot(*np.vstack(lines).T, **line_style(entry, marker="none", linewidth=width))
    _draw_scores(sheet, axes, labels.measure, dict(zip(names, origins + size * (1, -1))), size[1])
    return Drawing(sheet.figure, csv_rows)


def _draw_grids(axes: Axes, origins: np.ndarray, size: np.ndarray, end: float) -> None:
    """Draw each panel's grid and axes. Those on the left and at the bottom get ticks."""
    steps = (0.25, 0.5, 0.75, 1)
    grid = np.array([[[0, s], [1, s]] for s in steps] + [[[s, 0], [s, 1]] for s in steps])
    for lines, colour in ((grid, GRID), (np.array([[[0, 1], [0, 0], [1, 0]]]), "#444444")):
        placed = [origin + line * size * (1, -1) for origin in origins for line in lines]
        axes.add_collection(LineCollection(placed, colors=colour, linewidths=0.45, zorder=0), autolim=False)
    for x, y in origins:
        for share in (0, 0.5, 1) if x == origins[0, 0] else ():
            axes.text(
                x - 2, y - share * size[1], f"{share:g}", size=NOTE, color=MUTED, ha="right", va="center"
            )
        for share in (0, 0.5, 1) if y == origins[origins[:, 0] == x, 1].max() else ():
            text = f"{share * end:g}"
            axes.text(x + share * size[0], y + 2, text, size=NOTE, color=MUTED, ha="center", va="top")


def _draw_scores(sheet: Sheet, axes: Axes, key: str, corners: dict[str, np.ndarray], height: float) -> None:
    """List the best scores down from each panel's top right corner, each after its tracker's marker."""
    report = sheet.report
    places: dict[str, list[tuple[float, float]]] = {entry.name: [] for entry in report.drawn}
    for name, (x, top) in corners.items():
        for line, (entry, score) in enumerate(ranked(report, key, name)[: int(height // _SCORE_LINE)]):
            y, weight = top + (line + 0.5) * _SCORE_LINE, "bold" if entry.highlighted else "normal"
            places[entry.name].append((x + 4.5, y))
            text = number(score, report.measures[key])
            axes.text(x + 8, y + NOTE / 3, text, size=NOTE, weight=weight)
    for entry in report.drawn:
        axes.plot(*np.reshape(places[entry.name], (-1, 2)).T, **point_style(entry, markersize=3.6))
