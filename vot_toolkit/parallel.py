"""Sharing work among forked copies of this process, which start at little cost and inherit the dataset.

`concurrent.futures` copies each result several times on its way back, which took as long as a second worker
saved in reading LaSOT. Here the results are pickled straight into a pipe.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, TypeVar

from .errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    """The cores that this process may run on. A cluster's job often has only some of its machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_workers() -> int:
    return min(usable_cores(), 8)


def can_fork() -> bool:
    """Whether a fork is surely safe: this process has no other thread, not even a native library's."""
    from multiprocessing import current_process

    return (
        sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1 and not current_process().daemon
    )


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """Only the results are pickled, so `function` may be a closure. Off Linux, one process does it all."""
    workers = min(workers, len(items))
    if workers < 2 or sys.platform != "linux":
        return list(map(function, items))
    results: list[Any] = [None] * len(items)
    with ExitStack() as stack:
        pipes = [stack.enter_context(_worker(function, items[k::workers])) for k in range(1, workers)]
        results[::workers] = map(function, items[::workers])
        for first, pipe in enumerate(pipes, 1):
            results[first::workers] = _received(pipe)
    return results


@contextmanager
def _worker(function: Callable[[T], R], items: Sequence[T]) -> Iterator[IO[bytes]]:
    """Start a process on these items, and give the pipe that its results come through."""
    from multiprocessing import get_context

    reading, writing = os.pipe()
    with open(reading, "rb") as incoming:
        with open(writing, "wb") as outgoing:
            process = get_context("fork").Process(target=_work, args=(function, items, outgoing))
            process.start()
        try:
            yield incoming
        finally:
            process.kill()
            process.join()


def _work(function: Callable[[T], R], items: Sequence[T], pipe: IO[bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the parent to report
    threading.Thread(target=_end_with_parent, daemon=True).start()
    outcome: list[R] | Exception
    try:
        outcome = list(map(function, items))
    except Exception as error:
        import traceback

        vars(error)["__notes__"] = [traceback.format_exc()]  # a traceback cannot be pickled
        outcome = error
    with pipe:
        pickle.dump(outcome, pipe, pickle.HIGHEST_PROTOCOL)


def _received(pipe: IO[bytes]) -> list[Any]:
    try:
        outcome = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        raise InputError(
            "A worker process was killed, perhaps for lack of memory. Try --workers 1."
        ) from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _end_with_parent() -> None:
    """A worker would otherwise wait for ever on a parent that was killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        os.read(parent.sentinel, 1)  # as parent.join(), which takes 7 ms to import what it needs
    os._exit(1)
