"""The files that each server expects in its archive, as (path, content)."""

import re
import sys
from collections.abc import Callable, Iterator
from datetime import datetime

import numpy as np
import yaml

from .. import __version__
from ..analysis.selection import ONE_PASS, Mode
from ..datasets import Sequence
from ..datasets.presets import Challenge
from ..errors import InputError
from ..protocols import PROTOCOLS
from ..regions import Kind, Mask
from ..results import Run, folder_name, format_run
from ..results.indexed import format_indexed, labels_of
from ..results.names import run_stem
from .submission import IDENTICAL_RUNS, Submission

Files = Iterator[tuple[str, bytes]]

_IDENTIFIER = re.compile(r"[a-zA-Z0-9-_]+")
_ONE_PASS = Mode(False, ONE_PASS)


def vot_files(submission: Submission) -> Files:
    """`<experiment>/<sequence>/<run>.txt` with its `.value` files, and `manifest.yml`."""
    if not _IDENTIFIER.fullmatch(submission.identifier):
        raise InputError(
            f"VOT's server does not take the identifier '{submission.identifier}': it may hold only letters, "
            "digits, - and _. Give one with --identifier."
        )
    preset, held = submission.dataset.preset, submission.held
    challenge = preset.source if preset and isinstance(preset.source, Challenge) else None
    first = next(row for row in PROTOCOLS.values() if any(mode.protocol == row for mode in held))
    main = Mode(False, PROTOCOLS[preset.protocol] if preset and challenge else first)
    experiments = {(preset and challenge and preset.experiment) or main.protocol.folder: main}
    for mode in (Mode(True, main.protocol), _ONE_PASS):
        if mode in held and mode != main:
            experiments[mode.protocol.experiment(mode.realtime)] = mode
    if preset and challenge:
        submission.expect_sequences(preset.count)
        experiments = {name: mode for name, mode in experiments.items() if name in challenge.experiments}
        for name in challenge.experiments:
            if name not in experiments:
                submission.notes.append(f"{preset.title} has a {name} experiment, which this archive lacks.")
    for name, mode in experiments.items():
        repetitions = preset.repetitions if preset and mode.protocol.resets and not mode.realtime else 1
        for one in submission.read(mode, repetitions):
            runs, sequence = one.runs, one.sequence
            if one.deterministic and repetitions > 1:
                runs = dict.fromkeys(range(1, IDENTICAL_RUNS + 1), runs[1])
            for number, run in runs.items():
                stem = run_stem(sequence.name, number, mode.protocol.anchored)
                for ending, data in format_run(run).items():
                    yield f"{name}/{folder_name(sequence.result_folder)}/{stem}{ending}", data
    manifest = {
        "identifier": submission.identifier,
        "configuration": {"label": submission.tracker},
        "timestamp": f"{datetime.now():%Y-%m-%dT%H-%M-%S.%f}",
        "platform": sys.platform,
        "python": sys.version,
        "toolkit": f"vot-run {__version__}",
        "stack": challenge.stack if challenge else None,
    }
    yield "manifest.yml", yaml.safe_dump(manifest, encoding="utf-8")


def got10k_files(submission: Submission) -> Files:
    """`<sequence>/<sequence>_001.txt` and so on, and their times as the columns of `<sequence>_time.txt`."""
    submission.expect_sequences(180)
    for one in submission.read(_ONE_PASS, repetitions=3):
        name = folder_name(one.sequence.name)
        for number, run in one.runs.items():
            yield f"{name}/{name}_{number:03d}.txt", _boxes(run, one.sequence)
        seconds = [run.seconds for run in one.runs.values() if run.seconds is not None]
        if not seconds:
            submission.notes.append("Times that were not recorded are written as 0, for not measured.")
        yield f"{name}/{name}_time.txt", _table(np.transpose(seconds or [np.zeros(len(one.sequence))]))


def trackingnet_files(submission: Submission) -> Files:
    submission.expect_sequences(511)
    return box_files(submission)


def box_files(submission: Submission) -> Files:
    """`<sequence>.txt`, from the first repetition. Most one-pass benchmarks' toolkits read this."""
    for one in submission.read(_ONE_PASS):
        yield f"{folder_name(one.sequence.name)}.txt", _boxes(one.runs[1], one.sequence)


def davis_files(submission: Submission) -> Files:
    """`<video>/00000.png` and so on, indexed by target, from the first repetition."""
    runs = {one.sequence.name: one.runs[1].regions for one in submission.read(_ONE_PASS)}
    for video in submission.dataset.videos:
        targets = {}
        for label, sequence in zip(labels_of(video).values(), video.split()):
            regions = runs[sequence.name]
            if (regions.present & (regions.kinds != Kind.MASK)).any():
                raise InputError(
                    f"DAVIS takes masks, but {submission.tracker} gave other regions on {video.name}."
                )
            starts = np.flatnonzero(regions.kinds == Kind.START).tolist()
            given = {frame: mask for frame in starts if isinstance(mask := sequence.start(frame), Mask)}
            targets[label] = regions.masks | given
        for name, data in format_indexed(targets, len(video), video.size):
            yield f"{folder_name(video.name)}/{name}", data


FORMATS: dict[str, Callable[[Submission], Files]] = {
    "vot": vot_files,
    "got10k": got10k_files,
    "trackingnet": trackingnet_files,
    "davis": davis_files,
    "visdrone": box_files,
    "boxes": box_files,
}
"""The formats by name. A benchmark's own is the one of its preset's name."""


def _boxes(run: Run, sequence: Sequence) -> bytes:
    """A box on every line: the given one at the start, the enclosing one for other shapes, zeros for none."""
    start = run.regions.kinds == Kind.START
    boxes = np.where(run.regions.present[:, None], run.regions.boxes, 0)
    return _table(np.where(start[:, None], sequence.truth.boxes, boxes))


def _table(rows: np.ndarray) -> bytes:
    return "".join(",".join(map(repr, row)) + "\n" for row in np.nan_to_num(rows).tolist()).encode()
