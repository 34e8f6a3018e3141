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
import functools
import math
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from numba.core.event import install_timer
from scipy import stats

from manibench import Data, Output, Score
from manibench.code import accepted
from manibench.preparation import prepare
from manibench.registry import installed

T = TypeVar("T")

IMAGES, MILLION = 70_000, 1_000_000
GRAPH_METHODS = (
    *("laplacian", "diffusion_map", "isomap", "smce", "lle", "lle_adaptive", "modified_lle"),
    *("hessian_lle", "ltsa", "ltsa_adaptive", "wltsa", "atlas"),
)
TIMES_UMAP = {"laplacian": 0.5, "isomap": 1, "atlas": 3, "lle": 3, "ltsa": 3, "smce": 3}
LIBRARIES = {"tsne": "openTSNE:TSNE", "umap": "umap:UMAP", "pacmap": "pacmap:PaCMAP"}
THREADED = ("laplacian", "ltsa")
MOST_SECONDS = 900

Row = tuple[str, float, float, str]
"""What was measured, its value, the most that it may be, and the figures behind it."""


@dataclass(frozen=True)
class Cost:
    """What a fit or a command took.

    Attributes:
        seconds: CPU time for a fit, and time by the clock for a command.
        caveat: Why the fit does not count.
        compiling: The time in compilation that the warm-up left, which the other times exclude.
        clock: A fit's time by the clock.
        library: The CPU time that a wrapper spent in its library's `fit`.
    """

    seconds: float
    gigabytes: float
    score: Score | None = None
    caveat: str = ""
    compiling: float = 0.0
    clock: float = math.nan
    library: float = math.nan
    embedding: np.ndarray = field(default_factory=lambda: np.empty(0))

    def __str__(self) -> str:
        aside = f" (and {self.compiling:.1f} s compiling)" if self.compiling >= 0.1 else ""
        return f"{self.seconds:.1f} s{aside}, {self.gigabytes:.2f} GB {self.caveat}".strip()

    def bare(self) -> "Cost":
        """The library's part of a wrapper's fit."""
        return replace(self, seconds=self.library)

    def over(self, other: "Cost") -> float:
        """The ratio of times. A fit that did not converge meets no target."""
        return math.nan if self.caveat or other.caveat else self.seconds / other.seconds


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


def apart(function: Callable[..., T], *arguments: Any, threads: int = 1) -> T:
    """Call `function` in a fresh process, which may use so many threads."""
    with (
        patch.dict(os.environ, thread_variables(threads)),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        return pool.submit(function, *arguments).result()


def thread_variables(threads: int) -> dict[str, str]:
    return {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


@functools.cache
def staged(load: Callable[[int], Data], n: int) -> tempfile.TemporaryDirectory[str]:
    """A folder with the data's arrays, so that loading them adds nothing to a fit's peak memory."""
    folder = tempfile.TemporaryDirectory()
    apart(_stage, load, n, Path(folder.name))
    return folder


def _stage(load: Callable[[int], Data], n: int, folder: Path) -> None:
    data = load(n)
    for name in "X", "labels", "truth":
        if (array := getattr(data, name)) is not None:
            np.save(folder / name, array)


@contextmanager
def _timing_library(name: str) -> Iterator[list[float]]:
    """Collects the CPU time of each call to the `fit` of the library that method `name` wraps."""
    times: list[float] = []
    if name not in LIBRARIES:
        yield times
        return
    library = pkgutil.resolve_name(LIBRARIES[name])
    bare = library.fit

    def timed(*arguments: Any, **options: Any) -> Any:
        start = time.process_time()
        fitted = bare(*arguments, **options)
        times.append(time.process_time() - start)
        return fitted

    with patch.object(library, "fit", timed):
        yield times


def _give_up(*_: Any) -> None:
    raise TimeoutError(f"stopped after {MOST_SECONDS} s")


def _peak_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage would start from the peak of the process that started this one.
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def _measure(name: str, folder: Path, metric: str, params: dict[str, Any]) -> Cost:
    method = installed().methods.specs[name]
    factory = pkgutil.resolve_name(method.estimator)
    settings = {**method.params, **accepted(factory, random_state=0), **params}
    data = Data(**{path.stem: np.load(path) for path in folder.iterdir()})
    model = factory(n_components=2, **settings)
    model.warm_up(**accepted(model.warm_up, n_samples=len(data.X)))
    compiling: list[float] = []
    with _timing_library(name) as library, install_timer("numba:compile", compiling.append):
        start, start_clock = time.process_time(), time.perf_counter()
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(MOST_SECONDS)
        model.fit(data.X)
        signal.alarm(0)
        seconds, clock = time.process_time() - start, time.perf_counter() - start_clock
    gigabytes = _peak_bytes() / 1e9
    caveat = getattr(model, "embedding_caveat_", "")
    # Numba times itself by the clock.
    aside = sum(compiling) * min(1, seconds / clock)
    score = None
    if metric:
        function = pkgutil.resolve_name(installed().metrics[metric].function)
        found = function(data, Output(model.embedding_))
        score = found if isinstance(found, Score) else Score(found)
    clock, bare = clock - sum(compiling), sum(library) - aside if library else math.nan
    return Cost(seconds - aside, gigabytes, score, caveat, aside, clock, bare, model.embedding_)


@functools.cache
def fit(
    name: str,
    n: int,
    load: Callable[[int], Data] = images,
    metric: str = "",
    threads: int = 1,
    **params: Any,
) -> Cost:
    """A fit's cost. A failure is remembered too, since several rows may ask for one fit."""
    try:
        return apart(_measure, name, Path(staged(load, n).name), metric, params, threads=threads)
    except Exception as error:
        return Cost(math.nan, math.nan, caveat=explain(error))


def explain(error: Exception) -> str:
    """Print the traceback aside, and return a line that fits in a table's cell."""
    traceback.print_exception(error)
    return " ".join(f"{type(error).__name__}: {error}".replace("|", " ").split())[:200]


def command(*arguments: str) -> tuple[Cost, dict[str, float]]:
    """A sweep into an empty store: its cost over all its processes, and each fit's seconds."""
    program = "from manibench.cli.main import main; raise SystemExit(main())"
    with tempfile.TemporaryDirectory() as folder:
        options = ["-m", *arguments, "dim=2", f"timeout={MOST_SECONDS}", "out=store"]
        start, peak = time.perf_counter(), 0
        with (log := Path(folder, "log")).open("w") as output:
            process = psutil.Popen(
                [sys.executable, "-c", program, *options], cwd=folder, stdout=output, stderr=output
            )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        cost = Cost(time.perf_counter() - start, peak / 1e9)
        if process.returncode:
            raise RuntimeError(f"manibench {' '.join(options)} failed:\n{log.read_text()}")
        table = pd.read_csv(Path(folder, "store", "results.csv"))
        if (table.status != "ok").any():
            raise RuntimeError(f"A run of {' '.join(options)} did not finish:\n{log.read_text()}")
    return cost, table[table.metric == "fit_seconds"].set_index("method").value.to_dict()


def fits(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    ours, peer = fit(name, n), fit("umap", n).bare()
    yield f"`{name}`: time / umap-learn's", ours.over(peer), TIMES_UMAP[name], f"{ours}; {peer}"
    yield f"`{name}`: GB", ours.gigabytes, 4, ""


def libraries(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    ours = fit(name, n)
    figures = f"{ours}; {ours.library:.1f} s in the library"
    yield f"`{name}`: time / the bare library's", ours.over(ours.bare()), 1.1, figures


def host(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)

    def overhead(methods: str) -> float:
        cost, fitting = command(
            f"method={methods}", "dataset=fashion_mnist", f"dataset.subsample={n}"
        )
        return cost.seconds - sum(fitting.values())

    further, peer = overhead("pca,random_projection") - overhead("pca"), fit("umap", n).bare()
    title = "A further method, less its fit: time / umap-learn's"
    yield title, further / peer.seconds, 0.2, f"{further:.1f} s; {peer}"


def growth(plan: Plan) -> Iterator[Row]:
    n = plan.size(IMAGES)
    name = plan.method
    large, small = fit(name, n), fit(name, n // 10)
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
    one, two = fit(name, n), fit(name, n, threads=2)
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
    if unknown := {*options.sections} - {*SECTIONS} | {*options.methods} - {
        *GRAPH_METHODS,
        *LIBRARIES,
    }:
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
