"""Runs manibench and a peer side by side, and prints the ratios as a Markdown table.

    python benchmarks/speed.py [charts] [roll] [ltsa] [metrics] [--repeats 3]

Each side gets a fresh process and one thread, and is timed after a warm-up on a few points.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from processes import apart, peak_bytes

from manibench import Data, Output
from manibench.data import FloatArray

Work = Callable[[Data], FloatArray | None]


@dataclass(frozen=True)
class Timing:
    """The median time, the process's peak memory, and `procrustes` where there is a truth."""

    seconds: float
    peak_mb: float
    procrustes: float | None

    def __str__(self) -> str:
        shape = "" if self.procrustes is None else f", procrustes {self.procrustes:.1e}"
        return f"{self.seconds:.2f} s, {self.peak_mb:.0f} MB{shape}"


def semeion() -> Data:
    from manibench_images.loaders import semeion

    return semeion()


def roll(n: int) -> Data:
    from manibench_toys.surfaces import swiss_roll

    return swiss_roll(n)


def atlas_charts(data: Data) -> None:
    from manibench_atlas import Atlas

    Atlas(31, n_neighbors=6, chart_cost=100.0, unwrap=None, random_state=0).fit(data.X)


def atlas(data: Data) -> Any:
    from manibench_atlas import Atlas

    return Atlas(2, random_state=0).fit_transform(data.X)


def ltsa(data: Data) -> Any:
    from manibench_ltsa import LTSA

    return LTSA(2, n_neighbors=12).fit_transform(data.X)


def landmark_isomap(data: Data) -> Any:
    from manibench_isomap.estimator import Isomap

    return Isomap(2, n_neighbors=12).fit_transform(data.X)


def metrics(data: Data) -> None:
    from manibench_quality import local

    # Fresh objects, since the metrics cache their work by identity.
    fresh, output = Data(data.X), Output(data.X[:, :2].copy())
    for metric in (local.trustworthiness, local.continuity, local.mrre, local.lcmc):
        metric(fresh, output)


def peer_ltsa(dim: int, k: int, solver: str, data: Data) -> Any:
    from sklearn.manifold import LocallyLinearEmbedding

    options = {"method": "ltsa", "eigen_solver": solver, "random_state": 0}
    return LocallyLinearEmbedding(n_components=dim, n_neighbors=k, **options).fit_transform(data.X)


def peer_isomap(data: Data) -> Any:
    from sklearn.manifold import Isomap

    return Isomap(n_components=2, n_neighbors=12).fit_transform(data.X)


def peer_metrics(data: Data) -> None:
    from zadu.zadu import ZADU

    ranks = [{"id": name, "params": {"k": 10}} for name in ("tnc", "mrre", "lcmc")]
    ZADU(ranks, data.X).measure(data.X[:, :2].copy())


def measure(work: Work, load: Callable[[], Data], repeats: int) -> Timing:
    from manibench_truth.metrics import procrustes

    data = load()
    work(Data(data.X[:400].copy()))
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        embedding = work(data)
        seconds.append(time.perf_counter() - start)
    peak_mb = peak_bytes() / 2**20
    scored = embedding is not None and data.truth is not None
    shape = procrustes(data, Output(embedding)) if scored else None
    return Timing(statistics.median(seconds), peak_mb, shape)


def rows(names: list[str], repeats: int) -> Iterator[tuple[str, Timing, str, Timing]]:
    def timed(work: Work, load: Callable[[], Data]) -> Timing:
        return apart(measure, work, load, repeats)

    small, large = partial(roll, 10_000), partial(roll, 100_000)
    if "charts" in names:
        yield (
            "Atlas charts, Semeion, d = 31, k = 6, λ = 100",
            timed(atlas_charts, semeion),
            "scikit-learn's dense LTSA, d = 31, k = 43",
            timed(partial(peer_ltsa, 31, 43, "dense"), semeion),
        )
    if "roll" in names:
        ours = timed(atlas, small)
        peer = "scikit-learn's Isomap, k = 12"
        yield "Atlas fit and unwrap, 10,000-point roll", ours, peer, timed(peer_isomap, small)
        yield "The same", ours, "Our landmark Isomap, k = 12", timed(landmark_isomap, small)
        yield "The same, 100,000 points", timed(atlas, large), "Itself at 10,000", ours
    if "ltsa" in names:
        yield (
            "LTSA, 10,000-point roll, k = 12",
            timed(ltsa, small),
            "scikit-learn's LTSA",
            timed(partial(peer_ltsa, 2, 12, "auto"), small),
        )
    if "metrics" in names:
        title = "Trustworthiness, continuity, MRRE and LCMC, exact, 10,000 points"
        yield title, timed(metrics, small), "ZADU", timed(peer_metrics, small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["charts", "roll", "ltsa", "metrics"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Work | Ours | Peer | Its figures | Peer's time / ours |\n|---|---|---|---|---|")
    for work, ours, peer, theirs in rows(options.names, options.repeats):
        ratio = theirs.seconds / ours.seconds
        print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.3g} |", flush=True)


if __name__ == "__main__":
    main()
