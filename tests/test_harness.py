"""What happens to the harness itself: kills, full disks, rivals and a cluster."""

import contextlib
import os
import random
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import COMMAND, trajectories, vot_run, write_sequence, write_tracker

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
LENGTH = 15


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    """The command's arguments for a results folder, and what an undisturbed run gives."""
    folder = tmp_path_factory.mktemp("harness")
    for index in range(12):
        write_sequence(folder / f"data/s{index}", LENGTH)
    source = """
        import random, time
        class T:
            def init(self, image, box): pass
            def update(self, image):
                time.sleep(0.004)
                return random.uniform(0, 45), 20, 20, 20
        """
    tracker = write_tracker(folder / "t.py", source)

    def arguments(results):
        return [
            "evaluate",
            "--dataset",
            folder / "data",
            "--tracker",
            tracker,
            "--results",
            results,
            "--no-report",
            "--repetitions",
            4,
            "--workers",
            2,
        ]

    vot_run(*arguments(folder / "results"))
    return arguments, trajectories(folder / "results")


def start(arguments, **options):
    return psutil.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("waited a minute in vain")


def gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("sent", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_a_run_that_is_killed_again_and_again_resumes_to_the_same_results(setup, tmp_path, sent):
    (arguments, expected), rng = setup, random.Random(sent)
    for _ in range(4):
        before = len(trajectories(tmp_path))
        command = start(
            arguments(tmp_path), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        wait_until(lambda: len(trajectories(tmp_path)) > before)  # noqa: B023
        time.sleep(rng.uniform(0, 0.08))
        children = command.children(recursive=True)
        command.send_signal(sent)
        assert "Traceback" not in command.communicate()[1]
        assert command.returncode == (130 if sent == signal.SIGINT else -sent)
        wait_until(lambda: all(map(gone, children)))  # noqa: B023
        assert trajectories(tmp_path).items() <= expected.items()
    finished = len(trajectories(tmp_path))
    assert f"{len(expected) - finished} runs to do" in vot_run(*arguments(tmp_path)).stderr
    assert trajectories(tmp_path) == expected


def test_a_tracker_stuck_in_native_code_does_not_outlive_a_killed_command(tmp_path):
    source = """
        import ctypes, subprocess, sys
        class T:
            def init(self, image, box):
                subprocess.Popen([sys.executable, "-c", "import time; open('stuck', 'w'); time.sleep(99)"])
                ctypes.PyDLL(None).sleep(99)
            def update(self, image): pass
        """
    write_sequence(tmp_path / "s", 3)
    command = start(
        ["evaluate", "--dataset", "s", "--tracker", write_tracker(tmp_path / "t.py", source)], cwd=tmp_path
    )
    wait_until((tmp_path / "stuck").exists)
    children = command.children(recursive=True)
    command.kill()
    command.communicate()
    assert len(children) == 4  # the guard, the process that imported the tracker, its fork, and the child
    wait_until(lambda: all(map(gone, children)))


def test_a_write_that_fails_leaves_no_partial_result(setup, tmp_path):
    import resource

    arguments, expected = setup
    command = start(
        arguments(tmp_path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "Free some space" in command.communicate()[1]
    assert command.returncode == 1
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] in ([], [".lock"])
    vot_run(*arguments(tmp_path))
    assert trajectories(tmp_path) == expected


def test_two_commands_on_one_folder_take_turns(setup, tmp_path):
    arguments, expected = setup
    commands = [start(arguments(tmp_path)) for _ in range(2)]
    messages = [command.communicate()[1] for command in commands]
    assert [command.returncode for command in commands] == [0, 0]
    assert sorted("nothing to do" in message for message in messages) == [False, True]
    assert trajectories(tmp_path) == expected


def test_a_cluster_that_loses_a_worker_gives_the_same_results(setup, tmp_path):
    distributed = pytest.importorskip("distributed")
    arguments, expected = setup
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, protocol="tcp", **options) as cluster:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        worker += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [psutil.Popen(worker, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2)
            command = start([*arguments(tmp_path / "r"), "--scheduler", cluster.scheduler_address])
            wait_until(lambda: trajectories(tmp_path / "r") and all(worker.children() for worker in workers))
            children = [child for worker in workers for child in worker.children(recursive=True)]
            workers[0].kill()
            assert len(trajectories(tmp_path / "r")) < len(expected)
            messages = command.communicate(timeout=120)[1]
            assert command.returncode == 0, messages
            wait_until(lambda: all(map(gone, children)))
        finally:
            for process in workers:
                process.kill()
                process.wait()
    assert trajectories(tmp_path / "r") == expected


def test_accented_names_survive_an_ascii_locale(tmp_path):
    write_sequence(tmp_path / "données" / "café", 12)
    options = {"cwd": tmp_path, "env": {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}}
    vot_run("evaluate", "--dataset", "données", "--tracker", "static,label=é", **options)
    assert "café" in (tmp_path / "reports/données/index.html").read_text("utf-8")
    assert '"café"' in vot_run("score", "--dataset", "données", "--json", "-", **options).stdout
    vot_run("pack", "--dataset", "données", "--identifier", "mine", **options)
