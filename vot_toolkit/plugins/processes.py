"""A tracker's process, as it is started, watched and ended from outside."""

import contextlib
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO

from ..errors import InputError, UsageError
from . import guard
from .reads import Reads

PATIENCE = 3.0
"""The seconds that a tracker gets to end by itself."""
_LOG_BYTES = 1 << 22
_STARTUP = Path(__file__).parent / "standalone" / "startup"
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_DESTRUCTOR_ERROR = re.compile(r"^Exception ignored .*\n(Traceback.*\n([ \t].*\n)*)?.*", re.M)


class Guard:
    """A scratch folder, and the process that removes it and ends every tracker however the command ends."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="vot-run-"))
        command = [sys.executable, "-I", guard.__file__, str(self.folder)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)

    def tell(self, pid: int) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(b"%d\n" % pid)

    def close(self) -> None:
        self.tell(0)  # a fork of our own process may be keeping the pipe open
        self._process.communicate()


class Process:
    """The process of one tracker instance, its log, and the files that it reads.

    It can be started again after it has ended, as some TraX trackers need at each start.
    """

    input: IO[bytes]
    output: IO[bytes]
    stopped = ""
    """Why it was killed, if it has overrun a time limit."""
    _status = 0

    def __init__(self, guard: Guard, threads: int, device: str | None) -> None:
        self.folder, self._guard = Path(tempfile.mkdtemp(dir=guard.folder)), guard
        self.log, self.reads, self.pid = self.folder / "log", Reads(self.folder / "reads"), 0
        self.log.touch()
        self._variables = dict.fromkeys(_THREAD_SETTINGS, str(threads)) | {
            "VOT_RUN_THREADS": str(threads),
            "PYTHONHASHSEED": "0",
            "PYTHONIOENCODING": "utf-8:replace",
            "PYTHONUNBUFFERED": "1",
            "VOT_RUN_READS": str(self.reads.listing),
            **({} if device is None else {"CUDA_VISIBLE_DEVICES": device}),
        }

    def spawn(self, command: list[str], folder: Path, variables: dict[str, str], seed: int) -> None:
        variables = os.environ | self._variables | {"VOT_RUN_SEED": str(seed)} | variables
        inherited = map(os.path.abspath, filter(None, variables.get("PYTHONPATH", "").split(os.pathsep)))
        variables["PYTHONPATH"] = os.pathsep.join([str(_STARTUP), *inherited])
        pipe = subprocess.PIPE
        try:
            with self.log.open("ab") as log:
                process = subprocess.Popen(
                    command, -1, None, pipe, pipe, log, cwd=folder, env=variables, start_new_session=True
                )
        except OSError as error:
            raise UsageError(f"{command[0]} cannot be run from {folder}: {error.strerror}.") from None
        assert process.stdin and process.stdout
        self.adopt(process.pid, process.stdin, process.stdout, process.wait)

    def adopt(self, pid: int, input: IO[bytes], output: IO[bytes], wait: Callable[[], int]) -> None:
        """`wait` gives the exit status, once the process has ended."""
        self.pid, self.input, self.output, self._wait = pid, input, output, wait
        self._guard.tell(pid)

    @property
    def dead(self) -> bool:
        """Whether it has ended by itself. Its children may still keep its pipes open."""
        import psutil

        try:
            return bool(self.pid) and psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    @property
    def memory(self) -> float:
        """Its resident memory in bytes, or infinity if that is not known."""
        import psutil

        try:
            return psutil.Process(self.pid).memory_info().rss if self.pid else math.inf
        except psutil.Error:
            return math.inf

    @property
    def holds_lock(self) -> bool:
        """Whether it has locked a file. Only Linux tells."""
        locks = Path("/proc/locks")
        return locks.exists() and str(self.pid) in locks.read_text().split()

    def kill(self, search: bool = True) -> None:
        if pid := self.pid:
            guard.kill_tree(pid, search)

    def end(self, patience: float = 0, search: bool = False) -> int:
        """Kill it with its children, if need be after `patience` seconds. Gives its exit status."""
        if self.pid:
            timer = threading.Timer(patience, self.kill)
            (timer.start if patience else partial(self.kill, search))()
            with contextlib.suppress(OSError):
                self.input.close()
            self._status = self._wait()
            timer.cancel()
            self.kill(search=False)
            self._guard.tell(-self.pid)
            self.pid = 0
        return self._status

    def failure(self, when: str = "") -> InputError:
        """The error that tells how it ended, with its last words."""
        if (status := self.end()) < 0:
            hint = ", as happens when memory runs out" if -status == getattr(signal, "SIGKILL", None) else ""
            return InputError(f"died of signal {-status} ({signal.strsignal(-status)}){hint} {when}".strip())
        lines = _DESTRUCTOR_ERROR.sub("", self.printed().decode(errors="replace")).strip().splitlines()
        last = f": {lines[-1].strip()[:300]}" if lines else ", and printed nothing"
        return InputError(f"ended its process with exit status {status} {when}".strip() + last)

    def write_log(self, text: bytes) -> None:
        if text:
            with contextlib.suppress(FileNotFoundError), self.log.open("ab") as log:
                log.write(text)

    def copy_to_log(self, stream: IO[bytes]) -> None:
        with stream:
            while text := os.read(stream.fileno(), 1 << 16):
                self.write_log(text)

    def working_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def discard(self) -> None:
        """Remove its files, once it has ended."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def take_log(self) -> bytes:
        """What was printed since the last call."""
        if text := self.printed():
            os.truncate(self.log, 0)
        return text

    def printed(self) -> bytes:
        with self.log.open("rb") as log:
            skipped = log.seek(max(log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
            return (b"[%d earlier bytes left out]\n" % skipped if skipped else b"") + log.read()
