"""A study's page: the overview, and then each benchmark's own page."""

import gzip
from collections.abc import Mapping
from typing import Any

from ..figures import ExportedFigure
from ..overview import Overview, subfolder
from ..style import Report
from ..tables import Table
from ..wording import verdict
from . import MOST_BYTES, environment

_OWN_BYTES = 400_000
"""What the overview may take for its own tables, figure and downloads."""


def room_for_copy(pages: int) -> int:
    """The bytes that each of this many benchmarks' pages may take, if the whole is to be mailed."""
    return (MOST_BYTES - _OWN_BYTES) // pages


def render_overview(
    overview: Overview,
    tables: dict[str, Table],
    figures: list[ExportedFigure],
    files: Mapping[str, bytes],
    pages: Mapping[str, bytes],
) -> str:
    """`pages` has the page of each benchmark that has one, by its name.

    Where they do not all fit, the largest are left out, and the overview links to their folders.
    """
    benchmarks: list[dict[str, Any]] = []
    for number, (name, comparison) in enumerate(overview.study.comparisons.items(), 1):
        report = Report(comparison, overview.style.limited_to(comparison.trackers))
        benchmarks.append(
            {
                "id": f"benchmark-{number}",
                "name": name,
                "folder": subfolder(name),
                "comparison": report.comparison,
                "verdict": verdict(report) if report.entries else ["Nothing was scored here."],
                "paged": name in pages,
                "page": gzip.compress(pages[name], 6, mtime=0) if name in pages else b"",
            }
        )
    template = environment(files, _OWN_BYTES).get_template("overview.html.j2")
    while True:
        page = template.render(benchmarks=benchmarks, tables=tables, figures=figures)
        largest = max(benchmarks, key=lambda one: len(one["page"]))
        if len(page.encode(errors="replace")) <= MOST_BYTES or not largest["page"]:
            return page
        largest["page"] = b""
