"""Uniform manifold approximation and projection, by umap-learn."""

import functools
import warnings

import numpy as np
import umap

from manibench.data import IntArray
from manibench.numerics.embedder import GraphEmbedder, Piece
from manibench.numerics.graph import Graph
from manibench.numerics.local import members

_NOTICES = r"precomputed_knn\[2\]|n_neighbors is larger|compatibility_layout was not set"


class UMAP(GraphEmbedder):
    """UMAP (McInnes, Healy and Melville, 2018). `n_neighbors` counts the point itself.

    Args:
        min_dist: How closely points may pack, from 0 to 1.
    """

    _counts_itself = True

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | str = "auto",
        neighbor_scale: float = 1.0,
        min_dist: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(n_components, n_neighbors, neighbor_scale)
        self.min_dist = min_dist
        self.random_state = random_state

    def warm_up(self) -> None:
        """Compile umap-learn's kernels."""
        _compile()

    def _neighbor_range(self, dim: int) -> tuple[int, int]:
        return 2, 15 + dim // 4

    def _split(self, graph: Graph) -> list[IntArray]:
        # umap-learn lays out components itself.
        return [np.arange(len(graph.points))]

    def _embed(self, graph: Graph) -> Piece:
        n, k = graph.neighbors.shape
        # Our exact graph has the ties of every other method's, and spares compiling a search.
        distances = np.column_stack([np.zeros(n), graph.distances / graph.distances.mean()])
        model = umap.UMAP(
            n_components=self.n_components,
            n_neighbors=k + 1,
            min_dist=self.min_dist,
            init="spectral" if n > self.n_components + 2 else "random",
            precomputed_knn=(members(graph, np.arange(n)), distances.astype(np.float32)),
            random_state=self.random_state,
            n_jobs=1,
        )
        points = (graph.points - graph.points.mean(axis=0)) / graph.distances.mean()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _NOTICES)
            return Piece(graph, model.fit_transform(points).astype(np.float64))


@functools.cache
def _compile() -> None:
    UMAP().fit(np.random.default_rng(0).standard_normal((40, 3)))
