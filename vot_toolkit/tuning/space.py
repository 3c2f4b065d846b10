"""The values that a search may give to a parameter."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..errors import InputError
from ..tracker_entries import matching_files
from ..validation import checked_struct
from ..yamltext import parse_yaml

DIGITS = 4


class Range(Struct):
    """Whole numbers if both ends are written as such."""

    low: int | float
    high: int | float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def at(self, share: float) -> float:
        """The value below which this share of the range lies."""
        low, high = self.low, self.high + 1 if self.whole else self.high
        value = min(low * (high / low) ** share if self.log else low + (high - low) * share, self.high)
        return math.floor(value) if self.whole else value

    def draw(self, trial: Any, name: str) -> float:
        if self.whole:
            return trial.suggest_int(name, self.low, self.high, log=self.log)
        # Rounded before it is tried, so that the value that is printed is the value that won.
        value = float(f"{trial.suggest_float(name, self.low, self.high, log=self.log):.{DIGITS}g}")
        return float(min(max(value, self.low), self.high))


class Choice(Struct):
    values: list[Any]

    def at(self, share: float) -> int:
        """The index below which this share of the values lies. Optuna chooses among the indices."""
        return int(share * len(self.values))

    def draw(self, trial: Any, name: str) -> Any:
        return self.values[trial.suggest_categorical(name, range(len(self.values)))]


def parse_space(name: str, given: Any, folder: Path) -> Range | Choice:
    """From a list or `{low, high, log}`; or from text: `A,B,C`, `LOW:HIGH`, `LOW:HIGH:log` or a glob."""
    if isinstance(given, str) and "*" in given:
        given = [path for path, _ in matching_files(given, folder)]
    if isinstance(given, str):
        source, ends = f"The search for {name}", re.fullmatch(r"([^,:]+):([^,:]+)(:\s*log)?", given)
        given = parse_yaml(f"[{ends[1]}, {ends[2]}]" if ends else f"[{given}]", source)
        given = dict(zip(("low", "high"), given), log=bool(ends[3])) if ends else given
    if isinstance(given, list | tuple) and len(given) > 1:
        return Choice(list(given))
    if not isinstance(given, Mapping):
        raise InputError(f"Give {name} several values to try, or a range such as 0.5:4.0, not {given!r:.80}.")
    try:
        found = checked_struct(given, Range, "key")
    except InputError as error:
        raise InputError(f"The range of {name}: {error}") from None
    if not (0 if found.log else -math.inf) < found.low < found.high < math.inf:
        bound = ", above 0" if found.log else ""
        raise InputError(f"The range of {name} must rise from low to high{bound}.")
    return found
