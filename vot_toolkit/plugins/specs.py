"""Which tracker to run, with which parameters, under which label."""

import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import InputError, lookup
from ..privacy import secrets_in, without_secrets
from .standalone.interfaces import INTERFACES

PROGRAM_FLAGS = ("socket", "restart", "reusable", "deterministic")
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Program:
    """A tracker that speaks TraX."""

    command: tuple[str, ...]
    socket: bool = False
    """It connects to a loopback port instead of using its standard streams."""
    restart: bool = False
    """It needs a new process for each start, though its hello does not say so."""
    reusable: bool = False
    deterministic: bool = False
    """These two stand for the attributes that a class would declare."""
    environment: dict[str, str] = field(default_factory=dict)
    fresh_folder: bool = False
    """Each of its processes starts in an empty folder, as under the official toolkit."""
    batch: bool = False
    """It speaks no TraX, but reads all its input from that folder and writes its answers there."""

    def filled(self, params: dict[str, Any]) -> list[str]:
        """The command, with each `{name}` replaced by that parameter."""
        return [re.sub(r"\{(\w+)\}", lambda m: str(params.get(m[1], m[0])), word) for word in self.command]

    def variables(self) -> dict[str, str]:
        """The `environment`, with `$NAME` and `${NAME}` replaced by the values that they have here."""
        return {
            name: re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda m: os.environ.get(m[1] or m[2], ""), value)
            for name, value in self.environment.items()
        }


@dataclass(frozen=True)
class Spec:
    use: str | Callable[..., Any] | Program
    """A registered name, `file.py:Class` or `module:Class`; or the class itself; or a TraX program."""
    params: dict[str, Any] = field(default_factory=dict)
    label: str = ""
    folder: Path = field(default_factory=Path.cwd)
    """The tracker's working directory, to which paths in `use`, `params` and `python` are relative."""
    python: str | None = None
    """The interpreter of the environment in which the class lives, if that is not ours."""
    interface: str | None = None
    """Whose interface the class has; None to recognise it."""
    registered: bool = False
    """It is an entry of `trackers.ini`, so its faults spoil only itself. What follows comes from there."""
    timeout: float | None = None
    """Its own limit for a frame, in seconds."""
    paths: tuple[Path, ...] = ()
    """Folders that hold its code or its libraries."""
    start_region: str | None = None
    problem: str | None = None
    """Why it cannot be run, if its description is at fault."""

    def __post_init__(self) -> None:
        if self.interface:
            lookup("interface", self.interface, dict.fromkeys([*INTERFACES, "vot"]))
        if isinstance(self.use, Program) and (self.python or self.interface):
            raise InputError("A TraX tracker is a command, so it takes neither python nor interface.")
        if self.python and not isinstance(self.use, str):
            raise InputError("With python, give the tracker as 'file.py:Class' or 'module:Class'.")

    @classmethod
    def parse(cls, text: str, folder: Path | None = None) -> "Spec":
        """From `USE,key=value,…`. USE may also be `trax:COMMAND` or `trackers.ini:NAME`.

        The keys `label`, `python` and `interface`, and for TraX the PROGRAM_FLAGS, are settings.
        The others are parameters, and their values YAML.
        """
        use, *pairs = _split(text)
        spec = cls._named(use, folder or Path.cwd())
        if isinstance(spec.use, str) and "," in use and not re.search(r":[\w.]+$", use):
            raise InputError(f"In '{without_secrets(text)}', each parameter must be given as key=value.")
        values = dict(pair.split("=", 1) for pair in pairs)
        keys = ["label", "python", "interface", *(PROGRAM_FLAGS if isinstance(spec.use, Program) else ())]
        spec = spec.with_settings(**{key: values.pop(key).strip() for key in keys if key in values})
        if not values:
            return spec
        from ..yamltext import parse_yaml

        shown = without_secrets(text)
        params = {key: parse_yaml(value, f"The value of {key} in '{shown}'") for key, value in values.items()}
        return replace(spec, params=spec.params | params)

    @classmethod
    def _named(cls, use: str, folder: Path) -> "Spec":
        if use.startswith("trax:"):
            return cls(Program(split_command(use[5:])), folder=folder)
        file, _, name = use.rpartition(":")
        if file.endswith((".ini", ".yaml")):
            from .trax.registry import registry_spec

            return registry_spec(Path(os.path.abspath(folder / os.path.expanduser(file))), name)
        return cls(use, folder=folder)

    def with_settings(self, **settings: Any) -> "Spec":
        """With other values for its own fields, or for the PROGRAM_FLAGS. None changes nothing."""
        settings = {key: value for key, value in settings.items() if value is not None}
        flags: Any = {key: as_flag(key, settings.pop(key)) for key in PROGRAM_FLAGS if key in settings}
        if flags:
            if not isinstance(self.use, Program):
                raise InputError(
                    f"Only a TraX tracker takes {' and '.join(flags)}. A class declares its traits."
                )
            settings["use"] = replace(self.use, **flags)
        return replace(self, **settings)

    @property
    def name(self) -> str:
        """The label; or else the registered name, the class's, or that of the program or its script."""
        if self.label:
            return self.label
        if isinstance(self.use, Program):
            program, *rest = self.use.command
            interpreted = re.match(r"python|perl|node|ruby|julia|java|(ba)?sh$", Path(program).name)
            return Path(next((word for word in rest if interpreted and word[:1] != "-"), program)).stem
        if isinstance(self.use, str):
            return self.use.rpartition(":")[2]
        return getattr(self.use, "__name__", "tracker")

    def for_benchmark(self, name: str) -> "Spec":
        """A tracker in a repository is told the benchmark's name, by which it may choose its settings."""
        in_repository = isinstance(self.use, str) and "/" in self.use.rpartition(":")[2]
        return replace(self, params={"dataset_name": name} | self.params) if in_repository else self

    @property
    def is_program(self) -> bool:
        return isinstance(self.use, Program)

    @property
    def program(self) -> Program:
        assert isinstance(self.use, Program)
        return self.use

    @property
    def secrets(self) -> list[str]:
        """The passwords and tokens among its parameters, and in a program's command and variables."""
        program = [self.origin, self.program.variables()] if self.is_program else []
        return list(secrets_in([self.params, *program]))

    @cached_property
    def pickled(self) -> bytes | None:
        """The class, for another process, if it was given as an object."""
        from .livecode import dumps

        return dumps(self.use) if callable(self.use) else None

    @property
    def origin(self) -> str:
        if isinstance(self.use, Program):
            return f"trax:{shlex.join(self.use.command)}"
        return self.use if isinstance(self.use, str) else getattr(self.use, "__qualname__", repr(self.use))


def split_command(command: str | list[str]) -> tuple[str, ...]:
    """Words as a shell would split them, though no shell is run."""
    try:
        if isinstance(command, str):
            command = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"The command {command} cannot be split into words: {error}.") from None
    if not command:
        raise InputError("A TraX tracker needs a command, as in trax:./build/my_tracker.")
    return tuple(map(os.path.expanduser, command))


def as_flag(name: str, value: object) -> bool:
    return lookup(f"value of {name}", str(value).lower(), _FLAGS)


def _split(text: str) -> list[str]:
    """Cut before each `,key=` that is not within a quoted value."""
    cuts = [
        match.start()
        for match in re.finditer(r"""[= ]("[^"]*"|'[^']*')|,(?=\s*[\w-]+=)""", text)
        if not match[1]
    ]
    return [text[start + 1 : stop].strip() for start, stop in zip([-1, *cuts], [*cuts, len(text)])]
