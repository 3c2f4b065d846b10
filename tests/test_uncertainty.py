"""Intervals and verdicts."""

from support import write_run, write_sequence

from vot_toolkit import score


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
