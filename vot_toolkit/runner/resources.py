"""Where runs happen, and within which limits."""

import os
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..arguments import only, split_names, with_defaults
from ..errors import InputError
from ..options import ResourceOptions
from ..parallel import usable_cores

MOST_KEPT = 8
"""How many reusable trackers a worker keeps loaded. Further ones run after these."""


@dataclass(frozen=True)
class Resources:
    """options.py gives the meanings and defaults. `threads` is fixed, since rounding can depend on it."""

    workers: int | None
    devices: tuple[str, ...]
    scheduler: str | None
    threads: int
    timeout: float
    startup_timeout: float
    frame_memory: int

    @classmethod
    def from_options(cls, given: Mapping[str, Any]) -> "Resources":
        chosen: Any = with_defaults(ResourceOptions, only(ResourceOptions, given))
        devices = tuple(name.removeprefix("cuda:") for name in split_names(chosen["devices"]))
        return cls(**chosen | {"devices": devices})

    def worker_count(self, gpus: int, realtime: bool) -> int:
        if self.workers is not None:
            return self.workers
        return 1 if realtime else gpus or max(usable_cores() // self.threads, 1)

    def cache_bytes(self, workers: int) -> int:
        """All the workers together leave half of the free memory alone."""
        import psutil

        free = psutil.virtual_memory().available
        if not hasattr(os, "memfd_create"):  # the frames then lie in a temporary file
            free = min(free, psutil.disk_usage(tempfile.gettempdir()).free)
        return min(self.frame_memory << 20, free // (2 * max(workers, 1)))


def visible_gpus(numbers: Collection[object]) -> tuple[str, ...]:
    """The GPUs' names for CUDA_VISIBLE_DEVICES. Numbers count within those that it already allots us."""
    if (allotted := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return tuple(map(str, numbers))
    names = {str(number): name.strip() for number, name in enumerate(allotted.split(",")) if name.strip()}
    for number in map(str, numbers):
        if number.isdigit() and number not in names:
            raise InputError(
                f"There is no device {number}: --devices counts within CUDA_VISIBLE_DEVICES={allotted}."
            )
    return tuple(names.get(str(number), str(number)) for number in numbers)
