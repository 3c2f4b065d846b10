"""The command that draws trackers on a sequence."""

from typing import Any

from ..options import RenderArguments
from .parser import Command


def _render(**arguments: Any) -> int:
    from ..visuals import render

    print(render(**arguments))
    return 0


COMMANDS = {"render": Command("make a video or a filmstrip of trackers", _render, (RenderArguments,))}
