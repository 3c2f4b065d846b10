"""Annotated sequences, read in place from the layouts that benchmarks come in."""

from .dataset import Dataset
from .frames import list_names
from .loading import load_dataset
from .presets import PRESETS, Preset, loose
from .sequence import CHANNELS, Sequence, Target

__all__ = [
    "CHANNELS",
    "PRESETS",
    "Dataset",
    "Preset",
    "Sequence",
    "Target",
    "list_names",
    "load_dataset",
    "loose",
]
