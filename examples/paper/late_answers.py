"""Write the runs for paper.yaml: what a tracker would score that is always right, but late.

`late-N` answers with the true box of N frames before, and `every-N` looks only at every Nth frame. They need
no frames, so they can stand in for variants of your own tracker wherever there are annotations.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from vot_toolkit import Sequence, box_overlap, load_dataset

ROOT = Path(__file__).absolute().parents[2]
BENCHMARKS = ("vot2018", "otb100", "lasot", "lasher")
VARIANTS: dict[str, Callable[[int], int]] = {
    "late-10": lambda frame: frame - 10,
    "late-11": lambda frame: frame - 11,
    "late-20": lambda frame: frame - 20,
    "every-21": lambda frame: frame - frame % 21,
}
"""The last frame that each has seen when it must answer for a frame."""
START, FAILURE, SKIPPED, SKIPPED_FRAMES = "1", "2", "0", 4


def lines(sequence: Sequence, seen: Callable[[int], int], resets: bool) -> Iterator[str]:
    """Yield a run's lines. Under the reset protocol it fails where it misses the truth's bounding box."""
    boxes, start = sequence.truth.boxes, 0
    last_visible = np.maximum.accumulate(np.where(sequence.visible, np.arange(len(boxes)), 0))
    for frame, truth in enumerate(boxes):
        answer = boxes[last_visible[min(max(seen(frame), start), frame)]]
        if resets and frame <= start:
            yield START if frame == start else SKIPPED
        elif resets and box_overlap(answer, truth) == 0:
            yield FAILURE
            start = frame + SKIPPED_FRAMES + 1
        else:
            yield "{:g},{:g},{:g},{:g}".format(*answer.tolist())


for benchmark in BENCHMARKS:
    dataset = load_dataset(ROOT / "sequences" / benchmark)
    resets = dataset.protocol == "reset"
    for variant, seen in VARIANTS.items():
        for sequence in dataset:
            name = f"baseline/{sequence.name}/{sequence.name}_001" if resets else sequence.name
            file = ROOT / "results" / "paper" / dataset.name / variant / f"{name}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("\n".join(lines(sequence, seen, resets)) + "\n")
