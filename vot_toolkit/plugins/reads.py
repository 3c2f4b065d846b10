"""The user's modules and files that a tracker has read, and digests of their content."""

import ast
import contextlib
import hashlib
import itertools
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from .loading import import_folders
from .specs import Spec
from .standalone.startup.sitecustomize import is_users, stamp

CHANGED = "changed since it was read"
_SETTINGS = tuple(os.path.expanduser(f"~/{name}") for name in (".cache", ".config", ".netrc"))
_COMPILER_CACHES = re.compile(r"torchinductor_|torch_extensions|\.triton")
_OUTPUTS = (".log", ".txt", ".csv", ".jsonl", ".out")
_NATIVE_WEIGHTS = (".safetensors", ".onnx", ".engine", ".pb", ".caffemodel", ".tflite", ".h5", ".bin", ".xml")
_digests: dict[str, dict[str, str]] = {}
"""By path and stamp, so that a checkpoint is hashed once however many runs load it."""


class Reads:
    """Gathers what the hook in a tracker's process lists, and what can be seen from outside."""

    def __init__(self, listing: Path) -> None:
        self.listing, self.digests = listing, dict[str, str]()
        self.written: set[str] = set()
        self._seen: dict[str, str] = {}
        self._restart()

    def see(self, paths: Iterable[str | Path]) -> None:
        """Add files that native code may have read, unless they changed during the run, as output does."""
        states = {path: stamp(path) for path in map(os.path.abspath, paths)}
        self._seen |= {path: state for path, state in states.items() if state and not self._is_new(state)}

    def collect(self, frames: Collection[str] = ()) -> dict[str, str]:
        """The digests so far, by path. The `frames` and whatever the tracker wrote are no part of it."""
        lines = (line.split("\t", 1) for line in os.fsdecode(self.listing.read_bytes()).split("\0")[:-1])
        entries = [(state, path) for state, path in lines if self._matters(path, state)]
        self.written |= {path for state, path in entries if state == "written"}
        self._seen |= {path: state for state, path in entries}
        paths = self._seen.keys() - self.written - set(frames)
        if any(path.endswith(frame[-4:]) for frame in itertools.islice(frames, 1) for path in paths):
            paths -= set(map(os.path.realpath, frames))
        for path in paths:
            if path in _digests or not self._is_new(self._seen[path]):  # or else native code has just made it
                self.digests[path] = content_digest(path, self._seen[path])
        self._restart()
        return {path: content for path, content in self.digests.items() if path not in self.written}

    def _is_new(self, state: str) -> bool:
        return int(state.split()[0]) > self._began

    def _matters(self, path: str, state: str) -> bool:
        """Libraries keep small files of their own in the home folder, beside models and their code."""
        if path.startswith(f"{self.listing.parents[1]}{os.sep}") or _COMPILER_CACHES.search(path):
            return False
        model = state != "written" and int(state.split()[2]) > 1 << 20
        return model or not path.startswith(_SETTINGS) or path.endswith(".py") or "snapshots" in path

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


def unseen_files(spec: Spec, pid: int) -> Iterator[Path]:
    """What native code may have read: the files that a spec names, and those that its process shows."""
    import psutil

    yield from _named_files([spec.params, spec.is_program and spec.program.command], spec.folder)
    yield from (file for path in spec.paths if spec.is_program for file in path.rglob("*.m"))
    inside, shown = tuple(folder + os.sep for folder in import_folders(spec)), list[Path]()
    with contextlib.suppress(psutil.Error):
        tree = [psutil.Process(pid), *(psutil.Process(pid).children(True) if spec.is_program else ())]
        for process in tree if pid else ():
            with contextlib.suppress(psutil.Error, OSError):
                shown += _named_files(process.cmdline(), Path(process.cwd())) if spec.is_program else ()
                mapped = set(re.findall("/.*", os.fsdecode(Path(f"/proc/{process.pid}/maps").read_bytes())))
                shown += (Path(path) for path in mapped if path.startswith(inside))
    yield from (path for path in shown if is_users(str(path)) and not _in_environment(path))


def _named_files(value: Any, folder: Path) -> Iterator[Path]:
    """Of a named folder, the weights that are usually loaded natively. What looks like output is left out."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _named_files(item, folder)
    elif isinstance(value, str | Path):
        for word in {str(value), *re.split(r"""[\s,=:"']+""", str(value))} - {""}:
            if os.path.isfile(path := folder / os.path.expanduser(word)) and path.suffix not in _OUTPUTS:
                yield path
            elif os.path.isdir(path):
                yield from (file for file in path.glob("*") if file.suffix in _NATIVE_WEIGHTS)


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
