"""Geometry against slow, obvious references, and the file forms against themselves."""

import struct

import numpy as np
import pytest
import shapely

from vot_toolkit import Box, InputError, Mask, Polygon
from vot_toolkit.analysis import CONVENTIONS
from vot_toolkit.datasets import Sequence
from vot_toolkit.regions import (
    Kind,
    Overlap,
    PixelSet,
    Trajectory,
    as_region,
    format_trajectory,
    read_trajectory,
)
from vot_toolkit.regions.text import parse_trajectory
from vot_toolkit.tracking.failures import FailureTest

SIZE = (60, 50)
RASTERS = {name: CONVENTIONS[name].raster for name in ("exact", "pysot", "vot-matlab-2019", "vot-python")}


def random_region(rng, kinds="box rotated star tangle mask"):
    kind, centre = rng.choice(kinds.split()), rng.uniform(-5, 60, 2)
    if kind == "box":
        return Box(*(centre - 15).tolist(), *rng.uniform(3, 40, 2).tolist())
    if kind == "mask":
        bitmap = rng.random(rng.integers(3, 30, 2)) < rng.uniform(0.5, 1.2)
        bitmap[:2, :2] = True
        return Mask.from_array(bitmap, tuple((centre - 10).astype(int).tolist()))
    count = 4 if kind == "rotated" else rng.integers(3, 9)
    angles = rng.uniform(0, 6) + (
        np.arange(4) * np.pi / 2 if kind == "rotated" else rng.uniform(0, 6.28, count)
    )
    angles = np.sort(angles) if kind == "star" else angles
    radii = rng.uniform(5, 30, 1 if kind == "rotated" else count)
    return Polygon(centre + (radii * [np.cos(angles), np.sin(angles)]).T)


def random_pairs(seed, count=400, **options):
    rng = np.random.default_rng(seed)
    return [[random_region(rng, **options) for _ in range(count)] for _ in range(2)]


def geometry(region):
    if isinstance(region, Mask):
        y, x = np.nonzero(region.to_array(SIZE))
        shape = shapely.union_all(shapely.box(x, y, x + 1, y + 1))
    elif isinstance(region, Box):
        shape = shapely.box(region.x, region.y, region.x + region.w, region.y + region.h)
    else:
        shape = shapely.Polygon(region.points)
    return shapely.make_valid(shape) & shapely.box(0, 0, *SIZE)


def overlaps(first, second, raster=None):
    return Overlap(Trajectory.from_regions(first), SIZE, raster)(Trajectory.from_regions(second))


def test_exact_overlap_of_any_two_kinds_is_the_area_ratio():
    first, second = random_pairs(1, 250)
    shapes = [(geometry(a), geometry(b)) for a, b in zip(first, second)]
    expected = [(a & b).area / max(a.area + b.area - (a & b).area, 1e-12) for a, b in shapes]
    assert overlaps(first, second) == pytest.approx(expected, abs=1e-9)
    assert np.count_nonzero(expected) > 60


@pytest.mark.parametrize("name", RASTERS)
def test_overlap_is_symmetric_bounded_and_independent_of_other_frames(name):
    first, second = random_pairs(2)
    together = overlaps(first, second, RASTERS[name])
    assert together == pytest.approx(overlaps(second, first, RASTERS[name]))
    assert together[:80] == pytest.approx(
        [overlaps([a], [b], RASTERS[name])[0] for a, b in zip(first[:80], second)]
    )
    assert together.min() == 0 and together.max() <= 1
    assert set(overlaps(first, first, RASTERS[name]).round(9)) == {0, 1}  # 0 outside the image


def test_masks_are_compared_by_their_pixels():
    first, second = random_pairs(3, kinds="mask")
    bitmaps = [(a.to_array(SIZE), b.to_array(SIZE)) for a, b in zip(first, second)]
    expected = [(a & b).sum() / max((a | b).sum(), 1) for a, b in bitmaps]
    for raster in (None, RASTERS["pysot"]):
        assert overlaps(first, second, raster) == pytest.approx(expected)


@pytest.mark.parametrize("name", RASTERS)
@pytest.mark.parametrize("shapes", ["any", "corners"])
def test_the_runners_shortcut_agrees_with_the_overlap(name, shapes):
    truth, _ = random_pairs(4, 300)
    answers, _ = random_pairs(5, 300, kinds="box")
    rng = np.random.default_rng(6)
    # Any four corners, also dented, crossed or clockwise, and small boxes that may lie in the dents.
    truth = [Polygon(rng.uniform(-10, 90, (4, 2))) for _ in range(1500)] if shapes == "corners" else truth
    answers = (
        [Box(*rng.uniform(-5, 70, 2), *rng.uniform(5, 15, 2)) for _ in truth]
        if shapes == "corners"
        else answers
    )
    failed = FailureTest(
        Sequence.single("s", Trajectory.from_regions(truth), stated_size=SIZE), RASTERS[name]
    )
    assert [failed(*pair) for pair in enumerate(answers)] == list(
        overlaps(truth, answers, RASTERS[name]) == 0
    )


@pytest.mark.parametrize("name", RASTERS)
@pytest.mark.parametrize("side", [1e9, 1e300])
@pytest.mark.filterwarnings("error")
def test_a_huge_answer_covers_the_image(name, side):
    huge = [Box(0, 0, side, side), Polygon(np.array([[-side, -side], [3 * side, -side], [-side, 3 * side]]))]
    assert overlaps([Box(0, 0, 30, 50)] * 2, huge, RASTERS[name]) == pytest.approx([0.5, 0.5], abs=0.02)


def test_the_text_form_loses_nothing():
    regions = [*random_pairs(6)[0], Kind.START, Kind.FAILURE, Kind.SKIPPED, None]
    text = format_trajectory(Trajectory.from_regions(regions))
    assert format_trajectory(parse_trajectory(text)) == text
    assert parse_trajectory(text).boxes == pytest.approx(Trajectory.from_regions(regions).boxes, nan_ok=True)


def test_the_binary_form(tmp_path):
    frames = [
        ("BI", 0, 1),
        ("B4f", 1, 1, 2, 3, 4.5),
        ("BH6f", 2, 3, 0, 0, 4, 0, 0, 4),
        ("B2h3H3H", 3, 5, 6, 2, 2, 3, 1, 2, 1),
    ]
    data = b"".join(struct.pack("<" + layout, *values) for layout, *values in [("hI", 1, 4), *frames])
    (path := tmp_path / "a_001.bin").write_bytes(data)
    assert (
        format_trajectory(read_trajectory(path))
        == "1\n1.0,2.0,3.0,4.5\n0.0,0.0,4.0,0.0,0.0,4.0\nm5,6,2,2,1,2,1\n"
    )
    path.write_bytes(data[:-1])
    with pytest.raises(InputError, match="cut short in frame 4"):
        read_trajectory(path)


@pytest.mark.parametrize("line", ["m0,0,1000000000,1000000000,5,5", "m0,0,2,2,3,3", "m0,0,2,2,-1,3", "m1,2"])
def test_impossible_masks_are_refused(line):
    with pytest.raises(ValueError, match="line 2: a mask"):
        parse_trajectory(f"1\n{line}\n")


@pytest.mark.parametrize(
    "value", [None, [], (1, 2, 0, 4), [np.nan] * 4, (1, 2, -3, 4), np.zeros((9, 9)), [1, 1] * 4]
)
def test_empty_answers_mean_not_found(value):
    assert as_region(value) is None


def test_ignored_pixels_are_taken_out_of_both_regions():
    truth, answers = random_pairs(11, kinds="mask")
    ignored = [
        region if frame % 4 else None for frame, region in enumerate(random_pairs(12, kinds="mask")[0])
    ]
    expected = []
    for a, b, hidden in zip(truth, answers, ignored):
        a, b = (one.to_array(SIZE) & ~(hidden.to_array(SIZE) if hidden else np.False_) for one in (a, b))
        expected.append((a & b).sum() / max((a | b).sum(), 1))
    truth, answers, ignored = map(Trajectory.from_regions, (truth, answers, ignored))
    assert Overlap(truth, SIZE, None, ignored)(answers) == pytest.approx(expected)
    assert np.abs(Overlap(truth, SIZE, None)(answers) - expected).max() > 0.05


def test_a_pixel_set_of_any_regions_has_the_pixels_that_the_official_toolkit_counts():
    regions = Trajectory.from_regions(random_pairs(13)[0])
    image = Trajectory.from_boxes(np.tile([0, 0, *SIZE], (len(regions), 1)))
    shares = Overlap(image, SIZE, RASTERS["vot-python"])(regions)
    assert PixelSet.of(regions, SIZE).count() == pytest.approx(shares * SIZE[0] * SIZE[1])


def test_a_boundary_pixel_differs_from_a_neighbour_to_its_right_or_below():
    masks = random_pairs(14, kinds="mask")[0]
    bitmaps = np.pad([mask.to_array(SIZE) for mask in masks], ((0, 0), (0, 1), (0, 1)), "edge")
    own = bitmaps[:, :-1, :-1]
    expected = (own != bitmaps[:, 1:, :-1]) | (own != bitmaps[:, :-1, 1:]) | (own != bitmaps[:, 1:, 1:])
    positions = PixelSet.of(Trajectory.from_regions(masks), SIZE).boundary().positions()
    found = np.unravel_index(positions, (len(masks), 2 * SIZE[1], 2 * SIZE[0]))
    assert np.array_equal(found, expected.nonzero())


@pytest.mark.parametrize("digits", [1, 4, 5, 8, 9, 12])
def test_whole_numbers_of_any_length_are_read_in_a_long_file(digits):
    boxes = (10 ** np.random.default_rng(digits).uniform(0, digits, (500, 4))).astype(int)
    text = "\n".join(",".join(map(str, box)) for box in boxes)
    assert np.array_equal(parse_trajectory(text).boxes, boxes)


def test_blank_lines_are_passed_over_only_if_the_others_are_as_many_as_the_frames():
    text = "1,2,3,4\n\nm5,6,2,2,0,4\n,,,\n9,9,9,9\n"
    assert parse_trajectory(text, frames=3).boxes[:, 0].tolist() == [1, 5, 9]
    for frames in (None, 4, 5):
        with pytest.raises(ValueError, match="line 2 is blank"):
            parse_trajectory(text, frames)


@pytest.mark.parametrize("text", ['"1,205",820,40,"1,010"', "1.205;820;40;1.010", "1,205\t820\t40\t50"])
def test_what_may_be_thousands_is_not_taken_for_decimals(text):
    with pytest.raises(ValueError, match="thousands separators"):
        parse_trajectory(text)
    assert parse_trajectory(text.replace("205", "25")).boxes[0, 0] == 1.25
