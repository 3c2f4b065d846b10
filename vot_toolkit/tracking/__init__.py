"""How a tracker is taken through a sequence."""

from .loop import Loop, Settings
from .session import Session

__all__ = ["Loop", "Session", "Settings"]
