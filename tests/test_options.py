"""The command line, as it is derived from the declared options."""

import inspect
import json
import subprocess
import sys

import pytest
from support import BOX, vot_run, write_rows, write_run, write_sequence

import vot_toolkit
from vot_toolkit import InputError, options
from vot_toolkit.analysis import CONVENTIONS
from vot_toolkit.arguments import declarations
from vot_toolkit.cli import COMMANDS, main
from vot_toolkit.datasets import PRESETS


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        write_sequence(tmp_path / "data" / name, 4, frames=False)
        write_run(tmp_path / "results", "t", name, [1, BOX, BOX, BOX])
    return ["--dataset", "data", "--results", "results"]


def test_a_repeated_list_applies_each_time(inputs):
    done = vot_run("score", *inputs, "--sequences", "a", "--sequences", "c", "--json", "-")
    assert list(json.loads(done.stdout)["trackers"]["t"]["sequences"]) == ["a", "c"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("render --dataset other", "--dataset only once"),
        ("score --dataset data", "Two datasets are data"),
        ("score --results other", "--results only once"),
        ("score --convention exact --convention pysot", "--convention only once"),
        ("report --name t=A --name t=B", "more than once for 't'"),
        ("report --name t", "--name takes NAME=SHOWN"),
        ("evaluate --report here --no-report", "--report or --no-report only once"),
        ("evaluate --repetitions 0", "--repetitions must be from 1 to 999"),
        ("evaluate --timeout nan", "--timeout must be above 0"),
        ("tune --search a=1,2 --search a=3,4", "more than once for 'a'"),
        ("render --columns 3", "--columns must be from 1 to 2"),
    ],
)
def test_a_conflict_or_a_value_out_of_range_is_refused(inputs, capsys, command, message):
    name, *rest = command.split()
    assert main([name, *inputs, *rest]) == 2
    assert message in capsys.readouterr().err


def test_a_key_spelled_in_both_ways_is_repeated(tmp_path):
    path = write_rows(tmp_path / "e.yaml", ["frame-memory: 1", "frame_memory: 2"])
    with pytest.raises(InputError, match="'frame_memory' is repeated"):
        vot_toolkit.evaluate(path)


@pytest.mark.parametrize("function", ["evaluate", "score", "report", "render", "filmstrip", "tune"])
def test_a_mistyped_keyword_is_named(inputs, function):
    with pytest.raises(InputError, match="Did you mean 'preset'"):
        getattr(vot_toolkit, function)("data", prest="otb")


def test_a_comparison_is_not_scored_again_by_report(inputs):
    with pytest.raises(InputError, match="give convention, sequences to score"):
        vot_toolkit.report(vot_toolkit.score("data", "results"), convention="pysot", sequences="a")


def test_realtime_selects_among_stored_experiments(inputs, tmp_path, capsys):
    for name in "abc":
        for experiment, box in (("unsupervised", BOX), ("realtime-unsupervised", (20, 20, 10, 20))):
            write_run(tmp_path / "results", "t", name, [1, box, box, box], experiment=experiment)
        write_run(tmp_path / "results", "t", name, [1, BOX, BOX, BOX], experiment="realtime")
    assert main(["score", *inputs, "--protocol", "one-pass", "--realtime", "--json", "-", "--workers=1"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert (scores["protocol"], scores["realtime"]) == ("one-pass", True)
    assert scores["trackers"]["t"]["average_overlap"] == pytest.approx((1 + 3 * 0.5) / 4)


@pytest.mark.parametrize("command", [*COMMANDS, "detector train", "detector score"])
def test_each_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert capsys.readouterr().out.startswith(f"usage: vot-run {command}")


def test_help_imports_no_heavy_library():
    code = "import sys, vot_toolkit.cli; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split()
    assert not {b"numpy", b"msgspec", b"yaml", b"rich"} & set(modules)


def test_the_help_states_the_defaults_that_apply():
    """These functions and classes name their parameters themselves."""
    from vot_trackers.detectors.scoring import score_detector
    from vot_trackers.detectors.yolo.training import Design, Schedule, train_yolo
    from vot_trackers.sort.mot import Sort, track_file

    for arguments, takers in {
        options.PackArguments: [vot_toolkit.pack],
        options.DownloadArguments: [vot_toolkit.download],
        options.MotArguments: [track_file, Sort],
        options.DetectorTrainArguments: [train_yolo, Design, Schedule],
        options.DetectorScoreArguments: [score_detector],
    }.items():
        parameters = {n: p for taker in takers for n, p in inspect.signature(taker).parameters.items()}
        for name, (_, option) in declarations(arguments).items():
            assert option.required or (parameters[name].default or None) == (option.default or None), name


def test_list_shows_every_preset_and_convention():
    listed = {line.split()[0] for line in vot_run("list").stdout.splitlines() if line}
    assert listed >= {*PRESETS, *CONVENTIONS}
