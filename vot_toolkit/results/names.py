"""How folders and files are named in the VOT layout."""

import os
import re
from pathlib import Path

from ..arguments import PathLike
from ..errors import InputError


def folder_name(label: str) -> str:
    """A label as one safe path component on every system; `urllib.parse.unquote` gives the label back."""
    unsafe = r'[\x00-\x1f/\\:*?"<>|]|^\.|[. ]$|%(?=[0-9A-Fa-f]{2})'
    return re.sub(unsafe, lambda match: f"%{ord(match[0]):02X}", label)


def home_folder(given: PathLike | None, home: str, dataset: str) -> Path:
    """The folder is the one given or else `<home>/<dataset>`, since datasets share sequence names."""
    if given is not None and not isinstance(given, str | os.PathLike):
        raise InputError(f"{given!r:.80} is not a path for the {home}.")
    return Path(os.path.abspath(Path(given).expanduser() if given else Path(home, folder_name(dataset))))


def run_stem(sequence: str, number: int, anchor: bool) -> str:
    """A run's file name, less its ending. `number` is the repetition, from 1, or the anchor's frame."""
    return f"{folder_name(sequence)}_{number:0{8 if anchor else 3}d}"
