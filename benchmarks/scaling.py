"""Each command and its Python equivalent, on generated sequences and on ten times as many."""

import shlex
import sys
from pathlib import Path

import inputs
import numpy as np
from harness import VOT_RUN, Bench

from vot_toolkit import evaluate, generate_dataset

TASKS = {
    "evaluate --dataset {d} --tracker ncc --no-report": "evaluate({d!r}, 'ncc', report=False)",
    "score --dataset {d} --results {r}": "score({d!r}, {r!r})",
    "report --dataset {d} --results {r}": "report({d!r}, {r!r})",
    "check --dataset {d}": "check_dataset({d!r})",
    "pack --dataset {d} --results {r} --tracker ncc": "pack({d!r}, {r!r}, 'ncc')",
    "render --dataset {d} --results {r} --sequence occlusion": "render({d!r}, {r!r}, sequence='occlusion')",
    "tune --dataset {d} --tracker ncc --search window=1.5:3.0 --trials 8 --no-report": (
        "tune({d!r}, 'ncc', search=dict(window='1.5:3.0'), trials=8, report=False)"
    ),
    "detector score --dataset {d} --detector oracle": None,
    "mot --detections {m} --out tracks.txt": None,
}


def prepare(folder: Path, sequences: int) -> dict[str, str]:
    dataset = generate_dataset(folder / "data", seed=7, sequences=sequences)
    evaluate(dataset, ["ncc", "static"], results=folder / "results", report=False)
    rng = np.random.default_rng(7)
    walks = rng.uniform(0, 1500, (20, 2)) + rng.normal(0, 2, (100 * sequences, 20, 2)).cumsum(axis=0)
    rows = (f"{frame},-1,{x:.1f},{y:.1f},40,90,0.9" for frame, own in enumerate(walks, 1) for x, y in own)
    return {"d": str(dataset), "r": str(folder / "results"), "m": str(inputs.write(folder / "det.txt", rows))}


def scaling(bench: Bench) -> None:
    """6 and 60 sequences of about 100 frames."""
    sizes = {count: prepare(bench.scratch / str(count), count) for count in (6, 60)}
    for words, call in TASKS.items():
        commands, name = {}, words.partition(" --")[0]
        for count, paths in sizes.items():
            commands[f"{name}, {count}"] = [*VOT_RUN, *(word.format(**paths) for word in shlex.split(words))]
            if call:
                code = f"import vot_toolkit; vot_toolkit.{call.format(**paths)}"
                commands[f"{name}, {count}, from Python"] = [sys.executable, "-c", code]
        bench.race(commands)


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
