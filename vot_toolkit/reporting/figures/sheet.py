"""The frame that all figures share: plot, legend and footnote, laid out in points.

Texts are measured beforehand and the figure grows to hold them. So nothing covers the data, and a figure is
drawn only once for each file, where a layout engine would draw it three times.
"""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from ...errors import InputError
from ..style import Appearance, Entry, Report, sentences
from ..tables import CsvRow
from .fonts import Fonts

WIDTHS = {1: 236.0, 2: 495.0}
"""The widths in points of one column and two, as in the CVPR and IEEE templates."""
TEXT, SMALL, NOTE, LEADING = 8.0, 7.0, 6.0, 1.2
INK, MUTED, GRID = "#1a1a1a", "#666666", "#e4e4e4"
_FEW = 12
"""A longer legend has narrower columns."""
_HANDLE, _GAP = 2.0, 1.0
"""The widths in ems of a legend's line with the space after it, and of the space between its columns."""
_RC_PARAMS = {
    "font.size": TEXT,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "savefig.dpi": 300,
    "figure.dpi": 150,
    "axes.linewidth": 0.5,
    "axes.edgecolor": "#444444",
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,
    "grid.color": GRID,
    "grid.linewidth": 0.4,
    **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
    **{f"{axis}tick.major.{key}": x for axis in "xy" for key, x in (("size", 2), ("width", 0.5), ("pad", 2))},
}


@contextmanager
def paper_style(fonts: Fonts) -> Iterator[None]:
    """Apply the figures' matplotlib settings, and restore the user's afterwards."""
    with matplotlib.style.context(["default", _RC_PARAMS | {"font.family": fonts.families}]):
        yield


class PaperFigure(Figure):
    """A figure that embeds TrueType fonts when saved, since publishers refuse the default Type 3."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "text.hinting": "no_hinting"}):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows it even if pyplot was never imported."""
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=150)
        return file.getvalue()


class Drawing(NamedTuple):
    figure: Figure
    csv_rows: Iterable[CsvRow]
    """The plotted numbers."""


class Margins(NamedTuple):
    left: float = 31
    right: float = 7
    bottom: float = 25
    top: float = 5


class FigureLayout:
    """One figure in the making. Use it under `paper_style`. A `footer` of None leaves out the footnote."""

    def __init__(self, fonts: Fonts, columns: int, footer: str | None) -> None:
        if columns not in WIDTHS:
            raise InputError(f"A figure is 1 or 2 columns wide, not {columns!r}.")
        self.fonts, self.columns, self.footer = fonts, columns, footer
        self.width, self.plot_height = WIDTHS[columns], 135 if columns == 1 else 175
        self.figure = PaperFigure()

    def axes(
        self,
        height: float,
        margins: Margins,
        note: str = "",
        legend: Sequence[tuple[Appearance, str]] = (),
        lines: bool = True,
        aside: bool = True,
    ) -> Axes:
        """Size the figure round a plot of this height. `legend` gives each tracker's text after its name.

        The legend stands below the plot or, if `aside` and there is room, to its right.
        """
        text = "" if self.footer is None else f"{note} {self.footer}"
        footnote = self.fonts.wrap(text, NOTE, self.width - 4, most=20)
        below = text_height(footnote, NOTE) + 6 if footnote else 1
        appearances = [appearance for appearance, _ in legend]
        room = self.width / self.columns / (1 if len(legend) <= _FEW else 2) - 24
        labels = [self.fonts.wrap(one.label + tail, SMALL, room, one.highlighted, 4) for one, tail in legend]
        widths = [
            self.fonts.width(label, SMALL, appearance.highlighted)
            for appearance, label in zip(appearances, labels)
        ]
        widest = max(widths, default=0) + (_HANDLE + _GAP) * SMALL
        most = 0.85 * height / (SMALL * (LEADING + 0.25))
        aside &= self.columns == 2 and widest < self.width / 3 and "\n".join(labels).count("\n") < most
        across = 1 if aside else _balanced(len(labels), int((self.width - 4 + _GAP * SMALL) // widest))
        key = self._add_legend(appearances, labels, lines, across, aside) if labels else None
        ruler = RendererAgg(1, 1, self.figure.dpi)
        under = 0 if aside or not key else key.get_window_extent(ruler).height * 72 / self.figure.dpi + 1
        bottom = below + under + margins.bottom
        self.height = bottom + height + margins.top
        self.plot_width = self.width - margins.left - margins.right - (widest if aside and labels else 0)
        self.figure.set_size_inches(self.width / 72, self.height / 72)
        corner = 2 / self.width, 2 / self.height
        self.figure.text(*corner, footnote, size=NOTE, color=MUTED, va="bottom", linespacing=LEADING)
        if key:
            x, y = (
                (self.width - widest + 4, bottom + height - 3) if aside else (self.width / 2, below + under)
            )
            key.set_bbox_to_anchor((x / self.width, y / self.height))
        box = np.array([margins.left, bottom, self.plot_width, height]) / ([self.width, self.height] * 2)
        axes = self.figure.add_axes(tuple(box))
        # Fixed places spare matplotlib from measuring every tick label at each draw.
        axes.xaxis.set_label_coords(0.5, -13 / height)
        axes.yaxis.set_label_coords(-(margins.left - 11) / self.plot_width, 0.5)
        return axes

    def row_labels(self, labels: Sequence[Entry | str], share: float = 0.45) -> "RowLabels":
        """Wrap the labels to this share of the figure's width."""
        bold = [isinstance(label, Entry) and label.highlighted for label in labels]
        texts = [
            self.fonts.wrap(
                label if isinstance(label, str) else label.label, SMALL, share * self.width, strong, most=5
            )
            for label, strong in zip(labels, bold)
        ]
        width = max(self.fonts.width(text, SMALL, strong) for text, strong in zip(texts, bold))
        return RowLabels(texts, bold, width + 7, np.array([text_height(text, SMALL) for text in texts]))

    def _add_legend(
        self, entries: list[Appearance], labels: list[str], lines: bool, across: int, aside: bool
    ) -> Legend:
        legend = self.figure.legend(
            [Line2D([], [], **(line_style(entry) if lines else point_style(entry))) for entry in entries],
            [" "] * len(labels),  # set below, as matplotlib drops a label that begins with an underscore
            loc="upper left" if aside else "upper center",
            ncols=across,
            fontsize=SMALL,
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=_HANDLE - 0.4,
            handletextpad=0.4,
            columnspacing=_GAP,
            labelspacing=0.25,
        )
        for text, label, entry in zip(legend.get_texts(), labels, entries):
            text.set(text=label, fontweight="bold" if entry.highlighted else "normal", linespacing=LEADING)
        return legend


class Sheet(FigureLayout):
    """The layout of a figure of scores, whose footnote says what they were measured on."""

    def __init__(self, report: Report, fonts: Fonts, columns: int, footnote: bool = True) -> None:
        shown, total = len(report.drawn), len(report.entries)
        footer = sentences(
            f"Showing {shown} of {total} trackers." if shown < total else "", report.provenance
        )
        super().__init__(fonts, columns, footer if footnote else None)
        self.report = report


class RowLabels(NamedTuple):
    texts: list[str]
    bold: list[bool]
    width: float
    heights: np.ndarray
    """The heights and the width are in points."""

    def stack(self, gap: float, least: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each row's middle, from the top, and its height. A long name makes only its own row taller."""
        heights = np.maximum(self.heights + gap, least)
        return heights.cumsum() - heights / 2, heights

    def draw(self, axes: Axes, places: Any) -> None:
        """Write the labels left of the plot, at these y values. Texts cost a fraction of what ticks do."""
        where = offset_copy(axes.get_yaxis_transform(), axes.figure, -4, 0, "points")  # type: ignore[arg-type]
        placing: dict[str, Any] = {"ha": "right", "va": "center", "linespacing": LEADING}
        for text, bold, y in zip(self.texts, self.bold, places):
            weight = "bold" if bold else "normal"
            axes.text(0, y, text, transform=where, size=SMALL, weight=weight, **placing)


def point_style(entry: Appearance, **changes: Any) -> dict[str, Any]:
    size = (6.2 if entry.highlighted else 5.3) * (0.85 if entry.marker in "sD" else 1.1)
    return {
        "color": entry.colour,
        "marker": entry.marker,
        "markersize": size,
        "markeredgecolor": INK if entry.highlighted else "white",
        "markeredgewidth": 0.5 if entry.highlighted else 0.35,
        "linestyle": "none",
        "zorder": 4 if entry.highlighted else 3,
        **changes,
    }


def line_style(entry: Appearance, **changes: Any) -> dict[str, Any]:
    style = point_style(entry)
    width = 1.8 if entry.highlighted else 0.9
    return (
        style
        | {"markersize": 0.75 * style["markersize"], "linestyle": entry.dashes, "linewidth": width}
        | changes
    )


def scale(
    axis: Any,
    label: str,
    low: float,
    high: float,
    steps: int = 6,
    integer: bool = False,
    possible: tuple[float, float] = (-math.inf, math.inf),
    factor: int = 1,
) -> None:
    """Give an axis its label, limits, round ticks and grid.

    Only `possible` values get a tick, and it is printed times `factor`.
    """
    ticks = np.array(MaxNLocator(steps, steps=[1, 2, 5, 10], integer=integer).tick_values(low, high))
    digits = max(0, -math.floor(math.log10(factor * (ticks[1] - ticks[0])) + 1e-9))
    ticks = ticks[(ticks >= max(low, possible[0]) - 1e-9) & (ticks <= min(high, possible[1]) + 1e-9)]
    shown = (factor * ticks).round(digits) + 0.0
    axis.set_ticks(shown / factor, [f"{tick:.{digits}f}".replace("-", "−") for tick in shown])
    axis.axes.set(**{f"{axis.axis_name}lim": (low, high), f"{axis.axis_name}label": label})
    axis.grid(True)


def padded(values: Any, least: float = 0.02) -> tuple[float, float]:
    """Limits that hold the known values with room for their markers, and span at least `least`."""
    values = np.asarray(values, float)
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    pad = max(0.07 * (high - low), (least - (high - low)) / 2)
    return low - pad, high + pad


def text_height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LEADING


def _balanced(count: int, most: int) -> int:
    """The fewest columns that need no more rows than `most` columns do."""
    return math.ceil(count / math.ceil(count / max(most, 1))) if count else 1
