"""vos-benchmark's scores of one tracker, as JSON: ANNOTATIONS TRACKER_FOLDER"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from vos_benchmark.benchmark import benchmark

annotations, folder = sys.argv[1:]
with redirect_stdout(sys.stderr):
    figures = benchmark([annotations], [folder], num_processes=len(os.sched_getaffinity(0)), verbose=False)
Path(folder, "results.csv").unlink(missing_ok=True)
scores = {key: own[0] / 100 for key, own in zip(("j_and_f", "j_mean", "f_mean"), figures)}
print(json.dumps({Path(folder).name: scores}))
