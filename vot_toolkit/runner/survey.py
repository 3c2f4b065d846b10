"""Comparing what is stored with what is asked for."""

from collections import Counter
from dataclasses import dataclass, field

import msgspec

from ..datasets import Dataset
from ..plugins import Spec
from ..plugins.livecode import describe
from ..plugins.sources import source_digest
from ..results import Slot, Store
from ..results.records import digest
from ..tracking import Settings
from .plan import Series


@dataclass
class Survey:
    """The state of one tracker's results."""

    tracker: Spec
    series: list[Series] = field(default_factory=list)
    stale: list[Slot] = field(default_factory=list)
    """To be moved aside before anything is run."""
    reasons: Counter[str] = field(default_factory=Counter)
    """How many results are stale for each reason."""
    foreign: int = 0
    """Sequences that keep another toolkit's results."""

    @property
    def runs_left(self) -> int:
        return sum(len(series.remaining()) for series in self.series)


def survey(
    store: Store,
    tracker: Spec,
    dataset: Dataset,
    settings: Settings,
    repetitions: int,
    seed: int,
    force: bool,
) -> Survey:
    found = Survey(tracker)
    common = {
        "parameters": digest(repr(describe(sorted(tracker.params.items()))[0]).encode()),
        "source": digest(f"{tracker.origin.rpartition(':')[2]} {source_digest(tracker)}".encode()),
        "protocol settings": digest(msgspec.json.encode(settings)),
        "seed": str(seed),
    }
    selected = {sequence.name: sequence for sequence in dataset}
    # Unselected sequences are looked at too, or a later score would mix two versions of the tracker.
    for name in dataset.whole:
        sequence, slots = selected.get(name), store.slots(tracker.name, name)
        fingerprint = common | ({"annotations": sequence.digest} if sequence else {})
        forced = force and sequence is not None
        if not forced and any(slot.foreign for slot in slots.values()):
            found.foreign += sequence is not None
            continue
        done = {}
        for number, slot in slots.items():
            record = slot.record()
            changed = [
                key for key in fingerprint if record and record.fingerprint.get(key) != fingerprint[key]
            ]
            if record and not changed and not forced and (sequence is None or slot.intact(record)):
                done[number] = record
                continue
            found.stale.append(slot)
            if slot.has_result:
                reason = f"{' and '.join(changed)} changed" if changed else "forced" if forced else "damaged"
                found.reasons[reason] += 1
        if sequence:
            numbers = list(sequence.anchors if settings.name == "anchors" else range(1, repetitions + 1))
            found.series.append(Series(tracker, sequence, settings, numbers, fingerprint, done))
    return found
