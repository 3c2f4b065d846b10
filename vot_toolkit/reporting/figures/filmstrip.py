"""Some frames of one or more sequences, with the trackers' regions. The axes are in points, from the top."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.patheffects import withStroke
from PIL import Image

from ...errors import InputError
from ..clip import TRUTH, Clip, Excerpt, Shape, footnote
from ..outlines import close_up, cut_out, halo, ink
from .export import DPI
from .fonts import Fonts
from .sheet import NOTE, SMALL, FigureLayout, Margins, paper_style, point_style

MOST_FRAMES = 60
_GAP, _LINE = 2, 10
"""The space between frames, and the height of a line of text."""
_FAILED_NOTE = "A marker after “failed” is a tracker that waits for its restart."


class _Cell(NamedTuple):
    """The place of one frame, in which its channels lie side by side."""

    clip: Clip
    frame: int
    x: float
    y: float
    width: float
    height: float


def draw_filmstrip(excerpts: list[Excerpt], columns: int, zoom: bool) -> Figure:
    """Draw each excerpt's frames, from a new row. Without any chosen, they are evenly spaced."""
    clips, several = [excerpt.clip for excerpt in excerpts], len(excerpts) > 1
    channels = max(len(clip.channels) for clip in clips)
    usual = math.ceil((2 * columns + 1) / channels)
    chosen = [frames or _spaced(clip, usual if several else 8) for clip, frames in excerpts]
    if (count := sum(map(len, chosen))) > MOST_FRAMES:
        raise InputError(f"A filmstrip holds at most {MOST_FRAMES} frames, not {count}. Make a video.")
    most = max(usual, 4 * columns // channels) if several else usual  # a sequence keeps to one row if it can
    across = max(math.ceil(len(frames) / math.ceil(len(frames) / most)) for frames in chosen)

    note, trackers = footnote(clips), {one.label: one for clip in clips for one in clip.answers}
    names = (name for clip in clips for name in (clip.video.name, *clip.video.targets))
    fonts = Fonts([note, *trackers, *names])
    with paper_style(fonts):
        layout = FigureLayout(fonts, columns, note)
        width, bottom, cells, tops = (layout.width - _GAP) / across - _GAP, 0.0, [], []
        for clip, frames in zip(clips, chosen):
            height = width / len(clip.channels) * (0.75 if zoom else clip.size[1] / clip.size[0])
            tops.append(bottom)
            top, pitch = bottom + (2 * _LINE if several else _LINE), height + _LINE + _GAP
            for index, frame in enumerate(frames):
                row, column = divmod(index, across)
                cells.append(_Cell(clip, frame, column * (width + _GAP), top + row * pitch, width, height))
            bottom = cells[-1].y + height + _GAP
        failures = _FAILED_NOTE if any(cell.clip.failed(cell.frame) for cell in cells) else ""
        legend = [(appearance, "") for appearance in trackers.values()]
        axes = layout.axes(bottom, Margins(_GAP, _GAP, 1, 0), failures, legend, aside=False)
        for clip, top in zip(clips, tops) if several else ():
            name = fonts.wrap(clip.video.name, SMALL, layout.plot_width, bold=True).split("\n")[0]
            axes.text(0, top + _LINE - 1, name, size=SMALL, weight="bold")
        for cell in cells:
            _draw_channels(axes, fonts, cell, zoom)
            _draw_title(axes, fonts, cell)
        axes.set(xlim=(0, layout.plot_width), ylim=(bottom, 0))
        axes.set_axis_off()
    return layout.figure


def _spaced(clip: Clip, count: int) -> list[int]:
    return sorted({round((len(clip.video) - 1) * step / count) for step in range(1, count + 1)})


def _draw_channels(axes: Axes, fonts: Fonts, cell: _Cell, zoom: bool) -> None:
    clip, frame, _, y, _, height = cell
    shapes = [clip.shapes(frame, channel) for channel in range(len(clip.channels))]
    width = cell.width / len(shapes)
    rings = (ring for own in shapes for shape in own for ring in shape.rings if zoom)
    window = close_up(rings, clip.size, width / height)
    for channel, images in enumerate(clip.channels.values()):
        x, image = cell.x + channel * width, Image.fromarray(images.read(frame)).resize(clip.size)
        tile = cut_out(image, window, (round(width * DPI / 72), max(1, round(height * DPI / 72))))
        axes.imshow(tile, extent=(x, x + width, y + height, y), aspect="auto", interpolation="none")
        border = Rectangle((x, y), width, height, transform=axes.transData)
        for shape in shapes[channel]:
            _draw_shape(axes, fonts, shape, window, border)


def _draw_shape(axes: Axes, fonts: Fonts, shape: Shape, window: np.ndarray, border: Rectangle) -> None:
    """Draw a region on the picture that shows the `window` of its frame within `border`."""

    def placed(points: np.ndarray) -> np.ndarray:
        return (points - window[:2]) * border.get_width() / window[2] + border.get_xy()

    appearance, corner = shape.appearance, placed(shape.corner)
    colour, thickness = appearance.colour, 1.5 if appearance.highlighted else 0.9
    edge = withStroke(linewidth=thickness + 0.6, foreground=halo(colour), alpha=0.45)
    for ring in shape.rings:
        line = Polygon(placed(ring), fill=False, color=colour, linewidth=thickness, ls=appearance.dashes)
        line.set(path_effects=[edge], clip_path=border)
        axes.add_artist(line)
    if shape.target:
        x, y = corner.clip(*border.get_bbox().padded(-3).get_points())
        patch = {"facecolor": colour, "linewidth": 0, "pad": 0.5}
        text = fonts.printable(shape.target)
        axes.text(x, y, text, size=NOTE - 1, color=ink(colour), ha="center", va="center", bbox=patch)
    elif appearance is not TRUTH:
        axes.plot(*corner, **point_style(appearance, markersize=3.5))[0].set_clip_path(border)


def _draw_title(axes: Axes, fonts: Fonts, cell: _Cell) -> None:
    failed = cell.clip.failed(cell.frame)
    title = f"Frame {cell.frame}, failed:" if failed else f"Frame {cell.frame}"
    if fonts.width(title, SMALL) + 5 * len(failed) > cell.width:
        title = title.removeprefix("Frame ")
    axes.text(cell.x, cell.y - 2.5, title, size=SMALL)
    start = cell.x + fonts.width(title, SMALL) + 5
    for place, appearance in enumerate(failed):
        step = min(7, (cell.x + cell.width - start) / len(failed))
        axes.plot(start + place * step, cell.y - 4.7, **point_style(appearance, markersize=4.5))
