"""A video of trackers on a sequence."""

import math
import tempfile
from pathlib import Path

import cv2
import numpy as np

from ..errors import InputError
from .clip import Clip
from .figures.export import pixels
from .figures.fonts import Fonts
from .figures.sheet import FigureLayout, Margins, paper_style
from .outlines import halo

CODECS = {".mp4": "mp4v", ".webm": "VP80", ".avi": "MJPG"}
"""The codecs that OpenCV's wheels can write, by the file's suffix."""
_NARROWEST, _STATUS = 480, 11
"""The least width in pixels, and the height in points of the line that counts the frames."""


def write_video(clip: Clip, frames: list[int] | None, path: Path, fps: float) -> None:
    """Write each frame above a band with its number and the legend. The file appears once it is complete."""
    if not 1 <= fps <= 240:
        raise InputError(f"A video has 1 to 240 frames a second, not {fps:g}.")
    zoom = math.ceil(_NARROWEST / clip.sequence.size[0])
    width, height = (2 * math.ceil(zoom * side / 2) for side in clip.sequence.size)  # codecs need even sides
    band, point = _band(clip, width)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, f"video{path.suffix.lower()}")
        codec = cv2.VideoWriter.fourcc(*CODECS[draft.suffix])
        writer = cv2.VideoWriter(str(draft), codec, fps, (width, height + len(band)))
        if not writer.isOpened():
            raise InputError(f"This build of OpenCV cannot write {draft.suffix} files. Try .avi.")
        try:
            for frame in frames or range(len(clip.sequence)):
                picture = _picture(clip, frame, (width, height), point)
                status = _status(clip, frame, band.copy(), point)
                writer.write(cv2.cvtColor(np.vstack([picture, status]), cv2.COLOR_RGB2BGR))
        finally:
            writer.release()
        draft.replace(path)


def _band(clip: Clip, width: int) -> tuple[np.ndarray, float]:
    """The legend as RGB, and how many pixels a point of it takes."""
    fonts = Fonts([clip.note, *(appearance.label for appearance in clip.answers)])
    with paper_style(fonts):
        layout = FigureLayout(fonts, 1 if width < 900 else 2, clip.note)
        legend = [(appearance, "") for appearance in clip.answers]
        layout.axes(_STATUS, Margins(0, 0, 0, 0), "", legend, aside=False).set_axis_off()
        image = pixels(layout.figure, 72 * width / layout.width)
    return np.asarray(image.resize((width, image.height + image.height % 2))), width / layout.width


def _picture(clip: Clip, frame: int, size: tuple[int, int], point: float) -> np.ndarray:
    image = clip.sequence.image(frame)
    picture, zoom = cv2.resize(image, size), np.divide(size, image.shape[1::-1])
    for appearance, ring in clip.outlines(frame):
        corners, thick = (
            [(ring * zoom).round().astype(np.int32)],
            round(point * (1.6 if appearance.highlighted else 1)),
        )
        cv2.polylines(picture, corners, True, _rgb(halo(appearance.colour)), thick + 2, cv2.LINE_AA)
        cv2.polylines(picture, corners, True, _rgb(appearance.colour), thick, cv2.LINE_AA)
    return picture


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
