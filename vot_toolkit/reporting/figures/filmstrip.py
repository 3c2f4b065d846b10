"""Some frames of a sequence, with the trackers' regions."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from matplotlib.patheffects import withStroke
from PIL import Image

from ...errors import InputError
from ..clip import TRUTH, Clip
from ..outlines import close_up, cut_out, halo
from .export import DPI
from .fonts import Fonts
from .sheet import SMALL, FigureLayout, Margins, paper_style, point_style

MOST_FRAMES = 60
_GAP, _TITLE = 2, 10
_FAILED_NOTE = "A marker after “failed” is a tracker that waits for its restart."


def draw_filmstrip(clip: Clip, frames: list[int] | None, columns: int, zoom: bool) -> Figure:
    """Draw these frames, or else eight evenly spaced ones. The axes are in points, from the top."""
    last = len(clip.sequence) - 1
    frames = frames or sorted({round(last * step / 8) for step in range(1, 9)})
    if len(frames) > MOST_FRAMES:
        raise InputError(f"A filmstrip holds at most {MOST_FRAMES} frames, not {len(frames)}. Make a video.")
    fonts = Fonts([clip.note, *(appearance.label for appearance in clip.answers)])
    with paper_style(fonts):
        layout, size = FigureLayout(fonts, columns, clip.note), clip.sequence.size
        rows = math.ceil(len(frames) / (2 * columns + 1))
        across = math.ceil(len(frames) / rows)
        wide = (layout.width - _GAP) / across - _GAP
        tall = wide * (0.75 if zoom else size[1] / size[0])
        height = rows * (tall + _TITLE + _GAP)
        note = _FAILED_NOTE if any(map(clip.failed, frames)) else ""
        legend = [(appearance, "") for appearance in clip.answers]
        axes = layout.axes(height, Margins(_GAP, _GAP, 1, 0), note, legend, aside=False)
        for index, frame in enumerate(frames):
            x, y = index % across * (wide + _GAP), index // across * (tall + _TITLE + _GAP) + _TITLE
            lines, image = clip.outlines(frame), Image.fromarray(clip.sequence.image(frame))
            window = close_up((ring for _, ring in lines if zoom), image.size, wide / tall)
            tile = cut_out(image, window, (round(wide * DPI / 72), max(1, round(tall * DPI / 72))))
            axes.imshow(tile, extent=(x, x + wide, y + tall, y), aspect="auto", interpolation="none")
            border = Rectangle((x, y), wide, tall, transform=axes.transData)
            for appearance, ring in lines:
                corners, width = (
                    (ring - window[:2]) * wide / window[2] + (x, y),
                    1.5 if appearance.highlighted else 0.9,
                )
                edge = withStroke(linewidth=width + 0.6, foreground=halo(appearance.colour), alpha=0.45)
                line = Polygon(
                    corners, fill=False, color=appearance.colour, linewidth=width, linestyle=appearance.dashes
                )
                line.set(path_effects=[edge], clip_path=border)
                axes.add_artist(line)
                if appearance is not TRUTH:
                    marker = point_style(appearance, markersize=3.5)
                    axes.plot(*corners[np.argmin(corners.sum(axis=1))], **marker)[0].set_clip_path(border)
            failed = clip.failed(frame)
            title = f"Frame {frame}, failed:" if failed else f"Frame {frame}"
            axes.text(x, y - 2.5, title, size=SMALL)
            start = x + fonts.width(title, SMALL) + 5
            for place, appearance in enumerate(failed):
                step = min(7, (x + wide - start) / len(failed))
                axes.plot(start + place * step, y - 4.7, **point_style(appearance, markersize=4.5))
        axes.set(xlim=(0, layout.plot_width), ylim=(height, 0))
        axes.set_axis_off()
    return layout.figure
