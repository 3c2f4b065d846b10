"""How often the overall verdict calls equal trackers different. The tests run a short version."""

from pathlib import Path

import numpy as np
from intervals import WORLDS, Population

from vot_toolkit import Comparison, Dataset, Sequence, Study
from vot_toolkit.analysis import TrackerScores, uncertainty
from vot_toolkit.regions import Trajectory

STUDIES = {
    "reset and two of one pass": [
        ("a", "reset, short videos", 60),
        ("b", "one pass", 100),
        ("c", "one pass", 280),
    ],
    "grouped targets": [("a", "reset, up to 8 targets", 20), ("b", "one pass, up to 8 targets", 60)],
    "a tiny benchmark": [("a", "one pass, up to 8 targets", 6), ("b", "one pass", 100)],
    "the same videos thrice": [("a", "one pass", 60)] * 3,
}
"""Each benchmark's footage, world and number of videos. Those of one footage have the same runs."""


def false_verdicts(
    benchmarks: list[tuple[str, str, int]], trials: int, variants: int, population: int
) -> float:
    """The share of studies in which any of the variants, all as good as the baseline, gets a verdict."""
    truth, names = Trajectory.from_boxes(np.ones((2, 4))), [f"t{number}" for number in range(variants + 1)]
    worlds = {world: Population(WORLDS[world], population) for _, world, _ in benchmarks}
    datasets = {
        footage: Dataset.of_videos(Path(), [Sequence.single(f"{footage}{i}", truth) for i in range(videos)])
        for footage, _, videos in benchmarks
    }

    def drawn(footage: str, world: Population) -> Comparison:
        ranking, trackers = world.measures[:1], {}
        chosen = world.rng.integers(world.videos, size=len(datasets[footage]))
        for name in names:
            rows = chosen + world.videos * world.rng.integers(2, size=len(chosen))
            sums = {key: own[rows] for key, own in world.sums.items()}
            estimates = uncertainty.estimates(ranking, sums, world.scorer.with_events)
            trackers[name] = TrackerScores(name, {}, {}, {}, {}, {}, estimates={None: estimates})
        return Comparison(datasets[footage], "", False, "", measures=ranking, trackers=trackers)

    wrong = 0
    for _ in range(trials):
        made = {footage: drawn(footage, worlds[world]) for footage, world, _ in dict.fromkeys(benchmarks)}
        study = Study({str(index): made[footage] for index, (footage, *_) in enumerate(benchmarks)})
        wrong += any(one.difference.verdict != "not distinguishable" for one in study.against("t0").values())
    return wrong / trials


def studies(_: object) -> None:
    """Studies with a false overall verdict, among 1 variant and among 5."""
    for name, benchmarks in STUDIES.items():
        shares = (false_verdicts(benchmarks, 2000, variants, 600) for variants in (1, 5))
        print(f"  {name:28}" + "".join(f"{share:8.1%}" for share in shares), flush=True)


PARTS = [studies]
