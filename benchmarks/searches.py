"""What dropping trials saves in a search, and what it costs."""

import contextlib
import io

import inputs
import numpy as np
from harness import Bench

from vot_toolkit.tuning import Tuning, tune

SEARCHES = {
    "ncc": {"window": "1.2:4.0"},
    "sort": {"agility": "0.5:100.0:log", "max_age": "1:20"},
}
SEEDS = range(5)


def searches(bench: Bench) -> None:
    """24 trials on the 13 VOT and OTB sequences with 5 seeds, with and without dropping trials."""
    real = inputs.plain_copy(inputs.real_sequences(bench.data), bench.scratch / "real")
    for tracker, search in SEARCHES.items():
        rows, same = [], 0
        for seed in SEEDS:
            options = {"search": search, "results": bench.scratch / f"{seed}", "report": False, "seed": seed}
            # Both searches have the same trials, so the second only completes those that were dropped.
            with contextlib.redirect_stderr(io.StringIO()):
                pruned, full = (tune(real, tracker, prune=prune, **options) for prune in (True, False))
            same += pruned.best.parameters == full.best.parameters
            rows.append([_figures(pruned, tracker), _figures(full, tracker)])
        (left, score), (every, full_score) = np.mean(rows, axis=0)
        print(
            f"  {tracker}: {left / every:.0%} of the frames; held-out EAO {score:.3f}, in full "
            f"{full_score:.3f}; the same winner with {same} of {len(SEEDS)} seeds",
            flush=True,
        )


def _figures(found: Tuning, tracker: str) -> tuple[int, float]:
    """The frames that the trials tracked, and the winner's held-out EAO."""
    return sum(trial.frames for trial in found.trials), found.comparison[f"{tracker}-tuned"]["eao"]


PARTS = [searches]
