"""Which trackers to score, and which of their experiments."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..datasets import Dataset
from ..errors import InputError, listing, lookup, unknown
from ..protocols import PROTOCOLS
from ..regions import Kind, box_overlap
from ..results import Experiment, find_results
from ..results.records import read_record

_ONE_PASS = ("one-pass", "long-term")
_LOST_FRAMES = 10


@dataclass
class Selection:
    protocol: str
    realtime: bool
    experiments: dict[str, Experiment] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def select(
    results: Path, dataset: Dataset, trackers: Iterable[str], protocol: str | None, realtime: bool
) -> Selection:
    """Without a `protocol`, the one that the files hold; among several, reset."""
    if protocol and protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, [*PROTOCOLS, "realtime"])
    found = find_results(results, dataset)
    found = {name: lookup("tracker in these results", name, found) for name in trackers} or found
    held = {
        name: {
            (experiment.realtime, protocol_of(experiment, dataset)): experiment for experiment in experiments
        }
        for name, experiments in found.items()
    }
    kinds = sorted(
        {kind for own in held.values() for kind in own}, key=lambda k: (k[0], list(PROTOCOLS).index(k[1]))
    )
    realtime = realtime or all(kind[0] for kind in kinds)
    on_hand = [held_protocol for held_realtime, held_protocol in kinds if held_realtime == realtime]
    preferred = protocol or (dataset.preset.protocol if dataset.preset and "reset" not in on_hand else None)
    if preferred and (preferred in on_hand or (preferred in _ONE_PASS and set(_ONE_PASS) & set(on_hand))):
        selection = Selection(preferred, realtime)
    elif on_hand and (not protocol or (protocol == "reset" and "one-pass" in on_hand)):
        selection = Selection("one-pass" if protocol else on_hand[0], realtime)
    else:
        raise InputError(f"{results} holds no {_name(realtime, protocol or '')} runs, only {_names(kinds)}.")
    if selection.protocol == "one-pass" and protocol != "one-pass" and preferred in (None, "reset"):
        selection.notes.append("These are one-pass results. A, R and EAO need a reset run.")
    usable = [selection.protocol, *(_ONE_PASS if selection.protocol in _ONE_PASS else ())]
    for name, own in held.items():
        if experiment := next((own[realtime, p] for p in usable if (realtime, p) in own), None):
            selection.experiments[name] = experiment
        else:
            selection.problems.append(
                f"{name} has no {_name(realtime, selection.protocol)} runs, only {_names(own)}."
            )
    return selection


def protocol_of(experiment: Experiment, dataset: Dataset) -> str:
    if experiment.anchors:
        return "anchors"
    for paths in experiment.records.values():
        if record := read_record(paths[0]):
            return record.protocol["name"]
    if experiment.name.endswith(("longterm", "unsupervised")):
        return "long-term" if experiment.name.endswith("longterm") else "one-pass"
    # One-pass runs are often saved under baseline/ too. Scored as reset runs, they would seem never to fail.
    for sequence in dataset:
        for file in experiment.runs.get(sequence.name, ()):
            with suppress(InputError):  # reported when the file is scored
                regions = file.regions(sequence)
                if (regions.kinds == Kind.FAILURE).any():
                    return "reset"
                lost = (box_overlap(regions.boxes, sequence.truth.boxes) == 0) & (
                    regions.kinds > Kind.FAILURE
                )
                if not (regions.kinds == Kind.START).any() or (lost & sequence.visible).sum() > _LOST_FRAMES:
                    return "one-pass"
    return (
        "reset" if experiment.name or (dataset.preset and dataset.preset.protocol == "reset") else "one-pass"
    )


def _name(realtime: bool, protocol: str) -> str:
    return f"{'real-time ' * realtime}{protocol}".strip()


def _names(kinds: Iterable[tuple[bool, str]]) -> str:
    return listing(_name(*kind) for kind in kinds) + " runs"
