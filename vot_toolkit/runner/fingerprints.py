"""What a run was made from, as its record holds it, and whether any of that has changed since."""

import os
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from .. import __version__
from ..arguments import readable
from ..datasets import Dataset, Sequence
from ..datasets.frame_files import FrameFiles
from ..errors import listing
from ..plugins import Spec, Traits
from ..plugins.livecode import live_digest, users_modules
from ..plugins.loading import import_folders, locate
from ..plugins.reads import content_digest
from ..privacy import HIDDEN, is_secret, without_secrets
from ..results import Record
from ..results.records import digest
from ..results.store import path_from
from ..tracking import Settings
from ..tracking.session import channel_frames
from .jobs import Job, Outcome, Result

_MOST_OUTPUTS = 50


@dataclass(frozen=True)
class Request:
    """Which runs an evaluation asks for, and what it may do with the stored ones."""

    dataset: Dataset
    results: Path
    settings: Settings
    repetitions: int = 1
    seed: int = 0
    force: bool = False
    keep: bool = False
    dry_run: bool = False
    just_replayed: bool = False
    """The same command has replayed these trackers before, so a short replay is enough."""


class Fingerprints:
    """Makes and checks the records of one tracker. `frame_files` is a cache that all the trackers share."""

    def __init__(
        self, tracker: Spec, request: Request, in_process: bool, frame_files: dict[object, FrameFiles]
    ) -> None:
        self._request, self._frame_files, settings = request, frame_files, request.settings
        self.home = import_folders(tracker)[0]
        self.outputs: set[str] = set()
        """The files that any of its known runs wrote, by their paths from `home`."""
        self._content = cache(self._content_of)
        deciding = {
            "name": settings.name,
            "raster": settings.protocol.resets and settings.raster,
            "scale_start_box": settings.scale_start_box is not None and [settings.scale_start_box],
            "realtime": settings.realtime and (settings.realtime, settings.realtime_rule, settings.own_rate),
        }
        self._common = {
            "source": live_digest(_source(tracker, in_process), folder=str(tracker.folder)),
            "parameters": live_digest(sorted(tracker.params.items()), folder=str(tracker.folder)),
            # Without those at their defaults, so that a new setting changes nothing.
            "protocol settings": digest(msgspec.json.encode({k: v for k, v in deciding.items() if v})),
            "seed": str(request.seed),
        }

    def record(self, job: Job, outcome: Outcome, sequence: Sequence, version: str) -> Record:
        traits, request, result = outcome.traits, self._request, outcome.results.get(sequence.name, Result())
        start_box = traits.start_box_under(job.settings.scale_start_box)
        own = _annotations(sequence, job.video or sequence) | {"frames": outcome.frames[1]}
        unused = {"prompt": not traits.takes_frame, "other targets": not job.settings.follows_all(traits)}
        wrote = [path_from(self.home, path) for path in outcome.wrote[:_MOST_OUTPUTS]]
        self.outputs.update(wrote)
        return Record(
            use=without_secrets(readable(job.tracker.origin), job.tracker.secrets),
            parameters=_public(msgspec.to_builtins(job.tracker.params, enc_hook=repr, str_keys=True)),
            protocol=msgspec.to_builtins(job.settings) | {"start_box": start_box},
            fingerprint=self._common | {key: value for key, value in own.items() if not unused.get(key)},
            seed=job.seed,
            workers=outcome.workers,
            device=outcome.host.device,
            versions={"vot-run": __version__, "interface": traits.interface, **outcome.host.versions},
            deterministic=bool(traits.deterministic),
            uses_ground_truth=bool(traits.uses_ground_truth),
            not_found=result.not_found,
            error=outcome.failure and readable(outcome.failure),
            version=version,
            finished=time.time(),
            home=readable(self.home),
            reads=self.relative(outcome.reads),
            wrote=wrote,
            dataset=request.dataset.identity,
            dataset_path=path_from(request.results, request.dataset.path),
            frames_stamp=outcome.frames[0],
            channels=outcome.channels,
            failed_answers=result.failed_answers,
        )

    def relative(self, reads: dict[str, str]) -> dict[str, str]:
        return {path_from(self.home, path): content for path, content in sorted(reads.items())}

    def tracker_changes(self, record: Record, again: bool = False) -> list[str]:
        """The settings and the tracker's files that have changed. `again` looks at the files anew."""
        content = self._content_of if again else self._content
        changed = [
            key
            for key, digests in self._common.items()
            if {*digests.split()}.isdisjoint(record.fingerprint[key].split())
        ]
        reads = {path: then for path, then in record.reads.items() if path not in self.outputs}
        files = [Path(path).name for path, then in reads.items() if content(record.home, path) != then]
        return changed or ([listing(files, 3)] if files else [])

    def data_changes(self, record: Record, sequence: Sequence, video: Sequence) -> list[str]:
        """The annotations and frames that have changed. Brings the record's stamp up to date if it can."""
        now = _annotations(sequence, video)
        changed = [key for key in now if record.fingerprint.get(key, now[key]) != now[key]]
        source = video if "other targets" in record.fingerprint else sequence
        if not source.channels:
            return changed
        if not {*source.channels, "color"} >= {*record.channels}:
            return [*changed, "channels"]
        if (key := (source.name, *record.channels)) not in self._frame_files:
            channels = channel_frames(source, Traits(channels=tuple(record.channels)))
            self._frame_files[key] = FrameFiles(channels.values())
        files = self._frame_files[key]
        if files.stamp != record.frames_stamp and files.digest != record.fingerprint["frames"]:
            return [*changed, "frames"]
        record.frames_stamp = files.stamp
        return changed

    def place(self, path: str, home: str = "") -> str:
        """The file that a record's path stands for."""
        return os.path.normpath(
            os.path.join(os.fsdecode(home.encode()) or self.home, os.fsdecode(path.encode()))
        )

    def _content_of(self, old_home: str, path: str) -> str:
        """A file moves with the tracker's folder, unless it lies elsewhere."""
        places = self.place(path), self.place(path, old_home)
        return content_digest(next(filter(os.path.exists, places), places[0]))


def _public(value: Any) -> Any:
    """Parameters without their secrets. The fingerprint still tells when one changes."""
    if isinstance(value, dict):
        return {key: HIDDEN if is_secret(key, own) else _public(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_public, value))
    return without_secrets(value) if isinstance(value, str) else value


def _annotations(sequence: Sequence, video: Sequence) -> dict[str, str]:
    prompt = digest(repr(sequence.prompt).encode())
    return {"annotations": sequence.digest, "other targets": video.digest, "prompt": prompt}


def _source(tracker: Spec, in_process: bool) -> list[object]:
    """What the spec names, less the files, which are observed."""
    use: object = tracker.use
    if tracker.is_program:
        use = {key: value for key, value in vars(use).items() if value}
    elif isinstance(use, str):
        source, attribute = locate(use, tracker.folder)
        use = [source if isinstance(source, str) else source.is_file() and source.name, attribute]
    # In our own process, a tracker that is given by name sees whatever the script has put in its modules.
    shared = users_modules() if in_process and isinstance(tracker.use, str) else {}
    held = [
        {key: value for key, value in vars(module).items() if not key.startswith("__")}
        for name, module in sorted(shared.items())
        if not name.startswith("vot_trackers")
    ]
    return [use, tracker.python, tracker.interface, tracker.start_region, *held]
