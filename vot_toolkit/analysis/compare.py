"""Scoring a results folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..datasets import Dataset
from ..errors import InputError, listing, refuse
from ..parallel import parallel_map
from .aggregate import Aggregator, Scored
from .comparison import Comparison, TrackerScores
from .conventions import Convention, choose_conventions
from .measure import Measure
from .reading import read_runs
from .scores import ranked_measures, scorer_of
from .selection import Selection, select
from .speed import speed_measures
from .uncertainty import MIN_VIDEOS


def compare(
    dataset: Dataset,
    results: Path,
    trackers: Iterable[str] = (),
    protocol: str | None = None,
    realtime: bool = False,
    convention: str | None = None,
    common_sequences: bool = False,
    workers: int = 1,
) -> list[Comparison]:
    """One comparison for each convention: several if `convention` is "all"."""
    if withheld := [sequence.name for sequence in dataset if sequence.withheld]:
        raise InputError(
            f"Only the first box of {listing(withheld, 2)} is public, so the benchmark's server must score "
            "it. vot-run pack makes the archive."
        )
    selection = select(results, dataset, trackers, protocol, realtime)
    if common_sequences:
        dataset = _common_to_all(dataset, selection)
    conventions = _with_known_sizes(
        choose_conventions(convention or selection.convention, selection.protocol, dataset.preset),
        dataset,
        selection,
    )
    scorers = [scorer_of(selection.protocol)(dataset, selection.protocol, one) for one in conventions]
    aggregators = [Aggregator(one, _measures(dataset, selection, one.convention)) for one in scorers]

    own_workers = workers if len(selection.run_sets) == 1 else 1  # a lone tracker's sequences are shared out

    def score(name: str) -> list[Scored]:
        reading = read_runs(selection.run_sets[name], dataset, selection.protocol, own_workers)
        return [one.score(name, reading.under(one.scorer.convention), own_workers) for one in aggregators]

    by_tracker = parallel_map(score, list(selection.run_sets), workers)
    return [
        _comparison(aggregator, selection, [own[index] for own in by_tracker])
        for index, aggregator in enumerate(aggregators)
    ]


def _common_to_all(dataset: Dataset, selection: Selection) -> Dataset:
    names = [s.name for s in dataset if all(s.name in found.runs for found in selection.run_sets.values())]
    if not names:
        raise InputError("No sequence has results from all the trackers. Choose some with --tracker.")
    if len(names) < len(dataset):
        selection.notes.append(
            f"Only the {len(names)} of {len(dataset)} sequences that all trackers have are scored."
        )
    return dataset.select(names)


def _with_known_sizes(
    conventions: list[Convention], dataset: Dataset, selection: Selection
) -> list[Convention]:
    unclipped = [one for one in conventions if not scorer_of(selection.protocol).needs_image_size(one)]
    faults = []
    for sequence in dataset if unclipped != conventions else ():
        try:
            sequence.size  # noqa: B018
        except InputError as error:
            faults.append((sequence.name, str(error)))
    if faults and not unclipped:
        others = f" The same holds for {listing(name for name, _ in faults[1:])}." if faults[1:] else ""
        refuse([faults[0][1] + others])
    if faults:
        selection.notes.append("Conventions that clip boxes are left out, since the image sizes are unknown.")
    return unclipped if faults else conventions


def _measures(dataset: Dataset, selection: Selection, convention: Convention) -> list[Measure]:
    """The protocol's measures and those of speed. A benchmark's own are headlines, under its names."""
    preset = dataset.preset
    labels = preset.measures if preset and preset.protocol == selection.protocol else {}
    return [
        replace(measure, label=labels[measure.key], headline=True) if measure.key in labels else measure
        for measure in ranked_measures(selection.protocol, convention) + speed_measures(selection.realtime)
    ]


def _comparison(aggregator: Aggregator, selection: Selection, scored: list[Scored]) -> Comparison:
    scorer, ranking = aggregator.scorer, aggregator.measures[0]
    trackers = [aggregator.with_runs(one) for one in scored if one.tracker]
    trackers.sort(key=lambda tracker: (-(tracker[ranking.key] or 0), tracker.name))
    comparison = Comparison(
        scorer.dataset,
        selection.protocol,
        selection.realtime,
        scorer.convention.name,
        scorer.eao_interval,
        rate=selection.rate,
        measures=[
            m for m in aggregator.measures if m.headline or any(t[m.key] is not None for t in trackers)
        ],
        trackers={tracker.name: tracker for tracker in trackers},
        problems=[*selection.problems, *(problem for one in scored for problem in one.problems)],
        notes=[
            *scorer.dataset.notes,
            *selection.notes,
            *scorer.dataset_notes(),
            *(note for one in scored for note in one.notes),
        ],
        summaries=scorer.summaries(),
        attributes={
            name: attribute._replace(enough=all(ranking.key in t.estimates[name] for t in trackers))
            for name, attribute in aggregator.attributes.items()
        },
    )
    comparison.differences = comparison.all_pairs()
    preset = scorer.dataset.preset
    if preset and preset.note and comparison.convention == preset.convention:
        comparison.notes.append(preset.note)
    if comparison.videos < MIN_VIDEOS:
        kind = "sequences" if comparison.videos == len(scorer.dataset) else "videos"
        comparison.notes.append(f"Too few {kind} for intervals or verdicts: they need {MIN_VIDEOS} videos.")
    comparison.notes += [note for tracker in trackers for note in _notes(tracker, ranking)]
    return comparison


def _notes(tracker: TrackerScores, ranking: Measure) -> Iterator[str]:
    if tracker.uses_ground_truth:
        yield f"{tracker.name} uses the ground truth while it tracks."
    if tracker[ranking.key] is None:
        yield f"{tracker.name} has no {ranking.label}, since {ranking.undefined}."
    if tracker.not_found:
        yield f'{tracker.name} answered "target not found" on {tracker.not_found} frames.'
    if missed := tracker.scores.get("missed_share"):
        share = f"{missed:.1%}" if missed < 0.1 else f"{missed:.0%}"
        yield f"{tracker.name} was too slow for {share} of the frames, and missed them."
