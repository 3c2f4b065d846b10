"""Ground truth in the forms that annotation tools and people write."""

import json
from itertools import product

import pytest
from support import BOX, write_rows, write_sequence
from test_datasets import levels, write_video
from test_layouts import span, write_frames

from vot_toolkit import InputError, load_dataset
from vot_toolkit.datasets.layouts.truth import read_truth
from vot_toolkit.regions import Kind

BOXES = [(30 + 2 * frame, 12, 21, 17) for frame in range(5)]
ROWS = {
    "frame from 1": [(frame, *box) for frame, box in enumerate(BOXES, 1)],
    "frame from 0 with a header": ["frame,x,y,w,h", *((frame, *box) for frame, box in enumerate(BOXES))],
    "frame before a polygon": [
        (frame, x, y, x + w, y, x + w, y + h, x, y + h) for frame, (x, y, w, h) in enumerate(BOXES, 1)
    ],
    "blank lines": [BOXES[0], "", *BOXES[1:3], " ", "", *BOXES[3:]],
} | {
    f"MOT rows that end in {tail}": [(frame, 4, *box, *tail) for frame, box in enumerate(BOXES, 1)]
    for tail in [(), (1,), (1, 1), (1, 1, 0.8), (1, -1, -1, -1), (0.9, 4.5, 7.1, 0), (87, -1, -1, -1)]
}


@pytest.mark.parametrize("name", ["groundtruth.txt", "groundtruth_rect.txt", "boxes.csv"])
@pytest.mark.parametrize("form", ROWS)
def test_other_forms_give_the_same_boxes(tmp_path, form, name):
    write_sequence(tmp_path / "a", 5).joinpath("groundtruth.txt").unlink()
    write_rows(tmp_path / "a" / name, ROWS[form])
    sequence = load_dataset(tmp_path)["a"]
    assert (sequence.truth.boxes.tolist(), levels(sequence)) == (list(map(list, BOXES)), [0, 1, 2, 3, 4])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(*box, 1) for box in BOXES], "a box has 4 numbers"),
        ([(2 * frame, *box) for frame, box in enumerate(BOXES)], "a box has 4 numbers"),
        (["frame,x1,y1,x2,y2", *ROWS["frame from 1"]], "must be given as x, y, width, height"),
        (["x,y,w,h,id,frame", *((*box, 1, frame) for frame, box in enumerate(BOXES))], "must come first"),
        ([*BOXES[:2], "", *BOXES[3:]], "line 3 is blank"),
    ],
)
def test_ambiguous_forms_are_refused(tmp_path, rows, message):
    write_rows(write_sequence(tmp_path, 5) / "groundtruth.txt", rows)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    "outline",
    [
        [(0, 0), (9, 0), (9, 9), (0, 9)],
        [(5, 0), (10, 5), (5, 10), (0, 5)],
        [(0, 0), (9, 0), (9, 9), (4, 12), (0, 9)],
    ],
)
def test_a_polygon_near_the_corner_is_not_taken_for_mot_rows(tmp_path, outline):
    for x, y, dx, dy, length in product((0, 1, 2), (0, 1), (0, 1), (0, 1), (1, 3, 6)):
        rows = [[v for a, b in outline for v in (x + dx * t + a, y + dy * t + b)] for t in range(length)]
        assert read_truth(write_rows(tmp_path / "truth.txt", rows)).kinds.tolist() == [Kind.POLYGON] * length


def test_mot_rows_of_several_identities_beside_a_video(tmp_path):
    rows = [(frame, 1, *BOX, 1, -1, -1, -1) for frame in range(1, 10)]
    rows += [(frame, 2, *BOX, 1, -1, -1, -1) for frame in (4, 5, 7)]
    write_rows(write_video(tmp_path / "clip.mp4", 9).with_suffix(".txt"), sorted(rows))
    first, second = load_dataset(tmp_path)
    assert (second.name, second.video, second.first) == ("clip-2", "clip", 3)
    assert (second.visible.tolist(), second.frame_problem()) == ([True, True, False, True], None)
    assert second.image(1).tolist() == first.image(4).tolist() != first.image(1).tolist()


@pytest.mark.parametrize("first_row", [0, 1])
@pytest.mark.parametrize("first_image", [0, 1])
def test_the_first_mot_frame_is_the_first_image(tmp_path, first_image, first_row):
    write_frames(tmp_path / "img1", range(first_image, first_image + 7))
    rows = [(first_row + frame, identity, *BOX) for identity, frame in [(1, 0), (1, 5), (2, 2), (2, 3)]]
    write_rows(tmp_path / "gt" / "gt.txt", rows)
    spans = [tuple(number - first_image for number in span(one)) for one in load_dataset(tmp_path)]
    assert spans == [(0, 5), (2, 3)]


@pytest.mark.parametrize("hidden", [[], [0, 0, 0, 0], None, BOX])
def test_labels_in_json(tmp_path, hidden):
    write_frames(tmp_path / "a", range(1, 4))
    (tmp_path / "a" / "camera.json").write_text('{"model": "thermal"}')
    (tmp_path / "a" / "RGB_label.json").write_text(
        json.dumps({"exist": [1, 0, 1], "gt_rect": [BOX, hidden, BOX]})
    )
    sequence = load_dataset(tmp_path)["a"]
    assert (sequence.visible.tolist(), span(sequence)) == ([True, False, True], (1, 3))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(frame, *box, 1) for frame, box in enumerate(BOXES)], "no polygons"),
        ([(frame, *box, 1, 1) for frame, box in enumerate(BOXES)], "no polygons"),
        ([(*box, 0, 1) for box in BOXES], "no polygons"),
        ([(7, frame, *box) for frame, box in enumerate(BOXES)], "no polygons"),
        ([[value / 100 for value in box] for box in BOXES], "scaled to 0..1"),
    ],
)
def test_ground_truth_that_would_be_misread_is_refused(tmp_path, rows, message):
    write_rows(tmp_path / "a/groundtruth.txt", rows)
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
    write_rows(tmp_path / boxes, BOXES)
    write_frames(tmp_path / frames, range(1, 6))
    if frames.startswith("a/"):
        write_frames(tmp_path / "a/masks", range(1, 6))
    dataset = load_dataset(tmp_path)
    assert (dataset.preset, dataset["a"].frames.location) == (None, tmp_path / frames)
