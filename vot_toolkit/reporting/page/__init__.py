"""The report's page: one file that needs no network."""

import base64
from functools import partial
from importlib import resources
from typing import Any

import jinja2
import numpy as np

from ... import __version__
from ..figures import ExportedFigure
from ..outlines import halo
from ..style import Entry, Report, heading
from ..tables import Table
from ..timelines import binned, by_disagreement, timeline
from ..wording import failure_rule, paper_sentence, verdict
from . import failures

_MOST_BYTES = 4_800_000
"""Pictures of failures fill the page up to this size, so that it can be mailed."""
_MOST_POINTS, _POINTS_IN_ALL = 1000, 500_000
"""The most points in one timeline, and in them all. A longer one is averaged in bins."""
_SHAPES = {
    "o": "M0-4.5a4.5 4.5 0 0 0 0 9a4.5 4.5 0 0 0 0-9",
    "s": "M-4-4H4V4H-4Z",
    "^": "M0-5 5 4H-5Z",
    "D": "M0-5.5 5.5 0 0 5.5-5.5 0Z",
    "v": "M0 5 5-4H-5Z",
    "<": "M-5 0 4-5V5Z",
    ">": "M5 0-4-5V5Z",
    "P": "M-2-5H2V-2H5V2H2V5H-2V2H-5V-2H-2Z",
    "X": "M-5-2.5-2.5-5 0-2.5 2.5-5 5-2.5 2.5 0 5 2.5 2.5 5 0 2.5-2.5 5-5 2.5-2.5 0Z",
    "p": "M0-5 5-1.4 3.1 4.5H-3.1L-5-1.4Z",
}
"""matplotlib's markers as SVG paths."""


def render_page(report: Report, tables: dict[str, Table], figures: list[ExportedFigure]) -> str:
    def source(name: str) -> str:
        return resources.files(__name__).joinpath(name).read_text("utf-8")

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(source),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["base64"] = _base64
    found = failures.find_failures(report)
    render = partial(
        environment.get_template("index.html.j2").render,
        report=report,
        comparison=report.comparison,
        tables=tables,
        figures={figure.name: figure for figure in figures},
        verdict=verdict(report) if report.entries else [],
        sentence=paper_sentence(report) if report.entries else "",
        data=_data(report, found) if report.entries else None,
        failure_rule=failure_rule(report),
        shapes=_SHAPES,
        source=source,
        version=__version__,
    )
    page = render(strips={})
    return (
        render(strips=failures.strips(found, _MOST_BYTES - len(page.encode(errors="replace"))))
        if found
        else page
    )


def _data(report: Report, found: list[failures.Failure]) -> dict[str, Any]:
    """Gather the data from which the script draws the sequences and failures."""
    dataset = report.comparison.dataset
    measures = list(dict.fromkeys([report.sequence_measure, *report.headline]))
    measures += [report.measures[key] for key in ("fps", "missed_share") if key in report.measures]
    points = min(_MOST_POINTS, max(20, _POINTS_IN_ALL // (len(report.drawn) * len(dataset))))

    def lane(entry: Entry, sequence: str) -> list[Any]:
        scores, (overlap, failed) = entry.tracker.sequences[sequence], timeline(entry.tracker, sequence)
        values = [None if (value := scores.get(m.key)) is None else round(value, m.digits) for m in measures]
        return [values, _base64(_packed(binned(overlap, points)[0])), failed.tolist()]

    return {
        "measures": [{"label": heading(measure), "digits": measure.digits} for measure in measures],
        "trackers": [
            {
                "label": e.label,
                "colour": e.colour,
                "halo": halo(e.colour),
                "shape": _SHAPES[e.marker],
                "own": e.highlighted,
            }
            for e in report.drawn
        ],
        "sequences": [
            {"name": s.name, "length": len(s), "lanes": [lane(entry, s.name) for entry in report.drawn]}
            for s in dataset
        ],
        "opening_sequence": by_disagreement(report)[0],
        "framed": any(sequence.frames is not None for sequence in dataset),
        "failures": [[failure.sequence, failure.tracker, failure.frame] for failure in found],
        "tile": failures.TILE,
    }


def _packed(means: np.ndarray) -> bytes:
    """Pack each mean into a byte: 0 to 250 for overlaps of 0 to 1, and 255 for none."""
    return np.where(np.isnan(means), 255, (250 * means).round()).astype(np.uint8).tobytes()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
