"""The measures of speed, which every protocol has."""

from typing import NamedTuple

import numpy as np

from ..regions import Kind
from ..results import Run, RunFile
from .measure import Measure, logarithmic, per

FPS = Measure("fps", "FPS", True, per("timed_frames", "seconds"), digits=1, scale=logarithmic)
LATENCIES = [
    Measure("latency_median_ms", "Median latency (ms)", False, digits=1, scale=logarithmic),
    Measure("latency_p95_ms", "95th pct. latency (ms)", False, digits=1, scale=logarithmic),
    Measure("start_median_ms", "Median start (ms)", False, digits=1, scale=logarithmic),
]
MISSED = Measure("missed_share", "Missed frames", False, per("missed_frames", "arrived_frames"))
_SUMS = ("timed_frames", "seconds", "missed_frames", "arrived_frames")


class Timing(NamedTuple):
    sums: dict[str, np.ndarray]
    updates: np.ndarray
    """The measured seconds of each frame on which the tracker did not start."""
    starts: np.ndarray


def speed_measures(realtime: bool) -> list[Measure]:
    return [FPS, *LATENCIES, MISSED] if realtime else [FPS, *LATENCIES]


def timing(selections: np.ndarray, files: list[RunFile], runs: list[Run]) -> Timing:
    """The times of one sequence's runs, with sums over each of (A, N) selections of frames."""
    updates, starts = [np.zeros(0)], [np.zeros(0)]
    sums = np.zeros((len(_SUMS), len(selections)))
    for file, run in zip(files, runs):
        if run.seconds is None or not (measured := (run.seconds > 0) & (run.seconds < np.inf)).any():
            continue
        start = run.regions.kinds == Kind.START
        start[file.number if file.anchor else 0] = True
        update = ~start & (run.regions.kinds != Kind.SKIPPED)
        timed = update & measured
        updates.append(run.seconds[timed])
        starts.append(run.seconds[start & measured])
        sums += np.array([timed, np.where(timed, run.seconds, 0), update & ~measured, update]) @ selections.T
    return Timing(dict(zip(_SUMS, sums)), np.concatenate(updates), np.concatenate(starts))


def latencies(timings: list[Timing]) -> dict[str, float | None]:
    """The scores of `LATENCIES` over these sequences."""
    updates, starts = (np.concatenate(part) for part in zip(*(one[1:] for one in timings)))
    scores = _milliseconds(updates, 0.5), _milliseconds(updates, 0.95), _milliseconds(starts, 0.5)
    return {measure.key: score for measure, score in zip(LATENCIES, scores)}


def _milliseconds(seconds: np.ndarray, share: float) -> float | None:
    """A quantile, without the cost of `np.quantile` on many small arrays."""
    if not len(seconds):
        return None
    ranks = np.arange(len(seconds))
    return 1000 * float(np.interp(share * ranks[-1], ranks, np.sort(seconds)))
