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


def test_a_choice_among_checkpoints_drops_those_that_are_clearly_behind(tmp_path):
    for number in range(17):
        write_sequence(tmp_path / "data" / f"s{number}", 14)
    for epoch, shift in enumerate((12, 11, 4, 9, 8), 1):
        write_rows(tmp_path / f"ckpt/epoch{epoch}.txt", [shift])
    source = SOURCE.replace("shift=9.0", "snapshot").replace("(shift", "(float(open(snapshot).read())")
    arguments = ["--dataset", "data", "--tracker", write_tracker(tmp_path / "t.py", source), "--no-report"]
    done = vot_run("tune", *arguments, "--search", "snapshot=ckpt/*.txt", "--held-out", "s0", cwd=tmp_path)
    assert "Best of 5 trials on 16 sequences: snapshot=ckpt/epoch3.txt" in done.stdout
    outcomes = re.findall(r"Trial \d of 5 \(.*\): (dropped after \d+|EAO)", done.stderr)
    dropped = ["dropped after 5"] * 2  # an interval needs five videos
    assert outcomes == [*dropped, "EAO", *dropped]
    assert "4 of the trials were dropped" in done.stderr
    assert len(trajectories(tmp_path / "results/data/tune-T/trials")) == 16 + 4 * 5


class Shifted:
    """It is `shift` pixels off, and crashes on a frame numbered 20 if that is below `fragile`."""

    deterministic = True

    def __init__(self, shift=9.0, fragile=0, log=None):
        self.shift, self.fragile, self.log = shift, fragile, log

    def init(self, image, box):
        self.box, self.frame = box, 0

    def update(self, image):
        self.frame += 1
        assert self.frame < 20 or self.shift >= self.fragile
        if self.log and self.frame == 12:  # a later stage's replay ends before this
            with open(self.log, "a") as file:
                print(self.shift, file=file)
        return self.box._replace(x=self.box.x + self.shift)


@pytest.fixture
def search(tmp_path):
    def run(shifts, lengths=(14, 14, 14, 14, 14, 24), params=None, **options):
        for number, length in enumerate((20, *lengths) if not (tmp_path / "data").exists() else ()):
            write_sequence(tmp_path / "data" / f"s{number}", length)
        options = {"held_out": "s0", "results": tmp_path / "out", "report": False, "workers": 0} | options
        tracker = {"mine": {"use": Shifted, "params": params or {}}}
        return vot_toolkit.tune(tmp_path / "data", tracker, search={"shift": shifts}, **options)

    return run


def test_dropping_changes_neither_the_trials_nor_the_winner_and_saves_half_the_frames(search):
    pruned, full = (search("0.0:10", prune=prune) for prune in (True, False))
    assert [one.parameters for one in pruned.trials] == [one.parameters for one in full.trials]
    assert pruned.best == full.best and full.best.parameters["shift"] < 10 / 16
    assert sum(one.frames for one in pruned.trials) <= sum(one.frames for one in full.trials) / 2
    for trial, whole in zip(pruned.trials, full.trials):
        assert whole.score and trial.score == (None if trial.dropped else whole.score)


def test_trials_that_crash_late_put_no_other_out(search):
    found = search([1, 2, 3, 4, 5, 6], (12, 12, 12, 12, 12, 40), {"fragile": 6}, measure="accuracy")
    assert found.best.parameters == {"shift": 6} and not any(trial.dropped for trial in found.trials)


def test_no_trial_is_judged_on_videos_that_are_too_short_for_the_measure(search):
    found = search([6, 5, 4, 3, 2, 1], (3, 3, 20, 20, 20, 20, 21))
    assert found.best.parameters == {"shift": 1} and not found.comparison.problems


def test_a_forced_search_redoes_each_run_once(tmp_path, search):
    for runs in (6, 7):  # the second search also replays one stored run
        (tmp_path / "log").write_text("")
        search([1, 2], params={"log": str(tmp_path / "log")}, force=True)
        assert (tmp_path / "log").read_text().split().count("2") == runs
