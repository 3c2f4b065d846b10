"""Running trackers with resets on the six VOT sequences. Each time is a whole process, without a report."""

import os
import time
from dataclasses import replace

import inputs
import numpy as np
from harness import HERE, VOT_RUN, Bench, options

from vot_toolkit import Sequence

REACHES = [12, 16, 20, 24]


def evaluate(dataset: object, trackers: list[str]) -> list[object]:
    return [*VOT_RUN, "evaluate", "--dataset", dataset, "--no-report", *options("--tracker", trackers)]


def variants(bench: Bench) -> None:
    """A template tracker, as one variant and as four, with templates of three sizes."""
    sequences = inputs.real_sequences(bench.data, ["vot"])
    flat = inputs.plain_copy(sequences, bench.scratch / "flat")
    for side in (32, 128, 256):
        for reaches in (REACHES[1:2], REACHES):
            specs = [f"{HERE}/matcher.py:Matcher,reach={reach},side={side}" for reach in reaches]
            ours = evaluate(bench.data / "sequences/vot", specs)
            theirs = bench.peer("current", "got10k_reset", flat, side, *reaches)
            bench.race({f"vot-run, {len(reaches)} of {side} pixels": ours, "got10k": theirs})
        floor, seconds = np.median([_floor(bench, ours, sequences) for _ in range(bench.rounds)], axis=0)
        print(
            f"  (decoding once + the trackers' time) ÷ cores: {floor:.2f} s. vot-run: {seconds / floor:.2f}×."
        )
    bench.race({"vot-run --help": [*VOT_RUN, "--help"], "a rerun with nothing to do": ours}, fresh=False)


def _floor(bench: Bench, command: list[object], sequences: list[Sequence]) -> tuple[float, float]:
    """The least time that the command could take, and the time that it takes."""
    seconds = bench.time(command).seconds
    tracking = _tracking_time(bench)
    began = time.perf_counter()
    for sequence in sequences:
        for index in range(len(sequence)):
            sequence.image(index)
    return (time.perf_counter() - began + tracking) / os.cpu_count(), seconds


def _tracking_time(bench: Bench) -> float:
    return sum(np.loadtxt(path).sum() for path in bench.scratch.glob("work/**/*_time.value"))


def trax(bench: Bench) -> None:
    """The same tracker as a TraX server."""
    flat = inputs.plain_copy(inputs.real_sequences(bench.data, ["vot"]), bench.scratch / "flat")
    server = f"{bench.python('vot07')} {HERE}/matcher.py"
    theirs = bench.peer("vot07", "vot_reset", flat, server)
    bench.time(theirs)  # its first run compiles its overlap code
    dataset = bench.data / "sequences/vot"
    ours, reusing = (evaluate(dataset, [f"trax:{server}{more}"]) for more in ("", ",reusable=true"))
    bench.race({"vot-run": ours, "vot-run, reusable=true": reusing, "vot-toolkit 0.7.4": theirs})


def busy(bench: Bench) -> None:
    """A tracker that waits 5 ms a frame, as for a GPU, over 3,000 frames of 720p with one worker."""
    (ball,) = (one for one in inputs.real_sequences(bench.data, ["vot"]) if one.size == (1280, 720))
    for number in range(3):
        frames = np.arange(1000) % len(ball)
        inputs.plain_copy([replace(ball, name=f"s{number}")], bench.scratch / "long", frames)
    command = [*evaluate(bench.scratch / "long", [f"{HERE}/waiter.py:Waiter"]), "--workers", 1]
    ratios = []
    for _ in range(bench.rounds):
        seconds = bench.time([*command, "--protocol", "one-pass"]).seconds
        ratios.append(seconds / _tracking_time(bench))
    print(f"  {seconds:.1f} s, which is {np.median(ratios):.2f}× the tracker's own time.")


def long_job(bench: Bench) -> None:
    """Four variants of the 256-pixel template on five copies of the sequences, against the floor."""
    real = inputs.real_sequences(bench.data, ["vot"])
    sequences = [replace(one, name=f"{one.name}{copy}") for one in real for copy in range(5)]
    specs = [f"{HERE}/matcher.py:Matcher,reach={reach},side=256" for reach in REACHES]
    floor, seconds = _floor(
        bench, evaluate(inputs.plain_copy(sequences, bench.scratch / "five"), specs), sequences
    )
    print(f"  The floor is {floor:.1f} s. vot-run: {seconds:.1f} s, {seconds / floor:.2f}×.")


def many_runs(bench: Bench) -> None:
    """The cost of a run of `static` on 3 frames, among 500 and among 8,000 sequences."""
    one = inputs.real_sequences(bench.data, ["vot"])[1]
    for count in (500, 8000):
        copies = (replace(one, name=f"s{number}") for number in range(count))
        dataset = inputs.plain_copy(copies, bench.scratch / str(count), slice(3))
        timing = bench.time(evaluate(dataset, ["static"]))
        print(
            f"  {count:5} sequences: {1000 * timing.seconds / count:.1f} ms a run, {timing.megabytes:.0f} MB"
        )


PARTS = [variants, trax, busy, long_job, many_runs]
