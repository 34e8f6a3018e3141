"""Fit an atlas: propose charts, then assign points and refit charts until the energy settles."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import canonical_order
from manibench_atlas.assignment import (
    Assignment,
    Links,
    Weights,
    charge,
    energy,
    held_by,
    link_points,
)
from manibench_atlas.charts import Chart, fit_chart, residuals
from manibench_atlas.graph import neighbor_graph
from manibench_atlas.region import expand, scratch_for

_PROPOSALS_PER_NEIGHBORHOOD = 2.0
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
    X = np.require(X, np.float64, ["C", "W"])
    links = link_points(graph)
    tolerance = _ROUNDING * float(np.mean(graph.data**2)) if graph.nnz else 0.0
    weights = Weights(float(chart_cost), float(smoothness), tolerance)
    count = int(_PROPOSALS_PER_NEIGHBORHOOD * len(X) ** 2 / len(links.held))
    seeds = rng.permutation(canonical_order(X))[: max(count, 50)]

    search = _Search(X, links, weights, dim)
    search.propose(seeds)
    history = [search.energy()]
    while True:
        search.refit()
        history.append(search.energy())
        if len(history) > 2 and history[-3] - history[-1] <= _SETTLED * history[-1] + tolerance:
            break
        search.reassign()
        history.append(search.energy())
    return FittedAtlas(search.charts, search.state.labels, search.members, history[-1], history)


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    if not expand.signatures:
        X = np.arange(12.0).reshape(6, 2) ** 2
        fit_atlas(X, neighbor_graph(X, 2, "symmetric"), 1, 1.0, 0.0, np.random.default_rng(0))


def group_by_label(labels: IntArray) -> list[IntArray]:
    """The indices that have each label from 0 to the greatest, sorted."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


class _Search:
    """The charts and the assignment, while they change."""

    def __init__(self, X: FloatArray, links: Links, weights: Weights, dim: int) -> None:
        self.X, self.links, self.weights, self.dim = X, links, weights, dim
        self.scratch = scratch_for(len(X))
        self.charts: list[Chart] = []
        self.members: list[IntArray] = []

    def energy(self) -> float:
        return energy(self.links, self.state, self.weights)

    def propose(self, seeds: IntArray) -> None:
        X, links = self.X, self.links
        self.state = Assignment(
            np.zeros(len(X), np.intp), np.zeros(len(seeds), np.intp), np.empty(len(links.held))
        )
        self.state.sizes[0] = len(X)
        for seed in seeds:
            around = links.held[links.starts[seed] : links.starts[seed + 1]]
            chart = fit_chart(X[around], self.dim)
            if not self.charts:
                charge(links, self.state, 0, np.arange(len(X)), residuals(chart, X))
                self.charts.append(chart)
            elif len(self._expand(len(self.charts), chart, around)):
                self.charts.append(chart)
        self.members = [np.empty(0, np.intp)] * len(self.charts)

    def reassign(self) -> None:
        for alpha, chart in enumerate(self.charts):
            self._expand(alpha, chart, self.members[alpha])

    def refit(self) -> None:
        used, labels = np.unique(self.state.labels, return_inverse=True)
        self.state = Assignment(labels, self.state.sizes[used], self.state.shares)
        self.charts = [self.charts[c] for c in used]
        self.members = [self.members[c] for c in used]
        costs = np.empty(len(labels))
        for c, interior in enumerate(group_by_label(labels)):
            members = np.sort(held_by(self.links, interior, self.scratch.marks))
            if not np.array_equal(members, self.members[c]):
                points = self.X[members]
                self.charts[c], self.members[c] = fit_chart(points, self.dim), members
                costs[members] = residuals(self.charts[c], points)
                charge(self.links, self.state, c, members, costs)

    def _expand(self, alpha: int, chart: Chart, seeds: IntArray) -> IntArray:
        return expand(
            self.X,
            self.links,
            self.state,
            self.weights,
            alpha,
            chart.mean,
            chart.basis,
            seeds,
            self.scratch,
        )
