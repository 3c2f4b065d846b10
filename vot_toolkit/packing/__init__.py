"""The archives that the benchmarks' servers take."""

import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..arguments import PathLike, readable
from ..datasets import Dataset
from ..errors import InputError, listing, lookup
from ..results import find_results, folder_name
from ..workspace import open_inputs
from .formats import FORMATS
from .submission import IncompleteError, Submission

__all__ = ["Archive", "IncompleteError", "pack"]


class Archive(NamedTuple):
    path: Path
    format: str
    notes: list[str]
    """What the server may still miss."""


def pack(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    tracker: str | None = None,
    *,
    format: str | None = None,
    identifier: str | None = None,
    preset: str | None = None,
    sequences: Iterable[str] | str | None = None,
    out: PathLike | None = None,
) -> Archive:
    """Zip one tracker's results for a server, in the benchmark's own format or else in "vot".

    `identifier` is the tracker's name on VOT's server. `out` is the file or its folder. Incomplete results
    raise an `InputError`, and nothing is written.
    """
    data, folder = open_inputs(dataset, results, preset, sequences=sequences)
    format = format or (data.preset.name if data.preset and data.preset.name in FORMATS else "vot")
    list_files = lookup("format", format, FORMATS)
    found = find_results(folder, data)
    name, *others = found.named(tracker) if tracker else found.trackers
    if others:
        choice = listing([name, *others], 20)
        raise InputError(f"An archive holds one tracker. Choose it with --tracker: {choice}.")
    submission = Submission(name, identifier or name, data, found.trackers[name])
    path = Path(os.path.abspath(Path(out or "").expanduser()))
    if path.suffix.lower() != ".zip":
        path /= folder_name(f"{name}-{data.name}.zip")
    _write(path, list_files(submission))
    return Archive(path, format, list(dict.fromkeys(submission.notes)))


def _write(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{os.getpid()}.part")
    try:
        with zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files:
                archive.writestr(readable(name), data)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
