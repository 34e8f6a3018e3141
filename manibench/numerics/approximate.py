"""Approximate nearest neighbours from faiss's HNSW index, checked against exact ones."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.library import thread_limit
from manibench.numerics.neighbors import distances_to, neighbors_of, shuffled, sort_rows
from manibench.numerics.sharing import shared

_LINKS, _BUILD_EFFORT = 16, 64
_EFFORTS = (1, 2, 4, 8)
_LEAST_EFFORT = 64
_SPARE = 4
_WANTED_RECALL = 0.99
_SAMPLE = 200
_FARTHEST = 1e12
_BLOCK_ROWS = 1024
_ROUNDING = 1e-9


@shared
def approximate_neighbors(X: FloatArray, k: int) -> tuple[IntArray, FloatArray, FloatArray]:
    """About each row's `k` nearest others, their exact distances, and the recall of a sample.

    The recall of a row is the share of its neighbours that are truly among its `k` nearest. The
    index has a fixed seed and sees the rows in their canonical order, so the result repeats.

    Example:
        >>> import numpy as np
        >>> found, distances, recalls = approximate_neighbors(np.array([[0.0], [1], [3]]), 1)
        >>> found.ravel(), distances.ravel(), recalls
        (array([1, 0, 1]), array([1., 1., 2.]), array([1., 1., 1.]))
    """
    import faiss

    order, is_needed = _canonical_copies(X, k + 1)
    indexed = order[is_needed]
    points = _single_precision(X, order)
    index = faiss.IndexHNSWFlat(X.shape[1], _LINKS)
    index.hnsw.efConstruction = _BUILD_EFFORT
    # Several threads would insert the points in an order that varies.
    with _threads(1):
        index.add(points if is_needed.all() else points[is_needed])
    count = min(k + 1 + _SPARE, len(indexed))

    def query(places: slice) -> tuple[IntArray, FloatArray, IntArray]:
        """The neighbours of `order[places]`, their distances, and the rows that were lost."""
        with _threads(thread_limit()):
            found = index.search(points[places], count)[1]
        rows, candidates = order[places], indexed[found]
        distances = distances_to(X, candidates, X[rows])
        distances[found < 0] = np.inf
        # A search that does not reach its own point has ended in the wrong place.
        lost = rows[(distances.min(axis=1) > 0) | (found < 0).any(axis=1)]
        distances[candidates == rows[:, None]] = np.inf
        nearest = np.lexsort((found, distances))[:, :k]
        return (
            np.take_along_axis(candidates, nearest, axis=1),
            np.take_along_axis(distances, nearest, axis=1),
            lost,
        )

    # The order is a shuffle, so these are samples. One sets the effort, and the other judges it.
    tuning, judged = slice(_SAMPLE), slice(-_SAMPLE, None)
    radii = neighbors_of(X, k, np.r_[order[tuning], order[judged]])[1][:, -1:] * (1 + _ROUNDING)
    tuning_radii, judged_radii = np.split(radii, 2)
    for effort in _EFFORTS:
        index.hnsw.efSearch = effort * max(count, _LEAST_EFFORT)
        if np.mean(query(tuning)[1] <= tuning_radii) >= _WANTED_RECALL:
            break

    blocks = [query(slice(start, start + _BLOCK_ROWS)) for start in range(0, len(X), _BLOCK_ROWS)]
    neighbors, lengths, lost = map(np.concatenate, zip(*blocks, strict=True))
    original = np.argsort(order)
    neighbors, lengths = neighbors[original], lengths[original]
    index.reset()
    if len(lost):
        neighbors[lost], lengths[lost] = neighbors_of(X, k, lost)
    return neighbors, lengths, np.mean(lengths[order[judged]] <= judged_radii, axis=1)


def _canonical_copies(X: FloatArray, most: int) -> tuple[IntArray, BoolArray]:
    """The canonical order, and which rows in it are among the first `most` of their value."""
    # Further copies are nobody's neighbours, and a search that enters a crowd of them stays there.
    by_value, starts = sort_rows(X)
    places = np.arange(len(X))
    copy = places - np.maximum.accumulate(places * starts)
    return shuffled(by_value), copy[shuffled(places)] < most


def _single_precision(X: FloatArray, order: IntArray) -> NDArray[np.float32]:
    """`X[order]`, at an origin and a scale that neither its units nor a few far values decide."""
    sample = X[order[:_SAMPLE]]
    centre = np.median(sample, axis=0)
    reach = np.abs(sample - centre).max(axis=1)
    scale = np.median(reach[reach > 0]) if reach.any() else 1.0
    points = np.empty(X.shape, dtype=np.float32)
    for start in range(0, len(X), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        points[block] = ((X[order[block]] - centre) / scale).clip(-_FARTHEST, _FARTHEST)
    return points


@contextmanager
def _threads(count: int) -> Iterator[None]:
    import faiss

    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
