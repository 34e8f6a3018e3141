"""Find and cut short circuits: edges that jump between two layers of a manifold."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array, eye_array, triu
from scipy.sparse.csgraph import connected_components

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.kernels import kernel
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

    linked, doubtful = _adjacency(first[kept], second[kept], len(X)), suspects[detours == 0]
    # The graph only grows, so a detour that it has now is still there when the edge's turn comes.
    is_safe = np.zeros(len(order), dtype=bool)
    is_safe[doubtful] = within_hops(linked, first[doubtful], second[doubtful], _LONG_DETOUR)
    growing = _GrowingGraph(linked)
    # A second pass frees the edges whose detour was itself still out during the first.
    for edge in np.tile(doubtful, 2):
        p, q = int(first[edge]), int(second[edge])
        if not kept[edge] and (
            is_safe[edge]
            or not (growing.closes_long_loop(p, q) and _is_steep(X, growing, p, q, dim))
        ):
            growing.link(p, q)
            kept[edge] = True
    upper = csr_array((edges.data[kept], (first[kept], second[kept])), shape=graph.shape)
    return csr_array(upper + upper.T)


def within_hops(graph: csr_array, first: IntArray, second: IntArray, hops: int) -> BoolArray:
    """Whether at most `hops` edges of a symmetric graph join each pair of different points."""
    indices = graph.indptr, graph.indices, first, second
    starts, ends, first, second = (np.array(index, dtype=np.intp) for index in indices)
    return _search_both_ends(starts, ends, first, second, hops)


def warm_up() -> None:
    """Compile the kernel, or load it from the cache."""
    within_hops(csr_array(np.ones((2, 2))), np.array([0]), np.array([1]), 1)


@kernel()
def _search_both_ends(
    starts: IntArray, ends: IntArray, first: IntArray, second: IntArray, hops: int
) -> BoolArray:
    n = len(starts) - 1
    met = np.zeros(len(first), np.bool_)
    # A point is marked with the pair and the side that reached it, so no mark needs clearing.
    marks, queue = np.zeros(n, np.intp), np.empty(n, np.intp)
    for pair in range(len(first)):
        queue[0], queue[1] = first[pair], second[pair]
        marks[queue[0]], marks[queue[1]] = 2 * pair + 2, 2 * pair + 3
        # The queue holds the two sides' rings in turn.
        front, ring_end, end = 0, 1, 2
        for _ in range(hops):
            next_ring_end = end
            while front < ring_end and not met[pair]:
                p = queue[front]
                front += 1
                for i in range(starts[p], starts[p + 1]):
                    q = ends[i]
                    if marks[q] < 2 * pair + 2:
                        marks[q], queue[end] = marks[p], q
                        end += 1
                    elif marks[q] != marks[p]:
                        met[pair] = True
            ring_end = next_ring_end
    return met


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
