"""How well the shipped trackers and detectors do."""

import inputs
from harness import HERE, VOT_RUN, Bench, options

from vot_toolkit import generate_dataset, load_dataset

DEVELOPMENT = ("bolt1", "car1")
"""The videos of footage/ that cnn was developed on. To keep its figures fair, tune on no others."""


def table(bench: Bench, *arguments: object) -> None:
    print(
        bench.time([*VOT_RUN, "evaluate", *arguments, "--results", "results", "--no-report"]).output,
        flush=True,
    )


def trackers(bench: Bench) -> None:
    """The shipped trackers on the 13 VOT and OTB sequences."""
    real = inputs.plain_copy(inputs.real_sequences(bench.data), bench.scratch / "real")
    table(bench, "--dataset", real, *options("--tracker", ["cnn", "csrt", "sort", "kcf", "ncc", "static"]))


def held_out(bench: Bench) -> None:
    """cnn and csrt on the videos that cnn was not developed on, and then on all of footage/."""
    footage = bench.data / "footage"
    names = [sequence.name for sequence in load_dataset(footage) if sequence.name not in DEVELOPMENT]
    arguments = ["--dataset", footage, "--protocol", "reset", "--tracker", "cnn", "--tracker", "csrt"]
    table(bench, *arguments, "--sequences", ",".join(names))
    table(bench, *arguments)


def sam2(bench: Bench) -> None:
    """sam2 on DAVIS's car-shadow."""
    table(bench, "--dataset", bench.data / "sequences" / "davis", "--protocol", "davis", "--tracker", "sam2")


def ablation(bench: Bench) -> None:
    """examples/cnn_ablation.yaml on the 13 sequences."""
    real = inputs.plain_copy(inputs.real_sequences(bench.data), bench.scratch / "real")
    table(bench, HERE.parent / "examples" / "cnn_ablation.yaml", "--dataset", real)


def detectors(bench: Bench) -> None:
    """yolo, trained with the defaults, on sequences that it did not see; and the others for scale."""
    mot = bench.data / "sequences" / "mot"
    generated = [
        generate_dataset(bench.scratch / name, seed, 24) for seed, name in enumerate(("train", "test"), 1)
    ]
    for train, test, others in (
        (*generated, []),
        (mot / "TUD-Stadtmitte", mot / "TUD-Campus", ["file", "file,path='{folder}/det/faster-rcnn.txt'"]),
    ):
        weights = bench.scratch / "yolo.safetensors"
        seconds = bench.time([*VOT_RUN, "detector", "train", "--dataset", train, "--out", weights]).seconds
        print(f"  Trained on {train.name} in {seconds:.0f} s. On {test.name}:")
        for spec in [f"yolo,weights={weights}", *others]:
            score = [*VOT_RUN, "detector", "score", "--dataset", test, "--detector", spec, "--json", "-"]
            print(f"    mAP {bench.json(score)['map']:.3f}  {spec.partition(',weights')[0]}", flush=True)


def demo(bench: Bench) -> None:
    """vot-run demo, with cnn's weights at hand."""
    bench.race({"vot-run demo": [*VOT_RUN, "demo"]})


PARTS = [demo, trackers, held_out, ablation, sam2, detectors]
