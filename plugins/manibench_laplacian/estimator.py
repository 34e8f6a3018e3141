"""Laplacian eigenmaps."""

from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.spectral import laplacian_eigenvectors


class LaplacianEigenmaps(GraphEmbedder):
    """Laplacian eigenmaps (Belkin and Niyogi, 2003). A link weighs 1 if mutual, and ½ if not."""

    def _links(self, n_samples: int) -> int:
        links = super()._links(n_samples)
        # Links carry no lengths, so a nearly complete graph says nothing of the data.
        return min(links, max(2, n_samples // 3)) if self.n_neighbors == "auto" else links

    def _embed(self, graph: Graph) -> Piece:
        links = graph.matrix(graph.weights)
        vectors, roots = laplacian_eigenvectors((links + links.T) / 2, self.n_components)
        return Piece(graph, vectors / roots[:, None])
