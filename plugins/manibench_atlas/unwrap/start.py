"""A first, unfolded picture, from graph distances to a few landmarks."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from manibench.data import FloatArray

_LANDMARKS = 40
_LANDMARKS_PER_DIMENSION = 5
_NO_VARIANCE = 1e-10


def geodesic_start(graph: csr_array, dim: int) -> FloatArray:
    """Shape (n, dim). Landmark MDS of a connected graph whose nodes are in a shuffled order."""
    n = graph.shape[0]
    count = min(n, _LANDMARKS + _LANDMARKS_PER_DIMENSION * dim)
    squared = dijkstra(graph, indices=np.arange(count)) ** 2
    squared -= squared[:, :count].mean(axis=1, keepdims=True)
    squared -= squared.mean(axis=0)
    values, vectors = np.linalg.eigh(-squared[:, :count] / 2)
    axes = np.flatnonzero(values > _NO_VARIANCE * values[-1])[::-1][:dim]
    start = np.zeros((n, dim))
    start[:, : len(axes)] = -squared.T @ (vectors[:, axes] / np.sqrt(values[axes])) / 2
    return start
