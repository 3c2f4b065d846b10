"""The commands that work on result files."""

import gc
import sys
from functools import partial
from typing import Annotated, Any, TypedDict

from ..arguments import Option
from ..options import ReportArguments, ScoreArguments
from .experiment import ExperimentFile, with_file
from .output import conclude, with_folder
from .parser import Command


class _Exports(TypedDict, total=False):
    json: Annotated[str | None, Option("FILE", "write the scores as JSON; - for standard output")]
    overlaps: Annotated[str | None, Option("FILE", "write each frame's overlap as CSV")]


def _run(
    function: str, declared: type, json: str | None = None, overlaps: str | None = None, **arguments: Any
) -> int:
    gc.set_threshold(100_000)  # the command owns its process, and scoring makes few cycles to collect
    from .. import api
    from ..parallel import default_workers
    from ..reporting.exports import scores_json, write_overlaps

    arguments.setdefault("workers", default_workers())
    options = with_file(declared, **arguments)
    scored = getattr(api, function)(**options)
    if json == "-":
        sys.stdout.buffer.write(scores_json(scored).encode())  # UTF-8 in any locale
    elif json:
        with_folder(json).write_text(scores_json(scored), "utf-8")
    if overlaps:
        write_overlaps(scored, with_folder(overlaps))
    return conclude(scored, table=json != "-", conventions=True, options=options)


COMMANDS = {
    "score": Command(
        "score any toolkit's result files",
        partial(_run, "score", ScoreArguments),
        (ExperimentFile, ScoreArguments, _Exports),
    ),
    "report": Command(
        "write figures, tables and a page from result files",
        partial(_run, "report", ReportArguments),
        (ExperimentFile, ReportArguments, _Exports),
    ),
}
