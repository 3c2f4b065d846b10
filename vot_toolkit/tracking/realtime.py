"""Real time, as a wrapper that any protocol can run on."""

from ..plugins import Answer
from ..regions import Region
from .session import Session

FREE_CALLS = 3


class RealTime:
    """Frames arrive `fps` times a second. A busy tracker misses some, and its last answer stands for them.

    Nothing waits: lateness is added up from the measured times. The first calls after a start are free.
    """

    def __init__(self, session: Session, fps: float) -> None:
        self._session, self._interval = session, 1 / fps
        self._free, self._late = 0, 0.0
        self._last: tuple[Region | None, float] = (None, float("nan"))

    def start(self, index: int, scale_box: bool) -> Answer:
        self._free, self._late = FREE_CALLS - 1, 0.0
        return self._session.start(index, scale_box)

    def step(self, index: int) -> Answer:
        if self._late >= self._interval - 1e-9:
            self._late -= self._interval
            return Answer(*self._last, seconds=0.0)
        answer = self._session.step(index)
        if self._free:
            self._free -= 1
        else:
            self._late = max(self._late + answer.seconds - self._interval, 0)
        self._last = answer.region, answer.confidence
        return answer
