"""Writing a report's folder."""

import hashlib
import itertools
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from ..analysis import Comparison
from ..arguments import readable
from .exports import scores_json
from .style import Report, Style

PAGE, MANIFEST, LOCK, SET_ASIDE = "index.html", ".report-files.json", ".report.lock", "superseded"
_SOURCE_SUFFIXES = (".py", ".j2", ".css", ".js")


class Manifest(msgspec.Struct):
    """Digests of what a report was made from, and of each of its files by its path in the folder."""

    inputs: str = ""
    files: dict[str, str] = {}


def write_report(comparison: Comparison, folder: Path, style: Style, workers: int = 1) -> Path:
    """Write the report, unless it is up to date and intact, and return the path of its page."""
    from filelock import FileLock

    report, scores = Report(comparison, style), scores_json(comparison, shared=True)
    inputs = _digest_inputs(comparison, scores, style)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):  # two commands that share their runs also share this folder
        earlier = _read_manifest(folder)
        if earlier.inputs != inputs or any(_digest_file(folder / n) != d for n, d in earlier.files.items()):
            _replace(folder, earlier, inputs, _contents(report, scores, workers))
    return folder / PAGE


def _contents(report: Report, scores: str, workers: int) -> dict[str, bytes]:
    """Make the report's files, by path. The page comes last, so that a report cut short has none."""
    from .figures import export_figures
    from .latex import escape, latex_table
    from .page import render_page
    from .plain import csv_table, markdown_table
    from .tables import tables
    from .wording import paper_sentence

    texts = {"scores.json": scores}
    made, figures = (tables(report), export_figures(report, workers)) if report.entries else ({}, [])
    for name, table in made.items():
        texts[f"tables/{name}.tex"] = latex_table(table, report.comparison.dataset.name)
        texts[f"tables/{name}.md"] = markdown_table(table)
        texts[f"tables/{name}.csv"] = csv_table(report, table.csv_rows)
    if report.entries:
        texts["sentence.txt"] = paper_sentence(report) + "\n"
        texts["sentence.tex"] = escape(paper_sentence(report)) + "\n"
    texts[PAGE] = render_page(report, made, figures)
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


def _digest_inputs(comparison: Comparison, scores: str, style: Style) -> str:
    sequences = [(sequence.digest, sequence.frame_problem()) for sequence in comparison.dataset]
    uses = [tracker.use for tracker in comparison.trackers.values()]
    digest = hashlib.sha256(ascii((_digest_code(), style, sequences, uses, scores)).encode())
    for tracker in comparison.trackers.values():
        for run in itertools.chain(*tracker.runs.values()):
            digest.update(run.overlaps.tobytes())
    return digest.hexdigest()[:16]


@cache
def _digest_code() -> str:
    """Digest the toolkit's source, so that a report is redrawn when the code that draws it changes."""
    sources = (path for path in Path(__file__).parents[1].rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    return _digest(b"".join(path.read_bytes() for path in sorted(sources)))


def _digest_file(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.is_file() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
