"""Telling which benchmark a dataset is, and applying what that benchmark's row says of its data."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..errors import listing
from ..protocols import PROTOCOLS
from .dataset import Dataset
from .presets import PRESETS, Preset, loose
from .sequence import Sequence

_SAME_LENGTHS = 0.95
"""The share of a benchmark's sequences that must have their known length. Its copies differ in a few."""
_COMMON_LAYOUTS = ("otb", "split")
"""People keep their own data like this, so these layouts imply no protocol."""


def recognise(dataset: Dataset, asked: Preset | None = None, keep: Collection[str] = ()) -> Dataset:
    """Give the dataset its preset: the one asked for, else by its metadata, its sequences or its layout.

    A benchmark among other sequences is taken out of them, unless `keep` names one of the others.
    """
    stated = {sequence.benchmark for sequence in dataset}
    named = PRESETS.get(stated.pop()) if len(stated) == 1 else None
    if not asked and named and named.count in (0, len(dataset)):
        return apply_preset(dataset, named)
    rows = [asked] if asked else PRESETS.values()
    inside = {row: names for row in rows if (names := _whole_benchmark(dataset, row))}
    exact = [row for row, names in inside.items() if len(names) == len(dataset)]
    for row in exact[:1] or (inside if len(inside) == 1 else ()):
        others = dataset.all_lengths.keys() - inside[row]
        if others.isdisjoint(keep):
            return _take(dataset, row, inside[row])
    chosen = asked or (None if named else _by_layout(dataset))
    return apply_preset(dataset, chosen) if chosen else _unrecognised(dataset, named)


def apply_preset(dataset: Dataset, row: Preset) -> Dataset:
    """Give the dataset this preset, and keep its selection."""
    fitted = Dataset.of_videos(dataset.path, (_fitted(video, row) for video in dataset.all_videos))
    sequences = tuple(fitted[sequence.name] for sequence in dataset)
    return replace(fitted, sequences=sequences, preset=row, protocol=row.protocol)


def _fitted(video: Sequence, row: Preset) -> Sequence:
    targets = dict(video.targets)
    for key, target in targets.items():
        if row.one_truth and target.other_truths:
            targets[key] = replace(target, other_truths=())
        if row.empty_is_absent and target.absent is None:
            targets[key] = replace(target, absent=~target.truth.present)
    attributes = video.attributes
    if video.attribute_flags and len(video.attribute_flags) == len(row.attributes):
        attributes = tuple(name for name, flag in zip(row.attributes, video.attribute_flags) if flag)
    shown, evaluated = re.sub(row.clip_suffix, "", video.video), video.tags.get(row.scored_tag)
    return replace(video, targets=targets, attributes=attributes, evaluated=evaluated, video=shown)


def _whole_benchmark(dataset: Dataset, row: Preset) -> set[str]:
    """Give the names of the benchmark's sequences, if the dataset has them all."""
    known = _known_lengths().get(row.name, {})
    size = sum(map(len, known.values()))
    if len(dataset) < (size or row.count):
        return set()
    if not known:
        names = {name for name in dataset.all_lengths if row.names and re.fullmatch(row.names, name)}
        # A pattern that any name fits says nothing without the layout.
        return names if len(names) == row.count and not re.fullmatch(row.names, "_") else set()
    names = {name for name in dataset.all_lengths if loose(name) in known}
    if len(names) != size or len(_shared(dataset, row)) < _SAME_LENGTHS * size:
        return set()
    if size < row.count:  # only a sample of its sequences is known
        return set(dataset.all_lengths) if len(dataset) <= row.count else set()
    return names


def _take(dataset: Dataset, row: Preset, names: set[str]) -> Dataset:
    notes = []
    if others := len(dataset) - len(names):
        notes.append(
            f"This folder holds {row.title} and {others} other sequences, which are left out. "
            "Name them with --sequences to use them."
        )
        dataset = Dataset.of_videos(dataset.path, dataset.select(names).videos)
    return replace(apply_preset(dataset, row), notes=(*notes, *_length_notes(dataset, row)))


def _by_layout(dataset: Dataset) -> Preset | None:
    rows = [row for row in _laid_out_like(dataset) if _fits(dataset, row)]
    # LasHeR and RGBT234 have some names in common.
    return rows[0] if rows and sum(row.name in _known_lengths() for row in rows) < 2 else None


def _laid_out_like(dataset: Dataset) -> list[Preset]:
    layouts = {sequence.layout for sequence in dataset}
    if layouts == {"vots", "vot"}:  # a video with one target may have a plain groundtruth.txt
        layouts = {"vots"}
    return [row for row in PRESETS.values() if row.layout and {row.layout} == layouts]


def _fits(dataset: Dataset, row: Preset) -> bool:
    """Tell whether a dataset in the benchmark's layout is that benchmark, or a part of it."""
    if row.scored_tag and not all(row.scored_tag in sequence.tags for sequence in dataset):
        return False
    if row.names:
        few_enough = len(dataset) <= (row.count or len(dataset))
        return few_enough and all(re.fullmatch(row.names, sequence.name) for sequence in dataset)
    if known := _known_lengths().get(row.name):
        if row.layout in _COMMON_LAYOUTS:
            return len(_shared(dataset, row)) == len(dataset)
        return all(loose(sequence.name) in known for sequence in dataset)
    return row.count in (0, len(dataset))


def _unrecognised(dataset: Dataset, named: Preset | None) -> Dataset:
    """Add a note on the preset that may have been meant."""
    alike = (
        [named] if named else [row for row in _laid_out_like(dataset) if row.layout not in _COMMON_LAYOUTS]
    )
    counts = {PRESETS[name]: len(_shared(dataset, PRESETS[name])) for name in _known_lengths()}
    nearest = named or max(counts, key=counts.__getitem__)
    shared, note = len(dataset) if named else counts[nearest], None
    if not named and len(dataset) and all(sequence.stated_anchors is not None for sequence in dataset):
        choices = listing(name for name, row in PRESETS.items() if PROTOCOLS[row.protocol].anchored)
        note = f"This dataset has anchors. If it is from VOT, --preset applies its settings: {choices}."
    elif shared and (shared == len(dataset) or 2 * shared > nearest.count):
        others = f" and {len(dataset) - shared} others" if len(dataset) > shared else ""
        note = (
            f"This dataset has {shared} of {nearest.title}'s {nearest.count} sequences{others}, so it is not "
            f"taken for that benchmark. --preset {nearest.name} applies its settings."
        )
    elif alike:
        note = (
            f"This dataset is laid out like {' or '.join(row.title for row in alike)}, but is not recognised "
            f"by its sequences. --preset {' or '.join(row.name for row in alike)} applies those rules."
        )
    protocols = {row.protocol for row in alike}
    return replace(
        dataset, notes=(note,) if note else (), protocol=protocols.pop() if len(protocols) == 1 else None
    )


def _length_notes(dataset: Dataset, row: Preset) -> list[str]:
    known = _known_lengths().get(row.name, {})
    odd = [
        f"{name} ({length} frames, not {known[loose(name)][0]})"
        for name, length in dataset.all_lengths.items()
        if length not in known.get(loose(name), [length])
    ]
    return [f"These differ from {row.title} as its toolkit has it: {listing(odd, 3)}."] if odd else []


def _shared(dataset: Dataset, row: Preset) -> list[str]:
    """List the sequences that the benchmark also has, by name and length."""
    known = _known_lengths()[row.name]
    return [name for name, length in dataset.all_lengths.items() if length in known.get(loose(name), ())]


@cache
def _known_lengths() -> dict[str, dict[str, list[int]]]:
    """For each benchmark, the lengths of its sequences by their `loose` names, which two may share."""
    return json.loads(Path(__file__).with_name("benchmarks.json").read_bytes())
