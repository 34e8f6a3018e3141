"""t-distributed stochastic neighbour embedding."""

import numpy as np
from sklearn import manifold
from sklearn.decomposition import PCA

from manibench.data import IntArray
from manibench.errors import Inapplicable
from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.settings import positive
from manibench_tsne.exact import affinities, descend

_EXACT_POINTS = 5000
_TREE_DIMENSIONS = 3
_START_SPREAD = 1e-4


class TSNE(GraphEmbedder):
    """t-SNE (van der Maaten and Hinton, 2008), started from PCA.

    Args:
        perplexity: The effective number of neighbours. At most a third of the points are used.
    """

    def __init__(
        self, n_components: int = 2, perplexity: float = 30.0, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.random_state = random_state

    def _links(self, n_samples: int) -> int:
        if n_samples > _EXACT_POINTS and self.n_components > _TREE_DIMENSIONS:
            raise Inapplicable(
                f"tsne takes quadratic time above dim={_TREE_DIMENSIONS}, so dim="
                f"{self.n_components} allows {_EXACT_POINTS} points, not {n_samples}. "
                "Lower dim, or use a sample."
            )
        return min(n_samples - 1, int(3 * positive("perplexity", self.perplexity)) + 1)

    def _split(self, graph: Graph) -> list[IntArray]:
        # Repulsion keeps components apart, and open.
        return [np.arange(len(graph.points))]

    def _embed(self, graph: Graph) -> Piece:
        n = len(graph.points)
        perplexity = min(self.perplexity, max((n - 1) / 3, 1))
        points = (graph.points - graph.points.mean(axis=0)) / graph.distances.mean()
        start = PCA(self.n_components, random_state=self.random_state).fit_transform(points)
        # An axis on which all points start level would stay empty.
        noise = np.random.default_rng(self.random_state).standard_normal(start.shape)
        start = _START_SPREAD * (start / start[:, 0].std() + 0.01 * noise)
        if n <= _EXACT_POINTS:
            return Piece(graph, descend(affinities(graph, perplexity), start))
        tree = manifold.TSNE(self.n_components, perplexity=perplexity, init=start)
        return Piece(graph, tree.fit_transform(points).astype(np.float64))
