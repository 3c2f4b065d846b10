"""The command line, derived from the declarations in options.py.

This builds on argparse. Importing cyclopts or tyro takes about 50 ms, which would double the start-up, and
tyro lets the last of a repeated option win.
"""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..arguments import Declaration, declarations, split_names
from ..errors import InputError
from ..options import ResourceOptions, SearchOptions, StyleOptions, TableOptions

_HELP_SECTIONS = {
    "resources": ResourceOptions,
    "presentation": StyleOptions,
    "tables": TableOptions,
    "search": SearchOptions,
}
_PER_DATASET = ("results", "preset", "sequences")
_NAME_AND_VALUE = {
    # The name of a variant holds = too, as in ncc,window=3.
    "names": r"(.*)=(.*)",
    "colours": r"(.*)=(.*)",
    "footnotes": r"((?:[^=]*,[\w-]+=)*[^=]*)=(.*)",
}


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


def add_commands(
    parser: argparse.ArgumentParser, commands: Mapping[str, Command | CommandGroup], arguments: list[str]
) -> None:
    """List all the commands. Only one that the `arguments` name gets its options, which saves time."""
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in commands.items():
        subparser = subparsers.add_parser(name, help=command.summary, description=command.summary)
        if isinstance(command, CommandGroup):
            add_commands(subparser, command.commands, arguments)
        elif name in arguments:
            subparser.set_defaults(command=command, occurrences=[])
            _add_arguments(subparser, command)


def keywords(occurrences: list[Occurrence]) -> dict[str, Any]:
    """Gather the given options as the API's keywords.

    Among several datasets, an option of `_PER_DATASET` belongs to the one before it, or to all if it comes
    first. `--results` may also stand once at the end, for all, or once for each in their order.
    """
    datasets = [one for one in occurrences if one.keyword == "dataset" and one.declared.takes(Iterable)]
    if len(datasets) < 2:
        return _folded(occurrences) | {one.keyword: one.value for one in datasets}
    results = [one for one in occurrences if one.keyword == "results"]
    common, own = list[Occurrence](), list[list[Occurrence]]()
    for one in occurrences:
        if one.keyword == "dataset":
            own.append([])
        elif one.keyword != "results" or len(results) != len(datasets):
            for_all = results == [one] and len(own) == len(datasets)
            (own[-1] if own and one.keyword in _PER_DATASET and not for_all else common).append(one)
    for group, one in zip(own, results if len(results) == len(datasets) else ()):
        group.append(one)
    entries = [{"path": dataset.value} | _folded(group) for dataset, group in zip(datasets, own)]
    return _folded(common) | {"dataset": entries}


def _folded(occurrences: Iterable[Occurrence]) -> dict[str, Any]:
    """Each option's value. A repeated one applies each time, or is refused."""
    values: dict[str, Any] = {}
    for keyword, flag, value, declared in occurrences:
        if declared.takes(Iterable):
            values.setdefault(keyword, []).extend(split_names(value) if declared.option.commas else [value])
        elif declared.takes(Mapping):
            if not (pair := re.fullmatch(_NAME_AND_VALUE.get(keyword, r"(.*?)=(.*)"), value, re.S)):
                raise InputError(f"{flag} takes {declared.option.metavar}, but it was given '{value}'.")
            name, text = pair.groups()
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
