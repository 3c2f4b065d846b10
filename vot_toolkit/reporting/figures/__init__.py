"""The figures, drawn with matplotlib's objects and never through pyplot."""

from .catalogue import draw_figure
from .export import ExportedFigure, export_figures, export_trade_off

__all__ = ["ExportedFigure", "draw_figure", "export_figures", "export_trade_off"]
