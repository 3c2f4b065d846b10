"""A stored run is served only while it is what the tracker would give now."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from support import score_json, trajectories, vot_run, write_rows, write_sequence, write_tracker

import vot_toolkit

TEMPLATE = """
import os, sys, importlib, random, cv2, numpy as np
class T:
    def __init__(self, path="weights.txt", folder=None):
        {}
    def init(self, image, box): pass
    def update(self, image, frame): return 20 + {}, 20, 20, 20
"""
LATE = "self.dx * (frame.index > 35) + 1e-6 * os.urandom(1)[0]"
"""A replay that is not exact covers only 30 frames, so only the observed files can tell."""


class Project:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def tracker(self, loading, answer="self.dx"):
        write_tracker(self.folder / "t.py", TEMPLATE.format(loading, answer))

    def write(self, name, text):
        write_rows(self.folder / name, [text])

    def evaluate(self, tracker="t.py:T", dataset="data", **options):
        """What the last frames of the runs hold, less 20; and in `said`, the messages."""
        self.scored = vot_toolkit.evaluate(dataset, {"T": tracker}, report=False, **options)
        self.said = self._capsys.readouterr().err
        runs = self.scored["T"].runs.values() if self.scored.trackers else ()
        return {round(own[0].regions()[-1].x - 20, 2) for own in runs}

    def command(self, *options, **keywords):
        arguments = ["--dataset", "data", "--tracker", "t.py:T", "--no-report", *options]
        return vot_run("evaluate", *arguments, cwd=self.folder, **keywords)


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    for name in "abc":
        write_sequence(tmp_path / "project/data" / name, 40, size=(50, 44))
    monkeypatch.chdir(tmp_path / "project")
    project = Project(tmp_path / "project", capsys)
    project.tracker("self.dx = float(open(path).read())", LATE)
    project.write("weights.txt", 1)
    return project


def native_file(path, dx):
    cv2.imwrite(str(path), np.full((1, 1), dx, np.uint8))


def test_an_overwritten_checkpoint_is_named_and_redone_and_an_undone_change_brings_runs_back(project):
    first = project.command().stdout
    assert "nothing to do, 3 up to date" in project.command().stderr
    before = trajectories(project.folder / "results")
    project.write("weights.txt", 5)
    planned = project.command("--dry-run")
    assert "3 runs to do, 3 to be moved aside (weights.txt changed)" in planned.stderr
    assert trajectories(project.folder / "results") == before and not planned.stdout
    done = project.command()
    assert "3 moved aside (weights.txt changed)" in done.stderr and "MB now" in done.stderr
    assert done.stdout != first
    project.write("weights.txt", 1)
    done = project.command()
    assert "nothing to do, 3 brought back" in done.stderr and done.stdout == first


@pytest.mark.parametrize(
    "loading, changed, spec",
    [
        (
            "self.dx = float(open(os.path.dirname(__file__) + '/../models/x.txt').read())",
            "../models/x.txt",
            "",
        ),
        ("self.dx = np.loadtxt(os.path.join(folder, 'x.txt'))", "ckpt/x.txt", ",folder=ckpt"),
        ("self.dx = float(open(open('index.yaml').read().strip()).read())", "ckpt/x.txt", ""),
        ("sys.path.insert(0, '../lib'); import far; self.dx = far.DX", "../lib/far.py", ""),
        ("self.dx = importlib.import_module('lib.' + 'near').DX", "lib/near.py", ""),
        ("import editable; self.dx = editable.DX", "../src/editable.py", f",python={sys.executable}"),
    ],
)
def test_whatever_the_tracker_opens_or_imports_is_observed(project, monkeypatch, loading, changed, spec):
    monkeypatch.setenv("PYTHONPATH", str(project.folder.parent / "src"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.tracker(loading, LATE)
    project.write("index.yaml", "ckpt/x.txt")
    for dx in (1, 2):
        project.write(changed, f"DX = {dx}" if changed.endswith(".py") else dx)
        os.utime(changed, (0, 0))  # the same size and time, as Python's own cache sees it
        assert project.evaluate(f"t.py:T{spec}") == {dx}
    assert f"({Path(changed).name} changed)" in project.said


def test_a_file_that_is_read_in_place_of_another_is_noticed(project):
    project.tracker("self.dx = np.loadtxt('ckpt/' + max(os.listdir('ckpt')))", LATE)
    for dx in (1, 2):
        project.write(f"ckpt/epoch{dx}.txt", dx)
        assert project.evaluate() == {dx}
    assert "it now reads epoch2.txt" in project.said


def test_a_config_that_appears_is_noticed(project):
    project.tracker("self.dx = np.loadtxt('local.cfg') if os.path.exists('local.cfg') else 1", LATE)
    assert project.evaluate() == {1}
    project.write("local.cfg", 2)
    assert project.evaluate() == {2} and "it now reads local.cfg" in project.said


def test_safetensors_in_a_folder_parameter_are_named(project):
    from safetensors.numpy import save_file

    load = (
        "from safetensors.numpy import load_file; self.dx = load_file(folder + '/model.safetensors')['dx'][0]"
    )
    project.tracker(load, LATE)
    os.mkdir("model")
    for dx in (1, 2):
        save_file({"dx": np.array([dx])}, "model/model.safetensors")
        assert project.evaluate("t.py:T,folder=model") == {dx}
    assert "model.safetensors changed" in project.said


def test_a_variable_that_acts_late_is_found_if_the_tracker_repeats_exactly(project, monkeypatch):
    project.tracker("self.dx = int(os.environ['SHIFT'])", "self.dx * (frame.index > 35)")
    for dx in (1, 2):
        monkeypatch.setenv("SHIFT", str(dx))
        assert project.evaluate() == {dx}
    assert "from frame 37" in project.said


def test_a_trackers_own_caches_and_outputs_are_whole_and_redo_nothing(project, monkeypatch):
    source = """
        import os, cv2, numpy as np
        print("no checkpoint")
        class T:
            def __init__(self, picture, weights): self.picture = picture
            def init(self, image, box, frame):
                global scores
                cache, scores = f"{frame.sequence}.npy", open(f"{frame.sequence}.scores", "w")
                np.load(cache) if os.path.exists(cache) else np.save(cache, np.ones(2))
            def update(self, image):
                print(1, file=scores)
                cv2.imwrite(self.picture, np.random.randint(9, size=(4, 4), dtype=np.uint8))
                return 21, 20, 20, 20
        """
    spec = (
        write_tracker(project.folder / "t.py", source)
        + f",picture=last.png,weights={os.path.abspath('weights.txt')}"
    )
    for message in ("3 runs to do", "nothing to do"):
        assert project.evaluate(spec) == {1} and message in project.said
        assert [len(Path(f"{name}.scores").read_text().split()) for name in "abc"] == [39] * 3
    assert "no checkpoint" in Path("results/data/T/baseline/c/c_001.log").read_text()
    monkeypatch.chdir("data")
    project.evaluate(spec, dataset=".", results="../results/data")
    assert "nothing to do" in project.said


def test_a_rebuilt_native_library_is_named(project):
    if not shutil.which("cc"):
        pytest.skip("no C compiler is on PATH")
    project.tracker("import ctypes; self.dx = ctypes.CDLL('./libshift.so').shift()", LATE)
    for dx in (1, 2):
        project.write("shift.c", f"int shift(void) {{ return {dx}; }}")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "libshift.so", "shift.c"], check=True)
        assert project.evaluate() == {dx}
    assert "libshift.so changed" in project.said


@pytest.mark.parametrize("kind", ["native file", "variable", "library"])
def test_what_no_hook_sees_is_found_by_a_replay_and_can_be_undone(project, monkeypatch, kind):
    loading = {
        "native file": "self.dx = int(cv2.imread('model.png', 0)[0, 0])",
        "variable": "self.dx = int(os.environ['SHIFT'])",
        "library": "sys.path.append('site-packages'); import library; self.dx = library.DX",
    }
    project.tracker(loading[kind])
    for dx, message in ((1, "3 runs to do"), (2, "a replay of"), (1, "nothing to do, 3 brought back")):
        native_file("model.png", dx)
        monkeypatch.setenv("SHIFT", str(dx))
        shutil.rmtree("site-packages", ignore_errors=True)
        project.write("site-packages/library.py", f"DX = {dx}")
        assert project.evaluate() == {dx}
        assert message in project.said


@pytest.mark.parametrize(
    "noise, verified",
    [("random.random()", True), ("1e-5 * os.urandom(1)[0]", True), ("os.urandom(1)[0] / 99", False)],
)
def test_a_tracker_that_is_random_or_rounds_differently_is_not_rerun(project, noise, verified):
    project.tracker("pass", noise)
    assert project.evaluate() == project.evaluate()
    assert "nothing to do" in project.said and ("could not be verified" not in project.said) == verified


@pytest.mark.parametrize("script, launch", [("inner.py", sys.executable), ("inner.pl", "perl")])
def test_a_script_behind_a_trax_wrapper_is_observed(project, script, launch):
    if not shutil.which(launch):
        pytest.skip("perl is not on PATH")
    sources = {
        "inner.py": """import sys
print("@@TRAX:hello trax.version=3")
for n, line in enumerate(sys.stdin): print('@@TRAX:state "%d,20,20,20"' % (20 + DX * (n > 35)))""",
        "inner.pl": """$| = 1; print '@@TRAX:hello trax.version=3', "\\n";
while (<STDIN>) { print '@@TRAX:state "', 20 + DX * ($. > 36), ',20,20,20"', "\\n" }""",
    }
    project.write("run.sh", f"{launch} {script}")
    for dx in (1, 2):
        project.write(script, sources[script].replace("DX", str(dx)))
        assert project.evaluate("trax:sh run.sh") == {dx}
    assert f"{script} changed" in project.said


def brighten(sequence):
    for path in (sequence / "color").iterdir():
        cv2.imwrite(str(path), cv2.imread(str(path)) + 2)


def test_changed_frames_are_redone_and_datasets_of_one_name_stay_apart(project):
    project.tracker("pass", "int(image[0, 0, 0]) - frame.index")
    for name in ("clean", "noisy"):
        shutil.copytree("data", f"{name}/otb")
    for sequence in Path("noisy/otb").iterdir():
        brighten(sequence)
    for message in ("3 runs to do.", "nothing to do"):
        for dataset, dx in (("clean/otb", 0), ("noisy/otb", 2)):
            assert project.evaluate(dataset=dataset) == {dx} and message in project.said
            assert vot_toolkit.score(dataset)["T"].runs["a"][0].regions()[1].x == 20 + dx
    with pytest.raises(vot_toolkit.InputError, match="other frames"):
        project.evaluate(dataset="noisy/otb", results="results/otb")
    assert vot_toolkit.score("noisy/otb", "results/otb").problems
    brighten(Path("clean/otb/b"))
    assert project.evaluate(dataset="clean/otb") == {0, 2}
    assert "1 run to do, 2 up to date, 1 moved aside (frames changed)" in project.said


@pytest.mark.parametrize("native", [False, True])
def test_a_change_while_the_command_runs_gives_no_mixed_score(project, native):
    """The tracker waits on the sequence b while another process overwrites its checkpoint."""
    load = "int(cv2.imread('model.png', 0)[0, 0])" if native else "float(open(path).read())"
    wait = "os.system('test -e new.txt && mv new.txt weights.txt && mv new.png model.png') * 0"
    project.tracker(
        f"self.dx = {load}", f"self.dx + ({wait} if (frame.sequence, frame.index) == ('b', 39) else 0)"
    )
    project.write("new.txt", 2)
    native_file("model.png", 1)
    native_file("new.png", 2)
    assert project.evaluate(workers=1) == set() and project.scored.problems
    vot_run("score", "--dataset", "data", status=2 if native else 1)
    assert project.evaluate(workers=1) == {2}


def test_sequences_that_are_run_apart_are_never_of_two_versions(project, monkeypatch):
    project.tracker("self.dx = int(os.environ['SHIFT'])")
    monkeypatch.setenv("SHIFT", "1")
    for name in "abc":
        project.evaluate(sequences=name)
    assert not vot_toolkit.score("data").problems
    shutil.copytree("results", "old")
    monkeypatch.setenv("SHIFT", "2")
    project.evaluate(sequences="a")
    assert "No results for 2" in vot_toolkit.score("data").problems[0]
    for name in "bc":
        shutil.copytree(f"old/data/T/baseline/{name}", f"results/data/T/baseline/{name}", dirs_exist_ok=True)
    assert "different" in vot_toolkit.score("data").problems[0]
    for name in "bc":
        os.remove(f"results/data/T/baseline/{name}/{name}_001.json")
    assert not vot_toolkit.score("data").trackers


def test_comments_outputs_copies_and_equal_conventions_redo_nothing(project, monkeypatch):
    outputs = "print(random.random(), os.getpid(), file=open('debug.out', 'a'))"
    scratch = "cv2.imwrite(name := f'{os.getpid()}.png', np.ones((2, 2), np.uint8)); open(name, 'rb').read()"
    project.tracker(f"self.dx = float(open(path).read()); {outputs}; {scratch}")
    project.evaluate(convention="pysot")
    source = Path("t.py").read_text()
    Path("t.py").write_text(
        '"""Mine."""\n# A remark.\n' + source.replace("class T:", 'class T:\n    """Its use."""\n')
    )
    for old in Path().glob("*.png"):
        old.unlink()
    assert project.evaluate(convention="vot-matlab-2018") == {1} and "nothing to do, 3 up" in project.said
    assert vot_toolkit.score("data").convention == "vot-matlab-2018"
    shutil.copytree(project.folder, copy := project.folder.parent / "copies" / "renamed")
    project.write("weights.txt", 7)
    monkeypatch.chdir(copy)
    assert project.evaluate(convention="pysot") == {1} and "nothing to do, 3 up" in project.said
    write_rows(copy / "weights.txt", [2])
    assert project.evaluate(convention="pysot") == {2}


def test_keep_accepts_stale_runs_and_says_so(project):
    project.evaluate(sequences="a,b")
    project.write("weights.txt", 2)
    done = project.command("--keep")
    assert "1 run to do, 2 kept as they are (weights.txt changed)" in done.stderr
    assert (
        json.loads(Path("results/data/T/baseline/a/a_001.json").read_text())["kept"] == "weights.txt changed"
    )
    page = vot_toolkit.report("data").report.read_text()
    assert "--keep" in page and "weights.txt changed" in page
    assert project.evaluate() == {2} and "2 runs to do, 1 up to date" in project.said


def test_forced_runs_do_not_come_back(project):
    project.evaluate()
    project.evaluate(force=True)
    shutil.rmtree("results/data/T")
    project.evaluate()
    assert "3 runs to do." in project.said


def test_the_answer_that_failed_is_in_the_record(project):
    project.tracker("pass", "25 * (frame.index == 7)")
    project.evaluate()
    record = json.loads(Path("results/data/T/baseline/a/a_001.json").read_text())
    assert record["failed_answers"] == {"7": "45.0,20.0,20.0,20.0"}


def test_complete_results_may_be_read_only(project):
    first = project.command().stdout
    os.utime("data/a/color/00000001.png")  # so that a record's stamp cannot be brought up to date
    os.remove("results/data/.lock")
    subprocess.run(["chmod", "-R", "a-w", "results"], check=True)
    command = [sys.executable, "-m", "vot_toolkit", "evaluate", "--dataset", "data", "--tracker", "t.py:T"]
    if os.geteuid() == 0:  # root may write anywhere, unless it gives up that right
        if not shutil.which("setpriv"):
            pytest.skip("setpriv is not on PATH")
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    done = subprocess.run([*command, "--no-report"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, first), done.stderr
    assert not os.path.exists("results/data/.lock")


def test_results_of_format_1_are_scored_as_before_and_redone_unless_kept(tmp_path):
    """The fixture is as vot-run 0.1.0 wrote it, for `static` on this sequence."""
    write_sequence(tmp_path / "data/s", [(20, 20, 20, 20)] * 12 + [(60, 50, 20, 20)] * 8)
    shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "results")
    expected = json.loads((tmp_path / "results/scores.json").read_text())["trackers"]["static"]
    for _ in ("as they were written", "after --keep has marked them"):
        scores = score_json(tmp_path / "data", tmp_path / "results")["trackers"]["static"]
        assert all(
            scores[key] == pytest.approx(expected[key]) for key in ("eao", "accuracy", "failures", "fps")
        )
        arguments = ["--dataset", "data", "--results", "results", "--tracker", "static", "--no-report"]
        done = vot_run("evaluate", *arguments, "--keep", cwd=tmp_path)
        assert "nothing to do, 1 kept as they are (vot-run 0.1.0" in done.stderr
    said = vot_run("evaluate", *arguments, cwd=tmp_path).stderr
    assert "1 run to do, 1 moved aside (vot-run 0.1.0" in said and "come back" not in said
