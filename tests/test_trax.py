"""Real TraX servers: built on the reference library, and written by hand in Perl."""

import json
import shlex
import shutil
import sys

import numpy as np
import psutil
import pytest
from PIL import Image
from support import (
    score_json,
    stored_numbers,
    trajectories,
    vot_run,
    write_red_square,
    write_rows,
    write_sequence,
    write_tracker,
)

from vot_toolkit.regions import Mask, read_trajectory

PYTHON = shlex.quote(sys.executable)
SERVER = """
import sys
import cv2, numpy as np, trax
from red import find_red
kind, form, *flags = sys.argv[1:]
with trax.Server([kind], [form], metadata={"vot": "python"} if "once" in flags else None) as server:
    box = None
    while (request := server.wait()).type != "quit":
        given = request.image["color"]
        if form == "path":
            rgb = cv2.imread(given.path())[..., ::-1]
        else:
            rgb = given.array()
        if request.type == "initialize":
            assert box is None or "once" not in flags, "started twice"
            region = request.objects[0][0]
            if kind == "mask":
                box = cv2.boundingRect(region.array())
            elif kind == "polygon":
                box = [*np.min(list(region), axis=0), *np.ptp(list(region), axis=0)]
            else:
                box = region.bounds()
        x, y, w, h = find_red(rgb, box)
        if kind == "mask":
            region = trax.Mask.create((rgb[..., 0] > 200).astype(np.uint8))
        elif kind == "polygon":
            region = trax.Polygon.create([(x, y), (x + w, y), (x + w, y + h), (x, y + h)])
        else:
            region = trax.Rectangle.create(x, y, w, h)
        server.status([(region, {"confidence": 0.25})])
"""
PERL = r"""
$| = 1;
my ($version, $fault) = @ARGV;
die "no licence for this toolbox\n" if $fault eq "dies";
print "\@\@TRAX:hello trax.version=$version trax.region=rectangle trax.image=path\n";
my ($x, $y, $w, $h, $step);
while (<STDIN>) {
    exit if /TRAX:quit/;
    ($x, $y, $w, $h) = ($1, $2, $3, $4) if /"([\d.]+),([\d.]+),([\d.]+),([\d.]+)"/;
    $step = $1 if /"step=([\d.]+)"/;
    next if $version == 4 && /TRAX:initialize/;
    sleep 600 if $fault eq "hangs" && /00000004/;
    print "\rframe 12% [==>   ]" x 500 if $fault eq "chatters";
    print $fault eq "babbles" ? "\@\@TRAX:state \"1,2,three\"\n" : "\@\@TRAX:state \"$x,$y,$w,$h\"\n";
    $x += $step;
}
"""


@pytest.fixture
def evaluate(tmp_path):
    write_red_square(tmp_path)
    write_tracker(tmp_path / "server.py", SERVER)
    write_tracker(tmp_path / "drift.pl", PERL)

    def run(*trackers, options=(), **keywords):
        specs = [part for tracker in trackers for part in ("--tracker", tracker)]
        common = ["evaluate", "--dataset", "data", "--results", "out", "--no-report"]
        return vot_run(*common, *specs, *options, cwd=tmp_path, **keywords)

    return run


@pytest.fixture
def library():
    pytest.importorskip("trax", reason="vot-trax is not installed")


@pytest.fixture
def perl():
    if not shutil.which("perl"):
        pytest.skip("perl is not on PATH")


@pytest.mark.parametrize(
    "words", ["rectangle path", "rectangle memory", "rectangle path once", "rectangle path,socket=true"]
)
def test_a_server_gives_the_native_trajectory(tmp_path, evaluate, library, words):
    evaluate("native.py:T", f"trax:{PYTHON} server.py {words}")
    native = stored_numbers(tmp_path / "out", "T")
    assert 2 in native and stored_numbers(tmp_path / "out", "server") == pytest.approx(native, abs=1e-4)
    confidences = (tmp_path / "out/server/baseline/s/s_001_confidence.value").read_text().split()
    assert set(confidences) == {"0.25"}


def test_polygons_and_masks(tmp_path, evaluate, library):
    evaluate("native.py:T", *(f"trax:{PYTHON} server.py {k} path,label={k}" for k in ("polygon", "mask")))
    scores = score_json(tmp_path / "data", tmp_path / "out")["trackers"]
    assert scores["polygon"]["eao"] == pytest.approx(scores["T"]["eao"], abs=1e-4)
    masks = read_trajectory(tmp_path / "out/mask/baseline/s/s_001.txt")
    assert isinstance(masks[1], Mask) and masks.boxes[1].tolist() == [12, 13, 10, 10]
    assert scores["mask"]["failures"] == 1


@pytest.mark.parametrize("words", ["1", "2", "3", "4", "4 chatters"])
def test_a_tracker_in_another_language(tmp_path, evaluate, perl, words):
    source = """
        class T:
            def init(self, image, box): self.box = box
            def update(self, image):
                self.box = self.box._replace(x=self.box.x + 1.5)
                return self.box
        """
    done = evaluate(write_tracker(tmp_path / "same.py", source), f"trax:perl drift.pl {words},step=1.5")
    assert stored_numbers(tmp_path / "out", "drift") == stored_numbers(tmp_path / "out", "T")
    if "chatters" in words:
        assert "12%" not in done.stdout + done.stderr
        assert "12%" in (tmp_path / "out/drift/baseline/s/s_001.log").read_text()


def test_death_before_the_hello_shows_the_trackers_own_error_once(evaluate, perl):
    done = evaluate("trax:perl drift.pl 4 dies", "static", status=1)
    assert done.stderr.count("could not start") == 2  # when it happens, and in the closing summary
    assert "before its TraX hello: no licence for this toolbox" in done.stderr and "static" in done.stdout


def test_a_hang_is_stopped(tmp_path, evaluate, perl):
    done = evaluate(f"trax:perl {tmp_path}/drift.pl 4 hangs", options=["--timeout", "0.5"], status=1)
    assert "frame 4" in done.stderr and "--timeout" in done.stderr
    commands = [" ".join(process.info["cmdline"] or ()) for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if f"{tmp_path}/drift.pl" in command]


def test_an_answer_that_is_no_region_is_quoted(evaluate, perl):
    assert "1,2,three" in evaluate("trax:perl drift.pl 3 babbles", status=1).stderr


def test_a_missing_program_is_bad_usage(evaluate):
    assert "./nowhere cannot be run" in evaluate("trax:./nowhere", status=2).stderr


def test_an_edit_of_the_script_reruns_it(tmp_path, evaluate, perl):
    evaluate("trax:perl drift.pl 4")
    assert "nothing to do" in evaluate("trax:perl drift.pl 4").stderr
    write_tracker(tmp_path / "drift.pl", PERL + "# edited")
    assert "drift.pl changed" in evaluate("trax:perl drift.pl 4").stderr


def test_an_official_workspace_is_evaluated_and_scored_where_it_lies(tmp_path, evaluate, library):
    evaluate("native.py:T")
    workspace = tmp_path / "workspace"
    shutil.copytree(tmp_path / "data", workspace / "sequences")
    write_tracker(tmp_path / "wrapped.py", SERVER.replace("sys.argv[1:]", "'rectangle', 'path', 'once'"))
    write_rows(workspace / "config.yaml", ["registry: [./trackers.ini]", "stack: mine.yaml"])
    entry = ["[Red]", "label = Red", "protocol = traxpython", "command = wrapped", f"paths = {tmp_path}"]
    write_rows(workspace / "trackers.ini", entry)
    vot_run("evaluate", "--dataset", workspace, "--no-report")
    native = stored_numbers(tmp_path / "out", "T")
    assert stored_numbers(workspace / "results", "Red") == pytest.approx(native, abs=1e-4)
    scores = json.loads(vot_run("score", "--dataset", workspace, "--json", "-").stdout)
    assert scores["trackers"]["Red"]["failures"] == 1
    assert vot_run("pack", "--dataset", workspace, cwd=tmp_path).stdout.strip().endswith("Red-workspace.zip")


ECHO = """
import os, sys
assert sys.argv[1:] != ["fresh"] or not os.listdir(), "the folder has been used"
open("state", "w").close()
print("@@TRAX:hello trax.version=3")
for line in sys.stdin:
    box = line.split()[2] if "initialize" in line else box
    print("@@TRAX:state", box)
"""
FOLDER = """
frames = open("frames_color.txt").read().split()
offset, region = open("query_obj0.txt").read().split()
open("output_obj0.txt", "w").write((region + "\\n") * len(frames))
open("output_obj0_confidence.txt", "w").write("0.5\\n" * len(frames))
"""
IN_PYTHON = """
import os
class Tracker:
    def __init__(self, dx): self.dx = float(dx)
    def init(self, path, new): self.box = new[0]
    def update(self, path):
        assert os.path.isfile(path)
        return (self.box[0] + self.dx, *self.box[1:]), {"confidence": 0.5}
"""


@pytest.fixture
def diamonds(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / "data" / name, [(30, 10, 50, 30, 30, 50, 10, 30)] * 3)
    for name, source in (("echo", ECHO), ("in_folder", FOLDER), ("in_python", IN_PYTHON)):
        write_tracker(tmp_path / f"{name}.py", source)

    def run(tracker, *options, status=0):
        arguments = ["--dataset", "data", "--results", "out", "--no-report", "--tracker", tracker, *options]
        done = vot_run("evaluate", *arguments, cwd=tmp_path, status=status)
        return done, {
            path.split("/")[0]: text.split()[1] for path, text in trajectories(tmp_path / "out").items()
        }

    return run


def test_a_trax_box_tracker_gets_the_enclosing_box_unless_asked(diamonds):
    assert diamonds(f"trax:{PYTHON} echo.py")[1] == {"echo": "10.0,10.0,40.0,40.0"}
    assert diamonds(f"trax:{PYTHON} echo.py", "--scale-start-box")[1]["echo"].endswith(",28.2843")


def test_every_protocol_of_a_registry_runs_and_a_bad_entry_spoils_only_itself(tmp_path, diamonds):
    entries = {
        "Trax": ["protocol = trax", f"command = {PYTHON} echo.py fresh"],
        "Folder": ["protocol = folderpython", "command = in_folder", "convert = rectangle"],
        "Python": ["protocol = python", "command = in_python", "convert = rectangle", "arg_dx = 2"],
        "Slow": [
            "protocol = trax",
            "command = sh -c 'echo @@TRAX:hello; read a; echo @@TRAX:state 1; sleep 99'",
            "timeout = 0.3",
        ],
        "Odd": ["protocol = telepathy", "command = x"],
        "Gone": ["protocol = trax", "command = ./nowhere"],
    }
    write_rows(
        tmp_path / "trackers.ini", [line for name, own in entries.items() for line in (f"[{name}]", *own)]
    )
    done, answers = diamonds("trackers.ini", status=1)
    assert answers == {
        "Trax": "10.0,10.0,40.0,40.0",
        "Folder": "10.0,10.0,40.0,40.0",
        "Python": "12.0,10.0,40.0,40.0",
    }
    assert all(
        text in done.stderr for text in ("no answer in 0.3 s", "Unknown protocol 'telepathy'", "nowhere")
    )
    for name in ("Folder", "Python"):
        assert (tmp_path / f"out/{name}/baseline/a/a_001_confidence.value").read_text().split() == ["0.5"] * 2
    assert diamonds("trackers.ini", status=1)[0].stderr.count("nothing to do") == 3


OPENING = """
import os, cv2
def seen(path):
    image = cv2.imread(path, cv2.IMREAD_UNCHANGED)
    return 0, 0, 50 + int(image.max()), 50 + len(image)
class Tracker:
    def init(self, path, new): pass
    def update(self, path): return seen(path)
class Native:
    def init(self, image, box): pass
    def update(self, image): return 0, 0, 50 + int(image.max()), 50 + len(image)
if __name__ == "__main__":
    lines = ["%d,%d,%d,%d\\n" % seen(path) for path in open("frames_color.txt").read().split()]
    open("output_obj0.txt", "w").writelines(lines)
"""


def test_trackers_that_get_files_see_rotated_and_16_bit_frames_as_others_do(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, level, extra in (("deep", np.uint16(700), {}), ("turned", np.uint8(7), {"exif": exif})):
        for number, path in enumerate(sorted(write_sequence(tmp_path / "data" / name, 3).glob("color/*"))):
            Image.fromarray(np.full((80, 100), level * number)).save(path, **extra)
    write_tracker(tmp_path / "opening.py", OPENING)
    entries = [f"[{name}]\nprotocol = {name}\ncommand = opening" for name in ("folderpython", "python")]
    write_rows(tmp_path / "trackers.ini", entries)
    trackers = "--tracker", "trackers.ini", "--tracker", "opening.py:Native"
    vot_run("evaluate", "--dataset", "data", "--results", "out", "--no-report", *trackers, cwd=tmp_path)
    runs = trajectories(tmp_path / "out")
    assert len(runs) == 6
    assert {(path.split("/")[2], text.split()[-1]) for path, text in runs.items()} == {
        ("deep", "0.0,0.0,305.0,130.0"),
        ("turned", "0.0,0.0,64.0,150.0"),
    }


def test_a_crash_is_quoted_by_its_own_error_and_not_a_destructors(tmp_path, diamonds):
    source = """
        class Wrapper:
            def __del__(self): raise OSError("the handle is closed")
        wrapper = Wrapper()
        print("@@TRAX:hello")
        raise KeyError("backbone")
        """
    write_tracker(tmp_path / "crash.py", source)
    problem = diamonds(f"trax:{PYTHON} crash.py", status=1)[0].stderr.splitlines()[-1]
    assert "KeyError: 'backbone'" in problem and "handle" not in problem
