"""Single figures, filmstrips and videos."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from .analysis import Comparison
from .arguments import PathLike, with_defaults
from .datasets import Dataset
from .errors import InputError, listing
from .options import FilmstripOptions, RenderOptions, StyleOptions
from .reporting.clip import Excerpt, problems_of, read_clip, with_common_trackers
from .reporting.style import Report, Style
from .results import folder_name, home_folder
from .results.store import dataset_folder
from .scoring import wanted_runs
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
    attribute: str | None = None,
    footnote: bool = True,
    **options: Unpack[StyleOptions],
) -> Figure:
    """Draw one of a report's figures, such as "ranking", to edit or save.

    A "timeline" takes a `sequence`. A curve over thresholds, such as "success", may take an `attribute`.
    """
    from .reporting.figures import draw_figure

    report = Report(comparison, Style.from_options(with_defaults(StyleOptions, options)))
    return draw_figure(report, name, columns, sequence, attribute, footnote)


def filmstrip(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[FilmstripOptions],
) -> Figure:
    """Draw the filmstrip that `render` writes to a PDF file, to edit or save."""
    from .reporting.figures.filmstrip import draw_filmstrip

    options = with_defaults(FilmstripOptions, options)
    excerpts = _excerpts(*open_inputs(dataset, results, options["preset"]), trackers, options)
    _warn(problems_of(excerpts))
    return draw_filmstrip(excerpts, options["columns"], options["zoom"])


def render(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[RenderOptions],
) -> Path:
    """Draw trackers on sequences, as a video or a filmstrip by the suffix of `out`, and return the path.

    Without `trackers`, those whose runs are faulty are left out, with a warning.
    """
    path, problems = write_rendering(dataset, results, trackers, **options)
    _warn(problems)
    return path


def _warn(problems: list[str]) -> None:
    for problem in problems:
        warnings.warn(f"Not drawn: {problem}", stacklevel=3)


def write_rendering(
    dataset: PathLike | Dataset,
    results: PathLike | None = None,
    trackers: Iterable[str] | str = (),
    **options: Unpack[RenderOptions],
) -> tuple[Path, list[str]]:
    """Write the video or filmstrip, and give its path and why any trackers are left out."""
    from .reporting.figures.export import DPI
    from .reporting.figures.filmstrip import draw_filmstrip
    from .reporting.video import CODECS, write_video

    options = with_defaults(RenderOptions, options)
    data, folder = open_inputs(dataset, results, options["preset"])
    excerpts = _excerpts(data, folder, trackers, options)
    path = home_folder(options["out"], "reports", dataset_folder(data))
    if not options["out"] or path.is_dir():
        path /= "filmstrip.pdf" if excerpts[1:] else f"{folder_name(excerpts[0].clip.video.name)}.mp4"
    if path.suffix.lower() not in (*CODECS, *_FIGURE_SUFFIXES):
        raise InputError(
            f"{path.name} must end in {listing(CODECS)} for a video, "
            f"or {listing(_FIGURE_SUFFIXES)} for a filmstrip."
        )
    if excerpts[1:] and path.suffix.lower() in CODECS:
        raise InputError(f"A video shows one sequence. For several, make a filmstrip: --out {path.stem}.pdf.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() in CODECS:
        write_video(*excerpts[0], path, options["fps"])
    else:
        draw_filmstrip(excerpts, options["columns"], options["zoom"]).savefig(path, dpi=DPI)
    return path, problems_of(excerpts)


def _excerpts(
    dataset: Dataset, results: Path, trackers: Iterable[str] | str, options: FilmstripOptions
) -> list[Excerpt]:
    """Read what is to be drawn on each of the chosen sequences."""
    trackers, chosen = [trackers] if isinstance(trackers, str) else list(trackers), options["sequence"]
    style, excerpts = Style.from_options(options), []
    for text in [chosen] if isinstance(chosen, str) else list(chosen or [""]):
        name, frames, run = _parse_sequence(text, dataset)
        selected = dataset.select([name]) if name else dataset
        for video in selected.videos if len(selected.videos) == 1 else ():
            if problem := video.frame_problem():
                bare = f"{video.name} has annotations but no frames to draw on."
                raise InputError(problem if video.channels else bare)
        run = options["run"] if run is None else run
        runs = wanted_runs(options["protocol"], options["realtime"])
        clip = read_clip(selected, results, trackers, *runs, run, style)
        wanted = frames or options["frames"]
        excerpts.append(Excerpt(clip, None if wanted is None else clip.frames(wanted)))
    return with_common_trackers(excerpts)


def _parse_sequence(text: str, dataset: Dataset) -> tuple[str, str | None, int | None]:
    """Split NAME:FRAMES@RUN, in which the frames and the run may be left out."""
    parts = re.fullmatch(r"(.+?)(?::([^:@]+))?(?:@(\d{1,9}))?", text)
    if not parts or any(text in (sequence.name, sequence.video) for sequence in dataset):
        return text, None, None
    return parts[1], parts[2], int(parts[3]) if parts[3] else None
