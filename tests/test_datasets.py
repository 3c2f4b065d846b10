"""Datasets as people keep them: frames, videos, clutter and faults, and `vot-run check --dataset`."""

import pickle
import tracemalloc
import zlib

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BOX, vot_run, write_rows, write_sequence

from vot_toolkit import Box, InputError, check_dataset, load_dataset
from vot_toolkit.datasets import video
from vot_toolkit.datasets.frames import natural_order

NOISE = np.random.RandomState(0).randint(0, 256, (80, 100, 3), np.uint8)


def write_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())
    return path


def write_video(path, count, codec="mp4v"):
    """Every frame differs from every other."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*codec), 29.97, (96, 80))
    for index in range(count):
        image = np.full((80, 96, 3), (200, 60, 0), np.uint8)
        writer.write(cv2.putText(image, str(index), (index % 20, 50), 0, 1, (255, 255, 255), 2))
    writer.release()
    return path


def levels(sequence):
    assert sequence.frame_problem() is None
    return [int(sequence.image(index)[0, 0, 0]) for index in range(len(sequence))]


@pytest.mark.parametrize("place", ["", "color", "img", "img1"])
@pytest.mark.parametrize("suffix", [".JPG", ".jpeg", ".png"])
def test_frames_load_in_numeric_order_among_clutter(tmp_path, place, suffix):
    folder = tmp_path / "my données [1]"
    for number in range(1, 13):
        write_image(folder / place / f"{number}{suffix}", np.full((8, 8), 20 * number, np.uint8))
    write_rows(folder / "groundtruth.txt", [BOX] * 12)
    for clutter in (".DS_Store", "._00000001.jpg", "Thumbs.db", "__MACOSX/a/._groundtruth.txt"):
        for home in (tmp_path, folder, folder / place):
            write_rows(home / clutter, ["junk"])
    (sequence,) = load_dataset(tmp_path)
    assert (sequence.name, levels(sequence)) == (folder.name, list(range(20, 260, 20)))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sets(st.integers(0, 10**6)), st.sampled_from(["{}.jpg", "cam2_{:03d}.png", "Frame {}.JPG"]))
def test_any_numbering_sorts_by_value(numbers, form):
    assert sorted(map(form.format, numbers), key=natural_order) == [form.format(n) for n in sorted(numbers)]


@pytest.mark.parametrize(
    ("name", "image", "rgb"),
    [
        ("1.png", np.full((8, 8), 0x8000, np.uint16), (128, 128, 128)),
        ("1.png", np.full((8, 8, 4), (10, 20, 30, 0), np.uint8), (30, 20, 10)),
        ("1.jpg", np.full((8, 8, 3), (0, 0, 254), np.uint8), (254, 0, 0)),
    ],
)
def test_every_image_becomes_rgb_bytes(tmp_path, name, image, rgb):
    write_image(tmp_path / name, image)
    write_rows(tmp_path / "groundtruth.txt", [BOX])
    decoded = load_dataset(tmp_path)[0].image(0)
    assert (decoded.dtype, decoded.shape, tuple(decoded[4, 4])) == (np.uint8, (8, 8, 3), rgb)


def test_each_sequence_has_its_own_layout(tmp_path):
    write_sequence(tmp_path / "vot", 3)
    write_sequence(tmp_path / "otb", 3).joinpath("groundtruth.txt").rename(
        tmp_path / "otb/groundtruth_rect.txt"
    )
    write_sequence(tmp_path / "plain", 3).joinpath("groundtruth.txt").rename(tmp_path / "plain/boxes.csv")
    write_sequence(tmp_path / "beside", 3).joinpath("groundtruth.txt").rename(tmp_path / "beside.txt")
    write_rows(write_video(tmp_path / "clip.mp4", 3).with_suffix(".txt"), [BOX] * 3)
    write_rows(write_video(tmp_path / "filmed" / "v.mp4", 3).with_name("groundtruth.txt"), [BOX] * 3)
    dataset = load_dataset(tmp_path)
    assert [sequence.name for sequence in dataset] == ["beside", "clip", "filmed", "otb", "plain", "vot"]
    assert [sequence.frame_problem() for sequence in dataset] == [None] * 6
    assert [len(load_dataset(tmp_path / one)) for one in ("beside", "clip.mp4", "plain")] == [1, 1, 1]


def test_sequence_file_with_windows_separators(tmp_path):
    write_sequence(tmp_path, 3).joinpath("color").rename(tmp_path / "left eye")
    write_rows(tmp_path / "sequence", ["channels.color=left eye\\%08d.png"])
    assert levels(load_dataset(tmp_path)[0]) == [0, 1, 2]


def test_frame_zero_is_left_out_only_before_frame_one(tmp_path):
    write_image(write_sequence(tmp_path, 3) / "color" / "00000000.png", np.full((80, 100), 99, np.uint8))
    assert levels(load_dataset(tmp_path)[0]) == [0, 1, 2]
    (tmp_path / "color" / "00000003.png").unlink()
    assert levels(load_dataset(tmp_path)[0]) == [99, 0, 1]


def test_short_tag_file(tmp_path):
    write_sequence(tmp_path, 4, occlusion=[0, 1], empty=[])
    tags = load_dataset(tmp_path)[0].tags
    assert (tags["occlusion"].tolist(), tags["empty"].any()) == ([False, True, False, False], False)


def test_all_mismatches_are_listed_before_any_run(tmp_path):
    data = tmp_path / "data"
    write_rows(write_sequence(data / "few", 3) / "groundtruth.txt", [BOX] * 5)
    write_rows(write_sequence(data / "many", 4) / "groundtruth.txt", [BOX] * 2)
    write_rows(write_sequence(data / "none", 0) / "groundtruth.txt", [BOX] * 6)
    expected = ["5 annotations but 3 frames", "2 annotations but 4 frames", "6 annotations but 0 frames"]
    for unreadable in (False, True):
        if unreadable:
            write_sequence(data / "text", [BOX, "Occ"])
            expected.append("line 2 holds 'Occ'")
        done = vot_run("evaluate", "--dataset", data, "--tracker", "static", cwd=tmp_path, status=2)
        assert [text for text in expected if text not in done.stderr] == []
        assert not list(tmp_path.glob("results/**/*.txt"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: write_rows(data / "list.txt", ["a", "gone"]), "names gone, but no such sequence"),
        (lambda data: write_rows(data / "list.txt", ["a", "a"]), "2 sequences named a"),
        (
            lambda data: write_image(data / "b" / "img" / "1.png", NOISE),
            "b has frames but no annotation file",
        ),
        (lambda data: write_rows(data / "a" / "x.tag", enumerate([0, 1, 0])), "6 numbers for 3 frames"),
        (lambda data: write_rows(data / "a" / "groundtruth.txt", []), "ground truth of a is empty"),
        (
            lambda data: write_rows(data / "a" / "sequence", ["length=9"]),
            "3 annotations, but .* says 9 frames",
        ),
        (lambda data: write_rows(data / "a" / "sequence", ["width=wide"]), "width.*'wide'"),
    ],
)
def test_faults_name_their_cause(tmp_path, damage, message):
    write_sequence(tmp_path / "a", 3)
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path)


def test_two_candidates_for_the_annotations_are_not_guessed_between(tmp_path):
    write_sequence(tmp_path, 5).joinpath("groundtruth.txt").rename(tmp_path / "one.txt")
    write_rows(tmp_path / "two.txt", [BOX] * 5)
    with pytest.raises(InputError, match=r"one\.txt, two\.txt .* could each be the annotations"):
        load_dataset(tmp_path)


def test_lists_and_metadata_as_editors_save_them(tmp_path):
    write_sequence(tmp_path / "a", 3, frames=False)
    write_sequence(tmp_path / "unlisted", 3)
    (tmp_path / "list.txt").write_bytes(b'\xef\xbb\xbf# mine\r\n "a/" ,\r\n,\r\n\r\n')
    (tmp_path / "a" / "sequence").write_bytes(b'\xef\xbb\xbfWidth = 640.0 \r\n# height=1\r\nheight="480"\r\n')
    assert [(sequence.name, sequence.size) for sequence in load_dataset(tmp_path)] == [("a", (640, 480))]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 2] + b"\xff\xd9",
        lambda data: data[:2000] + data[4000:],
        lambda data: b"",
    ],
)
def test_a_damaged_jpeg_is_never_half_read(tmp_path, damage):
    path = write_image(tmp_path / "1.jpg", NOISE)
    write_rows(tmp_path / "groundtruth.txt", [BOX])
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"1\.jpg is corrupt or cut short"):
        load_dataset(tmp_path)[0].image(0)


def test_a_damaged_frame_fails_its_run(tmp_path):
    for number in range(1, 4):
        path = write_image(tmp_path / "a" / f"{number}.jpg", NOISE)
    path.write_bytes(path.read_bytes()[:3000])
    write_rows(tmp_path / "a" / "groundtruth.txt", [BOX] * 3)
    done = vot_run("evaluate", "--dataset", "a", "--tracker", "static", "--no-report", cwd=tmp_path, status=1)
    assert "3.jpg is corrupt" in done.stderr
    assert not list(tmp_path.glob("results/**/*.txt"))


@pytest.mark.parametrize(
    ("name", "codec"), [("clip.mp4", "mp4v"), ("clip.avi", "XVID"), ("clip.mkv", "MJPG")]
)
def test_a_video_gives_the_same_frames_in_any_order_in_bounded_memory(tmp_path, monkeypatch, name, codec):
    count, frame_bytes = 700, 96 * 80 * 3
    path = write_video(tmp_path / name, count, codec)
    write_rows(tmp_path / "boxes.txt", [BOX] * count)
    capture = cv2.VideoCapture(str(path))
    expected = [zlib.crc32(capture.read()[1][..., ::-1].copy()) for _ in range(count)]
    assert len(set(expected)) == count
    monkeypatch.setattr(video, "BACKWARD_BYTES", 30 * frame_bytes)
    sequence = load_dataset(path)[0]
    assert (sequence.frame_problem(), sequence.size) == (None, (96, 80))
    sequence.image(5)
    sequence = pickle.loads(pickle.dumps(sequence))
    order = [*range(count), *reversed(range(count)), *np.random.RandomState(0).choice(count, 40).tolist()]
    tracemalloc.start()
    wrong = [index for index in order if zlib.crc32(sequence.image(index)) != expected[index]]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert wrong == []
    assert peak < 40 * frame_bytes


@pytest.mark.parametrize("reader", [video.VideoFile, video.SeekingVideo])
@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.mpg"])
def test_seeking_among_frames_that_are_stored_out_of_order(tmp_path, name, reader):
    codec = "mpeg2video" if name == "clip.mpg" else "libx264"
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(
            codec, 30, {"g": "12", "bf": "2", "b_strategy": "0", "video_size": "96x80"}
        )
        for index in range(60):
            image = cv2.putText(np.zeros((80, 96, 3), np.uint8), str(index), (9, 50), 0, 1, (255, 99, 0), 2)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())
    frames = video.VideoFile(tmp_path / name)
    expected = [zlib.crc32(frames.read(index)) for index in range(len(frames))]
    order = [*np.random.RandomState(1).permutation(60).tolist(), *range(0, 60, 5), *range(59, -1, -1)]
    frames = reader(tmp_path / name)
    assert len(set(expected)) == 60
    assert [zlib.crc32(frames.read(index)) for index in order] == [expected[index] for index in order]


def test_opening_a_video_decodes_nothing(tmp_path):
    write_rows(tmp_path / "clip.mp4", ["not a video"])
    write_rows(tmp_path / "clip.txt", [BOX] * 3)
    sequence = load_dataset(tmp_path)["clip"]
    assert sequence.truth[0] == Box(*BOX)
    assert "clip.mp4 is not a video" in sequence.frame_problem()


def test_trackers_run_both_ways_through_a_video(tmp_path):
    write_rows(write_video(tmp_path / "clip.mp4", 120).with_suffix(".txt"), [BOX] * 120)
    options = ["--tracker", "static", "--protocol", "anchors", "--no-report", "--workers", "1"]
    vot_run("evaluate", "--dataset", "clip.mp4", *options, cwd=tmp_path)
    runs = sorted(tmp_path.glob("results/*/static/baseline/clip/*.txt"))
    assert [len(run.read_text().splitlines()) for run in runs] == [120, 70, 101]


def test_check_summarises(tmp_path):
    write_sequence(tmp_path / "a", [BOX, (0, 0, 0, 0), (1, 1, 9, 1, 9, 9, 1, 9)], occlusion=[0, 1, 1])
    write_sequence(tmp_path / "b", [(60, 50, 90, 70)] * 5)
    lines = vot_run("check", "--dataset", tmp_path).stdout.splitlines()
    assert "2 sequences, 8 frames" in lines[0]
    assert lines[1:] == [
        "Lengths: 3 to 5 frames, median 4",
        "Preset: none",
        "Image sizes: 100x80 (2)",
        "Frames by ground truth: box (6), polygon (1), no target (1)",
        "Frames with each tag: occlusion (2)",
        "Note: The boxes of b look like x1,y1,x2,y2, but are read as x,y,width,height.",
        "No problems found.",
    ]


def test_check_lists_every_problem(tmp_path):
    write_sequence(tmp_path / "text", [BOX, "Occ"])
    (write_sequence(tmp_path / "broken", 3) / "color" / "00000002.png").write_bytes(b"\x89PNG")
    write_image(write_sequence(tmp_path / "resized", 3) / "color" / "00000003.png", NOISE[:50])
    write_rows(write_sequence(tmp_path / "short", 3) / "groundtruth.txt", [BOX] * 4)
    write_sequence(tmp_path / "outside", [(500, 500, 9, 9)] * 3)
    write_sequence(tmp_path / "unseen", [(0, 0, 0, 0)] * 3)
    write_rows(write_sequence(tmp_path / "anchored", [BOX, (0, 0, 0, 0)]) / "anchor.value", [1, -1])
    write_sequence(tmp_path / "bare", 3, frames=False)
    expected = [
        "line 2 holds 'Occ'",
        "00000002.png is corrupt",
        "frame 3 is 100x50",
        "short has 4 annotations but 3 frames",
        "outside lies outside its 100x80 image on 3 of 3",
        "unseen has no frame with a target",
        "anchored has anchors on frames without a target: 2",
        "bare has 3 annotations but 0 frames",
    ]
    problems = vot_run("check", "--dataset", tmp_path, status=1).stderr
    assert [text for text in expected if text not in problems] == []
    assert problems.count("Problem: ") == len(expected)
    assert len(check_dataset(tmp_path, sequences="short,text").problems) == 2


def test_check_passes_annotations_that_are_only_for_scoring(tmp_path):
    summary, problems = check_dataset(write_sequence(tmp_path, 3, frames=False))
    assert problems == []
    assert "results can be scored but no tracker can be run" in summary[-1]
