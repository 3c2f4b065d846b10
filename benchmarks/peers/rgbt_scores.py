"""The package rgbt's scores of each tracker in a folder, as JSON: lasher|rgbt234 RESULTS"""

import json
import sys
from pathlib import Path

from rgbt import RGBT234, LasHeR

name, results = sys.argv[1:]
benchmark = {"lasher": LasHeR, "rgbt234": RGBT234}[name]()
methods = {
    "lasher": {"precision": "PR", "normalized_precision": "NPR", "success_auc": "SR"},
    "rgbt234": {"precision": "MPR", "success_auc": "MSR"},
}[name]
scores = {}
for folder in sorted(Path(results).iterdir()):
    benchmark(folder.name, str(folder))
    scores[folder.name] = {
        key: float(getattr(benchmark, own)(folder.name)[0]) for key, own in methods.items()
    }
print(json.dumps(scores))
