"""Files in forms that could be misread: each gets its right score, or is named."""

import json

import numpy as np
import pytest
from PIL import Image
from support import write_rows, write_sequence
from test_layouts import write_frames
from test_result_files import COUNT, ONES, SIZE, STARTS, TRUTH, answers, corners, overlap, overlaps, write

from vot_toolkit import InputError, load_dataset, score

BOXES = TRUTH["heron"]


@pytest.fixture
def data(tmp_path):
    for name, boxes in TRUTH.items():
        write_sequence(tmp_path / "clips" / name, boxes.tolist(), frames=False, size=SIZE)
    return tmp_path / "clips"


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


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
    (results / "truth.json").write_text(json.dumps({"heron": {"gt_rect": BOXES.tolist()}}))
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
    "scored answers": lambda boxes: [boxes[0].tolist(), *np.hstack([boxes, ONES / 2, ONES])[1:].tolist()],
}


@pytest.mark.parametrize("form", TEXTS)
def test_rows_as_scripts_print_them(data, results, form):
    for name in STARTS:
        write_rows(results / "t" / f"{name}.txt", TEXTS[form](answers(name)))
    assert overlaps(score(data, results)) == pytest.approx({"t": overlap()})


@pytest.mark.parametrize(("sequences", "reread"), [(10, True), (3, False)])
def test_corners_after_a_plain_start_box_need_many_sequences(tmp_path, results, sequences, reread):
    for number in range(sequences):
        truth = BOXES + np.array([number, 0, 0, 0])
        write_rows(tmp_path / "anno" / f"s{number}.txt", truth.tolist())
        write_rows(results / "t" / f"s{number}.txt", [truth[0].tolist(), *corners(truth)[1:].tolist()])
    found = score(tmp_path / "anno", results)["t"]["average_overlap"]
    assert (found == pytest.approx(1)) == reread


def test_scaled_answers_without_the_image_size_are_refused(tmp_path, results):
    for name, boxes in TRUTH.items():
        write_rows(tmp_path / "anno" / f"{name}.txt", boxes.tolist())
        write_rows(results / "t" / f"{name}.txt", TEXTS["scaled answers"](answers(name)))
    assert "need the image size" in score(tmp_path / "anno", results).problems[0]


def test_a_file_of_another_sequence_gets_a_note(data, results):
    write(results / "t")
    write_rows(results / "t/heron.txt", answers("tram_1").tolist())
    assert any("heron do not begin on the target" in note for note in score(data, results).notes)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([COUNT, BOXES, ONES], "no polygons"),
        ([COUNT, BOXES, ONES, ONES], "no polygons"),
        ([BOXES, ONES * 0, ONES], "no polygons"),
        ([ONES, COUNT + 1, BOXES], "no polygons"),
        ([BOXES / 200], "scaled to 0..1"),
    ],
)
def test_ground_truth_that_would_be_misread_is_refused(tmp_path, columns, message):
    write_rows(tmp_path / "a/groundtruth.txt", np.hstack(columns).tolist())
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_a_polygon_that_moves_a_pixel_a_frame_stays_a_polygon(tmp_path):
    write_rows(tmp_path / "a/groundtruth.txt", [(x, 5, x + 9, 5, x + 9, 20, x, 20) for x in range(12)])
    assert load_dataset(tmp_path)[0].truth.boxes[3].tolist() == [3, 5, 9, 15]


@pytest.mark.parametrize(
    ("boxes", "frames"),
    [
        ("a/groundtruth.txt", "a/JPEGImages"),
        ("labels/a.txt", "videos/a"),
        ("anno/a.txt", "frames/a"),
        ("annotations/a.csv", "sequences/a"),
    ],
)
def test_folders_of_other_names(tmp_path, boxes, frames):
    write_rows(tmp_path / boxes, BOXES.tolist())
    write_frames(tmp_path / frames, range(1, 13))
    if frames.startswith("a/"):
        write_frames(tmp_path / "a/masks", range(1, 13))
    dataset = load_dataset(tmp_path)
    assert (dataset.preset, dataset["a"].frames.location) == (None, tmp_path / frames)


def test_a_davis_object_that_arrives_late_does_not_change_j_and_f(tmp_path, results):
    def write_masks(folder, shift, late):
        folder.mkdir(parents=True)
        for frame in range(6):
            labels = np.zeros((40, 60), np.uint8)
            labels[5:15, 5 + shift : 15 + shift], labels[25:35, 40:50] = 1, 2 * (late and frame > 1)
            Image.fromarray(labels).save(folder / f"{frame:05d}.png")

    write_masks(results / "t/v", 5, False)
    scores = []
    for late in (False, True):
        write_masks(tmp_path / str(late) / "Annotations/480p/v", 0, late)
        tracker = score(tmp_path / str(late), results)["t"]
        scores.append([tracker[key] for key in ("j_mean", "j_and_f", "f_recall", "j_decay")])
    assert scores[0][0] == pytest.approx(1 / 3)
    assert scores[1] == scores[0]
