"""The user's modules and files that a tracker has read, and digests of their content."""

import ast
import contextlib
import hashlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .standalone.startup.sitecustomize import is_users, stamp

CHANGED = "changed since it was read"
_SETTINGS = tuple(os.path.expanduser(f"~/{name}") for name in (".cache", ".config", ".netrc", ".triton"))
_OUTPUTS = (".log", ".txt", ".csv", ".jsonl", ".out")
_digests: dict[str, dict[str, str]] = {}
"""By path and stamp, so that a checkpoint is hashed once however many runs load it."""


class Reads:
    """Gathers what the hook in a tracker's process lists, and what can be seen from outside."""

    def __init__(self, listing: Path) -> None:
        self.listing, self.digests = listing, dict[str, str]()
        self._written: set[str] = set()
        self._seen: dict[str, str] = {}
        self._restart()

    def see(self, paths: Iterable[str | Path]) -> None:
        """Add files that native code may have read."""
        self._seen |= {path: state for path in map(os.path.abspath, paths) if (state := stamp(path))}

    def collect(self, frames: Iterable[str] = ()) -> dict[str, str]:
        """The digests so far, by path. The `frames` and whatever the tracker wrote are no part of it."""
        entries = [entry.split("\t", 1) for entry in os.fsdecode(self.listing.read_bytes()).split("\0")[:-1]]
        self._written |= {path for state, path in entries if state == "written"}
        self._seen |= {path: state for state, path in entries}
        scratch = f"{self.listing.parents[1]}{os.sep}"
        for path in self._seen.keys() - self._written - set(frames):
            changed, _, size, _ = map(int, self._seen[path].split())
            made_by_the_run = changed > self._began and path not in _digests
            ignored = path.startswith(scratch) or (path.startswith(_SETTINGS) and size < 1 << 20)
            if not made_by_the_run and not ignored:
                self.digests[path] = content_digest(path, self._seen[path])
        self._restart()
        return {path: content for path, content in self.digests.items() if path not in self._written}

    def _restart(self) -> None:
        self._seen.clear()
        self.listing.write_bytes(b"")
        self._began = self.listing.stat().st_ctime_ns


def content_digest(path: str, state: str = "") -> str:
    """The digest of a file now, or when it had the stamp `state`. Comments and docstrings do not count."""
    state = state or stamp(path)
    if state not in _digests.get(path, ()):
        content = hashlib.sha256()
        with contextlib.suppress(OSError), open(path, "rb") as file:
            while block := _bare_code(file.read()) if path.endswith(".py") else file.read(1 << 20):
                content.update(block)
        if not state or stamp(path) != state:
            return CHANGED
        _digests.setdefault(path, {})[state] = content.hexdigest()[:16]
    return _digests[path][state]


def named_files(value: Any, folder: Path) -> Iterator[Path]:
    """The files that parameters or a command name, less those that look like a tracker's output."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from named_files(item, folder)
    elif isinstance(value, str | Path):
        for word in {str(value), *re.split(r"""[\s,=:"']+""", str(value))}:
            if os.path.isfile(path := folder / os.path.expanduser(word)) and path.suffix not in _OUTPUTS:
                yield path


def native_files(pid: int, folders: list[Path], children: bool) -> Iterator[Path]:
    """What a process has mapped from `folders`, such as its libraries; and what its children run."""
    import psutil

    inside = tuple(f"{folder}{os.sep}" for folder in folders)
    with contextlib.suppress(psutil.Error):
        for process in [psutil.Process(pid), *(psutil.Process(pid).children(True) if children else ())]:
            with contextlib.suppress(psutil.Error, OSError):
                found = list(named_files(process.cmdline(), Path(process.cwd()))) if children else []
                yield from (path for path in found if is_users(str(path)) and not _in_environment(path))
                mapped = set(re.findall("/.*", os.fsdecode(Path(f"/proc/{process.pid}/maps").read_bytes())))
                found = [Path(path) for path in mapped if path.startswith(inside) and is_users(path)]
                yield from (path for path in found if not _in_environment(path))


def _in_environment(path: Path) -> bool:
    marks = ("conda-meta", "pyvenv.cfg", "bin/pydoc3")
    return any((folder / mark).exists() for folder in path.parents[:3] for mark in marks if folder.name)


def _bare_code(source: bytes) -> bytes:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                del node.body[: ast.get_docstring(node) is not None]
        return ast.unparse(tree).encode(errors="replace")
    except (SyntaxError, ValueError, RecursionError):
        return source
