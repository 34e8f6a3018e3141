"""LLE with several weight vectors per point."""

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.numerics.embedder import Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import (
    alignment_matrix,
    barycentric_weights,
    gram,
    offsets,
    per_point,
)
from manibench.numerics.settings import positive, tangent_neighbors
from manibench.numerics.spectral import bottom_eigenvectors
from manibench_lle.standard import LLE

_ROUNDING = 1e-12


class ModifiedLLE(LLE):
    """Modified locally linear embedding (Zhang and Wang, 2006)."""

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        return dim + 1, tangent_neighbors(dim)

    def _embed(self, graph: Graph) -> Piece:
        reg = positive("reg", self.reg)
        spectra = per_point(graph, lambda rows: np.linalg.eigvalsh(gram(offsets(graph, rows))))
        counts = _weight_counts(spectra, self.n_components)

        def forms(rows: IntArray) -> FloatArray:
            weights = _weight_vectors(gram(offsets(graph, rows)), counts[rows], reg)
            return gram(np.concatenate([-weights.sum(axis=1, keepdims=True), weights], axis=1))

        embedding = bottom_eigenvectors(alignment_matrix(graph, forms), self.n_components)
        return Piece(graph, embedding, regularization=reg)


def _weight_counts(spectra: FloatArray, dim: int) -> IntArray:
    """How many of each point's rising eigenvalues are as small as the typical point's noise."""
    below = spectra.cumsum(axis=1)[:, :-dim]
    ratios = below / (spectra.sum(axis=1, keepdims=True) - below)
    small = ratios <= np.median(ratios[:, -1]) + _ROUNDING
    return np.asarray(np.maximum(small.sum(axis=1), 1))


def _weight_vectors(products: FloatArray, counts: IntArray, reg: float) -> FloatArray:
    """Shape (rows, k, k): `counts` columns that sum to 1 and nearly rebuild the point, then 0s."""
    used = np.arange(products.shape[1]) < counts[:, None]
    null = np.linalg.eigh(products)[1] * used[:, None]
    sums = null.sum(axis=1)
    alpha = np.linalg.norm(sums, axis=1, keepdims=True) / np.sqrt(counts[:, None])
    # A Householder reflection gives every column the same sum, alpha.
    mirror = alpha * used - sums
    length = np.linalg.norm(mirror, axis=1, keepdims=True)
    mirror /= np.where(length > _ROUNDING, length, np.inf)
    null -= 2 * (null @ mirror[..., None]) * mirror[:, None]
    best = barycentric_weights(products, np.ones(used.shape), reg)
    return np.asarray(null + ((1 - alpha) * best)[..., None] * used[:, None])
