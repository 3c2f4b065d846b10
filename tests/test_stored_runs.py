"""What the records of our own runs change about scoring them."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import BOX, score_json, vot_run, write_rows, write_sequence, write_tracker

from vot_toolkit import InputError, evaluate, score
from vot_toolkit.regions import Box

SHIFTER = """
    class T:
        deterministic = True
        def init(self, image, box): self.box = box
        def update(self, image): return self.box[0] + {shift}, *self.box[1:]
"""


@pytest.fixture
def data(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / "clean/data" / name, 12)
    return tmp_path / "clean/data"


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def run(data, results, tmp_path):
    def run(shift=0, label="t", **options):
        spec = write_tracker(tmp_path / f"{label}.py", SHIFTER.format(shift=shift))
        return evaluate(data, f"{spec},label={label}", results=results, report=False, workers=1, **options)

    return run


def test_every_stored_experiment_can_be_selected(data, results, run):
    for protocol in ("reset", "one-pass"):
        run(protocol=protocol)
        run(protocol=protocol, realtime=25)
    assert (score(data, results).protocol, score(data, results).rate) == ("reset", None)
    document = score_json(data, results, "--protocol", "one-pass", "--realtime")
    assert (document["protocol"], document["realtime"], document["rate"]) == ("one-pass", True, "25 fps")
    assert "25 fps" in score(data, results, protocol="realtime").description


def test_runs_at_different_rates_are_not_ranked_together(data, results, run):
    run(label="slow", realtime=5)
    run(label="fast", realtime=50)
    errors = vot_run("score", "--dataset", data, "--results", results, status=2).stderr
    assert "50 fps for fast; 5 fps for slow" in errors
    assert score(data, results, trackers="slow").rate == "5 fps"


def test_the_convention_of_the_runs_is_the_default_and_other_settings_are_named(data, results, run, tmp_path):
    run(convention="pysot")
    assert score(data, results).convention == "pysot"
    assert score(data, results, convention="exact").convention == "exact"
    run(label="t", convention="exact")
    asked = score(data, results, preset="vot2018")
    assert asked.convention == "pysot"
    assert any("exact, but --preset makes pysot the default" in note for note in asked.notes)
    write_rows(tmp_path / "config.yaml", ["stack: vot2018", "sequences: clean/data"])
    assert [score(tmp_path, preset=preset).convention for preset in (None, "vot2018")] == ["exact", "pysot"]
    run(convention="pysot")
    run(label="u", convention="vot-python", scale_start_box=False)
    scored = score(data, results)
    assert scored.convention == "exact"
    assert "The runs differ in their convention: pysot for t; vot-python for u." in scored.notes
    note = "The runs differ in their start boxes: scaled for t; enclosing for u."
    assert note not in scored.notes
    write_rows(data / "a/groundtruth.txt", [(20, 10, 30, 20, 20, 30, 10, 20)] * 12)
    assert note in score(data, results).notes


def test_versions_are_not_mixed(data, results, run, tmp_path):
    run()
    shutil.copytree(results / "t/baseline/a", tmp_path / "earlier")
    run(shift=2)
    shutil.copytree(tmp_path / "earlier", results / "t/baseline/a", dirs_exist_ok=True)
    scored = score(data, results)
    assert not scored.trackers and "different" in scored.problems[0]
    (results / "t/baseline/a/a_001.json").unlink()
    assert "a record and others none (a_001.txt)" in score(data, results).problems[0]
    assert score(data, results, sequences="b")["t"]["accuracy"] == pytest.approx(18 / 22)


def test_kept_runs_are_said_to_be_kept(data, results, run):
    run()
    run(shift=2, keep=True)
    scored = score(data, results)
    assert scored["t"]["accuracy"] == 1
    assert any("2 of its 2 runs were kept with --keep" in note for note in scored.notes)


def test_another_datasets_frames_do_not_get_the_scores(data, results, run, tmp_path):
    run()
    copy = shutil.copytree(data, tmp_path / "noisy/data")
    assert not score(copy, results).problems
    assert not score(data / "a", results).problems
    Image.fromarray(np.full((80, 100, 3), 200, np.uint8)).save(copy / "b/color/00000002.png")
    (problem,) = score(copy, results).problems
    assert "It was run on other frames of b" in problem
    for frames in copy.glob("*/color"):
        shutil.rmtree(frames)
        (frames.parent / "sequence").write_text("width=100\nheight=80\n")
    assert not score(copy, results).problems


def test_frames_changed_in_place_do_not_get_the_scores(data, results, run):
    """The frame is not among those that make up the dataset's identity."""
    run()
    path = data / "b/color/00000002.png"
    path.write_bytes(path.read_bytes())
    assert not score(data, results).problems
    Image.fromarray(np.full((80, 100, 3), 200, np.uint8)).save(path)
    scored = score(data, results)
    assert not scored.trackers and "It was run on other frames of b" in scored.problems[0]
    assert list(run(keep=True).trackers) == ["t"]


def test_a_channel_that_was_not_used_is_named(data, run):
    for name in "ab":
        shutil.copytree(data / name / "color", data / name / "ir")
        (data / name / "sequence").write_text("channels.color=color/%08d.png\nchannels.ir=ir/%08d.png\n")
    assert "t: Channels used: color. Not used: ir." in run(protocol="one-pass").notes


def test_the_answer_that_failed_comes_with_the_run(run):
    file = run(shift=30)["t"].runs["a"][0].file
    assert file.failed_answers() == dict.fromkeys((1, 7), Box(BOX[0] + 30, *BOX[1:]))


def test_runs_with_records_are_read_as_written_also_from_a_zip(data, results, run, tmp_path):
    run(label="lr_000", shift=1, protocol="one-pass")
    run(label="lr_001", shift=2, protocol="one-pass")
    packed = score(data, shutil.make_archive(str(tmp_path / "all"), "zip", results))
    assert packed.to_dict() == score(data, results).to_dict()
    assert list(packed.trackers) == ["lr_000", "lr_001"]
    record = results / "lr_000/unsupervised/a/a_001.json"
    record.write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="from a later vot-run"):
        score(data, results)
