"""Seeds and observes any Python program that runs as a tracker. Python runs it first, from PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import random
import stat
import sys
from typing import Any

_SEEDERS = {
    "numpy.random": lambda module, seed: module.seed(seed),
    "cv2": lambda module, seed: module.setRNGSeed(seed),
    "torch": lambda module, seed: module.manual_seed(seed),
}
THREAD_SETTERS = {"cv2": "setNumThreads", "torch": "set_num_threads"}
_TOOLKIT = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4))
_SYSTEM = "/proc/ /sys/ /etc/ /bin/ /lib/ /lib64/ /usr/bin/ /usr/lib/ /usr/lib64/ /usr/share/ /usr/local/cuda"
_NOT_USERS = (os.path.dirname(os.__file__) + os.sep, _TOOLKIT + os.sep, *_SYSTEM.split())
_BOOKKEEPING = ("site-packages", "dist-packages", ".egg-info", ".dist-info", f"{os.sep}.git{os.sep}")
_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND


class Seeding:
    """An import hook, so that a library is seeded without being imported for that alone."""

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def seed(self, seed: int) -> None:
        random.seed(seed)
        self._seed, self._waiting = seed, _SEEDERS.keys() - sys.modules.keys()
        for name in _SEEDERS.keys() - self._waiting:
            _SEEDERS[name](sys.modules[name], seed)

    def find_spec(self, name: str, *_: Any) -> Any:
        if name not in self._waiting:
            return None
        self._waiting.remove(name)
        found: Any = importlib.util.find_spec(name)
        self._waiting.add(name)  # the caller may only be asking whether it exists
        if found and found.origin and found.loader:
            execute = found.loader.exec_module

            def execute_and_seed(module: Any) -> None:
                self._waiting.discard(name)
                execute(module)
                _SEEDERS[name](sys.modules[name], self._seed)
                if name in THREAD_SETTERS and self._threads:
                    getattr(sys.modules[name], THREAD_SETTERS[name])(self._threads)

            found.loader.exec_module = execute_and_seed
        return found


def is_users(path: str) -> bool:
    """Whether a file belongs neither to the system, nor to an installed library, nor to this toolkit."""
    return not path.startswith(_NOT_USERS) and not any(part in path for part in _BOOKKEEPING)


def stamp(path: str) -> str:
    """A text that changes whenever the file does, and begins with the time of its last change."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    parts = status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
    return "{} {} {} {}".format(*parts) if stat.S_ISREG(status.st_mode) else ""


def note(path: str, written: bool = False) -> None:
    """Add a file to the list that VOT_RUN_READS names, with its stamp or the word "written"."""
    listing, state = os.environ.get("VOT_RUN_READS"), "written" if written else stamp(path)
    if listing and state and path != listing:
        with open(listing, "ab") as file:
            file.write(os.fsencode(f"{state}\t{path}\0"))


def _audit(event: str, arguments: Any) -> None:
    if event == "open":
        name, written = arguments[0], bool(arguments[2] & _WRITING)
    elif event in ("os.rename", "import", "ctypes.dlopen"):
        name, written = arguments[event != "ctypes.dlopen"], event == "os.rename"
    else:
        return
    if isinstance(name, (str, bytes, os.PathLike)) and "VOT_RUN_READS" in os.environ:
        path = os.path.abspath(os.fsdecode(name))
        if is_users(path) and "__pycache__" not in path:
            note(path, written)
        elif is_users(path) and path.endswith(".pyc") and not written:
            # Python then reads the source. Its cache misses an edit of the same size within one second.
            raise FileNotFoundError(path)


_observing = False


def observe() -> None:
    """Note the user's files that Python opens from now on. Before Python 3.8 it cannot tell."""
    global _observing
    if hasattr(sys, "addaudithook") and not _observing:
        _observing = True
        sys.addaudithook(_audit)


def _run_hidden_namesake() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    found = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if found and found.loader:
        found.loader.exec_module(importlib.util.module_from_spec(found))


if __name__ == "sitecustomize":
    if "VOT_RUN_SEED" in os.environ:
        seeding = Seeding(int(os.environ.get("VOT_RUN_THREADS", 0)))
        seeding.seed(int(os.environ["VOT_RUN_SEED"]))
        sys.meta_path.insert(0, seeding)
    _run_hidden_namesake()
    observe()
