"""The commands `mot`, `detector train` and `detector score`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypedDict

from ..arguments import Option, only
from ..errors import InputError
from ..options import (
    DesignOptions,
    DetectorScoreArguments,
    DetectorTrainArguments,
    MotArguments,
    ScheduleOptions,
)
from .output import with_folder
from .parser import Command, CommandGroup


class _Exports(TypedDict, total=False):
    json: Annotated[str | None, Option("FILE", "write the scores and curves; - for standard output")]
    plot: Annotated[Path | None, Option("FILE", "draw the curves (.png, .pdf or .svg)")]


def _progress(steps: list[Any], description: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(steps, description, console=Console(stderr=True))


def _mot(out: Path, **arguments: Any) -> int:
    from vot_trackers.sort.mot import track_file

    print(f"{track_file(out=out, **arguments)} tracks written to {out}")
    return 0


def _train(
    dataset: Path, out: Path, sequences: Iterable[str] = (), per_class: bool = False, **options: Any
) -> int:
    from vot_trackers.detectors.yolo.training import Design, Schedule, train_yolo

    design, schedule = Design(**only(DesignOptions, options)), Schedule(**only(ScheduleOptions, options))
    losses = train_yolo(dataset, out, design, schedule, sequences, per_class, _progress)
    print(f"Loss {losses[0]:.3f} in the first epoch, {losses[-1]:.3f} in the last. Checkpoint: {out}")
    return 0


def _score(json: str | None = None, plot: Path | None = None, **arguments: Any) -> int:
    from dataclasses import asdict
    from json import dumps

    from vot_trackers.detectors.scoring import score_detector

    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"Cannot draw to {plot}. Name a .png, .pdf or .svg file.")
    scores = score_detector(**arguments, progress=_progress)
    print(dumps(asdict(scores)) if json == "-" else scores)
    if json and json != "-":
        with_folder(json).write_text(dumps(asdict(scores)), encoding="utf-8")
    if plot:
        scores.plot(plot)
    return 0


COMMANDS = {
    "mot": Command("track every object in a file of detections with SORT", _mot, (MotArguments,)),
    "detector": CommandGroup(
        "train the yolo detector, or score any detector",
        {
            "train": Command("train the yolo detector on a dataset", _train, (DetectorTrainArguments,)),
            "score": Command(
                "measure a detector's precision-recall curve, AP, mAP and ROC AUC",
                _score,
                (DetectorScoreArguments, _Exports),
            ),
        },
    ),
}
