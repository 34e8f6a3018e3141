"""Two models that keep every dimension. A manifold is worth learning only if it beats them."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.precision import check_double_precision
from manibench.numerics.reconstruction import Reconstructor, checked_incomplete, checked_view, fill
from manibench.numerics.widening import ClusterModel


class Gaussian(Reconstructor, BaseEstimator):  # type: ignore[misc]
    """One Gaussian with full covariance. Widening adds only a ridge to it.

    Example:
        >>> import numpy as np
        >>> from manibench_reconstruction.references import Gaussian
        >>> Gaussian().fit([[0, 0], [1, 2], [2, 4]]).impute([[3, np.nan]]).round(3)
        array([[3., 6.]])
    """

    widening_note = ""

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        points = validate_data(self, X, dtype=np.float64, copy=True, ensure_min_samples=2)
        check_double_precision(points)
        self._model = ClusterModel(points, [np.arange(len(points))], dim=None)
        return self

    def _cluster_model(self) -> ClusterModel:
        return self._model


class NearestPoint(BaseEstimator):  # type: ignore[misc]
    """The training point that looks most like the observation, moved to fit it exactly.

    Example:
        >>> import numpy as np
        >>> from manibench_reconstruction.references import NearestPoint
        >>> NearestPoint().fit([[0, 0], [1, 2], [2, 4]]).impute([[3, np.nan]])
        array([[3., 4.]])
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._points: FloatArray = validate_data(self, X, dtype=np.float64, copy=True)
        check_double_precision(self._points)
        return self

    def reconstruct(self, Y: ArrayLike, A: ArrayLike, noise: float = 0.0) -> FloatArray:
        """Shape (m, D). The move is the shortest that explains `Y`, whatever the `noise`."""
        Y, A, _ = checked_view(self, Y, A, noise)
        nearest = self._nearest(self._points @ A.T, Y)
        return np.asarray(nearest + (Y - nearest @ A.T) @ np.linalg.pinv(A).T)

    def impute(self, X: ArrayLike) -> FloatArray:
        """A copy of `X` with its NaNs filled. A row with no values gets the mean."""
        return fill(checked_incomplete(self, X), self._complete)

    def _complete(self, values: FloatArray, columns: IntArray) -> FloatArray:
        if not len(columns):
            return np.tile(self._points.mean(axis=0), (len(values), 1))
        return self._nearest(self._points[:, columns], values)

    def _nearest(self, views: FloatArray, observed: FloatArray) -> FloatArray:
        return self._points[nearest_neighbors(views, 1, observed)[0][:, 0]]
