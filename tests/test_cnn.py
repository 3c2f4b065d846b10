"""The CNN-feature tracker, with its pretrained weights."""

import cv2
import numpy as np
import pytest
import torch

from vot_toolkit import Box, InputError, box_overlap, evaluate, load_plugin
from vot_trackers.cnn import CnnTracker
from vot_trackers.cnn.memory import SLOTS, START_SHARE, Memory
from vot_trackers.cnn.size import SizeFilter
from vot_trackers.dino import REPOSITORY, load_dino
from vot_trackers.resnet import normalise


@pytest.fixture(autouse=True)
def weights():
    torch.set_num_threads(1)
    try:
        CnnTracker()
    except InputError as error:
        pytest.skip(str(error))


def texture(seed, width, height, grain=6):
    coarse = np.random.default_rng(seed).integers(
        0, 256, (height // grain + 2, width // grain + 2, 3), np.uint8
    )
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def film(boxes, size=(320, 240), others=()):
    """A colourful target in each of the boxes, over a dull backdrop. `others` are boxes of its twin."""
    backdrop, target = texture(0, *size, grain=20) // 4 + 90, texture(1, 48, 48, grain=12)
    for index, box in enumerate(boxes):
        image = backdrop.copy()
        for x, y, w, h in [*(other[index] for other in others), box]:
            placing = np.array([[w / 48, 0, x], [0, h / 48, y]])
            cv2.warpAffine(target, placing, size, image, borderMode=cv2.BORDER_TRANSPARENT)
        yield image


def track(images, start, tracker=None):
    tracker, images = tracker or CnnTracker(), iter(images)
    tracker.init(next(images), Box(*start))
    boxes, confidences = zip(*map(tracker.update, images))
    return np.array(boxes), np.array(confidences)


@pytest.mark.parametrize(
    ("size", "place", "grey", "least"),
    [
        ((320, 240), lambda t: (60 + 5 * t, 80 + 2 * t, 40, 40), False, 0.8),
        ((320, 240), lambda t: (60 + 5 * t, 80 + 2 * t, 40, 40), True, 0.8),
        ((320, 240), lambda t: (100, 80, 40 * 1.03**t, 40 * 1.03**t), False, 0.75),
        ((1920, 1080), lambda t: (300 + 30 * t, 200, 400, 500), False, 0.8),
        ((320, 240), lambda t: (100 + t, 100, 4, 4), False, 0.3),
    ],
    ids=["moving", "grey", "growing", "1080p", "tiny"],
)
def test_it_follows_a_target(size, place, grey, least):
    truth = [place(t) for t in range(20)]
    images = (image[..., [1, 1, 1]] if grey else image for image in film(truth, size))
    assert box_overlap(track(images, truth[0])[0], truth[1:]).min() > least


def test_it_is_not_drawn_to_a_twin():
    truth, twin = (
        [(40 + 4 * t, 100, 36, 36) for t in range(40)],
        [(220 - 5 * t, 62, 36, 36) for t in range(40)],
    )
    assert box_overlap(track(film(truth, others=[twin]), truth[0])[0], truth[1:]).min() > 0.6


def test_a_thin_target_that_turns_and_darts_keeps_its_whole_box():
    backdrop, images, truth = texture(0, 320, 240, grain=20) // 8 + 150, [], []
    centre = np.array([70.0, 70.0])
    for time in range(36):
        degrees = 45 * (time // 12)
        centre += (16 if time % 12 == 0 else 1) * np.array(
            [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]
        )
        body = cv2.ellipse2Poly(centre.astype(int).tolist(), (24, 6), degrees, 0, 360, 10)
        images.append(cv2.fillPoly(backdrop.copy(), [body], (60, 50, 40)))
        truth.append(cv2.boundingRect(body))
    overlaps = box_overlap(track(images, truth[0])[0], truth[1:])
    assert overlaps.min() > 0.3 and overlaps[-5:].min() > 0.6


@pytest.mark.parametrize("drift", [0.7, 1.4])
def test_a_drifted_size_returns_to_the_targets_extent(drift):
    box, tracker = (120, 90, 48, 48), CnnTracker(extent_period=2)
    (image,) = film([box])
    tracker.init(image, Box(*box))
    tracker.size = tracker.size * drift
    # New filters learn the wrong box as the right one, as slow drift would have taught them.
    tracker.sizes.filters = [SizeFilter((1, 1), reach=7, gain=1), SizeFilter((1, -1), reach=5, gain=0.3)]
    boxes = [tracker.update(image)[0] for _ in range(40)]
    assert box_overlap(boxes[0], box) < 0.55 and box_overlap(boxes[-1], box) > 0.85


def test_a_target_that_is_half_covered_gets_its_whole_box_back():
    box, cover = (120, 80, 64, 64), texture(5, 80, 80, grain=3) // 2
    images = list(film([box] * 60))
    for time, image in enumerate(images):
        top = round(np.interp(time, [8, 18, 34, 44], [155, 112, 112, 155]))
        image[top : top + 80, 112:192] = cover
    overlaps = box_overlap(track(images, box)[0], box)
    assert overlaps.min() > 0.6 and overlaps[-1] > 0.85


def test_the_dinov2_layers_are_those_of_transformers():
    model = pytest.importorskip("transformers").Dinov2Model.from_pretrained(REPOSITORY)
    image = normalise(texture(2, 112, 168))
    with torch.inference_mode():
        theirs = model(image, output_hidden_states=True).hidden_states[5][0, 1:]
        ours = load_dino(5, REPOSITORY, "weights")(image)
    assert ours.shape == (12, 8, 384)
    assert torch.allclose(
        ours.flatten(0, 1), torch.nn.functional.layer_norm(theirs, (384,), eps=1e-6), atol=2e-3
    )


def test_other_weights_than_dinov2s_are_refused():
    with pytest.raises(InputError, match="does not hold DINOv2 weights"):
        CnnTracker(extent_weights="timm/resnet18.tv_in1k")


def test_confidence_falls_when_the_target_leaves_the_image():
    truth = [(220 + 8 * t, 100, 40, 40) for t in range(25)]
    boxes, confidences = track(film(truth), truth[0])
    assert np.isfinite(boxes).all() and 0 <= confidences[-5:].max() < confidences[:5].min() / 2


@pytest.mark.filterwarnings("error")
def test_blank_frames_leave_the_box_alone():
    boxes, _ = track([np.zeros((60, 80, 3), np.uint8)] * 8, (30, 20, 16, 16))
    assert box_overlap(boxes, (30, 20, 16, 16)).min() > 0.5


def test_a_restart_forgets_everything_and_runs_repeat_exactly():
    truth, used = [(60 + 5 * t, 80, 40, 40) for t in range(12)], CnnTracker(device="cpu")
    track(film(truth[::-1]), truth[-1], used)
    again, fresh = (track(film(truth), truth[0], tracker)[0] for tracker in (used, CnnTracker(device="cpu")))
    assert used.deterministic and (again == fresh).all()


@pytest.mark.parametrize(
    "params",
    ["stages=1", "stages=[2,4],search_size=160", "update_rate=0", "extent_period=0,extent_weights=none.pt"],
)
def test_the_ablations_track(params):
    truth = [(60 + 5 * t, 80, 40, 40) for t in range(8)]
    assert box_overlap(track(film(truth), truth[0], load_plugin(f"cnn,{params}"))[0], truth[1:]).min() > 0.6


@pytest.mark.parametrize(
    "params",
    [
        "stages=[5]",
        "stages=[]",
        "search_size=150",
        "update_rate=2",
        "backbone=vgg",
        "device=abacus",
        "extent_period=-1",
        "extent_weights=none.pt",
    ],
)
def test_bad_parameters_are_named(params):
    with pytest.raises(InputError, match=params.partition("=")[0]):
        load_plugin(f"cnn,{params}")


def test_the_memory_is_bounded_and_never_forgets_the_start():
    memory = Memory(5)
    slots = [memory.admit(0.1) for _ in range(200)]
    assert min(slots) == 5 and len(set(slots)) == SLOTS and memory.weights.sum() == pytest.approx(1)
    assert memory.weights[:5].sum() == pytest.approx(START_SHARE)


def test_it_halves_csrts_ten_failures_on_the_real_sequences(real_sequences, tmp_path):
    scores = evaluate(real_sequences, "cnn", results=tmp_path, report=False)["cnn"]
    assert len(scores.sequences) == 13 and scores["failures"] <= 5 and scores["accuracy"] >= 0.74
