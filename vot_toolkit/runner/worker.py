"""A worker does jobs one after another. It runs in a thread of ours, and each tracker in its own process."""

import threading
import time
from contextlib import ExitStack, closing, suppress

from ..datasets.frame_files import FrameFiles
from ..errors import InputError, UsageError
from ..plugins import Instance, Traits
from ..plugins.inprocess import InProcess
from ..plugins.instances import Launcher
from ..plugins.processes import PATIENCE, Process
from ..plugins.reads import unseen_files
from ..regions import Trajectory, format_trajectory
from ..results import format_run
from ..tracking import Session, run_protocol
from ..tracking.session import channel_frames
from .frames import FrameStore, RunFrames
from .jobs import Job, Outcome, Result
from .resources import MOST_KEPT, Resources

_TICK = 0.1


class Worker:
    def __init__(self, launcher: Launcher, resources: Resources, device: str | None = None) -> None:
        self._launcher, self._resources, self._device = launcher, resources, device
        self._store, self._video = FrameStore(launcher.guard.folder), ""
        self._files: dict[object, tuple[FrameFiles, threading.Thread]] = {}
        """The files of the video's channels, each with the thread that hashes them."""
        self._frames: RunFrames | None = None
        self._kept: dict[str, Instance] = {}
        """The instances of reusable trackers by name, the one last used at the end."""
        self._process: Process | None = None
        self._call: tuple[int | None, float, str] = (None, resources.startup_timeout, "startup-timeout")
        """The frame that the tracker is on, and its time limit with the option that sets it."""
        self._timeout, self._stopped = resources.timeout, ""
        self._closed, self._busy = threading.Event(), threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def prepare(self, job: Job, cache_bytes: int) -> None:
        """Decode for a job that is likely to come next, while the trackers start."""
        with suppress(InputError):
            self._open(job, Traits(reads_files=job.tracker.is_program), cache_bytes)[0].decode_all()

    @property
    def frames_done(self) -> int:
        """How far the run in progress has got."""
        frame, frames = self._call[0], self._frames
        return abs(frame - frames.order[0]) if frames and frame is not None else 0

    def run(self, job: Job, cache_bytes: int) -> Outcome:
        outcome = Outcome()
        with self._busy:
            self._stopped, self._timeout = "", job.tracker.timeout or self._resources.timeout
            self._announce(None, True)
            try:
                if job.variables:
                    self._variables(job, outcome)
                else:
                    self._run(job, cache_bytes, outcome)
            except InputError as error:
                outcome.error, outcome.frame = self._stopped or str(error), self._call[0]
                outcome.bad_usage = isinstance(error, UsageError) and not job.tracker.registered
                self._kept.pop(job.tracker.name, None)  # a tracker that has failed may be spoilt
                if self._process:
                    self._process.end(search=True)
            self._call = None, *self._call[1:]
            process, self._process = self._process, None
            if process:
                outcome.log = process.take_log()
                if not process.pid and job.tracker.name not in self._kept:
                    process.discard()
        return outcome

    def close(self) -> None:
        """From any thread. A job in progress is abandoned."""
        self._closed.set()
        if process := self._process:
            process.kill()
        with self._busy:
            while self._kept:
                self._close_oldest()
            if self._frames:
                self._frames.close()
            self._store.close()

    def _run(self, job: Job, cache_bytes: int, outcome: Outcome) -> None:
        spec, began = job.tracker, time.perf_counter()
        with ExitStack() as stack:
            instance = self._instance(job, stack)
            process, traits = instance.process, instance.traits
            outcome.traits, outcome.loading = traits, time.perf_counter() - began
            files = self._track(job, instance, cache_bytes, outcome) if job.video else None
            self._announce(None, True)
            outcome.host = instance.host()
            process.reads.see(unseen_files(spec, process.pid))
            if traits.reusable and not job.afresh:
                self._kept[spec.name] = instance
            else:
                instance.close()
        outcome.reads = process.reads.collect(files.paths if files else ())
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

    def _open(
        self, job: Job, traits: Traits, cache_bytes: int
    ) -> tuple[RunFrames, FrameFiles, threading.Thread]:
        """A job's frames, and their files, which are stamped before any is decoded."""
        video = job.video
        assert video is not None
        channels, order = channel_frames(video, traits), job.settings.frames(video, job.number).tolist()
        if self._frames:
            self._frames.close()
        if video.video != self._video:
            self._store.clear()
            self._video, self._files = video.video, {}
        if (key := (video.name, *channels)) not in self._files:
            files = FrameFiles(channels.values())
            self._files[key] = files, threading.Thread(target=getattr, args=(files, "digest"), daemon=True)
        order = order if traits.batch else order[: job.most_frames]  # a batch tracker may look ahead
        self._frames = RunFrames(self._store, channels, video.first, order, cache_bytes, traits.reads_files)
        return self._frames, *self._files[key]

    def _track(self, job: Job, instance: Instance, cache_bytes: int, outcome: Outcome) -> FrameFiles:
        video, settings, traits = job.video, job.settings, instance.traits
        assert video is not None
        outcome.channels = list(channel_frames(video, traits))
        frames, files, hashing = self._open(job, traits, cache_bytes)
        if not job.most_frames and hashing.ident is None:  # they are hashed while the tracker works
            hashing.start()
        start_box = traits.start_box_under(settings.scale_start_box)
        with closing(frames):
            tracks = run_protocol(settings, Session(instance, video, frames, start_box, self._announce))
        if not job.most_frames:
            self._store.awaited = True
            hashing.join()
            self._store.awaited = False
            outcome.frames = (files.stamp, files.digest) if files.digest else outcome.frames
        for track in tracks:
            run, failed = track.run(), Trajectory.from_regions(list(track.failed_answers.values()))
            lines = dict(zip(track.failed_answers, format_trajectory(failed).split() if len(failed) else ()))
            outcome.results[track.sequence.name] = Result(format_run(run), run.not_found, lines)
            outcome.seconds = max(outcome.seconds, 0 if run.seconds is None else float(run.seconds.sum()))
        return files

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
                    self._stopped = (
                        f"gave no answer in {call[1]:g} s and was stopped (--{call[2]} sets the limit)"
                    )
                if self._stopped or process.dead:
                    process.kill()
