"""A run gives what the tracker gives alone in a new interpreter, however the research code is written."""

import subprocess
import sys
import textwrap

import pytest
from support import trajectories, vot_run, write_sequence, write_tracker

WAYS = {
    "one worker": (1, "", {}),
    "two workers": (2, "", {}),
    "another environment": (2, f",python={sys.executable}", {}),
    "no forking": (2, "", {"VOT_RUN_FORK": "0"}),
}
STEADY = """
    def init(self, image, box): pass
    def update(self, image): return self.x(), 20, 20, 20
"""
SOURCES = {
    "cached": """
import functools
CFG = {"dx": 0}
@functools.cache
def model(): CFG["dx"] = 3
class T:
    def __init__(self): model()
    def x(self): return 20 + CFG["dx"]
""",
    "alias": """
CFG = {"track": {"dx": 0}}
TRACK = CFG["track"]
class T:
    def __init__(self, dx): CFG["track"]["dx"] = dx
    def x(self): return 20 + TRACK["dx"]
""",
    "leaking": """
import argparse, string
class EasyDict(dict):
    __getattr__, __setattr__ = dict.get, dict.__setitem__
cfg = EasyDict(test=EasyDict(runs=0), options=argparse.Namespace(runs=0))
class T:
    def __init__(self, dx=0):
        cfg.test.runs += 1
        cfg.options.runs += 1
        string.runs = getattr(string, "runs", 0) + 1
    def x(self): return 20 + cfg.test.runs + cfg.options.runs + string.runs
""",
    "once": """
import signal
installed = False
class T:
    def __init__(self):
        global installed
        if not installed:
            assert signal.signal(signal.SIGUSR1, signal.SIG_IGN) != signal.SIG_IGN, "installed twice"
            installed = True
    def x(self): return 24
""",
    "threaded": """
import queue, threading
asked, answered = queue.Queue(), queue.Queue()
threading.Thread(target=lambda: [answered.put(x + 5) for x in iter(asked.get, None)], daemon=True).start()
class T:
    def x(self): return asked.put(20) or answered.get(timeout=20)
""",
    "opened": """
import os
table = os.open("table.bin", os.O_RDONLY)
class T:
    def __init__(self): self.first = os.read(table, 1)[0]
    def x(self): return 20 + self.first
""",
}
TORCH_SOURCES = {
    "frozen": """
import torch
torch.set_grad_enabled(False)
class T:
    def x(self): return 20 + torch.is_grad_enabled()
""",
    "learning": """
import torch
class T:
    def __init__(self): import operators
    def x(self):
        weight = torch.ones(1, requires_grad=True)
        (2 * weight).sum().backward()
        return 20 + weight.grad.item()
""",
}


@pytest.fixture
def project(tmp_path):
    for name in "abc":
        write_sequence(tmp_path / "data" / name, 4)
    for name, source in (SOURCES | TORCH_SOURCES).items():
        write_tracker(tmp_path / f"{name}.py", source + STEADY)
    (tmp_path / "table.bin").write_bytes(bytes(range(6, 60)))
    write_tracker(tmp_path / "operators.py", "import torch\nLIBRARY = torch.library.Library('mine', 'DEF')")
    return tmp_path


def answers(project, specs, way, *options):
    """Every x that each tracker answered, in all its runs."""
    workers, suffix, variables = WAYS[way]
    trackers = [
        part for label, spec in specs.items() for part in ("--tracker", f"{spec},label={label}{suffix}")
    ]
    arguments = ["--dataset", "data", "--results", "out", "--no-report", "--workers", workers, *options]
    vot_run("evaluate", *arguments, *trackers, cwd=project, env=variables)
    found = {label: set() for label in specs}
    for path, text in trajectories(project / "out").items():
        found[path.split("/")[0]] |= {float(line.split(",")[0]) for line in text.split()[1:]}
    return found


@pytest.mark.parametrize("way", WAYS)
def test_globals_caches_threads_and_open_files_are_each_runs_own(project, way):
    specs = {name: f"{name}.py:T" for name in SOURCES}
    specs |= {"alias": "alias.py:T,dx=1", "alias2": "alias.py:T,dx=2", "leaking2": "leaking.py:T,dx=1"}
    expected = dict(zip(specs, (23, 21, 23, 24, 25, 26, 22, 23)))
    assert answers(project, specs, way, "--sequences", "a,b") == {name: {x} for name, x in expected.items()}


@pytest.mark.parametrize("way", WAYS)
def test_torchs_modes_and_libraries_are_each_runs_own(project, way):
    pytest.importorskip("torch")
    specs = {name: f"{name}.py:T" for name in TORCH_SOURCES}
    assert answers(project, specs, way, "--sequences", "a,b") == {"frozen": {20}, "learning": {22}}


def test_a_generator_that_the_import_makes_is_not_shared_by_the_runs(project):
    source = (
        "import numpy\nrng = numpy.random.default_rng()\nclass T:\n    def x(_): return 20 + rng.random()"
    )
    write_tracker(project / "unseeded.py", source + STEADY)
    found = answers(project, {"T": "unseeded.py:T"}, "one worker", "--sequences", "a", "--repetitions", 4)
    assert len(found["T"]) == 12


def test_each_reusable_variant_has_one_process_of_its_own(project):
    source = "import os\nclass T:\n    reusable = True\n    def __init__(self, n): pass\n"
    write_tracker(project / "kept.py", f"{source}    def x(self): return 20 + os.getpid() / 1e7{STEADY}")
    found = answers(project, {str(n): f"kept.py:T,n={n}" for n in range(10)}, "one worker")
    assert all(len(pids) == 1 for pids in found.values()) and len(set.union(*found.values())) == 10


def test_slow_loading_is_mentioned_once(project):
    source = "import time\nclass T:\n    def __init__(self): time.sleep(0.6)\n    def x(self): return 20"
    write_tracker(project / "slow.py", source + STEADY)
    done = vot_run("evaluate", "--dataset", "data", "--tracker", "slow.py:T", "--no-report", cwd=project)
    assert done.stderr.count("reusable") == 1


def script(project, source):
    (project / "script.py").write_text(textwrap.dedent(source))
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=project, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_in_its_own_process_the_caller_finds_everything_as_it_left_it(project):
    pytest.importorskip("torch")
    source = """
        import os, random, sys, threading, cv2, numpy as np, torch, vot_toolkit
        def state():
            randoms = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
            threads = torch.get_num_threads(), cv2.getNumThreads(), threading.active_count()
            modules = {"frozen", "leaking"} & set(sys.modules), list(sys.path), list(sys.meta_path)
            return randoms, threads, modules, torch.is_grad_enabled(), os.getcwd(), dict(os.environ)
        torch.set_num_threads(3)
        for epoch in range(2):
            before = state()
            trackers = {"frozen": "frozen.py:T", "cached": "cached.py:T"}
            scored = vot_toolkit.evaluate("data", trackers, workers=0, report=False, protocol="one-pass")
            x = scored["cached"].runs["c"][0].regions()[1].x
            print([old == new for old, new in zip(before, state())], x)
            print(random.random(), np.random.rand(), torch.rand(1), cv2.randu(np.zeros((1, 1)), 0, 1))
        """
    first, draws, second, later_draws = script(project, source)
    assert first == second == f"{[True] * 6} 23.0"
    assert not set(draws.split()) & set(later_draws.split())


@pytest.mark.parametrize("tracker", ["T", "'configured.py:T'", "'lazy.py:T'"])
def test_a_config_that_the_script_has_set_is_used_or_refused(project, tracker):
    write_tracker(project / "config.py", "import time\nSTARTED, cfg = time.time(), {'dx': 0}")
    write_tracker(
        project / "configured.py",
        "import config\nclass T:\n    def x(self): return 20 + config.cfg['dx']" + STEADY,
    )
    lazy = "class T:\n    def x(self):\n        from config import cfg\n        return 20 + cfg['dx']"
    write_tracker(project / "lazy.py", lazy + STEADY)
    source = f"""
        import os, sys, vot_toolkit
        sys.path.insert(0, os.path.abspath("data") + "/..")
        from config import cfg
        from configured import T
        for cfg["dx"], workers in ((0, 1), (3, 1), (3, 0), (4, 0)):
            try:
                scored = vot_toolkit.evaluate("data", [{tracker}], workers=workers, report=False)
                print(scored["T"].runs["a"][0].regions()[1].x)
            except vot_toolkit.InputError as error:
                print(error)
        """
    untouched, refusal, *own = script(project, source)
    assert (untouched, own) == ("20.0", ["23.0", "24.0"])
    assert "config.cfg differs" in refusal and "workers=0" in refusal


def test_a_script_may_hold_anything_and_try_its_tracker_first(project):
    source = """
        class Odd:
            def __array__(self): raise TypeError("there is no such array")
        odd, model = Odd(), None
        class T:
            def __init__(self):
                global model
                model = model or [3]
            def x(self): return 20 + model[0]
        """
    write_tracker(project / "lazy_model.py", textwrap.dedent(source) + STEADY)
    forking = "from concurrent.futures import ProcessPoolExecutor\npool = ProcessPoolExecutor(1)\n"
    write_tracker(
        project / "pooled.py",
        f"{forking}class T:\n    def x(self): return pool.submit(abs, -24).result(){STEADY}",
    )
    source = """
        import vot_toolkit, lazy_model, pooled
        lazy_model.T()
        for tracker, workers in ((lazy_model.T, 1), (pooled.T, 0)):
            scored = vot_toolkit.evaluate("data", [tracker], workers=workers, report=False)
            print(scored["T"].runs["a"][0].regions()[1].x)
        """
    assert script(project, source) == ["23.0", "24.0"]
