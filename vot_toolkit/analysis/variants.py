"""Variants: their differences from a baseline, and the effect of each of their parameters."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from .comparison import Comparison, TrackerScores
from .measure import Measure
from .uncertainty import Difference


def among(comparison: Comparison, trackers: Iterable[str]) -> Comparison:
    """The comparison of those of these trackers that it has, from which to take their differences."""
    present = {name: comparison[name] for name in trackers if name in comparison.trackers}
    return replace(comparison, trackers=present)


def against(
    comparison: Comparison, baseline: str, variants: Iterable[str], attribute: str | None = None
) -> list[Difference]:
    """The differences from the baseline of those variants that are present, corrected for their number."""
    return among(comparison, (baseline, *variants)).against(baseline, attribute)


def gap(tracker: TrackerScores, other: TrackerScores, measure: Measure) -> float | None:
    """One score minus the other. Unlike a `Difference`, this exists however few the videos are."""
    own, theirs = tracker.scores.get(measure.key), other.scores.get(measure.key)
    return None if own is None or theirs is None else own - theirs


class ParameterValue(NamedTuple):
    """One value of one parameter, and the variants that have it."""

    use: str
    """The code that the variants share, as their spec names it."""
    parameter: str
    value: str
    variants: list[TrackerScores]

    def mean(self, measure: Measure) -> float | None:
        """The variants' mean score, or None if one of them has none."""
        scores = [score for one in self.variants if (score := one.scores.get(measure.key)) is not None]
        return fmean(scores) if len(scores) == len(self.variants) else None


def parameter_values(comparison: Comparison) -> list[ParameterValue]:
    """List the values of each parameter that was varied.

    Each value comes with the same combinations of the other parameters, so that their means compare fairly.
    """
    families = defaultdict(list)
    for tracker in comparison.trackers.values():
        if tracker.use:
            families[tracker.use].append(tracker)
    return [
        ParameterValue(use, parameter, value, variants)
        for use, family in sorted(families.items())
        for parameter in sorted({key for tracker in family for key in tracker.parameters})
        for value, variants in _matched(family, parameter)
    ]


def _matched(family: list[TrackerScores], parameter: str) -> Iterator[tuple[str, list[TrackerScores]]]:
    """Yield each value with one variant from each sweep: a set that differs in this parameter alone."""
    sweeps: dict[str, dict[str, TrackerScores]] = defaultdict(dict)
    for tracker in family:
        others = dict(tracker.parameters)
        value = _text(others.pop(parameter, "default"))
        sweeps[_text(others)].setdefault(value, tracker)
    widest = max(sweeps.values(), key=len)
    complete = [sweep for sweep in sweeps.values() if sweep.keys() == widest.keys()]
    for value in sorted(widest, key=_numbers_first) if len(widest) > 1 else ():
        yield value, [sweep[value] for sweep in complete]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)


def _numbers_first(value: str) -> tuple[bool, float, str]:
    try:
        return False, float(value), value
    except ValueError:
        return True, 0, value
