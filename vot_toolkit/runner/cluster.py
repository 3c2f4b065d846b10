"""The same jobs on a Dask cluster. Each Dask thread is a worker, just like a local one."""

import pickle
import threading
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..plugins.instances import Launcher
from ..plugins.livecode import dumps
from .jobs import Job, Outcome
from .plan import Plan
from .pools import Pool
from .resources import Resources
from .worker import Worker

_BATCH = 16
_workers: dict[tuple[str, int], tuple[Worker, Launcher]] = {}
"""On a Dask worker: the worker of each evaluation and thread, kept so that trackers are imported once."""


class ClusterPool(Pool):
    def __init__(self, resources: Resources) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. In the vot-run folder: pip install '.[cluster]'"
            ) from None
        try:
            self._client = Client(resources.scheduler, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {resources.scheduler}: {error}") from None
        self._resources, self._evaluation = replace(resources, workers=None), uuid.uuid4().hex

    def run(self, job: Job) -> Outcome:
        return self._outcomes(self._submit([job]), 1)[0]

    def work(self, plan: Plan) -> Iterator[tuple[Job, Outcome] | int]:
        from distributed import as_completed

        batches: dict[Any, list[Job]] = {}
        finished = as_completed(loop=self._client.loop)
        while True:
            # A task is several runs on one sequence, which share its decoded frames.
            slots = max(sum(self._client.nthreads().values()), 1)
            for jobs in plan.take_batches(min(_BATCH, max(plan.waiting // slots, 1))):
                batches[future := self._submit(jobs)] = jobs
                finished.add(future)
            if not batches:
                return
            jobs = batches.pop(future := next(finished))
            yield from zip(jobs, self._outcomes(future, len(jobs)))

    def close(self) -> None:
        with suppress(Exception):  # the cluster may be gone, and then so are its processes
            self._client.run(_close, self._evaluation, on_error="ignore")
        self._client.close()

    def _submit(self, jobs: list[Job]) -> Any:
        return self._client.submit(_run, dumps(jobs), self._resources, self._evaluation, pure=False)

    @staticmethod
    def _outcomes(future: Any, count: int) -> list[Outcome]:
        try:
            return future.result()
        except Exception as error:
            return [Outcome(error=f"was lost on the cluster: {error!r}") for _ in range(count)]


def _run(pickled: bytes, resources: Resources, evaluation: str) -> list[Outcome]:
    from distributed import get_worker

    key, threads = (evaluation, threading.get_ident()), get_worker().state.nthreads
    if key not in _workers:
        _workers[key] = Worker(launcher := Launcher(), resources), launcher
    jobs, cache_bytes = pickle.loads(pickled), resources.cache_bytes(threads)
    outcomes = [_workers[key][0].run(job, 0 if job is jobs[-1] else cache_bytes)[job] for job in jobs]
    for outcome in outcomes:
        outcome.workers = threads
    return outcomes


def _close(evaluation: str) -> None:
    for key in [key for key in _workers if key[0] == evaluation]:
        for part in _workers.pop(key):
            part.close()
