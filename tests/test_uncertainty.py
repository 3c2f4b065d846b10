"""Seeded simulations of the intervals and verdicts, on sequences as uneven as real ones."""

import numpy as np
import pytest
from support import write_run, write_sequence

from vot_toolkit import score
from vot_toolkit.analysis import uncertainty
from vot_toolkit.analysis.conventions import CONVENTIONS
from vot_toolkit.analysis.scores import MEASURES, compute_all
from vot_toolkit.analysis.tallies import Scene, tally_reset
from vot_toolkit.datasets import Sequence
from vot_toolkit.regions import Kind, Trajectory
from vot_toolkit.results import Run

HEADLINES = [measure for measure in MEASURES["reset"] if measure.headline]
POPULATION = 1500


def simulated_run(rng, length, hazard, quality):
    widths = 20 * np.clip(quality + rng.normal(0, 0.1, length), 0.05, 1)
    run, frame = Trajectory.from_boxes(np.stack(np.broadcast_arrays(20.0, 20.0, widths, 20.0), axis=1)), 0
    while frame < length:
        run.kinds[frame] = Kind.START
        frame += rng.geometric(hazard)
        run.kinds[frame : frame + 5] = Kind.SKIPPED
        run.kinds[frame : frame + 1] = Kind.FAILURE
        frame += 5
    return run


@pytest.fixture(scope="module")
def twins():
    """The sums of two equally good trackers on each sequence of a population."""
    rng, tallies = np.random.default_rng(1), ([], [])
    for _ in range(POPULATION):
        length = int(np.clip(rng.lognormal(4.2, 0.6), 15, 400))
        truth = Trajectory.from_boxes(np.full((length, 4), 20.0))
        scene = Scene(Sequence.single("s", truth, stated_size=(99, 99)), CONVENTIONS["exact"], (30, 80), 81)
        hazard, quality = min(rng.gamma(1, 0.015) + 1e-6, 1), rng.uniform(0.3, 0.85)
        for own in tallies:
            own.append(tally_reset(scene, [Run(simulated_run(rng, length, hazard, quality))]).sums)
    return [{key: np.array([sums[key][0] for sums in own], float) for key in own[0]} for own in tallies]


def scores_of(sums, counts):
    return compute_all(HEADLINES, {key: counts @ rows for key, rows in sums.items()})


def test_intervals_cover_the_truth_95_times_in_100(twins):
    rng, counts = np.random.default_rng(2), uncertainty.resample_counts(60)
    truth, covered = scores_of(twins[0], np.ones(POPULATION)), []
    for _ in range(600):
        chosen = rng.integers(POPULATION, size=60)
        resampled = scores_of({key: rows[chosen] for key, rows in twins[0].items()}, counts)
        intervals = {key: uncertainty.interval(values, 60) for key, values in resampled.items()}
        covered.append([low <= truth[key] <= high for key, (low, high) in intervals.items()])
    print("Coverage of EAO, A and R:", np.mean(covered, axis=0).round(3))
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("sequences", [6, 60])
def test_equal_trackers_are_rarely_called_different(twins, sequences):
    rng, counts, called = np.random.default_rng(3), uncertainty.resample_counts(sequences)[:500], []
    both = {key: np.concatenate([twins[0][key], twins[1][key]]) for key in twins[0]}
    for _ in range(800):
        chosen, swapped = rng.integers(POPULATION, size=sequences), rng.integers(2, size=sequences)
        pair = {n: {k: rows[chosen + POPULATION * (swapped ^ n)] for k, rows in both.items()} for n in (0, 1)}
        scores, resampled = ({n: scores_of(pair[n], c) for n in pair} for c in (np.ones(sequences), counts))
        verdicts = [
            next(
                uncertainty.differences(
                    m, *({n: v[n][m.key] for n in pair} for v in (scores, resampled)), sequences
                )
            )
            for m in HEADLINES
        ]
        called.append([one.verdict != "not distinguishable" for one in verdicts])
    print(f"Called different on {sequences} sequences:", np.mean(called, axis=0).round(3))
    assert (np.mean(called, axis=0) < 0.06).all()


def test_verdicts_are_corrected_for_the_number_of_pairs():
    rng, counts, wrong = np.random.default_rng(4), uncertainty.resample_counts(60) / 60, 0
    for _ in range(600):
        values = rng.normal(size=(12, 60))
        found = uncertainty.differences(
            HEADLINES[0], dict(enumerate(values.mean(1))), dict(enumerate(values @ counts.T)), 60
        )
        wrong += any(one.verdict != "not distinguishable" for one in found)
    assert wrong / 600 < 0.06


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
