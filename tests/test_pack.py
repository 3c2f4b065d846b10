"""`vot-run pack`: the archive for each server, and its refusal of incomplete results."""

import io
import zipfile

import numpy as np
import pytest
import yaml
from support import BOX, score_json, vot_run, write_rows, write_run, write_sequence, write_tracker

from vot_toolkit import InputError, evaluate, pack

TEST_SEQUENCE = "GOT-10k_Test_000001"
WANDERER = """
    import random

    class T:
        def init(self, image, box):
            self.answers = iter([None, [10, 10, 30, 10, 30, 40, 10, 40], (random.random(), 2, 3, 4)])

        def update(self, image):
            return next(self.answers)
"""


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def table(text):
    return np.loadtxt(io.StringIO(text), delimiter=",", ndmin=2)


def test_got10k_test_split_runs_and_packs_but_is_not_scored(tmp_path):
    write_rows(write_sequence(tmp_path / "test" / TEST_SEQUENCE, 4) / "groundtruth.txt", [BOX])
    spec = write_tracker(tmp_path / "wanderer.py", WANDERER) + ",label=mine"
    assert "vot-run pack" in vot_run("evaluate", "--dataset", "test", "--tracker", spec, cwd=tmp_path).stderr
    assert "server must score it" in vot_run("score", "--dataset", "test", cwd=tmp_path, status=2).stderr
    done = vot_run("pack", "--dataset", "test", cwd=tmp_path)
    assert done.stdout.strip() == str(tmp_path / "mine-GOT-10k.zip")
    assert "The server scores 180 sequences, and this archive has 1." in done.stderr
    files, stem = contents(done.stdout.strip()), f"{TEST_SEQUENCE}/{TEST_SEQUENCE}"
    assert list(files) == [f"{stem}_{ending}.txt" for ending in ("001", "002", "003", "time")]
    runs = [table(files[f"{stem}_00{number}.txt"]) for number in (1, 2, 3)]
    assert all(run[:3].tolist() == [list(BOX), [0, 0, 0, 0], [10, 10, 20, 30]] for run in runs)
    assert len({run[3, 0] for run in runs}) == 3
    seconds = table(files[f"{stem}_time.txt"])
    assert seconds.shape == (4, 3)
    assert (seconds > 0).all()


def test_trackingnet_from_another_toolkits_results(tmp_path):
    write_sequence(tmp_path / "clip", 2)
    (tmp_path / "TEST" / "frames").mkdir(parents=True)
    (tmp_path / "clip" / "color").rename(tmp_path / "TEST" / "frames" / "-a_0")
    write_rows(tmp_path / "TEST" / "anno" / "-a_0.txt", [BOX])
    write_rows(tmp_path / "results" / "theirs" / "-a_0.txt", ["20\t20\t20\t20", "1.5\t2\t3\t4"])
    archive = pack(tmp_path / "TEST", tmp_path / "results", out=tmp_path / "new" / "entry.zip")
    assert (archive.path.name, archive.format) == ("entry.zip", "trackingnet")
    assert contents(archive.path) == {"-a_0.txt": "20.0,20.0,20.0,20.0\n1.5,2.0,3.0,4.0\n"}


@pytest.mark.parametrize(("name", "format"), [("uav0000011_00000_s", None), ("own", "boxes")])
def test_one_file_of_boxes_for_each_sequence(tmp_path, name, format):
    write_rows(tmp_path / "data/annotations" / f"{name}.txt", [BOX] * 4)
    rows = [1, (10, 10, 30, 10, 30, 40, 10, 40), "nan,nan,nan,nan", "m5,6,2,3,0,6"]
    write_run(tmp_path / "results", "t", name, rows, experiment="unsupervised")
    write_run(tmp_path / "results", "t", name, [1, *[BOX] * 3], "002", "unsupervised")
    archive = pack(tmp_path / "data", tmp_path / "results", format=format, out=tmp_path)
    assert archive.format == (format or "visdrone")
    assert {file: table(text).tolist() for file, text in contents(archive.path).items()} == {
        f"{name}.txt": [list(BOX), [10, 10, 20, 30], [0, 0, 0, 0], [5, 6, 2, 3]]
    }


def test_vot_anchor_runs_keep_their_direction(tmp_path):
    moving = [(10 + frame, 20, 20, 20) for frame in range(4)]
    write_rows(write_sequence(tmp_path / "data" / "a", moving) / "anchor.value", [1, 0, -1, 0])
    options = {"results": tmp_path / "results", "preset": "vot2020"}
    evaluate(
        tmp_path / "data", ["static"], protocol=["anchors", "one-pass"], report=False, workers=0, **options
    )
    archive = pack(tmp_path / "data", out=tmp_path, **options)
    files = contents(archive.path)
    assert files["baseline/a/a_00000002.txt"] == "1\n" + "12.0,20.0,20.0,20.0\n" * 2
    stems = ["baseline/a/a_00000000", "baseline/a/a_00000002", "unsupervised/a/a_001"]
    assert set(files) == {"manifest.yml", *(stem + end for stem in stems for end in (".txt", "_time.value"))}
    manifest = yaml.safe_load(files["manifest.yml"])
    assert (manifest["identifier"], manifest["stack"]) == ("static", "vot2020/shortterm")
    assert "VOT2020 has a realtime experiment, which this archive lacks." in archive.notes
    (tmp_path / "results" / "static" / "baseline" / "a" / "a_00000002.txt").unlink()
    with pytest.raises(InputError, match="a_00000002 did not finish"):
        pack(tmp_path / "data", out=tmp_path, **options)


def test_a_deterministic_tracker_gets_the_three_runs_that_vot_asks_for(tmp_path):
    write_sequence(tmp_path / "a", 3)
    evaluate(
        tmp_path / "a", ["static"], results=tmp_path / "results", preset="vot2018", report=False, workers=0
    )
    files = contents(pack(tmp_path / "a", tmp_path / "results", preset="vot2018", out=tmp_path).path)
    runs = {name: text for name, text in files.items() if name.endswith(".txt")}
    assert runs == {
        f"baseline/a/a_00{number}.txt": "1\n" + "20.0,20.0,20.0,20.0\n" * 2 for number in (1, 2, 3)
    }


def test_long_term_runs_keep_their_confidences(tmp_path):
    write_sequence(tmp_path / "a", 3)
    run = write_run(tmp_path / "results", "t", "a", [1, BOX, BOX], experiment="longterm")
    write_rows(run.with_name("a_001_confidence.value"), ["", 0.25, 0.5])
    archive = pack(tmp_path / "a", tmp_path / "results", preset="vot-lt2019", out=tmp_path)
    assert contents(archive.path)["longterm/a/a_001_confidence.value"].split()[-2:] == ["0.25", "0.5"]
    assert any("redetection" in note for note in archive.notes)


def test_published_results_score_the_same_after_packing(shared, tmp_path):
    dataset, results = (shared / "published" / "vot2018" / name for name in ("sequences", "results"))
    archive = pack(dataset, results, "SiamFC", out=tmp_path)
    with zipfile.ZipFile(archive.path) as files:
        files.extractall(tmp_path / "unpacked" / "SiamFC")
    experiments = {path.name for path in (tmp_path / "unpacked" / "SiamFC").iterdir()}
    assert experiments == {"baseline", "realtime", "unsupervised", "manifest.yml"}
    before, after = (
        score_json(dataset, folder, "--tracker", "SiamFC")["trackers"]["SiamFC"]
        for folder in (results, tmp_path / "unpacked")
    )
    assert all(after[key] == before[key] for key in ("eao", "accuracy", "failures"))


def test_incomplete_results_are_listed_and_not_packed(tmp_path):
    for name in ("whole", "short", "missing"):
        write_sequence(tmp_path / "data" / name, 3, frames=False)
    write_run(tmp_path / "results", "t", "whole", [1, BOX, BOX])
    write_run(tmp_path / "results", "t", "short", [1, BOX])
    done = vot_run("pack", "--dataset", "data", "--results", "results", cwd=tmp_path, status=1)
    assert "short_001.txt has 2 frames, but the ground truth has 3" in done.stderr
    assert "No results for 1 of 3 sequences: missing" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "results"]


def test_repetitions_must_be_even(tmp_path):
    arguments = {"dataset": tmp_path / "data", "results": tmp_path / "results", "preset": "vot2018"}
    for name in "ab":
        write_sequence(tmp_path / "data" / name, 2, frames=False)
        write_run(tmp_path / "results", "t", name, [1, BOX])
    assert any(
        "asks for 15 repetitions, and t has 1" in note for note in pack(**arguments, out=tmp_path).notes
    )
    write_run(tmp_path / "results", "t", "a", [1, (21, 20, 20, 20)], "002")
    with pytest.raises(InputError, match="Fewer than the other sequences' 2 repetitions: b"):
        pack(**arguments, out=tmp_path)


def test_choices_that_cannot_be_made_are_named(tmp_path):
    write_sequence(tmp_path / "a", 2)
    for tracker in ("one", "..%2Ftwo"):
        write_run(tmp_path / "results", tracker.replace(".", "%2E"), "a", [1, BOX])
    arguments = {"dataset": tmp_path / "a", "results": tmp_path / "results", "out": tmp_path / "out"}
    with pytest.raises(InputError, match=r"Choose it with --tracker: \.\./two, one"):
        pack(**arguments)
    with pytest.raises(InputError, match="Did you mean 'got10k'"):
        pack(**arguments, format="got-10k")
    with pytest.raises(InputError, match="one has no one-pass runs"):
        pack(**arguments, tracker="one", format="got10k")
    with pytest.raises(InputError, match="Give one with --identifier"):
        pack(**arguments, tracker="../two")
    assert pack(**arguments, tracker="../two", identifier="two").path.parent == tmp_path / "out"
