"""Starting a tracker for a run, in a process that has run nothing else."""

import contextlib
import os
import pickle
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError, UsageError, unknown
from .contract import Frame, Host, Instance, Traits
from .livecode import dumps
from .loading import import_folders, interpreter, locate
from .processes import PATIENCE, Guard, Process
from .specs import Spec
from .standalone import channel
from .trax.batch import BatchTracker
from .trax.tracker import TraxTracker

_SCRIPT = Path(channel.__file__).with_name("serve.py")


class Served(Instance):
    """A class, reached through the `Server` in its process."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.lock = threading.Lock()

    def ask(self, *request: object) -> Any:
        value, error = self._exchange(request)
        if not error:
            return value
        kind, arguments, traceback = error
        self.process.write_log(traceback.encode(errors="replace"))
        message = str(unknown(*arguments) if len(arguments) == 3 else "".join(map(str, arguments)))
        raise (InputError if kind == "InputError" else UsageError)(message)

    def build(self, spec: Spec, seed: int) -> None:
        self.seed(seed)
        self.traits = Traits(**self.ask("build", self._packed(spec), spec.interface, Traits()._asdict()))

    def seed(self, seed: int) -> None:
        self.ask("seed", seed)

    def call(self, places: Any, frame: Frame | None, arriving: dict[str, Any], fresh: bool) -> Any:
        return self.ask("call", places, frame, arriving, fresh)

    def follow(self, store: str, steps: list[Any]) -> tuple[list[Any], Any]:
        return self.ask("follow", store, steps)

    def host(self) -> Host:
        return Host(*self.ask("host"))

    def close(self) -> None:
        if self.process.pid:
            self.ask("close")
            self.process.end(PATIENCE)
            self.process.output.close()

    def _packed(self, spec: Spec) -> object:
        return spec.params if spec.python else dumps(spec.params)

    def _exchange(self, request: tuple[object, ...]) -> Any:
        try:
            with contextlib.suppress(BrokenPipeError):  # reading then finds the end too
                channel.send(self.process.input, request)
            return channel.receive(self.process.output)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            error = self.process.failure()
            self.process.output.close()
            raise error from None


class Launcher:
    """Forks each instance from a process that has only imported its class, or else starts a new interpreter.

    All the workers share it. VOT_RUN_FORK=0 turns forking off.
    """

    def __init__(self) -> None:
        self.guard = Guard()
        self._parents: dict[object, Served | None] = {}
        """The process to fork, by class and device; None if forking it is not safe."""
        self._locks: dict[object, threading.Lock] = defaultdict(threading.Lock)

    def start(
        self, spec: Spec, seed: int, device: object, new: Callable[[], Process], fork: bool
    ) -> Instance:
        """A tracker that is built and seeded. `new` gives each process that this needs."""
        if spec.is_program:
            return (BatchTracker if spec.program.batch else TraxTracker)(spec, seed, new())
        served = self.load(spec, device, new, fork)
        served.build(spec, seed)
        return served

    def load(self, spec: Spec, device: object, new: Callable[[], Process], fork: bool) -> Served:
        """A process that has imported the class, and done nothing else."""
        key = (spec.pickled or spec.use, spec.folder, spec.python, device)
        if fork and os.environ.get("VOT_RUN_FORK") != "0":
            with self._locks[key]:
                if key not in self._parents or ((parent := self._parents[key]) and not parent.process.pid):
                    served = _import(spec, new())
                    self._parents[key] = served if served.ask("can_fork") else None
                    if not self._parents[key]:
                        return served
                if parent := self._parents[key]:
                    return _fork(parent, new())
        return _import(spec, new())

    def close(self) -> None:
        for parent in filter(None, self._parents.values()):
            parent.process.end(PATIENCE)
            parent.process.output.close()
        self.guard.close()


def _import(spec: Spec, process: Process) -> Served:
    """The import has a fixed seed, since forks with different seeds share it."""
    source, attribute = (spec.pickled, "") if spec.pickled else locate(str(spec.use), spec.folder)
    process.spawn([interpreter(spec), str(_SCRIPT)], spec.folder, {}, seed=0)
    served, ours = Served(process), [] if spec.python else list(map(os.path.abspath, sys.path))
    served.ask("load", source, attribute, [*import_folders(spec), *ours])
    process.reads.collect()
    return served


def _fork(parent: Served, process: Process) -> Served:
    def ask(*request: object) -> Any:
        with parent.lock:
            return parent.ask(*request)

    (theirs_in, requests), (replies, theirs_out) = os.pipe(), os.pipe()
    ours = open(requests, "wb"), open(replies, "rb")  # noqa: SIM115
    try:
        pipes = [f"/proc/{os.getpid()}/fd/{end}" for end in (theirs_in, theirs_out)]
        pid = ask("fork", *pipes, str(process.log), str(process.reads.listing))
    finally:
        os.close(theirs_in)
        os.close(theirs_out)
    process.adopt(pid, *ours, partial(ask, "wait", pid))
    process.reads.digests |= parent.process.reads.collect()
    process.reads.written |= parent.process.reads.written
    process.write_log(parent.process.printed())
    return Served(process)
