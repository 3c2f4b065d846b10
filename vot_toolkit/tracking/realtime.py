"""Real time, as a wrapper that any protocol can run on. Nothing waits: lateness comes from measured times."""

import math

from .session import Reply, Session

FREE_CALLS = 3


class RealTime:
    """Frames arrive `fps` times a second. A busy tracker misses some, and its last answer stands for them.

    Lateness adds up, and the first three calls from a start are free.
    """

    def __init__(self, session: Session, fps: float) -> None:
        self._session, self._fps = session, fps
        self._free, self._late = 0, 0.0
        """How many calls are still free, and by how many frames the tracker is behind."""
        self._last: Reply = ({}, 0.0)

    def call(self, index: int, arriving: list[str], fresh: bool) -> Reply:
        if fresh:
            self._free, self._late = FREE_CALLS, 0.0
        if self._busy() and not arriving:
            self._late -= 1
            return self._last[0], 0.0
        self._last = self._session.call(index, arriving, fresh)
        self._charge(self._last[1] * self._fps - 1)
        return self._last

    def _busy(self) -> bool:
        return self._late >= 1 - 1e-9

    def _charge(self, excess: float) -> None:
        """`excess` is how much longer than one frame the call took, in frames."""
        self._late = 0 if self._free else max(self._late + excess, 0)
        self._free = max(self._free - 1, 0)


class PythonRealTime(RealTime):
    """As in vot-toolkit 0.9.0: leftover lateness is dropped, and the first three late calls are free."""

    def _busy(self) -> bool:
        return self._late > 1

    def _charge(self, excess: float) -> None:
        self._late = 0 if self._free else excess
        self._free -= bool(self._free) and excess > 0


class MatlabRealTime(RealTime):
    """As in the MATLAB toolkit: a quick call makes up for nothing, and an answer counts when it arrives."""

    _shown: Reply = ({}, 0.0)

    def call(self, index: int, arriving: list[str], fresh: bool) -> Reply:
        answers, seconds = super().call(index, arriving, fresh)
        if not self._busy():
            self._shown = self._last
        return answers | self._shown[0], seconds

    def _busy(self) -> bool:
        return math.floor(self._late + 0.5 + 1e-9) >= 1

    def _charge(self, excess: float) -> None:
        self._late += 0 if self._free else max(excess, 0)
        self._free = max(self._free - 1, 0)


CLOCKS = {"exact": RealTime, "python": PythonRealTime, "matlab": MatlabRealTime}
