"""Our own account of a run, kept beside its result file."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError

FORMAT = 2
"""A record of format 1 opens as it is: it lacks the fields from `version` on."""


class Record(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    use: str
    parameters: dict[str, Any]
    protocol: dict[str, Any]
    """Its name and settings: the convention in force, the real-time rate and how start boxes were made."""
    fingerprint: dict[str, str]
    """Digests of what was asked for: the tracker, parameters, settings, seed, annotations and frames."""
    seed: int
    workers: int
    """How many workers shared the machine, which bears on the times."""
    device: str = ""
    versions: dict[str, str] = {}
    deterministic: bool = False
    uses_ground_truth: bool = False
    not_found: int = 0
    files: dict[str, str] = {}
    """The digest of each file of the run, by the ending of its name."""
    error: str | None = None

    version: str = ""
    """An identifier that runs share if they were made, or replayed, by one behaviour of the tracker."""
    finished: float = 0
    """When the run ended, in seconds since 1970."""
    home: str = ""
    """The tracker's folder at that time."""
    reads: dict[str, str] = {}
    """The digest of each of the user's modules and files that the run read, by its path from `home`."""
    wrote: list[str] = []
    """Files that the run wrote, by their paths from `home`. No run of its version depends on them."""
    dataset: str = ""
    """The dataset's identity."""
    dataset_path: str = ""
    """The dataset's path from the results folder."""
    frames_stamp: str = ""
    """A digest of the frame files' sizes and times. While it holds, their content is not read again."""
    channels: list[str] = []
    """The channels that the tracker was given."""
    failed_answers: dict[int, str] = {}
    """The answer behind each failure marker, as a line of a result file, by the sequence's frame from 0."""
    kept: str = ""
    """Why the run would have been redone, if --keep accepted it."""


class _Header(msgspec.Struct):
    format: int


def read_record(path: Path) -> Record | None:
    """None if the file is missing or damaged."""
    try:
        return parse_record(path.read_bytes(), str(path))
    except OSError:
        return None


def parse_record(data: bytes, name: str) -> Record | None:
    """None if the content of the file of this name is damaged."""
    try:
        version = msgspec.json.decode(data, type=_Header).format
        if version > FORMAT:
            raise InputError(
                f"{name} has format {version}, from a later vot-run. Upgrade vot-run to read it."
            )
        return msgspec.json.decode(data, type=Record)
    except (msgspec.DecodeError, UnicodeError):
        return None


def mixture(records: Collection[Record]) -> str | None:
    """Why one tracker's runs must not be scored together, if they must not. Kept runs may differ."""
    versions, reads = set(), dict[str, str]()
    outputs = {path for record in records for path in record.wrote}
    for record in records:
        if not record.kept:
            versions.add(record.version or (record.fingerprint["source"], record.fingerprint["parameters"]))
            for path, content in record.reads.items():
                if reads.setdefault(path, content) != content and path not in outputs:
                    return f"Its runs read different versions of {Path(path).name}. Evaluate it again."
    if len(versions) > 1:
        return "Its runs come from different code or parameters. Evaluate it again."
    return None


def files_read(records: Collection[Record]) -> dict[str, tuple[float, str]]:
    """When each file was last read, and its digest then, by its path. Kept runs do not count."""
    outputs = {path for record in records for path in record.wrote}
    return {
        path: (record.finished, content)
        for record in sorted(records, key=lambda record: record.finished)
        for path, content in record.reads.items()
        if not record.kept and path not in outputs
    }


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
