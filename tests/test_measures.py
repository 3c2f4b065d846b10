"""Every headline measure of every protocol and convention, on runs small enough to be worked by hand."""

import json
from statistics import fmean

import numpy as np
import pytest
from support import BOX, write_rows, write_run, write_sequence

from vot_toolkit import score
from vot_toolkit.analysis import CONVENTIONS, ranked_measures
from vot_toolkit.analysis.measure import Measure, per
from vot_toolkit.analysis.scores import scorer_of
from vot_toolkit.datasets import PRESETS

HALF = (20, 20, 10, 20)
FAR = (60, 20, 20, 20)
EMPTY = (0, 0, 0, 0)
UNKNOWN = ("nan",) * 4


def mask(x, y, w, h):
    return f"m{x},{y},{w},{h},0,{w * h}"


def assert_scores(root, protocol, convention, expected, **options):
    """The expected scores must include every headline measure."""
    scored = score(
        next(root.glob("data*")), root / "results", protocol=protocol, convention=convention, **options
    )
    assert (scored.protocol, scored.problems) == (protocol, [])
    assert {
        m.key for m in ranked_measures(protocol, CONVENTIONS[convention]) if m.headline
    } <= expected.keys()
    assert {key: scored["t"][key] for key in expected} == pytest.approx(expected, abs=1e-7)
    return scored


def conventions_of(protocol):
    """A new convention fails the protocol's test until its figures are added there."""
    return pytest.mark.parametrize(
        "convention", [n for n, c in CONVENTIONS.items() if protocol in c.protocols]
    )


@conventions_of("reset")
def test_reset(tmp_path, convention):
    """Two sequences of 20 frames have the EAO interval 10 to 20. The failure comes too late for a restart."""
    for name, rows in (("a", [1, *[HALF] * 19]), ("b", [1, *[BOX] * 14, 2, 0, 0, 0, 0])):
        write_sequence(tmp_path / "data" / name, 20, frames=False)
        write_run(tmp_path / "results", "t", name, rows)
    half, accuracy, weight, lengths = {
        "pysot": (11 / 21, (10 * 11 / 21 + 5) / 15, 20 / 21, range(10, 21)),
        "vot-matlab-2018": (11 / 21, (10 * 11 / 21 + 5) / 15, 1, range(10, 21)),
        "vot-matlab-2019": (0.5, 10 / 15, 1, range(10, 21)),
        "vot-python": (0.5, (0.5 + 1) / 2, 1, range(11, 21)),
        "exact": (0.5, 10 / 15, 1, range(10, 21)),
    }[convention]
    eao = fmean((half + weight * min(1, 14 / (n - 1))) / (1 + weight) for n in lengths)
    expected = {"eao": eao, "accuracy": accuracy, "failures_per_100": 2.5, "failures": 1}
    assert_scores(tmp_path, "reset", convention, expected | {"reliability": np.exp(-30 / 40)})


def test_the_official_python_toolkit_weighs_reset_runs_by_length(tmp_path):
    for name, rows in (("a", [1, *[HALF] * 59]), ("b", [1, *[BOX] * 14, 2, 0, 0, 0, 0])):
        write_sequence(tmp_path / "data" / name, len(rows), frames=False)
        write_run(tmp_path / "results", "t", name, rows)
    scores = score(tmp_path / "data", tmp_path / "results", convention="vot-python")["t"]
    found = scores["accuracy"], scores["weighted_failures"], scores["reliability"]
    assert found == pytest.approx(((0.5 * 60 + 20) / 80, 20 / 80, np.exp(-30 * 0.25 / 40)))


@conventions_of("anchors")
def test_anchors(tmp_path, convention):
    """The run from the last frame fails after 10 of its 30 frames. The EAO interval is 15 to 30."""
    write_rows(write_sequence(tmp_path / "data/s", 30, frames=False) / "anchor.value", [1, *[0] * 28, -1])
    write_run(tmp_path / "results", "t", "s", [1, *[HALF] * 29], "00000000")
    write_run(tmp_path / "results", "t", "s", [1, *[BOX] * 9, *[FAR] * 20], "00000029")
    held, offered, first = {"vot-python": (40, 60, 16), "exact": (38, 58, 15)}[convention]
    expected = {
        "eao": fmean((0.5 + 9 / (n - 1)) / 2 for n in range(first, 31)),
        "accuracy": (29 * 0.5 + 9) / held,
        "tracked_share": held / offered,
    }
    scored = assert_scores(tmp_path, "anchors", convention, expected)
    assert [run.failures.tolist() for run in scored["t"].runs["s"]] == [[], [19]]


@conventions_of("long-term")
def test_long_term(tmp_path, convention):
    """The best threshold, 0.8, takes two whole overlaps, three halves and one frame without a target."""
    write_sequence(tmp_path / "data/s", [*[BOX] * 8, UNKNOWN, UNKNOWN], frames=False)
    rows = [1, BOX, BOX, HALF, HALF, HALF, FAR, FAR, BOX, BOX]
    run = write_run(tmp_path / "results", "t", "s", rows, experiment="longterm")
    write_rows(run.with_name("s_001_confidence.value"), ["", 0.9, 0.9, 0.8, 0.8, 0.8, 0.2, 0.2, 0.85, 0.1])
    targets = {"vot-python": 8, "exact": 7}[convention]
    expected = {"f_score": 7 / (6 + targets), "tracking_precision": 3.5 / 6, "tracking_recall": 3.5 / targets}
    assert_scores(tmp_path, "long-term", convention, expected)


ONE_PASS_FRAMES = [  # the truth, its absent flag, and the answer
    (BOX, 0, HALF),  # a first answer that is not the truth
    (BOX, 0, BOX),
    (BOX, 0, EMPTY),  # a lost frame
    (BOX, 0, HALF),  # an overlap and a distance that fall on thresholds
    ((0, 20, 20, 20), 0, (0, 20, 20, 20)),  # a truth at the edge
    (BOX, 1, BOX),
    (EMPTY, 0, BOX),
    (BOX, 0, FAR),
]
ONE_PASS_KEYS = ("success_auc", "precision", "normalized_precision", "average_overlap")


def of_both(first, second=(36 / 42, 1, 1, (1 + 7 / 9) / 2)):
    return [(a + b) / 2 for a, b in zip(first, second)]


ONE_PASS = {  # an overlap of 1 passes 20 of the 21 thresholds, and one of 0.5 passes 10
    "exact": of_both((60 / 126, 4 / 6, 2 / 6, 3 / 6)),
    "pysot": of_both((40 / 168, 5 / 8, 3 / 8, 2 / 8)),
    "otb-matlab": of_both((70 / 168, 6 / 8, 5 / 8, 3.5 / 8)),
    "ostrack": of_both((90 / 168, 5 / 8, 6 / 8, 4.5 / 6)),
    "pytracking": of_both((70 / 168, 4 / 8, 6 / 8, 3.5 / 5)),
    "rgbt": of_both((80 / 168, 5 / 8, 3 / 8, 4 / 8), (37 / 42, 1, 1, (1 + 9 / 11) / 2)),
    "trackingnet": of_both(
        (92 / 160, 110 / 160, 90.5 / 160, 4.5 / 8), (36.5 / 40, 39.5 / 40, 36.5 / 40, (1 + 9 / 11) / 2)
    ),
    "got10k": (86 / 168, 5 / 8, 4 / 8, (3.5 + 7 / 9) / 8),
    "gtot-matlab": (283.5 / 500, 5 / 10, 5 / 10, (5 + 17 / 23) / 10),
    "vot-python": (117 / 210, 7 / 10, 5 / 10, (5 + 9 / 11) / 10),
}


@pytest.fixture
def one_pass(tmp_path):
    """The second sequence has an answer that lies half a pixel between whole numbers."""
    document = {}
    for name, frames in (("a", ONE_PASS_FRAMES), ("b", [(BOX, 0, BOX), (BOX, 0, (22.5, 20, 20, 20))])):
        truth, flags, answers = zip(*frames)
        shown = [1 - flag for flag in flags]  # pysot's `absent` is 1 where the target is there
        document[name] = {"gt_rect": truth, "absent": shown, "width": 100, "height": 80}
        write_rows(tmp_path / f"results/t/{name}.txt", answers)
    (tmp_path / "data.json").write_text(json.dumps(document))
    return tmp_path


@conventions_of("one-pass")
def test_one_pass(one_pass, convention):
    assert_scores(one_pass, "one-pass", convention, dict(zip(ONE_PASS_KEYS, ONE_PASS[convention])))


@pytest.mark.parametrize(
    "convention, preset, figures",
    [
        ("ostrack", "lasot", of_both((90 / 168, 5 / 8, 5 / 8, 4.5 / 6))),
        ("ostrack", "tnl2k", of_both((110 / 168, 6 / 8, 6 / 8, 5.5 / 7))),
        ("pytracking", "uav123", of_both((70 / 168, 7 / 8, 6 / 8, 3.5 / 5))),
        ("pysot", "uavdt", of_both((60 / 168, 5 / 8, 3 / 8, 3 / 8))),
        ("rgbt", "lasher", of_both((90 / 168, 7 / 8, 6 / 8, 4.5 / 8), (37 / 42, 1, 1, (1 + 9 / 11) / 2))),
    ],
)
def test_a_toolkits_exception_for_a_benchmark(one_pass, convention, preset, figures):
    assert_scores(one_pass, "one-pass", convention, dict(zip(ONE_PASS_KEYS, figures)), preset=preset)


def test_every_exception_names_a_benchmark():
    assert {name for convention in CONVENTIONS.values() for name in convention.exceptions} <= PRESETS.keys()


@pytest.mark.parametrize("convention, passed", [("ostrack", 0.99), ("trackingnet", 0.99), ("rgbt", 1)])
def test_the_frame_that_a_short_file_lacks(tmp_path, convention, passed):
    write_rows(tmp_path / "data/s.txt", [BOX] * 100)
    write_rows(tmp_path / "results/t/s.txt", [BOX] * 99)
    scored = score(tmp_path / "data", tmp_path / "results", convention=convention)
    assert (scored["t"]["precision"], scored["t"]["success_50"]) == pytest.approx((passed, passed))


def test_matlab_toolkits_drop_a_sequence_whose_curve_is_zero(tmp_path):
    for name, truth, answer in (("a", [(0, 20, 20, 20), BOX], FAR), ("b", [BOX, BOX], BOX)):
        write_rows(tmp_path / f"data/{name}.txt", truth)
        write_rows(tmp_path / f"results/t/{name}.txt", [truth[0], answer])
    scores = score(tmp_path / "data", tmp_path / "results", convention="otb-matlab")["t"]
    assert (scores["success_auc"], scores["precision"]) == pytest.approx((20 / 21, 0.75))


@pytest.mark.parametrize("preset, short, long", [("vot2018", 0.5, 1), ("vot2020", 14 / 19, 25 / 34)])
def test_the_official_unsupervised_overlap_is_weighted_and_has_a_burn_in(tmp_path, preset, short, long):
    """The five frames with the marker 0 do not count."""
    runs = {"a": [1, *[BOX] * 9, *[HALF] * 10], "b": [1, *[FAR] * 9, *[BOX] * 25, *[0] * 5]}
    for name, rows in runs.items():
        write_sequence(tmp_path / "data" / name, len(rows), frames=False)
        write_run(tmp_path / "results", "t", name, rows, experiment="unsupervised")
    scored = score(
        tmp_path / "data", tmp_path / "results", protocol="one-pass", preset=preset, convention="vot-python"
    )
    assert scored.measures[0].key == "average_overlap"
    assert scored["t"]["average_overlap"] == pytest.approx((20 * short + 40 * long) / 60)


@pytest.mark.parametrize("convention", ["exact", "pysot", "pytracking", "got10k"])
def test_masks_on_a_benchmark_of_boxes_are_scored_by_their_bounding_boxes(tmp_path, convention):
    write_sequence(tmp_path / "data/s", 3, frames=False)
    write_rows(tmp_path / "results/t/s.txt", [BOX, *["m20,20,20,20,0,20,360,20"] * 2])
    scored = score(tmp_path / "data", tmp_path / "results", convention=convention)
    assert scored["t"]["average_overlap"] == 1
    assert "t: Its masks are scored by their bounding boxes." in scored.notes


def test_a_one_pass_run_fails_where_a_long_stretch_without_the_target_begins(tmp_path):
    write_rows(tmp_path / "data/s.txt", [*[BOX] * 25, EMPTY, *[BOX] * 24])
    write_rows(tmp_path / "results/t/s.txt", [BOX, *[FAR] * 9, *[BOX] * 10, *[FAR] * 11, BOX, *[FAR] * 18])
    (run,) = score(tmp_path / "data", tmp_path / "results")["t"].runs["s"]
    assert run.failures.tolist() == [20, 32]


@conventions_of("vots")
def test_vots(tmp_path, convention):
    """The video `pair` weighs as much as `solo`. Only its first target is absent for long enough for ADQ."""
    square, half, far, gone = mask(*BOX), mask(*HALF), mask(*FAR), "m0,0,0,0,0"
    frames = [(square, 1), (square, square), (square, half), (square, far), (square, 0), (square, gone)]
    frames += [(square, half), (0, far), *[(gone, gone)] * 9, *[(gone, far)] * 3]
    video = write_sequence(tmp_path / "data/pair", [truth for truth, _ in frames], frames=False)
    (video / "groundtruth.txt").rename(video / "groundtruth_a.txt")
    write_rows(video / "groundtruth_b.txt", [square] * 20)
    write_rows(video / "groundtruth__ignore.txt", [*[gone] * 6, mask(30, 20, 5, 20), *[gone] * 13])
    write_rows(tmp_path / "results/t/baseline/pair/pair_a_001.txt", [answer for _, answer in frames])
    write_rows(tmp_path / "results/t/baseline/pair/pair_b_001.txt", [1, *[square] * 19])
    write_sequence(tmp_path / "data/solo", [square] * 4, frames=False)
    write_run(tmp_path / "results", "t", "solo", [1, half, half, far])
    start = {"vot-python": 1, "exact": 0}[convention]
    overlap = 1 + 0.5 + 2 / 3  # ignoring a quarter of the square turns a half into two thirds
    by_target = {
        "quality": ((overlap + 9) / (18 + start), 19 / (19 + start), 1 / (3 + start)),
        "accuracy": (overlap / (3 + start), 19 / (19 + start), 1 / (2 + start)),
        "robustness": (3 / (6 + start), 19 / (19 + start), 2 / (3 + start)),
        "nre": ((2 + start) / (6 + start), start / 20, start / 4),
        "dre": (1 / (6 + start), 0, 1 / (3 + start)),
    }
    expected = {key: ((a + b) / 2 + solo) / 2 for key, (a, b, solo) in by_target.items()}
    scored = assert_scores(tmp_path, "vots", convention, expected | {"adq": 9 / 12})
    perfect = (10 / (18 + start) + 19 / (19 + start)) / 4
    assert scored["t"].curves["quality"].y[-1] == pytest.approx(perfect)


@pytest.mark.parametrize("convention, robustness, nre", [("vot-python", 1 / 3, 2 / 3), ("exact", 1, 0)])
def test_the_official_toolkit_loses_a_mask_that_is_one_pixel_wide(tmp_path, convention, robustness, nre):
    write_sequence(tmp_path / "data/s", [mask(*BOX)] * 3, frames=False)
    write_run(tmp_path / "results", "t", "s", [1, mask(25, 20, 1, 20), mask(20, 25, 20, 1)])
    scores = score(tmp_path / "data", tmp_path / "results", protocol="vots", convention=convention)["t"]
    assert (scores["robustness"], scores["nre"]) == pytest.approx((robustness, nre))


@conventions_of("davis")
def test_davis(tmp_path, convention):
    """Moved by 4 pixels, the square keeps 42 of its 80 boundary pixels within the 2 that are allowed."""
    square, moved, gone = mask(*BOX), mask(24, 20, 20, 20), "m0,0,0,0,0"
    write_sequence(tmp_path / "data/s", [square, square, gone, square, square, square, square], frames=False)
    rows = [1, square, gone, moved, moved, gone, mask(*FAR)]
    write_run(tmp_path / "results", "t", "s", rows, experiment="semi-supervised")
    j, f = 16 / 24, 42 / 80
    expected = {"j_mean": (2 + 2 * j) / 5, "f_mean": (2 + 2 * f) / 5, "j_and_f": (2 + j + f) / 5}
    expected |= {"j_recall": 0.8, "f_recall": 0.8, "j_decay": 1 - j / 2, "f_decay": 1 - f / 2}
    assert_scores(tmp_path, "davis", convention, expected)


@pytest.mark.parametrize("convention, j, note", [("davis", 1, True), ("exact", 0.75, False)])
def test_davis_scores_only_the_objects_of_the_first_frame(tmp_path, convention, j, note):
    square, gone = mask(*BOX), "m0,0,0,0,0"
    video = write_sequence(tmp_path / "data/v", [square] * 5, frames=False)
    (video / "groundtruth.txt").rename(video / "groundtruth_1.txt")
    write_rows(video / "groundtruth_2.txt", [gone, gone, square, square, square])
    write_rows(tmp_path / "results/t/semi-supervised/v/v_1_001.txt", [1, *[square] * 4])
    write_rows(tmp_path / "results/t/semi-supervised/v/v_2_001.txt", [0, 0, 1, mask(*HALF), square])
    scored = score(tmp_path / "data", tmp_path / "results", protocol="davis", convention=convention)
    assert (scored["t"]["j_mean"], any("not scored: v_2" in one for one in scored.notes)) == (j, note)


def test_a_measure_that_reads_a_sum_which_nothing_gives_is_an_error(one_pass, monkeypatch):
    scorer = scorer_of("one-pass")
    mistyped = Measure("new", "New", True, per("overlpa", "overlap_weight"))
    monkeypatch.setattr(scorer, "measures", [*scorer.measures, mistyped])
    with pytest.raises(KeyError, match="overlpa"):
        score(one_pass / "data.json", one_pass / "results")
