"""Messages and frames between two Pythons whose NumPy and standard library may be many years apart."""

import mmap
import pickle
import sys
from collections import namedtuple
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

HEADER = 64
"""The first bytes of a file of frames hold the number of the frame that the tracker is on."""


def send(stream: IO[bytes], message: Any) -> None:
    pickler = pickle.Pickler(stream, protocol=4)
    pickler.dispatch_table = _Spellings()
    pickler.dump(message)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    return _Unpickler(stream).load()


class SharedFrames:
    """The file into which a worker decodes frames. A place in it is a path, an offset, a shape and a type."""

    def __init__(self) -> None:
        self._memory: Any = b""

    def image(self, place: "tuple[str, int, tuple[int, ...], str]") -> np.ndarray:
        """A private copy. Lending the pages costs as much, and would add to the tracker's time."""
        path, offset, shape, dtype = place
        image = np.empty(shape, dtype)
        image[...] = np.ndarray(shape, dtype, self._mapped(path, offset + image.nbytes), offset)
        return image

    def mark(self, path: str, frame: int) -> None:
        """Say which frame the tracker is on, so that a crash or a hang can be placed."""
        self._mapped(path, HEADER)[:HEADER] = frame.to_bytes(HEADER, "little")

    def _mapped(self, path: str, size: int) -> Any:
        memory = self._memory
        if len(memory) < size:
            with open(path, "r+b") as file:
                memory = self._memory = mmap.mmap(file.fileno(), 0)
        return memory


def reuse_freed_frames() -> None:
    """Once glibc has freed one large block it keeps smaller ones, instead of faulting each frame in anew."""
    np.empty(30 << 20, np.uint8)


class _Spellings(dict):
    """A pickler's dispatch table, which it consults for every value that is not of a plain built-in type."""

    def __missing__(self, kind: type) -> Any:
        ours = kind.__module__.startswith("vot_toolkit.") and not issubclass(kind, tuple)
        if ours or issubclass(kind, type):
            raise KeyError(kind)
        return lambda value: (_restored, _spelled(value))


def _spelled(value: Any) -> "tuple[Any, ...]":
    """Spells out what the other side might not find under the same name."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return "record", type(value).__module__, type(value).__name__, value._fields, tuple(value)
    if isinstance(value, Path):
        return "path", str(value)
    if hasattr(value, "detach"):  # a tensor, which may need gradients, lie on a GPU or be bfloat16
        value = value.detach().cpu()
        value = (value.float() if "bfloat" in str(value.dtype) else value).numpy()
    if isinstance(value, np.generic):
        return "plain", value.item()
    if hasattr(value, "__array__") and np.asarray(value).dtype != object:
        value = np.asarray(value)
        return "array", value.tobytes(), value.dtype.str, value.shape
    if isinstance(value, dict):
        return "plain", dict(value)
    if hasattr(value, "__iter__"):
        return "plain", str(value) if isinstance(value, str) else list(value)
    return "plain", float(value) if hasattr(value, "__float__") else repr(value)


def _restored(kind: str, first: Any, *rest: Any) -> Any:
    if kind == "array":
        return np.frombuffer(first, rest[0]).reshape(rest[1]).copy()
    if kind == "record":  # of its own class if this side has imported that, and else of one like it
        return (getattr(sys.modules.get(first), rest[0], None) or _record(*rest[:2]))(*rest[2])
    return Path(first) if kind == "path" else first


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """This module has another name on the other side. The toolkit's side imports none of a tracker's."""
        if name == "_restored":
            return _restored
        if __name__.startswith("vot_toolkit.") and module not in sys.modules:
            return f"<{module}.{name}>"
        return super().find_class(module, name)


_record: Any = lru_cache(maxsize=None)(namedtuple)
