"""Spreading jobs over the workers of this machine."""

import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from ..plugins.instances import Launcher
from .jobs import Job, Outcome
from .plan import Plan
from .resources import Resources, visible_gpus
from .worker import Worker

T = TypeVar("T")
R = TypeVar("R")


class Pool(ABC):
    def prepare(self, plan: Plan) -> None:  # noqa: B027
        """Use the time until the work begins for a plan that is likely to be that work."""

    def map(self, function: Callable[[T], R], items: list[T]) -> list[R]:
        """Call a function that does jobs with `run` on each item, on several at once if the workers can."""
        return list(map(function, items))

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Do one job now."""

    @abstractmethod
    def work(self, plan: Plan) -> Iterator[tuple[Job, Outcome] | int]:
        """Do the plan's jobs. Between outcomes, yields how many frames the unfinished ones have done."""

    @abstractmethod
    def close(self) -> None: ...


class LocalPool(Pool):
    def __init__(self, resources: Resources, realtime: bool = False) -> None:
        self._resources, self._realtime = resources, realtime
        self._devices, self._gpus = visible_gpus(resources.devices), 0
        self._launcher, self._threads = Launcher(), ThreadPoolExecutor(1024)
        self._workers = [Worker(self._launcher, resources, next(iter(self._devices), None))]
        self._own = threading.local()
        """Within `map`, each thread's worker."""

    def prepare(self, plan: Plan) -> None:
        if self._resources.workers != 0 and (job := plan.take(None, 0)):
            count = self._resources.worker_count(0, self._realtime)
            self._workers[0].prepare(job, self._resources.cache_bytes(count))

    def map(self, function: Callable[[T], R], items: list[T]) -> list[R]:
        if len(items) < 2 or (count := self._add_workers(len(items))) == 1:
            return super().map(function, items)
        idle = queue.SimpleQueue[Worker]()
        for worker in self._workers:
            idle.put(worker)
        threads = ThreadPoolExecutor(count, initializer=lambda: setattr(self._own, "worker", idle.get()))
        try:
            return list(threads.map(function, items))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def run(self, job: Job) -> Outcome:
        worker = getattr(self._own, "worker", self._workers[0])
        outcome = worker.run(job, self._resources.cache_bytes(len(self._workers)))[job]
        self._gpus = max(self._gpus, outcome.host.gpus)
        return outcome

    def work(self, plan: Plan) -> Iterator[tuple[Job, Outcome] | int]:
        count = self._add_workers(plan.waiting)
        cache_bytes = self._resources.cache_bytes(count)
        idle: dict[Worker, Job | None] = dict.fromkeys(self._workers[:count])
        running: dict[Future[dict[Job, Outcome]], Worker] = {}
        plan.workers = count
        if hasattr(os, "sched_getaffinity") and len(cores := os.sched_getaffinity(0)) == count:
            for worker, core in zip(idle, cores if self._resources.threads == 1 else ()):
                worker.core = core
        while True:
            for worker, last in list(idle.items()):
                if job := plan.take(last, cache_bytes):
                    del idle[worker]
                    running[self._start(partial(worker.run, job, cache_bytes, plan))] = worker
            if not running:
                return
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                worker = running.pop(future)
                for job, outcome in future.result().items():
                    idle[worker], outcome.workers = job, count
                    yield job, outcome
            yield sum(worker.frames_done for worker in running.values())

    def close(self) -> None:
        if self._resources.workers == 0:
            self._workers[0].close()
        else:
            list(self._threads.map(Worker.close, self._workers))
        self._threads.shutdown()
        self._launcher.close()

    def _start(self, work: Callable[[], R]) -> Future[R]:
        if self._resources.workers != 0:
            return self._threads.submit(work)
        future: Future[R] = Future()  # a debugger needs the caller's own thread
        future.set_result(work())
        return future

    def _add_workers(self, most: int) -> int:
        """Gives how many workers there are for this many jobs."""
        if self._gpus > 1 and not self._devices and self._resources.workers != 0:
            self._devices = visible_gpus(range(self._gpus))
            while self._workers:
                self._workers.pop().close()  # it could see them all
        wanted = self._resources.worker_count(len(self._devices) or self._gpus, self._realtime)
        for number in range(len(self._workers), count := max(min(wanted, most), 1)):
            device = self._devices[number % len(self._devices)] if self._devices else None
            self._workers.append(Worker(self._launcher, self._resources, device))
        return count
