"""Normalised spectral clustering of a graph that may have several components."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

from manibench.data import IntArray
from manibench.errors import Inapplicable
from manibench.numerics.spectral import laplacian_eigenvectors

_RESTARTS = 20


def spectral_clusters(affinity: csr_array, count: int, seed: int | None) -> IntArray:
    """k-means on the rows, at unit length, of the Laplacian's `count` lowest eigenvectors."""
    n = affinity.shape[0]
    if count > n:
        raise Inapplicable(f"n_clusters={count} is more than the {n} distinct points.")
    parts, labels = connected_components(affinity, directed=False)
    if parts >= count:
        # Every grouping of components cuts nothing, so keep the largest ones apart.
        by_size = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
        return np.asarray(np.minimum(by_size, count - 1)[labels])
    # Lanczos can miss copies of a repeated eigenvalue, so each component is solved alone.
    columns, closeness = [], []
    for part in range(parts):
        inside = np.flatnonzero(labels == part)
        block = affinity[inside][:, inside]
        vectors, roots = laplacian_eigenvectors(block, min(count - parts, len(inside) - 1))
        vectors = np.column_stack([roots / np.linalg.norm(roots), vectors])
        scaled = vectors / roots[:, None]
        closeness.append((scaled * (block @ scaled)).sum(axis=0))
        columns.append(np.zeros((n, vectors.shape[1])))
        columns[-1][inside] = vectors
    rows = np.hstack(columns)[:, np.argsort(-np.concatenate(closeness))[:count]]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    kmeans = KMeans(count, n_init=_RESTARTS, random_state=seed)
    return np.asarray(kmeans.fit_predict(rows), dtype=np.intp)
