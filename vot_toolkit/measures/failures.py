"""What counts as a failure in a run that is never reset."""

import numpy as np

LOW_OVERLAP = 0.1
PATIENCE = 10


def failures(overlap: np.ndarray) -> np.ndarray:
    """The first frame of each stretch of 10 or more with an overlap of at most 0.1. A NaN ends a stretch."""
    edges = np.flatnonzero(np.diff(overlap <= LOW_OVERLAP, prepend=False, append=False))
    starts, stops = edges.reshape(-1, 2).T
    return starts[stops - starts >= PATIENCE]
