"""Which samples the filters keep, and how much each counts."""

import numpy as np

SLOTS = 30
START_SHARE = 0.25
"""The least weight of the start frame's views together, which keeps the filters from drifting."""


class Memory:
    def __init__(self, start_views: int) -> None:
        self.fixed, self.slots = start_views, start_views + SLOTS
        self.weights = np.append(2.0, np.ones(start_views - 1)) / (start_views + 1)

    def forget(self) -> None:
        """Keep only the start frame's views."""
        self.weights = self.weights[: self.fixed] / self.weights[: self.fixed].sum()

    def admit(self, rate: float) -> int:
        """The slot for a new sample, which gets the weight `rate`. When all are full, the lightest goes."""
        if len(self.weights) < self.slots:
            self.weights = np.append(self.weights, 0)
        start, later = np.split(self.weights, [self.fixed])
        slot = int(later.argmin())
        later[slot] = 0
        self.weights *= (1 - rate) / self.weights.sum()
        later[slot] = rate
        if start.sum() < START_SHARE:
            start *= START_SHARE / start.sum()
            later *= (1 - START_SHARE) / later.sum()
        return self.fixed + slot
