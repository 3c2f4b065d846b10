"""The tables that span benchmarks: the main one, and the ablation."""

import itertools
from collections.abc import Iterable
from contextlib import suppress

from ..analysis.columns import ScoreColumn
from ..analysis.quoted import Column
from ..analysis.speed import FPS
from ..analysis.study import OVERALL
from ..analysis.variants import against, gap
from ..errors import InputError
from .overview import Overview, is_speed
from .style import explain_marks, notation, number, protocol_name, sentences
from .tables import (
    DETECTABLE,
    LEGEND,
    MARKS,
    Cell,
    CsvRow,
    Table,
    bounds_text,
    change_cell,
    detectable_text,
    difference_fields,
    in_percent,
    ranked_cells,
)

QUOTED = "*"


def study_tables(overview: Overview) -> dict[str, Table]:
    made = [_main(overview), _ablation(overview) if len(overview.study.comparisons) > 1 else None]
    return {table.name: table for table in made if table and table.labels}


def _main(overview: Overview) -> Table:
    names, columns = overview.rows, overview.columns
    scores = [one for one in columns if isinstance(one, ScoreColumn)]
    cells = [
        _score_cells(overview, c) if isinstance(c, ScoreColumn) else _other(overview, c) for c in columns
    ]
    every = list(itertools.chain(*cells))
    labels = [overview.appearances[name] for name in names]
    timed = any(overview.measured_speed(n, c) for n in names for c in columns if isinstance(c, str))
    caption = sentences(
        "Scores on each benchmark.",
        in_percent(map(overview.measure, scores)),
        *dict.fromkeys(f"{c.label} is {c.measure.label[len(c.label) + 2 : -1]}." for c in _shortened(scores)),
        MARKS if any(cell.place for cell in every) else "",
        "Brackets are 95% intervals." if any(cell.interval for cell in every) else "",
        f"{QUOTED}Quoted, not computed here." if any(cell.mark for cell in every) else "",
        "A dash: no result." if any(cell.text == "–" for cell in every) else "",
        "Our FPS is that on a tracker's first benchmark with timings." if timed else "",
        explain_marks(labels, overview.style),
        _provenance(overview, scores),
    )
    starts = itertools.accumulate(map(len, overview.sections.values()), initial=0)
    return Table(
        "main",
        caption,
        ["Tracker", *map(_heading, columns)],
        [*labels],
        cells,
        [_csv_row(overview, name) for name in names],
        _spans(columns),
        dict(zip(starts, overview.sections)) if any(overview.sections) else {},
        citations={row: key for row, name in enumerate(names) if (key := overview.quoted_row(name).citation)},
    )


def _score_cells(overview: Overview, column: ScoreColumn) -> list[Cell]:
    scores, measure = [overview.score(name, column) for name in overview.rows], overview.measure(column)
    fair = measure.key != FPS.key and not (
        _is_unlike_papers(overview, column) and _has_quotes(overview, column)
    )
    return [
        cell._replace(
            interval=bounds_text(score.interval, measure) if overview.style.intervals else "",
            mark=QUOTED if score.quoted else "",
        )
        for cell, score in zip(ranked_cells([s.value for s in scores], measure, 2 if fair else 0), scores)
    ]


def _other(overview: Overview, heading: str) -> list[Cell]:
    """A column as it was typed. It is not ranked: speeds and sizes come from different machines and rules."""
    values: dict[str, float] = {}
    with suppress(InputError):
        values = overview.numbers(heading)
    return [
        Cell(text, values.get(name), mark=QUOTED if is_speed(heading) else "")
        if (text := overview.quoted_row(name).texts.get(heading))
        else Cell(number(speed := overview.measured_speed(name, heading), FPS), speed)
        for name in overview.rows
    ]


def _csv_row(overview: Overview, name: str) -> CsvRow:
    """A row in the table's scale, but not rounded to its digits."""
    fields: CsvRow = {"tracker": overview.appearances[name]}
    if any(overview.sections):
        fields["group"] = next(title for title, names in overview.sections.items() if name in names)
    quoted = []
    for column in overview.columns:
        if isinstance(column, str):
            fields[column] = overview.quoted_row(name).texts.get(
                column, overview.measured_speed(name, column)
            )
            continue
        score, factor = overview.score(name, column), notation(overview.measure(column))[0]
        fields[str(column)] = None if score.value is None else factor * score.value
        if overview.style.intervals:
            bounds = [factor * bound for bound in score.interval] if score.interval else [None, None]
            fields[f"{column} low"], fields[f"{column} high"] = bounds
        quoted += [str(column)] if score.quoted else []
    return fields | _rates(overview) | ({"quoted": "; ".join(quoted)} if overview.layout.quoted else {})


def _rates(overview: Overview) -> CsvRow:
    rates = [f"{name}: {one.rate}" for name, one in overview.study.comparisons.items() if one.rate]
    return {"rate": "; ".join(rates)} if rates else {}


def _ablation(overview: Overview) -> Table | None:
    study, style = overview.study, overview.style
    if not (baseline := style.baseline) or baseline not in study.trackers:
        return None
    held = {name: one for name, one in study.comparisons.items() if baseline in one.trackers}
    variants = [
        name
        for name in dict.fromkeys(study.trackers if style.ablation is None else style.ablation)
        if name != baseline and any(name in one.trackers for one in held.values())
    ]
    rankings = [overview.known.all_of(name)[0] for name in held]
    chosen = [c for c in overview.columns if isinstance(c, ScoreColumn) and overview.layout.columns]
    columns = [
        column
        for ranking in rankings
        for column in dict.fromkeys([ranking, *(c for c in chosen if c.benchmark == ranking.benchmark)])
    ]
    pairs = {
        (benchmark, one.tracker, one.measure): one
        for benchmark, comparison in held.items()
        for one in against(comparison, baseline, variants)
    }

    def change(name: str, column: ScoreColumn) -> CsvRow:
        own, key = held[column.benchmark].trackers, column.measure.key
        difference = gap(own[name], own[baseline], column.measure) if name in own else None
        fields = difference_fields(difference, pairs.get((column.benchmark, name, key)))
        return {"benchmark": column.benchmark, "measure": key} | fields

    overall = study.against(baseline, variants)
    changes = [[change(name, column) for name in variants] for column in columns]
    changes.append(
        [
            {"benchmark": "; ".join(one.benchmarks if one else ()), "measure": OVERALL.key}
            | difference_fields(one and one.difference.difference, one and one.difference)
            for one in map(overall.get, variants)
        ]
    )
    measures = [*map(overview.measure, columns), style.applied_to(OVERALL)]
    first = [
        number(held[c.benchmark][baseline].scores.get(c.measure.key), m) for c, m in zip(columns, measures)
    ]
    cells = [
        [Cell(text, 0), *(change_cell(fields, measure, bool(style.intervals)) for fields in column)]
        for text, column, measure in zip([*first, ""], changes, measures)
    ]
    counts = [len(overall[name].benchmarks) if name in overall else 0 for name in variants]
    cells.append([Cell("", 0), *(Cell(f"{count} of {len(study.comparisons)}", count) for count in counts)])
    labels = [overview.appearances[name] for name in (baseline, *variants)]
    caption = sentences(
        f"Differences from {labels[0].label}, whose own scores are in the first row.",
        in_percent(measures),
        "Overall is the mean of the differences in each benchmark's first column, where both trackers have "
        "scores on enough videos.",
        "Brackets are 95% intervals." if style.intervals else "",
        LEGEND.format("variants"),
        DETECTABLE,
        explain_marks(labels, style),
        _provenance(overview, rankings, ranked=False),
    )
    return Table(
        "ablation",
        caption,
        ["Tracker", *map(_heading, columns), "Mean ↑", "Benchmarks"],
        [*labels],
        cells,
        [
            {"tracker": label, "other": labels[0]} | column[row] | _rates(overview)
            for row, label in enumerate(labels[1:])
            for column in changes
        ],
        [*_spans(columns), ("Overall", 2)],
        footer=[("Detectable", [*map(detectable_text, changes, measures), ""])],
    )


def _heading(column: Column) -> str:
    if isinstance(column, str):
        return column
    return f"{column.label} {'↑' if column.measure.higher_is_better else '↓'}"


def _spans(columns: Iterable[Column]) -> list[tuple[str, int]]:
    titles = (one.benchmark if isinstance(one, ScoreColumn) else "" for one in columns)
    return [(title, len(list(members))) for title, members in itertools.groupby(titles)]


def _shortened(columns: list[ScoreColumn]) -> list[ScoreColumn]:
    return [one for one in columns if one.label != one.measure.label]


def _has_quotes(overview: Overview, column: ScoreColumn) -> bool:
    return any(overview.score(name, column).quoted for name in overview.rows)


def _is_unlike_papers(overview: Overview, column: ScoreColumn) -> bool:
    """Whether our scores are of other sequences, or of another protocol, than quoted ones would be."""
    one = overview.study.comparisons.get(column.benchmark)
    if not (one and one.trackers):
        return False
    dataset, preset = one.dataset, one.dataset.preset
    partial = len(dataset) < max(len(dataset.all_lengths), preset.count if preset else 0)
    other_protocol = one.realtime or bool(preset and preset.protocol != one.protocol)
    return partial or other_protocol or overview.known.is_namesake(column.benchmark)


def _provenance(overview: Overview, columns: list[ScoreColumn], ranked: bool = True) -> str:
    """What each benchmark's measured scores come from."""
    unranked = {c.benchmark for c in columns if _is_unlike_papers(overview, c) and _has_quotes(overview, c)}
    said = []
    for name in dict.fromkeys(column.benchmark for column in columns):
        if (one := overview.study.comparisons.get(name)) and one.trackers:
            parts = [one.dataset.extent, protocol_name(one.protocol, one.realtime), one.rate]
            parts += [f"convention {one.convention}"]
            parts += ["so not ranked with quoted scores"] if ranked and name in unranked else []
            said.append(f"{name}: {', '.join(filter(None, parts))}.")
    return " ".join(said)
