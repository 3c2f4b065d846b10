"""The data model: channels, targets, prompts, pictures and a dataset's identity."""

import pickle
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from support import BOX, vot_run, write_rows, write_sequence
from test_datasets import NOISE, write_image

from vot_toolkit import Box, InputError, check_dataset, load_dataset

DEPTH = np.arange(80 * 100, dtype=np.uint16).reshape(80, 100) * 8
MASK, EMPTY = "m20,20,2,2,0,4", "m0,0,0,0,0"


def write_rgbd(folder, length=3, channels=("color", "depth")):
    write_sequence(folder, length)
    for index in range(length):
        write_image(folder / "depth" / f"{index + 1:08d}.png", DEPTH + index)
    if "color" not in channels:
        shutil.rmtree(folder / "color")
    write_rows(folder / "sequence", [*(f"channels.{name}={name}/%08d.png" for name in channels), "fps=25"])
    return folder


def write_targets(folder, length=4, **targets):
    write_sequence(folder, length).joinpath("groundtruth.txt").unlink()
    write_rows(folder / "sequence", ["channels.color=color/%08d.png"])
    for key, rows in targets.items():
        write_rows(folder / f"groundtruth_{key}.txt", rows)
    return folder


def test_depth_is_unchanged_and_the_prompt_is_read(tmp_path):
    (write_rgbd(tmp_path) / "nlp.txt").write_bytes("\ufeffthe café's\r\nred cup \r\n".encode())
    sequence = load_dataset(tmp_path)[0]
    assert (list(sequence.channels), sequence.fps) == (["color", "depth"], 25)
    assert sequence.prompt == "the café's red cup"
    depth = sequence.image(2, "depth")
    assert (depth.dtype, depth.tolist()) == (np.uint16, (DEPTH + 2).tolist())
    assert sequence.image(2).tolist() == np.full((80, 100, 3), 2).tolist()
    with pytest.raises(InputError, match="no ir channel, only color, depth"):
        sequence.image(0, "ir")


def test_without_colour_the_first_channel_stands_in(tmp_path):
    sequence = load_dataset(write_rgbd(tmp_path, channels=["depth"]))[0]
    picture = sequence.image(0)
    assert (picture.dtype, picture.shape, np.ptp(picture) > 240) == (np.uint8, (80, 100, 3), True)
    assert sequence.image(0, "depth").dtype == np.uint16


def test_check_covers_every_channel_and_target(tmp_path):
    (write_rgbd(tmp_path / "broken") / "depth" / "00000002.png").write_bytes(b"\x89PNG")
    (write_rgbd(tmp_path / "short") / "depth" / "00000003.png").unlink()
    write_image(write_rgbd(tmp_path / "resized") / "depth" / "00000003.png", DEPTH[:50])
    write_targets(tmp_path / "pair", a=[BOX] * 4, b=[EMPTY] * 4, c=[(500, 500, 9, 9)] * 4)
    done = vot_run("check", "--dataset", tmp_path, status=1)
    expected = [
        "00000002.png is corrupt",
        "short has 3 annotations but 2 frames",
        "The depth channel of resized is 100x80 by its first frame",
        "pair_b has no frame with a target",
        "pair_c lies outside",
    ]
    assert [text for text in expected if text not in done.stderr] == []
    assert done.stderr.count("Problem: ") == len(expected)
    assert "Videos with each channel: color (4), depth (3)" in done.stdout


def test_a_missing_channel_stops_only_trackers_that_take_it(tmp_path):
    shutil.rmtree(write_rgbd(tmp_path) / "depth")
    sequence = load_dataset(tmp_path)[0]
    assert sequence.frame_problem(["color"]) is None
    assert "3 annotations but 0 frames" in sequence.frame_problem(["color", "depth"])


def test_a_video_with_several_targets(tmp_path):
    late, gaps = [0, 0, MASK, MASK], [MASK, EMPTY, 0, BOX]
    write_targets(tmp_path / "pair", object10=late, object2=gaps, _ignore=[EMPTY, MASK])
    write_targets(tmp_path / "alone", object1=[MASK] * 4)
    dataset = load_dataset(tmp_path)
    assert [(video.name, list(video.targets)) for video in dataset.videos] == [
        ("alone", ["object1"]),
        ("pair", ["object2", "object10"]),
    ]
    assert [(one.name, one.video, one.result_folder, one.visible.tolist()) for one in dataset] == [
        ("alone", "alone", "alone", [True] * 4),
        ("pair_object2", "pair", "pair", [True, False, False, True]),
        ("pair_object10", "pair", "pair", [False, False, True, True]),
    ]
    assert dataset["pair_object2"].ignore.present.tolist() == [False, True, False, False]
    assert len(dataset.select(["pair"])) == 2
    assert [list(video.targets) for video in dataset.select(["pair_object10"]).videos] == [["object10"]]
    with pytest.raises(InputError, match="pair has 2 targets"):
        dataset.videos[1].start(0)


def test_sequences_of_one_video_share_its_name(tmp_path):
    videos = {"Jogging-1": "Jogging", "jogging_2": "jogging", "MOT16-09-21": "MOT16-09", "car-1": "car-1"}
    for name in [*videos, "bird1_2"]:
        write_rows(tmp_path / f"{name}.txt", [BOX])
    assert {one.name: one.video for one in load_dataset(tmp_path)} == videos | {"bird1_2": "bird1_2"}
    assert load_dataset(tmp_path, "uav123")["bird1_2"].video == "bird1"


def test_a_test_set_gives_only_the_regions_to_start_from(tmp_path):
    dataset = load_dataset(write_targets(tmp_path, a=[MASK], b=[0, 0, MASK]))
    assert [(len(one), one.withheld, one.frame_problem()) for one in dataset] == [(4, True, None)] * 2


def test_a_pickled_sequence_leaves_the_other_targets_behind(tmp_path):
    few = write_targets(tmp_path / "a", t0=[BOX] * 4, t1=[BOX] * 4)
    many = write_targets(tmp_path / "b", **{f"t{number}": [BOX] * 4 for number in range(50)})
    assert len(pickle.dumps(load_dataset(few)[0])) == len(pickle.dumps(load_dataset(many)[0]))


def test_the_evaluation_tag_applies_only_where_the_benchmark_uses_it(tmp_path):
    write_rows(write_targets(tmp_path / "sequences" / "a", x=[MASK] * 4) / "evaluation.tag", [0, 1, 0, 1])
    tagged = load_dataset(tmp_path)
    assert (tagged.preset.name, tagged[0].evaluated.tolist()) == ("votst", [False, True, False, True])
    assert load_dataset(tagged, "vots")[0].evaluated is None
    write_targets(tmp_path / "sequences" / "b", x=[MASK] * 4)
    assert (load_dataset(tmp_path).preset.name, load_dataset(tmp_path)[0].evaluated) == ("vots", None)


def test_a_start_mask_serves_the_first_frame_only(tmp_path):
    plain = load_dataset(write_sequence(tmp_path, 3))[0]
    write_rows(tmp_path / "first_frame_segm.txt", [MASK])
    sequence = load_dataset(tmp_path)[0]
    assert (sequence.start(0).patch, sequence.start(1)) == ((20, 20, 2, 2), Box(*BOX))
    assert sequence.digest != plain.digest


def test_digests_are_those_that_stored_records_hold(tmp_path):
    """The values are what version 0.1.0 computes."""
    write_rows(tmp_path / "walk" / "gt" / "gt.txt", [(2, 7, *BOX), (4, 7, *BOX), (1, 8, *BOX)])
    write_sequence(tmp_path / "mixed", [BOX, MASK, (1, 1, 9, 1, 9, 9, 1, 9)], frames=False)
    write_rows(tmp_path / "mixed" / "anchor.value", [1, 0, -1])
    assert {sequence.name: sequence.digest for sequence in load_dataset(tmp_path)} == {
        "mixed": "7ee4babbf8235395",
        "walk-7": "6ee5bf68c8ab0ea3",
        "walk-8": "f6f3b779dd6bf891",
    }


def test_identity_follows_the_content_and_not_the_place(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / "clean" / "otb" / name, 5)
    clean = load_dataset(tmp_path / "clean" / "otb")
    copy = shutil.copytree(clean.path, tmp_path / "noisy" / "otb")
    assert clean.identity == load_dataset(copy).identity == clean.select(["b"]).identity
    for path in load_dataset(copy)["b"].frames.files():
        write_image(Path(path), NOISE)
    assert load_dataset(copy).identity != clean.identity


@pytest.mark.parametrize(
    ("suffix", "kind", "dark", "step"),
    [(".png", np.uint16, 7000, 10), (".png", np.uint16, 100, 150), (".tif", np.float32, -0.5, 0.25)],
)
def test_deep_frames_keep_their_contrast_by_one_mapping(tmp_path, suffix, kind, dark, step):
    for index in range(3):
        image = np.full((80, 100), dark, kind)
        image[20:40, 20:40] = dark + step * (index + 3)
        image[70, 70] = 65535  # a dead pixel
        write_image(tmp_path / f"{index}{suffix}", image)
    write_rows(tmp_path / "groundtruth.txt", [BOX] * 3)
    sequence = load_dataset(tmp_path)[0]
    found = [sequence.image(index)[[0, 30], [0, 30], 0].tolist() for index in range(3)]
    assert found == [[0, 153], [0, 204], [0, 255]]
    assert (sequence.size, sequence.frames.plain_path(0)) == ((100, 80), None)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_exif_rotation_is_applied_as_opencv_does(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"1{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(cv2.blur(NOISE, (9, 9))).save(path, exif=exif)
    write_rows(tmp_path / "groundtruth.txt", [BOX])
    sequence, expected = load_dataset(tmp_path)[0], cv2.imread(str(path))[..., ::-1]
    assert sequence.size == ((80, 100) if orientation > 4 else (100, 80))
    assert np.abs(sequence.image(0).astype(int) - expected).max() <= 2
    assert sequence.frames.plain_path(0) == (path if orientation == 1 else None)
    assert check_dataset(tmp_path).problems == []
