"""How often the intervals and verdicts are right, in simulation. The test suite runs a short version."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vot_toolkit.analysis import CONVENTIONS, uncertainty
from vot_toolkit.analysis.measure import compute_all
from vot_toolkit.analysis.scores import scorer_of
from vot_toolkit.datasets import Dataset, Preset, Sequence
from vot_toolkit.regions import Kind, Trajectory
from vot_toolkit.results import Run


@dataclass(frozen=True)
class World:
    """Videos as uneven as real ones in length and difficulty, and two trackers that are equally good."""

    protocol: str
    median_length: int
    hazard: float
    """The mean chance of losing the target on a frame."""
    most_targets: int = 1
    """A video has up to so many targets, on which a tracker does much the same."""
    eao_interval: tuple[int, int] = (30, 80)


WORLDS = {
    "reset, short videos": World("reset", 70, 0.015),
    "reset, like VOT2018": World("reset", 270, 0.003, eao_interval=(100, 356)),
    "reset, up to 8 targets": World("reset", 70, 0.015, most_targets=8),
    "one pass": World("one-pass", 70, 0.01),
    "one pass, up to 8 targets": World("one-pass", 70, 0.01, most_targets=8),
}


def simulated_run(rng: np.random.Generator, length: int, hazard: float, quality: float, resets: bool) -> Run:
    widths = 20 * np.clip(quality + rng.normal(0, 0.1, length), 0.05, 1)
    regions = Trajectory.from_boxes(np.stack(np.broadcast_arrays(20.0, 20.0, widths, 20.0), axis=1))
    frame = 0
    while resets and frame < length:
        regions.kinds[frame] = Kind.START
        frame += rng.geometric(hazard)
        regions.kinds[frame : frame + 5] = Kind.SKIPPED
        regions.kinds[frame : frame + 1] = Kind.FAILURE
        frame += 5
    if not resets:
        regions.boxes[rng.geometric(hazard) :, 0] = 70
    return Run(regions)


class Population:
    """The sums of both trackers on each video of a world, from which datasets are drawn."""

    def __init__(self, world: World, videos: int, seed: int = 1) -> None:
        self.rng = rng = np.random.default_rng(seed)
        sequences, firsts, runs = [], [], ([], [])
        for _ in range(videos):
            length = int(np.clip(world.median_length * rng.lognormal(0, 0.6), 15, 1500))
            truth = Trajectory.from_boxes(np.full((length, 4), 20.0))
            hazards = np.minimum(rng.exponential(world.hazard) * rng.lognormal(0, 0.3, 2) + 1e-6, 1)
            qualities = rng.uniform(0.3, 0.85) + rng.normal(0, 0.03, 2)
            firsts.append(len(sequences))
            for _ in range(rng.integers(world.most_targets) + 1):
                sequences.append(Sequence.single(str(len(sequences)), truth, stated_size=(99, 99)))
                for own, *skill in zip(runs, hazards, qualities):
                    own.append([simulated_run(rng, length, *skill, world.protocol == "reset")])
        preset = Preset("simulated", world.protocol, "exact", eao_interval=world.eao_interval)
        dataset = replace(Dataset.of_videos(Path(), sequences), preset=preset)
        self.scorer = scorer_of(world.protocol)(dataset, world.protocol, CONVENTIONS["exact"])
        self.measures = [measure for measure in self.scorer.measures if measure.headline]
        tallies = [tally.sums for own in runs for tally in self.scorer.tally_all(own)]
        firsts += [first + len(sequences) for first in firsts]
        self.videos = videos
        self.sums = {
            key: np.add.reduceat(np.concatenate([sums[key] for sums in tallies], dtype=float), firsts)
            for key in tallies[0]
        }
        """The first tracker's videos, and then the second's."""
        self.truth = compute_all(self.measures, {key: rows.sum(axis=0) for key, rows in self.sums.items()})

    def draw(self, videos: int) -> list[dict[str, np.ndarray]]:
        """Two trackers' sums. A coin gives each video's runs to one or the other, so neither is better."""
        chosen, swapped = self.rng.integers(self.videos, size=videos), self.rng.integers(2, size=videos)
        rows = (chosen + self.videos * (swapped ^ tracker) for tracker in (0, 1))
        return [{key: sums[own] for key, sums in self.sums.items()} for own in rows]

    def trials(self, count: int, videos: int) -> dict[str, np.ndarray]:
        """By measure: how often a score's interval is right, and a difference's, and a verdict is given."""
        counts, outcomes = uncertainty.resample_counts(videos), defaultdict(list)
        for _ in range(count):
            pair = self.draw(videos)
            found = [uncertainty.estimates(self.measures, sums, self.scorer.with_events) for sums in pair]
            bounds = uncertainty.intervals(self.measures, found[0], pair[0], counts)
            for measure in self.measures:
                key = measure.key
                trackers = {name: own[key] for name, own in zip("ab", found) if key in own}
                for one in uncertainty.differences(measure, trackers, [("a", "b")]):
                    covered = bounds[key][0] <= self.truth[key] <= bounds[key][1]
                    holds_zero = one.interval[0] <= 0 <= one.interval[1]
                    outcomes[key].append((covered, holds_zero, one.verdict != "not distinguishable"))
        return {key: np.mean(own, axis=0) for key, own in outcomes.items()}


def intervals(_: object) -> None:
    """Coverage on 60 videos, of scores and of differences; equal trackers called different on 60 and on 6."""
    for name, world in WORLDS.items():
        population = Population(world, 2000)
        many, few = population.trials(5000, 60), population.trials(5000, 6)
        for key in many:
            shares = "".join(f"{share:8.1%}" for share in (*many[key], few[key][2]))
            print(f"  {name:28}{key:22}{shares}", flush=True)


PARTS = [intervals]
