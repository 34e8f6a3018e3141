"""Several atlases of the same points, which vote on distances. It is not in the paper."""

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench.numerics.search import NeighborSearch
from manibench.numerics.settings import fraction, whole
from manibench_atlas.estimator import Atlas
from manibench_atlas.fitting import FittedAtlas, fit_atlas
from manibench_atlas.graph import neighbor_graph
from manibench_atlas.ranking import denoise, rank_by_distance

_SHRINK_NEIGHBORS = 8


class AtlasEnsemble(Atlas):
    """Rank neighbours by their mean squared distance after denoising by each of several atlases.

    One atlas misjudges the distances across its chart borders, and each draws other borders. All
    but the ranking, `n_charts_` included, comes from the atlas with the most charts.

    Args:
        n_atlases: How many atlases. They differ only in their random proposals.
        shrinkage: How far, from 0 to 1, each denoised point then moves towards the mean of its
            denoised neighbours. It removes noise within the charts, which projection cannot.
    """

    neighbors_note_ = "Its neighbours come from several atlases, which span more than d dimensions."

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_atlases: int = 8,
        shrinkage: float = 0.4,
        n_neighbors: int | str = "auto",
        chart_cost: float | str = "auto",
        cost_factor: float = 1.0,
        unwrap: str | None = "auto",
        neighbor_search: str = "auto",
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
    ) -> None:
        super().__init__(
            n_components,
            n_neighbors=n_neighbors,
            chart_cost=chart_cost,
            cost_factor=cost_factor,
            unwrap=unwrap,
            neighbor_search=neighbor_search,
            random_state=random_state,
        )
        self.n_atlases = n_atlases
        self.shrinkage = shrinkage

    def _rank(self, k: int) -> IntArray:
        # Squared distances add up over the columns, so these are the atlases' summed.
        views = np.hstack([denoise(self._points, a.charts, a.labels) for a in self._atlases])
        if self.shrinkage:
            views = _shrink(views, self.shrinkage, self._search)
        return rank_by_distance(views, k, self._search)

    def memory_needed(self, n_samples: int, n_features: int) -> int:
        """A lower bound, in bytes: working copies of the data as each atlas sees it."""
        return super().memory_needed(n_samples, n_features * whole("n_atlases", self.n_atlases))

    def _fit_charts(self, X: FloatArray) -> FittedAtlas:
        count = whole("n_atlases", self.n_atlases)
        fraction("shrinkage", self.shrinkage)
        self._atlases: list[FittedAtlas] = [super()._fit_charts(X)]
        graph = neighbor_graph(X, self.n_neighbors_, self.graph, self._search)
        for seed in np.random.default_rng(self.random_state).integers(2**63, size=count - 1):
            rng = np.random.default_rng(seed)
            self._atlases.append(fit_atlas(X, graph, self.n_components, self.chart_cost_, 0.0, rng))
        return max(self._atlases, key=lambda atlas: len(atlas.charts))


def _shrink(points: FloatArray, amount: float, search: NeighborSearch) -> FloatArray:
    n = len(points)
    k = min(_SHRINK_NEIGHBORS, max(1, n // 10))
    nearest = rank_by_distance(points, k, search)
    links = csr_array((np.ones(n * k), nearest.ravel(), np.arange(n + 1) * k), shape=(n, n))
    links += links.T
    shrunk = (links / links.sum(axis=1)[:, None] * amount) @ points
    shrunk += (1 - amount) * points
    return np.asarray(shrunk)
