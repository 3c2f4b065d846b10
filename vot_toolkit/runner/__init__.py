"""Running trackers: what is left to do, and the processes that do it."""

from .fingerprints import Request
from .resources import Resources
from .running import Progress, frames_to_run, run_trackers

__all__ = ["Progress", "Request", "Resources", "frames_to_run", "run_trackers"]
