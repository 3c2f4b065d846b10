"""Small datasets, result files and trackers for tests, and the real command."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager

import cv2
import numpy as np

COMMAND = [sys.executable, "-m", "vot_toolkit"]
BOX = (20, 20, 20, 20)


def vot_run(*arguments, cwd=None, env=None, status=0):
    """Run the command, and check its exit status and that any traceback is a tracker's."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "cli/__init__.py" not in done.stderr, done.stderr
    return done


@contextmanager
def viewing(*arguments, cwd=None, browser=None):
    """Run `vot-run view` and give its process, with the `address`. Ctrl-C must then end it cleanly."""
    with subprocess.Popen(
        [*COMMAND, "view", *map(str, arguments), *([] if browser else ["--no-browser"])],
        cwd=cwd,
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("http://127.0.0.1:"), process.stderr.read()
            yield process
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
            assert process.returncode == 0 and "Traceback" not in errors, errors
        finally:
            process.kill()


def score_json(dataset, results, *options, status=0):
    done = vot_run(
        "score", "--dataset", dataset, "--results", results, "--json", "-", *options, status=status
    )
    return json.loads(done.stdout)


def write_rows(path, rows):
    """Each row is a tuple of numbers, a marker or a text."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (",".join(map(str, row)) if isinstance(row, tuple | list) else str(row) for row in rows)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def write_sequence(folder, truth, frames=True, size=(100, 80), **tags):
    """A VOT-layout sequence. `truth` is its rows, or how many frames hold BOX. Frame i has grey level i."""
    truth = [BOX] * truth if isinstance(truth, int) else truth
    write_rows(folder / "groundtruth.txt", truth)
    for name, values in tags.items():
        write_rows(folder / f"{name}.tag", values)
    if not frames:
        write_rows(folder / "sequence", [f"width={size[0]}", f"height={size[1]}"])
        return folder
    (folder / "color").mkdir()
    for index in range(len(truth)):
        image = np.full((size[1], size[0], 3), index % 256, np.uint8)
        (folder / "color" / f"{index + 1:08d}.png").write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return folder


def write_run(results, tracker, sequence, rows, number="001", experiment="baseline"):
    return write_rows(results / tracker / experiment / sequence / f"{sequence}_{number}.txt", rows)


def write_tracker(path, source):
    """A file whose class is named T. Gives its spec."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source), encoding="utf-8")
    return f"{path}:T"


def trajectories(results):
    """The text of every result file, by its path in the folder."""
    files = (path for path in results.rglob("*.txt") if ".superseded" not in path.parts)
    return {path.relative_to(results).as_posix(): path.read_text() for path in files}


FIND_RED = '''
import numpy as np
def find_red(rgb, box):
    """The box's size about the red pixels. With the wrong colour order it finds the blue ones."""
    rows, columns = np.nonzero(rgb[..., 0] > 200)
    return [columns.mean() - box[2] / 3, rows.mean() - box[3] / 3, box[2], box[3]]
'''
RED_TRACKER = """
from red import find_red
class T:
    def init(self, image, box): self.box = box
    def update(self, image): return find_red(image, self.box)
"""


def write_red_square(root):
    """data/s, where a red square passes a blue one and a tracker fails on frame 6; red.py; native.py."""
    truth = [(70, 60, 8, 8) if i == 6 else (10 + 2 * i, 12 + i, 10 + i // 8, 10) for i in range(16)]
    folder = write_sequence(root / "data" / "s", truth)
    for index, path in enumerate(sorted((folder / "color").iterdir())):
        image = np.zeros((80, 100, 3), np.uint8)
        image[12 + index : 22 + index, 10 + 2 * index : 20 + 2 * index, 2] = image[60:70, 5:15, 0] = 255
        path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    write_tracker(root / "red.py", FIND_RED)
    write_tracker(root / "native.py", RED_TRACKER)


def stored_numbers(results, tracker):
    """All the numbers of a tracker's first reset run on the sequence s."""
    text = (results / tracker / "baseline" / "s" / "s_001.txt").read_text()
    return [float(number) for number in text.replace(",", " ").split()]
