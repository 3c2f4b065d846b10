"""Sharing work among forked copies of this process, which start at little cost and inherit the dataset."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .errors import InputError

T = TypeVar("T")
R = TypeVar("R")
_CHUNKS_PER_WORKER = 16

_work: Callable[[int], Any]
"""In a worker, gives the result for an item's index."""


def parallel_map(function: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    """Only the results are pickled, so `function` may be a closure. Off Linux, one process does it all."""
    workers = min(workers, len(items))
    if workers < 2 or sys.platform != "linux":
        return list(map(function, items))

    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _prepare, (lambda i: function(items[i]),))
    chunk = max(len(items) // (_CHUNKS_PER_WORKER * workers), 1)
    try:
        return list(pool.map(_result, range(len(items)), chunksize=chunk))
    except BrokenProcessPool:
        raise InputError(
            "A worker process was killed, perhaps for lack of memory. Try --workers 1."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the parent to report
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _result(index: int) -> Any:
    return _work(index)


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever on a parent that was killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
    os._exit(1)
