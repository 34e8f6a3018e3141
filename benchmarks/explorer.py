"""The explorer's size, and its time to build, open and respond, with 6 methods and 20,000 points.

    python benchmarks/explorer.py [PAGE]

The data is synthetic. Its five scores for each point are random numbers, which do not compress,
so real pages are smaller. Give a path to keep the page. It needs Playwright and Chromium.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from manibench.report.explorer import Pane, View, explorer_page
from manibench.store import Store
from manibench.store.records import DataInfo, Measurement, MethodInfo, Record, RunId

POINTS, METHODS, SCORES, CLASSES, NEIGHBORS, REPEATS = 20_000, 6, 5, 12, 15, 5
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
PAINTED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  do await frame(); while (document.querySelector("main").ariaBusy !== "false");
  await frame();
  await frame();
}"""


def make_view(store: Store) -> View:
    random = np.random.default_rng(0)
    labels = random.integers(CLASSES, size=POINTS)
    preview = {
        "points": random.normal(size=(POINTS, 3)),
        "ids": np.array(["".join(code) for code in random.choice(list("ACGT"), (POINTS, 16))]),
        "labels": labels,
        "label_names": np.array([f"cell type {i}" for i in range(CLASSES)]),
        "column:time": random.random(POINTS),
        "column:batch": random.integers(4, size=POINTS),
        "sample": np.arange(POINTS),
        "sample_neighbors": random.integers(POINTS, size=(POINTS, NEIGHBORS)),
    }
    store.save_preview("cells", preview)
    data = DataInfo("cells", {}, "", POINTS, 50, preview="cells")
    scores = {f"score_{i}": Measurement(0.5, True, used=["embedding"]) for i in range(SCORES)}
    panes = []
    for name in (f"method_{i}" for i in range(METHODS)):
        run_id = RunId.of(name, "0", "fixed")
        record = Record(run_id, data, MethodInfo(name, {}), 2, 0, metrics=scores)
        embedding = 5 * random.normal(size=(CLASSES, 2))[labels] + random.normal(size=(POINTS, 2))
        points = {f"points:{score}": random.random(POINTS) for score in scores}
        store.save(record, {"embedding": embedding, **points})
        panes.append(Pane(name, "#0072b2", record))
    return View("cells", "d = 2", panes, [store])


def measure(path: Path) -> None:
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for _ in range(REPEATS):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            steps = {
                "open": (page.goto, path.as_uri()),
                "recolour": (page.select_option, "#colour", "score:score_0"),
                "show neighbours": (page.click, "#list td button"),
            }
            for name, (action, *arguments) in steps.items():
                start = time.perf_counter()
                action(*arguments)
                page.evaluate(PAINTED)
                times.setdefault(name, []).append(time.perf_counter() - start)
            page.close()
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds):.2f} s (median of {REPEATS})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        view = make_view(Store(Path(folder)))
        path = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/explorer.html").resolve()
        start = time.perf_counter()
        path.write_text(explorer_page([view]), encoding="utf-8")
        print(f"build: {time.perf_counter() - start:.2f} s")
        print(f"size: {path.stat().st_size / 1e6:.1f} MB")
        measure(path)
