"""The official toolkit's `.bin` trajectories.

Little-endian: the version 1 (int16) and the frame count (uint32), then for each frame a type byte and
a marker (uint32), a box (4 float32), a polygon (uint16 K, 2K float32), or a mask (x and y as int16;
width, height and n as uint16; n run lengths as uint16).
"""

import struct
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .shapes import Mask
from .trajectory import Trajectory


def parse_binary(data: bytes) -> Trajectory:
    position = 0

    def take(layout: str) -> tuple:
        nonlocal position
        values = struct.unpack_from("<" + layout, data, position)
        position += struct.calcsize("<" + layout)
        return values

    regions: list[Mask | Sequence[float]] = []
    try:
        version, length = take("hI")
        if version != 1:
            raise ValueError("this is not a binary trajectory of version 1")
        while len(regions) < length:
            match take("B")[0]:
                case 0:
                    regions.append(take("I"))
                case 1:
                    regions.append(take("4f"))
                case 2:
                    regions.append(take(f"{2 * take('H')[0]}f"))
                case 3:
                    x, y, width, height, count = take("2h3H")
                    lengths = np.frombuffer(take(f"{2 * count}s")[0], "<u2").astype(int)
                    regions.append(Mask((x, y, width, height), lengths))
                case kind:
                    raise ValueError(f"frame {len(regions) + 1} has the unsupported region type {kind}")
    except struct.error:
        raise ValueError(f"the file is cut short in frame {len(regions) + 1}") from None
    return replace(Trajectory.from_regions(regions), binary=True)
