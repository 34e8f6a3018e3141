"""What Atlas's shortcuts on large data cost and save, for docs/measured/atlas.md.

Usage: python benchmarks/atlas_shortcuts.py [--seeds N] [DATASET:POINTS:D ...]
"""

import argparse
import pkgutil
import time

import numpy as np

from manibench.code import accepted
from manibench.data import FloatArray
from manibench.numerics.search import NeighborSearch
from manibench.preparation import prepare
from manibench.registry import installed
from manibench_atlas import defaults
from manibench_atlas.fitting import fit_atlas, warm_up
from manibench_atlas.graph import neighbor_graph

CASES = ("letter:20000:2", "fashion_mnist:12000:2", "swiss_roll:20000:2")


def load(name: str, n: int) -> FloatArray:
    dataset = installed().datasets[name]
    loader = pkgutil.resolve_name(dataset.loader)
    data = loader(**dataset.arguments, **accepted(loader, n_samples=n))
    return np.asarray(prepare(data, 0, **{**dataset.preparation, "subsample": n}).X, np.float64)


def compare(X: FloatArray, dim: int, seeds: int) -> list[str]:
    """A row's cells: changes in energy, the ratio of CPU times, and mean numbers of charts."""
    auto = defaults.choose(X)
    graph = neighbor_graph(X, auto.n_neighbors, defaults.DEFAULT_GRAPH, NeighborSearch())
    energies, charts, seconds = np.empty((3, seeds, 2))
    for seed, shortcuts in np.ndindex(seeds, 2):
        rng, start = np.random.default_rng(seed), time.process_time()
        atlas = fit_atlas(X, graph, dim, auto.chart_cost, 0.0, rng, bool(shortcuts))
        seconds[seed, shortcuts] = time.process_time() - start
        energies[seed, shortcuts], charts[seed, shortcuts] = atlas.energy, len(atlas.charts)
    full, quick = energies.T
    changes = 100 * (quick / full - 1)
    return [
        ", ".join(f"{change:+.2f}" for change in changes),
        f"{100 * np.ptp(full) / full.mean():.2f}",
        f"{seconds[:, 1].sum() / seconds[:, 0].sum():.2f}",
        *(f"{count:.0f}" for count in charts.mean(axis=0)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()
    warm_up()
    print(
        "| Data | Points | d | Energy change by seed, % | Full search's range, % "
        "| Time / full search's | Charts: full | Charts: shortcuts |"
    )
    print("|---" * 8 + "|")
    for case in arguments.cases:
        name, n, dim = case.split(":")
        X = load(name, int(n))
        cells = compare(X, int(dim), arguments.seeds)
        print(f"| `{name}` | {len(X):,} | {dim} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
