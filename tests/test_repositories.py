"""Repositories laid out like pytracking's and OSTrack's, and each toolkit's own start regions and answers."""

import json

import pytest
from support import trajectories, vot_run, write_rows, write_sequence, write_tracker

import vot_toolkit

TRACKER = """
class Tracker:
    def __init__(self, params, dataset_name=None):
        assert params.debug == 0 and dataset_name == EXPECTED_NAME
        self.dx = params.dx + float(open(params.checkpoint).read())
    def initialize(self, image, info): self.box = info["init_bbox"]
    def track(self, image, info):
        assert list(info) == ["previous_output"]
        return {"target_bbox": [self.box[0] + self.dx, *self.box[1:]]}
def get_tracker_class(): return Tracker
"""
OSTRACK = {
    "lib/test/tracker/ostrack.py": TRACKER.replace("EXPECTED_NAME", "'lasot'"),
    "lib/config/ostrack/config.py": "cfg = {'dx': 0}",
    "lib/test/parameter/ostrack.py": """
        import types, yaml
        from lib.config.ostrack.config import cfg
        def parameters(name):
            cfg.update(yaml.safe_load(open(f"experiments/ostrack/{name}.yaml")))
            return types.SimpleNamespace(dx=cfg["dx"], checkpoint="zero.pth")
        """,
    "experiments/ostrack/vitb.yaml": "dx: 1",
}
PYTRACKING = {
    "pytracking/__init__.py": "",
    "pytracking/tracker/dimp/__init__.py": TRACKER.replace("EXPECTED_NAME", "None"),
    "pytracking/parameter/dimp/dimp50.py": """
        import types
        def parameters(): return types.SimpleNamespace(dx=1, checkpoint="zero.pth", debug=3)
        """,
}


@pytest.mark.parametrize(
    "files, name, edited",
    [
        (OSTRACK, "ostrack/vitb", "experiments/ostrack/vitb.yaml"),
        (PYTRACKING, "dimp/dimp50", "pytracking/parameter/dimp/dimp50.py"),
    ],
)
def test_a_repository_runs_from_one_spec_and_again_when_its_config_is_edited(tmp_path, files, name, edited):
    write_sequence(tmp_path / "data/s", 3)
    for path, source in (files | {"zero.pth": "0"}).items():
        write_tracker(tmp_path / "repo" / path, source)
    write_rows(tmp_path / "ten.pth", [10])

    def evaluate(spec, status=0):
        arguments = ["--dataset", "data", "--preset", "lasot", "--results", "out", "--no-report"]
        done = vot_run("evaluate", *arguments, "--tracker", spec, cwd=tmp_path, status=status)
        return done, [text.split()[1][:4] for text in trajectories(tmp_path / "out").values()]

    done, answers = evaluate(f"repo:{name}")
    assert answers == ["21.0"] and f"\n{name} " in done.stdout
    config = tmp_path / "repo" / edited
    config.write_text(config.read_text().replace("1", "2"))
    done, answers = evaluate(f"repo:{name}")
    assert answers == ["22.0"] and f"{config.name} changed" in done.stderr
    assert evaluate(f"repo:{name},checkpoint=ten.pth")[1] == ["32.0"]
    assert "Did you mean 'checkpoint'" in evaluate(f"repo:{name},checkpiont=ten.pth", status=2)[0].stderr
    assert "Unknown tracker 'x" in evaluate(f"repo:x{name}", status=2)[0].stderr


ECHOES = """
import numpy as np
def ring(): return np.pad(np.pad(np.zeros((10, 10)), 5, constant_values=0.9), ((10, 50), (10, 70)))
class Got10k:
    name, is_deterministic = "echo", True
    def init(self, image, box): self.box = box
    def update(self, image): return self.box
class Pysot:
    def init(self, image, box): self.box = box
    def track(self, image): return {"bbox": self.box}
class SiamMask(Pysot):
    def track(self, image):
        return {"bbox": self.box, "mask": ring(), "polygon": [30, 10, 50, 30, 30, 50, 10, 30]}
class Pytracking:
    def initialize(self, image, info): self.info = info
    def track(self, image, info=None):
        return {"target_bbox": self.info["init_bbox"], "segmentation": self.info.get("init_mask")}
"""
DIAMOND = (30, 10, 50, 30, 30, 50, 10, 30)
RING = "m10,10,20,20,0,105" + ",10,10" * 9 + ",10,105"


def answers(tmp_path, truth, names, **options):
    write_sequence(tmp_path / "s", [truth] * 2)
    write_tracker(tmp_path / "echo.py", ECHOES)
    trackers = [f"{tmp_path}/echo.py:{name}" for name in names]
    scored = vot_toolkit.evaluate(tmp_path / "s", trackers, results=tmp_path / "out", report=False, **options)
    return [scored[name].runs["s"][0] for name in names]


def test_each_interface_starts_from_its_own_toolkits_box_and_the_record_says_so(tmp_path):
    runs, side = answers(tmp_path, DIAMOND, ["Got10k", "Pysot"]), 800**0.5 + 1
    for run, centre, rule in zip(runs, (30, 30.5), ("got10k", "pysot")):
        assert run.regions()[1] == pytest.approx((centre - side / 2, centre - side / 2, side, side))
        assert json.loads(run.file.path.with_suffix(".json").read_text())["protocol"]["start_box"] == rule


@pytest.mark.parametrize(
    "truth, names",
    [(RING, ["SiamMask", "Pytracking"]), (DIAMOND, ["SiamMask"]), ((5, 5, 9, 9), ["SiamMask", "Pytracking"])],
)
def test_masks_and_polygons_are_passed_on_where_the_truth_has_them(tmp_path, truth, names):
    assert [run.overlaps[1] for run in answers(tmp_path, truth, names)] == pytest.approx([1] * len(names))
