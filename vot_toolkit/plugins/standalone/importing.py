"""Importing a class from a file or a module, and building it."""

import importlib
import importlib.util
import inspect
import os
import sys
from functools import reduce
from pathlib import Path
from typing import Any


class SpecError(Exception):
    """The spec does not fit the code that it names.

    Its arguments are a message; or a kind of name, the unknown name and the valid ones.
    """


def import_class(source: "Path | str", attribute: str) -> Any:
    if isinstance(source, Path) and source.is_dir():
        return _import_from_repository(source, *attribute.split("/"))
    module = _import_file(source) if isinstance(source, Path) else _import_module(source)
    if not attribute:  # as vot-toolkit takes a bare module's name
        attribute = "create_tracker" if hasattr(module, "create_tracker") else "Tracker"
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        classes = [name for name, value in vars(module).items() if inspect.isclass(value)]
        raise SpecError("class", attribute, classes) from None


def build(factory: Any, params: "dict[str, Any]") -> Any:
    """An instance, after checking the parameters' names against the constructor's."""
    if not callable(factory):
        raise SpecError(f"A tracker is a class, or a function that builds one, but this is {factory!r:.80}.")
    signature = inspect.signature(factory)
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        for name in sorted(params.keys() - signature.parameters.keys()):
            raise SpecError("parameter", name, list(signature.parameters))
    try:
        signature.bind(**params)
    except TypeError as error:
        raise SpecError(
            f"The constructor's parameters do not fit: {error}. Give them as ,key=value."
        ) from None
    return factory(**params)


def _import_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise SpecError(f"There is no module '{name}'. For a file, give its name with .py.") from None
        raise


def _import_file(path: Path) -> Any:
    """Under the file's own name where that is free, so that its neighbours and its pickles find it."""
    for name in (path.stem, str(path).replace(".", "_")):
        if getattr(sys.modules.get(name), "__file__", None) == str(path):
            return sys.modules[name]
        if name not in sys.modules and name not in getattr(sys, "stdlib_module_names", ()):
            break
    found = importlib.util.spec_from_file_location(name, str(path))
    assert found is not None
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _import_from_repository(root: Path, name: str, config: str) -> Any:
    """A function that builds a tracker as the harness of pytracking, or of the OSTrack line, does."""
    asked_from = Path.cwd()
    os.chdir(root)
    ostrack = (root / "lib" / "test" / "tracker").is_dir()
    package = "lib.test" if ostrack else "pytracking"
    _choose("tracker", name, root.joinpath(*package.split("."), "parameter"))
    if not ostrack:
        _choose("config", config, root / package / "parameter" / name)
    tracker_class = importlib.import_module(f"{package}.tracker.{name}").get_tracker_class()
    module = importlib.import_module(f"{package}.parameter.{name}" + ("" if ostrack else f".{config}"))

    def build_tracker(dataset_name: str = "", **overrides: Any) -> Any:
        params = module.parameters(config) if ostrack else module.parameters()
        for key, value in overrides.items():
            if not hasattr(params, key):
                raise SpecError("parameter", key, list(vars(params)))
            is_file = isinstance(value, str) and os.path.isfile(asked_from / value)
            setattr(params, key, str(asked_from / value) if is_file else value)
        params.debug, params.visualization = 0, False
        tracker = tracker_class(params, dataset_name) if ostrack else tracker_class(params)
        tracker.interface = "pytracking"
        return tracker

    return build_tracker


def _choose(kind: str, name: str, folder: Path) -> None:
    offered = sorted(path.stem for path in folder.glob("[!_.]*"))
    if name not in offered:
        raise SpecError(kind, name, offered)
