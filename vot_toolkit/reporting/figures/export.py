"""Figures as files."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ... import __version__
from ...arguments import readable
from ...parallel import parallel_map
from ..overview import Overview
from ..plain import csv_table
from ..style import Report
from ..timelines import by_disagreement
from .catalogue import FigureKind, catalogue, fonts_for, timeline_plot
from .fonts import Fonts
from .sheet import WIDTHS, Drawing, Sheet, paper_style
from .trade_off import trade_off

DPI = 300
TIMELINES = 2
_MOST_IN_ONE_COLUMN = 16
_PREVIEW_PIXELS, _PHONE_ZOOM, _COARSE_ZOOM = 2_500_000, 0.7, 0.6


class Preview(NamedTuple):
    webp: bytes
    width: int
    height: int

    def coarser(self) -> "Preview":
        """The same picture in about a third of the bytes."""
        image = Image.open(io.BytesIO(self.webp))
        smaller = image.resize((round(_COARSE_ZOOM * image.width), round(_COARSE_ZOOM * image.height)))
        return self._replace(webp=_encoded(smaller, "webp", quality=60, method=3))


@dataclass(frozen=True)
class ExportedFigure:
    name: str
    title: str
    files: dict[str, bytes]
    """The files are `<name>-1col` and `<name>-2col` as PDF and PNG, and `<name>.csv`."""
    wide: bool
    preview: Preview
    """The image for the page, of the two-column figure if `wide`."""
    narrow_preview: Preview | None
    """The one-column figure, if `wide`. A phone would show the other's labels too small to read."""

    def coarser(self) -> "ExportedFigure":
        narrow = self.narrow_preview and self.narrow_preview.coarser()
        return replace(self, preview=self.preview.coarser(), narrow_preview=narrow)


def export_figures(report: Report, workers: int) -> list[ExportedFigure]:
    plots, fonts = catalogue(report), fonts_for(report)
    for rank, sequence in enumerate(by_disagreement(report)[:TIMELINES], 1):
        plots[f"timeline{rank}_{re.sub(r'[^A-Za-z0-9-]+', '_', sequence)[:40]}"] = timeline_plot(sequence)
    with paper_style(fonts):
        return parallel_map(lambda name: _export(report, fonts, name, plots[name]), list(plots), workers)


def pixels(figure: Figure, dpi: float = DPI) -> Image.Image:
    figure.set_dpi(dpi)
    content, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGB", size, content, "raw", "RGBX")


def export_trade_off(overview: Overview) -> list[ExportedFigure]:
    """The trade-off plot, if it has any points."""
    if not overview.trade_off_points():
        return []
    texts = [one.label for one in overview.appearances.values()] + list(map(str, overview.trade_off.values()))
    fonts = Fonts([*texts, *overview.style.footnotes.values(), *overview.study.comparisons])
    title = "{y} against {x}".format(**overview.trade_off)
    with paper_style(fonts):
        return [_files(None, "trade_off", title, partial(trade_off, overview, fonts), wide=False)]


def _export(report: Report, fonts: Fonts, name: str, plot: FigureKind) -> ExportedFigure:
    wide = plot.wide or len(report.drawn) > _MOST_IN_ONE_COLUMN
    return _files(report, name, plot.title, lambda columns: plot.draw(Sheet(report, fonts, columns)), wide)


def _files(
    report: Report | None, name: str, title: str, draw: Callable[[int], Drawing], wide: bool
) -> ExportedFigure:
    files, images, subject = {}, {}, report.provenance if report else title
    for columns in WIDTHS:
        figure, csv_rows = draw(columns)
        files[f"{name}-{columns}col.pdf"] = _pdf(figure, readable(title), readable(subject))
        images[columns] = pixels(figure)
        files[f"{name}-{columns}col.png"] = _encoded(images[columns], "png", dpi=(DPI, DPI), compress_level=3)
    files[f"{name}.csv"] = readable(csv_table(report, csv_rows)).encode()
    preview, narrow = _preview(images[2 if wide else 1]), _preview(images[1], _PHONE_ZOOM) if wide else None
    return ExportedFigure(name, title, files, wide, preview, narrow)


def _preview(image: Image.Image, zoom: float = 1) -> Preview:
    smaller = image.reduce(math.ceil(math.sqrt(image.width * image.height / _PREVIEW_PIXELS)))
    smaller = smaller.resize((round(zoom * smaller.width), round(zoom * smaller.height)))
    return Preview(_encoded(smaller, "webp", quality=75, method=0), *image.size)


def _pdf(figure: Figure, title: str, subject: str) -> bytes:
    file = io.BytesIO()
    about = {"Title": title, "Subject": subject, "Creator": f"vot-run {__version__}", "CreationDate": None}
    figure.savefig(file, format="pdf", metadata=about)
    return file.getvalue()


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
