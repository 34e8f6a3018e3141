"""Methods that need no neighbour graph."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import decomposition
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from manibench.data import FloatArray
from manibench.numerics.settings import check_dimension


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """scikit-learn's PCA with an exact solver. Its default one is randomised on image data.

    Example:
        >>> PCA(1).fit_transform([[0, 0], [3, 4]]).ravel()
        array([-2.5,  2.5])
    """

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        points = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        n, features = points.shape
        check_dimension(self.n_components, n if np.ptp(points, axis=0).any() else 1, features)
        # The covariance solver multiplies before it centres, and so loses data far from 0.
        self.mean_ = points.mean(axis=0)
        solver = "covariance_eigh" if features <= n else "full"
        self._model = decomposition.PCA(self.n_components, svd_solver=solver)
        self._model.fit(points - self.mean_)
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        return np.asarray(self._model.transform(points - self.mean_))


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
