"""Exact nearest neighbours whose ties do not depend on the order of the rows."""

import numpy as np
from scipy.spatial import cKDTree

from manibench.data import FloatArray, IntArray
from manibench.errors import Inapplicable
from manibench.numerics.sharing import shared

_TREE_FEATURES = 20
_BLOCK_ELEMENTS = 2**20
_TIE_MARGINS = (4, 128)
_CENTRE_SAMPLE = 63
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
    search = _search_tree if X.shape[1] <= _TREE_FEATURES else _search_blocks
    neighbors = np.empty((len(asked), k), dtype=np.intp)
    lengths = np.empty(neighbors.shape)
    rows = np.arange(len(asked))
    for margin in _TIE_MARGINS:
        count = min(k + 1 + margin, len(X))
        found, distances = search(points, asked[rows], count)
        farthest = _without_rounding_noise(distances.max(axis=1))
        if queries is None:
            distances[found == rows[:, None]] = np.inf
        nearest = np.lexsort((found, _without_rounding_noise(distances)))[:, :k]
        neighbors[rows] = order[np.take_along_axis(found, nearest, axis=1)]
        lengths[rows] = np.take_along_axis(distances, nearest, axis=1)
        # A tie that runs past the candidates would be settled by rounding, so look further.
        rows = rows[(_without_rounding_noise(lengths[rows, -1]) == farthest) & (farthest > 0)]
        if count == len(X) or not len(rows):
            break
    original = np.argsort(order) if queries is None else slice(None)
    return neighbors[original], lengths[original]


def _search_tree(points: FloatArray, asked: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    distances, found = cKDTree(points).query(asked, count)
    return found.reshape(-1, count), distances.reshape(-1, count)


def _search_blocks(
    points: FloatArray, asked: FloatArray, count: int
) -> tuple[IntArray, FloatArray]:
    # One huge value would drag a mean, and with it the precision of every inner product.
    centre = np.median(points[:_CENTRE_SAMPLE], axis=0)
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
