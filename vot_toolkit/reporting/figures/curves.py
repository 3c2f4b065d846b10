"""One curve for each tracker."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...analysis import Curve, choose_conventions
from ...analysis.conventions import Plot
from ..style import Entry, Report, number
from ..tables import CsvRow
from .sheet import GRID, MUTED, NOTE, TEXT, Drawing, Margins, Sheet, line_style, point_style, scale


class ThresholdLabels(NamedTuple):
    """The texts of a curve over thresholds."""

    title: str
    across: str
    up: str
    measure: str
    """The key of the measure that the legend gives."""


_LABELS = {
    "success": ThresholdLabels("Success plot", "Overlap threshold", "Success rate", "success_auc"),
    "precision": ThresholdLabels(
        "Precision plot", "Location error threshold (pixels)", "Precision", "precision"
    ),
    "normalized_precision": ThresholdLabels(
        "Normalized precision plot",
        "Normalized location error threshold",
        "Normalized precision",
        "normalized_precision",
    ),
    "quality": ThresholdLabels("Tracking quality plot", "Overlap threshold", "Success rate", "quality"),
}


def threshold_labels(report: Report, key: str) -> ThresholdLabels:
    """The texts of the curve with this key. One that has none of its own is labelled with its key."""
    name = key.replace("_", " ").capitalize()
    return _LABELS.get(key) or ThresholdLabels(
        f"{name} plot", "Threshold", name, key if key in report.measures else report.ranking.key
    )


def eao_curves(sheet: Sheet) -> Drawing:
    assert sheet.report.comparison.eao_interval
    low, high = sheet.report.comparison.eao_interval
    curves = [entry.tracker.curves["eao"] for entry in sheet.report.drawn]
    # The far tail rests on a few sequences, and would squeeze the part that counts.
    end = max(high, min(2 * high, max(curve.x.max(initial=2) for curve in curves)))
    curves = [Curve(x[x <= end], y[x <= end]) for x, y in curves]
    axes = _axes(sheet, "eao", "Brackets give EAO, the mean over the shaded lengths.")
    axes.axvspan(low, high, facecolor="#ededed", edgecolor="#d0d0d0", linewidth=0.4, zorder=0)
    top = max(np.nanmax(curve.y, initial=0.1) for curve in curves)
    scale(axes.xaxis, "Sequence length (frames)", 0, end * 1.01, 4 * sheet.columns + 2, integer=True)
    scale(axes.yaxis, "Expected overlap", 0, min(1.02, top * 1.05))
    return Drawing(sheet.figure, _plot(sheet, axes, curves, "length", "expected_overlap"))


def threshold_curves(sheet: Sheet, key: str, attribute: str | None = None) -> Drawing:
    """Draw the curves of the whole dataset, or those of one attribute."""
    report, (_, across, up, measure) = sheet.report, threshold_labels(sheet.report, key)
    trackers = [entry.tracker for entry in report.drawn]
    curves = [(one.attribute_curves[attribute] if attribute else one.curves)[key] for one in trackers]
    axes = _axes(sheet, measure, f"Brackets give {meaning(report, key, measure)}.", attribute)
    scale(axes.xaxis, across, 0, curves[0].x[-1])
    scale(axes.yaxis, up, 0, 1.02)
    return Drawing(sheet.figure, _plot(sheet, axes, curves, "threshold", key))


def precision_recall(sheet: Sheet) -> Drawing:
    axes = _axes(sheet, "f_score", "Brackets give the best F-score, reached at the marker.")
    for level in (0.2, 0.4, 0.6, 0.8):
        recall = np.linspace(level / (2 - level), 1, 60)
        precision = level * recall / (2 * recall - level)
        axes.plot(recall, precision, color=GRID, linewidth=0.7, zorder=1)
        axes.text(1.03, precision[-1], f"F = {level}", size=NOTE, color=MUTED, va="center")
    csv_rows = []
    for entry in sheet.report.drawn:
        x, y = entry.tracker.curves["precision_recall"]
        axes.plot(x, y, **line_style(entry, marker="none"))
        best = np.array([entry.tracker["tracking_recall"], entry.tracker["tracking_precision"]], float)
        axes.plot(*best, **point_style(entry, zorder=5))
        csv_rows += [{"tracker": entry, "recall": r, "precision": p} for r, p in zip(x.tolist(), y.tolist())]
    scale(axes.xaxis, "Tracking recall", 0, 1.02)
    scale(axes.yaxis, "Tracking precision", 0, 1.02)
    axes.grid(False)
    return Drawing(sheet.figure, csv_rows)


def meaning(report: Report, curve: str, measure: str) -> str:
    """Say how the measure is read off the curve, which depends on the convention."""
    comparison = report.comparison
    convention = choose_conventions(comparison.convention, comparison.protocol, comparison.dataset.preset)[0]
    if not isinstance(plot := getattr(convention, curve, None), Plot):
        return report.measures[measure].label
    return "the area under the curve" if isinstance(plot.summary, str) else f"the value at {plot.summary:g}"


def ranked(report: Report, key: str, attribute: str | None) -> list[tuple[Entry, float | None]]:
    """The drawn entries with their scores in a measure, on an attribute or overall. The highest is first."""
    scores = [
        (e, (e.tracker.attributes[attribute] if attribute else e.tracker.scores)[key]) for e in report.drawn
    ]
    return sorted(scores, key=lambda pair: -(pair[1] or 0))


def attribute_title(report: Report, attribute: str) -> str:
    """The attribute's name and, in brackets, the number of its videos."""
    return f"{attribute.replace('_', ' ')} ({report.comparison.attributes[attribute].videos})"


def _axes(sheet: Sheet, key: str, note: str, attribute: str | None = None) -> Axes:
    """Make the axes, with a legend in the order of this measure."""
    report, margins = sheet.report, Margins(right=26 if key == "f_score" else 7, top=14 if attribute else 5)
    legend = [(e, f" [{number(score, report.measures[key])}]") for e, score in ranked(report, key, attribute)]
    axes = sheet.axes(sheet.plot_height, margins, note, legend)
    if attribute:
        axes.set_title(sheet.fonts.printable(attribute_title(report, attribute)), size=TEXT, pad=4)
    return axes


def _plot(sheet: Sheet, axes: Axes, curves: list[Curve], across: str, up: str) -> list[CsvRow]:
    csv_rows = []
    for index, (entry, (x, y)) in enumerate(zip(sheet.report.drawn, curves)):
        step = max(1, len(x) // 5)
        first = int(step * (index + 0.5) / len(curves))  # staggered, so that close curves show their markers
        axes.plot(x, y, markevery=(first, step), **line_style(entry))
        csv_rows += [{"tracker": entry, across: a, up: b} for a, b in zip(x.tolist(), y.tolist())]
    return csv_rows
