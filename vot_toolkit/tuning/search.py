"""Optuna's search, on the ordinary runner.

No study is stored. The sampler is seeded and the runner keeps every result, so the same command replays the
finished trials from their files and goes on. A trial whose code or annotations changed is run again.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from ..analysis import Comparison, Measure
from ..console import Console
from ..datasets import Dataset
from ..errors import InputError
from ..plugins import Spec
from ..results.records import digest
from .race import Race
from .space import Choice, Range

BATCH = 4
"""Trials that run together and share decoded frames. Fixed, so that any machine makes the same search."""


class Trial(NamedTuple):
    parameters: dict[str, Any]
    score: float | None
    """Its score on the whole tuning split; None if it was dropped, or its runs did not finish."""
    dropped: bool = False
    frames: int = 0
    """The length of the sequences that it was run on."""


def run_search(
    tracker: Spec,
    spaces: dict[str, Range | Choice],
    count: int,
    seed: int,
    measure: Measure,
    parts: list[Dataset],
    evaluate: Callable[[list[Spec], Dataset], Comparison],
) -> list[Trial]:
    """`parts` are growing parts of the tuning split, after each of which trials may be dropped."""
    try:
        import optuna
    except ImportError:
        raise InputError("tune needs Optuna. In the vot-run folder: pip install '.[tune]'") from None
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=2 * BATCH),
        direction="maximize" if measure.higher_is_better else "minimize",
    )
    sizes = [len(space.values) if isinstance(space, Choice) else math.inf for space in spaces.values()]
    if math.prod(sizes) <= count:  # as in choosing among checkpoints, each is then tried once
        count = int(math.prod(sizes))
        for choice in itertools.product(*(range(int(size)) for size in sizes)):
            study.enqueue_trial(dict(zip(spaces, choice)))
    trials: list[Trial] = []
    race, states = Race(parts, measure, evaluate), optuna.trial.TrialState
    while len(trials) < count:
        asked = [study.ask() for _ in range(min(BATCH, count - len(trials)))]
        points = [{name: space.draw(one, name) for name, space in spaces.items()} for one in asked]
        labels = [f"trial-{digest(repr(point).encode())[:8]}" for point in points]
        ends = race.run(
            [replace(tracker, params=tracker.params | p, label=n) for n, p in zip(labels, points)]
        )
        for one, label, point in zip(asked, labels, points):
            score, part = ends[label]
            if dropped := score is not None and part is not parts[-1]:
                # The sampler ranks a dropped trial by how far it got, and below all that finished.
                one.report(score, len(part))
                study.tell(one, state=states.PRUNED)
                outcome = f"dropped after {len(part)} of {len(parts[-1])} sequences"
            else:
                study.tell(one, score, state=states.FAIL if score is None else None)
                outcome = "no score" if score is None else f"{measure.label} {score:.{measure.digits}f}"
            trials.append(Trial(point, None if dropped else score, dropped, sum(map(len, part))))
            Console().say(f"Trial {len(trials)} of {count} ({label}): {outcome} with {spelled(point)}")
        if all(trial.score is None and not trial.dropped for trial in trials):
            break
    return trials


def spelled(parameters: dict[str, Any]) -> str:
    """As they follow a tracker's name in a spec."""
    return ",".join(f"{name}={value}" for name, value in parameters.items())
