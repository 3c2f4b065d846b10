"""How a tracker is taken through a sequence."""

from .loop import Settings, run_protocol
from .session import Session

__all__ = ["Session", "Settings", "run_protocol"]
