"""Classes and variables that live in the calling script or notebook, where no file shows them."""

import contextlib
import dis
import functools
import hashlib
import importlib
import inspect
import io
import os
import pickle
import re
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from ..errors import UsageError
from .standalone.startup.sitecustomize import is_users

Variables = dict[str, str | None]
"""A digest of each variable's data, by `module.name`; None for one that does not exist."""
_WRAPPED = ("__wrapped__", "__func__", "fget", "func", "args", "keywords")


def dumps(value: object) -> bytes:
    """Pickle for another process, with the code of whatever cannot be imported there."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            # pickle looks a cached function up by its name, which another process does not have in __main__.
            if hasattr(type(value), "cache_clear") and getattr(value, "__module__", None) == "__main__":
                return functools.cache, (value.__wrapped__,)
            return super().reducer_override(value)

    try:
        Pickler(data := io.BytesIO()).dump(value)
    except (TypeError, pickle.PicklingError) as error:
        raise UsageError(
            f"A tracker cannot be sent to its process: {error}. Create that object in the tracker's "
            "constructor, or use workers=0."
        ) from None
    return data.getvalue()


def live_digest(root: object, code: bool = True, used: set[str] | None = None, folder: str = "\0") -> str:
    """A digest of the data, and perhaps the code, that `root` refers to. Its names are added to `used`.

    If a text in it holds the path `folder`, a second digest without that path follows after a space.
    """
    contents, todo = (hashlib.sha256(), hashlib.sha256()), [root]
    seen: dict[int, object] = {}  # holds the objects, so that no id is reused
    while todo:
        value, text = todo.pop(), ""
        if isinstance(value, str | bytes | int | float | complex | Path | None):
            text = repr(value)
        elif id(value) not in seen and not inspect.ismodule(value):
            seen[id(value)] = value
            if isinstance(value, CodeType) and used is not None:
                used.update(value.co_names)
            try:
                parts = _parts(value, code)
            except Exception:  # any object may be met here, such as a tensor that has no array
                parts = [type(value).__qualname__]
            text = f"({len(parts)})"
            todo += parts
        for content, spelled in zip(contents, (text, text.replace(folder, ""))):
            content.update(spelled.encode(errors="replace"))
    return " ".join(dict.fromkeys(content.hexdigest()[:16] for content in contents))


def users_modules() -> dict[str, ModuleType]:
    """The user's modules in this process by name, less the script itself."""
    return {name: module for name, module in list(sys.modules.items()) if _is_users(name, False)}


def variables(modules: dict[str, ModuleType]) -> Variables:
    return {
        f"{name}.{key}": live_digest(value, code=False)
        for name, module in modules.items()
        for key, value in list(vars(module).items())
        if not key.startswith("__") and not inspect.ismodule(value)
    }


def imported_variables(wanted: list[str], factory: Any) -> Variables:
    """The wanted variables after their modules' import. Of the tracker's own module, only those it uses."""
    modules, used = {}, {getattr(factory, "__name__", "")}
    for name in {key.rpartition(".")[0] for key in wanted}:
        with contextlib.suppress(ImportError):
            modules[name] = importlib.import_module(name)
    live_digest(factory, used=used)
    found, own = variables(modules), getattr(factory, "__module__", "")
    parts = (key.rpartition(".")[::2] for key in wanted)
    chosen = [f"{name}.{key}" for name, key in parts if name in modules and (name != own or key in used)]
    return {key: found.get(key) for key in chosen}


def _parts(value: Any, code: bool) -> list[Any]:
    if isinstance(value, CodeType):
        steps = [step for step in dis.get_instructions(value) if step.opname not in ("NOP", "EXTENDED_ARG")]
        return [part for step in steps for part in (step.opname, step.argval)]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple):
        return list(value)
    if inspect.isclass(value):
        if not _is_users(value.__module__):
            return [value.__qualname__]
        members = {name: item for name, item in vars(value).items() if callable(item) or name[:2] != "__"}
        return [*value.__bases__, members]
    if inspect.isfunction(value):
        if not (code and _is_users(value.__module__)):
            return [value.__qualname__, getattr(value, "__wrapped__", None)]
        names = _names(value.__code__)
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        modules = [vars(one) for one in used if inspect.ismodule(one) and _is_users(one.__name__)]
        used += [members[name] for members in modules for name in names if name in members]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *used, *cells]
    if hasattr(type(value), "__array__"):
        array = np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value)
        return [array.tolist() if array.dtype == object else hashlib.sha256(array.tobytes()).digest()]
    # Objects of other libraries are opened only if they hold weights; a logger, say, leads everywhere.
    opened = _is_users(type(value).__module__) or hasattr(type(value), "state_dict")
    state = getattr(value, "__dict__", None) if opened else re.sub(r"0x\w+", "", repr(value))
    return [type(value), state, *(getattr(value, name) for name in _WRAPPED if name in dir(value))]


def _is_users(module: str, script: bool = True) -> bool:
    if module in ("__main__", "__mp_main__"):
        return script
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return isinstance(file, str) and os.path.isabs(file) and is_users(file)


def _names(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for nested in inner for name in _names(nested))]
