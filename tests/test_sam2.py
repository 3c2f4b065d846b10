"""SAM 2.1 with its pretrained weights, on images of 256 pixels instead of 1024 so that a frame is quick."""

import json
import shutil

import cv2
import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from support import score_json, vot_run

from vot_toolkit import Box, InputError
from vot_trackers.sam2 import Sam2Tracker

SIZE = (240, 320)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    pytest.importorskip("transformers")
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("sam2")
    try:
        shutil.copy(hf_hub_download("facebook/sam2.1-hiera-tiny", "config.json"), folder)
        weights = hf_hub_download("facebook/sam2.1-hiera-tiny", "model.safetensors")
    except Exception as error:
        pytest.skip(f"SAM 2.1 cannot be downloaded: {error}")
    (folder / "model.safetensors").symlink_to(weights)
    config = json.loads((folder / "config.json").read_text())
    config["image_size"] = config["prompt_encoder_config"]["image_size"] = 256
    config["memory_attention_rope_feat_sizes"] = [16, 16]
    config["vision_config"]["backbone_feature_sizes"] = [[64, 64], [32, 32], [16, 16]]
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def tracker(model):
    return Sam2Tracker(str(model), device="cpu")


def labels(time, shown=(1, 2)):
    """A frame's label map: disc 1 moves right, and disc 2 left."""
    found = np.zeros(SIZE, np.uint8)
    for label in shown:
        cv2.circle(found, (70 + 6 * time, 70) if label == 1 else (250 - 6 * time, 170), 36, label, -1)
    return found


def frame(time, shown=(1, 2)):
    return np.array([(110, 120, 110), (220, 40, 30), (30, 60, 220)], np.uint8)[labels(time, shown)]


def overlap(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


def test_it_starts_from_a_box_or_a_mask_and_takes_a_late_target(tracker):
    tracker.init(frame(0), {"red": Box(34, 34, 73, 73)})
    assert list(tracker.update(frame(1))) == ["red"]
    tracker.add(frame(1), {"blue": labels(1) == 2})
    together = tracker.update(frame(2))
    for label, name in enumerate(["red", "blue"], 1):
        mask, confidence = together[name]
        assert overlap(mask, labels(2) == label) > 0.9 and confidence > 0.5

    tracker.init(frame(1), {"blue": labels(1) == 2})
    alone = tracker.update(frame(2))
    assert list(alone) == ["blue"] and (alone["blue"][0] == together["blue"][0]).all()


def test_it_reports_absence_and_finds_the_target_again(tracker):
    tracker.init(frame(0), {1: labels(0) == 1})
    mask, confidence = tracker.update(frame(1, shown=[2]))[1]
    assert mask is None and confidence < 0.5
    assert overlap(tracker.update(frame(2))[1][0], labels(2) == 1) > 0.9


def held_bytes(value):
    if isinstance(value, dict):
        return sum(map(held_bytes, value.values()))
    return value.nbytes if isinstance(value, torch.Tensor) else 0


def test_its_memory_stops_growing_once_its_window_is_full(tracker):
    tracker.init(frame(0), {1: labels(0) == 1})
    held = []
    for time in range(1, 19):
        mask, _ = tracker.update(frame(time))[1]
        held.append(held_bytes(vars(tracker.sessions[1])))
    assert held[14] < held[15] == held[16] == held[17] and overlap(mask, labels(18) == 1) > 0.9


def test_a_folder_without_a_model_is_named(model, tmp_path):
    with pytest.raises(InputError, match="model= takes"):
        Sam2Tracker(str(tmp_path))


def test_the_command_runs_it_on_a_davis_video(model, tmp_path):
    images, masks = (tmp_path / "davis" / kind / "480p" / "discs" for kind in ("JPEGImages", "Annotations"))
    images.mkdir(parents=True)
    masks.mkdir(parents=True)
    for time in range(4):
        Image.fromarray(frame(time)).save(images / f"{time:05d}.jpg")
        annotation = Image.fromarray(labels(time))
        annotation.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0] + [0] * 759)
        annotation.save(masks / f"{time:05d}.png")
    dataset, results = tmp_path / "davis", tmp_path / "results"
    spec = f"sam2,model={model},label=sam2"
    options = ["--results", results, "--protocol", "davis", "--no-report"]
    vot_run("evaluate", "--dataset", dataset, "--tracker", spec, *options)
    assert score_json(dataset, results, "--protocol", "davis")["trackers"]["sam2"]["j_and_f"] > 0.9
