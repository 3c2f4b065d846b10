"""Trying parameters on a few videos first, and dropping those that fall behind the best so far."""

import math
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
FEWEST_VIDEOS, TIED_VIDEOS = 2, 3
"""A trial may be dropped after so many videos if it is behind, or if it gives the leader's very scores."""
SMALLEST_SPLIT = 5
"""With fewer videos than this, every trial runs on them all."""
CHANCE = 0.3
"""A trial is dropped once the chance that it is better than the leader falls below this."""


class Race:
    """Takes trials through growing `parts` of a dataset, the last of which is all of it."""

    def __init__(
        self, parts: list[Dataset], measure: Measure, evaluate: Callable[[list[Spec], Dataset], Comparison]
    ) -> None:
        self._parts, self._measure, self._evaluate = parts, measure, evaluate
        self._best: dict[Dataset, TrackerScores] = {}
        """The scores on each part of the best trial that has been through them all."""

    def run(self, trials: list[Spec]) -> dict[str, tuple[float | None, Dataset]]:
        """The part that each trial reached, by label, and its score there; None if its runs failed."""
        running, key = {trial.name: trial for trial in trials}, self._measure.key
        ends: dict[str, tuple[float | None, Dataset]] = {}
        history: dict[Dataset, dict[str, TrackerScores]] = {}
        for part in self._parts:
            scored = history[part] = self._evaluate(list(running.values()), part).trackers
            ends |= {
                name: (scored[name].scores.get(key) if name in scored else None, part) for name in running
            }
            running = {name: trial for name, trial in running.items() if name in scored}
            leader = max(map(scored.__getitem__, running), key=self._merit, default=None)
            if leader and part is self._parts[-1]:
                if not self._best or self._merit(leader) > self._merit(self._best[part]):
                    self._best = {earlier: own[leader.name] for earlier, own in history.items()}
            elif leader:
                leader = self._best.get(part, leader)
                running = {
                    name: running[name] for name in running if not self._loses(scored[name], leader, part)
                }
            if not running:
                break
        return ends

    def _merit(self, trial: TrackerScores) -> float:
        score = trial.scores.get(self._measure.key)
        return -math.inf if score is None else score if self._measure.higher_is_better else -score

    def _loses(self, trial: TrackerScores, leader: TrackerScores, part: Dataset) -> bool:
        """Whether it is not ahead on these videos, and their paired results show that it will not be."""
        if trial is leader or self._merit(trial) > self._merit(leader):
            return False
        gaps = defaultdict(list)
        for sequence in part:
            own, other = (_value(one.sequences[sequence.name], self._measure) for one in (trial, leader))
            if own is not None and other is not None:
                gaps[sequence.video].append(own - other if self._measure.higher_is_better else other - own)
        paired = np.array([fmean(own) for own in gaps.values()])
        if len(paired) < FEWEST_VIDEOS:
            return False
        if not paired.any():
            return len(paired) >= TIED_VIDEOS
        error = paired.std(ddof=1) / np.sqrt(len(paired))
        return bool(NormalDist().cdf(paired.mean() / max(error, 1e-12)) < CHANCE)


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
    parts = [order[:count] for count in sorted(counts) if count < len(order) >= SMALLEST_SPLIT]
    return [*(dataset.select(name for video in part for name in videos[video]) for part in parts), dataset]


def _value(scores: dict[str, float | None], measure: Measure) -> float | None:
    """A short run without a failure has no EAO, and its accuracy is then its expected overlap."""
    value = scores.get(measure.key)
    return scores.get("accuracy") if value is None and measure.key == "eao" else value
