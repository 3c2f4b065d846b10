"""The forms in which the API takes paths and names, and how the classes in options.py declare an option."""

import os
import re
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Any, NamedTuple, TypeVar, Union, cast, get_args, get_origin

from .errors import InputError, refuse, unknown

PathLike = str | os.PathLike[str]
T = TypeVar("T")


class Option(NamedTuple):
    """What an option has besides its name and type. Its type decides its form in a command:

    A bool is a switch, an Iterable may be repeated, a Mapping takes NAME=VALUE, and the rest take one value.
    """

    metavar: str = ""
    """What stands for its value in the help. A switch has none."""
    help: str = ""
    default: Any = None
    required: bool = False
    flag: str | None = ""
    """Its name in a command, where that differs from the keyword. None makes it positional."""
    off: str = ""
    """The help of `--no-NAME`, which gives False."""
    commas: bool = False
    """Whether commas separate several values in a command."""
    above: float | None = None
    within: tuple[float, float] | None = None

    def check_range(self, name: str, value: Any) -> None:
        if self.above is not None and not value > self.above:
            raise InputError(f"{name} must be above {self.above}, but it is {value}.")
        if self.within and not self.within[0] <= value <= self.within[1]:
            raise InputError(f"{name} must be from {self.within[0]} to {self.within[1]}, but it is {value}.")


class Declaration(NamedTuple):
    types: tuple[Any, ...]
    """The members of the option's type, if that is a union, or else the type alone."""
    option: Option

    def takes(self, kind: type) -> bool:
        """Whether `kind` is among the types, with any parameters: `Iterable[str]` counts as `Iterable`."""
        return any(kind in (member, get_origin(member)) for member in self.types)


def declarations(options: type) -> dict[str, Declaration]:
    """The options that a class of options.py declares or inherits, by keyword."""
    found = {}
    for name, annotation in options.__annotations__.items():
        hint, option = get_args(annotation)
        found[name] = Declaration(
            get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,), option
        )
    return found


def with_defaults(options: type[T], given: Mapping[str, Any]) -> T:
    """A value for each of the options: the given one, or else its default. An unknown keyword is refused."""
    declared = declarations(options)
    refuse_unknown("option", given, declared)
    return cast(T, {name: option.default for name, (_, option) in declared.items()} | dict(given))


def only(options: type[T], given: Mapping[str, Any]) -> T:
    """Those of the given values that belong to these options."""
    return cast(T, {name: value for name, value in given.items() if name in options.__annotations__})


def refuse_unknown(noun: str, names: Iterable[str], valid: Iterable[str]) -> None:
    refuse([str(unknown(noun, name, valid)) for name in names if name not in valid])


def is_experiment_file(dataset: object) -> bool:
    return isinstance(dataset, str | os.PathLike) and os.fspath(dataset).lower().endswith((".yaml", ".yml"))


def readable(text: str) -> str:
    """Make text encodable. Outside a UTF-8 locale, a file's name holds bytes that nothing can encode."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def split_names(names: Iterable[object] | int | None) -> list[str]:
    """Make a list of names from a list, or from one text with commas. `ncc,window=3` stays one name."""
    if isinstance(names, str | int):
        return [part.strip() for part in re.split(r",(?![\w-]+=)", str(names)) if part.strip()]
    return [str(name) for name in names or ()]
