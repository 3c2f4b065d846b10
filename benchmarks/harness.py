"""Timing whole processes side by side, and the peers' environments."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
VOT_RUN = [sys.executable, "-m", "vot_toolkit"]
PEERS = {
    "current": [["vot-toolkit==0.9.0", "attributee==0.1.9", "got10k==0.1.3"]],
    "vot07": [["vot-toolkit==0.7.4", "attributee==0.1.9"]],  # the last that can run reset experiments
    "newer": [["rgbt==1.0.1", "matplotlib", "vos-benchmark==0.1.0"]],
    "sort": [["filterpy", "lap"], ["--no-deps", "sort-tracker-py"]],
}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process. It reads no lower than the benchmark's own, about 100."""
    output: str


@dataclass
class Bench:
    data: Path
    scratch: Path
    peers: Path
    rounds: int

    def python(self, peer: str) -> Path:
        """The interpreter of a peer's own environment, which is built on first use."""
        home = self.peers / peer
        if not (home / "ready").exists():
            venv.create(home, with_pip=True, clear=True)
            for packages in PEERS[peer]:
                self.time([home / "bin" / "python", "-m", "pip", "install", *packages])
            (home / "ready").touch()
        return home / "bin" / "python"

    def peer(self, peer: str, script: str, *arguments: object) -> list[object]:
        return [self.python(peer), HERE / "peers" / f"{script}.py", *arguments]

    def time(self, command: list[Any], fresh: bool = True) -> Timing:
        """In a working directory that is emptied first if it is to be `fresh`."""
        folder = self.scratch / "work"
        if fresh:
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
            began = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=log)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - began
            output.seek(0)
            log.seek(0)
            if process.returncode:
                sys.exit(f"{command} failed:\n{log.read()[-4000:]}")
            return Timing(seconds, usage.ru_maxrss / 1024, output.read())

    def json(self, command: list[Any]) -> Any:
        return json.loads(self.time(command).output)

    def medians(self, commands: Collection[list[Any]], fresh: bool = True) -> list[Timing]:
        """Each round runs every command once, so that a noisy spell hits them all."""
        rounds = [[self.time(command, fresh) for command in commands] for _ in range(self.rounds)]
        return [
            Timing(median(t.seconds for t in own), median(t.megabytes for t in own), own[-1].output)
            for own in zip(*rounds)
        ]

    def race(self, commands: dict[str, list[Any]], fresh: bool = True) -> dict[str, Timing]:
        """Time the commands side by side, and print the medians."""
        medians = self.medians(commands.values(), fresh)
        for name, one in zip(commands, medians):
            ratio = one.seconds / medians[0].seconds
            print(f"  {name:44}{one.seconds:7.2f} s{ratio:7.2f}×{one.megabytes:6.0f} MB", flush=True)
        return dict(zip(commands, medians))


def options(name: str, values: list[Any]) -> list[Any]:
    return [part for value in values for part in (name, value)]
