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

    # This process takes a share too, which saves a fork and the pickling of those results.
    others = [index for index in range(len(items)) if index % workers]
    pool = ProcessPoolExecutor(workers - 1, get_context("fork"), _prepare, (lambda i: function(items[i]),))
    try:
        theirs = pool.map(_result, others, chunksize=max(len(others) // (_CHUNKS_PER_WORKER * workers), 1))
        own = iter([function(item) for item in items[::workers]])
        return [next(theirs if index % workers else own) for index in range(len(items))]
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
