"""Bringing a results folder up to date."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Protocol

import msgspec

from ..arguments import readable
from ..datasets import Dataset
from ..errors import InputError, listing, refuse
from ..plugins import Spec
from ..protocols import PROTOCOLS
from ..results import Record, Store
from ..results.runs import LOG
from ..tracking import Settings
from .jobs import Job, Outcome
from .plan import Plan
from .pools import InProcess, LocalPool, Pool
from .resources import Resources
from .survey import Survey, survey


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def advance(self, frames_done: int, frames_left: int) -> None: ...


def run_trackers(
    trackers: list[Spec],
    dataset: Dataset,
    results: Path,
    settings: Settings,
    *,
    resources: Resources,
    progress: Progress,
    repetitions: int = 1,
    seed: int = 0,
    force: bool = False,
) -> dict[str, str]:
    """Do the runs that are missing, damaged or out of date. Gives what went wrong, by tracker."""
    store = Store(
        results, PROTOCOLS[settings.name].experiment(bool(settings.realtime)), settings.name == "anchors"
    )
    with store.locked(progress.say):
        surveys, problems = [], []
        for tracker in trackers:
            try:
                surveys.append(survey(store, tracker, dataset, settings, repetitions, seed, force))
            except InputError as error:
                problems.append(f"{tracker.name}: {error}")
        to_run = {
            one.sequence.name: one.sequence for found in surveys for one in found.series if one.remaining()
        }
        refuse(problems + [problem for sequence in to_run.values() if (problem := sequence.frame_problem())])
        if not to_run:
            for found in surveys:
                _prepare(found, store, progress)
            return {}
        with closing(_open_pool(resources, settings, sum(found.runs_left for found in surveys))) as pool:
            failed = _check([found for found in surveys if found.runs_left], pool, progress)
            surveys = [found for found in surveys if found.tracker.name not in failed]
            for found in surveys:
                _prepare(found, store, progress)
            plan = Plan([series for found in surveys for series in found.series if series.remaining()], seed)
            return failed | _work(plan, pool, store, progress)


def _open_pool(resources: Resources, settings: Settings, runs: int) -> Pool:
    if resources.scheduler:
        from .cluster import ClusterPool

        return ClusterPool(resources)
    return (
        InProcess(resources)
        if resources.workers == 0
        else LocalPool(resources, bool(settings.realtime), runs)
    )


def _check(surveys: list[Survey], pool: Pool, progress: Progress) -> dict[str, str]:
    """Build each tracker first: one that cannot start says so at once and once, and keeps its old results."""
    outcomes = {found.tracker.name: pool.check(Job(found.tracker)) for found in surveys}
    refuse([f"{name}: {outcome.error}" for name, outcome in outcomes.items() if outcome.bad_usage])
    failed = {}
    for found in surveys:
        name, outcome = found.tracker.name, outcomes[found.tracker.name]
        for series in found.series:
            series.deterministic = outcome.traits.deterministic
        if outcome.error:
            failed[name] = f"{name} could not start: {outcome.error}"
            progress.say(f"{failed[name]}\n{outcome.last_lines()}".strip())
    return failed


def _prepare(found: Survey, store: Store, progress: Progress) -> None:
    for slot in found.stale:
        store.clear(slot)
    done = sum(len(series.done) for series in found.series)
    states = [f"{done} up to date"] * bool(done)
    states += [f"{count} moved aside ({reason})" for reason, count in found.reasons.items()]
    states += [
        f"another toolkit's results kept for {found.foreign} sequences (--force replaces them)"
    ] * bool(found.foreign)
    left = found.runs_left
    todo = f"{left} run{'s' * (left > 1)} to do" if left else "nothing to do"
    where = f" The old results are in {store.attic}." if found.reasons else ""
    progress.say(f"{found.tracker.name}: {', '.join([todo, *states])}.{where}")


def _work(plan: Plan, pool: Pool, store: Store, progress: Progress) -> dict[str, str]:
    errors: dict[str, list[str]] = defaultdict(list)
    frames_done = 0
    for event in pool.work(plan):
        if isinstance(event, int):
            progress.advance(frames_done + event, plan.frames_left - event)
            continue
        job, outcome = event
        name, series = job.tracker.name, plan.series(job)
        slot, record = (
            store.slot(name, series.sequence.name, job.number),
            _record(job, outcome, series.fingerprint),
        )
        slot.write(record, outcome.files, outcome.log)
        plan.finish(job, record, outcome.seconds)
        frames_done += job.length
        progress.advance(frames_done, plan.frames_left)
        if record.error:
            error = f"{slot.stem}, {record.error}" + (f" (log: {slot.path(LOG)})" if outcome.log else "")
            progress.say(f"{name} failed on {error}\n{'' if errors[name] else outcome.last_lines()}".strip())
            errors[name].append(error)
    return {name: f"{name} failed on {listing(found, 1)}" for name, found in errors.items()}


def _record(job: Job, outcome: Outcome, fingerprint: dict[str, str]) -> Record:
    return Record(
        use=readable(job.tracker.origin),
        parameters=msgspec.to_builtins(job.tracker.params, enc_hook=repr, str_keys=True),
        protocol=msgspec.to_builtins(job.settings),
        fingerprint=fingerprint,
        seed=job.seed,
        workers=outcome.workers,
        device=outcome.device,
        versions=outcome.versions,
        deterministic=bool(outcome.traits.deterministic),
        uses_ground_truth=bool(outcome.traits.uses_ground_truth),
        not_found=outcome.not_found,
        error=outcome.failure and readable(outcome.failure),
    )
