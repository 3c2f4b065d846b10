"""A class in the caller's own process, for debuggers and training loops."""

import copy
import os
import random
import sys
from contextlib import ExitStack, redirect_stdout
from typing import Any

import numpy as np

from .instances import Served
from .livecode import users_modules
from .loading import import_folders, locate
from .processes import Process
from .specs import Spec
from .standalone.server import Server
from .standalone.startup import sitecustomize as hooks


class InProcess(Served):
    """It imports afresh whichever of the user's modules the caller has not, and forgets them afterwards."""

    def __init__(self, spec: Spec, process: Process, threads: int) -> None:
        super().__init__(process)
        self._spec, self._threads, self._seeding = spec, threads, hooks.Seeding(threads)
        self._server = Server(hooks, self._seeding)
        self._modules: dict[str, Any] = {}
        self._path = list(sys.path)

    def start(self, seed: int) -> None:
        spec = self._spec
        source, attribute = (spec.use, "") if callable(spec.use) else locate(str(spec.use), spec.folder)
        self.seed(0)
        self.ask("load", source, attribute, import_folders(spec))
        self.build(spec, seed)

    def entered(self) -> ExitStack:
        """Within it the process is the tracker's. Leaving it puts back what the caller had."""
        variables = dict(os.environ)
        from threadpoolctl import threadpool_limits

        stack, known = _saved_libraries(self._threads), users_modules()
        stack.enter_context(threadpool_limits(self._threads))
        stack.enter_context(redirect_stdout(sys.stderr))
        stack.callback(self._leave, known, sys.path, os.getcwd(), variables)
        self._seeding.seed(0)
        sys.meta_path.insert(0, self._seeding)
        stack.callback(setattr, sys, "argv", sys.argv)
        sys.path, sys.argv = self._path, sys.argv[:1]
        sys.modules.update(self._modules)
        os.chdir(self._spec.folder)
        hooks.observe()
        os.environ["VOT_RUN_READS"] = str(self.process.reads.listing)
        self.process.reads.see(str(module.__file__) for module in known.values())
        return stack

    def close(self) -> None:
        self.ask("close")

    def _packed(self, spec: Spec) -> object:
        return copy.deepcopy(spec.params)

    def _exchange(self, request: Any) -> Any:
        return self._server.handle(*request)

    def _leave(self, known: dict[str, Any], path: list[str], folder: str, variables: dict[str, str]) -> None:
        for name in os.environ.keys() - variables.keys():
            del os.environ[name]
        os.environ.update(variables)
        os.chdir(folder)
        sys.meta_path.remove(self._seeding)
        new = {name.partition(".")[0] for name in users_modules().keys() - known.keys()}
        new -= {name.partition(".")[0] for name in known} | {"vot_trackers"}
        self._modules = {name: sys.modules.pop(name) for name in [*sys.modules] if name.split(".")[0] in new}
        sys.path = path


def _saved_libraries(threads: int) -> ExitStack:
    """Sets the libraries' threads. On leaving, it restores those, the random states and torch's modes."""
    import cv2

    stack = ExitStack()
    stack.callback(random.setstate, random.getstate())
    stack.callback(np.random.set_state, np.random.get_state())
    # OpenCV's state cannot be read, so its generator goes on from one of its own numbers.
    stack.callback(
        cv2.setRNGSeed, int(cv2.randu(np.zeros((1, 1)), np.ones(1), np.full(1, 2.0**31 - 1)).item())
    )
    stack.callback(cv2.setNumThreads, cv2.getNumThreads())
    cv2.setNumThreads(threads)
    if torch := sys.modules.get("torch"):
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        if torch.cuda.is_initialized():
            stack.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        stack.callback(torch.set_grad_enabled, torch.is_grad_enabled())
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
    return stack
