"""Find and cut short circuits: edges that jump between two layers of a manifold."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array, eye_array, triu
from scipy.sparse.csgraph import connected_components

from manibench.data import FloatArray, IntArray
from manibench_atlas.charts import fit_chart, residuals
from manibench_atlas.unwrap.patches import incidence

_SUSPECT_SHARE = 0.2
_LONG_DETOUR = 8
_STEEP = 0.25
_NOISE_FACTOR = 3


def cut_shortcuts(X: FloatArray, graph: csr_array, dim: int) -> csr_array:
    """The symmetric graph less its short circuits. It is as connected as before.

    Short circuits come in bundles that vouch for each other, so all suspects are taken out first:
    the long edges whose ends share few neighbours. They return one by one, least suspect first,
    except those that would close a long loop and that leave the tangent plane.
    """
    edges = triu(graph, 1)
    first, second = edges.coords
    linked = _adjacency(first, second, len(X))
    shared = (linked[first] * linked[second]).sum(axis=1)
    order = np.argsort(edges.data**2 / (1 + shared), kind="stable")
    trusted, suspects = np.split(order, [int((1 - _SUSPECT_SHARE) * len(order))])

    # Most suspects have a detour of three hops, and matrix products find those in bulk.
    linked = _adjacency(first[trusted], second[trusted], len(X))
    detours = ((linked[first[suspects]] @ linked) * linked[second[suspects]]).sum(axis=1)
    kept = np.ones(len(order), dtype=bool)
    kept[suspects[detours == 0]] = False

    growing = _GrowingGraph(_adjacency(first[kept], second[kept], len(X)))
    # A second pass frees the edges whose detour was itself still out during the first.
    for edge in np.tile(suspects[detours == 0], 2):
        p, q = int(first[edge]), int(second[edge])
        if not kept[edge] and not (
            growing.closes_long_loop(p, q) and _is_steep(X, growing, p, q, dim)
        ):
            growing.link(p, q)
            kept[edge] = True
    upper = csr_array((edges.data[kept], (first[kept], second[kept])), shape=graph.shape)
    return csr_array(upper + upper.T)


class _GrowingGraph:
    """A graph that gains edges, and knows its components."""

    def __init__(self, linked: csr_array) -> None:
        self._linked = linked
        self._added: defaultdict[int, list[int]] = defaultdict(list)
        count, self._component = connected_components(linked, directed=False)
        self._merged = DisjointSet(range(count))

    def link(self, p: int, q: int) -> None:
        self._added[p].append(q)
        self._added[q].append(p)
        self._merged.merge(self._component[p], self._component[q])

    def grow(self, points: set[int]) -> set[int]:
        """The points and their neighbours."""
        starts, ends = self._linked.indptr, self._linked.indices
        return points.union(
            *(ends[starts[p] : starts[p + 1]].tolist() + self._added.get(p, []) for p in points)
        )

    def closes_long_loop(self, p: int, q: int) -> bool:
        if not self._merged.connected(self._component[p], self._component[q]):
            return False
        near, far = {p}, {q}
        for _ in range(_LONG_DETOUR):
            near, far = far, self.grow(near)
            if not near.isdisjoint(far):
                return False
        return True


def _is_steep(X: FloatArray, graph: _GrowingGraph, p: int, q: int, dim: int) -> bool:
    """Whether one end lies well off the tangent plane at the other, beyond the noise there."""

    def rise(base: int, end: int) -> float:
        around = X[sorted(graph.grow(graph.grow({base})))]
        plane = fit_chart(around, dim)
        return float(
            residuals(plane, X[[end]])[0] - _NOISE_FACTOR * residuals(plane, around).mean()
        )

    return bool(max(rise(p, q), rise(q, p)) > _STEEP * np.sum((X[p] - X[q]) ** 2))


def _adjacency(first: IntArray, second: IntArray, n: int) -> csr_array:
    """Both directions of each edge, and a loop at every point."""
    upper = incidence(first, second, (n, n))
    return csr_array(upper + upper.T + eye_array(n))
