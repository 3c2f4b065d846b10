"""Choosing the trials with Optuna's sampler, and then racing them on the ordinary runner.

The sampler learns only from the first part of the videos, which every trial runs on. If it learnt from
later ones, each dropped trial would send it down another path than the full search's, to another winner.

No study is stored. The sampler is seeded and the runner keeps every result, so the same command replays the
finished trials from their files and goes on. A trial whose code or annotations changed is run again.
"""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..console import Console
from ..datasets import Dataset
from ..errors import InputError
from ..plugins import Spec
from ..results.records import digest
from .race import FEWEST_VIDEOS, End, Race
from .space import Choice, Range

BATCH = 4
"""Trials that run together and share decoded frames. Fixed, so that any machine makes the same search."""
SPREAD, WIDE_SPREAD = 12, 24
"""So many trials cover the values evenly, before the sampler closes in on the best.

It is the larger number if the first part has only a few videos. The sampler would fit their chance results,
and its trials would then push better ones out of the race.
"""

Point = dict[str, Any]


class Trial(NamedTuple):
    parameters: dict[str, Any]
    score: float | None
    """Its score on the whole tuning split; None if it was dropped, or its runs did not finish."""
    dropped: bool = False
    frames: int = 0
    """The length of the sequences that it was run on."""


@dataclass(frozen=True)
class Search:
    tracker: Spec
    spaces: dict[str, Range | Choice]
    seed: int
    race: Race

    def run(self, count: int, parts: list[Dataset], prune: bool) -> list[Trial]:
        """`parts` are growing parts of the tuning split, after each of which trials may be dropped."""
        few = parts[1:] and len({sequence.video for sequence in parts[0]}) < FEWEST_VIDEOS
        points, measure = self._sample(count, WIDE_SPREAD if few else SPREAD, parts[0]), self.race.measure
        specs = list(map(self._spec, points))
        first = self.race.standings(specs, parts[0])
        if parts[1:] and any(standing.score is None for standing in first.values()):
            return self.run(count, parts[1:], prune)  # short videos may leave a measure undefined
        ends = self.race.run([spec for spec in specs if spec.name in first], parts if prune else parts[-1:])
        trials = []
        for number, (spec, point) in enumerate(zip(specs, points), 1):
            part, score, dropped = ends.get(spec.name, End(parts[0]))
            if dropped:
                outcome = f"dropped after {len(part)} of {len(parts[-1])} sequences"
            else:
                outcome = "no score" if score is None else f"{measure.label} {score:.{measure.digits}f}"
            Console().say(f"Trial {number} of {len(points)} ({spec.name}): {outcome} with {spelled(point)}")
            trials.append(Trial(point, score, dropped, sum(map(len, part))))
        return trials

    def _sample(self, count: int, spread: int, part: Dataset) -> list[Point]:
        """Choose the trials by their scores on this part. It stops if none of the first batch has one."""
        try:
            import optuna
        except ImportError:
            raise InputError("tune needs Optuna. In the vot-run folder: pip install '.[tune]'") from None
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            sampler=optuna.samplers.TPESampler(seed=self.seed % 2**32, n_startup_trials=2 * BATCH),
            direction="maximize" if self.race.measure.higher_is_better else "minimize",
        )
        first, count = self._first_trials(count, spread)
        for values in first:
            study.enqueue_trial(dict(zip(self.spaces, values)))
        points: list[Point] = []
        states = optuna.trial.TrialState
        while len(points) < count:
            asked = [study.ask() for _ in range(min(BATCH, count - len(points)))]
            batch = [{name: space.draw(one, name) for name, space in self.spaces.items()} for one in asked]
            specs = list(map(self._spec, batch))
            for spec, point in zip(specs, batch):
                Console().say(f"{spec.name} has {spelled(point)}.")
            scores = {name: standing.score for name, standing in self.race.standings(specs, part).items()}
            for one, spec in zip(asked, specs):
                score = scores.get(spec.name)
                study.tell(one, score, state=states.FAIL if score is None else None)
            points += batch
            if not study.get_trials(deepcopy=False, states=[states.COMPLETE]):
                break
        return points

    def _first_trials(self, count: int, spread: int) -> tuple[list[tuple[float, ...]], int]:
        """The trials that need no sampler, in Optuna's terms, and the number of trials in all."""
        spaces = self.spaces.values()
        sizes = [len(space.values) for space in spaces if isinstance(space, Choice)]
        if len(sizes) == len(spaces) and math.prod(sizes) <= count:  # as in choosing among checkpoints
            return list(itertools.product(*map(range, sizes))), math.prod(sizes)
        from scipy.stats.qmc import Sobol

        shares = Sobol(len(spaces), seed=self.seed % 2**32).random_base2(spread.bit_length())[:spread]
        return [tuple(space.at(share) for space, share in zip(spaces, row)) for row in shares.tolist()], count

    def _spec(self, point: Point) -> Spec:
        label = f"trial-{digest(repr(point).encode())[:8]}"
        return replace(self.tracker, params=self.tracker.params | point, label=label)


def spelled(parameters: dict[str, Any]) -> str:
    """As they follow a tracker's name in a spec."""
    return ",".join(f"{name}={value}" for name, value in parameters.items())
