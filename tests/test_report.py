"""The report's files, and the page in a browser."""

import csv
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import BOX, vot_run, write_rows, write_run, write_sequence, write_tracker

import vot_toolkit
from vot_toolkit.results import folder_name

AWKWARD = ["a_b & 50% <i>$x$", "=cmd()", "../x", "</script><b>\\{~^#}|", "[_]Ünï--λ 跟踪"]
FRAMES = 40
DRIFTER = """
    class T:
        deterministic = True
        def __init__(self, drift: float = 0.0, grow: float = 0.0):
            self.step = drift, 0, grow, 0
        def init(self, image, box):
            self.box = tuple(box)
        def update(self, image):
            self.box = tuple(a + b for a, b in zip(self.box, self.step))
            return self.box, 0.5

    class Oracle(T):
        uses_ground_truth = True
"""


def reset_run(shift, failure=None):
    rows = [1, *[(BOX[0] + shift, *BOX[1:])] * (FRAMES - 1)]
    if failure:
        rows[failure : failure + 6] = 2, 0, 0, 0, 0, 1
    return rows


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Six sequences with frames. The k-th tracker is 2k pixels off, and fails on frame 12 of k sequences."""
    root = tmp_path_factory.mktemp("report")
    for index, sequence in enumerate(["s0 & $1$", "s1", "s2", "s3", "s4", "s5"]):
        tags = {tag: [int(frame % n == 0) for frame in range(FRAMES)] for n, tag in enumerate("abc", 1)}
        write_sequence(root / "data" / sequence, FRAMES, **tags)
        for rank, name in enumerate(AWKWARD):
            write_run(root / "results", folder_name(name), sequence, reset_run(2 * rank, 12 * (index < rank)))
    return root


@pytest.fixture(scope="module")
def report(root):
    inputs = "--dataset", root / "data", "--results", root / "results", "--out", root / "out"
    done = vot_run("report", *inputs, "--baseline", "=cmd()", "--highlight", "../x")
    assert "Warning" not in done.stderr
    return root / "out"


@pytest.fixture(scope="module")
def comparison(root):
    return vot_toolkit.score(root / "data", root / "results")


def test_every_figure_comes_in_every_form(root, report):
    figures = {path.stem for path in (report / "figures").glob("*.csv")}
    assert figures > {"ranking", "ablation", "eao_curves", "accuracy_robustness", "attributes", "sequences"}
    files = {path.relative_to(report).as_posix() for path in report.rglob("[!.]*.*")}
    for name in figures:
        for columns, points in ((1, 236), (2, 495)):
            pdf = (report / "figures" / f"{name}-{columns}col.pdf").read_bytes()
            assert b"/FontFile2" in pdf and b"/Type3" not in pdf
            assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(points)
            assert f"figures/{name}-{columns}col.png" in files
    assert {path.name for path in root.iterdir()} == {"data", "results", "out"}


def test_tables_and_plotted_numbers_are_the_scores(report):
    scores = json.loads((report / "scores.json").read_bytes())["trackers"]
    for path in (report / "tables" / "scores.csv", report / "figures" / "ranking.csv"):
        rows = rows_of(path)
        assert [row["tracker"] for row in rows] == [name.replace("=cmd", "'=cmd") for name in AWKWARD]
        for row, own in zip(rows, scores.values()):
            found = [float(row[key]) for key in ("eao", "eao_low", "eao_high")]
            assert found == pytest.approx([own["eao"], *own["intervals"]["eao"]], abs=1e-6)
            assert row["convention"] == "exact"
    accuracy = next(r for r in rows_of(report / "tables" / "ablation.csv") if r["measure"] == "accuracy")
    assert float(accuracy["difference"]) == pytest.approx(1 - 18 / 22, abs=1e-6)
    assert accuracy["verdict"] == "better"


def test_tables_mark_the_best_two_and_the_direction(report):
    latex, markdown = ((report / "tables" / f"scores.{end}").read_text("utf-8") for end in ("tex", "md"))
    assert r"\textbf{1.000}" in latex and r"\underline{0.818}" in latex
    assert r"EAO $\uparrow$" in latex and r"R (failures/100) $\downarrow$" in latex
    assert r"| a\_b \& 50% \<i\>\$x\$ | **1.000**" in markdown and "<ins>0.818</ins>" in markdown


def test_the_sentence_states_how_the_numbers_were_made(report, comparison):
    sentence = (report / "sentence.txt").read_text("utf-8")
    interval = "{}–{} frames".format(*comparison.eao_interval)
    for part in ("reset protocol", "exact convention", interval, "1 repetition ", vot_toolkit.__version__):
        assert part in sentence


def test_latex_compiles_and_prints_names_as_they_are(report, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    body = "\n".join(path.read_text("utf-8") for path in sorted(report.rglob("*.tex")))
    preamble = (
        r"\documentclass[twocolumn]{article}\usepackage[textwidth=6.875in]{geometry}\usepackage{booktabs}"
    )
    (tmp_path / "paper.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}\n", "utf-8")
    options = {"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "errors": "replace"}
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"], **options)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout
    printed = subprocess.run(["pdftotext", "-enc", "UTF-8", "paper.pdf", "-"], **options).stdout
    for text in ("b & 50% <i>$x$", "=cmd()", "../x", "</script><b>", "U+8DDF"):
        assert text in printed


@pytest.mark.parametrize("width", [1200, 360])
def test_the_page_sorts_a_table_and_opens_a_failure_offline(browser, report, width):
    page, faults, requests = browser.new_page(viewport={"width": width, "height": 800}), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (report / "index.html").as_uri())

    names = page.locator("#table-scores tbody th")
    assert names.all_text_contents() == AWKWARD
    heading = page.locator("#table-scores thead button", has_text="failures")
    heading.click()
    assert names.all_text_contents() == AWKWARD
    heading.click()
    assert names.all_text_contents() == AWKWARD[::-1]

    page.select_option("#first", label=AWKWARD[2])
    page.select_option("#second", label=AWKWARD[3])
    page.locator("#table-pair a").first.click()
    assert page.input_value("#sequence") == "s2"
    assert (
        page.locator("#table-sequence tbody td:nth-child(3)").all_text_contents() == ["0.0"] * 3 + ["1.0"] * 2
    )

    assert page.text_content("#failure-count") == "10 failures"
    page.select_option("#failed-tracker", label=AWKWARD[2])
    failure = page.locator(".failure").nth(1)
    assert failure.text_content() == "../x on s1, frame 12"
    failure.locator("summary").click()
    failure.locator(".strip").wait_for()
    captions = [f"Frame {frame}, overlap 0.67" for frame in (4, 8, 11)] + ["Frame 12, failure"]
    assert failure.locator(".strip .caption").all_text_contents() == captions
    assert failure.locator(".note").text_content() == (
        "The results do not hold the answer that failed, so the one before is dashed. "
        "Frames 13–16 are skipped. The tracker starts again on frame 17."
    )
    truth, answer = (failure.locator(".strip path").nth(index).bounding_box() for index in (1, 3))
    assert answer["x"] - truth["x"] == pytest.approx(truth["width"] * 4 / 20, rel=0.2)

    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert faults == [] and [url for url in requests if not url.startswith("data:")] == [address]


def test_a_figure_is_a_matplotlib_object_in_the_chosen_style(comparison):
    style = {"highlight": "../x", "names": {"../x": "Ours"}}
    ranking, curves = (vot_toolkit.figure(comparison, name, **style) for name in ("ranking", "eao_curves"))
    ours = next(text for text in ranking.axes[0].texts if text.get_text() == "Ours")
    assert ours.get_fontweight() == "bold"
    points = [line for line in ranking.axes[0].lines if line.get_linestyle() == "None"]
    looks = [(line.get_color(), line.get_marker()) for line in points]
    assert looks == [(line.get_color(), line.get_marker()) for line in curves.axes[0].lines]
    assert len(set(looks)) == len(AWKWARD)
    crosses = vot_toolkit.figure(comparison, "timeline", sequence="s2").axes[0].lines[-1]
    assert list(crosses.get_xdata()) == [12, 12]
    assert not vot_toolkit.figure(comparison, "ranking", footnote=False).texts[0].get_text()
    with pytest.raises(vot_toolkit.InputError, match="Did you mean 'ranking'"):
        vot_toolkit.figure(comparison, "rankng")
    with pytest.raises(vot_toolkit.InputError, match="Two trackers would be shown as"):
        vot_toolkit.figure(comparison, "ranking", names={"../x": "=cmd()"})


@pytest.mark.parametrize(("trackers", "columns"), [(1, 1), (8, 2), (50, 1), (50, 2)])
def test_legends_cover_no_data_and_stay_on_the_paper(tmp_path, trackers, columns):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    write_sequence(tmp_path / "s", FRAMES, frames=False)
    for index in range(trackers):
        name = f"t{index}" + ",a_long_parameter=0.125" * 4 * (index % 7 == 0)
        write_run(tmp_path / "results", name, "s", reset_run(index / 5, 12))
    scored = vot_toolkit.score(tmp_path / "s", tmp_path / "results")
    figure = vot_toolkit.figure(scored, "eao_curves", columns=columns)
    renderer = FigureCanvasAgg(figure).get_renderer()
    plot, legend, note = (
        one.get_tightbbox(renderer) for one in (*figure.axes, *figure.legends, *figure.texts)
    )
    assert len(figure.legends[0].get_texts()) == trackers
    assert not (legend.overlaps(plot) or legend.overlaps(note) or note.overlaps(plot))
    for box in (plot, legend, note):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)


def test_a_report_is_redrawn_only_when_it_must_be_and_keeps_the_users_files(tmp_path):
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    write_run(tmp_path / "results", "one", "s", reset_run(1))
    out = tmp_path / "out"

    def redrawn(**style):
        before = (out / "index.html").stat().st_mtime_ns if out.exists() else None
        vot_toolkit.report(tmp_path / "s", tmp_path / "results", out=out, **style)
        return (out / "index.html").stat().st_mtime_ns != before

    assert redrawn(baseline="one")
    assert "too few sequences" in (out / "sentence.txt").read_text("utf-8")
    assert not redrawn(baseline="one")
    (out / "tables" / "scores.tex").write_text("my edit")
    (out / "notes.txt").write_text("my notes")
    assert redrawn(baseline="one")
    assert (out / "superseded" / "scores.1.tex").read_text() == "my edit"
    write_run(tmp_path / "results", "one", "s", reset_run(2))
    assert redrawn()
    assert "0.818" in (out / "tables" / "scores.md").read_text("utf-8")
    assert not (out / "tables" / "ablation.tex").exists()
    assert (out / "notes.txt").read_text() == "my notes"


def test_a_tracker_that_cannot_be_scored_is_named_on_the_page(tmp_path):
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    write_run(tmp_path / "results", "short", "s", reset_run(1)[:-1])
    vot_run("report", "--dataset", "s", "--results", "results", "--out", "out", cwd=tmp_path, status=1)
    assert "has 39 frames, but the ground truth has 40" in (tmp_path / "out" / "index.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("protocol", "figures"),
    [
        ("one-pass", {"success", "precision", "normalized_precision"}),
        ("anchors", {"eao_curves", "accuracy_robustness"}),
        ("long-term", {"precision_recall"}),
    ],
)
def test_each_protocol_shows_parameters_failures_and_use_of_the_truth(tmp_path, protocol, figures):
    write_sequence(tmp_path / "s", FRAMES)
    use, out = write_tracker(tmp_path / "t.py", DRIFTER), tmp_path / "out"
    trackers = {
        "v": {"use": use, "grid": {"drift": [0, 2], "grow": [0, 1]}},
        "seer": {"use": use[:-1] + "Oracle"},
    }
    options = {"results": tmp_path / "results", "report": out, "protocol": protocol, "workers": 0}
    scored = vot_toolkit.evaluate(tmp_path / "s", trackers, **options)

    assert {path.stem for path in (out / "figures").glob("*.csv")} > figures | {"parameters", "speed"}
    key, effects = (
        scored.measures[0].key,
        {row["setting"]: row for row in rows_of(out / "tables/parameters.csv")},
    )
    assert list(effects) == ["drift = 0", "drift = 2", "grow = 0", "grow = 1"]
    drifting = [one[key] for one in scored.trackers.values() if one.parameters.get("drift") == 2]
    assert float(effects["drift = 2"][key]) == pytest.approx(np.mean(drifting), abs=1e-6)

    page = (out / "index.html").read_text("utf-8")
    assert "seer†" in page and "†Uses the ground truth." in page
    assert r"seer$^\dagger$" in (out / "tables" / "scores.tex").read_text("utf-8")
    marks = {row["tracker"]: row["uses_ground_truth"] for row in rows_of(out / "figures" / "ranking.csv")}
    assert marks == {name: str(int(name == "seer")) for name in scored.trackers}
    # Two pixels a frame leave an overlap of at most 0.1 from frame 9.
    strips = json.loads(re.search(r'id="strips">(.*?)</script>', page)[1])
    assert [1, 5, 8, 9] in [[tile["frame"] for tile in strip["tiles"]] for strip in strips.values()]


def test_missed_frames_are_shown(tmp_path):
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    run = write_run(tmp_path / "results", "slow", "s", reset_run(0), experiment="realtime")
    run.with_name("s_001_time.value").write_text("0.075\n" + "0.075\n0.075\n0\n" * 13)
    vot_toolkit.report(tmp_path / "s", tmp_path / "results", out=tmp_path / "out")
    for name in ("tables/scores.csv", "figures/missed_frames.csv"):
        assert float(rows_of(tmp_path / "out" / name)[0]["missed_share"]) == pytest.approx(1 / 3, abs=1e-6)
    assert "33% of the frames" in (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "real-time reset protocol" in (tmp_path / "out" / "sentence.txt").read_text("utf-8")


def test_no_axis_shows_a_negative_share_or_the_speed_of_doing_nothing(tmp_path):
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    for name, times in (("idle", ["4e-7"] * 3), ("quick", ["0.005"] * 3), ("slow", ["0.075", "0.075", "0"])):
        run = write_run(tmp_path / "results", name, "s", reset_run(0), experiment="realtime")
        write_rows(run.with_name("s_001_time.value"), ["0.1", *times * 13])
    scored = vot_toolkit.score(tmp_path / "s", tmp_path / "results")
    speed = vot_toolkit.figure(scored, "speed")
    assert speed.axes[0].get_xlim()[1] < 300
    assert "Off the scale: idle (2,500,000 FPS)." in speed.texts[0].get_text()
    del scored.trackers["slow"]
    axes = vot_toolkit.figure(scored, "missed_frames").axes[0]
    assert axes.get_xlim()[0] < 0 == min(axes.get_xticks())


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """One pass. Overlap is 1 and 1/3 under the tag a, 1/3 and 2/3 under b, and equal under c."""
    root = tmp_path_factory.mktemp("tagged")
    write_sequence(
        root / "s",
        30,
        frames=False,
        **{t: [int(f // 10 == i) for f in range(30)] for i, t in enumerate("abc")},
    )
    for name, shifts in (("one", (0, 10, 4)), ("two", (10, 4, 4))):
        rows = [BOX, *[(20 + shifts[frame // 10], *BOX[1:]) for frame in range(1, 30)]]
        write_run(root / "results", name, "s", rows, experiment="unsupervised")
    return vot_toolkit.score(root / "s", root / "results")


def test_success_is_plotted_for_each_attribute(tagged):
    axes = vot_toolkit.figure(tagged, "success", attribute="b").axes[0]
    assert axes.get_title() == "b (1)"
    assert [int(line.get_ydata().sum()) for line in axes.lines] == [7, 14]  # thresholds below 1/3 and 2/3
    assert [text.get_text() for text in axes.figure.legends[0].get_texts()] == ["two [0.667]", "one [0.333]"]
    texts = [text.get_text() for text in vot_toolkit.figure(tagged, "success_by_attribute").axes[0].texts]
    assert texts[-9:-6] == ["a (1)", "b (1)", "c (1)"] and texts[-4:] == ["0.667", "0.333", "0.667", "0.667"]
    with pytest.raises(vot_toolkit.InputError, match="cannot be drawn for one attribute"):
        vot_toolkit.figure(tagged, "ranking", attribute="b")


def test_a_radar_can_give_each_attribute_its_own_scale(tagged):
    rim, *lines = (
        np.hypot(*one.get_xydata()[:3].T)
        for one in vot_toolkit.figure(tagged, "attributes_scaled").axes[0].lines
    )
    assert np.divide(lines, rim) == pytest.approx(np.array([[1, 0.25, 1], [0.25, 1, 1]]))


def test_the_vot2018_page_gives_the_published_ranking_in_under_5_mb(shared, tmp_path):
    published = shared / "published" / "vot2018"
    scored = vot_toolkit.report(published / "sequences", published / "results", out=tmp_path)
    assert scored.report.stat().st_size < 5_000_000
    assert "| DaSiamRPN | 0.383 [" in (tmp_path / "tables" / "scores.md").read_text("utf-8")


def test_scoring_imports_nothing_that_only_reports_need(root):
    code = "import sys; from vot_toolkit.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "score", "--dataset", root / "data", "--results", root / "results"]
    modules = subprocess.run(command, capture_output=True, check=True).stdout.split()
    assert b"vot_toolkit.reporting" in modules and not {b"matplotlib", b"jinja2", b"cv2"} & set(modules)


def test_a_report_is_redrawn_when_the_code_that_draws_it_changes(tmp_path):
    """The command runs a copy of the package, which lies in its working folder."""
    package = shutil.copytree(vot_toolkit.__path__[0], tmp_path / "vot_toolkit")
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    write_run(tmp_path / "results", "short", "s", reset_run(1)[:-1])  # no scores, so no figures to wait for
    command = "report", "--dataset", "s", "--results", "results", "--out", "out"
    vot_run(*command, cwd=tmp_path, status=1)
    with (package / "reporting" / "page" / "page.css").open("a") as file:
        file.write("h1 { color: tomato }")
    vot_run(*command, cwd=tmp_path, status=1)
    assert "tomato" in (tmp_path / "out" / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("protocol", "heading", "figures"),
    [("vots", "Q ↑", {"quality", "accuracy_robustness"}), ("davis", r"J\&F ↑", set())],
)
def test_a_report_draws_what_the_comparison_has(tmp_path, protocol, heading, figures):
    write_sequence(tmp_path / "s", ["m20,20,20,20,0,400"] * FRAMES)
    options = {"results": tmp_path / "results", "report": tmp_path / "out", "workers": 0}
    scored = vot_toolkit.evaluate(tmp_path / "s", "static", protocol=protocol, **options)
    assert not scored.problems
    assert heading in (tmp_path / "out" / "tables" / "scores.md").read_text("utf-8")
    drawn = {path.stem for path in (tmp_path / "out" / "figures").glob("*.csv")}
    assert drawn == figures | {"ranking", "speed", "sequences", "timeline1_s"}


def test_a_plot_says_where_its_convention_reads_the_score(tmp_path):
    write_sequence(tmp_path / "s", FRAMES, frames=False)
    write_run(tmp_path / "results", "t", "s", [BOX] * FRAMES, experiment="unsupervised")
    for preset, reading in (("otb", "value at 20."), ("gtot", "value at 5."), ("trackingnet", "area under")):
        scored = vot_toolkit.score(tmp_path / "s", tmp_path / "results", preset=preset)
        assert reading in vot_toolkit.figure(scored, "precision").texts[0].get_text()
