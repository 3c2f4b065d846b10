"""Numbers for other programs."""

import csv
import json
from pathlib import Path

import numpy as np

from ..analysis import Comparison
from ..arguments import readable
from ..privacy import public_names
from .redaction import Redactor


def scores_json(scored: Comparison | list[Comparison], shared: bool = False) -> str:
    """Format scores as JSON without secrets. A file that is `shared` has no absolute paths either."""
    import msgspec

    content = [one.to_dict() for one in scored] if isinstance(scored, list) else scored.to_dict()
    redactor = Redactor(scored if isinstance(scored, list) else [scored], paths=not shared)
    text = json.dumps(redactor.content(content), allow_nan=False, ensure_ascii=False)
    return msgspec.json.format(readable(text), indent=1) + "\n"


def csv_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula; after an apostrophe it shows it as text."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def write_overlaps(comparisons: list[Comparison], path: Path) -> None:
    """Write a row for each frame, from 0, with an overlap. `run` is the repetition or the anchor's frame."""
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        table = csv.writer(file)
        table.writerow(["convention", "tracker", "sequence", "run", "frame", "overlap", "failure"])
        for comparison in comparisons:
            names = public_names(comparison.trackers, paths=True)
            for tracker in comparison.trackers.values():
                name = names[tracker.name]
                for run in (run for runs in tracker.runs.values() for run in runs):
                    key = comparison.convention, csv_text(name), csv_text(run.sequence.name), run.file.number
                    overlaps = run.overlaps
                    frames = np.flatnonzero(~np.isnan(overlaps))
                    columns = frames, overlaps[frames].round(7), np.isin(frames, run.failures).astype(int)
                    table.writerows((*key, *row) for row in zip(*(column.tolist() for column in columns)))
