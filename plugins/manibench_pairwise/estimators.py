"""Methods that hold a value for every pair of points, by scikit-learn."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import decomposition, manifold
from sklearn.metrics import euclidean_distances

from manibench.data import FloatArray
from manibench.numerics.library import LibraryEmbedder, limit_points
from manibench.numerics.settings import positive

_KERNEL_POINTS = 10_000
_MDS_POINTS = 5000
_MDS_ITERATIONS = 300


class KernelPCA(LibraryEmbedder):
    """Kernel PCA (Schölkopf, Smola and Müller, 1998), with the kernel exp(-γ‖x - y‖²).

    Args:
        gamma_scale: γ times the data's total variance, so that units do not matter.

    Example:
        >>> import numpy as np
        >>> KernelPCA().fit_transform(np.random.default_rng(0).normal(size=(50, 3))).shape
        (50, 2)
    """

    def __init__(
        self, n_components: int = 2, gamma_scale: float = 1.0, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.gamma_scale = gamma_scale
        self.random_state = random_state

    def transform(self, X: ArrayLike) -> FloatArray:
        """Project new points onto the kernel's components."""
        points = self._new_points(X)
        return np.asarray(self._model.transform(points))

    def memory_needed(self, n_samples: int, n_features: int) -> int:
        """A lower bound, in bytes: working copies of the data, and the kernel."""
        return super().memory_needed(n_samples, n_features) + 8 * n_samples**2

    def _check_size(self, n_samples: int) -> None:
        limit_points(n_samples, _KERNEL_POINTS, "kernel_pca")

    def _embed(self, X: FloatArray) -> ArrayLike:
        gamma = positive("gamma_scale", self.gamma_scale) / X.var(axis=0).sum()
        self._model = decomposition.KernelPCA(
            self.n_components, kernel="rbf", gamma=gamma, random_state=self.random_state
        )
        return np.asarray(self._model.fit_transform(X))


class MDS(LibraryEmbedder):
    """Metric MDS by SMACOF (de Leeuw, 1977), from classical scaling. It places no new points.

    Example:
        >>> from scipy.spatial.distance import pdist
        >>> pdist(MDS().fit_transform([[0, 0, 1], [3, 0, 1], [0, 4, 1]])).round(6)
        array([3., 4., 5.])
    """

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def memory_needed(self, n_samples: int, n_features: int) -> int:
        """A lower bound, in bytes: working copies of the data, and four square matrices."""
        return super().memory_needed(n_samples, n_features) + 4 * 8 * n_samples**2

    def _check_size(self, n_samples: int) -> None:
        limit_points(n_samples, _MDS_POINTS, "mds")

    def _embed(self, X: FloatArray) -> ArrayLike:
        # Classical scaling of Euclidean distances is PCA.
        start = decomposition.PCA(self.n_components, svd_solver="full").fit_transform(X)
        embedding, _, used = manifold.smacof(
            euclidean_distances(X - X.mean(axis=0)),
            n_components=self.n_components,
            init=start,
            n_init=1,
            max_iter=_MDS_ITERATIONS,
            return_n_iter=True,
        )
        self._note_iterations(used, _MDS_ITERATIONS)
        return np.asarray(embedding)
