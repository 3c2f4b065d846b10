"""Refusing a tracker whose modules the calling script has altered, since its process imports them anew."""

import os
from dataclasses import replace

from ..errors import UsageError, listing
from ..plugins import Spec
from ..plugins.livecode import users_modules, variables
from .jobs import Job
from .pools import Pool


class ScriptCheck:
    def __init__(self, pool: Pool, in_process: bool) -> None:
        self._pool, self._modules = pool, {} if in_process else users_modules()
        self._names = {os.path.realpath(str(module.__file__)): name for name, module in self._modules.items()}
        self._seen: set[tuple[str, str]] = set()

    def __call__(self, tracker: Spec, reads: dict[str, str]) -> None:
        """Compare those of the script's modules that are among the files which a run has read."""
        if not self._names or tracker.python or tracker.is_program:
            return
        new = {(tracker.origin, path) for path in reads} - self._seen
        self._seen |= new
        names = filter(None, (self._names.get(os.path.realpath(path)) for _, path in new))
        if not (held := variables({name: self._modules[name] for name in names})):
            return
        job = Job(tracker, variables=tuple(held))
        # The script may have built the tracker once, so the values after that are in order too.
        imported, built = self._pool.run(job).variables
        altered = [key for key, value in imported.items() if held.get(key) not in (value, built.get(key))]
        if altered:  # a time or a process id differs between any two imports
            again = self._pool.run(replace(job, afresh=True)).variables[0]
            altered = [key for key in altered if again.get(key) == imported[key]]
        if altered:
            raise UsageError(
                f"{tracker.name}: {listing(altered)} differs between this script and the tracker's own "
                "process, which imports the module anew. Give the value as a parameter of the tracker, or "
                "use workers=0. If the file was edited, import it again."
            )
