"""The ground truth, spoilt by a chosen amount: a detector whose quality is a setting."""

import os
import zlib

import numpy as np

from vot_toolkit import Frame

from ..limits import check_numbers


class NoisyOracle:
    """Reports the true box, but for `misses`, the share of frames in which it does not.

    `jitter` is the standard deviation of the centre, in box sides, and of each side's logarithm.
    `false_alarms` is the mean number, per frame, of target-sized boxes placed anywhere in the image.
    True boxes score from 0.4 to 1 and false ones from 0 to 0.6. A frame's noise depends on `seed` alone.
    """

    deterministic = True
    reusable = True
    uses_ground_truth = True

    def __init__(self, misses: float = 0.0, jitter: float = 0.0, false_alarms: float = 0.0, seed: int = 0):
        check_numbers(0, 1, misses=misses, jitter=jitter)
        check_numbers(0, 1000, false_alarms=false_alarms)
        check_numbers(0, whole=True, seed=seed)
        self.misses, self.jitter, self.false_alarms, self.seed = misses, jitter, false_alarms, seed

    def detect(self, image: np.ndarray, frame: Frame) -> np.ndarray:
        rng = np.random.default_rng([self.seed, zlib.crc32(os.fsencode(frame.sequence)), frame.index])
        extent = np.array(image.shape[1::-1])
        size = extent / 8 if frame.truth is None else np.array(frame.truth[2:])
        found = [
            (rng.random(2) * extent, size * rng.lognormal(0, 0.25, 2), rng.uniform(0, 0.6))
            for _ in range(rng.poisson(self.false_alarms))
        ]
        if frame.truth is not None and rng.random() >= self.misses:
            centre = frame.truth[:2] + size * rng.normal(0.5, self.jitter, 2)
            found.append((centre, size * rng.lognormal(0, self.jitter, 2), rng.uniform(0.4, 1)))
        return np.array([[*(centre - sides / 2), *sides, score] for centre, sides, score in found])
