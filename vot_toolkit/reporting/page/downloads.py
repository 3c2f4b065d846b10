"""The files that a page holds in itself, so that its links work wherever it is sent."""

import base64
from collections.abc import Mapping
from pathlib import PurePosixPath

_TYPES = {
    ".tex": "text/x-tex",
    ".txt": "text/plain",
    ".md": "text/markdown",
    ".pdf": "application/pdf",
    ".csv": "text/csv",
}
"""The media type of each suffix that is offered, most wanted first."""
_LARGEST_TEXT = 40_000


def embedded(files: Mapping[str, bytes], room: int) -> dict[str, str]:
    """A data address for as many of the files as fit into `room` bytes, by their paths."""
    addresses = {}
    for suffix, media_type in _TYPES.items():
        paths = [path for path in files if PurePosixPath(path).suffix == suffix]
        for path in sorted(paths, key=lambda path: len(files[path])):
            size = len(files[path]) * 4 // 3
            if size <= room and (suffix == ".pdf" or size <= _LARGEST_TEXT):
                addresses[path] = f"data:{media_type};base64,{base64.b64encode(files[path]).decode()}"
                room -= len(addresses[path])
    return addresses
