"""Scoring and reports. Each time is a whole process, and vot-run keeps no cache."""

import json
import sys

import inputs
from agreement import assert_agreement
from harness import VOT_RUN, Bench


def ours(command: str, dataset: object, results: object, *more: object) -> list[object]:
    return [*VOT_RUN, command, "--dataset", dataset, "--results", results, *more]


def vot2018(bench: Bench) -> None:
    """8 published trackers on VOT2018, and the same ten times over."""
    sequences, results = (bench.data / "published" / "vot2018" / name for name in ("sequences", "results"))
    (many := bench.scratch / "many").mkdir()
    for tracker in results.iterdir():
        for copy in range(10):
            (many / f"{tracker.name}-{copy}").symlink_to(tracker)
    call = f"import vot_toolkit; vot_toolkit.score({str(sequences)!r}, {str(results)!r})"
    bench.race(
        {
            "vot-run score": ours("score", sequences, results),
            "vot_toolkit.score": [sys.executable, "-c", call],
            "vot-run score, 80 trackers": ours("score", sequences, many),
            "vot-toolkit 0.9.0": bench.peer("current", "vot_analysis", "reset", sequences, results),
            "vot-run report": ours("report", sequences, results, "--out", "report"),
        }
    )
    print(f"  The page has {(bench.scratch / 'work/report/index.html').stat().st_size / 1e6:.1f} MB.")


def lasot(bench: Bench) -> None:
    """One tracker on LaSOT's 685,360 frames."""
    root = inputs.unpacked(bench.data, "lasot", bench.scratch)
    folders = root / "annos", root / "results"
    bench.race(
        {"vot-run score": ours("score", *folders), "got10k": bench.peer("current", "got10k_ope", *folders)}
    )


def anchors(bench: Bench) -> None:
    """4 trackers from the anchors of 60 sequences with masks."""
    folders = inputs.anchor_runs(bench.data, bench.scratch, copies=30, trackers=4)
    theirs = bench.peer("current", "vot_analysis", "anchors", *folders)
    bench.race({"vot-run score": ours("score", *folders, "--preset", "vot2020"), "vot-toolkit 0.9.0": theirs})


def rgbt(bench: Bench) -> None:
    """8 trackers on LasHeR, and on RGBT234."""
    for name in ("lasher", "rgbt234"):
        root = inputs.unpacked(bench.data, name, bench.scratch)
        results = inputs.noisy_trackers(root, bench.scratch / f"{name}-results", trackers=8)
        theirs = bench.peer("newer", "rgbt_scores", name, results)
        _race_and_agree(bench, ours("score", root, results, "--convention", "rgbt"), f"rgbt, {name}", theirs)


def davis(bench: Bench) -> None:
    """J&F of one tracker on 30 videos of 70 frames at 480p. Both use every core."""
    root, results = inputs.davis_runs(bench.scratch / "davis", videos=30, frames=70)
    theirs = bench.peer("newer", "vos_scores", root / "Annotations/480p", results / "t0")
    _race_and_agree(bench, ours("score", root, results), "vos-benchmark", theirs)


def vots(bench: Bench) -> None:
    """One tracker on 20 videos of 1,000 frames at 720p. A small first run warms the peer's compile cache."""
    warm_up = inputs.vots_runs(bench.scratch / "small", videos=2, frames=50, size=(320, 240))
    bench.time(bench.peer("current", "vot_analysis", "vots", *warm_up))
    folders = inputs.vots_runs(bench.scratch / "vots", videos=20, frames=1000, size=(1280, 720))
    theirs = bench.peer("current", "vot_analysis", "vots", *folders)
    _race_and_agree(bench, ours("score", *folders, "--preset", "vots"), "vot-toolkit 0.9.0", theirs)


def _race_and_agree(bench: Bench, command: list[object], peer: str, theirs: list[object]) -> None:
    timings = bench.race({"vot-run score": [*command, "--json", "-"], peer: theirs})
    assert_agreement(peer, *(json.loads(timing.output) for timing in timings.values()))


PARTS = [vot2018, lasot, anchors, rgbt, davis, vots]
