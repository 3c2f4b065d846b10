"""How each protocol is scored. The module named after a protocol holds its sums, measures and curves."""

from importlib import import_module

from ..conventions import Convention
from ..measure import Measure
from .scorer import Scorer, Tally

__all__ = ["Scorer", "Tally", "ranked_measures", "scorer_of"]


def scorer_of(protocol: str) -> type[Scorer]:
    return import_module(f".{protocol.replace('-', '_')}", __name__).SCORER


def ranked_measures(protocol: str, convention: Convention) -> list[Measure]:
    """The protocol's measures under this convention, beginning with the one that ranks trackers."""
    measures = [m for m in scorer_of(protocol).measures if not m.defined_by or m.defined_by(convention)]
    return sorted(measures, key=lambda measure: measure.key != convention.ranks_by)
