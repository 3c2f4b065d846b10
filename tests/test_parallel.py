"""Work that is shared among forked processes."""

import os
import signal
import subprocess
import sys

import pytest
from support import BOX, write_rows, write_sequence

from vot_toolkit import InputError, score
from vot_toolkit.parallel import parallel_map

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def test_results_keep_their_order_and_come_from_several_processes():
    results = parallel_map(lambda item: (item * item, os.getpid()), range(50), 2)
    assert [square for square, _ in results] == [item * item for item in range(50)]
    assert len({pid for _, pid in results}) == 2


def test_a_workers_error_is_raised_and_its_death_is_reported():
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: 1 / item, [1, 0], 2)
    with pytest.raises(InputError, match="--workers 1"):
        parallel_map(lambda item: item and os.kill(os.getpid(), signal.SIGKILL), [0, 1], 2)


def test_workers_end_with_a_parent_that_is_killed():
    code = """if True:
        import os, time
        from vot_toolkit.parallel import parallel_map
        parallel_map(lambda item: (item and print(os.getpid(), flush=True), time.sleep(60)), [0, 1], 2)
    """
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.communicate(timeout=10)[0] == b""  # the pipe closes only once the worker has ended


@pytest.mark.parametrize("protocol", ["one-pass", "long-term", "vots", "davis"])
def test_a_lone_tracker_has_the_same_scores_with_several_workers(tmp_path, protocol):
    for number in range(6):
        write_sequence(tmp_path / f"data/s{number}", ["m20,20,20,20,0,400"] * (8 + number), frames=False)
        write_rows(tmp_path / f"r/t/s{number}.txt", [BOX, *[(20, 20, 10 + number, 20)] * (7 + number)])
    one, two = (score(tmp_path / "data", tmp_path / "r", protocol=protocol, workers=n) for n in (1, 2))
    assert 0.5 < one["t"][one.measures[0].key] < 0.9
    assert one.to_dict() == two.to_dict()


def test_a_process_with_a_thread_is_not_forked_unasked():
    code = """if True:
        import threading, time
        from vot_toolkit.parallel import can_fork
        print(can_fork())
        threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        print(can_fork())
    """
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"True", b"False"]
