"""The plain data from which the page's script draws sequences, pairs and failures."""

import base64
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np

from ...analysis import Difference, Measure
from ...analysis.comparison import Scores
from ...analysis.variants import against, among, gap
from ...protocols import PROTOCOLS
from ..outlines import halo
from ..style import Entry, Report, heading, notation
from ..timelines import binned, by_disagreement, timeline
from .failures import TILE

_MOST_POINTS, _POINTS_IN_ALL = 1000, 500_000
"""The most points in one timeline, and in them all. A longer one is averaged in bins."""
_SPARE_DIGITS = 4
"""Scores have more digits than are shown, so that their differences round as the exact ones do."""
_VERDICTS = {"better": "+", "worse": "-", "not distinguishable": "="}
SHAPES = {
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


def script_data(report: Report) -> dict[str, Any]:
    """Trackers, sequences, attributes and measures are lists, and are referred to by their indices."""
    dataset, entries = report.comparison.dataset, report.drawn
    measures = list(dict.fromkeys([report.sequence_measure, *report.headline]))
    measures += [report.measures[key] for key in ("fps", "missed_share") if key in report.measures]
    points = min(_MOST_POINTS, max(20, _POINTS_IN_ALL // (len(entries) * len(dataset))))

    def values(scores: Scores) -> list[float | None]:
        return [_rounded(scores.get(measure.key), measure) for measure in measures]

    def lane(entry: Entry, sequence: str) -> list[Any]:
        """The scores, the packed overlaps, and the failures by the number of their run."""
        failures = {run.file.number: run.failures.tolist() for run in entry.tracker.runs[sequence]}
        overlaps = _packed(binned(timeline(entry.tracker, sequence).overlap, points)[0])
        return [values(entry.tracker.sequences[sequence]), overlaps, failures]

    return {
        "measures": [_measure(measure) for measure in measures],
        "trackers": [_tracker(report, entry) | {"scores": values(entry.tracker.scores)} for entry in entries],
        "sequences": [
            {
                "name": s.name,
                "length": len(s),
                "framed": bool(s.channels),
                "lanes": [lane(entry, s.name) for entry in entries],
            }
            for s in dataset
        ],
        "attributes": [
            {
                "name": name,
                "videos": report.comparison.attributes[name].videos,
                "scores": [values(entry.tracker.attributes.get(name, {})) for entry in entries],
            }
            for name in report.attributes
        ],
        "pairs": _pairs(report, measures),
        "opening_sequence": by_disagreement(report)[0],
        "opening_pair": _opening_pair(report),
        "anchored": PROTOCOLS[report.comparison.protocol].anchored,
        "framed": any(sequence.channels for sequence in dataset),
        "tile": TILE,
    }


def _measure(measure: Measure) -> dict[str, Any]:
    factor, decimals = notation(measure)
    return {
        "label": heading(measure),
        "factor": factor,
        "decimals": decimals,
        "direction": 1 if measure.higher_is_better else -1,
        "headline": measure.headline,
    }


def _tracker(report: Report, entry: Entry) -> dict[str, Any]:
    return {
        "label": entry.label,
        "colour": entry.colour,
        "halo": halo(entry.colour),
        "shape": SHAPES[entry.marker],
        "own": entry.highlighted,
        "role": "baseline" if entry is report.baseline else "variant" if entry in report.variants else "",
    }


def _opening_pair(report: Report) -> list[int]:
    """The author's tracker, or else the best, against the baseline or the best of the others."""
    candidates = [entry for entry in report.drawn if entry in report.variants] or report.drawn
    first = max(candidates, key=lambda entry: (entry is not report.baseline, entry.highlighted))
    second = report.baseline or next((entry for entry in report.drawn if entry is not first), first)
    return [report.drawn.index(first), report.drawn.index(second)]


def _pairs(report: Report, measures: list[Measure]) -> dict[str, list[Any]]:
    """What is known of each pair of trackers, by "first/second" with the lower index first.

    For each headline measure that is the difference, then its bounds, the detectable difference and the
    verdict if it has them, and last a text with one verdict for each attribute.
    """
    overall, *by_attribute = (_differences(report, name) for name in (None, *report.attributes))
    pairs: dict[str, list[Any]] = {}
    for (i, first), (j, second) in combinations(enumerate(report.drawn), 2):
        pairs[f"{i}/{j}"] = []
        for measure in measures:
            key = first.name, second.name, measure.key
            numbers = [gap(first.tracker, second.tracker, measure), None, None, None]
            if one := overall.get(key):
                numbers = [one.difference, *one.interval, one.detectable]
            verdicts = "".join(_VERDICTS[own[key].verdict] if key in own else " " for own in by_attribute)
            row = [*(_rounded(x, measure) for x in numbers), one and _VERDICTS[one.verdict], verdicts]
            pairs[f"{i}/{j}"].append(row if measure.headline else None)
    return pairs


def _differences(report: Report, attribute: str | None) -> dict[tuple[str, str, str], Difference]:
    """Each pair's differences, the better-ranked tracker first. The baseline's are those of the ablation."""
    comparison, rank = report.comparison, {entry.name: i for i, entry in enumerate(report.drawn)}
    found: Iterable[Difference] = comparison.differences
    if attribute is not None:
        found = among(comparison, rank).all_pairs(attribute)
    if report.baseline:
        variants = [entry.name for entry in report.variants]
        found = [*found, *against(comparison, report.baseline.name, variants, attribute)]
    drawn = (one for one in found if one.tracker in rank and one.other in rank)
    ordered = (one if rank[one.tracker] < rank[one.other] else one.reversed() for one in drawn)
    return {one[:3]: one for one in ordered}


def _rounded(value: float | None, measure: Measure) -> float | None:
    return None if value is None else round(value, measure.digits + _SPARE_DIGITS)


def _packed(means: np.ndarray) -> str:
    """Pack each mean into a byte, as base64: 0 to 250 for overlaps of 0 to 1, and 255 for none."""
    levels = np.where(np.isnan(means), 255, (250 * means).round()).astype(np.uint8)
    return base64.b64encode(levels.tobytes()).decode()
