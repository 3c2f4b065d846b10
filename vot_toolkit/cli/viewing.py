"""The command that plays trackers in a browser."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from ..arguments import only, with_defaults
from ..errors import InputError
from ..options import ReportArguments, ViewArguments
from .experiment import ExperimentFile
from .parser import Command


def _view(experiment: str | None = None, **arguments: Any) -> NoReturn:
    from ..dataset_entries import NO_DATASET
    from ..parallel import default_workers
    from ..viewer import view

    arguments.setdefault("workers", default_workers())
    if experiment:
        arguments = _with_file(Path(experiment), arguments)
    elif "dataset" not in arguments:
        raise InputError(NO_DATASET)
    view(**arguments)
    os._exit(0)  # Python would first wait for a thread that may be counting a long video's frames


def _with_file(experiment: Path, given: dict[str, Any]) -> dict[str, Any]:
    """The options that show one of a file's datasets with its report's trackers, names and colours."""
    from ..configuration import read_experiment_file
    from ..dataset_entries import choose_benchmark, open_benchmarks
    from ..reporting.style import Style, choose_appearances
    from ..scoring import trackers_with_runs

    wanted = given.pop("dataset", None)
    in_file = read_experiment_file(experiment, ReportArguments)
    options = with_defaults(ReportArguments, in_file | only(ReportArguments, given))
    benchmarks = open_benchmarks(options, running=False)
    benchmark = choose_benchmark(benchmarks, wanted)
    present = trackers_with_runs(benchmark)
    trackers = given.get("trackers") or [
        name for name in benchmark.trackers or options["trackers"] or present if name in present
    ]
    listed = in_file.get("trackers") or [name for one in benchmarks for name in trackers_with_runs(one)]
    everyone = dict.fromkeys(listed, False)
    style = Style.from_options(options)
    colours = choose_appearances(everyone, replace(style.limited_to(everyone), names={}))
    style, preset = style.limited_to(present), benchmark.dataset.preset
    return given | {
        "dataset": benchmark.dataset,
        "results": benchmark.results,
        "trackers": trackers,
        "preset": preset.name if preset and benchmark.dataset.preset_asked else None,
        "sequences": None,
        "protocol": given.get("protocol") or next(iter(benchmark.protocols), None),
        "realtime": options["realtime"],
        "convention": given.get("convention") or benchmark.convention,
        "highlight": style.highlight,
        "names": style.names,
        "colours": {name: one.colour for name, one in colours.items() if name in present},
    }


COMMANDS = {
    "view": Command("watch trackers frame by frame in a browser", _view, (ExperimentFile, ViewArguments))
}
