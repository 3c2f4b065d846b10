"""A video of trackers on a sequence."""

import math
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from ..errors import InputError
from .clip import Clip, footnote
from .figures.export import pixels
from .figures.fonts import Fonts
from .figures.sheet import FigureLayout, Margins, paper_style
from .outlines import halo, ink


class Codec(NamedTuple):
    name: str
    pixel_format: str
    options: dict[str, str]
    container_options: dict[str, str] | None = None


CODECS = {
    ".mp4": Codec("h264", "yuv420p", {"crf": "20", "preset": "veryfast"}, {"movflags": "faststart"}),
    ".webm": Codec("libvpx-vp9", "yuv420p", {"crf": "28", "b": "0", "deadline": "realtime", "cpu-used": "8"}),
    ".avi": Codec("mjpeg", "yuvj420p", {"qmin": "3", "qmax": "3"}),
}
"""The codec for each suffix. Browsers play the first two."""
_NARROWEST, _STATUS = 480, 11
"""The least width of a channel in pixels, and the height in points of the line that counts the frames."""
_BT601 = 6
"""FFmpeg's number for the colour matrix that it converts by. Untold, browsers take another for HD."""


def write_video(clip: Clip, frames: list[int] | None, path: Path, fps: float) -> None:
    """Write the channels side by side, above a band with the frame's number and the legend.

    The file appears once it is complete.
    """
    if not 1 <= fps <= 240:
        raise InputError(f"A video has 1 to 240 frames a second, not {fps:g}.")
    zoom = math.ceil(_NARROWEST / clip.size[0])
    width, height = (2 * math.ceil(zoom * side / 2) for side in clip.size)  # codecs need even sides
    band, point = _band(clip, width * len(clip.channels))
    codec, rate = CODECS[path.suffix.lower()], Fraction(fps).limit_denominator(1001)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, f"video{path.suffix.lower()}").absolute()
        with av.open(str(draft), "w", container_options=codec.container_options) as container:
            stream: Any = container.add_stream(codec.name, rate, codec.options)
            encoder = stream.codec_context
            encoder.width, encoder.height = band.shape[1], height + len(band)
            encoder.pix_fmt, encoder.colorspace = codec.pixel_format, _BT601
            for frame in frames or range(len(clip.video)):
                pictures = [
                    _picture(clip, frame, n, (width, height), point) for n in range(len(clip.channels))
                ]
                whole = np.vstack([np.hstack(pictures), _status(clip, frame, band.copy(), point)])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(whole, "rgb24")))
            container.mux(stream.encode())
        draft.replace(path)


def _band(clip: Clip, width: int) -> tuple[np.ndarray, float]:
    """The legend as RGB, and how many pixels a point of it takes."""
    note = footnote([clip])
    fonts = Fonts([note, *(appearance.label for appearance in clip.answers)])
    with paper_style(fonts):
        layout = FigureLayout(fonts, 1 if width < 900 else 2, note)
        legend = [(appearance, "") for appearance in clip.answers]
        layout.axes(_STATUS, Margins(0, 0, 0, 0), "", legend, aside=False).set_axis_off()
        image = pixels(layout.figure, 72 * width / layout.width)
    return np.asarray(image.resize((width, image.height + image.height % 2))), width / layout.width


def _picture(clip: Clip, frame: int, channel: int, size: tuple[int, int], point: float) -> np.ndarray:
    picture = cv2.resize([*clip.channels.values()][channel].read(frame), size)
    shapes, zoom = clip.shapes(frame, channel), np.divide(size, clip.size)
    for appearance, _, rings, _ in shapes:
        corners = [(ring * zoom).round().astype(np.int32) for ring in rings]
        thick = round(point * (1.6 if appearance.highlighted else 1))
        cv2.polylines(picture, corners, True, _rgb(halo(appearance.colour)), thick + 2, cv2.LINE_AA)
        cv2.polylines(picture, corners, True, _rgb(appearance.colour), thick, cv2.LINE_AA)
    for shape in shapes:
        if shape.target:
            _label(picture, shape.target, shape.corner * zoom, shape.appearance.colour, point)
    return picture


def _label(picture: np.ndarray, text: str, centre: np.ndarray, colour: str, point: float) -> None:
    """Write a target's id on a patch of its line's colour."""
    font = cv2.FONT_HERSHEY_SIMPLEX, point / 5.5
    width, height = cv2.getTextSize(text, *font, 1)[0]
    x, y = (centre + np.array([-width, height]) / 2).round().astype(int).tolist()
    cv2.rectangle(picture, (x - 1, y - height - 2), (x + width + 1, y + 2), _rgb(colour), cv2.FILLED)
    cv2.putText(picture, text, (x, y), *font, _rgb(ink(colour)), 1, cv2.LINE_AA)


def _status(clip: Clip, frame: int, band: np.ndarray, point: float) -> np.ndarray:
    """Write the frame's number on the band, and a cross for each tracker that waits for a restart."""
    failed, font = clip.failed(frame), (cv2.FONT_HERSHEY_SIMPLEX, point / 4.5)
    text = f"Frame {frame}, failed:" if failed else f"Frame {frame}"
    cv2.putText(band, text, (round(2 * point), round(8 * point)), *font, (0, 0, 0), 1, cv2.LINE_AA)
    start = cv2.getTextSize(text, *font, 1)[0][0] + 8 * point
    for place, appearance in enumerate(failed):
        centre = round(start + 8 * point * place), round(6 * point)
        cv2.drawMarker(
            band, centre, _rgb(appearance.colour), cv2.MARKER_TILTED_CROSS, round(4 * point), round(point)
        )
    return band


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
