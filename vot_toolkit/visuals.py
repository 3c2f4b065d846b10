"""Single figures, filmstrips and videos."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .analysis import Comparison
from .api import wanted_experiment
from .arguments import PathLike, with_defaults
from .datasets import Dataset
from .errors import InputError, listing
from .options import FilmstripOptions, RenderOptions, StyleOptions
from .reporting.clip import Clip, read_clip
from .reporting.style import Report, Style
from .results import folder_name, home_folder
from .results.store import dataset_folder
from .workspace import open_inputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from typing_extensions import Unpack

_FIGURE_SUFFIXES = (".pdf", ".png", ".svg")


def figure(
    comparison: Comparison,
    name: str,
    *,
    columns: int = 1,
    sequence: str | None = None,
    footnote: bool = True,
    **options: Unpack[StyleOptions],
) -> Figure:
    """Draw one of a report's figures, such as "ranking" or a `sequence`'s "timeline", to edit or save."""
    from .reporting.figures import draw_figure

    report = Report(comparison, Style.from_options(with_defaults(StyleOptions, options)))
    return draw_figure(report, name, columns, sequence, footnote)


def filmstrip(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[FilmstripOptions],
) -> Figure:
    """Draw the filmstrip that `render` writes to a PDF file, to edit or save."""
    from .reporting.figures.filmstrip import draw_filmstrip

    options = with_defaults(FilmstripOptions, options)
    clip, frames = _clip(*open_inputs(dataset, results, options["preset"]), trackers, options)
    return draw_filmstrip(clip, frames, options["columns"], options["zoom"])


def render(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[RenderOptions],
) -> Path:
    """Draw trackers on a sequence, as a video or a filmstrip by the suffix of `out`, and return the path."""
    from .reporting.figures.export import DPI
    from .reporting.figures.filmstrip import draw_filmstrip
    from .reporting.video import CODECS, write_video

    options = with_defaults(RenderOptions, options)
    data, folder = open_inputs(dataset, results, options["preset"])
    clip, frames = _clip(data, folder, trackers, options)
    path = home_folder(options["out"], "reports", dataset_folder(data))
    if not options["out"] or path.is_dir():
        path /= f"{folder_name(clip.sequence.name)}.mp4"
    if path.suffix.lower() not in (*CODECS, *_FIGURE_SUFFIXES):
        raise InputError(
            f"{path.name} must end in {listing(CODECS)} for a video, "
            f"or {listing(_FIGURE_SUFFIXES)} for a filmstrip."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() in CODECS:
        write_video(clip, frames, path, options["fps"])
    else:
        draw_filmstrip(clip, frames, options["columns"], options["zoom"]).savefig(path, dpi=DPI)
    return path


def _clip(
    dataset: Dataset, results: Path, trackers: Iterable[str] | str, options: FilmstripOptions
) -> tuple[Clip, list[int] | None]:
    """Read what is to be drawn. The frames are None unless some were chosen."""
    if options["sequence"] is None and len(dataset) > 1:
        raise InputError(f"Choose one with --sequence: {listing((one.name for one in dataset), 20)}.")
    clip = read_clip(
        dataset.select([options["sequence"] or dataset[0].name]),
        results,
        [trackers] if isinstance(trackers, str) else list(trackers),
        *wanted_experiment(options),
        options["run"],
        Style.from_options(options),
    )
    return clip, None if options["frames"] is None else clip.frames(options["frames"])
