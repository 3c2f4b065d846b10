"""From a path to a dataset: reading its sequences, and recognising a benchmark."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..arguments import PathLike, split_names
from ..errors import listing, lookup, refuse
from .dataset import Dataset
from .presets import PRESETS, Preset, loose, nearest_benchmark
from .searching import read_sequences
from .sequence import Sequence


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
    dataset, problems = (path, []) if isinstance(path, Dataset) else read_dataset(path, preset, workers)
    if problems:  # frames are otherwise counted only before a run
        refuse(problems + [fault for s in dataset if s.frames is not None and (fault := s.frame_problem())])
    if preset:
        row = lookup("preset", loose(preset), PRESETS)
        dataset = replace(dataset, preset=row, notes=(), protocol=row.protocol)
    names = split_names(sequences)
    return dataset.select(names) if names else dataset


def read_dataset(path: PathLike, preset: str | None = None, workers: int = 1) -> tuple[Dataset, list[str]]:
    """The sequences that can be read, and what is wrong with the others. `preset` only guides the search."""
    location = Path(os.path.abspath(Path(path).expanduser()))
    found, problems = read_sequences(location, loose(preset or ""), workers)
    dataset = Dataset.of_videos(location, found)
    known, notes = _recognise(list(dataset), dataset.all_lengths)
    return replace(dataset, preset=known, notes=notes, protocol=known.protocol if known else None), problems


def _recognise(found: list[Sequence], lengths: dict[str, int]) -> tuple[Preset | None, tuple[str, ...]]:
    stated = {sequence.benchmark for sequence in found}
    implied = PRESETS.get(stated.pop()) if len(stated) == 1 else None
    preset, shared = (implied, len(found)) if implied else nearest_benchmark(lengths)
    if shared == len(found) and preset.count in (0, shared):
        return preset, ()
    if not implied and found and all(sequence.stated_anchors is not None for sequence in found):
        choices = listing(name for name, known in PRESETS.items() if known.protocol == "anchors")
        return None, (
            f"This dataset has anchors. If it is from VOT, --preset applies its settings: {choices}.",
        )
    if shared and (shared == len(found) or 2 * shared > preset.count):
        others = f" and {len(found) - shared} others" if len(found) > shared else ""
        return None, (
            f"This dataset has {shared} of {preset.title}'s {preset.count} sequences{others}, so it is not "
            f"taken for that benchmark. --preset {preset.name} applies its settings.",
        )
    return None, ()
