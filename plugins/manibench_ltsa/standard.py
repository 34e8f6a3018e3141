"""Local tangent space alignment, on fixed or adaptive neighbourhoods."""

from manibench.data import FloatArray, IntArray
from manibench.numerics.adaptive import adapt
from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import alignment_matrix, off_tangent, patches, tangents
from manibench.numerics.settings import tangent_neighbors
from manibench.numerics.spectral import bottom_eigenvectors


class LTSA(GraphEmbedder):
    """Local tangent space alignment (Zhang and Zha, 2004). `n_neighbors` counts the point itself.

    Example:
        >>> from sklearn.datasets import make_s_curve
        >>> X, _ = make_s_curve(200, random_state=0)
        >>> LTSA(n_components=2, n_neighbors=12).fit_transform(X).shape
        (200, 2)
    """

    _counts_itself = True

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        # Any dim + 1 points are exactly flat, and so constrain nothing.
        return dim + 2, tangent_neighbors(dim)

    def _embed(self, graph: Graph) -> Piece:
        def forms(rows: IntArray) -> FloatArray:
            centred, mask = patches(graph, rows)
            return off_tangent(tangents(centred, self.n_components)[0], mask)

        return Piece(graph, bottom_eigenvectors(alignment_matrix(graph, forms), self.n_components))


class AdaptiveLTSA(LTSA):
    """LTSA on neighbourhoods that contract and expand (Zhang, Wang and Zha, 2012).

    Args:
        n_neighbors: The largest neighbourhood.
        flatness: η, the spread that is allowed off a tangent plane, as a share of that in it.
    """

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | str = "auto",
        neighbor_scale: float = 1.0,
        flatness: float | str = "auto",
        *,
        neighbor_search: str = "auto",
    ) -> None:
        super().__init__(n_components, n_neighbors, neighbor_scale, neighbor_search=neighbor_search)
        self.flatness = flatness

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        fewest, default = super()._neighbor_range(dim)
        return fewest, default + 4

    def _weigh(self, graph: Graph) -> Graph:
        return adapt(graph, self.n_components, self.flatness)
