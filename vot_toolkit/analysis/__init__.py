"""From result files to one Comparison."""

from .compare import compare
from .comparison import Attribute, Comparison, TrackerScores
from .conventions import CONVENTIONS, Convention, choose_conventions
from .measure import Curve, Measure
from .overlaps import RunOverlaps
from .scores import ranked_measures
from .uncertainty import Difference

__all__ = [
    "CONVENTIONS",
    "Attribute",
    "Comparison",
    "Convention",
    "Curve",
    "Difference",
    "Measure",
    "RunOverlaps",
    "TrackerScores",
    "choose_conventions",
    "compare",
    "ranked_measures",
]
