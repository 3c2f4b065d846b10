"""Messages and frames between two Pythons whose NumPy and standard library may be many years apart."""

import mmap
import operator
import pickle
import sys
from collections import namedtuple
from functools import lru_cache, reduce
from pathlib import Path
from typing import IO, Any

import numpy as np

_PLAIN = {type(None), bool, int, float, str, bytes, tuple, list, dict}


def send(stream: IO[bytes], message: Any) -> None:
    _Pickler(stream, protocol=4).dump(message)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    return _Unpickler(stream).load()


class SharedFrames:
    """The file into which a worker decodes frames. A place in it is a path, an offset, a shape and a type."""

    def __init__(self) -> None:
        self._memory: Any = b""

    def image(self, place: "tuple[str, int, tuple[int, ...], str]") -> np.ndarray:
        """A private copy."""
        path, offset, shape, dtype = place
        memory = self._mapped(path, offset + np.dtype(dtype).itemsize * reduce(operator.mul, shape))
        return np.ndarray(shape, dtype, memory, offset).copy()

    def mark(self, path: str, frame: int) -> None:
        """Say which frame the tracker is on, so that a crash or a hang can be placed."""
        self._mapped(path, 8)[:8] = frame.to_bytes(8, "little")

    def _mapped(self, path: str, size: int) -> Any:
        if len(self._memory) < size:
            with open(path, "r+b") as file:
                self._memory = mmap.mmap(file.fileno(), 0)
        return self._memory


def reuse_freed_frames() -> None:
    """Once glibc has freed one large block it keeps smaller ones, instead of faulting each frame in anew."""
    np.empty(30 << 20, np.uint8)


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        """Spells out what the other side might not find under the same name."""
        if type(value) in _PLAIN or isinstance(value, type):
            return None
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
        if type(value).__module__.startswith("vot_toolkit."):
            return None
        if isinstance(value, dict):
            return "plain", dict(value)
        if hasattr(value, "__iter__"):
            return "plain", str(value) if isinstance(value, str) else list(value)
        return "plain", float(value) if hasattr(value, "__float__") else repr(value)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, spelled: Any) -> Any:
        kind, first, *rest = spelled
        if kind == "array":
            return np.frombuffer(first, rest[0]).reshape(rest[1]).copy()
        if kind == "record":  # of its own class if this side has imported that, and else of one like it
            return (getattr(sys.modules.get(first), rest[0], None) or _record(*rest[:2]))(*rest[2])
        return Path(first) if kind == "path" else first


_record: Any = lru_cache(maxsize=None)(namedtuple)
