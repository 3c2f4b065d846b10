"""The commands that run trackers."""

from typing import Any

from ..options import EvaluateArguments, TuneArguments
from .experiment import ExperimentFile, with_file
from .output import conclude
from .parser import Command


def _demo() -> int:
    from ..demo import run_demo

    return conclude(run_demo())


def _evaluate(**arguments: Any) -> int:
    from ..api import evaluate

    options = with_file(EvaluateArguments, **arguments)
    return conclude(evaluate(**options), options=options)


def _tune(**arguments: Any) -> int:
    from ..tuning import spelled, tune

    arguments = with_file(TuneArguments, **arguments)
    tuning = tune(tracker=arguments.pop("trackers", None), **arguments)
    if tuning.best:
        trials, sequences = len(tuning.trials), len(tuning.tuned_on)
        print(f"Best of {trials} trials on {sequences} sequences: {spelled(tuning.best.parameters)}")
        print("On the held-out sequences:")
    return conclude(tuning.comparison)


COMMANDS = {
    "demo": Command("evaluate the shipped trackers on generated sequences", _demo),
    "evaluate": Command(
        "run trackers, score them and write a report", _evaluate, (ExperimentFile, EvaluateArguments)
    ),
    "tune": Command(
        "search parameters, and judge the winner on held-out data", _tune, (ExperimentFile, TuneArguments)
    ),
}
