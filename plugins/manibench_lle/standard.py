"""Locally linear embedding, on fixed or adaptive neighbourhoods."""

from scipy.sparse import eye_array

from manibench.data import FloatArray, IntArray
from manibench.numerics.adaptive import adapt
from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import REGULARIZATION, barycentric_weights, gram, offsets, per_point
from manibench.numerics.progress import announce
from manibench.numerics.settings import positive
from manibench.numerics.spectral import bottom_eigenvectors
from manibench_lle.closed_groups import open_closed_groups


class LLE(GraphEmbedder):
    """Locally linear embedding (Roweis and Saul, 2000). The dimension may exceed `n_neighbors`.

    Args:
        reg: The ridge on each local Gram matrix, as a share of its trace.
    """

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | str = "auto",
        neighbor_scale: float = 1.0,
        reg: float = REGULARIZATION,
        *,
        neighbor_search: str = "auto",
    ) -> None:
        super().__init__(n_components, n_neighbors, neighbor_scale, neighbor_search=neighbor_search)
        self.reg = reg

    def _embed(self, graph: Graph) -> Piece:
        reg = positive("reg", self.reg)
        announce("fitting neighbourhoods")
        opened = open_closed_groups(graph)

        def weights(rows: IntArray) -> FloatArray:
            return barycentric_weights(gram(offsets(opened, rows)), opened.weights[rows], reg)

        error = eye_array(len(graph.points)) - opened.matrix(per_point(opened, weights))
        embedding = bottom_eigenvectors((error.T @ error).tocsr(), self.n_components, error)
        return Piece(graph, embedding, regularization=reg)


class AdaptiveLLE(LLE):
    """LLE on neighbourhoods that contract and expand (Zhang, Wang and Zha, 2012).

    Args:
        n_neighbors: The largest neighbourhood.
        flatness: η, the spread that is allowed off a tangent plane, as a share of that in it.
    """

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | str = "auto",
        neighbor_scale: float = 1.0,
        reg: float = REGULARIZATION,
        flatness: float | str = "auto",
        *,
        neighbor_search: str = "auto",
    ) -> None:
        super().__init__(
            n_components, n_neighbors, neighbor_scale, reg, neighbor_search=neighbor_search
        )
        self.flatness = flatness

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        return dim + 1, dim + 12

    def _weigh(self, graph: Graph) -> Graph:
        return adapt(graph, self.n_components, self.flatness)
