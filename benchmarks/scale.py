"""Measures manibench on large data against its targets, and prints a Markdown table.

    python benchmarks/scale.py [SECTION ...] [--methods lle,ltsa] [--share 0.1]

    fits       our methods on Fashion-MNIST, against umap-learn
    libraries  tsne, umap and pacmap on it, against the bare libraries
    host       all that is not fitting, for each further method on it
    growth     each graph method, from 7,000 to 70,000 of its images
    million    a whole command on 1,000,000 × 50, against 100,000
    roll       Atlas on a roll of 1,000,000 points, against 100,000
    threads    a fit on two threads, against the same fit on one
    neighbors  how far approximate neighbours move nn_error at 10,000 images

All of it takes about 40 minutes, and needs the `umap` and `pacmap` extras. Sections that are run
together share their fits. `--share` scales every size, for a trial that judges no target. A
measurement that fails, or a fit that takes over 15 minutes, gets a row that says so.

Each fit gets a fresh process that holds only its data, and its CPU time is taken on one thread,
without compilation. A bare library's time is that of its own `fit` inside our wrapper's, so that
the settings are equal. `host`, `million` and `threads` are timed by the clock, so they need a quiet
machine.
"""

import argparse
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from costs import LIBRARIES, Cost, command, explain, fit
from processes import thread_variables
from scipy import stats

from manibench import Data
from manibench.preparation import prepare

IMAGES, MILLION = 70_000, 1_000_000
GRAPH_METHODS = (
    *("laplacian", "diffusion_map", "isomap", "smce", "lle", "lle_adaptive", "modified_lle"),
    *("hessian_lle", "ltsa", "ltsa_adaptive", "wltsa", "atlas"),
)
TIMES_UMAP = {"laplacian": 0.5, "isomap": 1, "atlas": 3, "lle": 3, "ltsa": 3, "smce": 3}
THREADED = ("laplacian", "ltsa")

Row = tuple[str, float, float, str]
"""What was measured, its value, the most that it may be, and the figures behind it."""


@dataclass(frozen=True)
class Plan:
    """The share of each size to run, and the method to measure."""

    share: float
    method: str

    def size(self, full: int) -> int:
        return round(full * self.share)


def images(n: int) -> Data:
    from manibench_images.loaders import fashion_mnist

    return prepare(fashion_mnist(), seed=0, subsample=n)


def roll(n: int) -> Data:
    from manibench_toys.surfaces import swiss_roll

    return swiss_roll(n)


def bent_cloud(n: int) -> np.ndarray:
    """Shape (n, 50). A Gaussian cloud of ten dimensions, smoothly bent."""
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(10, 50)) / 5
    return np.tanh(rng.normal(size=(n, 10)) @ mixing)


def fits(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    ours, peer = fit(name, n, images), fit("umap", n, images).bare()
    yield f"`{name}`: time / umap-learn's", ours.over(peer), TIMES_UMAP[name], f"{ours}; {peer}"
    yield f"`{name}`: GB", ours.gigabytes, 4, ""


def libraries(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    ours = fit(name, n, images)
    figures = f"{ours}; {ours.library:.1f} s in the library"
    yield f"`{name}`: time / the bare library's", ours.over(ours.bare()), 1.1, figures


def host(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)

    def overhead(methods: str) -> float:
        cost, fitting = command(
            f"method={methods}", "dataset=fashion_mnist", f"dataset.subsample={n}"
        )
        return cost.seconds - sum(fitting.values())

    further = overhead("pca,random_projection") - overhead("pca")
    peer = fit("umap", n, images).bare()
    title = "A further method, less its fit: time / umap-learn's"
    yield title, further / peer.seconds, 0.2, f"{further:.1f} s; {peer}"


def growth(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    large, small = fit(name, n, images), fit(name, n // 10, images)
    title = f"`{name}`, {n:,} images / {n // 10:,}"
    yield f"{title}: time", large.over(small), 20, f"{large}; {small}"
    yield f"{title}: memory", large.gigabytes / small.gigabytes, 12, ""


def million(plan: Plan) -> Iterator[Row]:
    def cost(n: int) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "cloud.npy"), bent_cloud(n))
            return command("method=pca,laplacian", "dataset=file", f"dataset.path='{path}'")[0]

    n = plan.size(MILLION)
    large, small = cost(n), cost(n // 10)
    title = f"`pca` and `laplacian` with metrics and report, {n:,} × 50"
    yield f"{title}: time / a tenth's", large.over(small), 20, f"{large}; {small}"
    yield f"{title}: GB", large.gigabytes, 8, ""


def long_roll(plan: Plan) -> Iterator[Row]:
    n = plan.size(MILLION)
    large, small = fit("atlas", n, roll, "procrustes"), fit("atlas", n // 10, roll)
    title = f"`atlas` on a roll of {n:,} points"
    yield f"{title}: time / a tenth's", large.over(small), 15, f"{large}; {small}"
    yield f"{title}: GB", large.gigabytes, 6, ""
    yield f"{title}: `procrustes`", large.score.value if large.score else math.nan, 0.001, ""


def two_threads(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    one, two = fit(name, n, images), fit(name, n, images, threads=2)
    figures = f"{two.clock:.1f} s; {one.clock:.1f} s"
    yield f"`{name}`: time on two threads / on one", two.clock / one.clock, 0.85, figures
    moved = np.abs(two.embedding - one.embedding).max() / np.ptp(one.embedding)
    yield f"`{name}`: largest move on two threads / the embedding's range", moved, 1e-9, ""


def neighbors(plan: Plan) -> Iterator[Row]:
    name = plan.method
    exact, rough = (
        fit(name, plan.size(10_000), images, "nn_error", neighbor_search=mode).score
        for mode in ("exact", "approximate")
    )
    assert exact and rough and exact.replicates is not None
    left_out = exact.replicates.mean(axis=0)
    # Half the width of the jackknife's 95 % interval, as in a report.
    freedom = len(left_out) - 1
    margin = stats.t.ppf(0.975, freedom) * math.sqrt(freedom * left_out.var())
    figures = f"exact {exact.value:.2f} ± {margin:.2f}; approximate {rough.value:.2f}"
    moved = abs(rough.value - exact.value) / margin
    yield f"`{name}`: change in `nn_error` / its margin", moved, 1, figures


SECTIONS: dict[str, tuple[Callable[[Plan], Iterator[Row]], Sequence[str]]] = {
    "fits": (fits, list(TIMES_UMAP)),
    "libraries": (libraries, list(LIBRARIES)),
    "host": (host, ()),
    "growth": (growth, GRAPH_METHODS),
    "million": (million, ()),
    "roll": (long_roll, ()),
    "threads": (two_threads, THREADED),
    "neighbors": (neighbors, GRAPH_METHODS),
}
"""Each section, and the methods that it measures in turn, if it has a choice of them."""


def rows(section: str, share: float, wanted: Sequence[str]) -> Iterator[Row]:
    """A section's rows for the `wanted` methods, or for all. One failure costs no other's rows."""
    measure, methods = SECTIONS[section]
    for name in [name for name in methods if not wanted or name in wanted] if methods else [""]:
        try:
            yield from measure(Plan(share, name))
        except Exception as error:
            yield f"{section} {name}".strip(), math.nan, math.nan, explain(error)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", default=list(SECTIONS))
    parser.add_argument("--methods", type=lambda text: text.split(","), default=[])
    parser.add_argument("--share", type=float, default=1.0)
    options = parser.parse_args()
    methods = {*GRAPH_METHODS, *LIBRARIES}
    if unknown := ({*options.sections} - {*SECTIONS}) | ({*options.methods} - methods):
        parser.error(f"not a section or a method here: {', '.join(sorted(unknown))}")
    os.environ.update(thread_variables(1))
    print("| Measure | Value | At most | Met | Figures |\n|---|--:|--:|---|---|", flush=True)
    for section in options.sections:
        start = time.perf_counter()
        for title, value, most, figures in rows(section, options.share, options.methods):
            met = "trial" if options.share != 1 else "yes" if value <= most else "**no**"
            met = "**failed**" if math.isnan(value) else met
            print(f"| {title} | {value:.3g} | {most:g} | {met} | {figures} |", flush=True)
        print(f"{section} took {time.perf_counter() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
