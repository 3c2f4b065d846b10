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
    notes = [note for part in parts for note in part.notes]
    problems = [problem for part in parts for problem in part.problems]
    if conventions and isinstance(scored, list):
        notes = _with_conventions({one.convention: one.notes for one in scored})
        problems = _with_conventions({one.convention: one.problems for one in scored})
    for note in dict.fromkeys(notes):
        print(f"Note: {note}", file=sys.stderr)
    return print_problems(problems)


def _with_conventions(messages: dict[str, list[str]]) -> list[str]:
    """All the conventions' messages. One that holds only under some of the conventions names them."""
    holders: dict[str, list[str]] = {}
    for convention, texts in messages.items():
        for text in dict.fromkeys(texts):
            holders.setdefault(text, []).append(convention)
    return [
        text if len(names) == len(messages) else f"{text} (Under {', '.join(names)}.)"
        for text, names in holders.items()
    ]


def print_problems(problems: list[str]) -> int:
    """Print each problem once, and return the exit status."""
    for problem in dict.fromkeys(problems):
        print(f"Problem: {problem}", file=sys.stderr)
    return 1 if problems else 0


def with_folder(file: str) -> Path:
    """Make the folder of a file that is about to be written, and return the file's path."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    return Path(file)
