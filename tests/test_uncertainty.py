"""Intervals and verdicts. benchmarks/intervals.py has the simulation, and runs it at length."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from support import BOX, write_rows, write_run, write_sequence

from vot_toolkit import score


@pytest.mark.parametrize("world", ["reset, short videos", "reset, up to 8 targets"])
def test_intervals_cover_the_truth_and_equal_trackers_are_rarely_called_different(world):
    """A share of 600 trials is uncertain by 0.9 points, so the bounds are 2 points wider than the aims."""
    simulation = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/intervals.py"))
    population = simulation["Population"](simulation["WORLDS"][world], videos=300)
    many, few = (np.array(list(population.trials(600, videos).values())) for videos in (60, 6))
    assert many[:, :2] == pytest.approx(0.95, abs=0.03)
    assert many[:, :2].mean() == pytest.approx(0.95, abs=0.012)
    assert max(many[:, 2].mean(), few[:, 2].mean()) < 0.06


def write_one_pass(root, overlaps, **tags):
    """`overlaps` has each tracker's overlap on each video, and `tags` the numbers of each one's videos."""
    for name, own in overlaps.items():
        for video, overlap in enumerate(own):
            write_rows(root / f"r/{name}/s{video}.txt", [BOX, *[(20, 20, 20 * overlap, 20)] * 3])
    for video in range(len(own)):
        flags = {tag: [0, 1, 1, 0] for tag, videos in tags.items() if video in videos}
        write_sequence(root / f"data/s{video}", 4, frames=False, **flags)
    return score(root / "data", root / "r")


def test_a_baseline_is_corrected_for_its_own_comparisons_only(tmp_path):
    """The gain is 3.5 standard errors: enough among 11 comparisons, but not among all 66 pairs."""
    noise = 0.05 * np.tile([1, -1], 20)
    overlaps = {"base": np.full(40, 0.5), "new": 0.5 + 3.5 * 0.05 / np.sqrt(39) + noise}
    overlaps |= {f"other{k}": 0.5 + 4 * np.random.default_rng(k).permutation(noise) for k in range(10)}
    scored = write_one_pass(tmp_path, overlaps)
    among_all = scored.difference("new", "base", "average_overlap")
    (own,) = (d for d in scored.against("base") if (d.tracker, d.measure) == ("new", "average_overlap"))
    assert own.error == pytest.approx(0.75 * 0.05 / np.sqrt(39))
    assert (own.verdict, among_all.verdict) == ("better", "not distinguishable")
    assert own.detectable < own.difference < among_all.detectable
    assert own.detectable / own.error == pytest.approx(3.195, abs=0.01)  # Student's t, for 20 and 0.05 / 11
    assert own.interval == among_all.interval


def test_an_attribute_has_verdicts_only_with_enough_videos(tmp_path):
    good = np.linspace(0.8, 0.9, 12)
    overlaps = {"a": good, "b": np.where(np.arange(12) < 8, 0.3, good[::-1])}
    scored = write_one_pass(tmp_path, overlaps, dark=range(8), rare=range(8, 12))
    assert scored.attributes == {"dark": (8, 16, True), "rare": (4, 8, False)}
    dark = scored.difference("b", "a", "average_overlap", attribute="dark")
    assert (dark.difference, dark.verdict) == (pytest.approx(0.3 - good[:8].mean()), "worse")
    assert scored.difference("b", "a", attribute="rare") is None
    assert scored["b"].attribute_curves["dark"]["success"].y[[5, 7]].tolist() == [1, 0]


def test_the_targets_of_one_video_count_as_one(tmp_path):
    for video in range(4):
        folder = write_sequence(tmp_path / f"data/v{video}", 12, frames=False)
        (folder / "groundtruth.txt").unlink()
        for target in range(8):
            write_rows(folder / f"groundtruth_{target}.txt", [BOX] * 12)
            for name, width in (("a", 20), ("b", 10 + video)):
                write_rows(tmp_path / f"r/{name}/v{video}_{target}.txt", [BOX, *[(20, 20, width, 20)] * 11])
    scored = score(tmp_path / "data", tmp_path / "r")
    assert (len(scored.dataset), scored.videos, scored.differences, scored["a"].intervals) == (32, 4, [], {})
    assert any("Too few videos" in note for note in scored.notes)


def test_no_failures_leave_room_for_some(tmp_path):
    for video in range(10):
        write_sequence(tmp_path / f"data/s{video}", 20, frames=False)
        for name in "ab":
            write_run(tmp_path / "r", name, f"s{video}", [1, *[BOX] * 19])
    scored, unseen = score(tmp_path / "data", tmp_path / "r"), -np.log(0.025)
    intervals = scored["a"].intervals
    assert intervals["failures"] == pytest.approx((0, unseen))
    assert intervals["failures_per_100"] == pytest.approx((0, unseen / 2))
    assert intervals["reliability"] == pytest.approx((np.exp(-30 * unseen / 200), 1))
    assert intervals["accuracy"] == pytest.approx((0.025 ** (1 / 10), 1))
    assert scored.difference("a", "b", "failures_per_100").interval == pytest.approx(
        (-unseen / 2, unseen / 2)
    )


def test_a_clear_difference_is_called_and_few_sequences_are_not(tmp_path):
    for i in range(8):
        write_sequence(tmp_path / f"data/s{i}", 30 + i, frames=False)
        for tracker, width in (("wide", 18 + i % 2), ("twin", 19 - i % 2), ("narrow", 8 + i % 3)):
            write_run(tmp_path / "r", tracker, f"s{i}", [1] + [(20, 20, width, 20)] * (29 + i))
    scored = score(tmp_path / "data", tmp_path / "r")
    pairs = [("wide", "narrow"), ("narrow", "twin"), ("wide", "twin")]
    assert [scored.difference(*pair).verdict for pair in pairs] == ["better", "worse", "not distinguishable"]
    low, high = scored["narrow"].intervals["accuracy"]
    assert 0.4 <= low < scored["narrow"]["accuracy"] < high <= 0.5
    few = score(tmp_path / "data", tmp_path / "r", sequences="s0,s1,s2")
    assert not few.differences and not few["wide"].intervals
    assert any("Too few sequences" in note for note in few.notes)
