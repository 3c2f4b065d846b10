"""A score against a cost, for measured and quoted trackers alike."""

import math
from dataclasses import replace

from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ...analysis.columns import ScoreColumn
from ...analysis.quoted import Column
from ..overview import Overview
from ..style import explain_marks, notation, sentences
from .fonts import Fonts
from .sheet import Drawing, FigureLayout, Margins, padded, point_style, scale

_LARGEST, _SMALLEST = 15.0, 2.5
"""The widths of sized markers, in points."""
_WIDE_RANGE = 30
"""An axis is logarithmic if its largest value is more than this many times its smallest."""


def trade_off(overview: Overview, fonts: Fonts, columns: int) -> Drawing:
    shown, chosen = overview.trade_off_points(), overview.trade_off
    quoted = {
        name
        for name in shown
        if any(overview.score(name, c).quoted for c in chosen.values() if isinstance(c, ScoreColumn))
    }
    appearances = {name: overview.appearances[name] for name in shown}
    scored_on = dict.fromkeys(c.benchmark for c in chosen.values() if isinstance(c, ScoreColumn))
    footer = sentences(
        f"A marker's area is its {chosen['size']}." if "size" in chosen else "",
        f"Showing {len(shown)} of {len(overview.rows)} trackers." if len(shown) < len(overview.rows) else "",
        "*Quoted score." if quoted else "",
        explain_marks(appearances.values(), overview.style),
        *(f"{one.description}." for name, one in overview.study.comparisons.items() if name in scored_on),
    )
    layout = FigureLayout(fonts, columns, footer)
    legend = [(one, "*" if name in quoted else "") for name, one in appearances.items()]
    axes = layout.axes(layout.plot_height, Margins(left=34, right=12, top=9), "", legend, lines=False)
    factors = {axis: _factor(overview, column) for axis, column in chosen.items()}
    largest = max(point.get("size", 0) for point in shown.values())
    for name, point in sorted(shown.items(), key=lambda item: -item[1].get("size", 0)):
        style = point_style(appearances[name])
        if largest > 0:  # circles, since areas of different shapes cannot be compared
            width = max(_LARGEST * math.sqrt(max(point["size"], 0) / largest), _SMALLEST)
            disc = point_style(
                replace(appearances[name], marker="o"), markersize=1.5 * width, alpha=0.3, zorder=2
            )
            axes.plot(*(factors[axis] * point[axis] for axis in "xy"), clip_on=False, **disc)
        axes.plot(*(factors[axis] * point[axis] for axis in "xy"), clip_on=False, **style)
    for key, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        values, label = [factors[key] * point[key] for point in shown.values()], str(chosen[key])
        label = fonts.printable(f"{label} (%)" if factors[key] == 100 else label)
        if max(values) > _WIDE_RANGE * min(values) > 0 and isinstance(chosen[key], str):
            limits = min(values) / 1.5, max(values) * 1.5
            axes.set(**{f"{key}scale": "log", f"{key}lim": limits, f"{key}label": label})
            axis.set(major_locator=LogLocator(numticks=6), minor_locator=NullLocator())
            axis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:g}"))
            axis.grid(True)
        else:
            scale(axis, label, *padded(values, least=0.1 * max(map(abs, values)) or 1))
    csv_rows = [
        {"tracker": appearances[name]}
        | {str(chosen[axis]): factors[axis] * value for axis, value in point.items()}
        | {"quoted": int(name in quoted)}
        for name, point in shown.items()
    ]
    return Drawing(layout.figure, csv_rows)


def _factor(overview: Overview, column: Column) -> int:
    return notation(overview.measure(column))[0] if isinstance(column, ScoreColumn) else 1
