"""What several commands print and write."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..analysis import Comparison


def conclude(groups: "list[list[Comparison]]", table: bool = True) -> int:
    """Print each group's table, then the reports' paths, notes and problems, and return the exit status."""
    comparisons = [comparison for group in groups for comparison in group]
    if table:
        from ..reporting.terminal import print_scores

        for group in groups:
            print_scores(group)
        for page in (comparison.report for comparison in comparisons if comparison.report):
            print(f"Report: {page}", flush=True)
    problems = dict.fromkeys(problem for comparison in comparisons for problem in comparison.problems)
    for note in dict.fromkeys(note for comparison in comparisons for note in comparison.notes):
        print(f"Note: {note}", file=sys.stderr)
    for problem in problems:
        print(f"Problem: {problem}", file=sys.stderr)
    return 1 if problems else 0


def as_list(scored: "Comparison | list[Comparison]") -> "list[Comparison]":
    return scored if isinstance(scored, list) else [scored]


def with_folder(file: str) -> Path:
    """Make the folder of a file that is about to be written, and return the file's path."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    return Path(file)
