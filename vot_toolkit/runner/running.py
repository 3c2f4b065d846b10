"""Bringing a results folder up to date."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, nullcontext
from typing import Protocol

from ..datasets import CHANNELS
from ..datasets.frame_files import FrameFiles
from ..errors import InputError, listing, refuse
from ..plugins import Spec
from ..privacy import without_secrets
from ..results import Store
from ..results.runs import LOG
from .fingerprints import Fingerprints, Request
from .plan import Plan
from .pools import LocalPool, Pool
from .resources import Resources
from .script import ScriptCheck
from .survey import Stored, Survey

_SLOW_LOADING, _SLOW_SHARE = 1.0, 1 / 3
"""Loading is worth a remark once it has taken this many seconds, a tenth of one a run, and this share."""


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def advance(self, frames_done: int, frames_left: int) -> None: ...


def run_trackers(
    trackers: list[Spec], request: Request, resources: Resources, progress: Progress
) -> dict[str, str]:
    """Do the runs that are missing, damaged or out of date. Gives what went wrong, by tracker."""
    settings, store = request.settings, _store(request)
    failed = {spec.name: f"{spec.name} cannot be run: {spec.problem}" for spec in trackers if spec.problem}
    with nullcontext() if request.dry_run else store.locked(progress.say):
        surveys = _survey([spec for spec in trackers if not spec.problem], store, request, resources)
        with closing(_open_pool(resources, bool(settings.realtime))) as pool:
            script = ScriptCheck(pool, resources.workers == 0)
            if not request.dry_run:
                pool.prepare(_plan(surveys))
            failed |= _verify(surveys, pool, script, progress)
            surveys = [survey for survey in surveys if survey.name not in failed]
            refuse(_frame_problems(surveys))
            for survey in surveys:
                progress.say(survey.summary())
            if request.dry_run:
                return failed
            _apply(surveys, store, progress)
            if any(survey.runs_left for survey in surveys):
                failed |= _work({survey.name: survey for survey in surveys}, pool, script, request, progress)
    return failed


def frames_to_run(trackers: list[Spec], request: Request, resources: Resources) -> int:
    """Check the input as `run_trackers` does, and count the frames left. Nothing is started or changed."""
    surveys = _survey([spec for spec in trackers if not spec.problem], _store(request), request, resources)
    return sum(series.frames_left() for survey in surveys for series in survey.series)


def _store(request: Request) -> Store:
    settings, preset = request.settings, request.dataset.preset
    own = preset.experiment if preset and preset.protocol == settings.name and not settings.realtime else ""
    experiment = own or settings.protocol.experiment(bool(settings.realtime))
    return Store(request.results, experiment, settings.protocol.anchored)


def _survey(trackers: list[Spec], store: Store, request: Request, resources: Resources) -> list[Survey]:
    """Look at the stored runs, and raise all that is wrong with the input before any tracker starts."""
    selected = {sequence.name: sequence for sequence in request.dataset}
    targets = {
        one.name: (selected.get(one.name, one), video)
        for video in request.dataset.all_videos
        for one in video.split()
    }
    surveys, problems, frame_files = [], [], dict[object, FrameFiles]()
    for tracker in trackers:
        try:
            prints = Fingerprints(tracker, request, resources.workers == 0, frame_files)
            surveys.append(Survey(tracker, store, request, targets, prints))
        except InputError as error:
            problems.append(f"{tracker.name}: {error}")
    refuse(problems + _frame_problems(surveys))
    return surveys


def _frame_problems(surveys: list[Survey]) -> list[str]:
    """Before a tracker has started, only the colour frames are known to be needed."""
    needed = dict.fromkeys(
        (
            series.job.video,
            CHANNELS if survey.traits.channels == ("all",) else survey.traits.channels or ("color",),
        )
        for survey in surveys
        for series in survey.series
        if series.remaining()
    )
    problems = (video.frame_problem(channels) for video, channels in needed if video)
    return list(dict.fromkeys(filter(None, problems)))


def _plan(surveys: Iterable[Survey]) -> Plan:
    return Plan([series for survey in surveys for series in survey.series if series.remaining()])


def _open_pool(resources: Resources, realtime: bool) -> Pool:
    if resources.scheduler:
        from .cluster import ClusterPool

        return ClusterPool(resources)
    return LocalPool(resources, realtime)


def _verify(surveys: list[Survey], pool: Pool, script: ScriptCheck, progress: Progress) -> dict[str, str]:
    """Start each tracker first: one that cannot start says so at once and once, and keeps its old results."""
    # The first variant of each shows whether it takes a GPU, and so how many may run at once.
    firsts = {survey.origin: survey for survey in reversed(surveys)}.values()
    found = {survey: survey.verify(pool, script) for survey in reversed(firsts)}
    others = [survey for survey in surveys if survey not in found]
    found |= zip(others, pool.map(lambda survey: survey.verify(pool, script), others))
    outcomes = {survey.name: outcome for survey in surveys if (outcome := found[survey])}
    refuse([without_secrets(f"{name}: {one.error}") for name, one in outcomes.items() if one.bad_usage])
    failed = {}
    for name, outcome in outcomes.items():
        failed[name] = f"{name} could not start: {outcome.error}"
        if outcome.frame is not None:
            failed[name] = f"{name} failed in the replay of a stored run, on {outcome.failure}"
        progress.say(f"{failed[name]}\n{outcome.last_lines()}".strip())
    return failed


def _apply(surveys: list[Survey], store: Store, progress: Progress) -> None:
    moved = [run for survey in surveys for run in survey.stale if run.slot.has_result]
    for survey in surveys:
        survey.apply()
    if moved:
        which = "and" if all(run.can_return for run in moved) else "and some of them"
        back = f", {which} come back if the change is undone" if any(run.can_return for run in moved) else ""
        files = (
            os.path.join(folder, name) for folder, _, names in os.walk(store.superseded) for name in names
        )
        progress.say(
            f"The old runs are in {store.superseded}{back}. That folder "
            f"holds {sum(map(os.path.getsize, files)) / 1e6:.1f} MB now, and may be deleted."
        )


def _work(
    surveys: dict[str, Survey], pool: Pool, script: ScriptCheck, request: Request, progress: Progress
) -> dict[str, str]:
    plan, store = _plan(surveys.values()), _store(request)
    errors, made = defaultdict[str, list[str]](list), defaultdict[str, list[Stored]](list)
    loading, tracking, frames_done = defaultdict[str, float](float), defaultdict[str, float](float), 0
    for event in pool.work(plan):
        if isinstance(event, int):
            progress.advance(frames_done + event, max(plan.frames_left - event, 0))
            continue
        job, outcome = event
        survey = surveys[name := job.tracker.name]
        script(job.tracker, outcome.reads)
        for series in plan.series(job):
            sequence, slot = series.sequence, store.slot(name, series.sequence, job.number)
            record = survey.fingerprints.record(job, outcome, sequence, survey.version)
            slot.write(record, {} if outcome.error else outcome.results[sequence.name].files, outcome.log)
            if not frames_done:
                store.claim(request.dataset)
            plan.finish(job, series, record, outcome.seconds)
            frames_done += len(job.settings.frames(sequence, job.number))
            if not outcome.error:
                made[name].append(Stored(sequence.name, job.number, slot, record, ""))
        if outcome.error:
            error = f"{slot.stem}, {record.error}" + (f" (log: {slot.path(LOG)})" if outcome.log else "")
            progress.say(f"{name} failed on {error}\n{'' if errors[name] else outcome.last_lines()}".strip())
            errors[name].append(error)
        elif not outcome.traits.reusable and loading[name] >= 0:
            loading[name], tracking[name] = loading[name] + outcome.loading, tracking[name] + outcome.seconds
            share = loading[name] / (loading[name] + tracking[name])
            if (
                len(made[name]) > 1
                and loading[name] > max(_SLOW_LOADING, len(made[name]) / 10)
                and share > _SLOW_SHARE
            ):
                loading[name] = -1
                progress.say(
                    f"{name} spends {share:.0%} of its time on loading, which each run repeats. If its "
                    "init resets everything, declare it reusable, and it loads once for each worker."
                )
    failed = {name: f"{name} failed on {listing(found, 1)}" for name, found in errors.items()}

    def recheck(name: str) -> None:
        try:
            if remark := surveys[name].recheck(pool, made[name]):
                progress.say(f"{name}: {remark}")
        except InputError as error:
            failed[name] = f"{name} {error}. Evaluate it again."

    pool.map(recheck, list(made))
    return failed
