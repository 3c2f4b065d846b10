"""Writing a report's folder."""

import hashlib
import itertools
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..analysis import Comparison, Study
from ..arguments import readable
from .exports import scores_json
from .overview import Layout, Overview, subfolder
from .style import Report, Style
from .tables import Table

if TYPE_CHECKING:
    from .figures import ExportedFigure

PAGE, MANIFEST, LOCK, SET_ASIDE = "index.html", ".report-files.json", ".report.lock", "superseded"
COPY = ".page-for-overview.html"
"""A benchmark's page, cut down to its share of the study's page. It is written only where that is needed."""
_SOURCE_SUFFIXES = (".py", ".j2", ".css", ".js")


class Manifest(msgspec.Struct):
    """Digests of what a report was made from, and of each of its files by its path in the folder."""

    inputs: str = ""
    files: dict[str, str] = {}


def write_report(
    scored: Comparison | Study,
    folder: Path,
    style: Style,
    layout: Layout,
    expected: Iterable[str] = (),
    workers: int = 1,
) -> Path:
    """Write the report, unless it is up to date and intact, and return the path of its page.

    Each benchmark of a study has a report in a subfolder. The style may also name the `expected` trackers.
    """
    study = scored if isinstance(scored, Study) else Study.of(scored)
    overview = Overview(study, style, layout, expected)
    for benchmark, note in overview.notes():
        if note not in study[benchmark].notes:
            study[benchmark].notes.append(note)
    if isinstance(scored, Comparison):
        return _write_comparison(scored, folder, overview, bool(layout), workers)
    pages, paged = {}, {name: one for name, one in study.comparisons.items() if one.trackers or one.problems}
    for name, comparison in paged.items():
        own = folder / subfolder(name)
        comparison.report = _write_comparison(comparison, own, overview, False, workers, len(paged))
        pages[name] = (own / COPY if (own / COPY).is_file() else comparison.report).read_bytes()
    scores = scores_json(study, shared=True)
    inputs = _digest_inputs(overview, scores, list(map(_digest, pages.values())))
    return _write(folder, inputs, lambda: _study_contents(overview, scores, pages))


def _write_comparison(
    comparison: Comparison, folder: Path, overview: Overview, main: bool, workers: int, pages: int = 0
) -> Path:
    """`main` asks for the main table too. `pages` is the number of pages that a study's page must hold."""
    report = Report(comparison, overview.style.limited_to(comparison.trackers))
    scores = scores_json(comparison, shared=True)
    inputs = _digest_inputs(overview if main else None, scores, report.style, _digest_runs(comparison), pages)
    return _write(
        folder, inputs, lambda: _contents(report, overview if main else None, scores, workers, pages)
    )


def _write(folder: Path, inputs: str, contents: Callable[[], dict[str, bytes]]) -> Path:
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):  # two commands that share their runs also share this folder
        earlier = _read_manifest(folder)
        if earlier.inputs != inputs or any(_digest_file(folder / n) != d for n, d in earlier.files.items()):
            _replace(folder, earlier, inputs, contents())
    return folder / PAGE


def _contents(
    report: Report, overview: Overview | None, scores: str, workers: int, pages: int
) -> dict[str, bytes]:
    """Make the report's files, by path. The page comes last, so that a report cut short has none."""
    from .figures import export_figures, export_trade_off
    from .latex import escape
    from .page import render_page
    from .page.overview import room_for_copy
    from .study_tables import study_tables
    from .tables import tables
    from .wording import paper_sentence

    made, figures = (tables(report), export_figures(report, workers)) if report.entries else ({}, [])
    texts = {"scores.json": scores} | _table_texts(made, report)
    if overview:
        main = study_tables(overview)
        made, figures, texts = (
            made | main,
            figures + export_trade_off(overview),
            texts | _table_texts(main, None),
        )
    if report.entries:
        texts["sentence.txt"] = paper_sentence(report) + "\n"
        texts["sentence.tex"] = escape(paper_sentence(report)) + "\n"
    files = _files(figures, texts)
    page = readable(render_page(report, made, figures, files)).encode()
    if pages and len(page) > (room := room_for_copy(pages)):
        files[COPY] = readable(render_page(report, made, figures, files, room)).encode()
    return files | {PAGE: page}


def _study_contents(overview: Overview, scores: str, pages: dict[str, bytes]) -> dict[str, bytes]:
    from .figures import export_trade_off
    from .page.overview import render_overview
    from .study_tables import study_tables

    made, figures = study_tables(overview), export_trade_off(overview)
    files = _files(figures, {"scores.json": scores} | _table_texts(made, None))
    return files | {PAGE: readable(render_overview(overview, made, figures, files, pages)).encode()}


def _table_texts(tables: dict[str, Table], report: Report | None) -> dict[str, str]:
    """Each table in each form. Those that span benchmarks have no `report`."""
    from .latex import latex_table
    from .plain import csv_table, markdown_table

    texts = {}
    for name, table in tables.items():
        texts[f"tables/{name}.tex"] = latex_table(table, report.comparison.dataset.name if report else "")
        texts[f"tables/{name}.md"] = markdown_table(table)
        texts[f"tables/{name}.csv"] = csv_table(report, table.csv_rows)
    return texts


def _files(figures: "list[ExportedFigure]", texts: dict[str, str]) -> dict[str, bytes]:
    drawn = {f"figures/{name}": content for figure in figures for name, content in figure.files.items()}
    return drawn | {name: readable(text).encode() for name, text in texts.items()}


def _replace(folder: Path, earlier: Manifest, inputs: str, files: dict[str, bytes]) -> None:
    """Write the files. One that is in the way, or was edited since the last report, is moved aside."""
    coming = Manifest(inputs, {name: _digest(content) for name, content in files.items()})
    for name in sorted(earlier.files | coming.files, key=lambda name: name != PAGE):
        path = folder / name
        if path.parent.resolve().is_relative_to(folder.resolve()) and (found := _digest_file(path)):
            if found in (earlier.files.get(name), coming.files.get(name)):
                path.unlink()
            else:
                _set_aside(path, folder / SET_ASIDE)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(coming)) + b"\n")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def _set_aside(path: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    places = (folder / f"{path.stem}.{number}{path.suffix}" for number in itertools.count(1))
    path.rename(next(place for place in places if not place.exists()))


def _read_manifest(folder: Path) -> Manifest:
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    return Manifest()


def _digest_inputs(overview: Overview | None, *inputs: object) -> str:
    """Digest what a report is made from."""
    chosen = overview and (
        overview.style,
        overview.layout,
        overview.measured,
        overview.layout.quoted and _digest_file(overview.layout.quoted),
    )
    return _digest(ascii((_digest_code(), chosen, inputs)).encode())


def _digest_runs(comparison: Comparison) -> str:
    sequences = [(sequence.digest, sequence.frame_problem()) for sequence in comparison.dataset]
    uses = [tracker.use for tracker in comparison.trackers.values()]
    digest = hashlib.sha256(ascii((sequences, uses)).encode())
    for tracker in comparison.trackers.values():
        for run in itertools.chain(*tracker.runs.values()):
            digest.update(run.overlaps.tobytes())
    return digest.hexdigest()


@cache
def _digest_code() -> str:
    """Digest the toolkit's source, so that a report is redrawn when the code that draws it changes."""
    sources = (path for path in Path(__file__).parents[1].rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    return _digest(b"".join(path.read_bytes() for path in sorted(sources)))


def _digest_file(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.is_file() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
