"""Several benchmarks: one job, the main table, the ablation across them and the overview page."""

import base64
import csv
import gzip
import json
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from support import BOX, trajectories, viewing, vot_run, write_rows, write_sequence, write_tracker

import vot_toolkit
from vot_toolkit import InputError
from vot_toolkit.arguments import with_defaults
from vot_toolkit.cli import main
from vot_toolkit.configuration import read_experiment_file
from vot_toolkit.console import Console
from vot_toolkit.options import ReportArguments
from vot_toolkit.reporting.latex import escape, latex_table
from vot_toolkit.reporting.overview import Layout, Overview
from vot_toolkit.reporting.page.overview import render_overview
from vot_toolkit.reporting.plain import markdown_table
from vot_toolkit.reporting.study_tables import study_tables
from vot_toolkit.reporting.style import Report, Style
from vot_toolkit.reporting.tables import tables
from vot_toolkit.tracker_entries import tracker_specs

ROOT = Path(__file__).parents[1]
NOISE = 0.01 * np.tile([1, -1], 5)
OVERLAPS = {
    "day": {"base": 0.5, "new": 0.62, "same": 0.475 + 3.5 * NOISE, "a-day-only": 0.9},
    "night": {"base": 0.4, "new": 0.44 + NOISE, "same": 0.375 - 3.5 * NOISE},
}
"""After its first frame of five, a tracker has this overlap on each of ten videos."""
QUOTED = [
    "Tracker,Venue,cite,day AO,GOT-10k AO,GFLOPs,Params",
    "Old & <b>,CVPR19,old19,95.0,55.6,10,20M",
    "New,,,,70.1,30,90M",
    "base,,,50.0,,20,",
]
STILL = """
    class T:
        deterministic = True
        def __init__(self, snapshot="", marker=""):
            if marker:
                open(marker, "w").close()
        def init(self, image, box): self.box = box
        def update(self, image): return self.box
"""


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def compile_latex(texts, folder):
    """Set tables in a plain two-column article, and check that nothing sticks out."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    opening = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    (folder / "paper.tex").write_text("\n".join([opening, *texts, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout and "too large" not in done.stdout, (
        done.stdout
    )


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Two datasets, and one flat results folder for both."""
    root = tmp_path_factory.mktemp("study")
    for dataset, trackers in OVERLAPS.items():
        for video in range(10):
            write_sequence(root / dataset / f"{dataset}{video}", 5, frames=False, rare=[int(video < 2)] * 5)
            for name, overlaps in trackers.items():
                box = (20, 20, 20 * np.broadcast_to(overlaps, 10)[video], 20)
                write_rows(root / "results" / name / f"{dataset}{video}.txt", [BOX, *[box] * 4])
    write_rows(root / "quoted.csv", QUOTED)
    return root


@pytest.fixture(scope="module")
def study(root):
    return vot_toolkit.score([root / "day", root / "night"], root / "results")


@pytest.fixture(scope="module")
def report(root):
    inputs = "--dataset day --dataset night --results results --out out --quoted quoted.csv --percent"
    choices = "--baseline base --colour same=teal --trade-off x=GFLOPs --trade-off size=Params".split()  # noqa: SIM905
    done = vot_run(
        "report", *inputs.split(), *choices, "--columns", "Venue,day AO,night AO,GOT-10k", cwd=root
    )
    assert "base's AO is quoted as 50.0; the measured 60.0 is shown" in done.stderr
    return root / "out"


def table(study, name="main", style=None, **layout):
    return study_tables(Overview(study, style or Style(), Layout(**layout)))[name]


def test_the_main_table_mixes_measured_and_quoted_scores(report):
    assert (report / "tables/main.md").read_text("utf-8").splitlines()[:7] == [
        "| Tracker | Venue | day AO ↑ | night AO ↑ | GOT-10k AO ↑ |",
        "| :-- | --: | --: | --: | --: |",
        r"| Old \& \<b\> | CVPR19 | **95.0**\* | – | 55.6\* |",
        r"| new | – | 69.6 | **55.2** | **70.1**\* |",
        "| base | – | 60.0 | <ins>52.0</ins> | – |",
        "| a-day-only | – | <ins>92.0</ins> | – | – |",
        "| same | – | 58.0 | 50.0 | – |",
    ]
    new = rows_of(report / "tables/main.csv")[1]
    assert (new["day AO"], new["GOT-10k AO"], new["quoted"]) == ("69.6", "70.1", "GOT-10k AO")
    latex = (report / "tables/main.tex").read_text("utf-8")
    assert r"\multicolumn{1}{c}{night}" in latex and r"~\cite{old19}" in latex
    scores = json.loads((report / "scores.json").read_bytes())["benchmarks"]
    assert scores["day"] == json.loads((report / "day/scores.json").read_bytes())


def test_the_trade_off_plot_has_the_rows_with_every_value(report):
    rows = [tuple(row.values()) for row in rows_of(report / "figures/trade_off.csv")]
    assert rows == [("Old & <b>", "10", "95", "20", "1"), ("new", "30", "69.6", "90", "0")]


def test_the_overall_difference_is_the_mean_over_shared_benchmarks(study):
    overall = study.against("base")
    gaps = [study[name]["new"]["success_auc"] - study[name]["base"]["success_auc"] for name in OVERLAPS]
    errors = [study[name].difference("new", "base").error for name in OVERLAPS]
    assert overall["new"].difference.difference == pytest.approx(np.mean(gaps))
    assert overall["new"].difference.error == pytest.approx(np.hypot(*errors) / 2)
    verdicts = {name: (one.benchmarks, one.difference.verdict) for name, one in overall.items()}
    assert verdicts["new"] == (["day", "night"], "better") and verdicts["a-day-only"] == (["day"], "better")
    assert verdicts["same"] == (["day", "night"], "not distinguishable")


def test_the_same_videos_are_evidence_only_once(study):
    twice = vot_toolkit.Study({"a": study["day"], "b": study["day"]}).against("base")["same"].difference
    assert twice.error == pytest.approx(study["day"].difference("same", "base").error) and twice.error > 0


@pytest.mark.parametrize("name", ["grouped targets", "the same videos thrice"])
def test_equal_trackers_rarely_get_an_overall_verdict(monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    simulation = runpy.run_path(str(ROOT / "benchmarks/studies.py"))
    assert 0 < simulation["false_verdicts"](simulation["STUDIES"][name], 400, 2, population=120) <= 0.06


def test_the_ablation_has_the_chosen_variants_and_what_was_detectable(study):
    made = table(
        study, "ablation", Style("base", ablation=["new", "a-day-only"]), columns=["day AO", "night AO"]
    )
    assert made.header[1:5] == ["Success AUC ↑", "AO ↑"] * 2
    assert [[f"{cell.text}{cell.sign}" for cell in cells] for _, cells in made.rows] == [
        ["0.571", "0.600", "0.495", "0.520", "", ""],
        ["+0.114▲", "+0.096▲", "+0.038▲", "+0.032▲", "+0.076▲", "2 of 2"],
        ["+0.305▲", "+0.320▲", "–", "–", "+0.305▲", "1 of 2"],
    ]
    detectable = next(
        one
        for one in study["night"].against("base")
        if (one.tracker, one.measure) == ("new", "average_overlap")
    )
    assert 0 < float(made.footer[0][1][3]) < detectable.detectable  # which is corrected for one more variant


def test_the_author_chooses_rows_groups_digits_intervals_and_footnotes(study):
    style = Style(
        percent=True, digits=2, intervals=True, footnotes={"new": "With TTA"}, names={"new": "Ours"}
    )
    made = table(
        study, style=style, columns=["night AO"], rows=["same", "base", "new"], groups={"Mine": ["new"]}
    )
    assert [label.label for label in made.labels] == ["same", "base", "Oursᵃ"]
    assert made.sections == {0: "", 2: "Mine"} and "ᵃWith TTA." in made.caption
    low, high = study["night"]["new"].intervals["average_overlap"]
    assert f"**55.20** [{100 * low:.2f}, {100 * high:.2f}]" in markdown_table(made)
    assert "[" not in markdown_table(table(study))
    for wrong, message in [({"rows": ["nwe"]}, "tracker 'nwe'"), ({"columns": ["dya"]}, "column 'dya'")]:
        with pytest.raises(InputError, match=message):
            table(study, **wrong)


def test_one_dataset_with_quoted_figures_has_a_main_table_and_its_usual_scores(study, root, tmp_path):
    page = vot_toolkit.report(replace(study["night"]), out=tmp_path, quoted=root / "quoted.csv").report
    assert 'id="table-main"' in page.read_text("utf-8")
    assert rows_of(tmp_path / "tables/main.csv")[1]["GOT-10k AO"] == "0.701"
    assert "trackers" in json.loads((tmp_path / "scores.json").read_bytes())


def test_a_part_of_a_benchmark_is_not_ranked_against_quoted_scores(root):
    part = vot_toolkit.score(root / "day", root / "results", sequences="day0,day1")
    made = table(vot_toolkit.Study({"day": part}), quoted=root / "quoted.csv", columns=["day AO"])
    assert not any(cell.place for cell in made.columns[0]) and "2 of 10 sequences" in made.caption


def test_a_folder_that_is_only_named_like_a_benchmark_is_not_ranked_against_it(study, tmp_path):
    write_rows(tmp_path / "q.csv", ["tracker,LaSOT AUC", "Old,57.1"])
    made = table(vot_toolkit.Study({"lasot": study["day"]}), quoted=tmp_path / "q.csv", columns=["LaSOT AUC"])
    assert not any(cell.place for cell in made.columns[0]) and "so not ranked" in made.caption


def test_a_trade_off_plot_without_points_is_explained(study, root):
    layout = Layout(root / "quoted.csv", rows=["same"], trade_off={"x": "GFLOPs", "y": "day AO"})
    note = "The trade-off plot is not drawn, since no row has GFLOPs and day AO."
    assert ("day", note) in Overview(study, Style(), layout).notes()


def test_folders_that_are_shown_alike_are_one_tracker(root, study, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("vot_toolkit.reporting.figures.export_figures", lambda *_: [])
    results = shutil.copytree(root / "results", tmp_path / "results")
    (results / "new-ir").mkdir()
    for file in (results / "new").glob("night*"):
        file.rename(results / "new-ir" / file.name)
    inputs = f"--dataset {root}/day --dataset {root}/night --results {results} --quoted {root}/quoted.csv"
    choices = (
        f"--out {tmp_path}/out --name new=Ours --name new-ir=Ours --rows new-ir --baseline base --percent"
    )
    assert main(["report", *inputs.split(), *choices.split()]) == 0
    (row,) = rows_of(tmp_path / "out/tables/main.csv")
    assert [row[key] for key in ("tracker", "day AO", "night AO", "GOT-10k AO")] == [
        "Ours",
        "69.6",
        "55.2",
        "70.1",
    ]
    overall = next(r for r in rows_of(tmp_path / "out/tables/ablation.csv") if r["benchmark"] == "day; night")
    assert float(overall["difference"]) == pytest.approx(
        study.against("base")["new"].difference.difference, 1e-5
    )
    assert " 69.6 " in capsys.readouterr().out
    with pytest.raises(InputError, match="Two trackers would be shown as 'Ours'"):
        vot_toolkit.report(study, out=tmp_path, names={"new": "Ours", "same": "Ours"})


def test_the_benchmarks_share_the_room_on_the_overview_page(study, tmp_path, monkeypatch):
    monkeypatch.setattr("vot_toolkit.reporting.figures.export_figures", lambda *_: [])
    monkeypatch.setattr("vot_toolkit.reporting.page.overview.room_for_copy", lambda pages: 1000)
    page = vot_toolkit.report(study.renamed({"same": "other"}), out=tmp_path).report.read_text("utf-8")
    copies = [gzip.decompress(base64.b64decode(one)) for one in re.findall('data-page="(.*?)"', page)]
    assert len(copies) == 2 and not any(b"data:text/x-tex" in copy for copy in copies)
    assert b"data:text/x-tex" in (tmp_path / "day/index.html").read_bytes()


def test_a_page_that_does_not_fit_on_the_overview_becomes_a_link(study):
    rng = np.random.default_rng(0)
    pages = {"day": rng.bytes(3_000_000), "night": rng.bytes(2_000_000)}
    page = render_overview(Overview(study, Style(), Layout()), {}, [], {}, pages)
    (copy,) = re.findall('data-page="(.*?)"', page)
    assert len(page) < 5_000_000 and gzip.decompress(base64.b64decode(copy)) == pages["night"]
    assert 'href="day/index.html"' in page and 'href="night/index.html"' not in page


def test_a_list_of_one_dataset_gives_a_study(root, study):
    one = vot_toolkit.score([root / "night"], root / "results")
    assert one["night"]["new"].scores == study["night"]["new"].scores


def test_a_tracker_keeps_its_colour_on_every_benchmark(study):
    overview = Overview(study, Style(colours={"same": "#008080"}), Layout())
    day, night = (
        {e.name: (e.colour, e.marker) for e in Report(one, overview.style.limited_to(one.trackers)).entries}
        for one in study.comparisons.values()
    )
    assert night.items() < day.items() and day["same"][0] == "#008080"


def test_an_attribute_states_its_size_and_marks_no_winner_on_two_videos(study):
    made = tables(Report(study["day"], Style()))["attributes"]
    column = made.header.index("rare") - 1
    assert [(label, texts[column]) for label, texts in made.footer] == [("Videos", "2"), ("Frames", "10")]
    assert not any(cell.place for cell in made.columns[column])


def test_a_tracker_that_does_no_work_wins_no_mark_for_speed(root):
    scored = vot_toolkit.score(root / "night", root / "results")
    scored.measures.append(vot_toolkit.analysis.speed.FPS)
    for name, fps in {"new": 30, "base": 3e6, "same": 60}.items():
        scored[name].scores["fps"] = fps
    speeds = tables(Report(scored, Style()))["scores"].columns[-1]
    assert {cell.value: cell.place for cell in speeds} == {30: 0, 3e6: 0, 60: 1}


@pytest.mark.parametrize(
    "arguments",
    [
        "--dataset day --dataset night --results results",
        "--dataset day --dataset night --results results --results results",
        "--results results --dataset day --dataset night",
        "--dataset day --results results --dataset night --results results",
        "--dataset day --dataset night --results results --tracker a-day-only",
    ],
)
def test_a_tracker_without_results_on_a_benchmark_is_no_problem(root, monkeypatch, capsys, arguments):
    monkeypatch.chdir(root)
    assert main(["score", *arguments.split(), "--workers", "1"]) == 0
    last = capsys.readouterr().out.split("All benchmarks")[1]
    assert next(line for line in last.splitlines() if "a-day-only" in line).endswith(" -")


def test_incomplete_results_are_a_problem_of_their_benchmark(root, tmp_path):
    shutil.copytree(root / "results", tmp_path / "results")
    (tmp_path / "results/new/night3.txt").unlink()
    scored = vot_toolkit.score([root / "day", root / "night"], [root / "results", tmp_path / "results"])
    assert any(problem.startswith("night: new") for problem in scored.problems)
    assert "new" in scored["day"].trackers and "new" not in scored["night"].trackers


@pytest.fixture
def framed(tmp_path, monkeypatch):
    """Two datasets of one name, whose sequences share their name too."""
    monkeypatch.chdir(tmp_path)
    for folder, frames in (("clean", 6), ("noisy", 9)):
        write_sequence(tmp_path / folder / "data" / "s", frames)
    write_tracker(tmp_path / "t.py", STILL)
    return ["clean/data", "noisy/data"]


def test_an_experiment_file_runs_several_datasets_and_then_reports_them(framed, tmp_path):
    entries = ["  - clean/data", "  - {path: noisy/data, name: Noisy, protocol: one-pass}"]
    write_rows(
        tmp_path / "e.yaml", ["dataset:", *entries, "results: r", "report: false", "trackers: [t.py:T]"]
    )
    vot_run("e.yaml", cwd=tmp_path)
    lengths = {path: text.count("\n") for path, text in trajectories(tmp_path / "r").items()}
    assert lengths == {"data-clean/T/baseline/s/s_001.txt": 6, "data-noisy/T/unsupervised/s/s_001.txt": 9}
    scores = json.loads(vot_run("score", "e.yaml", "--json", "-", cwd=tmp_path).stdout)["benchmarks"]
    assert {name: one["protocol"] for name, one in scores.items()} == {"data": "reset", "Noisy": "one-pass"}


def test_a_dataset_that_is_later_evaluated_alone_finds_its_runs(tmp_path):
    datasets = [tmp_path / "day", tmp_path / "night"]
    for dataset in datasets:
        write_sequence(dataset / "s", 4)
    for chosen in (datasets, datasets[0]):
        vot_toolkit.evaluate(chosen, "static", results=tmp_path / "r", report=False, workers=0)
    assert sorted(path.split("/")[0] for path in trajectories(tmp_path / "r")) == ["day", "night"]


def test_a_row_never_mixes_two_versions_of_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for dataset in ("day", "night"):
        write_sequence(tmp_path / dataset / "s", 4)
    write_tracker(tmp_path / "t.py", STILL.replace("if marker:", "if open('w.pth').read() and marker:"))

    def problems_after(weights, datasets, **options):
        write_rows(tmp_path / "w.pth", [weights])
        vot_toolkit.evaluate(datasets, ["t.py:T", "static"], results="r", report=False, workers=1, **options)
        scored = vot_toolkit.score(["day", "night"], "r")
        assert ("T" in scored["night"].trackers) != bool(scored.problems)
        assert "T" in scored["day"].trackers and "static" in scored["night"].trackers
        return scored.problems

    assert problems_after(1, ["day", "night"]) == []
    assert problems_after(2, "day") == [
        "night: T: Its runs read an earlier w.pth than those on day. Evaluate it again."
    ]
    assert problems_after(2, "night", keep=True) == []


def test_the_viewer_shows_one_of_a_files_datasets_in_the_reports_colours(root, study, tmp_path):
    pytest.importorskip("starlette", reason="the view extra is not installed")
    keys = [
        f"dataset: [{root}/day, {root}/night]",
        f"results: {root}/results",
        "names: {new: Ours, a-day-only: Day}",
    ]
    write_rows(tmp_path / "e.yaml", [*keys, "highlight: same"])
    assert "--dataset: day, night" in vot_run("view", "e.yaml", cwd=tmp_path, status=2).stderr
    with (
        viewing("e.yaml", "--dataset", "night", cwd=tmp_path) as server,
        urlopen(f"{server.address}list") as answer,
    ):
        shown = {one["label"]: one["colour"] for one in json.load(answer)["trackers"]}
    report = Overview(study, Style(highlight=["same"], names={"new": "Ours"}), Layout()).appearances
    assert shown == {one.label: one.colour for name, one in report.items() if name != "a-day-only"}


def test_signs_that_papers_use_in_names_and_cells_are_typeset(tmp_path):
    text = escape("OSTrack₂₅₆ M³ ✓ ✗ ‡ “a”")
    assert "U+" not in text
    compile_latex([text], tmp_path)


def test_one_bar_covers_the_job_and_default_folders_stay_apart(framed, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(Console, "advance", lambda self, done, left: shown.append((self, done, done + left)))
    scored = vot_toolkit.evaluate(framed, "t.py:T", report=False, workers=1)
    assert list(scored.comparisons) == ["data-clean", "data-noisy"] and not scored.problems
    assert {(bar, total) for bar, _, total in shown} == {(shown[0][0], 15)} and shown[-1][1] == 15
    assert sorted(path.name for path in (tmp_path / "results").iterdir()) == ["data", "data-noisy"]


def test_a_servers_scores_are_quoted_and_stay_apart_from_the_validation_set(framed, tmp_path):
    for split, lines in (("test", 1), ("val", 5)):
        folder = write_sequence(tmp_path / split / f"GOT-10k_{split.title()}_000001", 5)
        for frame in list((folder / "color").iterdir()):
            frame.rename(folder / frame.name)
        (folder / "color").rmdir()
        write_rows(folder / "groundtruth.txt", [BOX] * lines)
        write_rows(tmp_path / split / "list.txt", [folder.name])
    scored = vot_toolkit.evaluate(["test", "val"], "t.py:T", preset="got10k", report=False, workers=1)
    assert not scored.problems and "server" in scored["GOT-10k"].notes[0]
    made = table(scored, quoted=write_rows(tmp_path / "q.csv", ["tracker,GOT-10k AO", "T,70.1"]))
    assert made.spans == [("GOT-10k", 1), ("GOT-10k val", 3)]
    assert [cell.text + cell.mark for cell in made.rows[0][1][:2]] == ["0.701*", "1.000"]


@pytest.mark.parametrize("fault", ["frame", "quoted", "columns", "highlight"])
def test_all_input_is_checked_before_any_tracker_starts(framed, tmp_path, fault):
    if fault == "frame":
        (tmp_path / "noisy/data/s/color/00000009.png").unlink()
    options = {} if fault == "frame" else {fault: "absent"}
    with pytest.raises(InputError, match="frames" if fault == "frame" else "absent"):
        vot_toolkit.evaluate(framed, f"t.py:T,marker={tmp_path / 'started'}", **options)
    assert not (tmp_path / "started").exists()


def test_a_pattern_in_a_grid_gives_a_variant_with_a_short_label_for_each_file(tmp_path):
    for name in ("ckpt/ep10.pth.tar", "ckpt/ep9.pth.tar", "runs/a/best.pth", "runs/b/best.pth"):
        write_rows(tmp_path / name, [])

    def variants(values):
        specs = tracker_specs({"t": {"use": "static", "grid": {"snapshot": values}}}, tmp_path)
        return [(spec.name.removeprefix("t,snapshot="), spec.params["snapshot"]) for spec in specs]

    assert variants("ckpt/*.pth.tar") == [("ep9", "ckpt/ep9.pth.tar"), ("ep10", "ckpt/ep10.pth.tar")]
    assert variants([f"{tmp_path}/runs/*/best.pth", "a*b"])[1:] == [
        ("b", f"{tmp_path}/runs/b/best.pth"),
        ("a*b", "a*b"),
    ]
    with pytest.raises(InputError, match="No file matches"):
        variants("ckpt/*.pt")


def test_every_table_fits_a_two_column_paper(study, root, tmp_path):
    """The names are those of checkpoints, of a tracker in capitals, and one that cannot break."""
    names = {"base": "OSTrack,snapshot=vitb_256_mae_ce_32x4_ep300", "new": "MW" * 9, "same": "x" * 70}
    texts = []
    for shown in ({}, names):
        style = Style("base", ["new"], shown, intervals=bool(shown) or None)
        made = [*tables(Report(study["day"], style)).values(), table(study, "ablation", style)]
        made += [table(study, style=style, quoted=root / "quoted.csv")]
        texts += [latex_table(one) + r"\clearpage" for one in made]
    compile_latex(texts, tmp_path)


@pytest.mark.parametrize("width", [1200, 390])
def test_the_page_alone_has_the_overview_and_each_benchmarks_report(browser, report, tmp_path, width):
    page, faults = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.goto(Path(shutil.copy(report / "index.html", tmp_path)).as_uri())
    assert page.locator("#table-main tbody th").first.text_content() == "Old & <b>"
    assert page.evaluate("document.querySelector('.view').scrollWidth") <= width
    page.click("nav >> text=night")
    night = page.frame_locator("iframe[title=night]")
    assert night.locator("h1").text_content() == "night"
    assert night.locator("#table-scores tbody th").count() == 3 and page.is_hidden("#table-main")
    with page.expect_download():
        night.locator("a[download]").first.click()
    night.locator("nav >> text=Figures").click()
    assert night.locator("#figures:target").evaluate("() => scrollY") > 0
    page.evaluate("history.go(-2)")
    page.wait_for_selector("#table-main")
    assert faults == []


def test_the_example_makes_a_papers_tables(shared, tmp_path):
    """The benchmarks' own reports are left out, as their figures take most of the time."""
    example, sequences = (
        shutil.copytree(ROOT / "examples/paper", tmp_path / "examples/paper"),
        tmp_path / "sequences",
    )
    for archive, folder in (("published/lasot", sequences), ("benchmarks/lasher", sequences)):
        with tarfile.open(shared / f"{archive}.tar.xz") as file:
            file.extractall(folder, filter="data")
    (sequences / "vot2018").symlink_to(shared / "published/vot2018/sequences")
    (sequences / "otb100").symlink_to(shared / "published/otb100")
    subprocess.run([sys.executable, example / "late_answers.py"], check=True)
    shutil.move(sequences / "lasot/results/DiMP50", tmp_path / "results/paper/LaSOT/DiMP-50")
    scored = vot_toolkit.score(example / "paper.yaml")
    options = with_defaults(ReportArguments, read_experiment_file(example / "paper.yaml", ReportArguments))
    made = study_tables(Overview(scored, Style.from_options(options), Layout.from_options(options)))
    assert not scored.problems
    assert dict(made["main"].spans) == {
        "": 1,
        "VOT2018": 3,
        "OTB100": 2,
        "LaSOT": 3,
        "LasHeR": 3,
        "GOT-10k": 1,
    }
    assert made["ablation"].csv_rows[9]["verdict"] == "worse"
    texts = [latex_table(one) for one in made.values()]
    assert [text.count(r"\begin{tabular}") for text in texts] == [1, 1]
    compile_latex(texts, tmp_path)
