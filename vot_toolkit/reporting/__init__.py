"""Formats a Comparison or a Study: terminal, figures, HTML, LaTeX and CSV. Nothing here computes a score."""

from .folder import write_report
from .overview import Layout, Overview
from .style import Style

__all__ = ["Layout", "Overview", "Style", "write_report"]
