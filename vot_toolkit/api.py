"""The three things that vot-run does. The commands are thin layers over these.

options.py declares their keywords.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from .analysis import Comparison
from .analysis.compare import compare
from .arguments import PathLike, only, split_names, with_defaults
from .datasets import Dataset, load_dataset
from .errors import InputError, listing
from .options import EvaluateArguments, EvaluateOptions, ReportOptions, ScoreOptions, SelectionOptions
from .results import home_folder
from .results.store import dataset_folder
from .workspace import open_inputs

if TYPE_CHECKING:
    from typing_extensions import Unpack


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
def score(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ScoreOptions],
) -> Comparison | list[Comparison]:
    """Score any toolkit's result files. `convention="all"` gives a comparison for each convention.

    A tracker whose results are incomplete is left out and named in `Comparison.problems`. One process does
    the work unless `workers` asks for more. Those are forked, which is safe only without threads.
    """
    options = with_defaults(ScoreOptions, options)
    workers = options["workers"] or 1
    data, folder = open_inputs(
        dataset, results, options["preset"], sequences=options["sequences"], workers=workers
    )
    names = [trackers] if isinstance(trackers, str) else list(trackers or ())
    protocol, realtime = wanted_experiment(options)
    found = compare(data, folder, names, protocol, realtime, convention, options["common_sequences"], workers)
    return found if convention == "all" else found[0]


def wanted_experiment(options: SelectionOptions) -> tuple[str | None, bool]:
    """The protocol of the stored runs to take, and whether they ran in real time."""
    if options["protocol"] == "realtime":
        return None, True
    return options["protocol"], bool(options["realtime"])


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
def report(
    dataset: PathLike | Dataset | Comparison,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    *,
    convention: str | None = None,
    **options: Unpack[ReportOptions],
) -> Comparison | list[Comparison]:
    """Write the report of a `Comparison`, or of result files as `score` takes them, and return the scores.

    `baseline` adds a table of differences from that tracker, and `names` maps trackers to display names.
    """
    from .reporting import Style, write_report

    options = with_defaults(ReportOptions, options)
    scoring = only(ScoreOptions, options)
    scored: Comparison | list[Comparison]
    if isinstance(dataset, Comparison):
        given = {"results": results, "trackers": trackers, "convention": convention, **scoring}
        if unused := [name for name, value in given.items() if value and name != "workers"]:
            raise InputError(f"A Comparison is scored already, so give {listing(unused)} to score instead.")
        scored = dataset
    else:
        scored = score(dataset, results, trackers, convention=convention, **scoring)
    style = Style.from_options(options)
    for comparison in scored if isinstance(scored, list) else [scored]:
        folder = home_folder(options["out"], "reports", dataset_folder(comparison.dataset))
        if isinstance(scored, list):
            folder /= comparison.convention
        comparison.report = write_report(comparison, folder, style, options["workers"] or 1)
    return scored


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
) -> list[Comparison]: ...
def evaluate(
    dataset: PathLike | Dataset | None = None, trackers: Any = None, **options: Any
) -> Comparison | list[Comparison]:
    """Run what is missing or out of date, score it, and write the report.

    The first argument may be an experiment file, whose keys the options then override. `trackers` is a
    list of specs and classes, or a mapping like the file's. Two or more protocols, whether given here or in
    the file, give a list with a comparison for each. Under `dry_run`, a comparison has no trackers.
    """
    from .configuration import choose_options
    from .evaluation import choose_settings, run_and_score
    from .reporting import Style, write_report
    from .tracker_entries import tracker_specs

    chosen = choose_options(dataset, trackers, options, EvaluateArguments)
    specs = tracker_specs(chosen["trackers"], Path.cwd())
    data = load_dataset(chosen["dataset"], chosen["preset"], chosen["sequences"])
    style = Style.from_options(chosen)
    style.check(spec.name for spec in specs)
    protocols = list(dict.fromkeys(split_names(chosen["protocol"]))) or [""]
    comparisons = []
    for settings, convention in [choose_settings(protocol, chosen, data) for protocol in protocols]:
        comparisons.append(comparison := run_and_score(specs, data, chosen, settings, convention))
        if (out := chosen["report"]) and comparison.trackers:
            folder = home_folder(None if out is True else out, "reports", dataset_folder(data))
            if len(protocols) > 1:
                folder /= f"realtime-{comparison.protocol}" if comparison.realtime else comparison.protocol
            comparison.report = write_report(comparison, folder, style.limited_to(comparison.trackers))
    return comparisons if len(protocols) > 1 else comparisons[0]
