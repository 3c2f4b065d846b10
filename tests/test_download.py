"""`vot-run download`, against a server on loopback that follows the format of VOT's description.json."""

import hashlib
import io
import json
import os
import subprocess
import threading
import time
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from support import COMMAND, vot_run, write_rows

from vot_toolkit import InputError, download, load_dataset
from vot_toolkit.datasets import PRESETS, list_names, transfer
from vot_toolkit.datasets.sources import CHALLENGES

DESCRIPTION, FRAMES = "/vot2020/shortterm/description.json", "/sequences/bag.zip"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        site.requests.append((self.path, start))
        fault = site.faults[self.path].pop(0) if site.faults[self.path] else None
        data = (
            json.dumps(site.description).encode() if self.path == DESCRIPTION else site.files.get(self.path)
        )
        if data is None or isinstance(fault, int) or start >= len(data):
            self.send_error(404 if data is None else fault or 416)
            return
        start = 0 if fault == "no ranges" else start
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.end_headers()
        body = data[start:][::-1] if fault == "garbled" else data[start:]
        self.wfile.write(body[:10_000] if fault in ("cut", "stall") else b"" if fault == "silent" else body)
        if fault == "stall":
            site.released.wait(60)

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    """`faults` lists, by path, what goes wrong with each of the next requests."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{DESCRIPTION}"
        self.files, self.requests, self.faults, self.released = {}, [], defaultdict(list), threading.Event()
        self.description = {"name": "VOT-ST2020", "sequences": [self.entry("bag"), self.entry("cup")]}

    def entry(self, name):
        random = np.random.RandomState(0)
        images = [cv2.imencode(".jpg", random.randint(0, 256, (200, 300, 3), np.uint8))[1] for _ in range(3)]
        frames = {f"{number:08d}.jpg": image.tobytes() for number, image in enumerate(images, 1)}
        annotations = {
            "groundtruth.txt": "1,2,30,40\n" * 3,
            "anchor.value": "1\n0\n-1\n",
            "blur.tag": "0\n1\n",
        }
        color = self.archive(f"/sequences/{name}.zip", f"../../sequences/{name}.zip", zipped(frames), "sha1")
        return {
            "name": name,
            "fps": 30,
            "length": 3,
            "width": 300,
            "height": 200,
            "annotations": self.archive(f"/vot2020/shortterm/{name}.zip", f"{name}.zip", zipped(annotations)),
            "channels": {"color": color | {"pattern": "%08d.jpg"}},
        }

    def archive(self, path, url, data, algorithm="md5"):
        self.files[path] = data
        digests = {
            "checksum": hashlib.new(algorithm, data).hexdigest(),
            "uid": hashlib.sha512(data).hexdigest(),
        }
        return {"url": url, "compressed": len(data), "uncompressed": len(data), **digests}

    def replace_frames(self, data):
        self.description["sequences"][0]["channels"]["color"] = self.archive(FRAMES, FRAMES, data)

    def starts(self, path):
        return [start for asked, start in self.requests if asked == path]


@pytest.fixture
def site(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "PAUSES", (0, 0, 0))
    monkeypatch.chdir(tmp_path)
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def assert_whole(folder, names=("bag", "cup")):
    dataset = load_dataset(folder)
    assert [sequence.name for sequence in dataset] == list(names)
    assert all(sequence.frame_problem() is None and sequence.image(2).any() for sequence in dataset)
    assert not (folder / ".download").exists()


def test_download_makes_a_dataset_that_knows_its_benchmark(site, tmp_path):
    folder = tmp_path / "sequences" / "vot2020"
    assert vot_run("download", site.url).stdout.strip() == str(folder)
    assert_whole(folder)
    bag = load_dataset(folder)["bag"]
    assert (bag.benchmark, list(bag.anchors), bag.tags["blur"].tolist()) == ("vot2020", [0, 2], [0, 1, 0])
    site.requests.clear()
    download(site.url)
    assert site.requests == [(DESCRIPTION, 0)]


def test_a_name_stands_for_its_address(site, monkeypatch):
    monkeypatch.setattr("vot_toolkit.datasets.downloading.VOT_SERVER", site.url.split("vot2020")[0])
    assert_whole(download("VOT-2020"))
    assert CHALLENGES.keys() <= PRESETS.keys()


def test_a_test_set_with_several_targets_and_channels(site):
    entry, first = site.description["sequences"][0], "m1,2,2,2,0,4\n"
    files = {"groundtruth_a.txt": first, "groundtruth_b.txt": "0\n" + first}
    entry["annotations"] = site.archive("/vot2020/shortterm/bag.zip", "bag.zip", zipped(files))
    entry["channels"]["ir"] = entry["channels"]["color"]
    (video,) = load_dataset(download(site.url, sequences="bag")).videos
    assert (list(video.targets), list(video.channels)) == (["a", "b"], ["color", "ir"])
    assert (len(video), video.withheld, video.frame_problem()) == (3, True, None)


def test_some_sequences_and_then_others(site):
    assert_whole(download(site.url, "here", "cup"), ["cup"])
    assert_whole(download(site.url, "here", "bag"))
    with pytest.raises(InputError, match="Did you mean 'cup'"):
        download(site.url, "here", "cop")


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        (["cut"] * 6, [0, 10_000, 20_000, 30_000, 40_000, 50_000, 60_000]),
        (["cut", "no ranges"], [0, 10_000]),
        (["cut", 416], [0, 10_000, 0]),
        ([503, 429], [0, 0, 0]),
        (["garbled"], [0, 0]),
    ],
)
def test_passing_faults_are_overcome(site, faults, starts):
    site.faults[FRAMES] = list(faults)
    assert_whole(download(site.url))
    assert site.starts(FRAMES) == starts


def test_a_lost_connection_is_resumed_by_the_same_call(site, tmp_path):
    site.faults[FRAMES] = ["cut", *["silent"] * 3]
    with pytest.raises(InputError, match=r"cut short.*The same command resumes"):
        download(site.url, "here")
    assert list_names(tmp_path / "here") == ["list.txt"]
    with pytest.raises(InputError, match="names bag, but no such sequence"):
        load_dataset("here")
    site.requests.clear()
    assert_whole(download(site.url, "here"))
    assert (site.starts(FRAMES), site.starts("/vot2020/shortterm/bag.zip")) == ([10_000], [])


def test_a_killed_download_is_resumed_and_a_second_one_refused_meanwhile(site, tmp_path):
    site.faults[FRAMES] = ["stall"]
    with subprocess.Popen([*COMMAND, "download", site.url, "--out", "here"]) as process:
        try:
            deadline = time.monotonic() + 60
            while not any(path.stat().st_size == 10_000 for path in tmp_path.glob("here/.download/*")):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            with pytest.raises(InputError, match="Another vot-run is downloading"):
                download(site.url, "here")
        finally:
            process.kill()
    assert list_names(tmp_path / "here") == ["list.txt"]
    assert_whole(download(site.url, "here"))
    assert site.starts(FRAMES) == [0, 10_000]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda site: site.files.update({FRAMES: zipped({"1.jpg": "x"})}), "has the checksum"),
        (lambda site: site.files.pop(FRAMES), "answered 404"),
        (lambda site: site.replace_frames(b"<html>"), "not a readable zip file"),
        (lambda site: site.replace_frames(zipped({"1.jpg": "x", "../../../../out": "x"})), "leads out of"),
        (lambda site: site.replace_frames(zipped({"..\\..\\out": "x"})), "leads out of"),
        (lambda site: site.replace_frames(zipped({os.path.abspath("out"): "x"})), "leads out of"),
        (lambda site: site.replace_frames(zipped({"1.jpg": bytes(4 << 20)})), "over 100 times its size"),
        (
            lambda site: site.description["sequences"][0]["annotations"].update(url="file:bag.zip"),
            "not an http",
        ),
    ],
)
def test_a_bad_archive_costs_only_its_sequence(site, tmp_path, monkeypatch, damage, message):
    monkeypatch.setattr(transfer, "ALWAYS_UNPACKED", 1 << 20)
    damage(site)
    with pytest.raises(InputError, match=f"bag is left out: .*{message}"):
        download(site.url, "here")
    assert list_names(tmp_path) == ["here"]
    assert list_names(tmp_path / "here") == ["cup", "list.txt"]
    assert not list(tmp_path.glob("here/.download/**/*.jpg"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "../out"}, r"not the description of a VOT dataset.*sequences\[0\]\.name"),
        ({"channels": {"../../out": {"url": "a"}}}, "not the description of a VOT dataset"),
        ({"annotations": None}, "not the description of a VOT dataset"),
        ({"annotations": {"url": "a", "uncompressed": 10**17}}, "MB free"),
    ],
)
def test_a_bad_description_fetches_nothing(site, change, message):
    site.description["sequences"][0].update(change)
    with pytest.raises(InputError, match=message):
        download(site.url, "here")
    assert site.requests == [(DESCRIPTION, 0)]


def test_an_oversized_file_is_refused(site, monkeypatch):
    monkeypatch.setattr("vot_toolkit.datasets.downloading.MAX_DESCRIPTION", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        download(site.url)


def test_other_data_is_never_overwritten(site, tmp_path):
    files = [write_rows(tmp_path / "here" / name, ["bag"]) for name in ("bag/groundtruth.txt", "list.txt")]
    assert "is not this dataset's bag" in vot_run("download", site.url, "--out", "here", status=2).stderr
    assert [file.read_text() for file in files] == ["bag\n", "bag\n"]


def test_sets_that_need_a_sign_up_say_where_and_how(tmp_path):
    text = vot_run("download", "GOT-10k", cwd=tmp_path).stdout
    assert "got-10k.aitestunion.com" in text
    assert "sequences/got10k/val/list.txt" in text
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match=r"motchallenge\.net"):
        download("MOT17")
    with pytest.raises(InputError, match="Did you mean 'lasot'"):
        download("lassot")
