"""Expected average overlap.

Φ(n) is the weighted mean, over the fragments that failed or have at least n frames, of the mean overlap
of their frames 1 to n − 1. A failed fragment goes on with zeros for ever.
EAO is the mean of Φ over an interval.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Fragments(NamedTuple):
    """F stretches of tracking, each from a start to a failure or to the end of its run."""

    start: np.ndarray
    stop: np.ndarray
    """The frame after each one's last."""
    failed: np.ndarray


def fragment_shares(selections: np.ndarray, fragments: Fragments) -> np.ndarray:
    """(A, F) the share of each fragment's frames that lie in each of (A, N) selections of frames."""
    before = np.zeros((len(selections), selections.shape[1] + 1), int)
    selections.cumsum(axis=1, out=before[:, 1:])
    start, stop, _ = fragments
    return (before[:, np.minimum(stop, selections.shape[1])] - before[:, start]) / (stop - start)


def curve_sums(
    overlap: np.ndarray, fragments: Fragments, weights: np.ndarray, longest: int, tail_offset: int
) -> tuple[np.ndarray, np.ndarray]:
    """Φ's numerator and denominator for n from 0 to `longest`, which both add up over runs and sequences.

    `overlap` is (N,), and `weights` (A, F) for A weightings; each result is (A, longest + 1).
    Past the end of a failed fragment, its sum is divided by n − `tail_offset`.
    """
    start, stop, failed = fragments
    lengths, rows, size = stop - start, len(weights), longest + 1
    total = overlap.cumsum()
    # Fragments end one after another, so what the ended ones add up to is a step function of n.
    order = lengths.argsort()
    edges = np.concatenate([[0], np.minimum(lengths[order] + 1, size), [size]])
    steps = np.zeros((2, rows, len(order) + 1))
    steps[0, :, 1:] = (weights * (failed * (total[stop - 1] - total[start])))[:, order].cumsum(axis=1)
    steps[1, :, -2::-1] = (weights * ~failed)[:, order[::-1]].cumsum(axis=1)
    steps[1] += (weights @ failed)[:, None]
    numerator, denominator = steps.repeat(edges[1:] - edges[:-1], axis=2)
    numerator /= np.maximum(np.arange(size) - tail_offset, 1.0)
    denominator[:, :2] = 0
    frames = np.arange(1.0, size)
    for first, length, weight in zip(start.tolist(), np.minimum(lengths, longest).tolist(), weights.T):
        so_far = total[first + 1 : first + length] - total[first]
        numerator[:, 2 : length + 1] += weight[:, None] * (so_far / frames[: length - 1])
    return numerator, denominator


def derive_interval(lengths: Iterable[int]) -> tuple[int, int]:
    """The typical sequence lengths: the range round the peak of their kernel density that holds half of it.

    Equal lengths have no density, and give the upper half of that length.
    """
    values, counts = np.unique(list(lengths), return_counts=True)
    k, longest = counts.sum(), int(values[-1])
    if len(values) == 1:
        return max(longest // 2, 2), max(longest, 2)
    spread = np.repeat(values, counts).std()
    g = (4 / (3 * k)) ** 0.4
    m = ((values[:, None] - values) / spread) ** 2 / g
    roughness = (
        counts @ ((m**2 - 6 * m + 3) * np.exp(-m / 2)) @ counts / (k**2 * g**2 * np.sqrt(2 * np.pi * g))
    )
    bandwidth = spread * (k * np.sqrt(4 * np.pi) * roughness) ** -0.2
    axis = np.arange(1, longest + 1)
    density = sum(
        count * np.exp(-(((axis - value) / bandwidth) ** 2) / 2) for value, count in zip(values, counts)
    )
    mass = np.pad(density / np.sum(density), 1, constant_values=-1)  # indexed by length
    low = high = int(mass.argmax())
    held = mass[low]
    while held < 0.5:
        if mass[low - 1] > mass[high + 1]:
            low -= 1
            held += mass[low]
        else:
            high += 1
            held += mass[high]
    return max(low, 2), max(high, 2)
