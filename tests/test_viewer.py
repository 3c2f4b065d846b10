"""The viewer in a browser: find, watch, jump, and take it away."""

import base64
import re
import shlex
from urllib.parse import parse_qs, urlsplit

import cv2
import numpy as np
import pytest
from support import BOX, viewing, vot_run, write_rows, write_run, write_sequence

import vot_toolkit

pytest.importorskip("starlette", reason="the view extra is not installed")
expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
expect.set_options(timeout=30_000)

REAL = {"Crossing": "sequences/otb", "ball1": "sequences/vot", "Jogging-1": "footage"}
LOST = {"Crossing": [(20, 35), (70, 90)], "ball1": [], "Jogging-1": [(100, 300)]}
"""The frames on which the tracker `lossy` is far from the target."""
BACKGROUND, SECOND_COLOUR = (27, 24, 22), (0xB2, 0x72, 0x00)
"""The canvas, and the report's colour of the second tracker by name, as BGR."""


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    """Real sequences. `steady` is 3 pixels beside the target, and `lossy` on it where it is not lost."""
    root = tmp_path_factory.mktemp("real")
    (root / "data").mkdir()
    for name, folder in REAL.items():
        (root / "data" / name).symlink_to(shared / folder / name, target_is_directory=True)
    for sequence in vot_toolkit.load_dataset(root / "data"):
        steady, lossy = sequence.truth.boxes + np.array([3, 0, 0, 0]), sequence.truth.boxes.copy()
        steady[0] = lossy[0]
        for first, stop in LOST[sequence.name]:
            lossy[first:stop] = (300, 12, 25, 30)
        for name, boxes in (("steady", steady), ("lossy", lossy)):
            write_rows(root / "results" / name / f"{sequence.name}.txt", boxes.round(2).tolist())
    return root


@pytest.fixture(scope="module")
def address(real):
    with viewing("--dataset", "data", "--results", "results", "--name", "steady=Our own", cwd=real) as server:
        yield server.address


@pytest.fixture
def page(browser):
    """A page in which any error, and any request to another origin, fails the test."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda one: re.match("(blob:)?http://127.0.0.1:", one.url) or faults.append(one.url))
    yield page
    page.close()
    assert faults == []


def expect_frame(page, frame):
    expect(page.locator("#stage")).to_have_attribute("data-frame", str(frame))


def expect_place(page, **wanted):
    def matches(url):
        found = parse_qs(urlsplit(url).fragment)
        return all(found.get(key) == [str(value)] for key, value in wanted.items())

    page.wait_for_url(matches)


def canvas(page, unlike=None):
    """The picture as BGR, once it differs from an earlier one."""
    for _ in range(300):
        data = page.evaluate("document.querySelector('#stage canvas').toDataURL()").partition(",")[2]
        image = cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), cv2.IMREAD_COLOR)
        if unlike is None or (image != unlike).any():
            return image
        page.wait_for_timeout(50)
    pytest.fail("the picture did not change")


def bounds(pixels):
    """The left, top, right and bottom edge of the pixels that are set."""
    rows, columns = np.nonzero(pixels)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def decoded(folder):
    """A sequence's frames, read without the toolkit."""
    if not (videos := list(folder.glob("*.mp4"))):
        return [cv2.imread(str(path)) for path in sorted(folder.glob("img/*.jpg"))]
    capture = cv2.VideoCapture(str(videos[0]))
    return [capture.read()[1] for _ in range(70)]


def test_find_the_sequence_on_which_one_tracker_loses_most(page, address, real):
    page.goto(address)
    names = page.locator("#list tbody a")
    expect(names).to_have_count(3)
    page.locator("#list .first").select_option("lossy")
    expect(names).to_have_text(["Jogging-1", "Crossing", "ball1"])
    scored = vot_toolkit.score(real / "data", real / "results")
    steady, lossy = (scored[name].sequences["Jogging-1"]["success_auc"] for name in ("steady", "lossy"))
    cells = page.locator("#list tbody tr").first.locator("td").all_inner_texts()
    assert cells[2:5] == [f"−{steady - lossy:.3f}", f"{steady:.3f}", f"{lossy:.3f}"]
    expect(page.locator("#list .second")).to_have_value("steady")

    page.locator("#search").fill("CROSS")
    expect(names).to_have_text(["Crossing"])
    page.locator("#search").fill("")
    page.locator("#attribute").select_option("motion_change")
    expect(names).to_have_text(["ball1"])
    names.click()
    expect_frame(page, 0)
    page.go_back()
    expect(names).to_have_text(["ball1"])


@pytest.mark.parametrize("name", ["Crossing", "Jogging-1"], ids=["image folder", "video"])
def test_a_box_lies_on_the_pixels_that_its_file_gives_after_a_seek_backwards(page, address, real, name):
    page.goto(f"{address}#sequence={name}&frame=110&truth=false&tracker=steady")
    expect_frame(page, 110)
    page.locator("#frame").fill("58")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowLeft")
    expect_frame(page, 57)
    drawn = canvas(page)
    page.get_by_label("Our own", exact=True).uncheck()
    bare = canvas(page, unlike=drawn)
    left, top, right, bottom = bounds((bare != BACKGROUND).any(axis=2))
    frames = decoded(real / "data" / name)
    height, width, _ = frames[0].shape
    shown = cv2.resize(bare[top:bottom, left:right], (width, height), interpolation=cv2.INTER_AREA)
    assert np.argmin([cv2.absdiff(shown, frame).mean() for frame in frames]) == 57

    outline = bounds((drawn != bare).any(axis=2)) + np.array([2, 2, -2, -2])  # less half the line's width
    x, y, w, h = np.loadtxt(real / "results/steady" / f"{name}.txt", delimiter=",")[57]
    in_frame = (outline - [left, top] * 2) * width / (right - left)
    assert in_frame == pytest.approx([x, y, x + w, y + h], abs=0.7)
    assert (drawn == SECOND_COLOUR).all(axis=2).sum() > 50


def test_watch_play_step_scrub_and_zoom(page, address, real):
    page.goto(f"{address}#sequence=Crossing&frame=100")
    expect_frame(page, 100)
    page.keyboard.press("Space")
    expect_frame(page, 119)
    expect(page.locator("#play")).to_have_text("Play")
    page.locator("#back").click()
    page.keyboard.press("Shift+ArrowLeft")
    expect_frame(page, 108)
    page.locator("#play").click()
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    page.locator("#rows input").fill("45")
    expect_frame(page, 45)
    overlap = vot_toolkit.score(real / "data", real / "results")["steady"].runs["Crossing"][0].overlaps[45]
    expect(page.locator("#switches tr", has_text="Our own")).to_contain_text(f"{overlap:.3f}")

    page.goto(f"{address}#sequence=Crossing&frame=45&tracker=")
    page.reload()
    expect_frame(page, 45)
    whole = canvas(page)
    page.locator("#zoom").select_option("8")
    close = canvas(page, unlike=whole)
    page.keyboard.press("0")
    left, _, right, _ = bounds((canvas(page, unlike=close) != close).any(axis=2))
    width = vot_toolkit.load_dataset(real / "data")["Crossing"].truth[45].w
    assert (left + right) / 2 == pytest.approx(close.shape[1] / 2, abs=2)
    assert right - left - 5 == pytest.approx(8 * width * close.shape[0] / 240, abs=2)


def test_jump_to_failures_and_disagreements_and_keep_the_place(page, address):
    page.goto(f"{address}#sequence=Crossing")
    expect_frame(page, 0)
    for key, frame in (("f", 20), ("f", 70), ("Shift+F", 20), ("End", 119), ("Shift+D", 70)):
        page.keyboard.press(key)
        expect_frame(page, frame)
    page.keyboard.press("d")
    expect(page.locator("#hint")).to_have_text("There is no later disagreement.")
    page.go_back()
    expect_frame(page, 119)

    timeline = page.locator("#rows canvas").first
    timeline.click(position={"x": timeline.bounding_box()["width"] * 50.5 / 120, "y": 5})
    expect_frame(page, 50)
    page.keyboard.press("1")
    expect_place(page, sequence="Crossing", frame=50, tracker="lossy")
    page.reload()
    expect_frame(page, 50)
    expect(page.get_by_label("Our own", exact=True)).not_to_be_checked()
    expect(page.get_by_label("lossy", exact=True)).to_be_checked()


def test_take_away_a_filmstrip_and_the_command_that_remakes_it(page, address, real, tmp_path):
    for name, frame in (("Crossing", 80), ("Crossing", 25), ("Jogging-1", 150)):
        page.goto(f"{address}#sequence={name}&frame={frame}")
        expect_frame(page, frame)
        page.keyboard.press("m")
    page.reload()
    page.get_by_role("button", name="Filmstrip (3)").click()
    page.locator("#crop").check()
    with page.expect_download(timeout=120_000) as download:
        page.locator("#download").click()
    command = page.locator("#command").inner_text()
    assert "--sequence Crossing:25,80 --sequence Jogging-1:150 --zoom" in command
    vot_run(*shlex.split(command)[1:], cwd=tmp_path)
    pdfs = [path.read_bytes() for path in (download.value.path(), tmp_path / "filmstrip.pdf")]
    assert (
        pdfs[0].startswith(b"%PDF")
        and len({re.sub(rb"/CreationDate \(.*?\)", b"", one) for one in pdfs}) == 1
    )


def test_names_stay_text_and_damage_stays_in_its_place(page, tmp_path):
    name, tracker, prompt = "a&b #1 <i>", "<img src=x onerror=alert(1)>", "<b>the</b> ball"
    folder = write_sequence(tmp_path / "data" / name, 8)
    write_rows(folder / "nlp.txt", [prompt])
    (folder / "color/00000001.png").write_bytes(b"no image")
    write_sequence(tmp_path / "data/bare", 8, frames=False)
    for sequence in (name, "bare"):
        write_run(tmp_path / "results", tracker, sequence, [1, *[BOX] * 7])
        write_run(tmp_path / "results", "torn", sequence, [1, *[BOX] * 6, "?" if sequence == name else BOX])
    with viewing("--dataset", tmp_path / "data", "--results", tmp_path / "results") as server:
        page.goto(server.address)
        page.get_by_role("link", name=name).click()
        expect(page.locator("#picture-message")).to_contain_text("00000001.png is corrupt")
        expect(page.locator("#subtitle")).to_have_text(f"“{prompt}”")
        expect(page.locator("#switches .problem:visible").last).to_contain_text(f"{name}_001.txt")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#picture-message")).to_be_hidden()
        assert page.locator("img, b, i").count() == 0

        page.keyboard.press("]")
        expect(page.locator("#picture-message")).to_contain_text("the canvas is blank")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#switches tr", has_text=tracker)).to_contain_text("1.000")
        assert (canvas(page) == SECOND_COLOUR).all(axis=2).sum() > 50
    page.keyboard.press("1")
    expect(page.locator("#error")).to_contain_text("The viewer does not answer")


def test_a_dataset_alone_shows_each_channel_with_its_own_truth_in_a_narrow_window(page, tmp_path):
    for channel, level, box in (("visible", 60, BOX), ("infrared", 160, (50, 30, 20, 20))):
        write_rows(tmp_path / f"data/s/{channel}.txt", [box] * 3)
        (tmp_path / "data/s" / channel).mkdir()
        for frame in range(3):
            cv2.imwrite(
                str(tmp_path / f"data/s/{channel}/{frame}.png"), np.full((80, 100, 3), level, np.uint8)
            )
    page.set_viewport_size({"width": 404, "height": 800})
    with viewing("--dataset", tmp_path / "data", cwd=tmp_path) as server:
        page.goto(f"{server.address}#sequence=s&frame=99")
        expect_frame(page, 2)
        image = canvas(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 404
    _, top, _, bottom = bounds((image != BACKGROUND).any(axis=2))
    for panel, level, corner in ((image[top:bottom, :200], 60, 40), (image[top:bottom, 204:], 160, 100)):
        assert np.median(panel) == level
        assert bounds((panel[20:] == 255).all(axis=2))[0] == pytest.approx(corner, abs=1)


def test_all_targets_are_drawn_and_a_repetition_can_be_chosen(page, tmp_path):
    folder, boxes = write_sequence(tmp_path / "data/pair", 4), {"object1": BOX, "object2": (70, 50, 20, 20)}
    (folder / "groundtruth.txt").unlink()
    for target, (x, y, w, h) in boxes.items():
        write_rows(folder / f"groundtruth_{target}.txt", [(x, y, w, h)] * 4)
        for number, width in ((1, w), (2, w / 2)):
            path = tmp_path / f"results/t/baseline/pair/pair_{target}_00{number}.txt"
            write_rows(path, [1, *[(x, y, width, h)] * 3])
    with viewing("--dataset", tmp_path / "data", "--results", tmp_path / "results") as server:
        page.goto(f"{server.address}#sequence=pair_object2&frame=2")
        expect(page.locator("#switches")).to_contain_text("1.000")
        page.locator("#run").select_option("2")
        expect(page.locator("#switches")).to_contain_text("0.500")
        both = canvas(page)
        page.locator("#all-targets").uncheck()
        own = canvas(page, unlike=both)
    left, _, right, _ = bounds((own != BACKGROUND).any(axis=2))
    edges = [bounds(image[..., 2] > 150)[0] for image in (both, own)]
    assert (np.array(edges) - left) * 100 / (right - left) == pytest.approx([20, 70], abs=0.5)
