"""Trackers that take several channels or a prompt, and those that follow all of a video's targets."""

import json
import shlex
import sys
import tarfile

import cv2
import numpy as np
import pytest
from support import BOX, trajectories, vot_run, write_rows, write_sequence, write_tracker

import vot_toolkit

PYTHON = shlex.quote(sys.executable)
TWO_CHANNELS = """
class T:
    channels = ("color", "{0}")
    def init(self, image, box): pass
    def update(self, image): return 1, 1, image["color"][..., 0].mean(), image["{0}"].mean()
"""
TRAX_CHANNELS = """
import sys, cv2, trax
name, form = sys.argv[1:]
def mean(image, part=...):
    return (cv2.imread(image.path(), -1)[..., ::-1] if form == "path" else image.array())[..., part].mean()
with trax.Server(["rectangle"], [form], ["color", name]) as server:
    while (request := server.wait()).type != "quit":
        box = 1, 1, mean(request.image["color"], 0), mean(request.image[name], slice(None))
        server.status([(trax.Rectangle.create(*box), {})])
"""
HOLD = """
class One:
    def init(self, image, box): self.box = box
    def update(self, image): return self.box
class All:
    multi_target = True
    def init(self, image, boxes): self.boxes = dict(boxes)
    def add(self, image, boxes): self.boxes.update(boxes)
    def update(self, image): return {key: (box, len(self.boxes)) for key, box in self.boxes.items()}
"""
TRAX_TARGETS = """
import trax
with trax.Server(["rectangle"], ["path"], multiobject=True) as server:
    boxes = []
    while (request := server.wait()).type != "quit":
        boxes += [region for region, _ in request.objects or ()]
        server.status([(box, {"confidence": len(boxes)}) for box in boxes])
"""


def unpacked(shared, name, folder):
    with tarfile.open(next((shared / "benchmarks").glob(f"{name}.tar*"))) as archive:
        archive.extractall(folder, filter="data")
    return folder / name


def evaluate(folder, dataset, trackers, *options, status=0):
    specs = [part for label, spec in trackers.items() for part in ("--tracker", f"{spec},label={label}")]
    arguments = ["--dataset", dataset, "--results", "out", "--no-report", *options]
    return vot_run("evaluate", *arguments, *specs, cwd=folder, status=status)


def second_line(results, tracker):
    (text,) = (text for path, text in trajectories(results).items() if path.startswith(f"{tracker}/"))
    return [float(number) for number in text.split()[1].split(",")]


@pytest.fixture
def depth(tmp_path):
    folder = write_sequence(tmp_path / "data/s", 3)
    (folder / "depth").mkdir()
    for index in range(3):
        cv2.imwrite(str(folder / f"depth/{index + 1:08d}.png"), np.full((80, 100), 40_000 + index, np.uint16))
    write_rows(folder / "sequence", ["channels.color=color/%08d.png", "channels.depth=depth/%08d.png"])
    write_rows(folder / "nlp.txt", ["the grey square"])
    return tmp_path


def test_colour_and_thermal_frames_reach_a_tracker_in_every_way(shared, tmp_path):
    pytest.importorskip("trax", reason="vot-trax is not installed")
    data = unpacked(shared, "rgbt-frames", tmp_path)
    spec = write_tracker(tmp_path / "t.py", TWO_CHANNELS.format("ir"))
    write_tracker(tmp_path / "server.py", TRAX_CHANNELS)
    ways = {
        "here": spec,
        "there": f"{spec},python={sys.executable}",
        "trax": f"trax:{PYTHON} server.py ir path",
    }
    evaluate(tmp_path, data, ways, "--protocol", "one-pass", "--workers", 0)
    sequence = vot_toolkit.load_dataset(data)[0]
    expected = [1, 1, sequence.image(1)[..., 0].mean(), sequence.image(1, "ir").mean()]
    assert abs(expected[2] - expected[3]) > 1
    for name in ways:
        assert second_line(tmp_path / "out", name) == pytest.approx(expected, abs=0.05)


def test_depth_is_unchanged_and_the_prompt_is_given(depth):
    pytest.importorskip("trax", reason="vot-trax is not installed")
    source = """
        class T:
            channels = ["depth"]
            def init(self, image, box, frame): self.words = len(frame.prompt.split())
            def update(self, image):
                assert list(image) == ["depth"] and image["depth"].dtype == "uint16"
                return 1, 1, self.words, image["depth"][0, 0]
        """
    write_tracker(depth / "server.py", TRAX_CHANNELS)
    trackers = {form: f"trax:{PYTHON} server.py depth {form}" for form in ("path", "memory")}
    evaluate(
        depth, "data", trackers | {"own": write_tracker(depth / "t.py", source)}, "--protocol", "one-pass"
    )
    assert second_line(depth / "out", "own") == [1, 1, 3, 40_001]
    assert second_line(depth / "out", "path") == second_line(depth / "out", "memory") == [1, 1, 1, 40_001]


def test_a_missing_channel_is_named_and_an_unused_one_is_mentioned(depth):
    source = (
        "class T:\n    channels = 256\n    def init(s, i, box): s.b = box\n    def update(s, i): return s.b"
    )
    thermal = write_tracker(depth / "t.py", TWO_CHANNELS.format("ir"))
    done = evaluate(depth, "data", {"hot": thermal, "plain": write_tracker(depth / "p.py", source)}, status=1)
    assert "it takes the channel ir, but s has only color and depth" in done.stderr
    assert "plain" in done.stdout and any(
        "plain" in line and "color" in line for line in done.stderr.splitlines()
    )
    assert "channels       color, ir" in vot_run("check", "--tracker", thermal).stdout


def test_all_targets_are_followed_in_one_pass_late_ones_included(tmp_path):
    pytest.importorskip("trax", reason="vot-trax is not installed")
    folder = write_sequence(tmp_path / "data/v", 4)
    (folder / "groundtruth.txt").rename(folder / "groundtruth_a.txt")
    write_rows(folder / "groundtruth_b.txt", [0, 0, (50, 40, 9, 9), (50, 40, 9, 9)])
    write_tracker(tmp_path / "hold.py", HOLD)
    write_tracker(tmp_path / "server.py", TRAX_TARGETS)
    together = {
        "all": "hold.py:All",
        "there": f"hold.py:All,python={sys.executable}",
        "trax": f"trax:{PYTHON} server.py",
    }
    # Each target on its own first: the tracker still follows both, so that a selection changes no answer.
    for selection in ("v_b", "v"):
        evaluate(
            tmp_path, "data", together | {"one": "hold.py:One"}, "--preset", "vots", "--sequences", selection
        )
    runs = trajectories(tmp_path / "out")
    for name in (*together, "one"):
        assert runs[f"{name}/baseline/v/v_a_001.txt"].split() == ["1", *["20.0,20.0,20.0,20.0"] * 3]
        assert runs[f"{name}/baseline/v/v_b_001.txt"].split() == ["0", "0", "1", "50.0,40.0,9.0,9.0"]
    for name in together:
        assert (tmp_path / f"out/{name}/baseline/v/v_b_001_confidence.value").read_text().split() == ["2.0"]
    write_rows(folder / "groundtruth_b.txt", [0, BOX, BOX, BOX])
    said = evaluate(tmp_path, "data", {"all": "hold.py:All", "one": "hold.py:One"}, "--preset", "vots").stderr
    assert "all: 2 runs to do" in said and "one: 1 run to do" in said


def test_under_reset_a_multi_target_tracker_takes_the_targets_one_by_one(tmp_path):
    rows = [(frame, 1, *BOX) for frame in range(1, 5)] + [(frame, 2, 50, 40, 9, 9) for frame in (3, 4)]
    write_rows(tmp_path / "data/v/gt/gt.txt", rows)
    (write_sequence(tmp_path / "frames", 4) / "color").rename(tmp_path / "data/v/img1")
    write_tracker(tmp_path / "hold.py", HOLD)
    for protocol, folder, followed in (("reset", "baseline", "1.0"), ("one-pass", "unsupervised", "2.0")):
        evaluate(tmp_path, "data", {"all": "hold.py:All"}, "--protocol", protocol)
        run = tmp_path / "out/all" / folder / "v-2"
        assert (run / "v-2_001.txt").read_text().split() == ["1", "50.0,40.0,9.0,9.0"]
        assert (run / "v-2_001_confidence.value").read_text().split() == [followed]


def test_both_kinds_of_tracker_store_the_official_files_of_vots(shared, tmp_path):
    data = unpacked(shared, "vots", tmp_path)
    write_tracker(tmp_path / "hold.py", HOLD)
    done = evaluate(tmp_path, data, {"one": "hold.py:One", "all": "hold.py:All"})
    official = {path.name for path in next(data.rglob("careful")).rglob("*_001.txt")}
    runs = trajectories(tmp_path / "out")
    for name in ("one", "all"):
        assert {path.split("/")[-1] for path in runs if path.startswith(f"{name}/baseline/")} == official
    assert all(runs[path] == runs[path.replace("one/", "all/", 1)] for path in runs), done.stderr
    assert json.loads(next((tmp_path / "out/all").rglob("*.json")).read_text())["channels"] == ["color"]
