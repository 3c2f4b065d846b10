"""The three things that vot-run does. The commands are thin layers over these.

options.py declares their keywords.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from .analysis import Comparison, Study
from .arguments import PathLike, is_experiment_file, only, with_defaults
from .dataset_entries import open_benchmarks
from .datasets import Dataset
from .errors import InputError, listing
from .options import (
    EvaluateArguments,
    EvaluateOptions,
    ReportArguments,
    ReportOptions,
    ScoreArguments,
    ScoreOptions,
)
from .parallel import can_fork, default_workers
from .results import home_folder
from .results.store import dataset_folder
from .scoring import score_benchmark, score_study

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .reporting.overview import Layout
    from .reporting.style import Style

Datasets = list[Any] | tuple[Any, ...]
"""Several datasets. Each is a path, a `Dataset`, or a mapping with the keys of a `DatasetEntry`."""
_LONGEST_FOLDER = 60


@overload
def score(  # type: ignore[overload-overlap]
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: Literal["all"],
    **options: Unpack[ScoreOptions],
) -> list[Comparison]: ...
@overload
def score(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ScoreOptions],
) -> Comparison: ...
@overload
def score(
    dataset: Datasets,
    results: PathLike | list[Any] | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ScoreOptions],
) -> Study: ...
def score(
    dataset: Any = None, results: Any = None, trackers: Any = (), **options: Any
) -> Comparison | list[Comparison] | Study:
    """Score any toolkit's result files. `convention="all"` gives a comparison for each convention.

    A list of datasets, or an experiment file with several, gives a `Study`. A tracker whose results are
    incomplete is left out and named in `problems`. One process does the work unless `workers` asks for
    more. Those are forked, which is safe only without threads.
    """
    return _score(_gathered(ScoreArguments, dataset, results, trackers, options))


def _gathered(declared: type, dataset: Any, results: Any, trackers: Any, options: dict[str, Any]) -> Any:
    """A value for each of the declared options, from a call and from the experiment file that it may name."""
    names = [trackers] if isinstance(trackers, str) else list(trackers or ())
    given = {key: value for key, value in (("results", results), ("trackers", names)) if value} | options
    if not is_experiment_file(dataset):
        return with_defaults(declared, {"dataset": dataset} | given)
    from .configuration import read_experiment_file

    return with_defaults(declared, read_experiment_file(Path(dataset), declared) | given)


def _score(chosen: ScoreArguments) -> Comparison | list[Comparison] | Study:
    benchmarks = open_benchmarks(chosen, running=False, workers=chosen["workers"] or 1)
    if isinstance(chosen["dataset"], list | tuple):
        return score_study(benchmarks, list(chosen["trackers"]), chosen)
    found = score_benchmark(benchmarks[0], list(chosen["trackers"]), chosen)
    return found if benchmarks[0].convention == "all" else found[0]


@overload
def report(  # type: ignore[overload-overlap]
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: Literal["all"],
    **options: Unpack[ReportOptions],
) -> list[Comparison]: ...
@overload
def report(
    dataset: PathLike | Dataset | Comparison,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ReportOptions],
) -> Comparison: ...
@overload
def report(
    dataset: Datasets | Study,
    results: PathLike | list[Any] | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ReportOptions],
) -> Study: ...
def report(
    dataset: Any = None, results: Any = None, trackers: Any = (), **options: Any
) -> Comparison | list[Comparison] | Study:
    """Write the report of a `Comparison` or `Study`, or of result files as `score` takes them.

    The scores are returned, with the page's path in `.report`.
    """
    from .reporting.overview import Layout
    from .reporting.style import Style

    chosen = _gathered(ReportArguments, dataset, results, trackers, options)
    style, layout = Style.from_options(chosen), Layout.from_options(chosen)
    scored: Comparison | list[Comparison] | Study
    if isinstance(dataset, Comparison | Study):
        given = only(ScoreArguments, chosen).items()
        if unused := sorted(name for name, value in given if value and name not in ("dataset", "workers")):
            raise InputError(f"These are scored already, so give {listing(unused)} to score instead.")
        scored = dataset
    else:
        scored = _score(chosen)
    if isinstance(scored, Study):
        style = style.merging([one.trackers for one in scored.comparisons.values()])
        scored = scored.renamed(style.merged)
    for part in scored if isinstance(scored, list) else [scored]:
        subfolder = part.convention if isinstance(scored, list) and isinstance(part, Comparison) else ""
        _write(part, chosen["out"], subfolder, style, layout, workers=chosen["workers"] or 1)
    return scored


def _write(
    scored: Comparison | Study,
    out: PathLike | None,
    subfolder: str,
    style: Style,
    layout: Layout,
    trackers: Iterable[str] = (),
    workers: int = 1,
) -> None:
    from .reporting.folder import write_report

    if isinstance(scored, Study):
        name = "+".join(scored.comparisons)[:_LONGEST_FOLDER]
    else:
        name = dataset_folder(scored.dataset)
    folder = home_folder(out, "reports", name) / subfolder
    scored.report = write_report(scored, folder, style, layout, trackers, workers)


@overload
def evaluate(
    dataset: PathLike | Dataset | None = None,
    trackers: Any = None,
    *,
    protocol: str | None = None,
    **options: Unpack[EvaluateOptions],
) -> Comparison: ...
@overload
def evaluate(
    dataset: PathLike | Dataset | None = None,
    trackers: Any = None,
    *,
    protocol: list[str] | tuple[str, ...],
    **options: Unpack[EvaluateOptions],
) -> Comparison | list[Comparison]: ...
@overload
def evaluate(
    dataset: Datasets,
    trackers: Any = None,
    *,
    protocol: list[str] | tuple[str, ...] | str | None = None,
    **options: Unpack[EvaluateOptions],
) -> Study: ...
def evaluate(
    dataset: Any = None, trackers: Any = None, **options: Any
) -> Comparison | list[Comparison] | Study:
    """Run what is missing or out of date, score it, and write the report.

    The first argument may be an experiment file, whose keys the options then override. `trackers` is a
    list of specs and classes, or a mapping like the file's. A list of datasets, or a file with several,
    gives a `Study`. Two or more protocols on one dataset give a list with a comparison for each.
    Under `dry_run`, a comparison has no trackers.
    """
    from .configuration import choose_options
    from .evaluation import plan_tasks, run_and_score
    from .reporting.overview import Layout, Overview
    from .reporting.style import Style
    from .tracker_entries import tracker_specs

    chosen = choose_options(dataset, trackers, options, EvaluateArguments)
    style, layout = Style.from_options(chosen), Layout.from_options(chosen)
    benchmarks, is_study = open_benchmarks(chosen, running=True), isinstance(chosen["dataset"], list | tuple)
    specs = tracker_specs(chosen["trackers"], Path.cwd())
    tasks = [task for benchmark in benchmarks for task in plan_tasks(specs, benchmark, chosen)]
    names, to_come = [spec.name for spec in specs], {task.name: task.unscored() for task in tasks}
    if is_study:
        style = style.merging([[spec.name for spec in task.specs] for task in tasks])
    # The author's choices are checked now, and not after hours of tracking.
    for study in [Study(to_come)] if is_study else map(Study.of, to_come.values()):
        Overview(study, style, layout, names)
    comparisons = run_and_score(tasks, chosen)
    out = None if isinstance(chosen["report"], bool) else chosen["report"]
    workers = default_workers() if chosen["workers"] not in (0, 1) and can_fork() else 1
    if is_study:
        scored = Study(dict(zip(to_come, comparisons))).renamed(style.merged)
        if chosen["report"] and not chosen["dry_run"] and (scored.trackers or layout.quoted):
            _write(scored, out, "", style, layout, names, workers)
        return scored
    for one in comparisons:
        if chosen["report"] and one.trackers:
            subfolder = f"realtime-{one.protocol}" if one.realtime else one.protocol
            _write(one, out, subfolder if comparisons[1:] else "", style, layout, names, workers)
    return comparisons if comparisons[1:] else comparisons[0]
