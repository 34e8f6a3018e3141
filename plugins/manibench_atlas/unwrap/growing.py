"""A graph that gains edges one by one, and is searched in between."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from manibench.data import IntArray
from manibench.numerics.kernels import kernel


class GrowingGraph:
    """A symmetric graph in which each point p has room for `room[p]` further edges.

    Example:
        >>> graph = GrowingGraph(csr_array((3, 3)), room=np.array([1, 2, 1]))
        >>> graph.link(0, 1)
        >>> graph.link(1, 2)
        >>> [graph.within_hops(0, 2, hops) for hops in (1, 2)]
        [False, True]
    """

    def __init__(self, graph: csr_array, room: IntArray) -> None:
        # Point p's neighbours are `_ends[_starts[p]:_stops[p]]`, and its room follows them.
        self._ends = np.insert(graph.indices.astype(np.intp), np.repeat(graph.indptr[1:], room), 0)
        self._starts = graph.indptr[:-1] + np.cumsum(room) - room
        self._stops = self._starts + np.diff(graph.indptr)
        self._sides, self._queue = np.zeros((2, len(room)), np.intp)
        count, self._component = connected_components(graph, directed=False)
        self._merged = DisjointSet(range(count))

    def link(self, p: int, q: int) -> None:
        for start, end in (p, q), (q, p):
            self._ends[self._stops[start]] = end
            self._stops[start] += 1
        self._merged.merge(self._component[p], self._component[q])

    def connects(self, p: int, q: int) -> bool:
        return bool(self._merged.connected(self._component[p], self._component[q]))

    def within_hops(self, p: int, q: int, hops: int) -> bool:
        """Whether at most `hops` edges join two different points."""
        lists = self._starts, self._stops, self._ends
        return _search_both_ends(*lists, p, q, hops, self._sides, self._queue)

    def grow(self, points: set[int]) -> set[int]:
        """The points and their neighbours."""
        return points.union(
            *(self._ends[self._starts[p] : self._stops[p]].tolist() for p in points)
        )


def warm_up() -> None:
    """Compile the kernel, or load it from the cache."""
    GrowingGraph(csr_array((2, 2)), np.zeros(2, np.intp)).within_hops(0, 1, 1)


@kernel()
def _search_both_ends(
    starts: IntArray,
    stops: IntArray,
    ends: IntArray,
    p: int,
    q: int,
    hops: int,
    sides: IntArray,
    queue: IntArray,
) -> bool:
    """`sides` marks each point with the end that reached it. It is all 0 before and after."""
    queue[0], queue[1] = p, q
    sides[p], sides[q] = 1, 2
    # The queue holds the two ends' rings in turn.
    front, ring_end, size, met = 0, 1, 2, False
    for _ in range(hops):
        next_ring_end = size
        while front < ring_end and not met:
            point = queue[front]
            front += 1
            for i in range(starts[point], stops[point]):
                other = ends[i]
                if not sides[other]:
                    sides[other], queue[size] = sides[point], other
                    size += 1
                elif sides[other] != sides[point]:
                    met = True
        ring_end = next_ring_end
    for i in range(size):
        sides[queue[i]] = 0
    return met
