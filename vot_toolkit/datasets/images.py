"""Decoding image files."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..errors import InputError

# libjpeg only warns of these, and fills the rest of the frame with grey or noise.
_DAMAGE = re.compile(r"premature end|bad huffman|bad arithmetic|found marker|\d{3} extraneous", re.I)
_EXIF_ORIENTATION = 0x0112
_EXIF_MARKS = (b"Exif\0\0", b"eXIf")
_HEADER_BYTES = 1 << 17
_LEVELS_16_BIT = 1 << 16


def read_image(path: Path) -> np.ndarray:
    """Decode to RGB (H, W, 3) at the file's bit depth, turned by any EXIF rotation as `cv2.imread` does."""
    with _naming(path):
        data = path.read_bytes()
        if data.startswith(b"\xff\xd8"):
            image = _decode_jpeg(data)
            if not _has_rotation(data):
                return image
        import cv2

        # OpenCV cannot make three channels of a grey floating-point TIFF while it decodes.
        image = _decode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
        return cv2.merge([image] * 3 if image.ndim == 2 else cv2.split(image)[2::-1])


def read_unchanged(path: Path) -> np.ndarray:
    """Decode to the numbers that the file holds, such as uint16 (H, W) for depth."""
    import cv2

    check_image(path)
    with _naming(path):
        return _decode(path.read_bytes(), cv2.IMREAD_UNCHANGED)


@lru_cache(maxsize=1 << 14)
def check_image(path: Path) -> None:
    """Raise InputError for a damaged JPEG, which a tracker that opens it itself would get half grey."""
    if path.suffix.lower() in (".jpg", ".jpeg"):
        with _naming(path):
            if (data := path.read_bytes()).startswith(b"\xff\xd8"):
                _decode_jpeg(data, thumbnail=True)
            else:
                read_image(path)


def is_turned(path: Path) -> bool:
    """Tell whether a JPEG or PNG file has an EXIF rotation, which only some programs apply."""
    with _naming(path):
        return _has_rotation(path.read_bytes())


def image_size(path: Path) -> tuple[int, int]:
    """Give (W, H) of what `read_image` decodes, from the header where that settles it."""
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(path) as image:
            if image.format != "TIFF" and "exif" not in image.info:
                return image.size
    except UnidentifiedImageError:
        pass  # OpenCV reads more kinds of TIFF
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable image ({error}). Replace the file.") from None
    height, width, _ = read_image(path).shape
    return width, height


def level_range(images: Iterable[np.ndarray]) -> tuple[float, float]:
    """Find the levels that become black and white, for images of more than 8 bits.

    They are the darkest and the brightest, lone dead pixels aside, unless those span most of 16 bits.
    """
    import cv2

    low, high = np.inf, -np.inf
    for image in images:
        levels = cv2.medianBlur(image.astype(np.float32), 3)
        levels = levels[np.isfinite(levels)]
        low, high = float(levels.min(initial=low)), float(levels.max(initial=high))
    if high <= low or (low >= 0 and high < _LEVELS_16_BIT < 2 * (high - low)):
        return 0, _LEVELS_16_BIT - 1
    return low, high


def to_bytes(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map the levels from `low` to `high` linearly onto 0 to 255."""
    scaled = (image.astype(np.float32) - low) * (255 / (high - low))
    return np.nan_to_num(scaled).clip(0, 255).round().astype(np.uint8)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is corrupt or cut short ({error}). Replace the file.") from None


def _decode_jpeg(data: bytes, thumbnail: bool = False) -> np.ndarray:
    import simplejpeg

    try:
        return simplejpeg.decode_jpeg(data, min_width=int(thumbnail), min_height=int(thumbnail))
    except ValueError as error:
        if _DAMAGE.search(str(error)):
            raise
        return simplejpeg.decode_jpeg(data, strict=False)


def _has_rotation(data: bytes) -> bool:
    end = 2 if data.startswith(b"\xff\xd8") else max(data.find(b"IDAT", 0, _HEADER_BYTES), 0) or _HEADER_BYTES
    while data[end : end + 1] == b"\xff" and data[end + 1 : end + 2] != b"\xda":  # a JPEG's header segments
        end += 2 + int.from_bytes(data[end + 2 : end + 4], "big")
    if all(data.find(mark, 0, end) < 0 for mark in _EXIF_MARKS):
        return False
    from PIL import Image

    with Image.open(io.BytesIO(data)) as image:
        return image.getexif().get(_EXIF_ORIENTATION, 1) != 1


def _decode(data: bytes, flags: int) -> np.ndarray:
    import cv2

    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if data else None
    if image is None:
        raise ValueError("it cannot be decoded")
    return image
