"""Fit an atlas: propose charts, then assign points and refit charts until the energy settles."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import canonical_order
from manibench_atlas.assignment import Weights, link_points
from manibench_atlas.charts import Chart
from manibench_atlas.graph import neighbor_graph
from manibench_atlas.search import Search

# The search ends with the first round that saves less than this share of the energy.
_SETTLED = 1e-3
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class FittedAtlas:
    """Overlapping charts that cover the points.

    Attributes:
        labels: Shape (n,). Each point's interior chart.
        members: For each chart, its interior points and their neighbours, sorted.
        history: The energy after each round of assignment and each round of refitting.
    """

    charts: list[Chart]
    labels: IntArray
    members: list[IntArray]
    energy: float
    history: list[float]


def fit_atlas(
    X: FloatArray,
    graph: csr_array,
    dim: int,
    chart_cost: float,
    smoothness: float,
    rng: np.random.Generator,
) -> FittedAtlas:
    """Find a local minimum of residuals + λ · charts + θ · edges between charts."""
    # With neighbours close in memory, a move's points stay in the processor's cache.
    order = reverse_cuthill_mckee(graph).astype(np.intp)
    place = np.argsort(order)
    links = link_points(graph[order][:, order])
    lengths = graph.data[graph.data > 0]
    tolerance = _ROUNDING * float(np.median(lengths)) ** 2 if len(lengths) else 0.0
    weights = Weights(float(chart_cost), float(smoothness), tolerance)

    seeds = place[rng.permutation(canonical_order(X))]
    search = Search(np.ascontiguousarray(X[order], np.float64), links, weights, dim, seeds[0])
    search.propose(seeds[1:])
    history = [search.energy()]
    while True:
        search.refit()
        history.append(search.energy())
        if len(history) > 2 and history[-3] - history[-1] <= _SETTLED * history[-1] + tolerance:
            break
        search.merge()
        search.reassign()
        history.append(search.energy())
    members = [np.sort(order[rows]) for rows in search.members]
    return FittedAtlas(search.charts, search.state.labels[place], members, history[-1], history)


@functools.cache
def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    X = np.arange(12.0).reshape(6, 2) ** 2
    fit_atlas(X, neighbor_graph(X, 2, "symmetric"), 1, 1.0, 0.0, np.random.default_rng(0))
