"""The official toolkit's tracker descriptions: `trackers.ini`, or the same as YAML."""

import configparser
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError, lookup
from ...regions import read_text
from ..specs import Program, Spec, as_flag, split_command
from .messages import REGIONS

_MODULE = re.compile(r"[\w.]+")
_METHODS = ("init", "initialize", "update")


def read_registry(path: Path) -> dict[str, dict[str, Any]]:
    """Each tracker's settings, by its name."""
    if path.suffix == ".ini":
        parser = configparser.ConfigParser()
        try:
            parser.read_string(read_text(path), path.name)
            return {name.strip(): dict(parser[name]) for name in parser.sections()}
        except configparser.Error as error:
            raise InputError(f"{path} cannot be read: {error}") from None
    from ...yamltext import parse_yaml

    trackers = parse_yaml(read_text(path), str(path)) or {}
    if not isinstance(trackers, dict) or not all(isinstance(entry, dict) for entry in trackers.values()):
        raise InputError(f"{path} must map each tracker's name to its settings.")
    return {str(name): {str(key): entry[key] for key in entry} for name, entry in trackers.items()}


def registry_spec(path: Path, name: str) -> Spec:
    """An entry that is at fault gives a spec with a `problem`, so that it spoils no other."""
    entry = lookup(f"{path.name} entry", name, read_registry(path))
    try:
        return _spec(entry, name, path.parent)
    except ValueError as error:
        return Spec(
            Program((name,)), label=name, folder=path.parent, problem=f"{path.name}, [{name}]: {error}"
        )


def _spec(entry: dict[str, Any], name: str, folder: Path) -> Spec:
    if not entry.get("command") or not entry.get("protocol"):
        raise InputError("Give both a protocol and a command.")
    protocol, command = str(entry["protocol"]).lower(), str(entry["command"])
    launch = lookup("protocol", protocol, _LAUNCHERS)
    paths, libraries = (_folders(entry.get(key), folder) for key in ("paths", "linkpaths"))
    timeout = float(entry["timeout"]) if "timeout" in entry else None
    spec = Spec(
        command,
        _group(entry, "arguments", "arg_"),
        name,
        folder,
        registered=True,
        timeout=float("inf") if timeout is not None and timeout <= 0 else timeout,
        paths=(*paths, *libraries),
        start_region=entry.get("convert") and lookup("convert", str(entry["convert"]).lower(), REGIONS),
    )
    if launch is None:
        if {entry.get("initialize_method", "init"), entry.get("update_method", "update")} - set(_METHODS):
            raise InputError(f"Only the methods {', '.join(_METHODS)} can be called.")
        use = (
            command
            if ":" in command
            else ":".join(command.rsplit(".", 1))
            if "." in command
            else f"{command}:"
        )
        return replace(spec, use=use, interface="vot")
    environment = {name.upper(): str(value) for name, value in _group(entry, "env", "env_").items()}
    searched = {"PATH" if os.name == "nt" else "LD_LIBRARY_PATH": libraries}
    if launch is _python:  # officially, the last folder wins for a module and the first for statements
        searched["PYTHONPATH"] = [*paths[:: -1 if _MODULE.fullmatch(command) else 1], folder]
    for variable, folders in searched.items():
        if folders:
            inherited = environment.get(variable, f"${{{variable}}}")
            environment[variable] = os.pathsep.join([*map(str, folders), inherited])
    program = Program(
        launch(command, paths, entry),
        # MATLAB on Windows has no standard streams.
        socket=as_flag("socket", entry.get("socket", False)) or (launch is _matlab and os.name == "nt"),
        restart=as_flag("restart", entry.get("restart", False)),
        environment=environment,
        fresh_folder=True,
        batch=protocol.startswith("folder"),
    )
    return replace(spec, use=program)


def _group(entry: dict[str, Any], key: str, prefix: str) -> dict[str, Any]:
    prefixed = {name.removeprefix(prefix): value for name, value in entry.items() if name.startswith(prefix)}
    return (entry[key] if isinstance(entry.get(key), dict) else {}) | prefixed


def _folders(value: object, folder: Path) -> list[Path]:
    names = map(str, value) if isinstance(value, list) else re.split(f"[;{os.pathsep}\n]", str(value or ""))
    return [folder / os.path.expanduser(name.strip()) for name in names if name.strip()]


def _native(command: str, paths: list[Path], entry: dict[str, Any]) -> tuple[str, ...]:
    return split_command(command)


def _python(command: str, paths: list[Path], entry: dict[str, Any]) -> tuple[str, ...]:
    """The command is a module's name, or else statements."""
    python = split_command(str(entry["python"])) if entry.get("python") else (sys.executable,)
    return (
        (*python, "-m", command) if _MODULE.fullmatch(command) else (*python, "-c", f"import sys; {command}")
    )


def _matlab(command: str, paths: list[Path], entry: dict[str, Any]) -> tuple[str, ...]:
    flags = ["-nodesktop", "-nosplash", *(["-wait", "-minimize"] if os.name == "nt" else [])]
    return str(entry.get("matlab") or _installed("matlab")), *flags, "-r", _script(command, paths)


def _octave(command: str, paths: list[Path], entry: dict[str, Any]) -> tuple[str, ...]:
    return _installed("octave"), "--no-gui", "--no-window-system", "--eval", _script(command, paths)


def _installed(name: str) -> str:
    root = os.environ.get(f"{name.upper()}_ROOT")
    return os.path.join(root, "bin", name) if root else name


def _script(command: str, paths: list[Path]) -> str:
    """Both programs would wait at their prompt after an error, were it not caught."""
    added = "".join("addpath('{}'); ".format(str(path).replace("'", "''")) for path in paths)
    return f"try; {added}{command}; catch problem; disp(problem.message); exit(1); end; exit(0);"


_LANGUAGES = {"": _native, "python": _python, "matlab": _matlab, "octave": _octave}
_LAUNCHERS = {kind + name: launch for kind in ("trax", "folder") for name, launch in _LANGUAGES.items()} | {
    "python": None
}
