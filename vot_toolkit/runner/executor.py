"""Doing jobs, one after another, in the current process."""

import random
import traceback
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from .. import __version__
from ..datasets import Sequence
from ..errors import InputError, UsageError
from ..plugins import Caller, Traits
from ..plugins.sandbox import Sandbox, host_of
from ..results import format_run
from ..tracking import Session, run_protocol
from .jobs import Job, Outcome


class FrameCache:
    """A sequence's decoded frames, up to `limit` bytes. Those that do not fit are decoded for each run."""

    def __init__(self, sequence: Sequence) -> None:
        self.sequence, self.limit = sequence, 0
        self._images: dict[int, np.ndarray] = {}
        self._bytes = 0

    def __call__(self, index: int) -> np.ndarray:
        """A copy, which the tracker may draw on."""
        if index not in self._images:
            image = self.sequence.image(index)
            if self._bytes + image.nbytes > self.limit:
                return image
            self._images[index] = image
            self._bytes += image.nbytes
        if not self.limit:  # no later run wants it
            self._bytes -= self._images[index].nbytes
            return self._images.pop(index)
        return self._images[index].copy()


class Executor:
    """`announce(frame, starting)` hears of each call of the tracker before it is made."""

    def __init__(self, threads: int, announce: Callable[[int, bool], None]) -> None:
        self._threads, self._announce = threads, announce
        self._sandboxes: dict[str, Sandbox] = {}
        self._cache: FrameCache | None = None
        cv2.setNumThreads(threads)

    def run(self, job: Job, cache_bytes: int) -> Outcome:
        try:
            return self._run(job, cache_bytes)
        except InputError as error:
            return Outcome(error=str(error), bad_usage=isinstance(error, UsageError))
        except (Exception, SystemExit) as error:
            summary = traceback.format_exception_only(error)[-1].strip()
            return Outcome(
                error=summary.partition("\n")[0][:500], log=traceback.format_exc().encode(errors="replace")
            )

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def _run(self, job: Job, cache_bytes: int) -> Outcome:
        if job.tracker.name not in self._sandboxes:
            self._sandboxes[job.tracker.name] = Sandbox(job.tracker)
        with self._sandboxes[job.tracker.name].tracker(job.seed, self._seed) as tracker:
            outcome = Outcome(traits=Traits.of(tracker))
            if job.sequence is not None:
                if self._cache is None or self._cache.sequence.name != job.sequence.name:
                    self._cache = FrameCache(job.sequence)
                self._cache.limit = cache_bytes
                session = Session(Caller(tracker), job.sequence, self._cache, self._announce)
                run = run_protocol(job.settings, job.sequence, job.number, session)
                outcome.files, outcome.not_found = format_run(run), run.not_found
                outcome.seconds = 0.0 if run.seconds is None else float(run.seconds.sum())
            host = host_of(tracker)
        outcome.gpus, outcome.device = host.gpus, host.device
        outcome.versions = {"vot-run": __version__, "interface": host.interface, **host.versions}
        return outcome

    def _seed(self, seed: int) -> None:
        import wrapt

        def prepare(torch: Any) -> None:
            torch.manual_seed(seed)
            torch.set_num_threads(self._threads)

        random.seed(seed)
        np.random.seed(seed)
        cv2.setRNGSeed(seed)
        wrapt.register_post_import_hook(prepare, "torch")  # now, or if the tracker imports it later, then
