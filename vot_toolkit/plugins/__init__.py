"""The tracker contract, and turning a name or a file into a tracker in a process of its own."""

from .contract import Answer, Frame, Instance, Tracker, Traits, start_region
from .loading import load_plugin
from .specs import Spec

__all__ = ["Answer", "Frame", "Instance", "Spec", "Tracker", "Traits", "load_plugin", "start_region"]
