"""The graph along which charts are joined."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from manibench.data import FloatArray, IntArray
from manibench.numerics.graph import core_graph
from manibench.numerics.search import NeighborSearch

# With fewer, overlaps are too thin to hold a sheet together. With more, short circuits come in
# bundles too thick to find, and the search for them grows as the square of the count.
_FEWEST_NEIGHBORS, _MOST_NEIGHBORS = 7, 12
_BRIDGE_FACTOR = 3


def link_points(points: FloatArray, k: int, search: NeighborSearch) -> tuple[csr_array, IntArray]:
    """The symmetric graph of distinct `points` less near twins and strays, and those it keeps."""
    core, kept = core_graph(
        points, lambda n: min(max(k, _FEWEST_NEIGHBORS), _MOST_NEIGHBORS, n - 1), search
    )
    graph = core.matrix(core.distances)
    count, component = connected_components(graph, directed=False)
    if count > 1:
        graph = graph.maximum(_bridges(core.points, component, core.neighbors.shape[1], search))
    return csr_array(graph.maximum(graph.T)), kept


def _bridges(points: FloatArray, component: IntArray, k: int, search: NeighborSearch) -> csr_array:
    """Edges across gaps that are mere accidents of sampling, as any long curve has."""
    n = len(points)
    found, lengths = search(points, min(_BRIDGE_FACTOR * k, n - 1))
    radii = lengths[:, k - 1]
    short = lengths <= _BRIDGE_FACTOR * np.maximum(radii, np.median(radii))[:, None]
    rows, ranks = np.nonzero(short & (component[found] != component[:, None]))
    return csr_array((lengths[rows, ranks], (rows, found[rows, ranks])), shape=(n, n))
