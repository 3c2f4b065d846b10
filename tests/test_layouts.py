"""Each benchmark's layout, in miniature."""

import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image
from support import BOX, score_json, vot_run, write_rows

from vot_toolkit import Box, InputError, load_dataset
from vot_toolkit.datasets.layouts.uav import _ranges

_JPEG = cv2.imencode(".jpg", np.zeros((80, 100, 3), np.uint8))[1].tobytes()


def write_frames(folder, numbers, name="{:04d}.jpg"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / name.format(number)).write_bytes(_JPEG)


def span(sequence):
    """The numbers of its first and last frame files."""
    assert sequence.frame_problem() is None
    return tuple(int(sequence.frames.path(index).stem) for index in (0, len(sequence) - 1))


def names(dataset):
    return [sequence.name for sequence in dataset]


@pytest.mark.parametrize(
    ("folder", "sequences", "frames"),
    [
        ("vot", 6, 1678),
        ("otb", 7, 1270),
        ("mot", 27, 2198),
        ("got10k", 1, 100),
        ("davis", 1, 40),
        ("", 42, 5286),
    ],
)
def test_real_sequences_load_as_they_lie(shared, folder, sequences, frames):
    dataset = load_dataset(shared / "sequences" / folder)
    assert (len(dataset), sum(map(len, dataset))) == (sequences, frames)
    for sequence in dataset:
        assert sequence.frame_problem() is None
        assert sequence.image(len(sequence) - 1).shape == (*sequence.size[::-1], 3)


def test_real_annotations_load_without_frames(shared):
    dataset = load_dataset(shared / "annotations")
    assert {sequence.name: len(sequence) for sequence in dataset} == {
        "car9": 1879,
        "matrix": 100,
        "monkey": 101,
    }
    monkey = dataset["monkey"]
    assert (len(monkey.truth.masks), monkey.size, len(monkey.anchors)) == (101, (960, 540), 3)
    assert "--preset" in (note := load_dataset(shared / "annotations" / "vot2020").notes[0])
    assert "vot2020" in note


@pytest.mark.parametrize(
    ("name", "lines", "frames", "used"),
    [
        ("David", 471, 770, (300, 770)),
        ("Diving", 215, 231, (1, 215)),
        ("Football1", 74, 81, (1, 74)),
        ("Freeman3", 460, 474, (1, 460)),
        ("Freeman4", 283, 297, (1, 283)),
        ("Tiger1", 354, 354, (6, 354)),
        ("Tiger1", 349, 354, (6, 354)),
    ],
)
def test_otb_ranges(tmp_path, name, lines, frames, used):
    write_frames(tmp_path / name / "img", range(1, frames + 1))
    rows = [(frame, 1, 5, 5) for frame in range(used[1] - lines + 1, used[1] + 1)]
    write_rows(tmp_path / name / "groundtruth_rect.txt", rows)
    sequence = load_dataset(tmp_path)[name]
    assert span(sequence) == used
    assert (sequence.truth[0].x, sequence.truth[-1].x) == used


def test_otb_targets(tmp_path):
    for name in ("Jogging", "Human4", "Skating2-1", "Skating2-2", "clip-1"):
        write_frames(tmp_path / name / "img", range(1, 4))
        write_rows(tmp_path / name / "groundtruth_rect.1.txt", [] if name == "Human4" else [(1, 1, 5, 5)] * 3)
        write_rows(tmp_path / name / "groundtruth_rect.2.txt", [(2, 2, 5, 5)] * 3)
    assert {sequence.name: sequence.truth[0].x for sequence in load_dataset(tmp_path)} == {
        "Human4-2": 2,
        "Jogging-1": 1,
        "Jogging-2": 2,
        "Skating2-1": 1,
        "Skating2-2": 2,
        "clip-1-1": 1,
        "clip-1-2": 2,
    }


@pytest.mark.parametrize(
    ("preset", "count", "expected"),
    [
        ("otb", 11, ("Out-of-Plane Rotation", "Low Resolution")),
        ("dtb70", 11, ("Aspect Ratio Variation", "attribute 11")),
        ("uav123", 12, ("Aspect Ratio Change", "Similar Object")),
        ("lasot", 14, ("Partial Occlusion", "Aspect Ratio Change")),
        ("lasot", 3, ("attribute 2", "attribute 3")),
    ],
)
def test_attribute_names_come_from_the_benchmark_and_never_from_their_count(
    tmp_path, preset, count, expected
):
    write_rows(tmp_path / "anno" / "a.txt", [BOX] * 3)
    write_rows(tmp_path / "anno" / "att" / "a.txt", [[0, 1, *[0] * (count - 3), 1]])
    assert load_dataset(tmp_path)["a"].attributes == ("attribute 2", f"attribute {count}")
    assert load_dataset(tmp_path, preset)["a"].attributes == expected


def write_lasot(root, name, frames=4):
    folder = root / name.split("-")[0] / name
    write_rows(folder / "groundtruth.txt", [BOX] * frames)
    write_rows(folder / "full_occlusion.txt", [[0, 1, *[0] * (frames - 2)]])
    write_rows(folder / "out_of_view.txt", [[0, 0, 1, *[0] * (frames - 3)]])
    write_rows(folder / "nlp.txt", ["a cat on a mat"])
    (folder / "img").mkdir()
    return folder


def test_lasot(tmp_path):
    for name in ("cat-1", "cat-2", "dog-1"):
        write_frames(write_lasot(tmp_path, name) / "img", range(1, 5), "{:08d}.jpg")
    assert names(load_dataset(tmp_path)) == ["cat-1", "cat-2", "dog-1"]
    write_rows(tmp_path / "testing_set.txt", ["cat-2", "dog-1"])
    dataset = load_dataset(tmp_path)
    assert names(dataset) == ["cat-2", "dog-1"]
    assert span(dataset[0]) == (1, 4)
    assert dataset[0].visible.tolist() == [True, False, False, True]
    assert dataset[0].tags["out_of_view"].tolist() == [False, False, True, False]


def test_all_of_lasot_opens_without_a_look_at_its_frames(shared, tmp_path, monkeypatch):
    with (shared / "expected" / "benchmark-sequences.csv").open(encoding="utf-8") as file:
        for benchmark, name, length in csv.reader(file):
            if benchmark == "lasot":
                write_lasot(tmp_path, name, int(length))
    monkeypatch.setattr("vot_toolkit.datasets.frames.ImageFolder.names", property(pytest.fail))
    dataset = load_dataset(tmp_path)
    assert (dataset.name, sum(map(len, dataset))) == ("LaSOT", 685_360)


def test_uav123_ranges(tmp_path):
    write_frames(tmp_path / "data_seq" / "UAV123" / "bird1", range(1, 2438), "{:06d}.jpg")
    write_frames(tmp_path / "data_seq" / "UAV123_10fps" / "bird1", range(1, 814), "{:06d}.jpg")
    sets = {
        "UAV123": {"bird1_1": (1, 253), "bird1_2": (775, 1477), "bird1_3": (1573, 2437)},
        "UAV123_10fps": {"bird1_1": (1, 85), "bird1_2": (259, 493), "bird1_3": (525, 813)},
        "UAV20L": {"bird1": (1, 2437)},
    }
    for subset, ranges in sets.items():
        for name, (first, last) in ranges.items():
            write_rows(
                tmp_path / "anno" / subset / f"{name}.txt", [BOX] * (last - first) + ["NaN,NaN,NaN,NaN"]
            )
        dataset = load_dataset(tmp_path / "anno" / subset)
        assert {sequence.name: span(sequence) for sequence in dataset} == ranges
        assert not dataset[0].visible[-1]
    assert names(load_dataset(tmp_path)) == list(sets["UAV123"])


def test_uav123_ranges_have_the_published_lengths(shared):
    with (shared / "expected" / "benchmark-sequences.csv").open(encoding="utf-8") as file:
        lengths = {name: int(length) for benchmark, name, length in csv.reader(file) if benchmark == "uav123"}
    assert {name: _ranges()[name][1] - _ranges()[name][0] + 1 for name in lengths} == lengths


def test_trackingnet(tmp_path):
    for chunk, lines in (("TRAIN_0", 12), ("TEST", 1)):
        write_frames(tmp_path / chunk / "frames" / "-abc_0", range(12), "{}.jpg")
        write_rows(tmp_path / chunk / "anno" / "-abc_0.txt", [BOX] * lines)
        dataset = load_dataset(tmp_path / chunk)
        assert (dataset.name, span(dataset[0]), dataset[0].withheld) == ("TrackingNet", (0, 11), lines == 1)
    with pytest.raises(InputError, match="holds the splits TEST, TRAIN_0"):
        load_dataset(tmp_path)


def test_nfs(tmp_path):
    rows = [f'0 {frame} 20 {frame + 30} 60 {frame} 0 0 1 "person"' for frame in range(33)]
    for rate, frames in ((30, 4), (240, 33)):
        write_frames(tmp_path / "run" / str(rate) / "run", range(1, frames + 1), "{:05d}.jpg")
        write_rows(tmp_path / "run" / str(rate) / "run.txt", rows)
    slow, fast = load_dataset(tmp_path)[0], load_dataset(tmp_path, "nfs240")[0]
    assert (span(slow), span(fast)) == ((1, 4), (1, 33))
    assert slow.truth[1] == fast.truth[8] == Box(8, 20, 30, 40)


def test_nfs_as_pytracking_repacks_it(tmp_path):
    write_frames(tmp_path / "sequences" / "run", range(1, 4))
    write_rows(tmp_path / "anno" / "nfs_run.txt", ["1\t2\t3\t4"] * 3)
    assert span(load_dataset(tmp_path)["nfs_run"]) == (1, 3)


def test_davis_has_a_sequence_for_each_object(tmp_path):
    labels = np.zeros((80, 100), np.uint8)
    labels[10:20, 30:50], labels[40:45, 5:10], labels[70:] = 1, 2, 255
    for video in ("pair", "training"):
        write_frames(tmp_path / "JPEGImages" / "480p" / video, range(3), "{:05d}.jpg")
        (folder := tmp_path / "Annotations" / "480p" / video).mkdir(parents=True)
        for frame in range(3):
            image = Image.fromarray(labels * ((labels != 2) | (frame != 1)))
            image.putpalette([value for index in range(256) for value in (index, 255 - index, 7)])
            image.save(folder / f"{frame:05d}.png")
    write_rows(tmp_path / "ImageSets" / "2017" / "val.txt", ["pair"])
    first, second = dataset = load_dataset(tmp_path)
    assert names(dataset) == ["pair-1", "pair-2"]
    assert first.truth.boxes[0].tolist() == [30, 10, 20, 10]
    assert (second.visible.tolist(), span(second)) == ([True, False, True], (0, 2))
    assert len(load_dataset(tmp_path / "Annotations" / "480p")) == 4


def test_mot_has_a_sequence_for_each_identity(tmp_path):
    write_frames(tmp_path / "walk" / "img1", range(1, 7), "{:06d}.jpg")
    rows = [(5, 7, 50, 2, 3, 4, 1), (2, 7, 20, 2, 3, 4, 1), (3, 7, 30, 2, 3, 4, 0), (1, 12, 9, 9, 9, 9, 1)]
    write_rows(tmp_path / "walk" / "gt" / "gt.txt", [*rows, (1, 3, 1, 1, 1, 1, 0)])
    seven, twelve = dataset = load_dataset(tmp_path)
    assert names(dataset) == ["walk-7", "walk-12"]
    assert (span(seven), span(twelve)) == ((2, 5), (1, 1))
    assert [seven.truth[frame] for frame in range(4)] == [Box(20, 2, 3, 4), None, None, Box(50, 2, 3, 4)]
    vot_run("evaluate", "--dataset", tmp_path / "walk", "--tracker", "static", "--no-report", cwd=tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 1, *BOX), (1, 1, *BOX)], "frame 1 and identity 1, but that pair has more than one row"),
        ([(-1, 1, *BOX)], "frames go from 0 or 1"),
        ([(1, 1, *BOX), (10**9, 1, *BOX)], "frames go from 0 or 1 to 1000000"),
        ([(frame, identity, *BOX) for frame in (1, 10**6) for identity in range(99)], "the limit is"),
        ([BOX], "no rows of frame, identity"),
    ],
)
def test_mot_faults(tmp_path, rows, message):
    write_rows(tmp_path / "gt" / "gt.txt", rows)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_pysot_json_finds_its_frames(tmp_path):
    write_frames(tmp_path / "a" / "img", range(1, 6))
    video = {
        "gt_rect": [BOX] * 3,
        "img_names": [f"a/img/{n:04d}.jpg" for n in (2, 3, 4)],
        "attr": ["Occlusion"],
    }
    (tmp_path / "set.json").write_text(json.dumps({"a": video}))
    sequence = load_dataset(tmp_path / "set.json")["a"]
    assert (span(sequence), sequence.attributes) == ((2, 4), ("Occlusion",))


def write_got10k(root, results):
    """Six sequences, and three repetitions of two trackers whose boxes often cross the border or are lost."""
    random = np.random.RandomState(10)
    sequences = [f"GOT-10k_Val_{number:06d}" for number in range(1, 7)]
    write_rows(root / "list.txt", sequences)
    for name in sequences:
        length, size = random.randint(40, 160), random.randint(200, 700, 2)
        corner = random.uniform(0, 0.8, 2) * size + np.cumsum(random.normal(0, 6, (length, 2)), axis=0)
        truth = np.hstack([corner, random.uniform(30, 120, 2) + random.normal(0, 3, (length, 2))]).round(4)
        cover = np.append(8, random.choice(9, length - 1))
        write_rows(root / name / "groundtruth.txt", truth.tolist())
        write_rows(root / name / "cover.label", cover)
        write_rows(root / name / "absence.label", ((cover == 0) ^ (random.rand(length) < 0.03)).astype(int))
        write_rows(root / name / "cut_by_image.label", random.choice(2, length))
        write_rows(root / name / "meta_info.ini", ["[METAINFO]", f"resolution: ({size[0]}, {size[1]})"])
        for tracker, noise in (("close", 5), ("loose", 25)):
            for repetition in (1, 2, 3):
                boxes = (truth + random.normal(0, noise, truth.shape)).round(3)
                boxes[0], boxes[1:][random.rand(length - 1) < 0.05] = truth[0], 0
                write_rows(results / tracker / name / f"{name}_{repetition:03d}.txt", boxes.tolist())
            write_rows(results / tracker / name / f"{name}_time.txt", [(0.02, 0.02, 0.02)] * length)


# AO, SR at 0.5 and at 0.75 from ExperimentGOT10k.report of got10k 0.1.3, and the AO of the last sequence.
GOT10K = {
    "close": [0.7021328588, 0.9035388128, 0.5034246575, 0.6335351349],
    "loose": [0.2464383333, 0.1512557078, 0.0131278539, 0.1511721258],
}


def test_got10k_scores_agree_with_its_toolkit(tmp_path):
    write_got10k(tmp_path / "val", tmp_path / "results")
    scores = score_json(tmp_path / "val", tmp_path / "results")
    assert (scores["protocol"], scores["convention"]) == ("one-pass", "got10k")
    for name, expected in GOT10K.items():
        tracker = scores["trackers"][name]
        found = [tracker[key] for key in ("average_overlap", "success_50", "success_75")]
        found.append(tracker["sequences"]["GOT-10k_Val_000006"]["average_overlap"])
        assert found == pytest.approx(expected, abs=1e-9)


def test_got10k_labels_must_match_the_boxes(tmp_path):
    write_rows(tmp_path / "groundtruth.txt", [BOX] * 5)
    write_rows(tmp_path / "cover.label", [8] * 4)
    with pytest.raises(InputError, match="5 annotations but 4 cover labels"):
        load_dataset(tmp_path)


def test_sequences_that_lie_deeper_or_lack_frames_are_loaded_beside_the_others(tmp_path):
    for name in ("near/groundtruth.txt", "a/b/deep/groundtruth.txt", "a/b/c/plain/boxes.txt", "bare/gt.txt"):
        write_rows(tmp_path / name, [BOX] * 3)
    write_frames(tmp_path / "a/b/c/plain", range(3))
    write_rows(tmp_path / "runs/t/baseline/near/near_001.txt", [BOX] * 3)
    write_frames(tmp_path / "runs/t/baseline/near", [1])  # a plot
    write_rows(tmp_path / "paper/x/figures/curve.csv", ["tracker,AUC", "t,0.5"])
    write_frames(tmp_path / "paper/x/figures", range(2))
    assert sorted(names(load_dataset(tmp_path))) == ["bare", "deep", "near", "plain"]


def test_csv_annotations_are_loaded_beside_text_ones(tmp_path):
    write_rows(tmp_path / "a.txt", [BOX] * 3)
    write_rows(tmp_path / "a.csv", [BOX] * 2)
    write_rows(tmp_path / "b.csv", ["x,y,w,h", *[BOX] * 4])
    (tmp_path / "c.csv").write_bytes(b"x,y,w,h\r1E1,1E1,2E1,2E1\r1E1,1E1,2E1,2E1\r")
    write_rows(tmp_path / "about.csv", ["name,frames,width,height,fps", "a,3,100,80,30"])
    assert {one.name: len(one) for one in load_dataset(tmp_path)} == {"a": 3, "b": 4, "c": 2}
