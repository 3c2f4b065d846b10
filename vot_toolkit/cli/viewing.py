"""The command that plays trackers in a browser."""

import os
from typing import Any, NoReturn

from ..options import ViewArguments
from .parser import Command


def _view(**arguments: Any) -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin against the other workers
    arguments.setdefault("workers", min(os.cpu_count() or 1, 8))
    from ..viewer import view

    view(**arguments)
    os._exit(0)  # Python would first wait for a thread that may be counting a long video's frames


COMMANDS = {"view": Command("watch trackers frame by frame in a browser", _view, (ViewArguments,))}
