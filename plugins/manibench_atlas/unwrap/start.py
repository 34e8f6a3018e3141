"""First pictures, from which the patches are moved into place."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from manibench.data import FloatArray, IntArray

_LANDMARKS = 40
_LANDMARKS_PER_DIMENSION = 5
_NO_VARIANCE = 1e-10


def geodesic_start(graph: csr_array, dim: int) -> FloatArray:
    """Shape (n, dim). Landmark MDS of a connected graph."""
    n = graph.shape[0]
    landmarks = evenly_spaced(n, _LANDMARKS + _LANDMARKS_PER_DIMENSION * dim)
    squared = dijkstra(graph, indices=landmarks) ** 2
    squared -= squared[:, landmarks].mean(axis=1, keepdims=True)
    squared -= squared.mean(axis=0)
    values, vectors = np.linalg.eigh(-squared[:, landmarks] / 2)
    axes = np.flatnonzero(values > _NO_VARIANCE * values[-1])[::-1][:dim]
    start = np.zeros((n, dim))
    start[:, : len(axes)] = squared.T @ (vectors[:, axes] / np.sqrt(values[axes])) / -2
    return start


def principal_start(frames: FloatArray, shares: FloatArray, masses: FloatArray) -> FloatArray:
    """Shape (m, d + 1, d). The patches as they lie in the data, seen along their principal axes.

    Args:
        frames: Shape (m, d + 1, D).
        shares: Shape (m,). Each patch's share of the points.
        masses: Shape (m,). That share, times the patch's variance along an axis.
    """
    dim, centred = frames.shape[1] - 1, frames.copy()
    centred[:, 0] -= shares @ frames[:, 0]
    weighted = centred * np.sqrt(np.column_stack([shares, *[masses] * dim]))[:, :, None]
    axes = np.linalg.svd(weighted.reshape(-1, frames.shape[2]), full_matrices=False)[2]
    return np.asarray(centred @ axes[:dim].T)


def evenly_spaced(n: int, count: int) -> IntArray:
    """At most `count` of n indices, evenly spaced: a fair sample of points sorted by chart."""
    count = min(count, n)
    return np.arange(count) * n // count
