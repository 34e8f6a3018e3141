"""The control for Atlas: the same number of charts, from k-means and without overlaps."""

import numpy as np
from sklearn.cluster import KMeans

from manibench.data import FloatArray
from manibench.errors import Inapplicable
from manibench.numerics.graph import distinct_rows, group_by_label
from manibench.numerics.settings import whole
from manibench_atlas.charts import fit_chart, residuals
from manibench_atlas.defaults import choose
from manibench_atlas.estimator import Atlas
from manibench_atlas.fitting import FittedAtlas

_RESTARTS = 3


class LocalPCA(Atlas):
    """k-means, then PCA in each cluster. It classifies and unwraps as `Atlas` does.

    Args:
        n_charts: The number of clusters. "auto" fits an atlas and takes its number of charts, so
            that the two differ only in how they divide the points.
        cost_factor: That atlas's `cost_factor`.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        n_charts: int | str = "auto",
        cost_factor: float = 1.0,
        unwrap: str | None = "auto",
        neighbor_search: str = "auto",
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
    ) -> None:
        super().__init__(
            n_components,
            cost_factor=cost_factor,
            unwrap=unwrap,
            neighbor_search=neighbor_search,
            random_state=random_state,
        )
        self.n_charts = n_charts

    def _fit_charts(self, X: FloatArray) -> FittedAtlas:
        if self.n_charts == "auto":
            count = len(super()._fit_charts(X).charts)
        else:
            count, self.n_neighbors_ = whole("n_charts", self.n_charts), choose(X).n_neighbors
        distinct, inverse = distinct_rows(X)
        if count > len(distinct) and self.n_charts != "auto":
            raise Inapplicable(
                f"n_charts={count} is more than the {len(distinct)} distinct points. Lower it."
            )
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        k_means = KMeans(min(count, len(distinct)), n_init=_RESTARTS, random_state=seed)
        clusters = k_means.fit_predict(distinct, sample_weight=np.bincount(inverse))
        labels = np.unique(clusters, return_inverse=True)[1][inverse]
        members = group_by_label(labels)
        charts = [fit_chart(X[rows], self.n_components) for rows in members]
        error = sum(residuals(c, X[rows]).sum() for c, rows in zip(charts, members, strict=True))
        return FittedAtlas(charts, labels, members, float(error), [float(error)])
