"""Exact nearest neighbours whose ties do not depend on the order of the rows."""

import numpy as np
from scipy.spatial import cKDTree

from manibench.data import FloatArray, IntArray
from manibench.errors import Inapplicable
from manibench.numerics.sharing import shared

_TREE_FEATURES = 20
_BLOCK_ELEMENTS = 2**20
_TIE_MARGIN = 8
_TIE_BITS = 30


def canonical_order(X: FloatArray) -> IntArray:
    """A shuffle of the rows that depends on their values, not on their order, scale or origin."""
    by_value = np.lexsort(X.T[::-1])
    return by_value[np.random.default_rng(0).permutation(len(X))]


@shared
def nearest_neighbors(
    X: FloatArray, k: int, queries: FloatArray | None = None
) -> tuple[IntArray, FloatArray]:
    """Indices into `X` of each query's `k` nearest rows, and their distances, nearest first.

    Without `queries`, each row of `X` is one, and is never its own neighbour.
    """
    available = len(X) - (queries is None)
    if not 0 < k <= available:
        raise Inapplicable(
            f"n_neighbors must be from 1 to {available} for {len(X)} points, but is {k}."
        )
    order = canonical_order(X)
    points = np.asarray(X[order], dtype=np.float64)
    asked = points if queries is None else np.asarray(queries, dtype=np.float64)
    count = min(k + 1 + _TIE_MARGIN, len(X))
    search = _search_tree if X.shape[1] <= _TREE_FEATURES else _search_blocks
    found, distances = search(points, asked, count)
    if queries is None:
        distances[found == np.arange(len(X))[:, None]] = np.inf
    nearest = np.lexsort((found, _without_rounding_noise(distances)))[:, :k]
    rows = np.argsort(order) if queries is None else np.arange(len(asked))
    return order[found[rows[:, None], nearest[rows]]], distances[rows[:, None], nearest[rows]]


def _search_tree(points: FloatArray, asked: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    distances, found = cKDTree(points).query(asked, count)
    return found.reshape(-1, count), distances.reshape(-1, count)


def _search_blocks(
    points: FloatArray, asked: FloatArray, count: int
) -> tuple[IntArray, FloatArray]:
    centre = points.mean(axis=0)
    centred = points - centre
    half_norms = np.einsum("ij,ij->i", centred, centred) / 2
    found = np.empty((len(asked), count), dtype=np.intp)
    distances = np.empty(found.shape)
    step = max(1, _BLOCK_ELEMENTS // max(len(points), count * points.shape[1]))
    for start in range(0, len(asked), step):
        block = slice(start, start + step)
        scores = half_norms - (asked[block] - centre) @ centred.T
        found[block] = np.argpartition(scores, count - 1, axis=1)[:, :count]
        # Inner products find the candidates, but only differences give twins a distance of 0.
        gaps = points[found[block]]
        gaps -= asked[block, None]
        distances[block] = np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps))
    return found, distances


def _without_rounding_noise(distances: FloatArray) -> FloatArray:
    mantissa, exponent = np.frexp(distances)
    return np.asarray(np.ldexp(np.round(mantissa * 2**_TIE_BITS), exponent - _TIE_BITS))
