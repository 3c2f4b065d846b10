"""What dropping trials saves in a search, and what it costs."""

import contextlib
import io

import inputs
import numpy as np
from harness import Bench

from vot_toolkit import tune

SEARCHES = {
    "ncc": {"window": "1.2:4.0"},
    "sort": {"agility": "0.5:100.0:log", "max_age": "1:20"},
}
SEEDS = range(5)


def searches(bench: Bench) -> None:
    """24 trials on the 13 VOT and OTB sequences with 5 seeds, with and without dropping trials."""
    real = inputs.plain_copy(inputs.real_sequences(bench.data), bench.scratch / "real")
    for tracker, search in SEARCHES.items():
        frames, scores = np.zeros((2, len(SEEDS), 2))
        for seed in SEEDS:
            for prune in (False, True):
                options = {"results": bench.scratch / f"{seed}", "report": False, "seed": seed}
                with contextlib.redirect_stderr(io.StringIO()):
                    found = tune(real, tracker, search=search, prune=prune, **options)
                frames[seed, int(prune)] = sum(trial.frames for trial in found.trials)
                scores[seed, int(prune)] = found.comparison[f"{tracker}-tuned"]["eao"]
        (every, left), (full, pruned) = frames.sum(axis=0), scores.mean(axis=0)
        print(
            f"  {tracker}: {left / every:.0%} of the frames; held-out EAO {pruned:.3f}, in full {full:.3f}",
            flush=True,
        )


PARTS = [searches]
