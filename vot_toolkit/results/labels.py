"""Making trackers of the run sets in a results folder: merging numbered runs, and naming each tracker."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote

from ..datasets import PRESETS, Dataset, loose
from ..errors import listing
from ..protocols import EXPERIMENT_NAMES, PROTOCOLS
from .archives import is_zip
from .folders import RunSet, names_benchmark

Key = tuple[str, ...]
"""The folders that lead from the results folder to a tracker's runs."""

_CONTAINER = re.compile(
    r"(tracking[-_ ]?|raw[-_ ]?)?results?([-_].*)?|outputs?|ope|test|annotations|480p", re.I
)
_RUN_FOLDER = re.compile(r"(?:(.+)_)?(\d{3})")
_ENDING = re.compile(r"(?<=.)_tracking_results?$")


def dataset_names(dataset: Dataset) -> set[str]:
    """The loose names that a folder of this dataset's results may have."""
    preset = dataset.preset
    names = [dataset.name, dataset.path.stem, *((preset.name, preset.pytracking) if preset else ())]
    return set(map(loose, names)) - {""}


def folders_of(path: str) -> Key:
    """The names along a path, without a zip's ending, and once where a zip holds a folder of its name."""
    parts: list[str] = []
    after_zip = False
    for part in filter(None, path.split("/")):
        if not (after_zip and unquote(part) == parts[-1]):
            parts.append(unquote(part[:-4] if is_zip(part) else part))
        after_zip = is_zip(part)
    return tuple(parts)


def name_trackers(run_sets: list[RunSet], root: Path, dataset: Dataset) -> dict[str, list[RunSet]]:
    """Each tracker's run sets, by the shortest name that tells it from the others."""
    own = dataset_names(dataset)

    def telling(parts: Key) -> Key:
        return tuple(part for part in parts if not _CONTAINER.fullmatch(part) and loose(part) not in own)

    above = folders_of(root.as_posix())
    affixes = Counter(folder for folder, _ in {(one.folder, one.affix) for one in run_sets})
    by_key: dict[Key, list[RunSet]] = defaultdict(list)
    for one in run_sets:
        key = folders_of(one.folder)
        if one.records and (root / one.folder).is_dir():  # a label of ours may end in .zip
            key = tuple(map(unquote, one.folder.split("/")[:-1]))
        key = key[:-1] if one.experiment else key
        if one.affix and not names_benchmark(one.affix) and loose(one.affix) not in own:
            named = telling(key) if key else loose(above[-1]) in loose(one.affix)
            key += (one.affix.strip("-_. "),) if affixes[one.folder] > 1 or not named else ()
        by_key[key].append(one)
    labels = {}
    for key, (short, sets) in _merge_numbered(by_key).items():
        if sets[0].experiment or sets[0].records:  # the VOT layout has the tracker's name in one place
            short = short[-1:] or above[-2 if not sets[0].folder and sets[0].experiment else -1 :][:1]
        else:
            short = telling(short)[-2:] or short[-1:] or above[-1:]
        labels[key] = "/".join(short) if sets[0].records else _ENDING.sub("", "/".join(short)), sets
    counts = Counter(label for label, _ in labels.values())
    trackers: dict[str, list[RunSet]] = {}
    for key, (label, sets) in labels.items():
        label = "/".join(key) if counts[label] > 1 and key else label
        trackers[label if label not in trackers else sets[0].folder or "."] = sets
    return dict(sorted(trackers.items()))


def mark_experiments(run_sets: list[RunSet], root: Path) -> None:
    """Tell the VOT layout's experiments from trackers and parameter files that are called "baseline"."""

    def name(one: RunSet) -> str:
        return (folders_of(one.folder) or folders_of(root.name))[-1]

    aliases = {row.experiment: PROTOCOLS[row.protocol].folder for row in PRESETS.values() if row.experiment}
    known = EXPERIMENT_NAMES | set(aliases)
    at_top = [one for one in run_sets if one.folder.count("/") <= 1]
    one_tracker = len(at_top) == len(run_sets) and all(name(one) in known for one in at_top)
    for one in run_sets:
        numbered = one.nested or all(re.search(r"_\d{3,8}\.", runs[0].name) for runs in one.runs.values())
        if name(one) in known and numbered and (one_tracker or one.records or one.folder.count("/") > 1):
            one.experiment = aliases.get(name(one), name(one))


def _merge_numbered(by_key: dict[Key, list[RunSet]]) -> dict[Key, tuple[Key, list[RunSet]]]:
    """Make `big_000`, `big_001` and so on repetitions of `big`. Each tracker comes with its shortened key.

    The numbers must count up from 000, or from 001, so `vit_256` and `vit_384` stay two trackers.
    """
    series: dict[tuple[Key, str, Key], dict[int, Key]] = defaultdict(dict)
    for key, sets in by_key.items():
        places = [(index, match) for index, part in enumerate(key) if (match := _RUN_FOLDER.fullmatch(part))]
        if places and len(sets) == 1 and not (sets[0].records or sets[0].experiment):
            index, match = places[-1]
            series[key[:index], match[1] or "", key[index + 1 :]][int(match[2])] = key
    trackers = {key: (key, sets) for key, sets in by_key.items()}
    for (before, stem, after), keys in series.items():
        first = min(keys)
        if first > (0 if stem and len(keys) == 1 else 1) or max(keys) - first >= len(keys):
            continue
        merged = _as_repetitions([trackers.pop(keys[number])[1][0] for number in sorted(keys)])
        key = (*before, stem, *after) if stem else (*before, *after)
        # Bare numbers follow the dataset's name: <tracker>/<dataset>/000.
        short = key if stem or len(before) < 2 else (*before[:-1], *after)
        trackers[keys[first] if key in trackers else key] = short, [merged]
    return trackers


def _as_repetitions(run_sets: list[RunSet]) -> RunSet:
    first = run_sets[0]
    if len(run_sets) == 1:
        return first
    merged = RunSet(first.root, first.folder, first.anchors, first.affix)
    merged.notes.append(f"{listing(one.place for one in run_sets)} are scored as its repetitions.")
    for name in dict.fromkeys(name for one in run_sets for name in one.runs):
        if lacking := [one.place for one in run_sets if name not in one.runs]:
            merged.faults[name] = f"{name} is missing from {listing(lacking)}."
            continue
        files = [file for one in run_sets for file in one.runs[name]]
        merged.runs[name] = [
            file._replace(number=number, time_column=file.number - 1) for number, file in enumerate(files, 1)
        ]
    for one in run_sets:
        merged.faults |= one.faults
    return merged
