"""The command line, derived from the declarations in options.py.

This builds on argparse. Importing cyclopts or tyro takes about 50 ms, which would double the start-up, and
tyro lets the last of a repeated option win.
"""

import argparse
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..arguments import Declaration, declarations, split_names
from ..errors import InputError
from ..options import ResourceOptions, SearchOptions, StyleOptions

_HELP_SECTIONS = {"resources": ResourceOptions, "presentation": StyleOptions, "search": SearchOptions}


class Command(NamedTuple):
    summary: str
    run: Callable[..., int]
    """It takes as keywords the arguments that were given, and returns the exit status."""
    arguments: tuple[type, ...] = ()
    """The classes that declare what it takes."""


class CommandGroup(NamedTuple):
    summary: str
    commands: Mapping[str, Command]


class Occurrence(NamedTuple):
    """One use of an option. The parser keeps them all, in order, so that none can replace another unseen."""

    keyword: str
    flag: str
    value: Any
    declared: Declaration


def add_commands(parser: argparse.ArgumentParser, commands: Mapping[str, Command | CommandGroup]) -> None:
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in commands.items():
        subparser = subparsers.add_parser(name, help=command.summary, description=command.summary)
        if isinstance(command, CommandGroup):
            add_commands(subparser, command.commands)
        else:
            subparser.set_defaults(command=command, occurrences=[])
            _add_arguments(subparser, command)


def keywords(occurrences: Iterable[Occurrence]) -> dict[str, Any]:
    """Gather the given options as the API's keywords. A repeated one applies each time, or is refused."""
    values: dict[str, Any] = {}
    for keyword, flag, value, declared in occurrences:
        if declared.takes(Iterable):
            values.setdefault(keyword, []).extend(split_names(value) if declared.option.commas else [value])
        elif declared.takes(Mapping):
            # The name of a variant holds = too, as in ncc,window=3.
            name, equals, text = value.rpartition("=") if keyword == "names" else value.partition("=")
            if not equals:
                raise InputError(f"{flag} takes {declared.option.metavar}, but it was given '{value}'.")
            if name in values.setdefault(keyword, {}):
                raise InputError(f"{flag} is given more than once for '{name}'. Give it once for each.")
            values[keyword][name] = text
        elif keyword in values:
            both = f"{_flag(keyword, declared)} or --no-" if declared.option.off else "--"
            raise InputError(f"Give {both}{_flag(keyword, declared)[2:]} only once.")
        else:
            declared.option.check_range(flag, value)
            values[keyword] = value
    return values


def _add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    sections: dict[tuple[str, Declaration], Any] = {}
    declared = {name: one for group in command.arguments for name, one in declarations(group).items()}
    for title, group in _HELP_SECTIONS.items():
        if (members := declarations(group)).items() <= declared.items():
            sections |= dict.fromkeys(members.items(), parser.add_argument_group(title))
    for keyword, one in declared.items():
        _add_option(sections.get((keyword, one), parser).add_argument, keyword, one)


def _add_option(add_argument: Callable[..., Any], keyword: str, declared: Declaration) -> None:
    class Record(argparse.Action):
        def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
            value = self.const if self.nargs == 0 else value
            namespace.occurrences.append(Occurrence(keyword, flag or keyword, value, declared))

    def add(name: str, **form: Any) -> None:
        add_argument(name, action=Record, default=argparse.SUPPRESS, **form)

    option, flag = declared.option, _flag(keyword, declared)
    form = {"metavar": option.metavar, "help": _help(declared), "type": _value_type(declared)}
    if option.flag is None:
        add(keyword, nargs=None if option.required else "?", **form | {"type": None})
    elif option.metavar:
        add(flag, required=option.required, **form)
    elif option.help:
        add(flag, nargs=0, const=True, help=option.help)
    if option.off:
        add(f"--no-{flag[2:]}", nargs=0, const=False, help=option.off)


def _flag(keyword: str, declared: Declaration) -> str:
    return "--" + (declared.option.flag or keyword).replace("_", "-")


def _value_type(declared: Declaration) -> type:
    return next((kind for kind in (str, Path, float, int) if declared.takes(kind)), str)


def _help(declared: Declaration) -> str:
    option = declared.option
    text = option.help.replace("%", "%%")
    if type(option.default) in (int, float, str):
        text += f" (default: {option.default})"
    if (declared.takes(Iterable) and not option.commas) or declared.takes(Mapping):
        text += "; may be repeated"
    return text
