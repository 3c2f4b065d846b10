"""The runner with real worker processes: what trackers do, and what it must do about it."""

import json
import subprocess
import sys

import cv2
import numpy as np
import psutil
import pytest
from support import BOX, score_json, trajectories, vot_run, write_rows, write_sequence, write_tracker

STEADY = """
class T:
    def __init__(self, shift=0): self.shift = shift
    def init(self, image, box): self.box = box
    def update(self, image): return self.box.x + self.shift, *self.box[1:]
"""


@pytest.fixture
def evaluate(tmp_path):
    for name, length in (("a", 14), ("b", 12), ("c", 13)):
        write_sequence(tmp_path / "data" / name, length)

    def run(*trackers, options="", results="results", **keywords):
        specs = [part for tracker in trackers for part in ("--tracker", tracker)]
        arguments = ["evaluate", "--dataset", "data", "--results", results, "--no-report", *options.split()]
        return vot_run(*arguments, *specs, cwd=tmp_path, **keywords)

    return run


def misbehaving(tmp_path, action):
    """A tracker that does `action` on the fifth frame of sequence b."""
    source = f"""
        import ctypes, os, signal, subprocess, sys, time
        class T:
            def init(self, image, box): self.box = box
            def update(self, image, frame):
                if (frame.sequence, frame.index) == ("b", 4):
                    print("last words")
                    {action}
                return self.box
        """
    return write_tracker(tmp_path / "bad.py", source)


def record(tmp_path, tracker, sequence="a", number=1):
    return json.loads(
        (tmp_path / f"results/{tracker}/baseline/{sequence}/{sequence}_{number:03d}.json").read_text()
    )


@pytest.mark.parametrize(
    "action, message",
    [
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "exit status 0"),
        ("ctypes.string_at(0)", "signal 11"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "when memory runs out"),
        ("return 'left'", "update() returned 'left'"),
        ("return T.update", "update() returned '<bad.T.update>'"),
    ],
)
def test_a_crash_is_an_error_and_the_other_runs_finish(tmp_path, evaluate, action, message):
    done = evaluate(misbehaving(tmp_path, action), "static", status=1)
    log = tmp_path / "results/T/baseline/b/b_001.log"
    assert all(part in done.stderr for part in (message, "frame 5", str(log)))
    assert "last words" in log.read_text()
    assert len(trajectories(tmp_path / "results")) == 5
    assert "static" in done.stdout and "\nT " not in done.stdout
    assert (
        "b_001 did not finish" in score_json(tmp_path / "data", tmp_path / "results", status=1)["problems"][0]
    )


def test_a_hang_is_stopped_with_its_children(tmp_path, evaluate):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])"
    done = evaluate(
        misbehaving(tmp_path, f"open('pid', 'w').write(str({child}.pid)); time.sleep(99)"),
        options="--timeout 1",
        status=1,
    )
    assert "--timeout" in done.stderr and len(trajectories(tmp_path / "results")) == 2
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_start_up_has_its_own_limit(tmp_path, evaluate):
    tracker = write_tracker(tmp_path / "slow.py", "import time; time.sleep(2)" + STEADY)
    assert "--startup-timeout" in evaluate(tracker, options="--startup-timeout 1", status=1).stderr
    evaluate(tracker, options="--timeout 1")


def test_a_tracker_that_cannot_start_says_so_once_and_keeps_its_old_results(tmp_path, evaluate):
    evaluate(tracker := write_tracker(tmp_path / "t.py", STEADY))
    write_tracker(tmp_path / "t.py", "import no_such_library" + STEADY)
    done = evaluate(tracker, "static", status=1)
    assert done.stderr.count("import no_such_library") == 1
    assert "\nT " not in done.stdout and len(trajectories(tmp_path / "results")) == 6


@pytest.mark.parametrize(
    "spec, message",
    [
        ("t.py:T,shfit=1", "Did you mean 'shift'"),
        ("t.py:U", "Unknown class 'U'"),
        ("u.py:T", "does not exist"),
        ("statc", "Did you mean 'static'"),
        ("no_such.module:T", "no module"),
        ("ncc,window=wide", "window must be a number"),
    ],
)
def test_a_wrong_spec_stops_everything_before_any_run(tmp_path, evaluate, spec, message):
    write_tracker(tmp_path / "t.py", STEADY)
    assert message in evaluate("ncc", spec, status=2).stderr
    assert not trajectories(tmp_path / "results")


def test_any_form_of_answer_and_no_harm_to_others(tmp_path, evaluate):
    tracker = write_tracker(
        tmp_path / "t.py",
        """
        import os, sys, numpy as np, torch
        class T:
            def __init__(self, form): self.form, self.array = form, np.zeros(4)
            def init(self, image, box): pass
            def update(self, image):
                self.array[:] = 20 + image[0, 0, 0], 20, 20, 20
                image[:] = 255
                print("progress\\r" * 9000, end=""); os.write(1, b"native"); sys.stdin.read()
                if self.form == "tensor":
                    return torch.tensor(self.array[None], requires_grad=True), torch.tensor(0.5)
                return dict(array=self.array, list=list(self.array), huge=(0, 0, 1e9, 1e9)).get(self.form)
        """,
    )
    forms = ("array", "list", "tensor", "huge", "none")
    done = evaluate(*(f"{tracker},form={form},label={form}" for form in forms), options="--workers 1")
    files = trajectories(tmp_path / "results")
    for form in forms[:3]:
        assert files[f"{form}/baseline/a/a_001.txt"].split()[1:] == [
            f"{20.0 + i},20.0,20.0,20.0" for i in range(1, 14)
        ]
    scores = score_json(tmp_path / "data", tmp_path / "results")["trackers"]
    assert scores["huge"]["accuracy"] == pytest.approx(400 / 8000)
    assert scores["none"]["not_found"] == scores["none"]["failures"] == 7
    assert "progress" not in done.stdout + done.stderr and "not found" in done.stderr
    assert "native" in (tmp_path / "results/list/baseline/a/a_001.log").read_text()


def test_random_trackers_repeat_exactly_for_any_number_of_workers(tmp_path, evaluate):
    tracker = write_tracker(
        tmp_path / "t.py",
        """
        import random, cv2, numpy as np, torch
        calls = []
        class T:
            count = 0
            def __init__(self):
                self.bias = torch.rand(1).item()
            def init(self, image, box): T.count += 1
            def update(self, image):
                calls.append(1)
                noise = cv2.randu(np.zeros((1, 1)), 0, 1).item() + random.random() + np.random.rand()
                x = 20 + noise
                return x, 20 + self.bias + torch.rand(1).item(), 20 + T.count, 20 + len(calls)
        """,
    )
    found = []
    for workers in (0, 1, 2):
        evaluate(
            tracker,
            f"{tracker},label=U",
            options=f"--workers {workers} --repetitions 4",
            results=f"r{workers}",
        )
        found.append(trajectories(tmp_path / f"r{workers}"))
    assert found[0] == found[1] == found[2]
    assert len(found[0]) == 24 and len(set(found[0].values())) == 12  # the trackers share their seeds
    assert "seed changed" in evaluate(tracker, options="--seed 1", results="r1").stderr
    assert trajectories(tmp_path / "r1")["T/baseline/a/a_001.txt"] != found[0]["T/baseline/a/a_001.txt"]


def test_repetitions_stop_early(tmp_path, evaluate):
    evaluate("static", write_tracker(tmp_path / "t.py", STEADY), options="--repetitions 15")
    assert [name for name in sorted(trajectories(tmp_path / "results")) if "/a/" in name] == [
        *(f"T/baseline/a/a_00{number}.txt" for number in (1, 2, 3)),
        "static/baseline/a/a_001.txt",
    ]
    assert evaluate("static", "t.py:T", options="--repetitions 15").stderr.count("nothing to do") == 2


def test_trackers_with_helpers_of_the_same_name_each_get_their_own_and_if_reusable_load_once(
    tmp_path, evaluate
):
    source = """
        import utils
        class T:
            reusable = True
            def __init__(self): open("loads", "a").write("x")
            def init(self, image, box): pass
            def update(self, image): return utils.X, 20, 20, 20
        """
    for x in (21, 22):
        write_tracker(tmp_path / f"{x}/t.py", source)
        write_rows(tmp_path / f"{x}/utils.py", [f"X = {x}"])
    evaluate("21/t.py:T,label=21", "22/t.py:T,label=22", options="--workers 1")
    assert all(
        text.split()[1].startswith(name[:2]) for name, text in trajectories(tmp_path / "results").items()
    )
    assert (tmp_path / "loads").read_text() == "xx"


def test_a_rerun_does_only_what_is_missing_damaged_or_out_of_date(tmp_path, evaluate):
    tracker = write_tracker(tmp_path / "t.py", "import helper" + STEADY)
    write_rows(tmp_path / "helper.py", ["X = 1"])
    assert "3 runs to do" in evaluate(tracker).stderr
    assert "nothing to do, 3 up to date" in evaluate(tracker).stderr
    path = tmp_path / "results/T/baseline/a/a_001.txt"
    whole = path.read_text()
    path.write_text(whole[:-4])
    (tmp_path / "results/T/baseline/b/b_001.txt").unlink()
    assert "2 runs to do, 1 up to date, 1 moved aside (damaged)" in evaluate(tracker).stderr
    assert path.read_text() == whole
    write_rows(tmp_path / "helper.py", ["X = 2"])
    assert "3 moved aside (helper.py changed)" in evaluate(tracker).stderr
    write_rows(tmp_path / "data/c/groundtruth.txt", [(21, 20, 20, 20)] * 13)
    assert "1 moved aside (annotations changed)" in evaluate(tracker).stderr
    assert (
        "3 moved aside (protocol settings changed)" in evaluate(tracker, options="--convention pysot").stderr
    )
    # Runs outside the selection go too, so that no later score mixes the two versions.
    done = evaluate(f"{tracker},shift=1", options="--convention pysot --sequences a")
    assert "1 run to do, 3 moved aside (parameters changed)" in done.stderr
    assert path.read_text() != whole and record(tmp_path, "T")["parameters"] == {"shift": 1}
    assert len(list((tmp_path / "results/.superseded").rglob("*.txt"))) == 11


def test_another_toolkits_results_are_scored_and_kept(tmp_path, evaluate):
    theirs = write_rows(tmp_path / "results/static/baseline/a/a_001.txt", [1, 2, 0, 0, 0, 0, 1, *[BOX] * 7])
    before = theirs.read_text()
    assert "--force" in evaluate("static").stderr
    assert theirs.read_text() == before
    assert score_json(tmp_path / "data", tmp_path / "results")["trackers"]["static"]["failures"] == 1
    evaluate("static", options="--force")
    assert theirs.read_text() != before
    assert before in [path.read_text() for path in (tmp_path / "results/.superseded").rglob("a_001.txt")]


def test_awkward_names_stay_inside_the_folder_and_come_back_whole(tmp_path, evaluate):
    names = ["a_b & 50% <i>$x$", "=cmd()", "../x", "..", "[bold]é", "%2F"]
    done = evaluate(*(f"static,label={name}" for name in names))
    assert all(name in done.stdout for name in names)
    assert {path.name for path in tmp_path.iterdir()} == {"data", "results"}
    assert set(score_json(tmp_path / "data", tmp_path / "results")["trackers"]) == set(names)


@pytest.mark.parametrize("memory, decodings", [(1024, 1), (0, 3)])
def test_frames_are_decoded_once_if_they_fit(tmp_path, evaluate, monkeypatch, memory, decodings):
    import vot_toolkit
    from vot_toolkit.datasets.frames import ImageFolder

    seen, read = [], ImageFolder.read
    monkeypatch.setattr(ImageFolder, "read", lambda self, index: seen.append(index) or read(self, index))
    trackers = [f"static,label={label}" for label in "xyz"]
    vot_toolkit.evaluate(
        tmp_path / "data", trackers, results=tmp_path / "r", report=False, workers=0, frame_memory=memory
    )
    # Each tracker's first run is replayed at the end, on 10 frames.
    assert len(seen) == (39 + 10) * decodings


IN_TURN = """
import os, time
class T:
    def __init__(self, shift=0, megabytes=0, trouble="pass"):
        self.shift, self.weights, self.trouble = shift, b"w" * (megabytes << 20), trouble
    def init(self, image, box): self.last = image
    def update(self, image, frame):
        if (frame.sequence, frame.index) == ("s0", 200): exec(self.trouble)
        seen, before, self.last = int(image.max()), int(self.last[0, 0, 0]), image
        image[1:] = 255
        return 20 + seen / 99, 20 + before / 99, 20 + self.shift, 20 * (seen % 127 != self.shift)
"""


def test_light_trackers_take_turns_on_frames_that_are_decoded_once(tmp_path, monkeypatch):
    import vot_toolkit
    from vot_toolkit.datasets.frames import ImageFolder

    def run(results, workers, *variants):
        seen.clear()
        trackers = [f"{tracker},label={number},{variant}" for number, variant in enumerate(variants)]
        options = {"report": False, "workers": workers, "frame_memory": 0, "timeout": 2}
        scored = vot_toolkit.evaluate(tmp_path / "data", trackers, results=tmp_path / results, **options)
        return scored.problems, trajectories(tmp_path / results), seen.count(("s0", 150))

    for number in range(3):
        write_sequence(tmp_path / f"data/s{number}", 300 - number)
    tracker, seen, read = write_tracker(tmp_path / "t.py", IN_TURN), [], ImageFolder.read
    monkeypatch.setattr(
        ImageFolder, "read", lambda self, i: seen.append((self.location.parent.name, i)) or read(self, i)
    )
    variants = "shift=1", "trouble=os._exit(3)", "shift=2", "trouble=time.sleep(99)", "shift=3"
    problems, in_turn, decodings = run("two", 2, *variants)
    assert decodings == 1 and len(in_turn) == 13
    assert "frame 201: ended its process with exit status 3" in problems[0] + problems[1]
    assert "frame 201: gave no answer in 2 s" in problems[0] + problems[1]
    _, alone, decodings = run("one", 1, "shift=1", "shift=0", "shift=2", "shift=0", "shift=3")
    assert decodings == 5 and in_turn.items() < alone.items()
    assert run("heavy", 2, "megabytes=260", "megabytes=261")[2] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists the locks on files")
def test_trackers_that_lock_the_same_file_do_not_wait_for_a_paused_one(tmp_path, evaluate):
    source = """
        import fcntl
        class T:
            def init(self, image, box): fcntl.flock(vars(self).setdefault("lock", open("lock", "w")), 2)
            def update(self, image): return 20, 20, 20, 20
        """
    for name in "de":
        write_sequence(tmp_path / "data" / name, 140)
    tracker = write_tracker(tmp_path / "t.py", source)
    options = "--workers 2 --frame-memory 0 --startup-timeout 10"
    evaluate(f"{tracker},label=x", f"{tracker},label=y", options=options)
    assert len(trajectories(tmp_path / "results")) == 10


@pytest.mark.skipif(sys.platform != "linux", reason="it looks at the file of frames through /proc")
def test_frames_of_changing_size_do_not_pile_up_in_memory(tmp_path, evaluate):
    source = """
        class T:
            def init(self, image, box): pass
            def update(self, image):
                ranges = [line.split()[0] for line in open("/proc/self/maps") if "memfd:frames" in line]
                start, end = (int(address, 16) for address in ranges[0].split("-"))
                assert end - start < 150e6 and image.shape[1] - 1000 == image[-1, -1, 0]
                return 20, 20, 20, 20
        """
    folder = write_sequence(tmp_path / "data/d", 100) / "color"
    for index, path in enumerate(sorted(folder.iterdir())):
        cv2.imwrite(str(path), np.full((600, 1000 + index, 3), index, np.uint8))
    evaluate(write_tracker(tmp_path / "t.py", source), options="--sequences d --frame-memory 0")


def test_a_password_within_an_address_stays_out_of_the_log(tmp_path, evaluate):
    tracker = write_tracker(
        tmp_path / "t.py", STEADY.replace("self.shift = shift", "self.shift = 0; print(shift)")
    )
    evaluate(f"{tracker},shift=https://ann:swordfish@host.example/w?token=abcd", options="--sequences a")
    log = (tmp_path / "results/T/baseline/a/a_001.log").read_text("utf-8")
    assert log == "https://…@host.example/w?token=…\n"


def test_secrets_stay_off_the_terminal_and_out_of_the_results_but_a_new_one_is_noticed(tmp_path, evaluate):
    source = """
        class T:
            def __init__(self, password, hub): self.words = password, hub["api_key"]
            def init(self, image, box): print("using", *self.words)
            def update(self, image, frame):
                assert frame.sequence != "b", f"{self.words[0]} was refused"
                return 20, 20, 20, 20
        """
    spec = write_tracker(tmp_path / "t.py", source) + ",hub={api_key: k3y-abcd},password="
    done = [evaluate(spec + password, status=1) for password in ("swordfish", "swordfish", "hunter2")]
    assert "… was refused" in done[0].stderr and "2 up to date" in done[1].stderr
    assert "parameters changed" in done[2].stderr
    assert record(tmp_path, "T")["parameters"] == {"hub": {"api_key": "…"}, "password": "…"}
    stored = [path.read_text("utf-8") for path in (tmp_path / "results").rglob("*") if path.is_file()]
    text = "".join([*stored, *(one.stdout + one.stderr for one in done)])
    assert "using … …" in text and not [one for one in ("swordfish", "hunter2", "k3y-abcd") if one in text]


@pytest.mark.parametrize(
    "options, gpus, devices", [("--devices 0,2", 0, {"3", "7"}), ("", 1, {"3"}), ("", 2, {"3", "5"})]
)
def test_workers_are_spread_over_gpus_and_do_not_crowd_one(tmp_path, evaluate, options, gpus, devices):
    """With a stand-in for torch, since no GPU is at hand."""
    stand_in = f"""
        import sys
        from types import SimpleNamespace as Stub
        cuda = Stub(device_count=lambda: {gpus}, is_initialized=lambda: True, get_device_name=str)
        sys.modules["torch"] = Stub(cuda=cuda, __version__=0, manual_seed=int, set_num_threads=int)
        """
    write_tracker(tmp_path / "gpu.py", stand_in)
    evaluate(
        write_tracker(tmp_path / "t.py", "import gpu" + STEADY),
        options=options,
        env={"CUDA_VISIBLE_DEVICES": "3,5,7"},
    )
    records = [record(tmp_path, "T", name) for name in "abc"]
    assert {one["device"][5] for one in records} == devices
    assert {one["workers"] for one in records} == {len(devices)}


def test_a_class_from_a_script_runs_in_workers_and_is_rerun_when_edited(tmp_path, evaluate):
    script = """
import functools, vot_toolkit
WIDTH = {}
@functools.cache
def model(): return WIDTH
class Mine:
    def init(self, image, box): pass
    def update(self, image): return 20, 20, model(), 20
print(vot_toolkit.evaluate("data", [Mine], report=False)["Mine"]["accuracy"])
"""
    for width, message in ((10, "3 runs to do"), (10, "nothing to do"), (5, "source changed")):
        done = subprocess.run(
            [sys.executable, "-c", script.format(width)], cwd=tmp_path, capture_output=True, text=True
        )
        assert message in done.stderr, done.stderr
        assert float(done.stdout) == width / 20


@pytest.mark.parametrize("frame", ["00000001.png", "00000005.png"])
def test_a_damaged_frame_spoils_only_its_own_run(tmp_path, evaluate, frame):
    (tmp_path / "data/b/color" / frame).write_bytes(b"not an image")
    assert frame in evaluate("static", status=1).stderr
    assert {path.split("/")[2] for path in trajectories(tmp_path / "results")} == {"a", "c"}
