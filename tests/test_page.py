"""The report's page in a browser: Back, sorting, pairs, failures, phones, and the page on its own."""

import shutil

import pytest
from PIL import Image
from support import BOX, write_run, write_sequence, write_tracker

import vot_toolkit

FRAMES = 30
SHIFTS = {"t,lr=0.1": 0.01, "t,lr=0.01": 0.0, "t,lr=0.005": 4.0, "t,lr=1e-3": 8.0, "t,lr=-0.5": 4.1}
BASELINE = "t,lr=0.005"
JUMPER = """
    class T:
        def init(self, image, box): self.box = box
        def update(self, image): return {9: (70, 50, 10, 10), 16: None}.get(image[0, 0, 0], self.box)
"""


def run(shift, failure):
    rows = [1, *[(BOX[0] + shift, *BOX[1:])] * (FRAMES - 1)]
    if failure:
        rows[failure : failure + 6] = 2, 0, 0, 0, 0, 1
    return rows


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Six sequences and two repetitions. The baseline fails on s0 and s1; t,lr=0.01 on s2, in one of them."""
    root = tmp_path_factory.mktemp("page")
    for index in range(6):
        write_sequence(root / "data" / f"s{index}", FRAMES, all=[1] * FRAMES, rare=[int(index == 0)] * FRAMES)
        for name, shift in SHIFTS.items():
            for number in (1, 2):
                fails = (name == BASELINE and index < 2) or (name, index, number) == ("t,lr=0.01", 2, 2)
                write_run(
                    root / "results", name, f"s{index}", run(shift, 12 if fails else None), f"00{number}"
                )
    options = {"out": root / "out", "baseline": BASELINE, "highlight": "t,lr=0.01"}
    return vot_toolkit.report(root / "data", root / "results", **options)


@pytest.fixture
def visit(browser):
    """Opens a page, which must then log no error and ask for no other file."""
    context, faults = browser.new_context(), []

    def opened(path, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("requestfailed", lambda request: faults.append(request.url[:80]))
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


def rows_of(page, table):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(f"#table-{table} tbody tr").evaluate_all(script)


def views(page):
    choices = page.locator("select").evaluate_all("all => all.map(one => one.value)")
    return choices, rows_of(page, "sequence"), rows_of(page, "pair"), page.text_content("#failure-count")


def test_after_back_and_reload_the_tables_belong_to_the_choices(visit, scored):
    page = visit(scored.report)
    opening = views(page)
    for name, label in (("first", "t,lr=1e-3"), ("measure", "A ↑"), ("failed-sequence", "s2")):
        page.select_option(f"#{name}", label=label)
    page.locator("#table-pair a", has_text="s4").click()
    page.wait_for_url("**#one-sequence")
    page.click("#next")
    chosen = views(page)
    assert chosen[0][3] == "s5" and all(now != before for now, before in zip(chosen, opening))

    page.goto((scored.report.parent / "sentence.txt").as_uri())
    page.go_back()
    page.wait_for_timeout(200)  # a browser restores selectors after the page has loaded
    assert views(page) == chosen
    page.reload()
    assert views(page) == chosen


def test_names_sort_by_their_numbers(visit, scored):
    page = visit(scored.report)
    in_order = [f"t,lr={value}" for value in ("-0.5", "1e-3", "0.005", "0.01", "0.1")]
    for expected in (in_order, in_order[::-1]):
        page.click("#table-scores thead button")
        assert [row[0] for row in rows_of(page, "scores")] == expected
    page.click("#table-attributes thead button")
    assert page.locator("#table-attributes tr > th").all_text_contents()[-2:] == ["Videos", "Frames"]


def test_the_pair_view_opens_on_the_baseline_and_tells_wins_from_losses(visit, scored):
    page = visit(scored.report)
    assert [page.input_value(name) for name in ("#first", "#second")] == ["t,lr=0.01", BASELINE]
    assert "2 wins, 1 loss and 3 ties" in page.text_content("#pair-tally")
    page.click("#table-pair thead th:last-child")
    assert [row[3] for row in rows_of(page, "pair")] == ["−1.0 win"] * 2 + ["0.0 tie"] * 3 + ["+0.5 loss"]
    overall = {row[0]: row[1] for row in rows_of(page, "pair-overall")}
    ablation = next(row for row in rows_of(page, "ablation") if row[0] == "t,lr=0.01")
    assert list(overall.values()) == ablation[1:] and overall["A ↑"].startswith("+0.333 ▲")
    assert "variants compared with the baseline" in page.text_content("#pair-family")

    page.select_option("#measure", label="A ↑")
    assert rows_of(page, "pair-attributes") == [
        ["all (6)", "1.000", "0.667", "+0.333 ▲"],
        ["rare (1)", "1.000", "0.667", "+0.333"],
    ]
    page.select_option("#first", label="t,lr=-0.5")  # 15.9 / 24.1 - 16 / 24 = -0.0069
    assert rows_of(page, "pair-attributes")[0][3] == "−0.007 ▼"
    page.select_option("#second", label="t,lr=0.1")
    page.select_option("#first", label="t,lr=1e-3")  # 12 / 28 - 19.99 / 20.01 = -0.57043
    assert rows_of(page, "pair")[0][1:] == ["0.429", "0.999", "−0.570 loss"]
    page.select_option("#first", label=BASELINE)
    page.select_option("#second", label="t,lr=1e-3")
    assert rows_of(page, "pair-overall")[1][1].startswith("+0.238 ▲")


def test_each_repetitions_failures_are_counted_and_named(visit, scored):
    page = visit(scored.report)
    assert page.text_content("#failure-count") == "5 failures"
    assert sum(tracker["failures"] for tracker in scored.trackers.values()) == 2.5
    assert "the mean over the repetitions" in page.text_content("#failures")
    assert page.locator(".failure summary").last.text_content() == "t,lr=0.01 on s2, frame 12, repetition 2"


def test_a_failure_shows_the_answer_that_failed_and_the_skipped_frames(visit, tmp_path):
    write_sequence(tmp_path / "s", FRAMES)
    options = {"results": tmp_path / "results", "report": tmp_path / "out", "workers": 0}
    page = visit(
        vot_toolkit.evaluate(tmp_path / "s", write_tracker(tmp_path / "t.py", JUMPER), **options).report
    )
    first, second = page.locator(".failure").all()
    last = first.locator(".strip svg").last
    truth, answer = (last.locator("path").nth(n).evaluate("p => p.getBBox().x") for n in (1, 3))
    width = last.locator("path").first.evaluate("p => p.getBBox().width")
    assert (answer - truth) / width == pytest.approx((70 - 20) / 20, abs=0.02)
    assert (
        first.locator(".note").text_content()
        == "Frames 10–13 are skipped. The tracker starts again on frame 14."
    )
    second.locator("summary").click()
    second.locator(".strip").wait_for()
    assert second.locator(".strip .caption").all_text_contents() == [
        "Frame 8, overlap 1.00",
        "Frame 12, skipped",
        "Frame 15, overlap 1.00",
        "Frame 16, failure: no region",
    ]


def test_a_failure_names_its_anchor(visit, tmp_path):
    write_sequence(tmp_path / "s", [BOX] * 30 + [(70, 50, 20, 20)] * 30)
    options = {"results": tmp_path / "results", "report": tmp_path / "out", "workers": 0}
    page = visit(vot_toolkit.evaluate(tmp_path / "s", "static", protocol="anchors", **options).report)
    assert page.locator(".failure summary").all_text_contents() == [
        "static on s, frame 30, from the anchor on frame 0",
        "static on s, frame 29, from the anchor on frame 50",
    ]
    assert "no count of failures" in page.text_content("#failures")


def test_a_phone_cuts_nothing_off_and_gets_figures_that_it_can_read(visit, scored):
    page = visit(scored.report, 390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    overflowing = "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.outerHTML)"
    assert page.locator("nav, .pair .scroll, .pair td, .pair th").evaluate_all(overflowing) == []
    # The smallest labels are 6 points high. A figure's shape tells which of its two files is shown.
    sizes = []
    for figure in page.locator("figure").all():
        shown, name = figure.locator("img").bounding_box(), figure.get_attribute("id").removeprefix("figure-")
        with Image.open(scored.report.parent / "figures" / f"{name}-1col.png") as one_column:
            assert shown["height"] == pytest.approx(
                shown["width"] * one_column.height / one_column.width, abs=2
            )
        sizes.append(6 * shown["width"] / 236)
    assert len(sizes) > 5 and min(sizes) > 8


def test_every_link_works_in_a_page_that_was_mailed_alone(visit, scored, tmp_path):
    shutil.copy(scored.report, tmp_path)
    page = visit(tmp_path / "index.html")
    addresses = page.locator("a").evaluate_all("all => all.map(one => one.getAttribute('href').slice(0, 30))")
    assert all(
        one.startswith("data:") or (one[0] == "#" and page.locator(one).count()) for one in set(addresses)
    )
    for path in ("tables/scores.tex", "figures/ranking-2col.pdf", "sentence.txt"):
        with page.expect_download() as started:
            page.click(f"a[download='{path.rpartition('/')[2]}']")
        assert started.value.path().read_bytes() == (scored.report.parent / path).read_bytes()
    assert page.url == (tmp_path / "index.html").as_uri()
