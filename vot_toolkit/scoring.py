"""Scoring the stored runs of one benchmark or several."""

from dataclasses import replace
from pathlib import PurePath

from .analysis import Comparison, Study, choose_conventions
from .analysis.compare import compare
from .analysis.selection import ONE_PASS
from .dataset_entries import Benchmark
from .datasets import Dataset
from .errors import InputError, refuse, unknown
from .options import ScoreOptions
from .results import find_results
from .results.finding import Found

SERVER_NOTE = "Only the benchmark's server can score the runs in {}. See vot-run pack, and --quoted."


def score_benchmark(benchmark: Benchmark, trackers: list[str], options: ScoreOptions) -> list[Comparison]:
    """One comparison for each convention."""
    if benchmark.protocols[1:]:
        raise InputError("Stored runs are scored under one protocol at a time. Choose one with --protocol.")
    protocol = next(iter(benchmark.protocols), None)
    return compare(
        benchmark.dataset,
        benchmark.results,
        trackers or benchmark.trackers,
        *wanted_runs(protocol, options["realtime"]),
        benchmark.convention,
        options["common_sequences"],
        options["workers"] or 1,
    )


def wanted_runs(protocol: str | None, realtime: bool) -> tuple[str | None, bool]:
    """The protocol of the stored runs to take, and whether they ran in real time."""
    return (None, True) if protocol == "realtime" else (protocol, bool(realtime))


def score_study(benchmarks: list[Benchmark], trackers: list[str], options: ScoreOptions) -> Study:
    """Score each benchmark. That a tracker has no runs on some of them is no problem."""
    if any(one.convention == "all" for one in benchmarks):
        raise InputError("All the conventions can be compared on one dataset at a time.")
    found = _find_all([one for one in benchmarks if not is_withheld(one.dataset)])
    for name in trackers or [name for one in benchmarks if one.name in found for name in one.trackers]:
        if not any(_holds(one, name) for one in found.values()):
            raise unknown("tracker in these results", name, {t for f in found.values() for t in f.trackers})
    scored_places = {
        path
        for own in found.values()
        for run_sets in own.trackers.values()
        for one in run_sets
        for path in (one.root / one.folder, *(one.root / one.folder).parents)
    }
    comparisons = {}
    for benchmark in benchmarks:
        own = found.get(benchmark.name)
        wanted = trackers or benchmark.trackers
        allowed = [name for name in wanted if name in (benchmark.trackers or wanted)]
        present = [name for name in allowed if own and _holds(own, name)]
        if own and (present or not wanted):
            comparison = score_benchmark(benchmark, present, options)[0]
            elsewhere = [
                own.unscored.get(place.rstrip("/"))
                for place in own.strangers
                if benchmark.results / place in scored_places
            ]
            comparison.problems = [problem for problem in comparison.problems if problem not in elsewhere]
        else:
            comparison = _unscored(benchmark)
            comparison.notes = [] if own else [SERVER_NOTE.format(benchmark.results)]
        comparisons[benchmark.name] = comparison
    outdated = {name: _outdated(one, comparisons) for name, one in comparisons.items()}
    for benchmark in benchmarks:
        if faults := outdated[benchmark.name]:
            whole = comparisons[benchmark.name]
            rest = [name for name in whole.trackers if name not in faults]
            part = score_benchmark(benchmark, rest, options)[0] if rest else _unscored(benchmark)
            comparisons[benchmark.name] = replace(part, problems=[*whole.problems, *faults.values()])
    return Study(comparisons)


def _unscored(benchmark: Benchmark) -> Comparison:
    protocol = benchmark.dataset.protocol or ONE_PASS.name
    convention = choose_conventions(None, protocol, benchmark.dataset.preset)[0]
    return Comparison(benchmark.dataset, protocol, False, convention.name)


def _outdated(comparison: Comparison, comparisons: dict[str, Comparison]) -> dict[str, str]:
    """A problem for each tracker that has since run elsewhere with another version of one of its files.

    Its row in the main table would mix two trackers.
    """
    return {
        name: f"{name}: Its runs read an earlier {PurePath(path).name} than those on {benchmark}. "
        "Evaluate it again."
        for name, own in comparison.trackers.items()
        for benchmark, other in comparisons.items()
        if name in other.trackers and other[name].use == own.use
        for path, (later, content) in other[name].reads.items()
        if path in own.reads and later > own.reads[path][0] and content != own.reads[path][1]
    }


def trackers_with_runs(benchmark: Benchmark) -> list[str]:
    return list(find_results(benchmark.results, benchmark.dataset).trackers)


def is_withheld(dataset: Dataset) -> bool:
    return any(sequence.withheld for sequence in dataset)


def _find_all(benchmarks: list[Benchmark]) -> dict[str, Found]:
    found, problems = {}, []
    for one in benchmarks:
        try:
            found[one.name] = find_results(one.results, one.dataset)
        except InputError as error:
            problems.append(str(error))
    refuse(problems)
    return found


def _holds(found: Found, tracker: str) -> bool:
    return any(tracker in (label, *label.split("/")) for label in found.trackers)
