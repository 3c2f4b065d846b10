"""The filmstrip of the marked frames, and the `render` command that makes the same one."""

import shlex
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ..arguments import declarations, only, split_names
from ..errors import InputError
from ..options import RenderArguments, SelectionOptions, TrackerStyleOptions
from ..visuals import render
from .catalogue import Catalogue

FILE_NAME = "filmstrip.pdf"


class Mark(msgspec.Struct):
    sequence: str
    frame: Annotated[int, msgspec.Meta(ge=0)]
    run: int | None = None
    """A repetition or an anchor, if the sequence has several."""


class Order(msgspec.Struct, rename="camel"):
    """What the page asks for."""

    marks: list[Mark]
    trackers: list[str]
    all_targets: bool = False
    zoom: bool = False
    columns: Annotated[int, msgspec.Meta(ge=1, le=2)] = 2


def draw(catalogue: Catalogue, order: Order) -> bytes:
    arguments = _arguments(catalogue, order)
    with tempfile.TemporaryDirectory() as folder:
        arguments.update(dataset=catalogue.inputs.dataset, out=Path(folder, FILE_NAME))
        return render(**arguments).read_bytes()


def command(catalogue: Catalogue, order: Order) -> str:
    words, declared = ["vot-run", "render"], declarations(RenderArguments)
    for keyword, value in _arguments(catalogue, order).items():
        option = declared[keyword].option
        flag = "--" + (option.flag or keyword).replace("_", "-")
        if value and value != option.default:
            words += [flag] if value is True else _uses(flag, value)
    return shlex.join(words)


def _uses(flag: str, value: Any) -> Iterable[str]:
    if isinstance(value, Mapping):
        value = [f"{name}={text}" for name, text in value.items()]
    for text in map(str, value if isinstance(value, list) else [value]):
        yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def _arguments(catalogue: Catalogue, order: Order) -> dict[str, Any]:
    inputs, selection = catalogue.inputs, catalogue.selection
    if not (selection and order.trackers and order.marks):
        raise InputError("A filmstrip needs a marked frame, and a tracker that is switched on.")
    chosen = [catalogue.tracker(name) for name in order.trackers]
    marked = {catalogue.sequence(mark.sequence).name for mark in order.marks}
    # If none is sound, `render` says what is wrong with each.
    trackers = [one.name for one in [one for one in chosen if marked.isdisjoint(one.faults)] or chosen]
    colours = inputs.options["colours"]
    if not all(tracker.complete for tracker in catalogue.trackers.values()):
        # `render` deals the colours among the trackers that have the sequence, which may be fewer.
        colours = {name: catalogue.appearances[name].colour for name in trackers}
    return {
        "dataset": inputs.location,
        "results": inputs.results,
        **only(SelectionOptions, inputs.options),
        "protocol": selection.protocol,
        "realtime": selection.realtime,
        "trackers": trackers,
        **only(TrackerStyleOptions, inputs.options),
        "highlight": split_names(inputs.options["highlight"]),
        "colours": colours,
        "sequence": _rows(catalogue, order),
        "zoom": order.zoom,
        "columns": order.columns,
        "out": FILE_NAME,
    }


def _rows(catalogue: Catalogue, order: Order) -> list[str]:
    """The marks as NAME:FRAMES@RUN. A video's name stands for all its targets, so all must be selected."""
    rows: dict[tuple[str, int | None], set[int]] = {}
    for mark in order.marks:
        sequence = catalogue.sequence(mark.sequence)
        video = catalogue.video(sequence)
        whole = order.all_targets and len(video.targets) > 1 and video in catalogue.dataset.all_videos
        name, first = (video.name, sequence.first) if whole else (sequence.name, 0)
        rows.setdefault((name, mark.run), set()).add(first + mark.frame)
    return [
        f"{name}:{','.join(map(str, sorted(frames)))}" + ("" if run is None else f"@{run}")
        for (name, run), frames in rows.items()
    ]
