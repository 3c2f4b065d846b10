"""A tracker's process. Run as a script, it answers requests for a `Server` over its standard streams."""

import atexit
import contextlib
import faulthandler
import gc
import importlib
import io
import os
import random
import sys
import types
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import channel, server
else:
    # As a package of their own, since the tracker may have modules of the same names as these.
    sys.modules["_vot_run"] = types.ModuleType("_vot_run")
    sys.modules["_vot_run"].__path__ = [str(Path(__file__).resolve().parent)]
    sys.path = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    channel, server = (importlib.import_module(f"_vot_run.{name}") for name in ("channel", "server"))

hooks: Any = sys.modules.get("sitecustomize")


class ForkingServer(server.Server):
    """After `load`, it either builds the tracker itself or is forked once for each run."""

    def serve(self, requests: Any, replies: IO[bytes]) -> None:
        self._streams = requests, replies
        self._files = _listed("fd")
        while requests.peek(1):
            reply = self.handle(*channel.receive(requests))
            channel.send(replies, reply)
        # An ordinary exit would wait for the tracker's threads, and for torch to unload.
        atexit._run_exitfuncs()
        for value in gc.get_objects() if _listed("fd") != self._files or not self._files else ():
            with contextlib.suppress(Exception):
                if issubclass(type(value), io.IOBase):
                    value.flush()
        os._exit(0)

    def can_fork(self) -> bool:
        """Whether a fork equals a new interpreter after the import.

        It does not if the import has left threads, CUDA or open files, which forks would lack or share, or
        a random generator, whose state may have come from the system.
        """
        cuda = getattr(sys.modules.get("torch"), "cuda", None)
        alone = hasattr(os, "fork") and len(_listed("task")) == 1 and _listed("fd") == self._files
        if not alone or (cuda and cuda.is_initialized()) or any(map(_is_generator, _users_variables())):
            return False
        getattr(gc, "freeze", int)()  # or each fork's first collection would copy all of its memory
        return True

    def fork(self, requests: str, replies: str, log: str, reads: str) -> int:
        """Gives the process id of a copy that answers over the two named pipes."""
        with open(requests, "rb") as incoming, open(replies, "wb") as outgoing, open(log, "ab") as printed:
            pid = os.fork()
            if not pid:
                os.setsid()
                atexit._clear()  # those of the import run when the parent ends
                os.environ["VOT_RUN_READS"] = reads
                for stream in self._streams:
                    stream.close()
                for descriptor in (1, 2):
                    os.dup2(printed.fileno(), descriptor)
                try:
                    self.serve(incoming, outgoing)
                finally:
                    os._exit(1)
        return pid

    def wait(self, pid: int) -> int:
        """A fork's exit status, which is negative for a signal."""
        status = os.waitpid(pid, 0)[1]
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _listed(kind: str) -> "set[str]":
    """This process's threads or file descriptors. Only Linux lists them, so only Linux forks."""
    return set(os.listdir(f"/proc/self/{kind}")) if sys.platform == "linux" else set()


def _users_variables() -> "list[Any]":
    """The values in the user's modules, and in the classes and objects that those define."""
    members = {name: getattr(module, "__dict__", {}) for name, module in list(sys.modules.items())}
    own = {name for name in members if hooks.is_users(str(members[name].get("__file__") or os.__file__))}
    values = [value for name in own for value in members[name].values()]
    owners = [v for v in values if (v if isinstance(v, type) else type(v)).__module__ in own]
    return values + [value for owner in owners for value in getattr(owner, "__dict__", {}).values()]


def _is_generator(value: object) -> bool:
    return isinstance(value, random.Random) or str(type(value).__module__).startswith("numpy.random")


if __name__ == "__main__":
    # From here on the tracker prints to its log, even from C, and reads nothing.
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    del os.environ["VOT_RUN_SEED"]  # the tracker's own children must not all draw the same numbers
    faulthandler.enable()
    channel.reuse_freed_frames()
    ForkingServer(hooks, hooks.seeding).serve(*streams)
