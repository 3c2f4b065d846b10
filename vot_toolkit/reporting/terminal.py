"""Scores as a table on standard output."""

from rich.cells import cell_len

from ..analysis import Comparison, Measure, Study, TrackerScores
from ..errors import listing
from .style import Style, number

_EXTRA_COLUMNS = ("failures", "weighted_failures", "success_50", "success_75", "fps", "missed_share")


def print_scores(scored: Comparison | list[Comparison] | Study, style: Style) -> None:
    if isinstance(scored, Study):
        _print_study(scored, style)
    else:
        _print_table(scored if isinstance(scored, list) else [scored], style)


def _print_study(study: Study, style: Style) -> None:
    """Print each benchmark's table, and then one of their ranking measures."""
    for name, one in study.comparisons.items():
        if one.trackers:
            print("" if name == one.dataset.name else f"{name}: ", end="")
            _print_table([one], style)
            print()
    columns = [["Tracker", *study.trackers]]
    for name, one in study.comparisons.items():
        own = {
            key: _cell(tracker, style.applied_to(one.measures[0]), False)
            for key, tracker in one.trackers.items()
        }
        heading = f"{name} {one.measures[0].label}" if own else name
        columns.append([heading, *(own.get(tracker, "-") for tracker in study.trackers)])
    if study.trackers:
        print("All benchmarks", *_aligned(list(map(list, zip(*columns))), texts=1), sep="\n", flush=True)


def _print_table(comparisons: list[Comparison], style: Style) -> None:
    """Print one table, never cut to the terminal's width. A tracker has a row for each convention."""
    first, several = comparisons[0], len(comparisons) > 1
    names = dict.fromkeys(name for one in comparisons for name in one.trackers)
    if not names:
        return
    wanted = {
        measure.key: measure
        for one in comparisons
        for measure in one.measures
        if measure.headline or measure in one.customary or measure.key in _EXTRA_COLUMNS
    }
    measures = list(map(style.applied_to, wanted.values()))
    rows = [["Tracker", *(["Convention"] if several else []), *(measure.label for measure in measures)]]
    for name in names:
        for one in (one for one in comparisons if name in one.trackers):  # a convention may refuse its files
            cells = [_cell(one[name], m, interval=not several and m is measures[0]) for m in measures]
            rows.append([name, *([one.convention] if several else []), *cells])
    title = first.description
    if several:
        title = title.replace(f"convention {first.convention}", "all conventions")
    print(
        title,
        *_aligned(rows, texts=2 if several else 1),
        *([] if several else _verdicts(first)),
        sep="\n",
        flush=True,
    )


def _aligned(rows: list[list[str]], texts: int) -> list[str]:
    """Align the first `texts` columns to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        padded = [(cell, " " * (width - cell_len(cell))) for cell, width in zip(row, widths)]
        lines.append("   ".join("".join(pair if i < texts else pair[::-1]) for i, pair in enumerate(padded)))
    return [lines[0], "-" * cell_len(lines[0]), *lines[1:]]


def _cell(tracker: TrackerScores, measure: Measure, interval: bool) -> str:
    text = number(tracker.scores.get(measure.key), measure)
    if interval and (bounds := tracker.intervals.get(measure.key)):
        text += f" [{number(bounds[0], measure)}, {number(bounds[1], measure)}]"
    return text.replace("–", "-").replace("−", "-")


def _verdicts(comparison: Comparison) -> list[str]:
    if not comparison.differences:
        return []
    best, measure = next(iter(comparison.trackers)), comparison.measures[0]
    pairs = [d for d in comparison.differences if d.tracker == best and d.measure == measure.key]
    groups = {
        "better than": [d.other for d in pairs if d.verdict == "better"],
        "not distinguishable on this data from": [d.other for d in pairs if d.verdict != "better"],
    }
    phrases = [f"{relation} {listing(names)}" for relation, names in groups.items() if names]
    return (
        [f"Brackets are 95% intervals. In {measure.label}, {best} is {'; '.join(phrases)}."]
        if phrases
        else []
    )
