"""Parameter searches, through the real command."""

import json
import re
import shutil

import pytest
from support import BOX, trajectories, vot_run, write_rows, write_sequence, write_tracker

import vot_toolkit
from vot_toolkit import InputError

pytest.importorskip("optuna", reason="the tune extra is not installed")

SOURCE = """
class T:
    deterministic = True
    def __init__(self, shift=9.0, mode="low"): self.by = (shift - 3, {"low": 4, "right": 0}[mode])
    def init(self, image, box): self.box = box
    def update(self, image): return self.box.x + self.by[0], self.box.y + self.by[1], *self.box[2:]
"""
SEARCH = ["--search", "shift=0.0:10", "--search", "mode=low,right"]


@pytest.fixture
def tune(tmp_path):
    for number, name in enumerate("abcd"):
        write_sequence(tmp_path / "data" / name, 14 + number)
    write_tracker(tmp_path / "t.py", SOURCE)

    def run(*options, **keywords):
        return vot_run("tune", "--dataset", "data", "--tracker", "t.py:T", *options, cwd=tmp_path, **keywords)

    return run


def sequences_in(folder):
    return {path.parent.name for path in folder.rglob("*.txt")}


def test_the_winner_is_found_on_one_split_and_reported_on_the_other(tmp_path, tune):
    done = tune(*SEARCH, "--trials", "16", "--report", "report")
    shift = re.search(r"Best of 16 trials on 2 sequences: shift=([\d.]+),mode=right", done.stdout)[1]
    assert abs(float(shift) - 3) < 1.5
    tuned_on, held_out = (sequences_in(tmp_path / "results/data/tune-T" / d) for d in ("trials", "held-out"))
    assert len(tuned_on) == len(held_out) == 2 and not tuned_on & held_out
    scores = json.loads((tmp_path / "report/scores.json").read_text("utf-8"))
    assert list(scores["trackers"]) == ["T-tuned", "T"] and scores["selection"] == "2 of 4 sequences"
    assert scores["trackers"]["T-tuned"]["sequences"].keys() == held_out
    assert "of 16 trials" in (tmp_path / "report/index.html").read_text("utf-8")


def test_a_resumed_search_equals_an_undisturbed_one_and_an_edit_starts_it_afresh(tmp_path, tune):
    whole = tune(*SEARCH, "--trials", "12", "--no-report", "--results", "whole")
    tune(*SEARCH, "--trials", "10", "--no-report", "--results", "cut", "--workers", "1")
    shutil.rmtree(tmp_path / "cut/tune-T/held-out")
    resumed = tune(*SEARCH, "--trials", "12", "--no-report", "--results", "cut")
    assert resumed.stderr.count("nothing to do") == 10
    assert trajectories(tmp_path / "cut") == trajectories(tmp_path / "whole")
    assert resumed.stdout.splitlines()[0] == whole.stdout.splitlines()[0]
    write_tracker(tmp_path / "t.py", SOURCE.replace("shift - 3", "shift - 7"))
    assert "nothing to do" not in tune(*SEARCH, "--trials", "4", "--no-report", "--results", "cut").stderr


def test_a_search_in_a_file_with_a_failing_value_and_a_parameter_without_default(tmp_path, tune):
    write_tracker(tmp_path / "t.py", SOURCE.replace("shift=9.0", "shift"))
    lines = ["dataset: data", "trackers: {mine: 't.py:T'}", "report: no", "trials: 6", "held_out: [d]"]
    lines += ["measure: accuracy", "search: {shift: {low: 1, high: 5}, mode: [right, unheard-of]}"]
    done = vot_run("tune", write_rows(tmp_path / "search.yaml", lines), cwd=tmp_path, status=1)
    assert re.search(r"on 3 sequences: shift=\d,mode=right", done.stdout) and "mine-tuned" in done.stdout
    assert "of the 6 trials gave no score" in done.stderr and "KeyError: 'unheard-of'" in done.stderr
    assert "vot-run tune" in vot_run(tmp_path / "search.yaml", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": {"shfit": "1:2"}}, "Did you mean 'shift'"),
        ({"search": {"shift": "2:1"}}, "must rise"),
        ({"search": {"shift": "0:1:log"}}, "above 0"),
        ({"search": {"shift": "3"}}, "several values"),
        ({"search": {"shift": {"low": 1, "hi": 2}}}, "Did you mean 'high'"),
        ({"search": {"shift": [1, 2]}, "measure": "eoa"}, "Did you mean 'eao'"),
        ({"search": {"shift": [1, 2]}, "sequences": "a"}, "at least two videos"),
        ({}, "search"),
    ],
)
def test_a_bad_search_is_explained(tmp_path, tune, options, message):
    with pytest.raises(InputError, match=message):
        vot_toolkit.tune(tmp_path / "data", f"{tmp_path}/t.py:T", results=tmp_path / "out", **options)


def test_the_targets_of_one_video_are_never_split(tmp_path, tune):
    pair = write_sequence(tmp_path / "data" / "pair", 12)
    (pair / "groundtruth.txt").unlink()
    (pair / "color").rename(pair / "img")
    for number in (1, 2):
        write_rows(pair / f"groundtruth_rect.{number}.txt", [BOX] * 12)
    assert "share their frames" in tune(*SEARCH, "--held-out", "pair-1", status=2).stderr


def test_a_choice_among_checkpoints_drops_those_that_fall_behind(tmp_path):
    for number in range(13):
        write_sequence(tmp_path / "data" / f"s{number}", 12 + number)
    for epoch, shift in enumerate((9, 7, 1, 5, 4, 8), 1):
        write_rows(tmp_path / f"ckpt/epoch{epoch}.txt", [shift])
    source = SOURCE.replace("shift=9.0", "snapshot").replace("shift - 3", "float(open(snapshot).read())")
    arguments = ["--dataset", "data", "--tracker", write_tracker(tmp_path / "t.py", source), "--no-report"]
    done = vot_run("tune", *arguments, "--search", "snapshot=ckpt/*.txt", "--held-out", "s0", cwd=tmp_path)
    assert "Best of 6 trials on 12 sequences: snapshot=ckpt/epoch3.txt" in done.stdout
    outcomes = re.findall(r"Trial \d of 6 \(.*\): (dropped after|EAO)", done.stderr)
    assert outcomes == ["dropped after"] * 2 + ["EAO"] + ["dropped after"] * 3
    assert "5 of the trials were dropped" in done.stderr
    assert len(trajectories(tmp_path / "results/data/tune-T/trials")) == 12 + 5 * 2
