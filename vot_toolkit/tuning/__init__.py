"""Searching a tracker's parameters on some sequences, and judging the winner on the others."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis import Comparison, Measure
from ..analysis.scores import ranked_measures
from ..api import report
from ..arguments import PathLike, only, split_names, with_defaults
from ..configuration import choose_options
from ..dataset_entries import Benchmark, open_benchmarks
from ..datasets import Dataset
from ..errors import InputError, lookup
from ..evaluation import choose_settings, plan_tasks, run_and_score
from ..options import EvaluateArguments, TuneArguments, TuneOptions
from ..plugins import Spec
from ..results import folder_name, home_folder
from ..results.store import dataset_folder
from ..tracker_entries import tracker_specs
from .race import Race, stages
from .search import Search, Trial, spelled
from .space import parse_space
from .split import split

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass
class Tuning:
    trials: list[Trial]
    best: Trial | None
    """None if no trial gave a score."""
    tuned_on: Dataset
    comparison: Comparison
    """The winner, named `<tracker>-tuned`, and the tracker as it was given, on the held-out sequences."""


def tune(
    dataset: PathLike | Dataset | None = None,
    tracker: Any = None,
    *,
    protocol: str | None = None,
    **options: "Unpack[TuneOptions]",
) -> Tuning:
    """Takes the options of `evaluate`, and `search`, `trials`, `held_out`, `measure` and `prune`.

    `search` maps parameters to a list of values, or to a range such as `{"low": 0.5, "high": 4.0}`.
    """
    chosen = choose_options(
        dataset, tracker, {**options, "protocol": protocol} if protocol else options, TuneArguments
    )
    spec, *others = tracker_specs(chosen["trackers"], Path.cwd())
    if others or len(split_names(chosen["protocol"])) > 1:
        raise InputError("tune takes one tracker, without a grid, and one protocol.")
    if not chosen["search"]:
        raise InputError("Give a parameter to search, such as --search window=1.5:4.0.")
    spaces = {name: parse_space(name, given, spec.folder) for name, given in chosen["search"].items()}
    benchmark, *further = open_benchmarks(chosen, running=True)
    if further:
        raise InputError("tune takes one dataset.")
    data = benchmark.dataset
    tuning_set, test_set = split(data, split_names(chosen["held_out"]), chosen["seed"])
    measure = _measure(chosen, data)
    place = Path(f"tune-{folder_name(spec.name)}")
    settings: Any = with_defaults(EvaluateArguments, only(EvaluateArguments, chosen))
    trial_runs, held_out_runs = (
        _Runs(replace(benchmark, results=benchmark.results / place / folder, trackers=[]), settings)
        for folder in ("trials", "held-out")
    )
    search = Search(spec, spaces, chosen["seed"], Race(measure, trial_runs.evaluate))
    trials = search.run(chosen["trials"], stages(tuning_set, chosen["seed"]), chosen["prune"])
    scored = [trial for trial in trials if trial.score is not None]
    best = (max if measure.higher_is_better else min)(scored, key=lambda t: t.score or 0, default=None)
    if best is None:
        problem = f"None of the first {len(trials)} trials gave a score, so the search was stopped."
        return Tuning(trials, None, tuning_set, Comparison(test_set, "", False, "", problems=[problem]))
    winner = replace(spec, params=spec.params | best.parameters, label=f"{spec.name}-tuned")
    try:
        comparison = held_out_runs.evaluate([winner, spec], test_set)
    except InputError:  # a searched parameter has no default; any other error comes again
        comparison = held_out_runs.evaluate([winner], test_set)
    comparison.notes.insert(
        0,
        f"{winner.name} has {spelled(best.parameters)}, the best in {measure.label} of {len(trials)} trials "
        f"on {len(tuning_set)} other sequences. Those scored here were held out.",
    )
    if dropped := sum(trial.dropped for trial in trials):
        comparison.notes.insert(1, f"{dropped} of the trials were dropped early, and have no score.")
    if failed := len(trials) - len(scored) - dropped:
        comparison.problems.append(f"{failed} of the {len(trials)} trials gave no score.")
    if (out := chosen["report"]) and comparison.trackers:
        default = home_folder(None, "reports", dataset_folder(data)) / place
        baseline = spec.name if len(comparison.trackers) > 1 else None
        report(comparison, out=default if out is True else out, baseline=baseline)
    return Tuning(trials, best, tuning_set, comparison)


class _Runs:
    """Evaluates trackers on growing parts of a benchmark, without redoing or fully replaying earlier ones."""

    def __init__(self, benchmark: Benchmark, settings: EvaluateArguments) -> None:
        self._benchmark, self._settings = benchmark, settings
        self._done = defaultdict[str, set[str]](set)
        """The sequences on which this command has run each tracker."""

    def evaluate(self, specs: list[Spec], part: Dataset) -> Comparison:
        done, force = set.intersection(*(self._done[spec.name] for spec in specs)), self._settings["force"]
        if force and done:
            new = part.select(one.name for one in part if one.name not in done)
            self._run(specs, new, force=True, just_replayed=True)
        comparison = self._run(specs, part, force=force and not done, just_replayed=bool(done))
        for spec in specs:
            self._done[spec.name].update(one.name for one in part)
        return comparison

    def _run(self, specs: list[Spec], part: Dataset, force: bool, just_replayed: bool) -> Comparison:
        (task,) = plan_tasks(specs, replace(self._benchmark, dataset=part), self._settings)
        task.request = replace(task.request, force=force, just_replayed=just_replayed)
        return run_and_score([task], self._settings)[0]


def _measure(chosen: TuneArguments, dataset: Dataset) -> Measure:
    """The one asked for, or else the one that ranks trackers."""
    if any(sequence.withheld for sequence in dataset):
        raise InputError(f"{dataset.name} has only first boxes, so no trial could be scored.")
    settings, convention = choose_settings("".join(split_names(chosen["protocol"])), chosen, dataset)
    measures = {measure.key: measure for measure in ranked_measures(settings.name, convention)}
    return lookup("measure", chosen["measure"] or next(iter(measures)), measures)
