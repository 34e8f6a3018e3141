"""What figures, the explorer and exports need to know of a data set. This runs in the worker."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import FloatArray, IntArray
from manibench.sandbox.child import kept, stage
from manibench.sandbox.limits import Limits
from manibench.store import Arrays

_EXPLORED_POINTS = 20_000
_NEIGHBORS = 10
_BLOCK_ELEMENTS = 2**22


def preview(label_names: list[str], thumbnails: bool, limits: Limits) -> Arrays:
    """The kept data's preview, as `Store` describes it."""
    [data] = kept.values()
    with stage("preview", limits):
        n = len(data.X)
        sample = np.sort(np.random.default_rng(0).permutation(n)[:_EXPLORED_POINTS])
        arrays: Arrays = {
            "points": _compact(_leading_axes(data.X, sample)),
            "rows": data.rows,
            "sample": sample,
            "sample_neighbors": _neighbors(data.X[sample]).astype(np.int16),
            **{f"column:{name}": values for name, values in data.columns.items()},
        }
        if data.ids is not None:
            arrays["ids"] = data.ids
        if data.labels is not None:
            arrays |= {"labels": data.labels, "label_names": np.array(label_names)}
        if data.truth is not None:
            arrays["truth"] = _compact(data.truth)
        if thumbnails and data.image_shape:
            arrays["images"] = _grey(data.X).reshape(-1, *data.image_shape)
        if data.sequence:
            arrays["sequence"] = np.array(True)
    return arrays


def _grey(X: FloatArray) -> NDArray[np.uint8]:
    low, factor = X.min(), 255 / np.ptp(X)
    blocks = np.array_split(X, 1 + X.size // _BLOCK_ELEMENTS)
    return np.concatenate([((block - low) * factor).round().astype(np.uint8) for block in blocks])


def _leading_axes(X: FloatArray, sample: IntArray) -> FloatArray:
    if X.shape[1] <= 3:
        return X
    from sklearn.decomposition import PCA

    pca = PCA(3, copy=False, svd_solver="randomized", random_state=0)
    return np.asarray(pca.fit(X[sample]).transform(X))


def _neighbors(X: FloatArray) -> IntArray:
    from sklearn.neighbors import NearestNeighbors

    from manibench.numerics.search import NeighborSearch

    if NeighborSearch().approximates(*X.shape):
        return NeighborSearch("approximate")(X, _NEIGHBORS)[0]
    search = NearestNeighbors(n_neighbors=min(_NEIGHBORS, len(X) - 1)).fit(X - X.mean(axis=0))
    return np.asarray(search.kneighbors(return_distance=False))


def _compact(points: FloatArray) -> NDArray[Any]:
    """In float32, where that keeps their shape."""
    with np.errstate(over="ignore", invalid="ignore"):
        narrow = points.astype(np.float32)
        close = np.abs(narrow - points).max() <= 1e-4 * np.ptp(points, axis=0).max()
    return narrow if close else points
