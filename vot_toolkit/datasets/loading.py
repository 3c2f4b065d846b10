"""From a path to a dataset."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ..arguments import PathLike, split_names
from ..errors import lookup, refuse
from .dataset import Dataset
from .presets import PRESETS, Preset, loose
from .recognition import apply_preset, recognise
from .searching import read_videos


def load_dataset(
    path: PathLike | Dataset,
    preset: str | None = None,
    sequences: Iterable[str | int] | int | None = None,
    workers: int = 1,
) -> Dataset:
    """Read a benchmark, a folder of sequences, one sequence, a pysot JSON file or bare annotation files.

    `preset` names the benchmark where it is not recognised, and `sequences` selects some by name.
    No frame is decoded. All faults in the annotations are raised together. `workers` is as for `score`.
    """
    names = split_names(sequences)
    if isinstance(path, Dataset):
        row = _row(preset)
        dataset = apply_preset(path, row) if row and row is not path.preset else path
    else:
        dataset, problems = read_dataset(path, preset, names, workers)
        if problems:  # frames are otherwise counted only before a run
            refuse(problems + [fault for s in dataset if s.channels and (fault := s.frame_problem())])
    dataset = replace(dataset, preset_asked=True) if preset else dataset
    return dataset.select(names) if names else dataset


def read_dataset(
    path: PathLike, preset: str | None = None, keep: Collection[str] = (), workers: int = 1
) -> tuple[Dataset, list[str]]:
    """Give the sequences that can be read, and what is wrong with the others. `recognise` explains `keep`."""
    location, row = Path(os.path.abspath(Path(path).expanduser())), _row(preset)
    videos, problems = read_videos(location, row.name if row else "", workers)
    return recognise(Dataset.of_videos(location, videos), row, keep), problems


def _row(preset: str | None) -> Preset | None:
    return lookup("preset", loose(preset), PRESETS) if preset else None
