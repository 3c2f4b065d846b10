"""Telling a tracker's speed from the speed of doing nothing."""

from .style import Entry

IDLE_FPS = 20_000
"""A frame in 50 microseconds leaves no time to look at it."""


def is_idle(entry: Entry) -> bool:
    """Whether the tracker does no work, as `static`. Its speed is the clock's, and is not ranked."""
    return (entry.tracker.scores.get("fps") or 0) > IDLE_FPS
