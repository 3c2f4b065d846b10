"""A frame as the argument of a TraX message."""

import shutil
from base64 import b64encode
from pathlib import Path
from typing import Any

import numpy as np

from ..standalone.channel import SharedFrames

FORMATS = ("path", "buffer", "memory")
"""The cheapest comes first."""


def write_png(path: Path, image: np.ndarray) -> None:
    import cv2

    path.write_bytes(cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes())


class Images:
    """The frames of one channel. `scratch` is a folder of its own."""

    def __init__(self, image_format: str, scratch: Path) -> None:
        self._format, self._scratch, self._written = image_format, scratch, 0
        self._frames = SharedFrames()

    def argument(self, place: Any, path: Path | None) -> str:
        """The decoded image's `place` is given for the memory format, and where no file shows it as it is."""
        if self._format == "memory":
            image = self._frames.image(place)
            kind = "rgb" if image.ndim == 3 else f"gray{8 * image.itemsize}"
            return f"image:{image.shape[1]};{image.shape[0]};{kind};{b64encode(image.tobytes()).decode()}"
        if place or path is None or not str(path).isascii():  # the reference library reads nothing but ASCII
            path = self._stand_in(place, None if place else path)
        if self._format == "buffer":  # as that library has it, without the specification's "base64;"
            kind = "png" if path.suffix.lower() == ".png" else "jpeg"
            return f"data:image/{kind};{b64encode(path.read_bytes()).decode()}"
        return f"file://{path}"

    def _stand_in(self, place: Any, original: Path | None) -> Path:
        """A temporary file. The one before stays, as the VOT wrappers read a start frame after replying."""
        self._written += 1
        path = self._scratch / f"{self._written:08d}{original.suffix if original else '.png'}"
        path.with_stem(f"{self._written - 2:08d}").unlink(missing_ok=True)
        if original:
            shutil.copyfile(original, path)
        else:
            write_png(path, self._frames.image(place))
        return path
