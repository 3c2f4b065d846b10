"""Trying parameters on a few videos first, and dropping those that fall behind the best so far."""

import random
from collections import defaultdict
from collections.abc import Callable
from statistics import NormalDist, fmean

import numpy as np

from ..analysis import Comparison, Measure, TrackerScores
from ..datasets import Dataset
from ..plugins import Spec

STAGES = (0.12, 0.25, 0.45, 0.7)
"""The shares of the frames after which trials are compared."""
FEWEST_VIDEOS = 2
CHANCE = 0.3
"""A trial is dropped once the chance that it is better than the leader falls below this."""


class Race:
    """Takes trials through growing `parts` of a dataset, the last of which is all of it."""

    def __init__(
        self, parts: list[Dataset], measure: Measure, evaluate: Callable[[list[Spec], Dataset], Comparison]
    ) -> None:
        self._parts, self._measure, self._evaluate = parts, measure, evaluate
        self._best: TrackerScores | None = None
        """The best trial that has been through all of it."""

    def run(self, trials: list[Spec]) -> dict[str, tuple[float | None, Dataset]]:
        """The part that each trial reached, by label, and its score there; None if its runs failed."""
        running, key = {trial.name: trial for trial in trials}, self._measure.key
        ends: dict[str, tuple[float | None, Dataset]] = {}
        for part in self._parts:
            if not running:
                break
            scored = self._evaluate(list(running.values()), part).trackers
            ends |= {
                name: (scored[name].scores.get(key) if name in scored else None, part) for name in running
            }
            defined = [one for one in scored.values() if one.scores.get(key) is not None]
            if part is self._parts[-1]:
                self._best = self._leader([*filter(None, [self._best]), *defined])
            else:
                leader = self._best or self._leader(defined)
                losers = [
                    one.name for one in defined if leader and will_not_win(one, leader, part, self._measure)
                ]
                running = {name: running[name] for name in running if name in scored and name not in losers}
        return ends

    def _leader(self, trials: list[TrackerScores]) -> TrackerScores | None:
        choose = max if self._measure.higher_is_better else min
        return choose(trials, key=lambda trial: trial[self._measure.key] or 0, default=None)


def stages(dataset: Dataset, seed: int) -> list[Dataset]:
    """Growing parts of the dataset, and at last all of it. Short videos tend to come first."""
    videos, frames = defaultdict(list), defaultdict[str, int](int)
    for sequence in dataset:
        videos[sequence.video].append(sequence.name)
        frames[sequence.video] += len(sequence)
    rng = random.Random(seed)
    order = sorted(sorted(videos), key=lambda video: frames[video] * rng.uniform(0.5, 1.5))
    shares = np.cumsum([frames[video] for video in order]) / sum(frames.values())
    counts = {max(int(np.searchsorted(shares, share, "right")), FEWEST_VIDEOS) for share in STAGES}
    parts = [order[:count] for count in sorted(counts) if count < len(order)]
    return [*(dataset.select(name for video in part for name in videos[video]) for part in parts), dataset]


def will_not_win(trial: TrackerScores, leader: TrackerScores, part: Dataset, measure: Measure) -> bool:
    """Whether the paired results on the videos of `part` show that."""
    gaps = defaultdict(list)
    for sequence in part:
        own, other = (_value(one.sequences[sequence.name], measure) for one in (trial, leader))
        if own is not None and other is not None:
            gaps[sequence.video].append(own - other if measure.higher_is_better else other - own)
    paired = np.array([fmean(own) for own in gaps.values()])
    if len(paired) < FEWEST_VIDEOS or paired.mean() >= 0:
        return False
    error = paired.std(ddof=1) / np.sqrt(len(paired))
    return bool(NormalDist().cdf(paired.mean() / max(error, 1e-12)) < CHANCE)


def _value(scores: dict[str, float | None], measure: Measure) -> float | None:
    """A short run without a failure has no EAO, and its accuracy is then its expected overlap."""
    value = scores.get(measure.key)
    return scores.get("accuracy") if value is None and measure.key == "eao" else value
