"""From a spec to its class, and to an instance."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UsageError, unknown
from .specs import Spec
from .standalone.importing import SpecError, build, import_class

TRACKERS = "vot_run.trackers"
_REPOSITORIES = ("lib/test/tracker", "pytracking/tracker")


class Location(NamedTuple):
    source: Path | str
    """A file, a module's name, or a repository's folder."""
    attribute: str
    """The class's name; in a repository, `tracker/config`."""


@cache
def registered(group: str = TRACKERS) -> dict[str, str]:
    """The names that installed packages offer through entry points, with their `module:Class`."""
    from importlib.metadata import entry_points

    return dict(sorted((point.name, point.value) for point in entry_points(group=group)))


def locate(use: str, folder: Path, group: str = TRACKERS) -> Location:
    """Where the class is, without importing it."""
    if ":" not in use and use not in registered(group):
        hint = (
            f"Name the class too, as in {use}:MyTracker." if use.endswith(".py") else "Or give file.py:Class."
        )
        raise UsageError(f"{unknown(group.rpartition('.')[2][:-1], use, registered(group))} {hint}")
    source, _, attribute = (use if ":" in use else registered(group)[use]).rpartition(":")
    path = Path(os.path.realpath(folder / os.path.expanduser(source)))
    if "/" in attribute:
        if attribute.count("/") > 1 or not any((path / part).is_dir() for part in _REPOSITORIES):
            raise UsageError(
                f"'{use}' is not REPOSITORY:TRACKER/CONFIG for a folder with {' or '.join(_REPOSITORIES)}."
            )
    elif not source.endswith(".py"):
        if not all(part.isidentifier() for part in source.split(".")):
            raise UsageError(f"'{source}' is neither a module's name nor a file that ends in .py.")
        return Location(source, attribute)
    elif not os.path.isfile(path):
        raise UsageError(f"The file {path} does not exist.")
    return Location(path, attribute)


def load_class(spec: Spec, group: str = TRACKERS) -> Callable[..., Any]:
    return spec.use if callable(spec.use) else import_class(*locate(str(spec.use), spec.folder, group))


def load_plugin(spec: str, group: str = TRACKERS, **params: Any) -> Any:
    """An instance from `NAME`, `file.py:Class` or `module:Class`, followed by any `,key=value` pairs.

    `group` is the entry-point group in which a name is looked up, and `params` are further parameters.
    """
    parsed = Spec.parse(spec)
    try:
        return build(load_class(parsed, group), parsed.params | params)
    except SpecError as error:
        raise UsageError(str(unknown(*error.args) if len(error.args) > 1 else error)) from None


def import_folders(spec: Spec) -> list[str]:
    """The folders from which a tracker imports. The first is its home, which holds its file if it has one."""
    source = locate(spec.use, spec.folder).source if isinstance(spec.use, str) else None
    own = [source if source.is_dir() else source.parent] if isinstance(source, Path) else []
    return list(map(str, [*own, spec.folder, *spec.paths]))


def interpreter(spec: Spec) -> str:
    """From a path, an environment's folder or a name on PATH. Links stay, as they are what makes a venv."""
    if not spec.python:
        return sys.executable
    given = os.path.expanduser(spec.python)
    path = spec.folder / given
    places = [path, path / "bin" / "python", path / "Scripts" / "python.exe", path / "python.exe"]
    for place in [*map(str, places), *([] if os.path.dirname(given) else [given])]:
        if found := shutil.which(place):
            return os.path.abspath(found)
    raise UsageError(f"python is {spec.python}, but {path} is no program, and no environment that has one.")
