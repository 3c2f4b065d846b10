"""The viewer's server, through the real command: who may ask, and what it answers."""

import http.client
import json
import shlex
import shutil
import socket
import sys
from urllib.parse import urlencode, urlsplit

import cv2
import numpy as np
import psutil
import pytest
from support import BOX, viewing, vot_run, write_rows, write_run, write_sequence, write_tracker

import vot_toolkit

pytest.importorskip("starlette", reason="the view extra is not installed")

ROUTES = ["", "main.js", "list", "scene", "shapes", "channels", "picture", "command", "filmstrip"]


def get(address, route="", host=None, **query):
    """The status and the body. A route that begins with a slash goes without the token."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    path = route if route.startswith("/") else parts.path + route
    connection.request(
        "GET", f"{path}?{urlencode({'q': json.dumps(query)})}", headers={"Host": host} if host else {}
    )
    response = connection.getresponse()
    return response.status, response.read()


def ask(address, route, **query):
    status, body = get(address, route, **query)
    assert status == 200, body
    return json.loads(body)


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """`half` overlaps by a third, `torn` has a damaged file, and frame 3 of `b` is damaged."""
    root = tmp_path_factory.mktemp("viewer")
    for name in "ab":
        write_sequence(root / "data" / name, 30, occlusion=[0] * 10 + [1] * 5 + [0] * 15)
        write_run(root / "results", "half", name, [1, *[(30, 20, 20, 20)] * 9, 2, 0, 0, 0, 0, 1, *[BOX] * 14])
        write_run(root / "results", "torn", name, [1, *[BOX] * 28, "20,x" if name == "b" else BOX])
    write_run(root / "results", "half", "a", [1, *[BOX] * 29], number="002")
    write_rows(root / "results/half/baseline/a/a_001_confidence.value", ["", *[0.25] * 29])
    (root / "data/b/color/00000004.png").write_bytes(b"no image")
    return root


@pytest.fixture(scope="module")
def server(root):
    before = snapshot(root)
    with viewing("--dataset", root / "data", "--results", root / "results", cwd=root) as server:
        yield server
    assert snapshot(root) == before


def test_nothing_is_served_without_the_token_or_to_another_host(server):
    address, port = server.address, urlsplit(server.address).port
    token = urlsplit(address).path.strip("/")
    refusal = 403, b"Open the address that vot-run view printed."
    for route in ROUTES:
        for key in ("", f"{token[:-1]}/", f"{token}x/", "%C3%A9/"):
            assert get(address, f"/{key}{route}", sequence="a") == refusal
        for host in (
            "example.com",
            f"example.com:{port}",
            "127.0.0.1.example.com",
            "localhost:1@example.com",
        ):
            assert get(address, route, host, sequence="a") == refusal
    assert len(token) >= 32
    assert get(address, host="localhost:9000")[0] == 200  # the near end of a tunnel
    listening = [one.laddr for one in psutil.Process(server.pid).net_connections() if one.status == "LISTEN"]
    assert listening == [("127.0.0.1", port)]


def test_no_request_names_a_path(server, root):
    for route in ("../server.py", "..%2Fserver.py", str(root / "data/a/groundtruth.txt")[1:]):
        assert get(server.address, route)[0] == 404
    for query in (
        {"sequence": "../data/a", "channel": "color"},
        {"sequence": "a", "channel": "../b/color"},
        {"sequence": "a", "channel": "color", "frame": -1},
        {"sequence": "a", "channel": "color", "frame": 30},
        {"sequence": "a", "channel": "color", "frame": "00000001.png"},
    ):
        assert get(server.address, "picture", **query)[0] == 422


def test_the_scores_are_those_of_score_and_a_damaged_file_costs_one_cell(server, root):
    listed = ask(server.address, "list")
    half, torn = listed["trackers"]
    scored = vot_toolkit.score(root / "data", root / "results")
    assert listed["measures"][0]["label"] == "Failures"
    assert half["scores"][0] == [scored["half"].sequences[name]["failures"] for name in "ab"] == [0.5, 1]
    assert torn["scores"][0] == [0, None] and torn["overall"][0] == "–"
    assert torn["faults"][0] is None and "b_001.txt" in torn["faults"][1]
    tracks = ask(server.address, "scene", sequence="b", trackers=["half", "torn"])["tracks"]
    assert tracks[0]["failures"] == [10] and "b_001.txt" in tracks[1]["message"]


def test_a_scene_has_the_chosen_runs_overlaps_and_states(server):
    query = {"sequence": "a", "trackers": ["half", "torn"]}
    scene = ask(server.address, "scene", pair=["half", "torn"], **query)
    assert scene["runs"] == [{"number": 1, "failures": 1}, {"number": 2, "failures": 0}]
    assert scene["tracks"][0]["overlaps"][:3] == [-1, 333, 333]
    assert scene["tags"] == [["occlusion", [[10, 14]]]] and scene["disagreements"] == [[1, 10]]
    frames = ask(server.address, "shapes", count=16, **query)
    assert [frame["states"][0]["word"] for frame in frames[9:]] == ["", "failed", *["waits"] * 4, "starts"]
    assert frames[1]["states"][0]["confidence"] == "0.25"
    assert frames[1]["shapes"][0][1]["rings"] == [[[30, 20], [50, 20], [50, 40], [30, 40]]]
    half, torn = ask(server.address, "scene", run=2, **query)["tracks"]
    assert half["overlaps"][1] == 1000 and torn["message"] == "It has no run 2 on this sequence, only 1."


def test_the_render_command_keeps_the_run_and_the_colours(server, root):
    marks = [{"sequence": "a", "frame": frame, "run": 2} for frame in (9, 4)]
    assert shlex.split(ask(server.address, "command", marks=marks, trackers=["half"], columns=1)) == [
        *("vot-run", "render", "--dataset", str(root / "data"), "--results", str(root / "results")),
        *shlex.split("--protocol reset --tracker half --colour 'half=#D55E00' --sequence a:4,9@2"),
        *shlex.split("--columns 1 --out filmstrip.pdf"),
    ]
    assert get(server.address, "filmstrip", marks=marks, trackers=[])[0] == 422


def test_a_damaged_result_does_not_keep_the_others_from_a_filmstrip(server):
    order = {"marks": [{"sequence": "b", "frame": 8}], "trackers": ["half", "torn"]}
    assert "--tracker half --colour" in ask(server.address, "command", **order)
    assert get(server.address, "filmstrip", **order)[1].startswith(b"%PDF")


def test_a_target_that_enters_late_is_shown_on_its_own_frames(tmp_path):
    folder = write_sequence(tmp_path / "data/walk", 40)
    (folder / "groundtruth.txt").unlink()
    (folder / "color").rename(folder / "img1")
    rows = [
        (frame + 1, key, frame, key, 9, 9) for key, first in ((1, 0), (2, 25)) for frame in range(first, 40)
    ]
    write_rows(folder / "gt/gt.txt", rows)
    with viewing("--dataset", tmp_path / "data", cwd=tmp_path) as server:
        (frame,) = ask(server.address, "shapes", sequence="walk-2", frame=3)
        _, body = get(server.address, "picture", sequence="walk-2", channel="color", frame=3)
    assert {one["target"]: one["rings"][0][0] for one in frame["shapes"][0]} == {"1": [28, 1], "2": [28, 2]}
    assert cv2.imdecode(np.frombuffer(body, np.uint8), cv2.IMREAD_COLOR).mean() == pytest.approx(28, abs=0.6)


def test_a_damaged_frame_is_a_message_and_the_next_is_served(server):
    status, body = get(server.address, "picture", sequence="b", channel="color", frame=3)
    assert status == 422 and b"00000004.png is corrupt" in body
    _, body = get(server.address, "picture", sequence="b", channel="color", frame=20, shrink=2)
    image = cv2.imdecode(np.frombuffer(body, np.uint8), cv2.IMREAD_COLOR)
    assert image.shape == (40, 50, 3) and image.mean() == pytest.approx(20, abs=0.6)


def test_runs_appear_while_an_evaluation_goes_on_with_the_answers_that_failed(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / "data" / name, 12)
    (results := tmp_path / "results").mkdir()
    source = """
    class T:
        def init(self, image, box): pass
        def update(self, image): return (60, 50, 9, 9) if image[0, 0, 0] == 3 else (20, 20, 20, 20)
    """
    tracker = write_tracker(tmp_path / "t.py", source)
    with viewing("--dataset", tmp_path / "data", "--results", results) as server:
        assert ask(server.address, "list")["trackers"] == []
        vot_toolkit.evaluate(tmp_path / "data", [tracker], results=results, sequences="a", report=False)
        (listed,) = ask(server.address, "list")["trackers"]
        assert listed["scores"][0] == [1, None]
        (frame,) = ask(server.address, "shapes", sequence="a", trackers=["T"], frame=3)
        assert frame["states"][0]["word"] == "failed" and frame["shapes"][0][1]["rings"][0][0] == [60, 50]

        shutil.rmtree(results / "T")
        write_run(results, "T", "a", [1, *[BOX] * 11])
        assert ask(server.address, "scene", sequence="a", trackers=["T"])["tracks"][0]["failures"] == []


def test_masks_of_several_targets_are_outlined(tmp_path):
    from PIL import Image

    labels = np.zeros((40, 60), np.uint8)
    labels[5:15, 10:30], labels[20:30, 40:50] = 1, 2
    for folder in ("data/Annotations/480p/v", "results/t/v"):
        (tmp_path / folder).mkdir(parents=True)
        for frame in range(4):
            image = Image.fromarray(labels)
            image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
            image.save(tmp_path / folder / f"{frame:05d}.png")
    with viewing("--dataset", tmp_path / "data", "--results", tmp_path / "results") as server:
        channels = ask(server.address, "channels", sequence="v-2")
        assert channels["size"] == [60, 40] and "blank" in channels["message"]
        assert ask(server.address, "scene", sequence="v-2", trackers=["t"])["target"] == "2"
        (frame,) = ask(server.address, "shapes", sequence="v-2", trackers=["t"], frame=1)
    drawn = {
        (one["tracker"], one["target"]): np.min(one["rings"][0], 0).tolist() for one in frame["shapes"][0]
    }
    corners = {"1": [10.5, 5.5], "2": [40.5, 20.5]}
    assert drawn == {(tracker, key): corner for tracker in (None, "t") for key, corner in corners.items()}


def test_the_browser_is_given_a_ticket_that_works_once_and_not_the_token(root, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\nimport sys\nprint(sys.argv[1])\n")
    browser.chmod(0o700)
    with viewing("--dataset", root / "data", cwd=tmp_path, browser=browser) as server:
        ticket = server.stdout.readline().strip()
        assert urlsplit(server.address).path.strip("/") not in ticket
        assert [get(ticket)[0], get(ticket)[0]] == [307, 403]


def test_bad_options_are_refused_before_any_address_is_printed(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, words in (
            ({"results": root / "nowhere"}, "does not exist"),
            ({"trackers": "halt"}, "Did you mean 'half'"),
            ({"convention": "all"}, "one convention at a time"),
            ({"convention": "exakt"}, "Did you mean 'exact'"),
            ({"port": taken.getsockname()[1]}, "already in use"),
        ):
            with pytest.raises(vot_toolkit.InputError, match=words):
                vot_toolkit.view(root / "data", **{"results": root / "results", "browser": False} | options)


def test_without_the_extra_the_command_says_how_to_install_it(root, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['uvicorn'] = None\n")
    done = vot_run("view", "--dataset", root / "data", env={"PYTHONPATH": str(tmp_path)}, status=2)
    assert "pip install '.[view]'" in done.stderr
