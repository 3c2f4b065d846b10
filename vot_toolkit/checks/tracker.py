"""A tracker's first trial: three short runs on a generated sequence, in a worker like any other."""

import tempfile
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arguments import with_defaults
from ..datasets import CHANNELS, Sequence, Target, load_dataset
from ..datasets.frames import ImageFolder
from ..datasets.generated import generate_dataset
from ..errors import InputError
from ..options import TimeLimitOptions
from ..plugins import Spec
from ..regions import Kind, exact_overlap
from ..regions.text import parse_trajectory
from ..results.runs import CONFIDENCES, REGIONS, TIMES
from ..runner import Resources
from ..runner.jobs import Job, Outcome
from ..runner.pools import LocalPool
from ..tracker_entries import tracker_specs
from ..tracking import Settings
from . import Findings

if TYPE_CHECKING:
    from typing_extensions import Unpack

FRAMES = 12
SEEDS = (1, 1, 2)


def check_tracker(tracker: Any, **limits: "Unpack[TimeLimitOptions]") -> Findings:
    """What a spec or a class answers, how fast, and whether it repeats itself; or else its own error."""
    findings = Findings([], [])
    with tempfile.TemporaryDirectory() as folder:
        sequence = _generate(Path(folder))
        with closing(LocalPool(Resources.from_options(with_defaults(TimeLimitOptions, limits)))) as pool:
            for spec in tracker_specs(tracker, Path.cwd()):
                _try(spec, sequence, pool, findings)
    return findings


def _generate(folder: Path) -> Sequence:
    """A short sequence with a prompt and every channel. Its depth is its brightness, in 16 bits."""
    import cv2

    whole, depth = load_dataset(generate_dataset(folder / "colour", sequences=1))[0], folder / "depth"
    assert whole.frames
    depth.mkdir()
    for index in range(FRAMES):
        image = whole.image(index)[..., 1].astype(np.uint16) * 16
        (depth / f"{index + 1:08d}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
    channels = dict.fromkeys(CHANNELS, whole.frames.part(0, FRAMES)) | {
        "depth": ImageFolder(depth, unchanged=True)
    }
    target = Target(whole.truth.take(np.arange(FRAMES)), prompt="the object that moves")
    return Sequence(whole.name, channels, {"1": target})


def _try(spec: Spec, sequence: Sequence, pool: LocalPool, findings: Findings) -> None:
    if spec.problem:
        raise InputError(spec.problem)
    outcomes = []
    for seed in SEEDS:
        outcomes.append(outcome := pool.run(Job(spec, Settings("one-pass"), sequence, seed=seed)))
        if outcome.bad_usage:
            raise InputError(f"{spec.name}: {outcome.error}")
        if outcome.error:
            findings.problems.append(f"{spec.name}, {outcome.failure}\n{outcome.last_lines()}".strip())
            return
    first, *others = (one.results[sequence.name].files[REGIONS] for one in outcomes)
    same_seed, other_seed = (other == first for other in others)
    declared = outcome.traits.deterministic
    if not same_seed:
        behaviour = "no: even the same seed gave other answers, so its runs cannot be reproduced"
    elif not other_seed:
        behaviour = "no: its answers follow the seed"
    else:
        behaviour = "yes" if declared else "yes on this sequence, though it does not declare it"
    findings.summary.extend([spec.name, *_describe(outcome, sequence), f"  deterministic  {behaviour}"])
    if declared and not (same_seed and other_seed):
        findings.problems.append(
            f"{spec.name} declares itself deterministic, but its runs differ. Remove the declaration, "
            "or it gets only one repetition."
        )


def _describe(outcome: Outcome, sequence: Sequence) -> list[str]:
    result = outcome.results[sequence.name]
    regions = parse_trajectory(result.files[REGIONS].decode())
    start, *updates = map(float, result.files[TIMES].split())
    shapes = [Kind(kind).name.lower() for kind in np.unique(regions.kinds[regions.present])]
    answers = " and ".join([*shapes, "no region"] if result.not_found else shapes)
    overlap = exact_overlap(regions, sequence.truth, sequence.size)[1:].mean()
    size = "{}×{}".format(*sequence.size)
    return [
        f"  interface      {outcome.traits.interface}",
        f"  answers        {answers}, {'with' if CONFIDENCES in result.files else 'without'} a confidence",
        f"  overlap        {overlap:.2f} on average over {FRAMES} easy frames",
        f"  speed          {1 / np.median(updates):.0f} frames a second at {size}; {start:.3f} s to start",
        *([f"  channels       {', '.join(outcome.channels)}"] if outcome.channels != ["color"] else []),
        *(["  follows        all of a video's targets in one pass"] if outcome.traits.multi_target else []),
        *(["  sees           the ground truth while it tracks"] if outcome.traits.uses_ground_truth else []),
    ]
