"""Spreading jobs over the workers of this machine."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from ..plugins.instances import Launcher
from .jobs import Job, Outcome
from .plan import Plan
from .resources import Resources, visible_gpus
from .worker import Worker


class Pool(Protocol):
    def run(self, job: Job) -> Outcome:
        """Do one job now."""

    def work(self, plan: Plan) -> Iterator[tuple[Job, Outcome] | int]:
        """Do the plan's jobs. Between outcomes, yields how many frames the unfinished ones have done."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, resources: Resources, realtime: bool = False) -> None:
        self._resources, self._realtime = resources, realtime
        self._devices, self._gpus = visible_gpus(resources.devices), 0
        self._launcher, self._threads = Launcher(), ThreadPoolExecutor(1024)
        self._workers = [Worker(self._launcher, resources, next(iter(self._devices), None))]

    def run(self, job: Job) -> Outcome:
        outcome = self._workers[0].run(job, self._resources.cache_bytes(1))
        self._gpus = max(self._gpus, outcome.host.gpus)
        return outcome

    def work(self, plan: Plan) -> Iterator[tuple[Job, Outcome] | int]:
        self._add_workers(plan.waiting)
        count = len(self._workers)
        cache_bytes = self._resources.cache_bytes(count)
        idle: dict[Worker, Job | None] = dict.fromkeys(self._workers)
        running: dict[Future[Outcome], tuple[Worker, Job]] = {}
        while True:
            for worker, last in list(idle.items()):
                if job := plan.take(last, cache_bytes):
                    del idle[worker]
                    running[self._start(worker, job, cache_bytes if plan.needs_again(job) else 0)] = (
                        worker,
                        job,
                    )
            if not running:
                return
            for future in wait(running, 0.2, FIRST_COMPLETED).done:
                worker, job = running.pop(future)
                idle[worker], outcome = job, future.result()
                outcome.workers = count
                yield job, outcome
            yield sum(worker.frames_done for worker in self._workers)

    def close(self) -> None:
        if self._resources.workers == 0:
            self._workers[0].close()
        else:
            list(self._threads.map(Worker.close, self._workers))
        self._threads.shutdown()
        self._launcher.close()

    def _start(self, worker: Worker, job: Job, cache_bytes: int) -> Future[Outcome]:
        if self._resources.workers != 0:
            return self._threads.submit(worker.run, job, cache_bytes)
        future: Future[Outcome] = Future()  # a debugger needs the caller's own thread
        future.set_result(worker.run(job, cache_bytes))
        return future

    def _add_workers(self, most: int) -> None:
        if self._gpus > 1 and not self._devices and self._resources.workers != 0:
            self._devices = visible_gpus(range(self._gpus))
            self._workers.pop().close()  # it could see them all
        count = min(self._resources.worker_count(len(self._devices) or self._gpus, self._realtime), most)
        for number in range(len(self._workers), max(count, 1)):
            device = self._devices[number % len(self._devices)] if self._devices else None
            self._workers.append(Worker(self._launcher, self._resources, device))
