"""The `vot-run` command: arguments in, one API call, exit status out.

A command imports what it needs when it runs, so that `--help` answers at once.
"""

import argparse
import errno
import gc
import io
import os
import sys

from .. import __version__
from ..errors import InputError, unknown
from . import checking, data, detection, listing, rendering, running, scoring, viewing
from .parser import Command, CommandGroup, add_commands, keywords

INCOMPLETE, BAD_INPUT, INTERRUPTED = 1, 2, 130
COMMANDS: dict[str, Command | CommandGroup] = {
    name: command
    for module in (running, scoring, viewing, rendering, detection, data, checking, listing)
    for name, command in module.COMMANDS.items()
}


def main(arguments: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin against the workers
    try:
        parsed = _parse(sys.argv[1:] if arguments is None else arguments)
        return parsed.command.run(**keywords(parsed.occurrences))
    except InputError as error:
        return _stop(BAD_INPUT, f"Error: {error}")
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return INCOMPLETE
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _stop(
                INCOMPLETE, f"Error: {error}. Free some space; the same command then does what is missing."
            )
        return _stop(BAD_INPUT, f"Error: {error}")
    except KeyboardInterrupt:
        return _stop(INTERRUPTED, "Interrupted. Finished runs are kept, and the same command does the rest.")
    finally:
        gc.freeze()  # or Python would go through every object once more on its way out


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="vot-run",
        description="Run, score and compare single-object trackers.",
        epilog="vot-run EXPERIMENT.yaml is short for vot-run evaluate EXPERIMENT.yaml. "
        "Exit status: 0 done, 1 some run or score is incomplete, 2 bad usage or input.",
    )
    parser.add_argument("--version", action="version", version=f"vot-run {__version__}")
    if arguments and arguments[0].lower().endswith((".yaml", ".yml")):
        arguments = ["evaluate", *arguments]
    if arguments and not arguments[0].startswith("-") and arguments[0] not in COMMANDS:
        raise unknown("command", arguments[0], COMMANDS)
    add_commands(parser, COMMANDS, arguments)
    return parser.parse_args(arguments or ["--help"])


def _stop(status: int, message: str) -> int:
    print(message, file=sys.stderr)
    return status
