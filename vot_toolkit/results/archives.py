"""Listing and reading files in folders and in zips alike. A zip's member has the path `<zip>/<member>`."""

import io
import os
import zipfile
import zlib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

MAX_MEMBER_BYTES = 256 << 20
"""The most that one member of a zip may unpack to."""
MAX_NESTING = 2
"""A zip may lie in a zip, which is how cloud drives hand out a folder of them, but no deeper."""
_DEEPEST = 32
_CLUTTER = ("__MACOSX", "Thumbs.db", "__pycache__")
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OverflowError)


def is_zip(name: str) -> bool:
    return name[-4:].lower() == ".zip"


def list_folder(path: Path) -> tuple[list[str], list[str]]:
    """The sorted names of a folder's files, and of its folders and zips. Raises OSError or ValueError."""
    try:
        with os.scandir(path) as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries}
    except NotADirectoryError:
        archive, member = _locate(path / "_")
        is_folder = archive.folders.get(member[:-1], {})
    files: list[str] = []
    folders: list[str] = []
    for name in sorted(is_folder):
        if name[0] != "." and name not in _CLUTTER:
            (folders if is_folder[name] or is_zip(name) else files).append(name)
    return files, folders


def read_bytes(path: Path | str) -> bytes:
    """A file's content. Raises OSError or ValueError."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (NotADirectoryError, FileNotFoundError):  # Windows raises the second for a path through a file
        if ".zip" not in str(path).lower():
            raise
        archive, member = _locate(Path(path))
        return archive.read(member)


class _Archive:
    def __init__(self, source: Path | io.BytesIO) -> None:
        try:
            self._zip = zipfile.ZipFile(source)
        except _DAMAGED as error:
            raise ValueError(f"this is no whole zip ({error}); download it again") from None
        self._members: dict[str, zipfile.ZipInfo] = {}
        self.folders: dict[str, dict[str, bool]] = defaultdict(dict)
        """For each folder, such as "" or "a/b/", whether each name in it is a folder."""
        for info in self._zip.infolist():
            parts = [part for part in info.filename.replace("\\", "/").split("/") if part.strip(".")]
            if parts and not info.filename.endswith(("/", "\\")):
                self._members["/".join(parts)], folder = info, ""
                for depth, part in enumerate(parts[:_DEEPEST], 1):
                    self.folders[folder][part] = depth < len(parts)
                    folder += part + "/"

    def read(self, member: str) -> bytes:
        if (info := self._members.get(member)) is None:
            raise FileNotFoundError(2, "No such file in the zip")
        if info.file_size > MAX_MEMBER_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_MEMBER_BYTES >> 20} MB")
        try:
            with self._zip.open(info) as file:
                return file.read(info.file_size + 1)
        except _DAMAGED as error:
            raise ValueError(f"it cannot be unpacked ({error})") from None


def _locate(path: Path) -> tuple[_Archive, str]:
    """The innermost zip above a path, and the rest of the path."""
    zips = [parent for parent in path.parents if is_zip(parent.name) and not parent.is_dir()]
    if not zips:
        raise FileNotFoundError(2, "No such file or directory")
    if len(zips) > MAX_NESTING:
        raise ValueError(f"zips are opened only {MAX_NESTING} deep; unpack the outer one")
    status = zips[-1].stat()
    archive = _open(zips[0], len(zips) > 1, (status.st_mtime_ns, status.st_size, os.getpid()))
    return archive, path.relative_to(zips[0]).as_posix()


@lru_cache(4)
def _open(path: Path, nested: bool, version: tuple[int, int, int]) -> _Archive:
    """Open a zip once for each `version`, which names the process too: a fork shares its file position."""
    return _Archive(io.BytesIO(read_bytes(path)) if nested else path)
