"""Taking all the trials through the videos together, and dropping those that fall behind."""

import random
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..analysis import Comparison, Measure
from ..analysis.uncertainty import Estimate, differences
from ..console import Console
from ..datasets import Dataset
from ..plugins import Spec

STAGES = (0.15, 0.25, 0.35, 0.5, 0.7)
"""The shares of the frames after which trials are compared."""
FEWEST_VIDEOS = 5
"""With fewer videos than this, every trial runs on them all."""
SHARE, SPARE_TRIALS = 1 / 3, 2
"""A race may track this share of a full search's frames, and those of so many whole trials besides."""


class Standing(NamedTuple):
    """A trial's score on a part of the videos. Too few videos give no estimate."""

    score: float | None
    estimate: Estimate | None


class End(NamedTuple):
    """How far a trial got. It has a score only if it went through the last part."""

    part: Dataset
    score: float | None = None
    dropped: bool = False


def stages(dataset: Dataset, seed: int) -> list[Dataset]:
    """Growing parts of the dataset, and at last all of it.

    Short videos come first, since they tell trials apart at less cost.
    """
    frames = Counter[str]()
    for sequence in dataset:
        frames[sequence.video] += len(sequence)
    if len(frames) < FEWEST_VIDEOS:
        return [dataset]
    order = sorted(random.Random(seed).sample(sorted(frames), len(frames)), key=frames.__getitem__)
    shares = np.cumsum([frames[video] for video in order]) / frames.total()
    parts = [set(order[:count]) for count in np.unique(shares.searchsorted(STAGES, "right").clip(1))]
    return [*(dataset.select(one.name for one in dataset if one.video in part) for part in parts), dataset]


class Race:
    """Optuna's WilcoxonPruner would need more frames, and a score on each video, which EAO lacks."""

    def __init__(self, measure: Measure, evaluate: Callable[[list[Spec], Dataset], Comparison]) -> None:
        self.measure, self._evaluate = measure, evaluate
        self._known: dict[Dataset, dict[str, Standing | None]] = {}

    def standings(self, trials: list[Spec], part: Dataset) -> dict[str, Standing]:
        """The standing of each trial whose runs finish, by its name. None is evaluated twice on a part."""
        known, key = self._known.setdefault(part, {}), self.measure.key
        if new := {trial.name: trial for trial in trials if trial.name not in known}:
            known |= dict.fromkeys(new)
            for name, scored in self._evaluate(list(new.values()), part).trackers.items():
                known[name] = Standing(scored.scores.get(key), scored.estimates[None].get(key))
        return {trial.name: found for trial in trials if (found := known[trial.name])}

    def run(self, trials: list[Spec], parts: list[Dataset]) -> dict[str, End]:
        """Each trial's end, by its name. The measure must be defined on all the `parts` but the last."""
        entered, failed = {trial.name: trial for trial in trials}, dict[str, End]()
        while True:
            ends = self._heat([trial for name, trial in entered.items() if name not in failed], parts)
            if not (new := {name: end for name, end in ends.items() if not self._known[end.part][name]}):
                return failed | ends
            failed |= new  # they may have put others out, so the race is held again without them

    def _heat(self, running: list[Spec], parts: list[Dataset]) -> dict[str, End]:
        """Take the trials through the parts, or up to the first one on which some trial's runs fail."""
        stage_frames = np.diff([sum(map(len, part)) for part in parts], prepend=0)
        budget = (SHARE * len(running) + SPARE_TRIALS) * stage_frames.sum()
        ends: dict[str, End] = {}
        for stage, part in enumerate(parts):
            standings = self.standings(running, part)
            if not running or len(standings) < len(running):
                return {trial.name: End(part) for trial in running}
            if part is parts[-1]:
                ends |= {name: End(part, standing.score) for name, standing in standings.items()}
                break
            ends |= dict.fromkeys(standings, End(part, dropped=True))
            budget -= len(running) * stage_frames[stage]
            contenders = self._contenders(standings)
            kept = contenders[: _affordable(len(contenders), stage_frames[stage + 1 :], budget)]
            running = [trial for trial in running if trial.name in kept]
            Console().say(f"Trials left after {len(part)} of {len(parts[-1])} sequences: {len(running)}.")
        return ends

    def _contenders(self, standings: dict[str, Standing]) -> list[str]:
        """The trials, best first, without those whose paired 95% interval lies wholly behind the best."""
        sign = 1 if self.measure.higher_is_better else -1
        best, *others = sorted(standings, key=lambda name: -sign * (standings[name].score or 0))
        estimates = {name: one.estimate for name, one in standings.items() if one.estimate}
        gaps = differences(self.measure, estimates, ((name, best) for name in others))
        behind = {gap.tracker for gap in gaps if all(sign * end < 0 for end in gap.interval)}
        return [best, *(name for name in others if name not in behind)]


def _affordable(trials: int, stage_frames: np.ndarray, budget: float) -> int:
    """How many trials may go on, if their number is to fall by a steady factor over the frames to come."""
    shares = np.linspace(0.01, 1, 100)[:, None]
    counts = np.ceil(trials * shares ** (stage_frames.cumsum() / stage_frames[0]))
    return int(counts[counts @ stage_frames <= budget, 0].max(initial=1))
