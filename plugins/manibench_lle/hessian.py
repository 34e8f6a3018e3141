"""Hessian eigenmaps."""

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.errors import Inapplicable
from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import alignment_matrix, gram, off_tangent, patches, tangents
from manibench.numerics.spectral import bottom_eigenvectors

_LARGEST_DEFAULT = 300
_HIGHER_ORDERS = 1e-3
_RIDGE = 1e-10


class HessianLLE(GraphEmbedder):
    """Hessian eigenmaps (Donoho and Grimes, 2003). `n_neighbors` counts the point itself."""

    _counts_itself = True

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        fewest = 1 + dim * (dim + 3) // 2
        if self.n_neighbors == "auto" and fewest > _LARGEST_DEFAULT:
            raise Inapplicable(
                f"dim={dim} needs n_neighbors of at least {fewest}, which is hardly local and "
                f"very slow. Lower dim, or insist with method.n_neighbors={fewest}."
            )
        return fewest, fewest + dim + 4

    def _embed(self, graph: Graph) -> Piece:
        def forms(rows: IntArray) -> FloatArray:
            return hessian_forms(*patches(graph, rows), self.n_components)

        return Piece(graph, bottom_eigenvectors(alignment_matrix(graph, forms), self.n_components))


def hessian_forms(centred: FloatArray, mask: FloatArray, dim: int) -> FloatArray:
    """The quadratic forms that measure how much values on each patch bend."""
    left, _ = tangents(centred, dim)
    first, second = np.triu_indices(dim)
    not_affine = off_tangent(left, mask)
    quadratic = not_affine @ (left[..., first] * left[..., second])
    # The ridge drops products that a degenerate patch makes dependent; QR would invent them.
    factor = np.linalg.cholesky(gram(quadratic.mT) + _RIDGE * np.eye(len(first)))
    hessian = gram(np.linalg.solve(factor, quadratic.mT).mT)
    # Points that share one neighbourhood, as on any curve, have too few constraints otherwise.
    return np.asarray(hessian + _HIGHER_ORDERS * not_affine)
