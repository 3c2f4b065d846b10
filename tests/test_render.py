"""Videos and filmstrips."""

import shutil

import av
import cv2
import numpy as np
import pytest
from support import BOX, vot_run, write_rows, write_run, write_sequence

import vot_toolkit

ORANGE, BLUE = (0xD5, 0x5E, 0x00), (0x00, 0x72, 0xB2)
MASK = "m60,40,10,10,0,100"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("render")
    for name in ("s", "other"):
        write_sequence(root / "data" / name, 12, size=(121, 81))
        write_run(root / "results", "a $x$", name, [1, *[(0, 0, 1e9, 1e9)] * 3, 2, 0, 0, 0, 0, 1, BOX, BOX])
        write_run(root / "results", "b", name, [1, *[(30, 10, 50, 20)] * 5, *[MASK] * 6])
    write_run(root / "results", "b", "s", [1, *[(15, 15, 9, 9)] * 11], number="002")
    write_sequence(root / "data" / "bare", 12, frames=False)
    return root


def strip(root, trackers=(), **options):
    return vot_toolkit.filmstrip(root / "data", root / "results", trackers, sequence="s", **options)


def decoded(path):
    with av.open(path) as video:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]


def test_a_video_has_every_frame_and_the_reports_colours(root, tmp_path):
    inputs = "--dataset", root / "data", "--results", root / "results", "--sequence", "s"
    done = vot_run("render", *inputs, "--tracker", "b", cwd=tmp_path)
    path = tmp_path / "reports" / "data" / "s.mp4"
    assert done.stdout.strip() == str(path) and list(path.parent.iterdir()) == [path]
    with av.open(path) as video:
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    frames = decoded(path)
    assert len(frames) == 12
    zoom = frames[0].shape[1] // 121
    assert abs(frames[3][10 * zoom, 65 * zoom] - BLUE).max() < 50
    assert frames[3][40 * zoom, 25 * zoom].min() > 200
    assert frames[9][10 * zoom, 65 * zoom].max() < 50


@pytest.mark.parametrize("name", ["100% é.avi", "strip.pdf", "strip.PNG"])
def test_the_suffix_chooses_the_format(root, tmp_path, name):
    path = vot_toolkit.render(root / "data" / "s", root / "results", out=tmp_path / name, frames="2, 4-7")
    assert path.read_bytes()[:4] == {".avi": b"RIFF", ".pdf": b"%PDF", ".PNG": b"\x89PNG"}[path.suffix]


def test_a_filmstrip_draws_each_region_where_it_is(root):
    axes = strip(root, "b", frames=[7]).axes[0]
    left, right, _, top = axes.images[0].get_extent()
    assert np.asarray(axes.images[0].get_array()).mean() == pytest.approx(7, abs=0.1)
    truth, mask = ((patch.get_xy() - (left, top)) * 121 / (right - left) for patch in axes.patches)
    assert [*truth.min(axis=0), *truth.max(axis=0)] == pytest.approx([20, 20, 40, 40])
    assert [*mask.min(axis=0), *mask.max(axis=0)] == pytest.approx([60, 40, 70, 50], abs=0.6)


def test_a_filmstrip_says_who_failed_and_shows_the_chosen_run(root):
    figure = strip(root, frames="3,4,8,9", names={"b": "Ours"}, zoom=True, columns=1)
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a $x$", "Ours"]
    titles = [text.get_text() for text in figure.axes[0].texts]
    assert titles == ["Frame 3", "Frame 4, failed:", "Frame 8, failed:", "Frame 9"]
    truth, second = (
        np.ptp(patch.get_xy()[:, 0]) for patch in strip(root, "b", frames=1, run=2).axes[0].patches
    )
    assert second / truth == pytest.approx(9 / 20)


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_browser_plays_the_video(root, tmp_path, browser, suffix):
    path = vot_toolkit.render(root / "data" / "s", root / "results", out=tmp_path / f"s{suffix}", fps=12)
    (tmp_path / "player.html").write_text(f'<video src="{path.name}" muted autoplay></video>')
    page = browser.new_page()
    page.goto((tmp_path / "player.html").as_uri())
    page.wait_for_function("document.querySelector('video').ended")
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(1, abs=0.1)


def test_a_filmstrip_has_a_row_for_each_sequence_with_its_own_frames_and_run(root, tmp_path):
    chosen = ["s:1,7@2", "other:2-4", "s"]
    axes = vot_toolkit.filmstrip(root / "data", root / "results", "b", sequence=chosen, frames="9").axes[0]
    assert [text.get_text() for text in axes.texts[:3]] == ["s", "other", "s"]
    rows = {}
    for image in axes.images:  # a frame's grey level is its number
        rows.setdefault(image.get_extent()[3], []).append(round(np.asarray(image.get_array()).mean()))
    assert list(rows.values()) == [[1, 7], [2, 3, 4], [9]]
    widths = [np.ptp(patch.get_xy()[:, 0]) for patch in axes.patches]
    assert [widths[1] / widths[0], widths[5] / widths[4]] == pytest.approx([9 / 20, 50 / 20])

    inputs = "--dataset", root / "data", "--results", root / "results"
    vot_run("render", *inputs, "--sequence", "s:1,7", "--sequence", "other:3", cwd=tmp_path)
    assert (tmp_path / "reports" / "data" / "filmstrip.pdf").read_bytes().startswith(b"%PDF")


def test_channels_lie_side_by_side_and_each_has_all_targets(tmp_path):
    folder = write_sequence(tmp_path / "data" / "v", 4, size=(120, 80))
    (folder / "groundtruth.txt").rename(folder / "groundtruth_1.txt")
    write_rows(folder / "groundtruth_2.txt", [(70, 40, 30, 30)] * 4)
    write_rows(folder / "sequence", ["channels.color=color/%08d.png", "channels.depth=depth/%08d.png"])
    (folder / "depth").mkdir()
    depth = np.tile(np.where(np.arange(120) < 10, 3000, 1000).astype(np.uint16), (80, 1))
    for frame in range(1, 5):
        cv2.imwrite(str(folder / "depth" / f"{frame:08d}.png"), depth)
    for target, box in ((1, (15, 10, 30, 40)), (2, (60, 30, 50, 45))):
        write_rows(tmp_path / "results" / "t" / "baseline" / "v" / f"v_{target}_001.txt", [1, *[box] * 3])

    inputs = tmp_path / "data", tmp_path / "results"
    frame = decoded(vot_toolkit.render(*inputs, out=tmp_path / "v.mp4"))[2]
    assert frame.shape[1] == 2 * 480
    assert frame[20, 20].max() < 20 and frame[20, 480 + 20].min() > 235 and frame[20, 480 + 400].max() < 20
    for left in (0, 480):
        for x, y in ((30, 10), (85, 30)):
            assert abs(frame[4 * y, left + 4 * x] - ORANGE).max() < 50

    axes = vot_toolkit.filmstrip(*inputs, sequence="v", frames=2).axes[0]
    assert len(axes.images) == 2 and [text.get_text() for text in axes.texts] == [*"12" * 4, "Frame 2"]
    assert len(vot_toolkit.filmstrip(*inputs, sequence="v_2", frames=2).axes[0].patches) == 2 * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sequence": None}, "Choose one with --sequence: bare, other, s"),
        ({"sequence": "othr"}, "Did you mean 'other'"),
        ({"sequence": "bare"}, "no frames"),
        ({"trackers": "c"}, "Unknown tracker"),
        ({"frames": "3-12"}, "which has 0 to 11"),
        ({"frames": "first"}, "'first' is not a frame"),
        ({"frames": [1] * 61, "out": "x.pdf"}, "at most 60 frames"),
        ({"run": 2}, r"a \$x\$ has no run 2 on s, only 1"),
        ({"sequence": ["s", "other"]}, "A video shows one sequence"),
        ({"sequence": "s:1,x"}, "'x' is not a frame"),
        ({"fps": 0}, "1 to 240"),
        ({"out": "x.gif"}, "must end in .mp4"),
    ],
)
def test_bad_choices_are_refused_by_name(root, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(vot_toolkit.InputError, match=message):
        vot_toolkit.render(root / "data", root / "results", **{"sequence": "s", "out": "x.mp4"} | options)
    assert not list(tmp_path.iterdir())


def test_a_faulty_tracker_is_left_out_and_named_unless_it_is_asked_for(root, tmp_path):
    data, results = root / "data", shutil.copytree(root / "results", tmp_path / "results")
    write_run(results, "cut", "s", [1, *[BOX] * 11])
    write_run(results, "cut", "other", [1, BOX])
    inputs = "--dataset", data, "--results", results, "--sequence", "other", "--out", tmp_path / "x.png"
    done = vot_run("render", *inputs, status=1)
    assert "Problem: cut: " in done.stderr and "has 2 frames" in done.stderr and (tmp_path / "x.png").exists()
    with pytest.warns(UserWarning, match="Not drawn: cut: "):
        figure = vot_toolkit.filmstrip(data, results, sequence=["s", "other"], frames=1)
    whole = vot_toolkit.filmstrip(data, root / "results", sequence=["s", "other"], frames=1)
    assert [len(axes.patches) for axes in figure.axes] == [len(axes.patches) for axes in whole.axes]
    with pytest.raises(vot_toolkit.InputError, match="has 2 frames"):
        vot_toolkit.filmstrip(data, results, ["b", "cut"], sequence="other")
