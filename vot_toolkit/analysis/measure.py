"""What a measure is: a function of sums that add up over sequences.

The sums may have leading axes, so one function gives the headline score, the scores per sequence and per
attribute, and every resample.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .conventions import Convention

Sums = Mapping[str, np.ndarray]
Scale = Callable[[float, float], tuple[float, float]]
"""Gives the ends of an interval from a score and its margin, in a way that suits the score's range."""


def linear(value: float, margin: float) -> tuple[float, float]:
    return value - margin, value + margin


def from_0_to_1(value: float, margin: float) -> tuple[float, float]:
    return max(value - margin, 0), min(value + margin, 1)


def logarithmic(value: float, margin: float) -> tuple[float, float]:
    """The scale of counts and rates, whose uncertainty reaches further up than down."""
    factor = math.exp(min(margin / value, 20)) if value > 0 else 1
    return value / factor, value * factor


@dataclass(frozen=True)
class Measure:
    key: str
    label: str
    higher_is_better: bool
    compute: Callable[[Sums], np.ndarray] | None = None
    """It is None for a measure that is not a function of sums, and so has no interval."""
    headline: bool = False
    """The main table shows the measure, and each pair of trackers gets a verdict on it."""
    digits: int = 3
    scale: Scale = from_0_to_1
    undefined: str = "no frame counts for it"
    """The reason for a missing score, worded to follow "since"."""
    defined_by: Callable[[Convention], bool] | None = None
    """Tells whether a convention has the measure, if not all do."""

    @property
    def share(self) -> bool:
        """The score is a share or a difference of shares, so it may be shown as a percentage."""
        return self.scale is not logarithmic


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    """It is NaN where the curve is not defined."""


def divide(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, which is NaN where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def per(numerator: str, denominator: str, scale: float = 1) -> Callable[[Sums], np.ndarray]:
    """The function that divides one sum by another."""
    return lambda sums: scale * divide(sums[numerator], sums[denominator])


def add_up(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The total of several runs' sums."""
    return parts[0] if len(parts) == 1 else {key: np.sum([p[key] for p in parts], axis=0) for key in parts[0]}


def compute_all(measures: Iterable[Measure], sums: Sums) -> dict[str, np.ndarray]:
    """The values of those measures that are functions of sums. A sum that is missing is a KeyError."""
    return {measure.key: measure.compute(sums) for measure in measures if measure.compute}
