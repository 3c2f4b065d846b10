"""From trackers as users list them, in a call or an experiment file, to one named spec for each variant."""

import glob
import itertools
import math
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from .errors import InputError, refuse
from .plugins import Spec
from .plugins.specs import PROGRAM_FLAGS, Program, split_command
from .plugins.trax.registry import read_registry
from .privacy import public_names
from .results import folder_name
from .validation import checked_struct

MAX_VARIANTS = 1000
MAX_LABEL_BYTES = 200


class TrackerEntry(Struct, kw_only=True):
    """The keys that describe one tracker under `trackers`."""

    use: Any = None
    trax: str | list[str | int | float] | None = None
    label: str | None = None
    params: dict[str, Any] | None = None
    grid: dict[str, Annotated[list[Any], Meta(min_length=1)] | str] | None = None
    python: Any = None
    interface: str | None = None
    env: dict[str, str | int | float] | None = None
    socket: bool | None = None
    restart: bool | None = None
    reusable: bool | None = None
    deterministic: bool | None = None


def tracker_specs(trackers: Any, folder: Path) -> list[Spec]:
    """Make the specs of one tracker, a list of them, or a mapping by label.

    Each tracker is a spec's text, a class or a `TrackerEntry`'s keys. Paths are relative to `folder`.
    """
    if isinstance(trackers, Mapping):
        specs = [
            spec for label, tracker in trackers.items() for spec in _variants(tracker, str(label), folder)
        ]
    else:
        listed = trackers if isinstance(trackers, list | tuple) else [trackers] if trackers else []
        specs = [spec for tracker in listed for spec in _variants(tracker, "", folder)]
    if len(specs) > MAX_VARIANTS:
        raise InputError(f"These are {len(specs)} trackers and variants, and the limit is {MAX_VARIANTS}.")
    if not specs:
        raise InputError("Give at least one tracker. vot-run list shows those that ship.")
    uses = Counter(spec.name for spec in specs)
    specs = [
        s if s.label or uses[s.name] == 1 else replace(s, label=_variant_label(s.name, s.params))
        for s in specs
    ]
    public = public_names({spec.name for spec in specs}, paths=True)  # a name is also a folder's
    specs = [s if public[s.name] == s.name else replace(s, label=public[s.name]) for s in specs]
    uses = Counter(spec.name.casefold() for spec in specs)  # some file systems ignore case
    refuse(
        [
            f"Several trackers are named '{name}'. Tell them apart with label=."
            for name in uses
            if uses[name] > 1
        ]
        + [
            f"The name '{spec.name[:40]}…' is too long for a folder. Give a shorter label."
            for spec in specs
            if len(folder_name(spec.name).encode(errors="replace")) > MAX_LABEL_BYTES
        ]
    )
    return specs


def _variants(tracker: Any, label: str, folder: Path) -> list[Spec]:
    if isinstance(tracker, str) and re.fullmatch(r"(?!trax:)[^,=]*\.ini", tracker) and not label:
        file = folder / os.path.expanduser(tracker)
        return [Spec.parse(f"{file}:{name}") for name in read_registry(file)]
    entry = (
        checked_struct(tracker, TrackerEntry, "tracker key")
        if isinstance(tracker, Mapping)
        else TrackerEntry(use=tracker)
    )
    spec = _spec(entry, label, folder)
    if not entry.grid:
        return [spec]
    grid = {key: _grid_values(key, values, folder) for key, values in entry.grid.items()}
    if (count := math.prod(map(len, grid.values()))) > MAX_VARIANTS:
        raise InputError(
            f"{spec.name}'s grid has {count} variants, and the limit is {MAX_VARIANTS}. Try vot-run tune."
        )
    variants = []
    for point in itertools.product(*grid.values()):
        values, labels = (dict(zip(grid, side)) for side in zip(*point))
        variants.append(replace(spec, params=spec.params | values, label=_variant_label(spec.name, labels)))
    return variants


def _grid_values(key: str, given: list[Any] | str, folder: Path) -> list[tuple[Any, Any]]:
    """Each value with its label. A pattern such as ckpt/*.pth stands for the paths that it matches."""
    if isinstance(given, str) and "*" not in given and "?" not in given:
        raise InputError(f"The grid's {key} must be a list, or a pattern such as ckpt/*.pth.")
    values: list[tuple[Any, Any]] = []
    for value in [given] if isinstance(given, str) else given:
        is_pattern = isinstance(value, str) and re.fullmatch(r"(?!.*://)(?=.*[*?])(?=.*(/|\.\w+$)).*", value)
        values += matching_files(value, folder) if is_pattern or value is given else [(value, value)]
    return values


def matching_files(pattern: str, folder: Path) -> list[tuple[str, str]]:
    """The paths in natural order, each with a label that stays the same when further files appear.

    The label is the part of the path that the wildcards cover, less the pattern's fixed ending.
    """
    pattern = os.path.normpath(os.path.expanduser(pattern))
    paths = list(itertools.islice(glob.iglob(pattern, root_dir=folder, recursive=True), MAX_VARIANTS + 1))
    if not paths:
        raise InputError(f"No file matches {pattern} in {folder}.")
    fixed = re.split(r"[*?]|\[.+?\]", pattern)
    start, ending = len(os.path.dirname(fixed[0] + "_")), fixed[-1]
    paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(30), path))
    return [(path, path[start:].removesuffix(ending).strip(os.sep).replace(os.sep, "-")) for path in paths]


def _spec(entry: TrackerEntry, label: str, folder: Path) -> Spec:
    if entry.trax is not None and entry.use is not None:
        raise InputError(f"{label or 'A tracker'} has both use and trax. Give one of them.")
    use = label if entry.use is None else entry.use
    if entry.trax is not None:
        words = entry.trax if isinstance(entry.trax, str) else list(map(str, entry.trax))
        spec = Spec(Program(split_command(words)), folder=folder)
    elif isinstance(use, str):
        spec = Spec.parse(use, folder)
    elif isinstance(use, Spec) or callable(use):
        spec = use if isinstance(use, Spec) else Spec(use, folder=folder)
    else:
        raise InputError(
            f"A tracker is a name, 'file.py:Class' or a class (not an instance), but this is {use!r:.80}."
        )
    if entry.env:
        if not isinstance(spec.use, Program):
            raise InputError(f"{label or spec.name}: only a TraX tracker takes env.")
        variables = spec.use.environment | {name: str(value) for name, value in entry.env.items()}
        spec = replace(spec, use=replace(spec.use, environment=variables))
    return spec.with_settings(
        label=entry.label or label or None,
        params=spec.params | (entry.params or {}),
        python=entry.python and str(entry.python),
        interface=entry.interface,
        **{flag: getattr(entry, flag) for flag in PROGRAM_FLAGS},
    )


def _variant_label(name: str, params: dict[str, Any]) -> str:
    return ",".join([name, *(f"{key}={value}".replace(" ", "") for key, value in params.items())])
