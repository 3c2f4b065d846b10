"""A tracker's first trial: three short runs on a generated sequence, in a worker like any other."""

import tempfile
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arguments import with_defaults
from ..datasets import Sequence, load_dataset
from ..datasets.generated import generate_dataset
from ..errors import InputError
from ..options import TimeLimitOptions
from ..plugins import Spec
from ..regions import Kind, exact_overlap
from ..regions.text import parse_trajectory
from ..results.runs import CONFIDENCES, REGIONS, TIMES
from ..runner import Resources
from ..runner.jobs import Job, Outcome
from ..runner.supervisor import Worker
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
        sequence = load_dataset(generate_dataset(folder, sequences=1))[0]
        sequence = Sequence.single(sequence.name, sequence.truth.take(np.arange(FRAMES)), sequence.frames)
        with closing(Worker(Resources(**with_defaults(TimeLimitOptions, limits)))) as worker:
            for spec in tracker_specs(tracker, Path.cwd()):
                _try(spec, sequence, worker, findings)
    return findings


def _try(spec: Spec, sequence: Sequence, worker: Worker, findings: Findings) -> None:
    outcomes = []
    for seed in SEEDS:
        outcomes.append(outcome := worker.run(Job(spec, Settings("one-pass"), sequence, seed=seed), 0))
        if outcome.bad_usage:
            raise InputError(f"{spec.name}: {outcome.error}")
        if outcome.error:
            findings.problems.append(f"{spec.name}, {outcome.failure}\n{outcome.last_lines()}".strip())
            return
    same_seed, other_seed = (other.files[REGIONS] == outcomes[0].files[REGIONS] for other in outcomes[1:])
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
    regions = parse_trajectory(outcome.files[REGIONS].decode())
    start, *updates = map(float, outcome.files[TIMES].split())
    shapes = [Kind(kind).name.lower() for kind in np.unique(regions.kinds[regions.present])]
    answers = " and ".join(shapes + ["no region"] * bool(outcome.not_found))
    overlap = exact_overlap(regions, sequence.truth, sequence.size)[1:].mean()
    size = "{}×{}".format(*sequence.size)
    return [
        f"  interface      {outcome.versions['interface']}",
        f"  answers        {answers}, with{'out' * (CONFIDENCES not in outcome.files)} a confidence",
        f"  overlap        {overlap:.2f} on average over {FRAMES} easy frames",
        f"  speed          {1 / np.median(updates):.0f} frames a second at {size}; {start:.3f} s to start",
        *["  sees           the ground truth while it tracks"] * outcome.traits.uses_ground_truth,
    ]
