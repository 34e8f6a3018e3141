"""LTSA that forgives the error which curvature explains."""

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.numerics.adaptive import tangent_basis
from manibench.numerics.embedder import Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import (
    alignment_matrix,
    batches,
    gram,
    off_tangent,
    offsets,
    patches,
    per_point,
    tangents,
)
from manibench.numerics.settings import positive
from manibench.numerics.spectral import bottom_eigenvectors
from manibench_ltsa.standard import AdaptiveLTSA

_FLAT = 1e-6


class WeightedLTSA(AdaptiveLTSA):
    """wLTSA (Zhang, Wang and Zha, 2012): adaptive LTSA with residuals divided by δ + κ‖t‖².

    Args:
        delta: δ, as a share of the mean of κ‖t‖².
    """

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | str = "auto",
        neighbor_scale: float = 1.0,
        flatness: float | str = "auto",
        delta: float = 1.0,
        *,
        neighbor_search: str = "auto",
    ) -> None:
        super().__init__(
            n_components, n_neighbors, neighbor_scale, flatness, neighbor_search=neighbor_search
        )
        self.delta = delta

    def memory_needed(self, n_samples: int, n_features: int) -> int:
        bases = 2 * 8 * n_samples * self.n_components * n_features
        return super().memory_needed(n_samples, n_features) + bases

    def _embed(self, graph: Graph) -> Piece:
        dim = self.n_components
        bases = per_point(graph, lambda rows: tangent_basis(patches(graph, rows)[0], dim))
        kappa = curvatures(graph, bases)
        squares = per_point(
            graph, lambda rows: np.square(patches(graph, rows)[0] @ bases[rows].mT).sum(axis=2)
        )
        bias = kappa[:, None] * squares
        typical = bias.sum() / np.count_nonzero(squares) + _FLAT * graph.distances.mean()
        weights = 1 / (positive("delta", self.delta) + bias / typical)

        def forms(rows: IntArray) -> FloatArray:
            centred, mask = patches(graph, rows)
            return gram(off_tangent(tangents(centred, dim)[0], mask) * weights[rows, None])

        return Piece(graph, bottom_eigenvectors(alignment_matrix(graph, forms), dim))


def curvatures(graph: Graph, bases: FloatArray) -> FloatArray:
    """How fast each point's tangent plane turns, per unit of distance along it."""
    n, k = graph.neighbors.shape
    kappa = np.empty(n)
    for rows in batches(np.arange(n), k * bases[0].size):
        overlaps = bases[graph.neighbors[rows]] @ bases[rows, None].mT
        angles = np.arccos(np.sqrt(np.linalg.eigvalsh(gram(overlaps))[..., 0].clip(0, 1)))
        steps = np.linalg.norm(offsets(graph, rows) @ bases[rows].mT, axis=2)
        used = (graph.weights[rows] > 0) & (steps > _FLAT * graph.distances[rows])
        rates = np.divide(angles, steps, out=np.zeros_like(steps), where=used)
        kappa[rows] = rates.sum(axis=1) / np.maximum(used.sum(axis=1), 1)
    return kappa
