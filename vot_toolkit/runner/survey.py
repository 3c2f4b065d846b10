"""Comparing one tracker's stored runs with what is asked for."""

import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ..datasets import Sequence
from ..errors import InputError
from ..plugins import Spec, Traits
from ..results import Record, Slot, Store
from ..results.store import path_from
from ..tracking.session import channel_frames
from .fingerprints import Fingerprints, Request
from .jobs import Job, Outcome, run_seed
from .plan import Series
from .pools import Pool
from .replay import Finding, ReplayError, Replays
from .script import ScriptCheck

Targets = dict[str, tuple[Sequence, Sequence]]
"""Each one-target sequence of a dataset and its whole video, by the sequence's name."""
_DAMAGED, _FORCED, _UNFINISHED = "damaged", "forced", "unfinished"


@dataclass(eq=False)
class Stored:
    name: str
    """The name of its sequence."""
    number: int
    slot: Slot
    record: Record | None
    reason: str
    """Why it is not current; empty if it is."""

    @property
    def can_return(self) -> bool:
        """Whether it would be brought back from the superseded runs. Those of 0.1.0 have no version."""
        return bool(self.record and self.record.version) and self.reason not in (_DAMAGED, _FORCED)


class Survey:
    """The state of one tracker's results.

    Sequences that are not selected are looked at too, or a later score would mix two versions.
    """

    def __init__(
        self, tracker: Spec, store: Store, request: Request, targets: Targets, prints: Fingerprints
    ) -> None:
        self.name, self.fingerprints, self.version = tracker.name, prints, uuid.uuid4().hex[:16]
        self.origin, self._check = tracker.origin, Job(tracker, request.settings)
        self._store, self._request, self._targets = store, request, targets
        self._selected = {sequence.name for sequence in request.dataset}
        slots = [found for found in store.slots(self.name) if found[0] in targets]
        forced = self._selected if request.force else set()
        self._foreign = {name for name, _, slot in slots if slot.foreign} - forced
        own = [
            (name, number, slot, slot.record()) for name, number, slot in slots if name not in self._foreign
        ]
        prints.outputs.update(path for *_, record in own if record for path in record.wrote)
        self._stored = [self._examine(*found, found[0] in forced) for found in own]
        self._restored: list[Stored] = []
        self._doubt, self.traits = "", Traits()
        self.series = self._series()

    def verify(self, pool: Pool, script: ScriptCheck) -> Outcome | None:
        """Start the tracker, and settle which runs are current. Gives the outcome if it fails."""
        replays, failure = Replays(pool, self.fingerprints, self._request.just_replayed), None
        try:
            self._choose_version(replays)
        except ReplayError as error:
            failure = error.args[0]
            for run in self._stored:
                run.reason = run.reason or "the tracker could not be replayed"
        self.series = self._series()
        for replayed in replays.outcomes.values():
            script(self._check.tracker, replayed.reads)
        if not self.runs_left and (self._request.keep or not failure):
            return None
        outcome = failure or next(iter(replays.outcomes.values()), None) or pool.run(self._check)
        script(self._check.tracker, outcome.reads)
        self.traits = outcome.traits
        self.series = self._series()
        try:
            for series in self.series:
                if series.sequence.channels and not outcome.error:
                    channel_frames(series.sequence, outcome.traits)
        except InputError as error:
            outcome.error = str(error)
        return outcome if outcome.error else None

    @property
    def runs_left(self) -> int:
        return sum(len(series.remaining()) for series in self.series)

    @property
    def stale(self) -> list[Stored]:
        return [run for run in self._stored if not self._stands(run)]

    def apply(self) -> None:
        """Move the stale runs aside, bring earlier ones back, and note in the records what is known now."""
        for run in self.stale:
            self._store.set_aside(run.slot, for_good=run.reason == _FORCED)
        for run in self._restored:
            slot = self._store.slot(self.name, self._targets[run.name][0], run.number)
            self._store.bring_back(run.slot, slot)
            run.slot = slot
        request = self._request
        for run in filter(self._stands, self._stored + self._restored):
            assert run.record
            run.record.kept = run.reason
            if not run.reason:
                run.record.protocol["convention"] = request.settings.convention
            run.record.dataset = (
                request.dataset.identity if self._targets[run.name][0].channels else run.record.dataset
            )
            run.record.dataset_path = path_from(request.results, request.dataset.path)
            if run.record != run.slot.record():
                with suppress(OSError):  # complete results may be read-only
                    run.slot.write_record(run.record)

    def summary(self) -> str:
        left, would = self.runs_left, "to be " if self._request.dry_run else ""
        own = [run for run in self._stored if run.name in self._selected and self._stands(run)]
        counts = Counter(f"kept as they are ({run.reason})" if run.reason else "up to date" for run in own)
        counts.update(f"{would}brought back" for _ in self._restored)
        counts.update(f"{would}moved aside ({run.reason})" for run in self.stale if run.reason != _UNFINISHED)
        parts = [f"{left} runs to do" if left > 1 else "1 run to do" if left else "nothing to do"]
        parts += [f"{count} {state}" for state, count in counts.items()]
        if foreign := len(self._foreign & self._selected):
            parts.append(f"another toolkit's results kept for {foreign} sequences (--force replaces them)")
        doubt = (
            f" Its files are unchanged, but what it loads natively, its libraries and its environment could "
            f"not be verified: {self._doubt}. --force redoes its runs."
        )
        return f"{self.name}: {', '.join(parts)}.{doubt if self._doubt else ''}"

    def recheck(self, pool: Pool, made: list[Stored]) -> str:
        """Whether the tracker changed while these runs were made. If so, gives what to tell the user."""
        for record in {str(run.record.reads): run.record for run in made if run.record}.values():
            if changed := self.fingerprints.tracker_changes(record, again=True):
                return f"{changed[0]} changed while it ran, so the same command will redo its earlier runs."
        if len(made) > 1 and not self.traits.reusable:
            with suppress(ReplayError):
                if change := self._replay(
                    Replays(pool, self.fingerprints, short=True), made[:1], False
                ).change:
                    for run in made:
                        self._store.set_aside(run.slot, for_good=True)
                    raise InputError(f"changed while it ran ({change}). Its new runs were moved aside")
        return ""

    def _stands(self, run: Stored) -> bool:
        return not run.reason or (self._request.keep and run.reason not in (_DAMAGED, _FORCED, _UNFINISHED))

    def _examine(
        self, name: str, number: int, slot: Slot, record: Record | None, forced: bool = False
    ) -> Stored:
        request = self._request
        if not slot.has_result or forced or not record or not slot.intact(record):
            reason = _UNFINISHED if not slot.has_result else _FORCED if forced else _DAMAGED
            return Stored(name, number, slot, record, reason)
        if not record.version:
            return Stored(name, number, slot, record, "vot-run 0.1.0 did not record what they read")
        data = self.fingerprints.data_changes(record, *self._targets[name])
        other = os.path.normpath(request.results / record.dataset_path)
        elsewhere = os.path.exists(other) and not os.path.samefile(other, request.dataset.path)
        if (
            "frames" in data
            and elsewhere
            and not request.keep
            and self._store.superseded not in slot.folder.parents
        ):
            raise InputError(
                f"{request.results} holds its runs on {other}, which has other frames. Give another "
                "--results, or --force to replace them."
            )
        changed = self.fingerprints.tracker_changes(record) + data
        return Stored(name, number, slot, record, f"{' and '.join(changed)} changed" if changed else "")

    def _choose_version(self, replays: Replays) -> None:
        """Take the first version that a replay bears out: the one in place, or else an earlier one."""
        in_place, chosen = _by_version(run for run in self._stored if not run.reason), None
        for version, runs in self._candidates(in_place):
            finding = self._replay(replays, runs)
            if not finding.change:
                chosen, self.version, self._doubt = version, version, finding.doubt
                break
            for run in runs:
                run.reason = finding.change
        for run in (run for version, runs in in_place.items() if version != chosen for run in runs):
            run.reason = run.reason or "made by another version of the tracker"
        if chosen and not self._request.force and any(one.remaining() for one in self._series()):
            taken = {(run.name, run.number) for run in self._stored if self._stands(run)}
            found = {(run.name, run.number): run for run in self._earlier().get(chosen, [])[::-1]}
            self._restored = [
                run for key, run in found.items() if key not in taken and key[0] not in self._foreign
            ]

    def _candidates(self, in_place: dict[str, list[Stored]]) -> Iterator[tuple[str, list[Stored]]]:
        yield from sorted(in_place.items(), key=lambda item: -len(item[1]))
        if not self._request.force and not (self._request.keep and self._stored):
            yield from (item for item in self._earlier().items() if item[0] not in in_place)

    def _earlier(self) -> dict[str, list[Stored]]:
        """The superseded runs whose files are all as they were, by version, the latest first."""
        runs = []
        for store in self._store.earlier():
            for name, number, slot in store.slots(self.name):
                record = slot.record() if name in self._targets else None
                if record and record.version and not self.fingerprints.tracker_changes(record):
                    runs.append(self._examine(name, number, slot, record))
        return _by_version(run for run in runs if not run.reason)

    def _replay(self, replays: Replays, runs: list[Stored], files: bool = True) -> Finding:
        """The oldest run is replayed, since a change during an evaluation shows only against that one."""
        runs = [run for run in runs if self._targets[run.name][0].channels]
        if not runs:
            return Finding(doubt="a replay needs the frames")
        run = min(runs, key=lambda run: run.record.finished if run.record else 0)
        assert run.record
        sequence, video = self._targets[run.name]
        job = self._job(video if "other targets" in run.record.fingerprint else sequence, run.number)
        known = {content for run in runs if run.record for content in run.record.reads.values()}
        return replays.compare(job, run.name, run.slot, run.record, known if files else None)

    def _series(self) -> list[Series]:
        protocol, done = self._request.settings.protocol, defaultdict[str, dict[int, Record]](dict)
        for run in filter(self._stands, self._stored + self._restored):
            assert run.record
            done[run.name][run.number] = run.record
        traits = self.traits
        together = self._request.settings.follows_all(traits)
        jobs: dict[Sequence, dict[int, Job]] = {}
        found = []
        for sequence in self._request.dataset:
            video = self._targets[sequence.name][1] if together else sequence
            numbers = sequence.anchors if protocol.anchored else range(1, self._request.repetitions + 1)
            if sequence.name not in self._foreign and numbers:
                jobs[video] = jobs.get(video) or {number: self._job(video, number) for number in numbers}
                found.append(
                    Series(sequence, jobs[video], done[sequence.name], traits.deterministic, traits.reusable)
                )
        return found

    def _job(self, video: Sequence, number: int) -> Job:
        seed = run_seed(self._request.seed, video.name, number)
        return replace(self._check, video=video, number=number, seed=seed)


def _by_version(runs: Iterator[Stored]) -> dict[str, list[Stored]]:
    versions = defaultdict(list)
    for run in runs:
        versions[run.record.version if run.record else ""].append(run)
    return versions
