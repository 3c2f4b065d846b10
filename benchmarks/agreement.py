"""Our scores beside the peers', on the same files."""

import sys

import inputs
from harness import VOT_RUN, Bench, options

TOLERANCE = 1e-4


def compare(bench: Bench, title: str, ours: list[object], theirs: list[object]) -> None:
    assert_agreement(title, bench.json([*VOT_RUN, "score", *ours, "--json", "-"]), bench.json(theirs))


def assert_agreement(title: str, document: dict, expected: dict) -> None:
    scores = document["trackers"]
    gaps = [abs(scores[name][key] - value) for name, row in expected.items() for key, value in row.items()]
    print(f"  {title:44}{len(gaps):3} scores, the largest difference {max(gaps):.1e}", flush=True)
    if max(gaps) > TOLERANCE:
        sys.exit(f"They disagree. The peer has {expected}")


def with_vot_toolkit(bench: Bench, title: str, protocol: str, preset: str, *folders: object) -> None:
    ours = ["--dataset", folders[0], "--results", folders[1], "--protocol", protocol]
    ours += ["--preset", preset, "--convention", "vot-python"]
    compare(bench, title, ours, bench.peer("current", "vot_analysis", protocol, *folders))


def agreement(bench: Bench) -> None:
    """vot-toolkit 0.9.0 and got10k read our runs, and seeded perturbations of real annotations."""
    real = inputs.plain_copy(inputs.real_sequences(bench.data, ["vot"]), bench.scratch / "real")
    for sequence in inputs.load_dataset(real):
        signs = {anchor: 1 if frames[-1] > anchor else -1 for anchor, frames in sequence.anchors.items()}
        inputs.write(real / sequence.name / "anchor.value", (signs.get(i, 0) for i in range(len(sequence))))
    for protocol, preset in (("reset", "vot2018"), ("anchors", "vot2020"), ("long-term", "vot-lt")):
        results = bench.scratch / protocol
        trackers = options("--tracker", ["ncc", "static"] + ["sort", "kcf"] * (protocol != "anchors"))
        run = ["evaluate", "--dataset", real, "--results", results, "--protocol", protocol, "--no-report"]
        bench.time([*VOT_RUN, *run, *trackers])
        with_vot_toolkit(bench, f"{protocol}, real runs", protocol, preset, real, results)
    published, single = bench.data / "published/vot2018", bench.scratch / "unsupervised"
    single.mkdir()
    (single / "SiamFC").symlink_to(published / "results/SiamFC")
    with_vot_toolkit(bench, "unsupervised, SiamFC", "one-pass", "vot2018", published / "sequences", single)
    videos, results = inputs.unpacked(bench.data, "vots", bench.scratch) / "sequences", bench.scratch / "ours"
    run = ["evaluate", "--dataset", videos, "--results", results, "--protocol", "vots", "--no-report"]
    bench.time([*VOT_RUN, *run, *options("--tracker", ["ncc", "static"])])
    with_vot_toolkit(bench, "vots, our runs on several targets", "vots", "vots", videos, results)
    masks = inputs.anchor_runs(bench.data, bench.scratch / "masks", copies=3, trackers=3)
    with_vot_toolkit(bench, "anchors, perturbed masks", "anchors", "vot2020", *masks)
    absences = inputs.long_term_runs(bench.data, bench.scratch / "absences", copies=3, trackers=3)
    with_vot_toolkit(bench, "long-term, absences and confidences", "long-term", "vot-lt", *absences)
    split, results = inputs.got10k_runs(bench.data, bench.scratch / "got10k")
    theirs = bench.peer("current", "got10k_report", split.parent, results)
    compare(
        bench, "GOT-10k, three runs and covered frames", ["--dataset", split, "--results", results], theirs
    )


PARTS = [agreement]
