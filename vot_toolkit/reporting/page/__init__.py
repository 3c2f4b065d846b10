"""The report's page: one file that needs neither the network nor the rest of its folder."""

import base64
from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2

from ... import __version__
from ..figures import ExportedFigure
from ..style import Report
from ..tables import Table
from ..wording import failure_count, failure_rule, paper_sentence, verdict
from . import failures
from .data import SHAPES, script_data
from .downloads import embedded

MOST_BYTES = 4_800_000
"""A page of this size can still be mailed."""
_DOWNLOADS_SHARE = 0.3


def environment(files: Mapping[str, bytes], room: int = MOST_BYTES) -> jinja2.Environment:
    """The templates of a page with `room` bytes to spare. It offers `files`, by path, for download."""
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    downloads = embedded(files, int(_DOWNLOADS_SHARE * room))
    templates.globals.update(source=_source, shapes=SHAPES, downloads=downloads, version=__version__)
    return templates


def render_page(
    report: Report,
    tables: dict[str, Table],
    figures: list[ExportedFigure],
    files: Mapping[str, bytes],
    room: int = MOST_BYTES,
) -> str:
    """Make the page. Downloads, and then pictures of failures, fill it up to `room` bytes.

    If it is too large without them, its figures get fewer pixels.
    """
    by_name = {figure.name: figure for figure in figures}
    content: dict[str, Any] = {
        "report": report,
        "comparison": report.comparison,
        "tables": tables,
        "figures": by_name,
    }
    content |= _findings(report) if report.entries else {"data": None}

    def render(templates: jinja2.Environment, strips: dict[str, failures.Strip]) -> tuple[str, int]:
        """The page, and the room that it leaves."""
        page = templates.get_template("index.html.j2").render(content, strips=strips)
        return page, room - len(page.encode(errors="replace"))

    if (left := render(environment({}), {})[1]) < 0:
        content["figures"] = {name: figure.coarser() for name, figure in by_name.items()}
        left = render(environment({}), {})[1]
    templates = environment(files, room=left)
    page, left = render(templates, {})
    strips = failures.strips(report, left)
    return render(templates, strips)[0] if strips else page


def _findings(report: Report) -> dict[str, Any]:
    return {
        "data": script_data(report),
        "verdict": verdict(report),
        "sentence": paper_sentence(report),
        "failure_rule": failure_rule(report),
        "failure_count": failure_count(report),
    }


def _source(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text("utf-8")
