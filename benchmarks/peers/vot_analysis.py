"""vot-toolkit 0.9.0's analysis of a results folder, as JSON: PROTOCOL SEQUENCES RESULTS"""

import json
import sys
from contextlib import redirect_stdout

from cachetools import LRUCache
from vot.analysis import AnalysisProcessor, process_stack_analyses
from vot.utilities import ThreadPoolExecutor
from vot_workspace import make_workspace

EVERY_FRAME = {"burnin": 0, "ignore_unknown": False}
protocol, sequences, results = sys.argv[1:]
# For each analysis, our names for the columns of its result.
name, settings, analyses = {
    "reset": (
        "baseline",
        {"type": "supervised", "repetitions": 15, "skip_initialize": 5},
        [
            ({"type": "supervised_average_ar", "sensitivity": 30}, ["accuracy", "weighted_failures"]),
            ({"type": "supervised_eao_score", "low": 100, "high": 356}, ["eao"]),
        ],
    ),
    "anchors": (
        "baseline",
        {"type": "multistart"},
        [
            ({"type": "multistart_average_ar"}, ["accuracy", "tracked_share"]),
            ({"type": "multistart_eao_score", "low": 115, "high": 755}, ["eao"]),
        ],
    ),
    "long-term": (
        "longterm",
        {"type": "unsupervised", "repetitions": 1},
        [({"type": "average_tpr"}, ["tracking_precision", "tracking_recall", "f_score"])],
    ),
    "one-pass": (
        "unsupervised",
        {"type": "unsupervised", "repetitions": 1},
        [({"type": "average_accuracy"}, ["average_overlap"])],
    ),
    "vots": (
        "baseline",
        {"type": "unsupervised", "repetitions": 1, "multiobject": True},
        [
            ({"type": "average_accuracy", "weighted": False} | EVERY_FRAME, ["quality"]),
            ({"type": "average_success_plot"} | EVERY_FRAME, []),
            ({"type": "longterm_ar"}, ["accuracy", "robustness"]),
            ({"type": "average_quality_auxiliary"}, ["nre", "dre", "adq"]),
        ],
    ),
}[protocol]
workspace = make_workspace({name: settings | {"analyses": [one for one, _ in analyses]}}, sequences, results)
trackers = workspace.list_results(workspace.registry)
assert trackers  # with none, the analysis waits for ever
with AnalysisProcessor(ThreadPoolExecutor(1), LRUCache(1000)), redirect_stdout(sys.stderr):  # as its command
    (grids,) = process_stack_analyses(workspace, trackers).values()

scores = {tracker.identifier: {} for tracker in trackers}
for grid, (_, keys) in zip(grids.values(), analyses):
    for row, own in enumerate(scores.values()):
        own.update((key, float(value)) for key, value in zip(keys, grid[row, 0]) if value is not None)
print(json.dumps(scores))
