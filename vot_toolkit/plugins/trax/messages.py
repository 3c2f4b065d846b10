"""The text of TraX: one message a line, with quoted arguments and then `key=value` properties."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...regions import Box, Mask, Region, as_region

PREFIX = b"@@TRAX:"
KEY = re.compile(r"[\w.]{1,64}", re.A)
REGIONS = {"polygon": "polygon", "mask": "mask", "rectangle": "box"}
"""TraX's names and ours, the most faithful stand-in for another kind first."""
_TOKEN = re.compile(r'(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^\s"]+)+', re.S | re.A)
_QUOTING = re.compile(r'\\(.)|"', re.S)
_PROPERTY = re.compile(f"{KEY.pattern}=", re.A)


class Message(NamedTuple):
    kind: str
    arguments: tuple[str, ...] = ()
    properties: tuple[tuple[str, str], ...] = ()

    def encode(self) -> bytes:
        words = [*self.arguments, *map("=".join, self.properties)]
        escaped = (word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for word in words)
        return PREFIX + " ".join([self.kind, *(f'"{word}"' for word in escaped)]).encode() + b"\n"


def read_messages(chunks: Iterable[bytes]) -> Iterator[Message | bytes]:
    """The messages in a stream, and the tracker's own output between them.

    A message may begin within a line, since progress bars leave theirs open.
    """
    pending, in_message = bytearray(), False
    for chunk in chunks:
        pending += chunk
        if in_message and b"\n" not in chunk:
            continue
        while (cut := pending.find(mark := b"\n" if in_message else PREFIX)) >= 0:
            yield _parse(pending[:cut].decode(errors="replace")) if in_message else bytes(pending[:cut])
            del pending[: cut + len(mark)]
            in_message = not in_message
        if not in_message:  # pass on at once all that cannot be the beginning of a prefix
            cut = len(pending) - max(n for n in range(len(PREFIX)) if pending.endswith(PREFIX[:n]))
            yield bytes(pending[:cut])
            del pending[:cut]
    yield PREFIX * in_message + pending


def format_region(region: Box | np.ndarray) -> str:
    """From a box, (K, 2) corners or (H, W) booleans."""
    if isinstance(region, np.ndarray) and region.dtype == bool:
        mask = Mask.from_array(region)
        return "mask:" + ",".join(map(str, [*mask.patch, *mask.lengths.tolist()]))
    return ",".join(f"{number:.4f}" for number in np.ravel(region))


def parse_region(text: str) -> Region | None:
    """None for an empty region, and for the single number that stands for none. Raises ValueError."""
    if text.startswith("mask:"):
        x, y, width, height, *lengths = map(int, text[5:].split(","))
        if any(abs(length) >> 31 for length in lengths):
            raise ValueError("a run is longer than any image")
        return as_region(Mask((x, y, width, height), np.array(lengths, int)))
    numbers = [float(number) for number in text.split(",")]
    return None if len(numbers) == 1 else as_region(np.array(numbers))


def _parse(line: str) -> Message:
    kind, *words = [_QUOTING.sub(_unquoted, word) for word in _TOKEN.findall(line)] or [""]
    arguments = tuple(word for word in words if not _PROPERTY.match(word))
    properties = tuple(word.partition("=")[::2] for word in words if _PROPERTY.match(word))
    return Message(kind, arguments, properties)


def _unquoted(match: re.Match[str]) -> str:
    return "\n" if match[1] == "n" else match[1] or ""
