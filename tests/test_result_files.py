"""Other toolkits' result files and folders give the scores of the same boxes in a plain folder."""

import io
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from support import score_json, vot_run, write_rows, write_sequence

from vot_toolkit import InputError, pack, score
from vot_toolkit.results import archives, matlab

SIZE = (200, 160)
STARTS = {"heron": (31, 12, 40, 26), "sled-2": (8, 50, 22, 35), "tram_1": (70, 41, 30, 52)}
TRUTH = {
    name: np.array([(x + i, y + i // 2, w, h) for i in range(12)], float)
    for name, (x, y, w, h) in STARTS.items()
}


def answers(name, drift=1):
    """The start box, and then boxes that are `drift` times 3 pixels to the right and 2 too high."""
    return TRUTH[name] + np.outer(np.arange(12) > 0, (3 * drift, 0, 0, 2))


def write(folder, pattern="{}.txt", form=lambda boxes: boxes, drift=1, names=STARTS):
    for name in names:
        write_rows(folder / pattern.format(name), form(answers(name, drift)).tolist())


def overlap(drift=1):
    """The mean overlap of `answers`, worked out by hand."""
    shared = [((w - 3 * drift) * h, w * h + w * (h + 2)) for _, _, w, h in STARTS.values()]
    return np.mean([(1 + 11 * both / (total - both)) / 12 for both, total in shared])


def overlaps(comparison):
    assert comparison.problems == []
    return {name: tracker["average_overlap"] for name, tracker in comparison.trackers.items()}


@pytest.fixture
def data(tmp_path):
    for name, boxes in TRUTH.items():
        write_sequence(tmp_path / "clips" / name, boxes.tolist(), frames=False, size=SIZE)
    return tmp_path / "clips"


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


def corners(boxes):
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def centred(boxes):
    return np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]])


COUNT, ONES = np.arange(12.0)[:, None], np.ones((12, 1))
FORMS = {
    "corners x1, y1, x2, y2": corners,
    "corners x1, y1, x2 inclusive": lambda boxes: corners(boxes) - (0, 0, 1, 1),
    "corners y1, x1, y2, x2": lambda boxes: corners(boxes)[:, [1, 0, 3, 2]],
    "corners x1, x2, y1, y2": lambda boxes: corners(boxes)[:, [0, 2, 1, 3]],
    "centre x, centre y, width, height": centred,
    "y, x, height, width": lambda boxes: boxes[:, [1, 0, 3, 2]],
    "x, y, height, width": lambda boxes: boxes[:, [0, 1, 3, 2]],
    "x, y, width, height, scaled to 0..1": lambda boxes: boxes / (SIZE * 2),
    "centre y, width, height in columns 2 to 5, scaled": lambda b: np.hstack(
        [0 * ONES, centred(b) / (SIZE * 2)]
    ),
    "height in columns 2 to 5": lambda boxes: np.hstack([COUNT, boxes]),
    "height in columns 3 to 6": lambda boxes: np.hstack([COUNT + 1, ONES, boxes]),
    "y2 in columns 3 to 6": lambda boxes: np.hstack(
        [COUNT + 1, ONES, corners(boxes), ONES, -ONES, -ONES, -ONES]
    ),
    "read as x, y, width, height,": lambda boxes: np.hstack([boxes, 1 - COUNT / 20]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_columns_are_those_that_make_line_1_the_start_box(data, results, form):
    write(results / "mine", form=FORMS[form])
    scored = score(data, results)
    assert overlaps(scored) == pytest.approx({"mine": overlap()})
    assert any(form in note and "3 of its 3 files" in note for note in scored.notes)
    assert scored["mine"].runs["heron"][0].regions().boxes == pytest.approx(answers("heron"))


def test_corners_are_told_without_an_exact_line_1_and_beside_other_forms(data, results):
    rough = np.outer(np.arange(12) == 0, (2, 0, 0, 2))
    write(results / "rough", form=lambda boxes: corners(boxes + rough))
    write(results / "marked", form=corners)
    for path in (results / "marked").iterdir():
        write_rows(path, [1, *path.read_text().split()[1:]])
    write(results / "mixed")
    write(results / "mixed", form=corners, names=["tram_1"])
    write(results / "headed", form=corners)
    for path in (results / "headed").iterdir():
        path.write_text("x1,y1,x2,y2\n" + path.read_text())
    found = overlaps(score(data, results, convention="pytracking"))
    assert found == pytest.approx(dict.fromkeys(["rough", "marked", "mixed", "headed"], overlap()))


@pytest.mark.parametrize(
    "form, message",
    [
        (lambda boxes: boxes * 3, "heron, line 1 holds 93,36,120,78, but the start box is 31,12,40,26"),
        (lambda boxes: np.hstack([COUNT + (COUNT > 4), boxes]), "row 6 has the number 6 after 4"),
        (lambda boxes: np.hstack([COUNT, boxes * 3]), "no order of the columns gives that"),
    ],
)
def test_columns_that_cannot_be_told_are_refused(data, results, form, message):
    write(results / "mine", form=form)
    scored = score(data, results)
    assert not scored.trackers and message in scored.problems[0]
    assert str(results) not in scored.problems[0]


def test_scaled_boxes_need_the_image_size(data, results):
    write(results / "mine", form=lambda boxes: boxes / (SIZE * 2))
    for path in data.glob("*/sequence"):
        path.unlink()
    assert "scaled to 0..1 need the image size" in score(data, results).problems[0]


def test_blank_lines_inside_a_file(data, results):
    write(results / "mine")
    write(results / "numbered", form=lambda boxes: np.hstack([COUNT, boxes]))
    for path in results.glob("*/*.txt"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\r\n"))
    assert overlaps(score(data, results)) == pytest.approx({"mine": overlap(), "numbered": overlap()})


TREES = {
    "depths": {"flat/{}.txt": "flat", "net/base/{}.txt": "net/base", "a/b/c/net/large/{}.txt": "net/large"},
    "one config name": {"alpha/baseline/{}.txt": "alpha/baseline", "beta/baseline/{}.txt": "beta/baseline"},
    "sizes are no runs": {"net/vit_256/{}.txt": "net/vit_256", "net/vit_384/{}.txt": "net/vit_384"},
    "epochs are no runs": {"net/ep_010/{}.txt": "net/ep_010", "net/ep_020/{}.txt": "net/ep_020"},
    "runs beside a config": {"net/big/{}.txt": "net/big", "net/big_000/{}.txt": "net/big_000"},
    "dataset folders": {"test/tracking_results/net/big/clips/{}.txt": "net/big", "sam/any/000/{}.txt": "sam"},
    "equal names": {"old/t/baseline/{0}/{0}_001.txt": "old/t", "new/t/baseline/{0}/{0}_001.txt": "new/t"},
    "LaSOT's toolkit": {"KCF_tracking_result/{}.txt": "KCF", "ECO_tracking_result/{}.csv": "ECO"},
    "prefixes": {"one/uav_{}.txt": "one", "two/two_234_final_{}.txt": "two", "three/{}_pred.txt": "three"},
    "trackers in one folder": {"KCF_{}.txt": "KCF", "ECO_HC_{}.txt": "ECO_HC", "{}_Staple.txt": "Staple"},
    "a tracker within a tracker": {"t/{}.txt": "t", "t/longer/{}.txt": "t/longer", "t/{}_old.txt": "t/old"},
    "names of other folders": {"net/att/{}.txt": "net/att", "net/grayscale/{}.txt": "net/grayscale"},
    "a sequence's name": {"heron/{}.txt": "heron", "raw/{0}/{0}.txt": "raw"},
}


@pytest.mark.parametrize("tree", TREES)
def test_every_tracker_of_a_tree_is_scored_under_a_telling_name(data, results, tree):
    for drift, pattern in enumerate(TREES[tree], 1):
        write(results, pattern, drift=drift)
    expected = {name: overlap(drift) for drift, name in enumerate(TREES[tree].values(), 1)}
    assert overlaps(score(data, results)) == pytest.approx(expected)


@pytest.mark.parametrize("pattern", ["net/big_{:03d}", "net/big_{:03d}/clips", "net/big/clips/{:03d}"])
def test_numbered_folders_are_repetitions(data, results, pattern):
    for number in range(3):
        write(folder := results / pattern.format(number), drift=number + 1)
        for name in STARTS:
            write_rows(folder / f"{name}_time.txt", [0.01 * (number + 1)] * 12)
    scored = score(data, results)
    assert overlaps(scored) == pytest.approx({"net/big": np.mean([overlap(drift) for drift in (1, 2, 3)])})
    assert scored["net/big"]["fps"] == pytest.approx(50)
    assert list(score(data, results, trackers="net").trackers) == ["net/big"]
    (folder / "heron.txt").unlink()
    assert score(data, results).problems == [f"net/big: heron is missing from {pattern.format(2)}."]
    assert len(score(data, results, common_sequences=True)["net/big"].sequences) == 2


def test_names_without_their_punctuation(data, results):
    for name in STARTS:
        write_rows(
            results / "t" / f"{name.replace('-', '').replace('_', '').upper()}.TXT", answers(name).tolist()
        )
    write_rows(data / "Car2-1" / "groundtruth.txt", TRUTH["heron"].tolist())
    write_rows(data / "Car-21" / "groundtruth.txt", TRUTH["heron"].tolist())
    write_rows(results / "t" / "car21.txt", answers("heron").tolist())
    assert "No results for 1 of 5 sequences (Car2-1)" in score(data, results).problems[0]
    assert overlaps(score(data, results, sequences=list(STARTS))) == pytest.approx({"t": overlap()})


@pytest.mark.parametrize("prefix", ["uav_", "myset_"])
def test_benchmarks_that_share_a_folder_and_names(data, results, tmp_path, prefix):
    write(results / "net/big")
    for name in STARTS:
        other = name.replace("-", "")
        write_rows(tmp_path / "aerial" / f"{other}.txt", (TRUTH[name] + (60, 0, 0, 0)).tolist())
        write_rows(
            results / "net/big" / f"{prefix}{other}.txt", np.add(answers(name, 2), (60, 0, 0, 0)).tolist()
        )
        write_rows(results / "net/big" / f"{name}_all_boxes.txt", (answers(name, 3)).tolist())
        write_rows(results / "net/big/iou" / f"{name}.txt", [0.5] * 12)
    write_rows(results / "net/big/got10k/GOT-10k_Test_000001.txt", answers("heron").tolist())
    write_rows(results / "net/small/trackingnet/-a_0.txt", answers("heron").tolist())
    assert overlaps(score(data, results)) == pytest.approx({"net/big": overlap()})
    assert overlaps(score(tmp_path / "aerial", results)) == pytest.approx({"net/big": overlap(2)})


def test_a_tracker_that_ran_only_on_another_benchmark_gets_a_note(data, results):
    write(results / "both")
    for tracker in ("both", "other"):
        for name in ("sled2", "kite-1", "kite-2", "kite-3"):
            write_rows(results / tracker / f"{name}.txt", [(150, 100, 9, 9)] * 5)
    scored = score(data, results)
    assert overlaps(scored) == pytest.approx({"both": overlap()})
    assert "Only other benchmarks' results lie in other." in scored.notes


def test_a_benchmarks_own_folder_is_taken_from_among_others(data, results):
    write(results / "clips/t")
    write(results / "OTB50/t", drift=2)
    scored = score(data, results)
    assert overlaps(scored) == pytest.approx({"t": overlap()})
    assert any("left out: OTB50/t" in note for note in scored.notes)


def test_annotations_are_never_a_tracker(tmp_path):
    for name, boxes in TRUTH.items():
        write_rows(tmp_path / f"kit/annos/{name}.txt", boxes.tolist())
    write(tmp_path / "kit/tracking_results/t")
    for dataset in ("kit", "kit/annos"):
        for root in (".", "kit"):
            assert list(overlaps(score(tmp_path / dataset, tmp_path / root)).values()) == pytest.approx(
                [overlap()]
            )


def test_a_folder_of_runs_that_is_not_scored_is_named(data, results):
    write(results / "good")
    for number, name in enumerate(STARTS):
        write_rows(results / f"renamed/deep/video{number}.txt", answers(name).tolist())
        write_rows(results / f"boxed/v{number}/v{number}_001.txt", answers(name).tolist())
        write_rows(results / f"pickled/{name}.pkl", ["?"])
    write_rows(results / "cut.zip", ["PK"])
    write_rows(results / "logs/train.txt", ["epoch 1: loss 0.5"])
    write_rows(results / "logs/loss.txt", [(1, 0.5, 0.4, 0.3)] * 3)
    write_rows(results / "good/groundtruth.txt", TRUTH["heron"].tolist())
    document = score_json(data, results, status=1)
    assert list(document["trackers"]) == ["good"]
    assert sorted(problem.partition(" is not scored: ")[0] for problem in document["problems"]) == [
        "boxed",
        "cut.zip",
        "pickled",
        "renamed/deep",
    ]
    assert score(data, results, trackers="good").problems == []


def test_a_link_back_to_the_results_is_not_followed(data, results):
    write(results / "t")
    (results / "t" / "again").symlink_to(results, target_is_directory=True)
    assert list(score(data, results).trackers) == ["t"]


def zipped(folder, path):
    path.parent.mkdir(exist_ok=True)
    shutil.make_archive(str(path.with_suffix("")), "zip", folder)
    shutil.rmtree(folder)
    return path


def test_zips_are_read_where_they_lie(data, results, tmp_path):
    write(tmp_path / "x")
    write(tmp_path / "x/__MACOSX", "._{}.txt")
    for name in STARTS:
        write_rows(tmp_path / f"x/{name}_time.txt", [0.04] * 12)
    zipped(tmp_path / "x", results / "flat.zip")
    write(tmp_path / "x/inner", drift=2)
    zipped(tmp_path / "x", results / "inner.zip")
    write(tmp_path / "x", drift=3)
    zipped(tmp_path / "x", results / "twice.zip")
    write(results / "twice", drift=3)
    expected = pytest.approx({"flat": overlap(), "inner": overlap(2), "twice": overlap(3)})
    document = score_json(data, results, "--workers", 3)["trackers"]
    assert {name: one["average_overlap"] for name, one in document.items()} == expected
    assert document["flat"]["fps"] == pytest.approx(25)
    assert overlaps(score(data, results / "flat.zip")) == pytest.approx({"flat": overlap()})
    assert overlaps(score(data, zipped(results, tmp_path / "drive.zip"))) == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clips", "drive.zip"]


def save_mat(path, *runs, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    cell = np.array([{"res": boxes, "type": "rect"} | fields for boxes in runs], object)
    savemat(path, {"results": cell}, do_compression=True)


def test_the_otb_toolkits_files(data, results):
    for name in STARTS:
        save_mat(results / f"results_OPE/{name.lower()}_Struck.mat", answers(name))
        save_mat(results / f"results_OPE/{name}_ECO_HC.mat", corners(answers(name, 2)))
        run = {"tracker": "SCM", "resType": "rect", "res": answers(name, 3).tolist()}
        write_rows(results / f"OPE/SCM/{name}.json", [json.dumps([run])])
        write_rows(results / f"bare/{name}_001.json", [json.dumps(answers(name, 4).tolist())])
    expected = {name: overlap(drift) for drift, name in enumerate(["Struck", "ECO_HC", "SCM", "bare"], 1)}
    assert overlaps(score(data, results)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "save, message",
    [
        (
            lambda path: save_mat(path, answers("heron"), answers("heron")[3:]),
            "it holds 2 runs, as TRE and SRE",
        ),
        (lambda path: save_mat(path, np.ones((12, 6)), type="ivtAff"), "the type 'ivtAff'"),
        (lambda path: path.write_bytes(b"MATLAB 7.3 MAT-file"), "'-v7'"),
        (lambda path: path.write_bytes(path.read_bytes()[:200]), "damaged or cut short"),
    ],
)
def test_mat_files_that_cannot_be_scored(data, results, save, message):
    for name in STARTS:
        for tracker in ("Good", "T"):
            save_mat(results / f"{name}_{tracker}.mat", answers(name))
        save(results / f"{name}_T.mat")
    scored = score(data, results)
    assert list(scored.trackers) == ["Good"] and len(scored.problems) == 3
    assert scored.problems[0].startswith("T: heron_T.mat: ") and message in scored.problems[0]


def test_files_past_the_limits_are_not_unpacked(data, results, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBER_BYTES", 1 << 20)
    monkeypatch.setattr(matlab, "MAX_MAT_BYTES", 1 << 20)
    write(tmp_path / "x")
    write_rows(tmp_path / "x/heron.txt", ["1,1,1,1"] * 200_000)
    zipped(tmp_path / "x", results / "big.zip")
    for name in STARTS:
        save_mat(results / f"huge/{name}.mat", np.zeros((40_000, 4)) if name == "heron" else answers(name))
    problems = score(data, results).problems
    assert len(problems) == 2 and all("more than the limit of 1 MB" in problem for problem in problems)


LONG = np.array([(10 + 3 * i, 20, 30, 40) for i in range(200)])


@pytest.mark.parametrize(
    "convention, rows, hits",
    [
        ("pytracking", LONG[:198], 198 / 200),
        ("pytracking", np.vstack([LONG, LONG]), 1),
        ("otb-matlab", np.vstack([LONG, LONG[:1]]), 1),
        ("rgbt", LONG[:198], 1),
        ("pytracking", LONG[:197], None),
        ("pytracking", LONG[1:], None),
        ("exact", LONG[:199], None),
    ],
)
def test_lengths_that_a_toolkit_accepts(tmp_path, convention, rows, hits):
    write_rows(tmp_path / "anno/s.txt", LONG.tolist())
    write_rows(tmp_path / "results/t/s.txt", rows.tolist())
    scored = score(tmp_path / "anno", tmp_path / "results", convention=convention)
    if hits is None:
        assert scored.problems == [f"t: t/s.txt has {len(rows)} frames, but the ground truth has 200."]
    else:
        assert scored["t"]["success_auc"] == pytest.approx(hits * 20 / 21)
        assert any(f"t/s.txt ({len(rows)} lines for 200 frames)" in note for note in scored.notes)


def test_a_fault_that_only_some_conventions_refuse_names_them(tmp_path):
    write_rows(tmp_path / "anno/s.txt", LONG.tolist())
    write_rows(tmp_path / "results/t/s.txt", LONG[:198].tolist())
    inputs = "--dataset", tmp_path / "anno", "--results", tmp_path / "results"
    errors = vot_run("score", *inputs, "--convention", "all", status=1).stderr
    (problem,) = (line for line in errors.splitlines() if line.startswith("Problem"))
    assert "has 200. (Under " in problem and "exact" in problem and "pytracking" not in problem


def write_masks(folder, shifts, mode="P"):
    """Two 10×10 squares in each frame, labelled 1 and 2. The second is moved right by the frame's shift."""
    folder.mkdir(parents=True)
    for frame, shift in shifts.items():
        labels = np.zeros((40, 60), np.uint8)
        labels[5:15, 5:15], labels[20:30, 30 + shift : 40 + shift] = 1, 2
        image = Image.fromarray(labels)
        image.putpalette(bytes(range(255)))
        image.convert(mode).save(folder / f"{frame:05d}.png")


@pytest.fixture
def davis(tmp_path):
    write_masks(tmp_path / "DAVIS/Annotations/480p/judo", dict.fromkeys(range(5), 0))
    return tmp_path / "DAVIS"


def test_indexed_masks_are_read_and_written(davis, results, tmp_path):
    write_masks(results / "whole/judo", dict.fromkeys(range(5), 5))
    write_masks(results / "inner/judo", dict.fromkeys(range(1, 4), 5))
    scored = score(davis, results)
    assert [tracker["j_mean"] for tracker in scored.trackers.values()] == pytest.approx([(1 + 1 / 3) / 2] * 2)
    for name, mask in {"judo-1": "m5,5,10,10,0,100", "judo-2": "m35,20,10,10,0,100"}.items():
        write_rows(results / f"ours/semi-supervised/{name}/{name}_001.txt", [1, *[mask] * 4])
    archive = pack(davis, results, "ours", out=tmp_path)
    assert score(davis, archive.path)["ours-DAVIS"].scores == scored["whole"].scores
    with zipfile.ZipFile(archive.path) as files:
        assert files.namelist() == [f"judo/0000{frame}.png" for frame in range(5)]
        first = Image.open(io.BytesIO(files.read("judo/00000.png")))
    assert (np.asarray(first) == np.asarray(Image.open(davis / "Annotations/480p/judo/00000.png"))).all()
    assert first.getpalette()[:15] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0, 0, 0, 128]
    write_rows(results / "ours/semi-supervised/judo-1/judo-1_001.txt", [1, *[(5, 5, 10, 10)] * 4])
    with pytest.raises(InputError, match="DAVIS takes masks"):
        pack(davis, results, "ours", out=tmp_path)


def test_indexed_masks_that_cannot_be_scored(davis, results):
    write_masks(results / "colours/judo", dict.fromkeys(range(5), 0), "RGB")
    write_masks(results / "from-one/judo", dict.fromkeys(range(1, 6), 0))
    for name, labels in {"small": np.zeros((4, 6)), "third": np.full((40, 60), 3)}.items():
        write_masks(results / name / "judo", dict.fromkeys(range(5), 0))
        Image.fromarray(labels.astype(np.uint8)).save(results / name / "judo/00002.png")
    errors = vot_run("score", "--dataset", davis, "--results", results, status=1).stderr
    for message in ("RGB colours", "numbered 1 to 5", "has 6×4 pixels", "has the index 3"):
        assert " ".join(errors.split()).count(message) == 1


def test_raw_masks_on_didi_become_the_converters_boxes(tmp_path, results):
    folder = write_sequence(tmp_path / "didi/s", [(5, 5, 10, 10)] * 4, frames=False)
    write_rows(folder / "first_frame_segm.txt", ["m5,5,10,10,0,100"])
    write_rows(results / "t/s/s.txt", ["m5,5,10,10,0,100"] * 3 + ["m0,0,0,0,0"])
    assert score(tmp_path / "didi", results)["t"]["quality"] == pytest.approx((0 + 0.81 + 0.81 + 0) / 4)


def test_a_videos_targets_share_a_folder_and_are_packed_so(tmp_path, results):
    folder = write_sequence(tmp_path / "vots/pair", 4, frames=False)
    (folder / "groundtruth.txt").unlink()
    for key, x in {"object1": 5, "object2": 40}.items():
        write_rows(folder / f"groundtruth_{key}.txt", [f"m{x},5,10,10,0,100"] * 4)
        write_rows(results / f"t/baseline/pair/pair_{key}_001.txt", [1, *["m5,5,10,10,0,100"] * 3])
    assert score(tmp_path / "vots", results)["t"]["quality"] == pytest.approx((3 / 4 + 0) / 2)
    with zipfile.ZipFile(pack(tmp_path / "vots", results, preset="vots2023", out=tmp_path).path) as files:
        assert files.namelist() == [
            *(f"baseline/pair/pair_object{k}_001.txt" for k in (1, 2)),
            "manifest.yml",
        ]
        assert b"stack: vots2023" in files.read("manifest.yml")


@pytest.mark.parametrize(
    "archive, raw, tracker, key",
    [("uavdt", "results-mat", "KCF", "success_auc"), ("didi", "raw", "eager", "quality")],
)
def test_real_raw_results_get_their_toolkits_figures(shared, tmp_path, archive, raw, tracker, key):
    with tarfile.open(shared / f"benchmarks/{archive}.tar.xz") as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(tmp_path)
    scored = score(tmp_path / archive, tmp_path / archive / raw)
    expected = json.loads((shared / "expected/benchmarks.json").read_text())[archive][tracker]
    assert scored[tracker][key] == pytest.approx(expected[scored.convention][key], abs=1e-6)


@pytest.mark.parametrize(
    "tree",
    [
        {"vit_256": "{}_vit_256.txt", "vit_384": "{}_vit_384.txt"},
        {"t/050": "t/{}_050.txt", "t/060": "t/{}_060.txt"},
        {"A": "{0}/{0}_A.txt", "B": "{0}/{0}_B.txt"},
        {"t": "t/{0}/{0}_boxes.txt", "u": "u/own/001/{}.txt"},
    ],
)
def test_each_tracker_keeps_its_own_row(data, results, tree):
    for drift, pattern in enumerate(tree.values(), 1):
        write(results, pattern, drift=drift)
    expected = {name: overlap(drift) for drift, name in enumerate(tree, 1)}
    assert overlaps(score(data, results)) == pytest.approx(expected)


@pytest.mark.parametrize("pattern", ["t/{}", "t/{}.out", "{}/t.txt", "t{}.txt"])
def test_runs_that_are_not_read_are_named(data, results, pattern):
    write(results / "good")
    write(results, pattern)
    (problem,) = score(data, results).problems
    assert "is not scored" in problem and "heron" in problem


def test_one_json_file_of_all_runs_is_named_and_one_of_annotations_is_not(data, results):
    write(results / "good")
    (results / "truth.json").write_text(json.dumps({"heron": {"gt_rect": TRUTH["heron"].tolist()}}))
    (results / "t.json").write_text(json.dumps({name: answers(name).tolist() for name in STARTS}))
    (problem,) = score(data, results).problems
    assert problem.startswith("t.json is not scored")


@pytest.mark.parametrize(
    ("patterns", "note"),
    [
        (["t/{}.txt", "t/{}_DAVIS.txt"], "t/heron_DAVIS.txt and the like"),
        (["t/baseline/{0}/{0}_001.txt", "t/unsupervised/{0}/{0}_001.txt"], "t/baseline holds one-pass runs"),
    ],
)
def test_runs_that_are_passed_over_get_a_note(data, results, patterns, note):
    for pattern in patterns:
        write(results, pattern)
    assert any(note in one for one in score(data, results).notes)


TEXTS = {
    "JSON": lambda boxes: [json.dumps({"res": boxes.tolist()})],
    "lists": lambda boxes: map(str, boxes.tolist()),
    "images": lambda boxes: [(f"img/{frame:04d}.jpg", *box) for frame, box in enumerate(boxes.tolist())],
    "scaled answers": lambda boxes: [boxes[0].tolist(), *(boxes[1:] / (SIZE * 2)).tolist()],
    "marker": lambda boxes: [1, *np.hstack([COUNT, ONES, boxes])[1:].tolist()],
    "scored answers": lambda boxes: [boxes[0].tolist(), *np.hstack([boxes, ONES / 2, ONES])[1:].tolist()],
}


@pytest.mark.parametrize("form", TEXTS)
def test_rows_as_scripts_print_them(data, results, form):
    for name in STARTS:
        write_rows(results / "t" / f"{name}.txt", TEXTS[form](answers(name)))
    assert overlaps(score(data, results)) == pytest.approx({"t": overlap()})


@pytest.mark.parametrize("form", [corners, centred])
@pytest.mark.parametrize("names", [["heron"], list(STARTS)])
def test_the_frames_tell_the_form_of_answers_after_a_plain_start_box(data, results, names, form):
    write(results / "plain")
    write(results / "t", form=lambda boxes: np.vstack([boxes[:1], form(boxes)[1:]]))
    scored = score(data, results, sequences=names)
    assert overlaps(scored)["t"] == pytest.approx(overlaps(scored)["plain"])
    assert any("from line 2" in note for note in scored.notes)


@pytest.mark.parametrize("later", [(0, 0, 0, 0), (90, 90, 0, 0)], ids=["recovers", "lost"])
def test_a_few_boxes_that_pass_for_corners_are_read_as_written(data, results, later):
    write(results / "t", form=lambda boxes: np.vstack([boxes[:1], corners(boxes)[1:3], boxes[3:] + later]))
    scored = score(data, results)
    assert scored.problems == [] and not any("read as" in note for note in scored.notes)


@pytest.mark.parametrize("beside", ["good/{}.txt", "{}_good.txt"])
@pytest.mark.parametrize(
    ("names", "rows", "reason"),
    [(STARTS, ["Occ"] * 12, "Occ"), (["heron"], [(150, 100, 9, 9)] * 12, "No results for 2 of 3")],
)
def test_a_faulty_tracker_in_a_flat_folder_is_named(data, results, beside, names, rows, reason):
    write(results, beside)
    for name in names:
        write_rows(results / f"{name}_bad.txt", rows)
        write_rows(results / f"{name}_iou.txt", [0.5] * 12)
    for name in ("kite-1", "kite-2", "tram_1-7"):  # another benchmark's
        write_rows(results / f"{name}.txt", [(150, 100, 9, 9)] * 5)
    scored = score(data, results)
    assert list(scored.trackers) == ["good"]
    assert any("bad" in problem and reason in problem for problem in scored.problems)
    assert not any("iou" in text or "tram_1-7" in text for text in scored.problems)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (["lone/video.txt"], "lone"),
        (["sheets/video1.csv", "sheets/VIDEO2.CSV"], "sheets"),
        (["good/v2/a.txt", "good/v2/b.txt"], "good/v2"),
        (["good/v2/v2_001.txt"], "good/v2"),
        (["trial/gt.txt", "trial/mine.txt"], "trial"),
    ],
)
def test_runs_under_foreign_names_are_named_however_few_and_wherever(data, results, files, place):
    write(results / "good")
    for name in files:
        write_rows(results / name, answers("heron").tolist())
    (problem,) = score(data, results).problems
    assert problem.startswith(f"{place} is not scored")


def test_training_logs_and_reports_are_no_runs(data, results):
    write(results / "good")
    for name in ("train", "val"):
        write_rows(results / f"logs/{name}.csv", ["epoch,loss,lr,iou", *[(1, 0.5, 0.001, 0.7)] * 30])
    for name in ("index.html", "scores.json"):
        write_rows(results / "report" / name, ["{}"])
    write_rows(results / "report/figures/timeline.csv", [(1, 0.5, 0.6, 0.7)] * 12)
    assert overlaps(score(data, results)) == pytest.approx({"good": overlap()})


@pytest.mark.parametrize("name", ["mixed/heron.txt", "mixed/heron_bad.txt", "good/longer/heron.txt"])
def test_an_unreadable_file_among_another_benchmarks_gets_a_note(data, results, name):
    write(results / "good")
    write_rows(results / name, ["Occ"] * 12)
    for other in ("kite-1", "kite-2", "kite-3"):
        for tracker in ("good", "mixed"):
            write_rows(results / tracker / f"{other}.txt", [(150, 100, 9, 9)] * 5)
    scored = score(data, results)
    assert overlaps(scored) == pytest.approx({"good": overlap()})
    assert any(note.endswith(f"cannot be read as runs, are left out: {name}.") for note in scored.notes)


def test_a_trackers_folders_of_further_sequences_are_no_fault(data, results):
    write(results / "t", "{0}/{0}.txt")
    write_rows(results / "t/kite/kite.txt", answers("heron").tolist())
    assert overlaps(score(data, results)) == pytest.approx({"t": overlap()})


def test_trackers_are_found_below_annotations_and_in_folders_named_like_flags(data, results):
    write_rows(results / "trial/gt.txt", TRUTH["heron"].tolist())
    write(results / "trial/t")
    write(results / "trial/t/att", drift=2)
    write(results / "u")
    for name in (*STARTS, "kite"):
        write_rows(results / f"u/att/{name}.txt", [(0, 1, 1, 0, 0, 1, 0)])
    assert sorted(overlaps(score(data, results)).values()) == pytest.approx([overlap(2), *[overlap()] * 2])


def test_scaled_answers_without_the_image_size_are_refused(tmp_path, results):
    for name, boxes in TRUTH.items():
        write_rows(tmp_path / "anno" / f"{name}.txt", boxes.tolist())
        write_rows(results / "t" / f"{name}.txt", TEXTS["scaled answers"](answers(name)))
    assert "need the image size" in score(tmp_path / "anno", results).problems[0]


def test_a_file_of_another_sequence_gets_a_note(data, results):
    write(results / "t")
    write_rows(results / "t/heron.txt", answers("tram_1").tolist())
    assert any("heron do not begin on the target" in note for note in score(data, results).notes)


def test_a_davis_object_that_arrives_late_does_not_change_j_and_f(tmp_path, results):
    def write_labels(folder, shift, late):
        folder.mkdir(parents=True)
        for frame in range(6):
            labels = np.zeros((40, 60), np.uint8)
            labels[5:15, 5 + shift : 15 + shift], labels[25:35, 40:50] = 1, 2 * (late and frame > 1)
            Image.fromarray(labels).save(folder / f"{frame:05d}.png")

    write_labels(results / "t/v", 5, False)
    scores = []
    for late in (False, True):
        write_labels(tmp_path / str(late) / "Annotations/480p/v", 0, late)
        tracker = score(tmp_path / str(late), results)["t"]
        scores.append([tracker[key] for key in ("j_mean", "j_and_f", "f_recall", "j_decay")])
    assert scores[0][0] == pytest.approx(1 / 3)
    assert scores[1] == scores[0]


@pytest.mark.parametrize("name", ["v/001/{:05d}.png", "v/mask_{}.png"])
def test_masks_that_are_not_read_are_named(davis, results, name):
    shutil.copytree(next(davis.glob("Annotations/480p")), results / "good/Annotations/480p")
    for frame, path in enumerate(sorted(davis.glob("Annotations/480p/*/*.png"))):
        copy = results / "t" / name.replace("v", path.parent.name).format(frame)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    scored = score(davis, results)
    assert list(scored.trackers) == ["good"]
    assert [problem[:30] for problem in scored.problems] == ["t is not scored: masks such as"]
