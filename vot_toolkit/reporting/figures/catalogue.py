"""Which figures a comparison has. A new figure is one function and one row."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from ...errors import InputError, lookup
from ..style import Report
from ..timelines import by_disagreement
from . import curves, panels, radar, rows, scatter, sequences
from .fonts import Fonts
from .sheet import Drawing, Sheet, paper_style

_OWN_FIGURE = ("eao", "precision_recall")
"""Any other curve is drawn as a share against a threshold."""


class FigureKind(NamedTuple):
    title: str
    draw: Callable[[Sheet], Drawing]
    wide: bool = False
    """The page shows it at two-column width."""


def catalogue(report: Report) -> dict[str, FigureKind]:
    """The figures that this comparison has the data for, timelines apart."""
    if not report.entries:
        return {}
    label, have = report.ranking.label, report.entries[0].tracker.curves
    by_threshold = {key: curves.threshold_labels(report, key) for key in have if key not in _OWN_FIGURE}
    trade_off = "accuracy" in report.measures and scatter.ROBUSTNESS.keys() & report.measures.keys()
    timed = any(entry.tracker.scores.get("fps") for entry in report.drawn)
    plots = [
        ("ranking", True, FigureKind(f"{label} ranking", rows.ranking)),
        (
            "ablation",
            set(report.variants) & set(report.drawn),
            FigureKind("Differences from the baseline", rows.ablation),
        ),
        ("eao_curves", "eao" in have, FigureKind("Expected overlap curves", curves.eao_curves)),
        (
            "accuracy_robustness",
            trade_off,
            FigureKind("Accuracy and robustness", scatter.accuracy_robustness),
        ),
        *(
            (
                key,
                labels.measure in report.measures,
                FigureKind(labels.title, partial(curves.threshold_curves, key=key)),
            )
            for key, labels in by_threshold.items()
        ),
        (
            "precision_recall",
            "precision_recall" in have,
            FigureKind("Precision and recall", curves.precision_recall),
        ),
        ("speed", timed, FigureKind(f"{label} against speed", scatter.speed)),
        (
            "missed_frames",
            "missed_share" in report.measures,
            FigureKind("Share of frames missed", partial(rows.ranking, key="missed_share")),
        ),
        ("attributes", report.attributes, FigureKind("Attributes", radar.attributes)),
        (
            "attributes_scaled",
            len(report.attributes) in radar.SPOKES and report.entries[1:],
            FigureKind("Attributes, each on its own scale", partial(radar.attributes, scaled=True)),
        ),
        *(
            (
                f"{key}_by_attribute",
                panels.attributes_with(report, key)[1:],
                FigureKind(f"{labels.title}s by attribute", partial(panels.by_attribute, key=key), wide=True),
            )
            for key, labels in by_threshold.items()
            if labels.measure == report.ranking.key
        ),
        ("parameters", report.parameter_values, FigureKind("Each parameter's effect", rows.parameters)),
        ("sequences", True, FigureKind("Trackers by sequence", sequences.heat_map, wide=True)),
    ]
    return {name: plot for name, available, plot in plots if available}


def timeline_plot(sequence: str) -> FigureKind:
    return FigureKind(
        f"Overlap on {sequence}", partial(sequences.overlap_timeline, sequence=sequence), wide=True
    )


def fonts_for(report: Report) -> Fonts:
    names = [sequence.name for sequence in report.comparison.dataset]
    labels = [entry.label for entry in report.entries] + list(
        map(report.parameter_label, report.parameter_values)
    )
    return Fonts([report.provenance, *names, *labels, *report.attributes])


def draw_figure(
    report: Report, name: str, columns: int, sequence: str | None, attribute: str | None, footnote: bool
) -> Figure:
    """Draw one figure. The "timeline" is of `sequence`, or else of that on which trackers differ most."""
    plots, fonts = catalogue(report), fonts_for(report)
    if report.entries:
        plots["timeline"] = timeline_plot(
            report.comparison.dataset[sequence or by_disagreement(report)[0]].name
        )
    plot = lookup("figure for this comparison", name, plots)
    if attribute is not None:
        lookup("attribute", attribute, dict.fromkeys(report.attributes))
        if name in _OWN_FIGURE or attribute not in panels.attributes_with(report, name):
            raise InputError(f"The figure '{name}' cannot be drawn for one attribute.")
        plot = plot._replace(draw=partial(curves.threshold_curves, key=name, attribute=attribute))
    with paper_style(fonts):
        return plot.draw(Sheet(report, fonts, columns, footnote)).figure
