"""The check of a numeric parameter, which may hold anything that a user typed."""

import math
from numbers import Integral, Real

from vot_toolkit import UsageError


def check_numbers(
    low: float = -math.inf, high: float = math.inf, whole: bool = False, **values: object
) -> None:
    """Refuse any of the named values that is not a number from `low` to `high`."""
    for name, value in values.items():
        if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
            kind = "a whole number" if whole else "a number"
            raise UsageError(f"{name} must be {kind}{_span(low, high)}, not {value!r}.")


def _span(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low:g} to {high:g}"
    return f", at least {low:g}" if low > -math.inf else ""
