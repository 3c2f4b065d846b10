"""Downloading a VOT dataset from its `description.json`, into the layout that the official toolkit makes."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urljoin

import msgspec
from filelock import FileLock, Timeout

from ..arguments import PathLike, split_names
from ..console import Console
from ..errors import InputError, lookup, refuse, unknown
from .layouts.common import read_names, read_properties
from .presets import loose
from .sources import CHALLENGES, SITES, VOT_SERVER, find_site
from .transfer import UnreachableError, fetch, unpack

MAX_DESCRIPTION, MAX_ARCHIVE = 16 << 20, 32 << 30
_MEGABYTE = 10**6
_FolderName = Annotated[str, msgspec.Meta(pattern=r"^\w([\w .+-]{0,100}\w)?\Z")]
_Word = Annotated[str, msgspec.Meta(pattern=r"^[\w%.-]*\Z")]


class _Archive(msgspec.Struct):
    url: str
    checksum: str = ""
    uid: _Word = ""
    compressed: int = 0
    uncompressed: int = 0
    pattern: _Word = "%08d.jpg"


class _Entry(msgspec.Struct):
    name: _FolderName
    annotations: _Archive
    channels: dict[_FolderName, _Archive]
    fps: float = 30

    @property
    def archives(self) -> dict[str, _Archive]:
        """The archives, by the folder within the sequence's that each unpacks into."""
        return {"": self.annotations, **self.channels}

    @property
    def uid(self) -> str:
        return self.annotations.uid or self.annotations.checksum


class _Description(msgspec.Struct):
    sequences: Annotated[list[_Entry], msgspec.Meta(min_length=1)]
    name: str = ""


def download(name: str, out: PathLike | None = None, sequences: Iterable[str] | str | None = None) -> Path:
    """Fetch a VOT dataset, by its name or the address of its `description.json`, and give its folder.

    That is `out`, by default `sequences/<name>`. What an earlier call left there is kept and completed.
    """
    url, preset = _locate(name)
    description = _read_description(url)
    entries = {entry.name: entry for entry in description.sequences}
    wanted = {key: lookup("sequence", key, entries) for key in split_names(sequences)} or entries
    title = preset or "".join(filter(str.isalnum, description.name.lower()))[:60] or "dataset"
    folder = Path(os.path.abspath(Path(out).expanduser() if out else Path("sequences", title)))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0), Console("Downloading", "MB") as console:
            refuse([problem for entry in wanted.values() if (problem := _in_the_way(folder, entry))])
            _write_index(folder, list(entries), wanted)
            _Download(url, folder, preset, console).complete(list(wanted.values()))
    except Timeout:
        raise InputError(f"Another vot-run is downloading into {folder}.") from None
    return folder


def _locate(name: str) -> tuple[str, str]:
    """Give the description's address and the preset. A mirror is known by the official server's path."""
    if "://" in name:
        return name, next((key for key, known in CHALLENGES.items() if name.endswith(known.description)), "")
    if (key := loose(name)) in CHALLENGES:
        return VOT_SERVER + CHALLENGES[key].description, key
    raise InputError(site) if (site := find_site(key)) else unknown("dataset", name, [*CHALLENGES, *SITES])


def _read_description(url: str) -> _Description:
    with tempfile.TemporaryDirectory() as scratch:
        fetch(url, file := Path(scratch, "description.json"), MAX_DESCRIPTION)
        try:
            return msgspec.json.decode(file.read_bytes(), type=_Description, strict=False)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"{url} is not the description of a VOT dataset: {error}") from None


def _in_the_way(folder: Path, entry: _Entry) -> str | None:
    place = folder / entry.name
    stated = read_properties(place / "sequence") if (place / "sequence").is_file() else {}
    if place.exists() and stated.get("uid") != entry.uid:
        return f"{place} is not this dataset's {entry.name}. Move it away, or use --out."
    return None


def _write_index(folder: Path, names: list[str], wanted: dict[str, _Entry]) -> None:
    """The list is written first, so that a download cut short does not load as a smaller dataset."""
    index = folder / "list.txt"
    known = dict.fromkeys([*names, *(read_names(index) if index.is_file() else ())])
    listed = [name for name in known if name in wanted or (folder / name).is_dir()]
    index.write_text("".join(f"{name}\n" for name in listed), "utf-8")


@dataclass
class _Download:
    """A sequence is put together in a hidden folder, and moved into place only when it is whole."""

    url: str
    folder: Path
    preset: str
    console: Console
    bytes_done: int = 0
    bytes_total: int = 0

    @property
    def scratch(self) -> Path:
        return self.folder / ".download"

    def complete(self, entries: list[_Entry]) -> None:
        missing = [entry for entry in entries if not (self.folder / entry.name).exists()]
        archives = [archive for entry in missing for archive in entry.archives.values()]
        needed, free = sum(archive.uncompressed for archive in archives), shutil.disk_usage(self.folder).free
        if needed > free:
            raise InputError(
                f"The sequences need {needed // _MEGABYTE} MB, but {self.folder} has {free // _MEGABYTE} MB "
                "free. Free some space, or choose another folder with --out."
            )
        self.bytes_total = sum(map(_size, archives))
        self.console.say(f"{len(missing)} of {len(entries)} sequences to download into {self.folder}")
        self.scratch.mkdir(exist_ok=True)
        problems = []
        for entry in missing:
            try:
                self._add(entry)
            except UnreachableError as error:
                problems.append(f"{error} The same command resumes the download.")
                break
            except InputError as error:
                problems.append(f"{entry.name} is left out: {error}")
        refuse(problems)
        shutil.rmtree(self.scratch)

    def _add(self, entry: _Entry) -> None:
        staging, parts = self.scratch / "sequence", []
        shutil.rmtree(staging, ignore_errors=True)
        try:
            for place, archive in entry.archives.items():
                parts.append(self._unpack(archive, staging / place))
            if not any(staging.glob("groundtruth*.txt")):
                raise InputError("its annotations have no groundtruth.txt.")
            (staging / "sequence").write_text(self._metadata(entry), "utf-8")
            staging.rename(self.folder / entry.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        for part in parts:
            part.unlink(missing_ok=True)

    def _unpack(self, archive: _Archive, place: Path) -> Path:
        url, before = urljoin(self.url, archive.url), self.bytes_done
        part = self.scratch / hashlib.sha256(f"{url} {archive.uid} {archive.checksum}".encode()).hexdigest()

        def advance(held: int) -> None:
            done = before + min(held, _size(archive))
            self.console.advance(done // _MEGABYTE, (self.bytes_total - done) // _MEGABYTE)

        self.bytes_done += _size(archive)
        fetch(url, part, MAX_ARCHIVE, archive.checksum, advance)
        try:
            unpack(part, place, url)
        except InputError:
            part.unlink()
            raise
        return part

    def _metadata(self, entry: _Entry) -> str:
        lines = [f"channels.{name}={name}/{channel.pattern}" for name, channel in entry.channels.items()]
        lines += ["format=default", f"fps={entry.fps:g}", f"name={entry.name}", f"uid={entry.uid}"]
        if self.preset:
            lines.append(f"preset={self.preset}")
        return "".join(f"{line}\n" for line in lines)


def _size(archive: _Archive) -> int:
    """Estimate the bytes to fetch, for showing progress. Images hardly compress, so either size will do."""
    return archive.compressed or archive.uncompressed
