"""Scripted trackers through the real runner, against hand-worked results."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from support import BOX, write_rows, write_sequence

from vot_toolkit import evaluate, load_dataset
from vot_toolkit.plugins import Traits
from vot_toolkit.tracking import Loop, Session, Settings

HALF = (20, 20, 10, 20)
ABSENT = (0, 0, 0, 0)


class Scripted:
    """Answers `box`, but misses on the frames in `lost`."""

    def __init__(self, lost=(), box=BOX):
        self.lost, self.box = lost, box

    def init(self, image, box):
        pass

    def update(self, image):
        return (70, 50, 9, 9) if image[0, 0, 0] in self.lost else self.box


def run(tmp_path, truth, use=Scripted, params=None, **options):
    if truth:
        write_sequence(tmp_path / "data/s", truth)
    trackers = {"t": {"use": use, "params": params}}
    return evaluate(
        tmp_path / "data", trackers, results=tmp_path / "results", report=False, workers=0, **options
    )


def markers(tmp_path, name="baseline/s/s_001.txt"):
    """The result file, with a dot for each region."""
    return "".join(
        line if len(line) == 1 else "." for line in (tmp_path / "results/t" / name).read_text().split()
    )


def test_a_failure_is_marked_and_the_tracker_restarts_five_frames_later(tmp_path):
    scores = run(tmp_path, 20, params={"lost": [3, 4, 5, 12]})["t"]
    assert markers(tmp_path) == "1..200001...200001.."
    assert (scores["failures"], scores["failures_per_100"]) == (2, 10)
    assert scores["reliability"] == pytest.approx(np.exp(-3))
    assert scores["accuracy"] is None  # no frame lies beyond a burn-in


def test_the_ten_frames_from_each_start_stay_out_of_accuracy(tmp_path):
    truth = [HALF] * 10 + [BOX] * 2 + [HALF] * 16 + [BOX]
    # Frames 10 and 11 count, 12 fails, 17 restarts, and 27 and 28 count.
    assert run(tmp_path, truth, params={"lost": [12]})["t"]["accuracy"] == pytest.approx(
        (1 + 1 + 0.5 + 1) / 4
    )


@pytest.mark.parametrize("frame, expected", [(9, "1........2"), (5, "1....20000"), (4, "1...200001")])
def test_a_failure_in_the_last_frames_counts(tmp_path, frame, expected):
    scores = run(tmp_path, 10, params={"lost": [frame]})["t"]
    assert markers(tmp_path) == expected
    assert scores["failures"] == 1
    assert scores.curves["eao"].y[-1] == pytest.approx((frame - 1) / 10)  # n = 11: zeros go on past the end


def test_absent_frames_are_neither_failures_nor_starts(tmp_path):
    truth = [ABSENT, BOX, BOX, ("nan",) * 4, BOX, BOX, *[ABSENT] * 6, BOX, BOX]
    assert run(tmp_path, truth, params={"lost": [3, 5]})["t"]["failures"] == 1
    assert markers(tmp_path) == "01...20000001."


def test_echoing_the_truth_is_perfect_despite_absent_frames(tmp_path):
    scores = run(tmp_path, [BOX] * 15 + [ABSENT] * 5 + [BOX] * 20)["t"]
    assert (scores["eao"], scores["accuracy"], scores["failures"]) == (1, 1, 0)


def test_the_eao_curve(tmp_path):
    scored = run(tmp_path, 12, params={"lost": [3], "box": HALF})
    # Fragments: (start, ½, ½, failure, 0, 0, …) and the unfinished (start, ½, ½, ½).
    expected = [0.5, 0.5, (1 / 3 + 0.5) / 2, *(1 / (n - 1) for n in range(5, 14))]
    lengths, curve = scored["t"].curves["eao"]
    assert list(lengths) == list(range(2, 14))
    assert curve == pytest.approx(expected)
    assert scored.eao_interval == (6, 12)
    assert scored["t"]["eao"] == pytest.approx(np.mean(expected[4:11]))


def test_one_pass_never_restarts(tmp_path):
    scores = run(tmp_path, 4, params={"lost": [1]}, protocol="one-pass")["t"]
    assert markers(tmp_path, "unsupervised/s/s_001.txt") == "1..."
    assert (scores["average_overlap"], scores["precision"]) == (0.75, 0.75)


class Echo:
    def __init__(self, start_region="box"):
        self.start_region = start_region

    def init(self, image, region):
        self.region = region

    def update(self, image):
        return self.region


DIAMOND = (30, 10, 50, 30, 30, 50, 10, 30)


@pytest.mark.parametrize("scale, side", [(True, 800**0.5), (False, 40)])
def test_a_rotated_region_starts_a_box_of_the_same_area(tmp_path, scale, side):
    box = run(tmp_path, [DIAMOND] * 2, Echo, scale_start_box=scale)["t"].runs["s"][0].regions()[1]
    assert box == pytest.approx((30 - side / 2, 30 - side / 2, side, side))


@pytest.mark.parametrize("truth", [BOX, DIAMOND, "m10,10,20,20,0,400"])
@pytest.mark.parametrize("kind", ["polygon", "mask", "any"])
def test_a_tracker_can_start_from_and_answer_with_any_region(tmp_path, truth, kind):
    assert run(tmp_path, [truth] * 12, Echo, {"start_region": kind})["t"]["accuracy"] > 0.9


class Curious:
    def __init__(self, uses_ground_truth):
        self.uses_ground_truth = uses_ground_truth

    def init(self, image, box):
        pass

    def update(self, image, frame):
        assert (frame.path.name, frame.sequence) == (f"{image[0, 0, 0] + 1:08d}.png", "s")
        return frame.truth, frame.index


@pytest.mark.parametrize("declared", [True, False])
def test_only_a_tracker_that_declares_it_sees_the_truth(tmp_path, declared):
    scored = run(tmp_path, 3, Curious, {"uses_ground_truth": declared})
    assert markers(tmp_path) == ("1.." if declared else "120")
    assert any("uses the ground truth" in note for note in scored.notes) == declared
    assert scored["t"].not_found == (not declared)


def test_anchors_run_towards_the_longer_side(tmp_path):
    scores = run(tmp_path, 120, params={"lost": list(range(60, 70))}, protocol="anchors")["t"]
    assert [len(markers(tmp_path, f"baseline/s/s_{frame:08d}.txt")) for frame in (0, 50, 100)] == [
        120,
        70,
        101,
    ]
    assert [list(one.failures) for one in scores.runs["s"]] == [[60], [60], [69]]
    assert scores["tracked_share"] == pytest.approx((59 + 9 + 30) / (119 + 69 + 100))
    assert scores["accuracy"] == 1


def test_stated_anchors_and_nine_lost_frames(tmp_path):
    write_rows(write_sequence(tmp_path / "data/s", 30) / "anchor.value", [0, 1] + [0] * 20 + [-1])
    scores = run(tmp_path, None, params={"lost": list(range(5, 14))}, protocol="anchors")["t"]
    assert [one.file.number for one in scores.runs["s"]] == [1, 22]
    assert (scores["tracked_share"], scores["accuracy"]) == (1, pytest.approx((19 + 13) / (28 + 22)))


class Doubtful(Scripted):
    def update(self, image):
        return HALF, 0.1 if image[0, 0, 0] in self.lost else 0.9


@pytest.mark.parametrize("doubts, precision", [([5, 6, 7, 8], 0.5), ([], 0.25)])
def test_long_term_rewards_knowing_that_the_target_is_gone(tmp_path, doubts, precision):
    scored = run(
        tmp_path,
        [BOX] * 5 + [ABSENT] * 4,
        Doubtful,
        {"lost": doubts},
        protocol="long-term",
        convention="exact",
    )
    assert (scored["t"]["tracking_precision"], scored["t"]["tracking_recall"]) == (precision, 0.5)
    assert scored["t"]["f_score"] == pytest.approx(precision / (precision + 0.5))


class Clocked:
    """An instance that takes the same time for every call, and answers a box whose x is 20 + frame / 1000."""

    traits = Traits()

    def __init__(self, seconds):
        self.seconds = seconds

    def call(self, places, frame, arriving, fresh):
        return {"1": (20 + frame.index / 1000, 20, 20, 20)}, self.seconds


def in_real_time(tmp_path, frames, seconds, **settings):
    sequence = load_dataset(write_sequence(tmp_path / "s", frames, frames=False))[0]
    sequence = replace(sequence, channels={"color": SimpleNamespace(path=lambda index: None)})
    images = SimpleNamespace(order=list(range(frames)), ready=lambda position: [{}])
    loop = Loop(Settings(**settings), Session(Clocked(seconds), sequence, images))
    loop.advance(frames)
    return loop.tracks[0].run()


@pytest.mark.parametrize("protocol", ["reset", "one-pass"])
@pytest.mark.parametrize("seconds, missed", [(0.05, 0), (0.075, 32), (0.2, 72)])
def test_in_real_time_lateness_adds_up_after_three_free_calls(tmp_path, protocol, seconds, missed):
    done = in_real_time(tmp_path, 99, seconds, name=protocol, realtime=20)
    assert (done.seconds == 0).sum() == missed
    assert done.regions.present[1:].all()  # the last answer stands for a missed frame


@pytest.mark.parametrize("seconds, share", [(0.06, 0), (0.09, 0.499), (0.12, 0.665)])
def test_real_time_misses_the_frames_that_vot_toolkit_does(tmp_path, seconds, share):
    done = in_real_time(tmp_path, 1500, seconds, realtime=30, realtime_rule="python")
    assert (done.seconds == 0).mean() == pytest.approx(share, abs=6e-4)


def test_under_matlabs_rule_an_answer_counts_for_the_frame_at_which_it_arrives(tmp_path):
    done = in_real_time(tmp_path, 12, 0.12, realtime=20, realtime_rule="matlab")
    # After the free calls the clock stands at 3 frames, and then at 5.4, 7.8, 10.2 and 12.6.
    assert np.flatnonzero(done.seconds).tolist() == [0, 1, 2, 3, 5, 8, 10]
    assert np.rint(1000 * (done.regions.boxes[1:, 0] - 20)).tolist() == [1, 2, 2, 3, 3, 3, 5, 5, 8, 8, 8]


class Slow(Scripted):
    def update(self, image):
        import time

        time.sleep(0.075)
        return BOX


def test_missed_frames_are_reported_and_protocols_can_be_listed(tmp_path):
    plain, live = run(tmp_path, 21, Slow, protocol=["one-pass", "realtime"])
    assert (plain.protocol, plain.realtime, live.protocol, live.realtime) == (
        "one-pass",
        False,
        "reset",
        True,
    )
    assert live["t"]["missed_share"] >= 0.25  # more on a busy machine
    assert any("missed them" in note for note in live.notes)
