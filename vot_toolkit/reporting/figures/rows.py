"""Dot plots with one labelled row for each tracker, attribute or parameter's value."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...analysis import Measure
from ..style import Entry, heading, notation, number
from ..tables import CsvRow, attribute_csv_rows, baseline_row, score_row
from .sheet import GRID, INK, MUTED, SMALL, Drawing, Margins, Sheet, padded, point_style, scale

_MOST_VALUES = 60


def ranking(sheet: Sheet, key: str | None = None) -> Drawing:
    report = sheet.report
    measure = report.measures[key] if key else report.ranking
    csv_rows = [score_row(entry, [measure]) for entry in report.drawn]
    spans = np.array([[r.get(measure.key + end) for end in ("", "_low", "_high")] for r in csv_rows], float)
    note = "Too few videos for intervals." if np.isnan(spans[:, 1]).all() else "Bars are 95% intervals."
    axes = _error_bars(sheet, report.drawn, spans, [number(r[measure.key], measure) for r in csv_rows], note)
    _scale(sheet, axes, measure, spans)
    return Drawing(sheet.figure, csv_rows)


def ablation(sheet: Sheet) -> Drawing:
    report, measure, baseline = sheet.report, sheet.report.ranking, sheet.report.baseline
    assert baseline
    entries = [entry for entry in report.variants if entry in report.drawn]
    csv_rows = [baseline_row(report, entry, measure) for entry in entries]
    spans = np.array([[csv_row[key] for key in ("difference", "low", "high")] for csv_row in csv_rows], float)
    texts = [
        number(r["difference"], measure, signed=True) + ("*" if r["verdict"] in ("better", "worse") else "")
        for r in csv_rows
    ]
    note = f"The baseline is {baseline.label}. " + (
        "Bars are 95% intervals of the paired difference. "
        "*Significant after correcting for the number of variants."
        if report.comparison.differences
        else "Too few videos for intervals."
    )
    axes = _error_bars(sheet, entries, spans, texts, note)
    axes.axvline(0, color=INK, linewidth=0.6)
    limits, factor = padded(np.append(spans, 0)), notation(measure)[0]
    scale(axes.xaxis, f"Change in {heading(measure)}", *limits, _ticks(sheet), factor=factor)
    return Drawing(sheet.figure, csv_rows)


def parameters(sheet: Sheet) -> Drawing:
    report, measure = sheet.report, sheet.report.ranking
    found = report.parameter_values
    note = "Markers are variants. The line joins their means, over the same values of the other parameters."
    note += f" The table has all {len(found)} settings." if len(found) > _MOST_VALUES else ""
    found = found[:_MOST_VALUES]
    labels, drawn = (
        [report.parameter_label(one) for one in found],
        {entry.name: entry for entry in report.drawn},
    )
    points = [
        (row, entry, entry.score(measure))
        for row, one in enumerate(found)
        for variant in one.variants
        if (entry := drawn.get(variant.name))
    ]
    axes, places = _dots(sheet, labels, points, note)
    groups = [(one.use, one.parameter) for one in found]
    means = np.array([one.mean(measure) for one in found], float)
    for group in dict.fromkeys(groups):
        rows = [row for row, own in enumerate(groups) if own == group]
        axes.plot(means[rows], places[rows], color=INK, linewidth=0.8, marker="|", markersize=9, zorder=2.5)
        if rows[0]:
            axes.axhline(places[rows[0] - 1 : rows[0] + 1].mean(), color=MUTED, linewidth=0.4)
    _scale(sheet, axes, measure, [*means, *(score for *_, score in points)])
    csv_rows: list[CsvRow] = [
        {"tracker": entry, "setting": labels[row], measure.key: score, "mean": means[row]}
        for row, entry, score in points
    ]
    return Drawing(sheet.figure, csv_rows)


def attribute_rows(sheet: Sheet) -> Drawing:
    report, measure = sheet.report, sheet.report.ranking
    points = [
        (row, entry, entry.tracker.attributes.get(name, {}).get(measure.key))
        for row, name in enumerate(report.attributes)
        for entry in report.drawn
    ]
    axes, _ = _dots(sheet, report.attributes, points, "")
    _scale(sheet, axes, measure, [score for *_, score in points])
    return Drawing(sheet.figure, attribute_csv_rows(report))


def _rows(
    sheet: Sheet, labels: Sequence[Entry | str], right: float, note: str, legend: list[Entry]
) -> tuple[Axes, np.ndarray]:
    """Lay out labelled rows. Return the axes, and each row's place on the vertical axis."""
    rows = sheet.row_labels(labels)
    places, heights = rows.stack(5 if len(labels) <= 20 else 1.2)
    margins = Margins(left=rows.width, right=right, top=3)
    axes = sheet.axes(heights.sum(), margins, note, [(entry, "") for entry in legend], lines=False)
    axes.set(yticks=[], ylim=(heights.sum(), 0))
    axes.spines["left"].set_visible(False)
    axes.hlines(places, 0, 1, GRID, linewidth=0.4, transform=axes.get_yaxis_transform(), zorder=0)
    rows.draw(axes, places)
    return axes, places


def _error_bars(sheet: Sheet, entries: list[Entry], spans: np.ndarray, texts: list[str], note: str) -> Axes:
    """Draw (rows, 3) `spans` of a value and its bounds, NaN where unknown, with `texts` on the right."""
    right = max(sheet.fonts.width(text, SMALL, True) for text in texts) + 7
    axes, places = _rows(sheet, entries, right, note, [])
    for row, entry, (value, *bounds), text in zip(places, entries, spans, texts):
        width, weight = (1.6, "bold") if entry.highlighted else (1.0, "normal")
        axes.plot(
            bounds, [row, row], color=entry.colour, linewidth=width, marker="|", markersize=3.5, mew=0.7
        )
        axes.plot(value, row, **point_style(entry))
        x = 1 + 4 / sheet.plot_width
        axes.text(x, row, text, transform=axes.get_yaxis_transform(), size=SMALL, weight=weight, va="center")
    return axes


def _dots(
    sheet: Sheet, labels: list[str], points: list[tuple[int, Entry, float | None]], note: str
) -> tuple[Axes, np.ndarray]:
    by_entry = {e: [(row, score) for row, own, score in points if own is e] for e in sheet.report.drawn}
    axes, places = _rows(sheet, labels, 7, note, [entry for entry, own in by_entry.items() if own])
    for entry, own in by_entry.items():
        rows, scores = np.array(own, float).reshape(-1, 2).T
        axes.plot(scores, places[rows.astype(int)], **point_style(entry))
    return axes, places


def _scale(sheet: Sheet, axes: Axes, measure: Measure, values: Sequence[float | None] | np.ndarray) -> None:
    possible, factor = (0, 1 if measure.share else np.inf), notation(measure)[0]
    scale(axes.xaxis, heading(measure), *padded(values), _ticks(sheet), possible=possible, factor=factor)


def _ticks(sheet: Sheet) -> int:
    return max(3, int(sheet.plot_width // 32))
