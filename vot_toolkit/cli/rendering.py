"""The command that draws trackers on a sequence."""

from typing import Any

from ..options import RenderArguments
from .output import print_problems
from .parser import Command


def _render(**arguments: Any) -> int:
    from ..visuals import write_rendering

    path, problems = write_rendering(**arguments)
    print(path)
    return print_problems(problems)


COMMANDS = {"render": Command("make a video or a filmstrip of trackers", _render, (RenderArguments,))}
