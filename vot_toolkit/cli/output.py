"""What several commands print and write."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..analysis import Comparison, Study


def conclude(
    scored: "Comparison | list[Comparison] | Study",
    table: bool = True,
    conventions: bool = False,
    options: Mapping[str, Any] | None = None,
) -> int:
    """Print the scores, then the reports' paths, notes and problems, and return the exit status.

    A list has a comparison for each protocol or, if `conventions`, for each convention. The command's
    `options` may choose percent and digits.
    """
    parts = scored if isinstance(scored, list) else [scored]
    if table:
        from ..reporting.style import Style
        from ..reporting.terminal import print_scores

        options = options or {}
        style = Style(percent=bool(options.get("percent")), digits=options.get("digits"))
        for shown in [scored] if conventions else parts:
            print_scores(shown, style)
        for page in (part.report for part in parts if part.report):
            print(f"Report: {page}", flush=True)
    for note in dict.fromkeys(note for part in parts for note in part.notes):
        print(f"Note: {note}", file=sys.stderr)
    return print_problems([problem for part in parts for problem in part.problems])


def print_problems(problems: list[str]) -> int:
    """Print each problem once, and return the exit status."""
    for problem in dict.fromkeys(problems):
        print(f"Problem: {problem}", file=sys.stderr)
    return 1 if problems else 0


def with_folder(file: str) -> Path:
    """Make the folder of a file that is about to be written, and return the file's path."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    return Path(file)
