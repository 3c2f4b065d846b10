"""Result folders: reading every toolkit's, and writing ours."""

from .finding import find_results
from .folders import RunSet
from .names import folder_name, home_folder
from .records import Record
from .runs import RESTART_GAP, Run, RunFile, format_run
from .store import Slot, Store

__all__ = [
    "RESTART_GAP",
    "Record",
    "Run",
    "RunFile",
    "RunSet",
    "Slot",
    "Store",
    "find_results",
    "folder_name",
    "format_run",
    "home_folder",
]
