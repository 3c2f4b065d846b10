"""A worker does jobs on one video at a time. It is a thread of ours, and each tracker has its own process."""

import itertools
import math
import os
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress

from ..errors import InputError, UsageError
from ..plugins import Instance, Traits
from ..plugins.inprocess import InProcess
from ..plugins.instances import Launcher
from ..plugins.processes import PATIENCE, Process
from ..plugins.reads import unseen_files
from ..privacy import HIDDEN, without_secrets
from ..regions import Trajectory, format_trajectory
from ..results import format_run
from ..tracking import Loop, Session
from ..tracking.session import channel_frames
from .frames import FrameStore, RunFrames
from .jobs import Job, Outcome, Result
from .plan import Plan
from .resources import MOST_KEPT, Resources

_TICK = 0.1
_LIGHT_BYTES, _LIGHT_SECONDS = 256 << 20, 0.003
"""A light tracker takes less memory than a GPU's runtime does, and at most this long for a frame."""


class Worker:
    def __init__(self, launcher: Launcher, resources: Resources, device: str | None = None) -> None:
        self._launcher, self._resources, self._device = launcher, resources, device
        self._store = FrameStore(launcher.guard.folder)
        self.core: int | None = None
        """Its own core, if there is a worker for each."""
        self._frames: dict[object, RunFrames] = {}
        """The frames of the jobs in progress, by what their trackers take."""
        self._kept: dict[str, Instance] = {}
        """The instances of reusable trackers by name, the one last used at the end."""
        self._process: Process | None = None
        self._call: tuple[int | None, float, str] = (None, resources.startup_timeout, "startup-timeout")
        """The frame that the tracker is on, and its time limit with the option that sets it."""
        self._timeout, self._together = resources.timeout, 1
        self._closed, self._busy = threading.Event(), threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def prepare(self, job: Job, cache_bytes: int) -> None:
        """Decode for a job that is likely to come next, while the trackers start."""
        self._store.limit = cache_bytes
        with suppress(InputError):
            self._frames[None] = self._open(job, Traits(reads_files=job.tracker.is_program))
            self._frames[None].decode_all()

    @property
    def frames_done(self) -> int:
        """How many frames the jobs in progress have covered."""
        frame, frames = self._call[0], [*self._frames.values()]
        return abs(frame - frames[0].order[0]) * self._together if frames and frame is not None else 0

    def run(self, job: Job, cache_bytes: int, plan: Plan | None = None) -> dict[Job, Outcome]:
        """Do a job, and beside it further ones from its `plan` for as long as the trackers prove light.

        They take turns, a chunk of frames each. So each frame is decoded once however long the video is,
        and no tracker's time includes another's.
        """
        outcomes, passes, processes = dict[Job, Outcome](), [], []
        with self._busy:
            if job.video:
                self._close_frames()
            following: Job | None = job
            self._store.decodes_ahead = light = True
            while following:
                outcomes[following] = Outcome()
                self._together = len(outcomes)
                self._store.limit = cache_bytes if not plan or plan.needs_again(following) else 0
                passes.append(self._attempt(following, outcomes[following]))
                light = next(passes[-1], False)
                processes.append(self._process)
                following = plan.take_beside([*outcomes], cache_bytes) if plan and light else None
            # Light trackers keep the core busy, so decoding beside them would only add to their times.
            self._store.decodes_ahead = len(outcomes) == 1 or not light
            with nullcontext() if self._store.decodes_ahead else self._on_own_core(processes):
                for _ in itertools.zip_longest(*passes):
                    pass
            if job.video:
                self._close_frames()
        return outcomes

    def close(self) -> None:
        """From any thread. A job in progress is abandoned."""
        self._closed.set()
        if process := self._process:
            process.kill()
        with self._busy:
            while self._kept:
                self._close_oldest()
            self._close_frames()
            self._store.close()

    @contextmanager
    def _on_own_core(self, processes: list[Process | None]) -> Iterator[None]:
        """Or a tracker whose turn it is would often wake on another worker's core, and wait there."""

        def confine(cores: set[int]) -> None:
            for pid in [0, decoder, *(process.pid for process in processes if process)]:
                with suppress(OSError):
                    os.sched_setaffinity(pid, cores)

        with ExitStack() as stack:
            if self.core is not None:
                decoder = self._store.decoder.submit(threading.get_native_id).result()
                stack.callback(confine, os.sched_getaffinity(0))
                confine({self.core})
            yield

    def _attempt(self, job: Job, outcome: Outcome) -> Iterator[bool]:
        """Do a job, pausing after each chunk of frames. The first pause tells if the tracker is light."""
        self._process, self._timeout = None, job.tracker.timeout or self._resources.timeout
        secrets = job.tracker.secrets
        try:
            self._announce(None, True)
            if job.variables:
                self._variables(job, outcome)
            else:
                yield from self._run(job, outcome)
        except InputError as error:
            stopped = self._process and self._process.stopped
            outcome.error, outcome.frame = stopped or without_secrets(str(error), secrets), self._call[0]
            outcome.bad_usage = isinstance(error, UsageError) and not job.tracker.registered
            self._kept.pop(job.tracker.name, None)  # a tracker that has failed may be spoilt
            if self._process:
                self._process.end(search=True)
        process, self._process = self._process, None
        if process:
            outcome.log = process.take_log()
            for secret in (secret.encode(errors="replace") for secret in secrets if len(secret) > 3):
                outcome.log = outcome.log.replace(secret, HIDDEN.encode())
            if not process.pid and job.tracker.name not in self._kept:
                process.discard()

    def _run(self, job: Job, outcome: Outcome) -> Iterator[bool]:
        spec, began = job.tracker, time.perf_counter()
        with ExitStack() as stack:
            instance = self._instance(job, stack)
            process, traits = instance.process, instance.traits
            outcome.traits, outcome.loading = traits, time.perf_counter() - began
            frame_paths = (yield from self._track(job, instance, outcome)) if job.video else []
            self._announce(None, True)
            outcome.host = instance.host()
            process.reads.see(unseen_files(spec, process.pid))
            if traits.reusable and not job.afresh:
                self._kept[spec.name] = instance
            else:
                instance.close()
        outcome.reads = process.reads.collect(frame_paths)
        outcome.wrote = sorted(process.reads.written)
        while len(self._kept) > MOST_KEPT:
            self._close_oldest()

    def _instance(self, job: Job, stack: ExitStack) -> Instance:
        spec = job.tracker
        instance: Instance | None = None if job.afresh else self._kept.pop(spec.name, None)
        if instance:
            self._process = instance.process
            stack.enter_context(instance.entered())
        elif self._resources.workers == 0 and not (spec.python or spec.is_program):
            instance = InProcess(spec, self._new_process(), self._resources.threads)
            stack.enter_context(instance.entered())
            instance.start(job.seed)
        else:
            instance = self._launcher.start(spec, job.seed, self._device, self._new_process, not job.afresh)
        if instance.traits.reusable:  # so that its first run is like its later ones
            instance.seed(job.seed)
        instance.traits = instance.traits.checked(spec)
        return instance

    def _open(self, job: Job, traits: Traits) -> RunFrames:
        assert job.video is not None
        order = job.settings.frames(job.video, job.number).tolist()
        # A batch tracker may look ahead, so even a replay gives it every frame.
        return RunFrames(self._store, job.video, traits, order if traits.batch else order[: job.most_frames])

    def _close_frames(self) -> None:
        while self._frames:
            self._frames.popitem()[1].close()

    def _track(self, job: Job, instance: Instance, outcome: Outcome) -> Generator[bool, None, list[str]]:
        """Pauses as `_attempt` does, and in the end gives the frames' files."""
        video, settings, traits, timeout = job.video, job.settings, instance.traits, self._timeout
        assert video is not None
        outcome.channels = list(channel_frames(video, traits))
        if (key := (*outcome.channels, traits.reads_files, traits.batch)) not in self._frames:
            self._frames[key] = self._open(job, traits)
        frames, hashing = self._frames[key], self._frames[key].hashing
        files = hashing.files
        if not job.most_frames and hashing.ident is None:
            hashing.start()
        start_box = traits.start_box_under(settings.scale_start_box)
        loop = Loop(settings, Session(instance, video, frames, start_box, self._announce))
        for stop in range(frames.chunk_length, len(frames.order), frames.chunk_length):
            loop.advance(stop)
            yield stop == frames.chunk_length and _is_light(job, instance, loop.tracks[0].seconds / stop)
            self._process, self._timeout = instance.process, timeout
        loop.advance(len(frames.order))
        for track in loop.tracks:
            run, failed = track.run(), Trajectory.from_regions(list(track.failed_answers.values()))
            lines = dict(zip(track.failed_answers, format_trajectory(failed).split() if len(failed) else ()))
            outcome.results[track.sequence.name] = Result(format_run(run), run.not_found, lines)
            outcome.seconds = max(outcome.seconds, track.seconds)
        if not job.most_frames:
            self._call = None, math.inf, ""
            hashing.join()
            outcome.frames = (files.stamp, files.digest) if files.digest else outcome.frames
        return list(map(str, files.paths))

    def _variables(self, job: Job, outcome: Outcome) -> None:
        served = self._launcher.load(job.tracker, self._device, self._new_process, not job.afresh)
        imported = served.ask("variables", job.variables)
        served.build(job.tracker, job.seed)
        outcome.variables = imported, served.ask("variables", job.variables)
        served.close()

    def _new_process(self) -> Process:
        self._process = Process(self._launcher.guard, self._resources.threads, self._device)
        self._announce(None, True)
        return self._process

    def _close_oldest(self) -> None:
        instance = self._kept.pop(next(iter(self._kept)))
        timer = threading.Timer(PATIENCE, instance.process.kill)
        timer.start()
        with suppress(InputError), instance.entered():
            instance.close()
        timer.cancel()
        instance.process.discard()

    def _announce(self, frame: int | None, starting: bool, frames: int = 1) -> None:
        if self._closed.is_set():
            raise InputError("was interrupted")
        limit, option = self._timeout * frames, "timeout"
        if starting:
            limit, option = self._resources.startup_timeout + limit - self._timeout, "startup-timeout"
        self._call = frame, limit, option

    def _watch(self) -> None:
        """Kill a tracker that hangs, or whose children outlive it. The job then finds its pipe closed."""
        call, ticks = self._call, 0
        # Counting ticks, not reading a clock, so that a suspended laptop is not taken for a hang.
        while not self._closed.wait(_TICK):
            call, ticks = self._call, ticks + 1 if call is self._call and not self._store.awaited else 0
            if ticks and (process := self._process):
                if ticks * _TICK > call[1] and self._resources.workers != 0:
                    process.stopped = (
                        f"gave no answer in {call[1]:g} s and was stopped (--{call[2]} sets the limit)"
                    )
                if process.stopped or process.dead:
                    process.kill()


def _is_light(job: Job, instance: Instance, frame_seconds: float) -> bool:
    """One that has locked a file is not, since the next tracker might wait for it while it is paused."""
    if job.tracker.is_program or not 0 < frame_seconds < _LIGHT_SECONDS:
        return False
    return instance.process.memory < _LIGHT_BYTES and not instance.process.holds_lock
