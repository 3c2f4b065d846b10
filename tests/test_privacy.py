"""Nothing in a report's folder holds an absolute path or a secret."""

import base64
import json
import re

import pytest
from support import BOX, score_json, vot_run, write_run, write_sequence, write_tracker

from vot_toolkit.privacy import public_names, without_paths, without_secrets
from vot_toolkit.tracker_entries import tracker_specs

TRACKER = """
    class T:
        def __init__(self, weights: str = "", token: str = "", password: str = "", cls_token: str = "mean"):
            self.weights, self.password = weights, password
        def init(self, image, box): self.box = box
        def update(self, image): return self.box

    class Raises(T):
        def update(self, image): raise OSError(f"{self.password} does not open {self.weights}")

    class NeverStarts(T):
        def __init__(self, weights: str = ""): open(weights + ".missing")
"""


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("/home/ann/data/s/1.jpg is corrupt (log: /tmp/r/s_001.log).", "1.jpg is corrupt (log: s_001.log)."),
        ("in /Users/Ann B Lee/data (1)/a.txt, line 3", "in a.txt, line 3"),
        ("No such file: '/mnt/a b c d e/w.pth'", "No such file: 'w.pth'"),
        (r"C:\Users\ann\w.pth or 'D:\\a\\b.pth' or \\server\share\c", "w.pth or 'b.pth' or c"),
        ("trax:/opt/bin/t file:///srv/a.json ~/b/c.py:T PATH=/a/b:/c/d", "trax:t a.json c.py:T PATH=b:d"),
        ("t,weights=%2Fhome%2Fann%2Fw.pth,size=3", "t,weights=w.pth,size=3"),
        ("‘/home/ann/a’ </home/ann/b> 2>/home/ann/c, -I/home/ann/d", "‘a’ <b> 2>c, -Id"),
        ("sqlite:////home/ann/a.db pwd=hunter2", "sqlite:///a.db pwd=…"),
        ("t,token=abc123: failed", "t,token=…: failed"),
        ("{'api_key': 'a b', 'size': 3} --password hunter2 x", "{'api_key': …, 'size': 3} --password … x"),
        ("https://ann:pw@host.example/w.pth?v=1&sig=abcd", "https://…@host.example/w.pth?v=1&sig=…"),
        (f"401 for hf_{'a1B2' * 8}; Authorization: Bearer abc.def", "401 for …; Authorization: Bearer …"),
        (f"t,wandb_key={'0a' * 20}", "t,wandb_key=…"),
        ("R (failures/100), and/or 1 / 2, ../x, </b>, ckpt/a.pth, https://host.example/a/b", None),
        ("t,cls_token=mean,num_tokens=256,token=true,token_len=1,key=value_projection_layer", None),
        ("The token is a patch.", None),
        ("kcf,sig=0.125 and kcf,sig=1e-05", None),
    ],
)
def test_paths_and_secrets_go_and_the_rest_stays(text, public):
    assert without_paths(without_secrets(text)) == (public or text)


def test_names_stay_distinct():
    names = ["t,w=/home/ann/a/best.pth", "t,w=/home/ann/b/best.pth", "u,token=abcd", "u,token=efgh"]
    shown = ["t,w=a/best.pth", "t,w=b/best.pth", "u,token=… (1)", "u,token=… (2)"]
    assert list(public_names(names).values()) == shown


def test_a_variants_name_holds_no_secret(tmp_path):
    specs = tracker_specs({"t": {"use": "ncc", "grid": {"api_key": ["abcd", "efgh"], "k": [1]}}}, tmp_path)
    assert {spec.name: spec.params["api_key"] for spec in specs} == {
        "t,api_key=…,k=1 (1)": "abcd",
        "t,api_key=…,k=1 (2)": "efgh",
    }


def contents(folder):
    """Each file's bytes, and those of the files that the page holds."""
    found = {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    embedded = re.findall(rb"base64,([\w+/=]+)", found["index.html"])
    return found | {f"embedded {index}": base64.b64decode(one) for index, one in enumerate(embedded)}


def assert_private(folder, *texts):
    for name, content in contents(folder).items():
        assert not [text for text in texts if text.encode() in content], name


def test_a_report_of_failing_trackers_and_broken_frames_has_no_path_and_no_secret(tmp_path):
    home = tmp_path / "Ann Private"
    write_sequence(home / "data" / "s", [BOX] * 8 + [(70, 50, 20, 20)] * 8)
    use = write_tracker(home / "code" / "t.py", TRACKER)
    for run in "ab":
        write_tracker(home / run / "best.pth", "")
    weights = [str(home / run / "best.pth") for run in "ab"]
    trackers = {
        "good": {
            "use": use,
            "params": {"password": "hunter2"},
            "grid": {"weights": weights, "token": ["s3cr3t"]},
        },
        "raises": {"use": use[:-1] + "Raises", "params": {"password": "swordfish", "weights": weights[0]}},
        "never": {"use": use[:-1] + "NeverStarts", "params": {"weights": weights[0]}},
    }
    (home / "x.yaml").write_text(json.dumps({"dataset": "data", "results": "results", "trackers": trackers}))
    hidden = str(tmp_path), tmp_path.name, "Private", "hunter2", "s3cr3t", "swordfish"

    vot_run("evaluate", home / "x.yaml", "--report", home / "first", cwd=home, status=1)
    assert_private(home / "first", *hidden)
    scores = json.loads((home / "first" / "scores.json").read_bytes())
    assert list(scores["trackers"]) == [f"good,weights={run}/best.pth,token=…" for run in "ab"]
    parameters = scores["trackers"]["good,weights=b/best.pth,token=…"]["parameters"]
    assert parameters.items() >= {"weights": "b/best.pth", "token": "…", "password": "…"}.items()
    assert "… does not open best.pth" in str(scores["problems"]) and "best.pth.missing" in str(
        scores["problems"]
    )
    assert "weights = a/best.pth" in (home / "first" / "tables" / "parameters.md").read_text("utf-8")

    (home / "data" / "s" / "color" / "00000009.png").write_bytes(b"cut short")
    write_run(home / "results", "foreign", "s", [1, *[BOX] * 7, 2, 0, 0, 0, 0, 1, BOX, BOX])
    write_run(home / "results", "short", "s", [1, BOX])
    inputs = "--dataset", home / "data", "--results", home / "results"
    vot_run("report", *inputs, "--out", home / "second", status=1)
    assert_private(home / "second", *hidden)
    page = (home / "second" / "index.html").read_text("utf-8")
    assert "data/s/color/00000009.png is corrupt" in page and "does not open best.pth" in page

    printed = json.dumps(score_json(home / "data", home / "results", status=1))
    assert "Private" in printed and not [secret for secret in hidden[3:] if secret in printed]
