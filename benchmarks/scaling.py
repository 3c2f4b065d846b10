"""Each command and its Python equivalent, on a small input and on one ten times the size."""

import hashlib
import json
import os
import shlex
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import inputs
import numpy as np
from harness import HERE, VOT_RUN, Bench

from vot_toolkit import evaluate, generate_dataset, load_dataset
from vot_toolkit.cli import COMMANDS

SEQUENCES, FRAMES, GROWTH = 6, 50, 10
STORED = "--dataset {data} --results {results}"
TASKS = {
    "evaluate": (
        "evaluate --dataset {data} --tracker ncc --no-report",
        "evaluate({data!r}, 'ncc', report=False)",
    ),
    "evaluate, all stored": (
        f"evaluate {STORED} --tracker ncc --no-report",
        "evaluate({data!r}, 'ncc', results={results!r}, report=False)",
    ),
    "evaluate --dry-run": (
        f"evaluate {STORED} --tracker ncc --tracker ncc,window=3 --dry-run",
        "evaluate({data!r}, ['ncc', 'ncc,window=3'], results={results!r}, dry_run=True)",
    ),
    "tune": (
        "tune --dataset {data} --tracker ncc --search window=1.5:3.0 --trials 4 --no-report",
        "tune({data!r}, 'ncc', search=dict(window='1.5:3.0'), trials=4, report=False)",
    ),
    "score": (f"score {STORED}", "score({data!r}, {results!r})"),
    "report": (f"report {STORED}", "report({data!r}, {results!r})"),
    "report, two benchmarks": (
        f"report {STORED} --dataset {{long}} --results {{long_results}}",
        "report([{data!r}, {long!r}], [{results!r}, {long_results!r}])",
    ),
    "view, up to its list": (f"view {STORED} --no-browser", "view({data!r}, {results!r}, browser=False)"),
    "render a video": (
        "render --dataset {long} --results {long_results}",
        "render({long!r}, {long_results!r})",
    ),
    "render a filmstrip": (
        f"render {STORED} --sequence occlusion --out strip.pdf",
        "render({data!r}, {results!r}, sequence='occlusion', out='strip.pdf')",
    ),
    "check --dataset": ("check --dataset {data}", "check_dataset({data!r})"),
    "pack": (f"pack {STORED} --tracker ncc", "pack({data!r}, {results!r}, 'ncc')"),
    "download, on loopback": ("download {address}", "download({address!r})"),
    "mot": (
        "mot --detections {detections} --out tracks.txt",
        "from vot_trackers.sort.mot import track_file; track_file(Path({detections!r}), Path('tracks.txt'))",
    ),
    "detector score": (
        "detector score --dataset {data} --detector oracle",
        "from vot_trackers.detectors.scoring import score_detector; score_detector('oracle', {data!r})",
    ),
    "detector train": (
        "detector train --dataset {data} --epochs 1 --views {views} --out yolo.safetensors",
        "from vot_trackers.detectors.yolo.training import Design, Schedule, train_yolo; "
        "train_yolo({data!r}, Path('yolo.safetensors'), Design(), Schedule(epochs=1, views={views}))",
    ),
}
"""Each task's command and its Python, with the places of an input left open."""
TASKS_OF_ONE_SIZE = {
    "check --tracker": ("check --tracker ncc", "check_tracker('ncc')"),
    "list": ("list", None),
    "demo": ("demo", None),
}


def scaling(bench: Bench) -> None:
    """Every command on 6 and on 60 generated sequences of about 50 frames, or on one of 50 and of 500."""
    timed = {words.split()[0] for words, _ in (TASKS | TASKS_OF_ONE_SIZE).values()}
    assert timed == set(COMMANDS), "a command is not timed"
    with _serving(bench.scratch) as address:
        sizes = [_prepare(bench.scratch / str(size), size, f"{address}/{size}") for size in (1, GROWTH)]
        print(f"  {'':26}{'The command':>24}{'From Python':>24}{'Growth':>9}")
        for name, task in TASKS.items():
            _print_row(bench, name, *task, sizes)
    for name, task in TASKS_OF_ONE_SIZE.items():
        _print_row(bench, name, *task, [{}])


def _print_row(bench: Bench, name: str, words: str, call: str | None, sizes: list[dict[str, object]]) -> None:
    commands = [[*VOT_RUN, *(word.format(**size) for word in shlex.split(words))] for size in sizes]
    if call:
        function = "" if call.startswith("from ") else f"from vot_toolkit import {call.partition('(')[0]}; "
        code = f"from pathlib import Path; {function}{call}"
        commands += [[sys.executable, "-c", code.format(**size)] for size in sizes]
    if words.startswith("view"):
        commands = [[sys.executable, HERE / "visit.py", *command] for command in commands]
    timings = bench.medians(commands)
    own, python = timings[: len(sizes)], timings[len(sizes) :]
    columns = [
        "".join(f"{one.seconds:6.2f} s" for one in part) + f"{part[-1].megabytes:5.0f} MB" if part else ""
        for part in (own, python)
    ]
    growth = f"{own[-1].seconds / own[0].seconds:8.1f}×" if sizes[1:] else ""
    print(f"  {name:26}{columns[0]:>24}{columns[1]:>24}{growth}", flush=True)


def _prepare(folder: Path, size: int, address: str) -> dict[str, object]:
    """Make the inputs of one size, and give the values for the tasks' open places."""
    data = generate_dataset(folder / "many", seed=7, sequences=SEQUENCES * size, frames=FRAMES)
    long = generate_dataset(folder / "long", seed=8, sequences=1, frames=FRAMES * size)
    for dataset in (data, long):
        evaluate(dataset, ["ncc", "static"], results=folder / f"{dataset.name}-results", report=False)
    rng = np.random.default_rng(7)
    walks = rng.uniform(0, 1500, (20, 2)) + rng.normal(0, 2, (600 * size, 20, 2)).cumsum(axis=0)
    rows = (f"{frame},-1,{x:.1f},{y:.1f},40,90,0.9" for frame, own in enumerate(walks, 1) for x, y in own)
    _publish(data, folder / "site")
    return {
        "data": str(data),
        "results": str(folder / "many-results"),
        "long": str(long),
        "long_results": str(folder / "long-results"),
        "detections": str(inputs.write(folder / "det.txt", rows)),
        "address": f"{address}/site/description.json",
        "views": 16 * size,
    }


def _publish(dataset: Path, site: Path) -> None:
    """Write a dataset's archives and its description.json, as VOT's server has them."""

    def archive(name: str, files: list[str | Path]) -> dict[str, str]:
        with zipfile.ZipFile(site / name, "w") as packed:
            for file in files:
                packed.write(file, os.path.basename(file))
        return {"url": name, "checksum": hashlib.sha1((site / name).read_bytes()).hexdigest()}

    site.mkdir()
    entries = [
        {
            "name": one.name,
            "annotations": archive(f"{one.name}.zip", [dataset / one.name / "groundtruth.txt"]),
            "channels": {"color": archive(f"{one.name}-color.zip", one.frames.files())},
        }
        for one in load_dataset(dataset)
    ]
    (site / "description.json").write_text(json.dumps({"sequences": entries}))


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def _serving(folder: Path) -> Iterator[str]:
    """Serve a folder on loopback, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
            yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def memory(bench: Bench) -> None:
    """The peak memory of scoring 5,000 short sequences with one of 30,000 frames, and 200 LaSOT trackers."""
    uneven, box = bench.scratch / "uneven", "20,20,20,20"
    for number, length in enumerate([30_000, *np.random.default_rng(0).integers(30, 90, 5000)]):
        inputs.write(uneven / f"data/s{number}/groundtruth.txt", [box] * length)
        inputs.write(uneven / f"data/s{number}/sequence", ["width=99", "height=99"])
        run = [1, *[box] * 14, 2, 0, 0, 0, 0, 1, *[box] * (length - 21)]
        inputs.write(uneven / f"results/t/baseline/s{number}/s{number}_001.txt", run)
    lasot = inputs.unpacked(bench.data, "lasot", bench.scratch)
    for copy in range(199):
        (lasot / f"results/copy{copy}").symlink_to(lasot / "results/DiMP50")
    datasets = {"5,001 sequences": uneven / "data", "200 LaSOT trackers": lasot / "annos"}
    bench.race(
        {
            name: [*VOT_RUN, "score", "--dataset", dataset, "--results", dataset.parent / "results"]
            for name, dataset in datasets.items()
        }
    )


PARTS = [scaling, memory]
