"""The files that each server expects in its archive, as (path, content)."""

import sys
from collections.abc import Callable, Iterator
from datetime import datetime

import numpy as np
import yaml

from .. import __version__
from ..datasets import Sequence
from ..datasets.sources import CHALLENGES
from ..protocols import PROTOCOLS
from ..regions import Kind
from ..results import Run, folder_name, format_run
from ..results.names import run_stem
from .submission import IDENTICAL_RUNS, Submission

Files = Iterator[tuple[str, bytes]]


def vot_files(submission: Submission) -> Files:
    """`<experiment>/<sequence>/<run>.txt` with its `.value` files, and `manifest.yml`."""
    preset, held = submission.dataset.preset, submission.held
    challenge = CHALLENGES.get(preset.name) if preset else None
    main = (
        preset.protocol if preset and challenge else min((key[0] for key in held), key=list(PROTOCOLS).index)
    )
    kinds = [(main, False), *(kind for kind in [(main, True), ("one-pass", False)] if kind in held)]
    experiments = {PROTOCOLS[kind[0]].experiment(kind[1]): kind for kind in kinds}
    if preset and challenge:
        submission.expect_sequences(preset.count)
        experiments = {name: kind for name, kind in experiments.items() if name in challenge.experiments}
        for name in challenge.experiments:
            if name not in experiments:
                submission.notes.append(f"{preset.title} has a {name} experiment, which this archive lacks.")
    for name, (protocol, realtime) in experiments.items():
        repetitions = preset.repetitions if preset and (protocol, realtime) == ("reset", False) else 1
        for one in submission.read(protocol, realtime, repetitions):
            runs, sequence = one.runs, one.sequence.name
            if one.deterministic and repetitions > 1:
                runs = dict.fromkeys(range(1, IDENTICAL_RUNS + 1), runs[1])
            for number, run in runs.items():
                stem = f"{name}/{folder_name(sequence)}/{run_stem(sequence, number, protocol == 'anchors')}"
                yield from ((stem + ending, data) for ending, data in format_run(run).items())
    manifest = {
        "identifier": submission.tracker,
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
    for one in submission.read("one-pass", repetitions=3):
        name = folder_name(one.sequence.name)
        for number, run in one.runs.items():
            yield f"{name}/{name}_{number:03d}.txt", _boxes(run, one.sequence)
        seconds = [run.seconds for run in one.runs.values() if run.seconds is not None]
        if not seconds:
            submission.notes.append("Times that were not recorded are written as 0, for not measured.")
        yield f"{name}/{name}_time.txt", _table(np.transpose(seconds or [np.zeros(len(one.sequence))]))


def trackingnet_files(submission: Submission) -> Files:
    """`<sequence>.txt`, from the first repetition."""
    submission.expect_sequences(511)
    for one in submission.read("one-pass"):
        yield f"{folder_name(one.sequence.name)}.txt", _boxes(one.runs[1], one.sequence)


FORMATS: dict[str, Callable[[Submission], Files]] = {
    "vot": vot_files,
    "got10k": got10k_files,
    "trackingnet": trackingnet_files,
}


def _boxes(run: Run, sequence: Sequence) -> bytes:
    """A box on every line: the given one at the start, the enclosing one for other shapes, zeros for none."""
    start = run.regions.kinds == Kind.START
    boxes = np.where(run.regions.present[:, None], run.regions.boxes, 0)
    return _table(np.where(start[:, None], sequence.truth.boxes, boxes))


def _table(rows: np.ndarray) -> bytes:
    return "".join(",".join(map(repr, row)) + "\n" for row in np.nan_to_num(rows).tolist()).encode()
