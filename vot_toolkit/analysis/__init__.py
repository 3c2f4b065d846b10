"""From result files to a Comparison for each benchmark."""

from .compare import compare
from .comparison import Attribute, Comparison, TrackerScores
from .conventions import CONVENTIONS, Convention, choose_conventions
from .measure import Curve, Measure
from .overlaps import RunOverlaps
from .scores import ranked_measures
from .study import Study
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
    "Study",
    "TrackerScores",
    "choose_conventions",
    "compare",
    "ranked_measures",
]
