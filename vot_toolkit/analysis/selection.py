"""Which trackers to score, and which of their run sets."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..datasets import Dataset
from ..errors import InputError, listing, unknown
from ..protocols import PROTOCOLS, Protocol
from ..regions import Kind, Trajectory, box_overlap
from ..results import RunSet, find_results
from .conventions import CONVENTIONS
from .provenance import differing_settings, disagreement, first_record, made_under, rate_of

_LOST_FRAMES = 10
"""A run that is off the target for more frames, and marks no failure, was not restarted."""
_RESET = next(row for row in PROTOCOLS.values() if row.resets)
_ANCHORS = next(row for row in PROTOCOLS.values() if row.anchored)
ONE_PASS = next(row for row in PROTOCOLS.values() if row.single_pass and not row.confidences)
"""The protocol of runs that go once through a sequence, where nothing names another."""


class Mode(NamedTuple):
    """The way in which runs were made."""

    realtime: bool
    protocol: Protocol

    def __str__(self) -> str:
        return f"real-time {self.protocol.name}" if self.realtime else self.protocol.name

    def served_by(self, other: "Mode") -> bool:
        """Protocols of a single pass differ only in their scores, so their runs serve each other."""
        alike = self.protocol.single_pass and other.protocol.single_pass
        return self == other or (self.realtime == other.realtime and alike)

    def among(self, held: "dict[Mode, RunSet]") -> RunSet | None:
        """The runs of this mode or else of one that serves it."""
        return held.get(self) or next((one for mode, one in held.items() if self.served_by(mode)), None)


@dataclass
class Selection:
    protocol: str
    realtime: bool
    run_sets: dict[str, RunSet] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    convention: str | None = None
    """The convention that the runs were made under, if they agree on one and no preset overrules it."""
    rate: str | None = None
    """The frame rate of real-time runs, in words, if their records state it."""


def select(
    results: Path, dataset: Dataset, trackers: Iterable[str], protocol: str | None, realtime: bool
) -> Selection:
    """Choose the runs to score. Without a `protocol`, those that the files hold; of several, reset."""
    if protocol and protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, [*PROTOCOLS, "realtime"])
    found = find_results(results, dataset)
    names = [name for tracker in trackers for name in found.named(tracker)]
    asked, expected = PROTOCOLS.get(protocol or ""), PROTOCOLS.get(protocol or dataset.protocol or "")
    modes = {
        one: Mode(one.realtime, protocol_of(one, dataset, expected))
        for name in names or found.trackers
        for one in found.trackers[name]
    }
    held = {name: {modes[one]: one for one in found.trackers[name]} for name in names or found.trackers}
    mode = _choose_mode(held, asked, expected, realtime, results)
    selection = Selection(mode.protocol.name, mode.realtime)
    if not names:
        selection.problems += found.unscored.values()
        selection.notes += found.notes
    if mode.protocol == ONE_PASS != asked and expected in (None, _RESET):
        selection.notes.append("These are one-pass results. A, R and EAO need a reset run.")
    for name, own in held.items():
        if run_set := mode.among(own):
            selection.run_sets[name] = run_set
            selection.notes += [
                f"{one.place} holds {mode} runs too, and is passed over for {run_set.place}."
                for one in found.trackers[name]
                if one is not run_set and modes[one] == modes[run_set]
            ]
        else:
            selection.problems.append(f"{name} has no {mode} runs, only {listing(own)} runs.")
    _compare_settings(selection, dataset)
    return selection


def _choose_mode(
    held: dict[str, dict[Mode, RunSet]],
    asked: Protocol | None,
    expected: Protocol | None,
    realtime: bool,
    results: Path,
) -> Mode:
    order = list(PROTOCOLS.values())
    modes = sorted({mode for own in held.values() for mode in own}, key=lambda m: (m[0], order.index(m[1])))
    realtime = realtime or all(mode.realtime for mode in modes)
    on_hand = [mode for mode in modes if mode.realtime == realtime]
    if expected and (asked or Mode(realtime, _RESET) not in on_hand):
        wanted = Mode(realtime, expected)
        # Where a record names another protocol than the benchmark's, the user chose it.
        free = [mode for own in held.values() for mode, one in own.items() if asked or not one.records]
        if wanted in on_hand or any(map(wanted.served_by, free)):
            return wanted
    if on_hand and not asked:
        return on_hand[0]
    if asked == _RESET and Mode(realtime, ONE_PASS) in on_hand:
        return Mode(realtime, ONE_PASS)
    lacking = Mode(realtime, asked) if asked else "real-time"
    raise InputError(f"{results} holds no {lacking} runs, only {listing(modes)} runs.")


def _compare_settings(selection: Selection, dataset: Dataset) -> None:
    """Take the rate and the convention from the records. Different rates are refused, the rest is noted."""
    records = {
        name: record for name, one in selection.run_sets.items() if (record := first_record(one, dataset))
    }
    rates = {name: rate_of(record) for name, record in records.items()}
    if groups := disagreement(rates):
        raise InputError(
            f"Runs at different real-time rates cannot be ranked together: {groups}. Evaluate them at one "
            "rate, or choose those of one rate with --tracker."
        )
    selection.rate = next(filter(None, rates.values()), None)
    if selection.rate and (unrecorded := [name for name in selection.run_sets if name not in records]):
        selection.notes.append(
            f"The real-time rate of {listing(unrecorded)} is not recorded, and may differ."
        )
    selection.notes += differing_settings(records, dataset)
    conventions = {made_under(one) for one in records.values() if one.protocol["name"] == selection.protocol}
    conventions &= {name for name, one in CONVENTIONS.items() if selection.protocol in one.protocols}
    selection.convention = conventions.pop() if len(conventions) == 1 else None
    preset = dataset.preset
    if (
        not preset
        or preset.protocol != selection.protocol
        or selection.convention in (None, preset.convention)
    ):
        return
    made = f"The runs were made under the convention {selection.convention}"
    if dataset.preset_asked:
        selection.notes.append(f"{made}, but --preset makes {preset.convention} the default.")
        selection.convention = None
    else:
        selection.notes.append(
            f"{made}, so that is the default. That of {preset.title} is {preset.convention}."
        )


def protocol_of(run_set: RunSet, dataset: Dataset, expected: Protocol | None = None) -> Protocol:
    """The protocol that made a set of runs. `expected` decides where the files do not."""
    if run_set.anchors:
        return _ANCHORS
    if record := first_record(run_set, dataset):
        return PROTOCOLS[record.protocol["name"]]
    rows = [row for row in PROTOCOLS.values() if row.experiment(run_set.realtime) == run_set.experiment]
    if expected and expected.single_pass and expected in rows:
        return expected
    if rows and _RESET not in rows:
        return rows[0]
    # One-pass runs are often saved under baseline/ too. Scored as reset runs, they would seem never to fail.
    for sequence in dataset:
        for file in run_set.runs.get(sequence.name, ()):
            if file.video:
                return ONE_PASS
            with suppress(InputError):  # it is reported when the file is scored
                regions = file.content(sequence, {})
                if not isinstance(regions, Trajectory):
                    return ONE_PASS
                if (regions.kinds == Kind.FAILURE).any():
                    return _RESET
                if len(regions) == len(sequence):
                    off = box_overlap(regions.boxes, sequence.truth.boxes) == 0
                    lost = off & (regions.kinds > Kind.FAILURE) & sequence.visible
                    if not (regions.kinds == Kind.START).any() or lost.sum() > _LOST_FRAMES:
                        return ONE_PASS
    return _RESET if expected == _RESET or (rows and not (expected and expected.single_pass)) else ONE_PASS
