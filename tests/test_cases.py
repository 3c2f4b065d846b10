"""Each input of ../shared/cases gives what its case.json says, through the real command."""

import json
import shutil

import pytest
from conftest import SHARED
from support import vot_run

from vot_toolkit import load_dataset

CASES = sorted(path.parent for path in SHARED.parent.glob("cases/*/case.json"))


@pytest.mark.skipif(not CASES, reason="the cases (../shared/cases) are not here")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    expected = json.loads((case / "case.json").read_text())
    for path in filter(lambda path: path.is_file(), case.rglob("*")):  # the originals are read-only
        (copy := tmp_path / path.relative_to(case)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    command, *options = expected["command"]
    dataset = options[options.index("--dataset") + 1]
    if command == "check":
        vot_run(command, *options, cwd=tmp_path)
        names = [name for sequence in load_dataset(tmp_path / dataset) for name in sequence.attributes]
        assert {name: names.count(name) for name in names} == expected["sequences_with_attribute"]
        return
    if command == "evaluate":
        vot_run(command, *options, "--no-report", "--workers", 0, cwd=tmp_path)
        options = ["--dataset", dataset]
    trackers = json.loads(vot_run("score", *options, "--json", "-", cwd=tmp_path).stdout)["trackers"]
    scores = {name: tracker["success_auc"] for name, tracker in trackers.items()}
    assert scores == pytest.approx(expected["success_auc"], abs=1e-6)
