"""Every option, declared once with its type, default and help.

The API's typed keywords, the command line and an experiment file's keys are all derived from these classes.
A class named `…Options` holds a function's keywords. One named `…Arguments` holds all that a command takes:
those keywords, and the arguments that the function names in its own signature.
"""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypedDict

from .arguments import Option, PathLike
from .protocols import PROTOCOLS

Names = Iterable[str | int] | str | int | None
"""A list of names, or one text in which commas separate them."""

_DATASET = Option("PATH", "a folder of sequences, one sequence, or annotations", required=True)
_PROTOCOL_NAMES = f"{', '.join(PROTOCOLS)} or realtime"
_RESULTS = Option("DIR", "the results folder (default: results/<dataset>)")
# An experiment file may name the datasets, so the command does not require them.
_Datasets = Annotated[Iterable[Any] | Any, _DATASET._replace(required=False)]
_ResultsOfEach = Annotated[
    PathLike | list[Any] | None,
    _RESULTS._replace(help=f"{_RESULTS.help}; one for all datasets, or after each"),
]


# Options that several functions share


class SequenceOptions(TypedDict, total=False):
    sequences: Annotated[Names, Option("A,B", "only these sequences", commas=True)]


class PresetOptions(TypedDict, total=False):
    preset: Annotated[str | None, Option("NAME", "the benchmark, if it is not recognised; see vot-run list")]


class SelectionOptions(PresetOptions, total=False):
    protocol: Annotated[str | None, Option("NAME", f"which stored runs to take: {_PROTOCOL_NAMES}")]
    realtime: Annotated[bool, Option("", "take the runs that were made in real time", False)]


class TrackerStyleOptions(TypedDict, total=False):
    highlight: Annotated[Names, Option("NAME", "make this tracker stand out")]
    names: Annotated[Mapping[str, str] | None, Option("NAME=SHOWN", "a tracker's display name", flag="name")]
    colours: Annotated[
        Mapping[str, str] | None,
        Option("NAME=COLOUR", "a tracker's colour, as #0072B2 or teal", flag="colour"),
    ]


class StyleOptions(TrackerStyleOptions, total=False):
    baseline: Annotated[str | None, Option("NAME", "add a table of differences from this tracker")]
    ablation: Annotated[Names, Option("A,B", "compare only these trackers with the baseline", commas=True)]
    percent: Annotated[bool, Option("", "print scores as 57.1, and not as 0.571", False)]
    digits: Annotated[
        int | None, Option("N", "a score's decimals (default: 3, or 1 in percent)", within=(0, 6))
    ]
    footnotes: Annotated[
        Mapping[str, str] | None, Option("NAME=TEXT", "a footnote to a tracker's name", flag="footnote")
    ]


class TableOptions(TypedDict, total=False):
    intervals: Annotated[
        bool | None, Option(help="print intervals in the main table too", off="print intervals in no table")
    ]
    quoted: Annotated[PathLike | None, Option("FILE", "a spreadsheet of figures from elsewhere, as CSV")]
    columns: Annotated[
        Names, Option("A,B", "the main table's columns, such as 'Venue,LaSOT AUC,OTB100'", commas=True)
    ]
    rows: Annotated[Names, Option("A,B", "the main table's trackers, in order", commas=True)]
    groups: Annotated[
        Mapping[str, str | list[str | int]] | None,
        Option("TITLE=A,B", "a group of the main table's rows", flag="group"),
    ]
    trade_off: Annotated[
        Mapping[str, str] | None,
        Option("AXIS=COLUMN", "the column that is the trade-off plot's x, y or size"),
    ]


class TimeLimitOptions(TypedDict, total=False):
    timeout: Annotated[float, Option("SECONDS", "the limit for one frame", 60, above=0)]
    startup_timeout: Annotated[float, Option("SECONDS", "the limit for loading, and for init", 300, above=0)]


class ResourceOptions(TimeLimitOptions, total=False):
    workers: Annotated[
        int | None, Option("N", "processes (default: one per core or GPU); 0 for debuggers", within=(0, 1024))
    ]
    threads: Annotated[int, Option("N", "threads in each worker", 1, above=0)]
    devices: Annotated[Names, Option("0,1", "the GPUs to spread the workers over", commas=True)]
    scheduler: Annotated[str | None, Option("ADDRESS", "run on this Dask cluster")]
    frame_memory: Annotated[
        int, Option("MIB", "memory for each worker's decoded frames", 1024, within=(0, math.inf))
    ]


class _StoredResults(TypedDict, total=False):
    dataset: Annotated[Any, _DATASET]
    results: Annotated[PathLike | None, _RESULTS]


class _StoredTrackers(TypedDict, total=False):
    trackers: Annotated[Iterable[str] | str, Option("NAME", "only this tracker", (), flag="tracker")]


# evaluate and tune


class RunOptions(SequenceOptions, PresetOptions, ResourceOptions, total=False):
    results: _ResultsOfEach
    report: Annotated[
        PathLike | bool | None,
        Option("DIR", "the report's folder (default: reports/<dataset>)", True, off="only print the scores"),
    ]
    convention: Annotated[
        str | None, Option("NAME", "decides failures and scores (default: the preset's, or exact)")
    ]
    realtime: Annotated[
        float | None, Option("FPS", "frames come at this rate; a busy tracker misses some", above=0)
    ]
    repetitions: Annotated[
        int | None, Option("N", "runs per sequence (default: the preset's, or 1)", within=(1, 999))
    ]
    seed: Annotated[int, Option("N", "the seed from which each run's is derived", 0)]
    scale_start_box: Annotated[
        bool | None,
        Option(
            help="scale a rotated region's start box to its area (default: as the tracker's toolkit does)",
            off="start from a rotated region's full enclosing box",
        ),
    ]
    force: Annotated[bool, Option("", "run again, moving results aside, even another toolkit's", False)]
    keep: Annotated[bool, Option("", "accept the stored runs as they are, even if out of date", False)]


class EvaluateOptions(RunOptions, StyleOptions, TableOptions, total=False):
    dry_run: Annotated[bool, Option("", "say what would be run and why, and change nothing", False)]


class _RunInputs(TypedDict, total=False):
    dataset: _Datasets
    trackers: Annotated[
        Iterable[Any] | Any,
        Option("SPEC", "NAME, file.py:Class, module:Class or trax:COMMAND, then ,key=value", flag="tracker"),
    ]
    protocol: Annotated[Names, Option("NAME", f"{_PROTOCOL_NAMES} (default: the preset's)", commas=True)]


class EvaluateArguments(_RunInputs, EvaluateOptions, total=False):
    pass


class SearchOptions(TypedDict, total=False):
    search: Annotated[
        Mapping[str, Any] | None, Option("NAME=VALUES", "the values are A,B,C or LOW:HIGH or LOW:HIGH:log")
    ]
    trials: Annotated[int, Option("N", "sets of parameters to try", 24, within=(1, 10_000))]
    held_out: Annotated[
        Names, Option("A,B", "the sequences that judge the winner (default: a seeded half)", commas=True)
    ]
    measure: Annotated[
        str | None, Option("KEY", "what to improve, such as accuracy (default: what ranks trackers)")
    ]
    prune: Annotated[
        bool, Option(default=True, off="run every trial on all the videos, however far behind it is")
    ]


class TuneOptions(RunOptions, SearchOptions, total=False):
    pass


class TuneArguments(_RunInputs, TuneOptions, total=False):
    pass


# score and report


class _CommonSequences(TypedDict, total=False):
    common_sequences: Annotated[bool, Option("", "score the sequences that all the trackers have", False)]


class ScoreOptions(SequenceOptions, SelectionOptions, _CommonSequences, total=False):
    workers: Annotated[int | None, Option("N", "processes, on Linux (default: one per core, up to 8)")]


class _ScoredResults(TypedDict, total=False):
    dataset: _Datasets
    results: _ResultsOfEach


class ScoreArguments(_ScoredResults, _StoredTrackers, ScoreOptions, total=False):
    convention: Annotated[
        str | None,
        Option("NAME", "whose numbers to reproduce, or all (default: the runs', the preset's, or exact)"),
    ]


class FileKeys(EvaluateArguments, _CommonSequences, total=False):
    """What an experiment file may hold, unless it describes a search."""


class ReportOptions(ScoreOptions, StyleOptions, TableOptions, total=False):
    out: Annotated[PathLike | None, Option("DIR", "the report's folder (default: reports/<dataset>)")]


class ReportArguments(ScoreArguments, ReportOptions, total=False):
    pass


# render and filmstrip


class FilmstripOptions(SelectionOptions, TrackerStyleOptions, total=False):
    sequence: Annotated[
        Iterable[str] | str | None,
        Option("NAME[:FRAMES][@RUN]", "the sequence to draw on, or a video with all its targets"),
    ]
    frames: Annotated[
        Names, Option("0,40,100-120", "counted from 0 (default: all, or 8 in a filmstrip)", commas=True)
    ]
    run: Annotated[int | None, Option("N", "a repetition, or an anchor's frame (default: the first)")]
    columns: Annotated[int, Option("N", "a filmstrip's width in a paper's columns", 2, within=(1, 2))]
    zoom: Annotated[bool, Option("", "crop a filmstrip's frames to the regions", False)]


class RenderOptions(FilmstripOptions, total=False):
    out: Annotated[
        PathLike | None,
        Option(
            "FILE",
            ".mp4, .webm or .avi for a video; .pdf, .png or .svg for a filmstrip "
            "(default: reports/<dataset>/<sequence>.mp4)",
        ),
    ]
    fps: Annotated[float, Option("N", "a video's frames a second", 30)]


class RenderArguments(_StoredResults, _StoredTrackers, RenderOptions, total=False):
    pass


# view


class ViewOptions(ScoreOptions, TrackerStyleOptions, total=False):
    convention: Annotated[
        str | None, Option("NAME", "whose numbers to show (default: the runs', the preset's, or exact)")
    ]
    port: Annotated[int | None, Option("N", "the port on 127.0.0.1 (default: a free one)", within=(1, 65535))]
    browser: Annotated[bool, Option(default=True, off="only print the address")]


class _ViewedResults(TypedDict, total=False):
    dataset: Annotated[
        Any, _DATASET._replace(help=f"{_DATASET.help}; or one of the file's, by name", required=False)
    ]
    results: Annotated[PathLike | None, _RESULTS]


class ViewArguments(_ViewedResults, _StoredTrackers, ViewOptions, total=False):
    pass


# download, pack and check


class DownloadArguments(SequenceOptions, total=False):
    name: Annotated[
        str,
        Option("NAME", "such as vot2018 or lasot, or a description.json's address", required=True, flag=None),
    ]
    out: Annotated[PathLike | None, Option("DIR", "the dataset's folder (default: sequences/<name>)")]


class PackArguments(_StoredResults, SequenceOptions, PresetOptions, total=False):
    tracker: Annotated[str | None, Option("NAME", "needed if the folder holds several")]
    format: Annotated[
        str | None,
        Option("NAME", "vot, got10k, trackingnet, visdrone, davis or boxes (default: the dataset's, or vot)"),
    ]
    identifier: Annotated[str | None, Option("NAME", "the name on VOT's server (default: the tracker's)")]
    out: Annotated[
        PathLike | None, Option("PATH", "a .zip file or its folder (default: <tracker>-<dataset>.zip)")
    ]


class CheckArguments(SequenceOptions, PresetOptions, TimeLimitOptions, total=False):
    dataset: Annotated[PathLike | None, Option("PATH", "read its annotations and decode every frame")]
    tracker: Annotated[Iterable[str] | None, Option("SPEC", "try this tracker on a short generated sequence")]


# mot and detector. The defaults are those of the classes in vot_trackers, which a test holds them to: reading
# them from there would make --help import torch.


class MotArguments(TypedDict, total=False):
    detections: Annotated[Path, Option("FILE", "the detections, in MOT format", required=True)]
    out: Annotated[Path, Option("FILE", "the tracks, in MOT format", required=True)]
    min_score: Annotated[float, Option("N", "ignore detections that score less", -math.inf)]
    max_age: Annotated[int, Option("N", "missed frames that a track survives", 1)]
    min_hits: Annotated[int, Option("N", "matches running before a track is reported", 3)]
    min_iou: Annotated[float, Option("N", "the least overlap that matches a detection to a track", 0.3)]


class _DetectorData(SequenceOptions, total=False):
    dataset: Annotated[Path, Option("PATH", "a folder of sequences", required=True)]
    per_class: Annotated[bool, Option("", "take classes from sequence names (ball2 shows a ball)", False)]


class DesignOptions(TypedDict, total=False):
    grid: Annotated[int, Option("N", "S, the cells along each side", 7)]
    boxes: Annotated[int, Option("N", "B, the boxes in each cell", 2)]
    backbone_weights: Annotated[str | None, Option("SOURCE", "a ResNet-18's file or hub repository")]


class ScheduleOptions(TypedDict, total=False):
    epochs: Annotated[int, Option("N", "passes over the views", 15)]
    batch_size: Annotated[int, Option("N", "views in each step", 32)]
    views: Annotated[int, Option("N", "augmented images drawn from the dataset", 2400)]
    seed: Annotated[int, Option("N", "for the views, their order and the first weights", 0)]


class DetectorTrainArguments(_DetectorData, DesignOptions, ScheduleOptions, total=False):
    out: Annotated[Path, Option("FILE", "the safetensors checkpoint", required=True)]


class DetectorScoreArguments(_DetectorData, total=False):
    detector: Annotated[str, Option("SPEC", "such as yolo,weights=FILE", required=True)]
    every: Annotated[int, Option("N", "score one frame in this many", 1)]
