"""The established toolkits' own figures for real, published results."""

import csv
import json
import shutil
import tarfile
from collections import defaultdict

import numpy as np
import pytest
from support import score_json, vot_run

from vot_toolkit import score
from vot_toolkit.analysis import CONVENTIONS
from vot_toolkit.measures.eao import derive_interval
from vot_toolkit.regions import Overlap, Trajectory


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "expected/scores.json").read_text())


def assert_met(documents, expected):
    by_convention = {document["convention"]: document["trackers"] for document in documents}
    for name, conventions in expected.items():
        for convention, figures in conventions.items():
            ours = by_convention[convention][name]
            for key, figure in figures.items():
                if key == "eao_by_tag":
                    assert {tag: ours["attributes"][tag]["eao"] for tag in figure} == pytest.approx(
                        figure, abs=1e-4
                    )
                else:
                    tolerance = 1e-9 if key == "failures" else 1e-4
                    assert ours[key] == pytest.approx(figure, abs=tolerance), (name, convention, key)


@pytest.mark.parametrize("truth", ["sequences", "VOT2018.json"])
def test_vot2018(shared, expected, truth):
    folder = shared / "published/vot2018"
    documents = score_json(folder / truth, folder / "results", "--convention", "all")
    assert_met(documents, {name: figures for name, figures in expected["vot2018"].items() if name != "Mixed"})


def test_uneven_repetitions(shared, expected, tmp_path):
    folder = shared / "published/vot2018"
    for k, name in enumerate(sorted(path.name for path in (folder / "sequences").iterdir() if path.is_dir())):
        (target := tmp_path / "Mixed/baseline" / name).mkdir(parents=True)
        for number, tracker in enumerate(["DaSiamRPN", "NanoTrack", "SiamAPN"][: 1 + k % 3], 1):
            source = folder / "results" / tracker / "baseline" / name / f"{name}_001.txt"
            shutil.copyfile(source, target / f"{name}_{number:03d}.txt")
    assert_met(
        score_json(folder / "sequences", tmp_path, "--convention", "all"),
        {"Mixed": expected["vot2018"]["Mixed"]},
    )


def test_two_paths_give_the_published_table(shared):
    folder = shared / "published/vot2018"
    table = vot_run("score", "--dataset", folder / "VOT2018.json", "--results", folder / "results").stdout
    rows = {line.split()[0]: line.split() for line in table.splitlines()}
    assert "preset vot2018; convention pysot" in table
    assert [rows["Ocean-online"][i] for i in (4, 5, 1)] == ["0.592", "0.117", "0.489"]
    assert [rows["DaSiamRPN"][i] for i in (4, 5, 1)] == ["0.586", "0.276", "0.383"]


def test_a_selection_keeps_the_benchmarks_settings(shared):
    folder = shared / "published/vot2018"
    scored = score(folder / "sequences", folder / "results", "SiamFC", sequences="ants1,bag")
    assert (scored.convention, scored.eao_interval) == ("pysot", (100, 356))
    assert "2 of 60 sequences" in scored.description
    assert scored["SiamFC"]["fps"] > 0


@pytest.mark.parametrize(
    "options, protocol, figures",
    [
        ({"protocol": "one-pass"}, "one-pass", {"average_overlap": 0.33514}),
        (
            {"protocol": "realtime"},
            "reset",
            {"accuracy": 0.492058, "weighted_failures": 2.080727, "eao": 0.17838},
        ),
    ],
)
def test_other_experiments_are_scored_on_request(shared, options, protocol, figures):
    """The figures are vot-toolkit 0.9.0's."""
    folder = shared / "published/vot2018"
    scored = score(folder / "sequences", folder / "results", "SiamFC", convention="vot-python", **options)
    assert (scored.protocol, scored.realtime) == (protocol, protocol == "reset")
    assert {key: scored["SiamFC"][key] for key in figures} == pytest.approx(figures, abs=1e-5)


def test_otb100_with_one_tracker_a_line_short(shared, expected):
    folder = shared / "published/otb100"
    documents = score_json(folder / "OTB100.json", folder / "results", "--convention", "all", status=1)
    assert_met(documents, expected["otb100"])
    assert "MDNet" not in documents[0]["trackers"]
    assert "697 frames, but the ground truth has 698" in documents[0]["problems"][0]


def test_lasot(shared, expected, tmp_path):
    with tarfile.open(shared / "published/lasot.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    documents = score_json(tmp_path / "lasot/annos", tmp_path / "lasot", "--convention", "all")
    assert_met(documents, expected["lasot"])
    assert list(documents[0]["trackers"]) == ["DiMP50"]
    assert len(documents[0]["trackers"]["DiMP50"]["attributes"]) == 14


@pytest.mark.parametrize(
    "column, convention, border",
    [
        ("exact", "exact", 0),
        ("pysot_accuracy", "pysot", 1),
        ("pysot_eao", "pysot", 0),
        ("vot_python", "vot-python", 0),
        ("matlab2019_accuracy", "vot-matlab-2019", 1),
        ("matlab2019_eao", "vot-matlab-2019", 0),
    ],
)
def test_single_overlaps(shared, column, convention, border):
    by_size, errors = defaultdict(list), []
    for row in csv.DictReader((shared / "expected/overlaps.csv").read_text().splitlines()):
        by_size[int(row["width"]), int(row["height"])].append(row)
    for size, rows in by_size.items():
        answers, truth = (
            Trajectory.from_regions([list(map(float, row[key].split())) for row in rows])
            for key in ("prediction", "truth")
        )
        ours = Overlap(truth, size, CONVENTIONS[convention].raster).with_border(answers, True)[border]
        errors += list(abs(ours - [float(row[column]) for row in rows]))
    assert max(errors) < (1e-6 if convention == "exact" else 1e-5)
    assert np.mean(np.array(errors) < 1e-6) > 0.999


@pytest.mark.parametrize(
    "name, interval", [("vot2016", (108, 371)), ("vot2018", (100, 356)), ("vot2019", (46, 291))]
)
def test_published_intervals_follow_from_the_lengths(shared, name, interval):
    rows = csv.DictReader((shared / "expected/benchmark-sequences.csv").read_text().splitlines())
    assert derive_interval(int(row["frames"]) for row in rows if row["benchmark"] == name) == interval
