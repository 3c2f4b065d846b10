"""From datasets as users list them, in a call or an experiment file, to named benchmarks."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from .analysis.study import benchmark_name
from .arguments import split_names
from .datasets import Dataset, list_names, loose
from .errors import InputError, listing, refuse
from .results import folder_name, home_folder
from .results.store import dataset_folder, holds_runs_on
from .validation import checked_struct
from .workspace import open_dataset

MAX_DATASETS = 100
NO_DATASET = "Give a dataset: --dataset PATH, or an experiment file that names one."


class DatasetEntry(Struct, kw_only=True):
    """The keys that describe one of several datasets. Those left out come from the common options."""

    path: Any
    name: str | None = None
    results: Any = None
    preset: str | None = None
    sequences: Any = None
    protocol: str | list[str] | None = None
    convention: str | None = None
    trackers: str | list[str] | None = None
    """The names of the only trackers to run or score on it."""


@dataclass
class Benchmark:
    """One dataset of a job, with the place of its results and its own choices."""

    name: str
    dataset: Dataset
    results: Path
    protocols: list[str]
    convention: str | None
    trackers: list[str]


def dataset_entry(dataset: Any) -> DatasetEntry:
    entry = (
        checked_struct(dataset, DatasetEntry, "dataset key")
        if isinstance(dataset, Mapping)
        else DatasetEntry(path=dataset)
    )
    if not isinstance(entry.path, str | os.PathLike | Dataset):
        raise InputError(f"A dataset must be a path, but this is {entry.path!r:.80}.")
    return entry


def open_benchmarks(options: Mapping[str, Any], running: bool, workers: int = 1) -> list[Benchmark]:
    """Read the one or several datasets of these options. The faults of them all are raised together."""
    entries, datasets, problems = _entries(options), [], []
    for entry in entries:
        try:
            dataset, entry.results = open_dataset(
                entry.path, entry.results, entry.preset, sequences=entry.sequences, workers=workers
            )
            datasets.append(dataset)
        except InputError as error:
            if len(entries) == 1:
                raise
            problems.append(str(error))
    refuse(problems)
    names = _names(entries, datasets)
    return [
        Benchmark(name, dataset, folder, split_names(e.protocol), e.convention, split_names(e.trackers))
        for name, dataset, folder, e in zip(names, datasets, _results(entries, datasets, running), entries)
    ]


def choose_benchmark(benchmarks: list[Benchmark], wanted: str | None) -> Benchmark:
    """The one of this name or path. A single benchmark need not be named."""
    found = benchmarks
    if wanted is not None:
        found = [one for one in benchmarks if loose(one.name) == loose(wanted)]
        found = found or [one for one in benchmarks if one.dataset.path.resolve() == Path(wanted).resolve()]
    if len(found) != 1:
        names = listing(one.name for one in benchmarks)
        raise InputError(f"Choose one of the file's datasets with --dataset: {names}.")
    return found[0]


def _entries(options: Mapping[str, Any]) -> list[DatasetEntry]:
    datasets = options["dataset"] if isinstance(options["dataset"], list | tuple) else [options["dataset"]]
    if options["dataset"] is None or not datasets:
        raise InputError(NO_DATASET)
    if len(datasets) > MAX_DATASETS:
        raise InputError(f"These are {len(datasets)} datasets, and the limit is {MAX_DATASETS}.")
    results = options["results"]
    folders = results if isinstance(results, list | tuple) else [results] * len(datasets)
    if len(folders) != len(datasets):
        raise InputError(f"Give one results folder, or one for each of the {len(datasets)} datasets.")
    common = {key: options[key] for key in ("preset", "sequences", "protocol", "convention")}
    return [
        structs.replace(
            entry, **{k: v for k, v in (common | {"results": folder}).items() if getattr(entry, k) is None}
        )
        for entry, folder in zip(map(dataset_entry, datasets), folders)
    ]


def _names(entries: list[DatasetEntry], datasets: list[Dataset]) -> list[str]:
    """The benchmarks' names. Those that would be alike get their protocol, or else their folder's name."""
    names = [entry.name or benchmark_name(dataset) for entry, dataset in zip(entries, datasets)]
    labels = [" ".join(split_names(entry.protocol)) for entry in entries]
    names = _told_apart(names, labels, "{} ({})")
    names = _told_apart(names, list(map(_folder_labels(datasets).get, datasets)), "{}-{}")
    uses = Counter(name.casefold() for name in names)
    if twice := [name for name in names if uses[name.casefold()] > 1]:
        raise InputError(f"Two datasets are {twice[0]}. Give it once, or name each in an experiment file.")
    return names


def _told_apart(names: list[str], labels: list[Any], form: str) -> list[str]:
    """Add its label to each name that also occurs with another label."""
    return [
        form.format(name, label)
        if label and any(n == name and x != label for n, x in zip(names, labels))
        else name
        for name, label in zip(names, labels)
    ]


def _folder_labels(datasets: list[Dataset]) -> dict[Dataset, str]:
    """For a dataset named like another, the last part of its path in which the two differ."""
    labels = {}
    for one in datasets:
        others = [
            other.path.parts[::-1] for other in datasets if other.name == one.name and other.path != one.path
        ]
        parts = enumerate(one.path.parts[::-1] if others else ())
        labels[one] = next(
            (part for i, part in parts if all(path[i : i + 1] != (part,) for path in others)), ""
        )
    return labels


def _results(entries: list[DatasetEntry], datasets: list[Dataset], running: bool) -> list[Path]:
    """Each dataset's results folder. Benchmarks share sequence names, so their runs are kept apart."""
    given = [entry.results and home_folder(entry.results, "results", "") for entry in entries]
    labels, defaults, folders = _folder_labels(datasets), dict[Path, str](), []
    for folder, dataset in zip(given, datasets):
        if not folder:
            if dataset.path not in defaults:
                defaults[dataset.path] = dataset_folder(dataset, taken=defaults.values())
            folder = home_folder(None, "results", defaults[dataset.path])
        elif any(one == folder and other.path != dataset.path for one, other in zip(given, datasets)):
            folder = _part_of_shared(folder, dataset, labels[dataset], running)
        elif running and not holds_runs_on(folder, dataset):
            # One of several datasets may be evaluated alone later on, and must find its runs again.
            part = _part_of_shared(folder, dataset, "", running)
            folder = part if holds_runs_on(part, dataset) else folder
        folders.append(folder)
    return folders


def _part_of_shared(folder: Path, dataset: Dataset, label: str, running: bool) -> Path:
    """The dataset's subfolder. Without one, all of the folder is searched, and new runs make one."""
    own = folder_name(f"{dataset.name}-{label}" if label else dataset.name)
    held = {loose(name): name for name in list_names(folder)} if folder.is_dir() else {}
    for spelling in [own] if label else [own, dataset.path.stem]:
        if loose(spelling) in held:
            return folder / held[loose(spelling)]
    return folder / own if running else folder
