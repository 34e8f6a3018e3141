"""Methods that need no neighbour graph."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from manibench.data import FloatArray
from manibench.errors import InputError
from manibench.numerics.precision import check_double_precision
from manibench.numerics.principal import principal_components
from manibench.numerics.reconstruction import Reconstructor
from manibench.numerics.settings import check_dimension
from manibench.numerics.widening import ClusterModel

_ROUNDING = 1e-9


class PCA(Reconstructor, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Exact PCA. It reconstructs as probabilistic PCA does: by one Gaussian.

    For that it keeps its training points, and like scikit-learn's neighbour searches it does not
    copy them.

    Example:
        >>> from manibench_basic.estimators import PCA
        >>> PCA(1).fit_transform([[0, 0], [3, 4]]).ravel()
        array([-2.5,  2.5])
    """

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        check_double_precision(points)
        n, features = points.shape
        check_dimension(self.n_components, n if np.ptp(points, axis=0).any() else 1, features)
        self._principal = principal_components(points, self.n_components)
        self._model = ClusterModel(points, [np.arange(n)], self.n_components)
        self.mean_ = self._principal.mean
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return self._principal.project(validate_data(self, X, dtype=np.float64, reset=False))

    def _cluster_model(self) -> ClusterModel:
        points = self._model.points
        drift = np.abs(points.mean(axis=0) - self.mean_).max()
        if not drift <= _ROUNDING * (np.abs(self.mean_).max() + np.sqrt(self._principal.total)):
            raise InputError("The training points have been changed since the fit. Fit again.")
        return self._model


class Identity(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps every feature, whatever `n_components` is."""

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return np.array(validate_data(self, X, dtype=np.float64, reset=False))


class Chance(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each row fresh Gaussian noise."""

    def __init__(self, n_components: int = 2, random_state: int | None = 0) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        validate_data(self, X)
        # A toy data set may be drawn from the very same seed, so take a stream apart from it.
        (self.generator_,) = np.random.default_rng(self.random_state).spawn(1)
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        rows = len(validate_data(self, X, reset=False))
        return self.generator_.standard_normal((rows, self.n_components))
