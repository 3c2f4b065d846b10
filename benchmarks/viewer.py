"""The viewer in a real browser. It needs Playwright, and chromium on the PATH."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import av
import cv2
import inputs
import numpy as np
import psutil
from harness import VOT_RUN, Bench

from vot_toolkit import load_dataset

SIZE, LONG, SHORT, DISTINCT = (1280, 720), 30_000, 600, 150
SEEK = """async (frame) => {
    const began = performance.now(), slider = document.querySelector("#rows input");
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    do await new Promise(requestAnimationFrame);
    while (document.querySelector("#stage").dataset.frame != frame);
    return performance.now() - began;
}"""
PLAY = """async (seconds) => {
    let drawn = 0;
    const observer = new MutationObserver((changes) => (drawn += changes.length));
    const button = document.querySelector("#play");
    button.click();
    await new Promise((resolve) => setTimeout(resolve, 300));
    observer.observe(document.querySelector("#stage"), { attributeFilter: ["data-frame"] });
    const began = performance.now();
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    observer.disconnect();
    button.click();
    return (1000 * drawn) / (performance.now() - began);
}"""


@contextmanager
def new_page() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1600, "height": 1100})  # 720p fits without scaling


@contextmanager
def serving(dataset: Path, results: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [*VOT_RUN, "view", "--dataset", dataset, "--results", results, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip(), psutil.Process(server.pid)
        finally:
            server.terminate()


def viewer_list(bench: Bench) -> None:
    """From the command's start to the list in an open browser, for 10 trackers on LaSOT's annotations."""
    root, times = inputs.unpacked(bench.data, "lasot", bench.scratch), []
    for copy in range(9):
        (root / f"results/copy{copy}").symlink_to(root / "results/DiMP50")
    with new_page() as page:
        for _ in range(bench.rounds):
            began = time.perf_counter()
            with serving(root / "annos", root / "results") as (address, _):
                printed = time.perf_counter()
                page.goto(address)
                page.wait_for_function("() => document.querySelector('#list tbody a')")
                times.append((time.perf_counter() - began, time.perf_counter() - printed))
    whole, loading = map(median, zip(*times))
    print(f"  {whole:.2f} s, of which {loading:.2f} s come after the address is printed")


def viewer_frames(bench: Bench) -> None:
    """Playing and seeking in real footage at 720p with 8 trackers, and memory over 30,000 frames."""
    dataset, rng = _footage(bench), np.random.default_rng(0)
    results = inputs.noisy_trackers(dataset, bench.scratch / "results", 8)
    with serving(dataset, results) as (address, server), new_page() as page:
        for name, length in (("video", SHORT), ("images", LONG)):
            began = time.perf_counter()
            page.goto(f"{address}#sequence={name}&frame=1")
            page.wait_for_selector("#stage[data-frame='1']", timeout=120_000)
            opening, rates = time.perf_counter() - began, []
            for speed in ("1", "2"):
                page.select_option("#speed", speed)
                rates.append(page.evaluate(PLAY, 4))
            seeks = [page.evaluate(SEEK, int(frame)) for frame in rng.choice(length, 20, replace=False)]
            print(
                f"  {name:7}opens in {opening:.1f} s; plays {rates[0]:.1f} frames a second of 30, and "
                f"{rates[1]:.1f} of 60; seeks in {median(seeks):.0f} ms, at most {max(seeks):.0f}",
                flush=True,
            )
        print("  memory while it plays for 2 s from every 1,500th frame:")
        for frame in range(0, LONG, 1500):
            page.evaluate(SEEK, frame)
            page.evaluate(PLAY, 2)
            if frame % 6000 == 4500:
                browser = [one for one in psutil.Process().children(True) if "chrom" in one.name()]
                sizes = _megabytes([server]), _megabytes(browser)
                print(
                    "    frame {:6}: server {:4.0f} MB, browser {:4.0f} MB".format(frame, *sizes), flush=True
                )


def _megabytes(processes: list[psutil.Process]) -> float:
    """Memory that processes share is counted once."""
    return sum(one.memory_full_info().pss for one in processes) / 2**20


def _footage(bench: Bench) -> Path:
    """A folder of links to JPEGs, and H.264 with x264's usual key frames. Both loop over the same frames."""
    source, dataset = load_dataset(bench.data / "footage/building4")[0], bench.scratch / "data"
    images = [cv2.resize(source.image(frame), SIZE) for frame in range(DISTINCT)]
    boxes = source.truth.boxes[:DISTINCT] * np.tile(np.divide(SIZE, source.size), 2)
    for name, length in (("images", LONG), ("video", SHORT)):
        rows = (",".join(f"{x:.1f}" for x in boxes[frame % DISTINCT]) for frame in range(length))
        inputs.write(dataset / name / "groundtruth.txt", rows)
    (folder := dataset / "images/color").mkdir()
    for frame in range(LONG):
        if frame < DISTINCT:
            cv2.imwrite(str(folder / f"{frame + 1:08d}.jpg"), images[frame][..., ::-1])
        else:
            (folder / f"{frame + 1:08d}.jpg").hardlink_to(folder / f"{frame % DISTINCT + 1:08d}.jpg")
    with av.open(str(dataset / "video/video.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": "veryfast"}, width=SIZE[0], height=SIZE[1])
        for frame in range(SHORT):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(images[frame % DISTINCT], format="rgb24")))
        container.mux(stream.encode())
    return dataset


PARTS = [viewer_list, viewer_frames]
