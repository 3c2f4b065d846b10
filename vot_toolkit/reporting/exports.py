"""Numbers for other programs."""

import csv
import json
from pathlib import Path

import numpy as np

from ..analysis import Comparison, Study
from ..arguments import readable
from ..privacy import public_names
from .redaction import Redactor


def scores_json(scored: Comparison | list[Comparison] | Study, shared: bool = False) -> str:
    """Format scores as JSON without secrets. A file that is `shared` has no absolute paths either."""
    import msgspec

    content = [one.to_dict() for one in scored] if isinstance(scored, list) else scored.to_dict()
    redactor = Redactor(comparisons_in(scored), paths=not shared)
    text = json.dumps(redactor.content(content), allow_nan=False, ensure_ascii=False)
    return msgspec.json.format(readable(text), indent=1) + "\n"


def comparisons_in(scored: Comparison | list[Comparison] | Study) -> list[Comparison]:
    if isinstance(scored, Study):
        return list(scored.comparisons.values())
    return scored if isinstance(scored, list) else [scored]


def csv_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula; after an apostrophe it shows it as text."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def write_overlaps(scored: Comparison | list[Comparison] | Study, path: Path) -> None:
    """Write a row for each frame, from 0, with an overlap. `run` is the repetition or the anchor's frame."""
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        table = csv.writer(file)
        benchmarks = [csv_text(name) for name in scored.comparisons] if isinstance(scored, Study) else []
        header = ["convention", "tracker", "sequence", "run", "frame", "overlap", "failure"]
        table.writerow(["benchmark", *header] if benchmarks else header)
        for index, comparison in enumerate(comparisons_in(scored)):
            names = public_names(comparison.trackers, paths=True)
            for tracker in comparison.trackers.values():
                name = names[tracker.name]
                for run in (run for runs in tracker.runs.values() for run in runs):
                    key = [*benchmarks[index : index + 1], comparison.convention, csv_text(name)]
                    key += [csv_text(run.sequence.name), str(run.file.number)]
                    overlaps = run.overlaps
                    frames = np.flatnonzero(~np.isnan(overlaps))
                    columns = frames, overlaps[frames].round(7), np.isin(frames, run.failures).astype(int)
                    table.writerows((*key, *row) for row in zip(*(column.tolist() for column in columns)))
