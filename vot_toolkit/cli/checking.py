"""The command that looks for faults before a long run."""

import sys
from typing import Any

from ..arguments import only
from ..errors import InputError
from ..options import CheckArguments, TimeLimitOptions
from .parser import Command


def _check(dataset: str | None = None, tracker: list[str] | None = None, **options: Any) -> int:
    limits = only(TimeLimitOptions, options)
    for_dataset = {name: value for name, value in options.items() if name not in limits}
    if dataset is None and (tracker is None or for_dataset):
        raise InputError(
            "check takes --dataset PATH, --tracker SPEC or both; --sequences and --preset need --dataset."
        )
    findings = []
    if dataset is not None:
        from ..checks.dataset import check_dataset

        findings.append(check_dataset(dataset, **for_dataset))
    if tracker is not None:
        from ..checks.tracker import check_tracker

        findings.append(check_tracker(tracker, **limits))
    for summary, problems in findings:
        print("".join(line + "\n" for line in summary), end="", flush=True)
        for problem in problems:
            print(f"Problem: {problem}", file=sys.stderr)
    if any(problems for _, problems in findings):
        return 1
    print("No problems found.")
    return 0


COMMANDS = {"check": Command("list every problem of a dataset or a tracker", _check, (CheckArguments,))}
