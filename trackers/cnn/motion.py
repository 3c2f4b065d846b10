"""Where the target should be next, and how firmly its past allows that to be believed."""

import numpy as np

PRIOR_FLOOR = 0.28
"""What is left of a response far from the prediction."""


class Motion:
    """Constant velocity. `jitter` is the usual error of the prediction, in target sizes.

    So a steady walker is held against a look-alike, and coasts behind an obstacle, while a bouncing ball is
    followed wherever it is seen.
    """

    def __init__(self, centre: np.ndarray) -> None:
        self.centre, self.velocity = centre, np.zeros(2)
        self.jitter, self.sightings = 0.3, 0

    @property
    def steadiness(self) -> float:
        """1 for a target that keeps to its path, and 0 for one that does not."""
        return float(np.clip((0.25 - self.jitter) / 0.15, 0, 1))

    def predict(self, limits: np.ndarray) -> np.ndarray:
        return np.clip(self.centre + self.velocity, 0, limits)

    def prior(self, offsets: np.ndarray, doubts: int) -> np.ndarray:
        """(S, S) factors on a response, at (S,) offsets in target sizes. They widen over doubtful frames."""
        spread = np.clip(4 * self.jitter * (1 + 0.15 * doubts), 0.2, 1.2)
        bell = np.exp(-((offsets / spread) ** 2) / 2).astype(np.float32)
        return PRIOR_FLOOR + (1 - PRIOR_FLOOR) * bell * bell[:, None]

    def coast(self, limits: np.ndarray) -> None:
        self.centre, self.velocity = self.predict(limits), 0.95 * self.velocity

    def correct(self, error: np.ndarray, distance: float, quality: float, limits: np.ndarray) -> None:
        """The target was seen `error` pixels, or `distance` target sizes, from the prediction.

        As in a Kalman filter, a sighting of poor `quality` (1 is usual) moves a steady target little.
        """
        gain = self.jitter**2 / (self.jitter**2 + (0.4 * max(0.85 - quality, 0)) ** 2)
        centre, trust = np.clip(self.predict(limits) + gain * error, 0, limits), min(quality, 1)
        self.sightings += 1
        self.jitter += (distance - self.jitter) * max(0.1, 1 / (self.sightings + 1)) * trust**2
        self.jitter = max(self.jitter, 1e-3)
        self.velocity += (centre - self.centre - self.velocity) * max(0.15, 1 / self.sightings) * trust
        self.centre = centre
