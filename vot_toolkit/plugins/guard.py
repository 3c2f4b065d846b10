"""Ends the trackers' processes once its standard input closes, as that does even if the command is killed.

Each line of the input is a process id to watch, its negative to forget it, or 0 to end. It is a script.
"""

import contextlib
import itertools
import os
import shutil
import signal
import sys


def kill_tree(pid: int, search: bool = True) -> None:
    """Kill a process and its group. The slower `search` also finds the children that have left the group."""
    if search or not hasattr(os, "killpg"):
        import psutil

        with contextlib.suppress(psutil.Error):
            for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
    if hasattr(os, "killpg"):
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    watched: set[int] = set()
    for number in itertools.takewhile(bool, map(int, sys.stdin)):
        (watched.add if number > 0 else watched.discard)(abs(number))
    for number in watched:
        kill_tree(number)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os._exit(0)
