"""The graph along which charts are joined."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from manibench.data import FloatArray, IntArray
from manibench.numerics.graph import distinct_rows, find_core
from manibench.numerics.search import NeighborSearch

# With fewer, overlaps are too thin to hold a sheet together. With more, short circuits come in
# bundles too thick to find, and the search for them grows as the square of the count.
_FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 7, 12
_BRIDGE_FACTOR = 3


@dataclass(frozen=True, eq=False)
class AnchorGraph:
    """The n of N points that are unwrapped, called anchors, and how the others follow them.

    Attributes:
        graph: Shape (n, n), symmetric. The distances between neighbours.
        anchors: Shape (n,). Their rows in the data.
        nearest: Shape (N,). Each row's nearest anchor.
        aside: The rows that equal no anchor: outliers and near duplicates.
    """

    graph: csr_array
    anchors: IntArray
    nearest: IntArray
    aside: IntArray

    def reordered(self, order: IntArray) -> "AnchorGraph":
        """The same graph, with the anchors in this order."""
        nearest = np.argsort(order)[self.nearest]
        return AnchorGraph(self.graph[order][:, order], self.anchors[order], nearest, self.aside)


def link_anchors(X: FloatArray, k: int, search: NeighborSearch) -> AnchorGraph:
    """Link the distinct rows of `X`, less outliers and near duplicates, to about `k` neighbours."""
    distinct, inverse = distinct_rows(X)
    count = min(max(k, _FEWEST_NEIGHBORS), _MOST_NEIGHBORS)
    core = find_core(distinct, lambda n: min(count, n - 1), search)
    points, graph = core.graph.points, core.graph.matrix(core.graph.distances)
    components, component = connected_components(graph, directed=False)
    if components > 1:
        graph = graph.maximum(_bridges(points, component, core.graph.neighbors.shape[1], search))
    nearest = np.empty(len(distinct), dtype=np.intp)
    nearest[core.kept] = np.arange(len(points))
    if len(core.aside):
        nearest[core.aside] = search.near(points, 1, distinct[core.aside])[0][:, 0]
    anchors = np.unique(inverse, return_index=True)[1][core.kept]
    aside = np.flatnonzero(np.isin(inverse, core.aside))
    return AnchorGraph(csr_array(graph.maximum(graph.T)), anchors, nearest[inverse], aside)


def _bridges(points: FloatArray, component: IntArray, k: int, search: NeighborSearch) -> csr_array:
    """Edges across gaps that are mere accidents of sampling, as any long curve has."""
    n = len(points)
    found, lengths = search(points, min(_BRIDGE_FACTOR * k, n - 1))
    radii = lengths[:, k - 1]
    short = lengths <= _BRIDGE_FACTOR * np.maximum(radii, np.median(radii))[:, None]
    rows, ranks = np.nonzero(short & (component[found] != component[:, None]))
    return csr_array((lengths[rows, ranks], (rows, found[rows, ranks])), shape=(n, n))
