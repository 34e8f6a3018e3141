"""TriMap, by its authors' package."""

import functools
from unittest import mock

import numba
import numpy as np
import trimap
from numpy.typing import ArrayLike

from manibench.data import FloatArray
from manibench.errors import Inapplicable
from manibench.numerics.kernels import kernel
from manibench.numerics.library import LibraryEmbedder, require_points
from manibench.numerics.settings import whole

_DIMENSIONS = range(2, 101)
_FEWEST_POINTS = 6


class TriMap(LibraryEmbedder):
    """TriMap (Amid and Warmuth, 2019): `trimap.TRIMAP` at its defaults. It places no new points.

    Args:
        n_inliers: How many nearest neighbours each point's triplets use.
        random_state: Seeds the global generators of NumPy and numba, from which the package draws.

    Example:
        >>> TriMap().n_inliers
        12
    """

    _single_precision = True

    def __init__(
        self, n_components: int = 2, n_inliers: int = 12, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.n_inliers = n_inliers
        self.random_state = random_state

    def warm_up(self) -> None:
        """Compile the package's kernels."""
        _compile()

    def _check_size(self, n_samples: int) -> None:
        if self.n_components not in _DIMENSIONS:
            raise Inapplicable(
                f"The trimap package gives from {_DIMENSIONS[0]} to {_DIMENSIONS[-1]} dimensions, "
                f"not dim={self.n_components}."
            )
        fewest = max(whole("n_inliers", self.n_inliers) + 2, _FEWEST_POINTS)
        require_points(n_samples, fewest, f"n_inliers={self.n_inliers}")

    def _embed(self, X: FloatArray) -> ArrayLike:
        if self.random_state is not None:
            np.random.seed(self.random_state)  # noqa: NPY002
            _seed_threads(self.random_state, numba.get_num_threads())
        model = trimap.TRIMAP(n_dims=self.n_components, n_inliers=self.n_inliers)
        with mock.patch.object(trimap.trimap_, "AnnoyIndex", _SerialIndex):
            return np.asarray(model.fit_transform(X))


class _SerialIndex(trimap.trimap_.AnnoyIndex):  # type: ignore[misc]
    """By default Annoy builds on every core, and its trees then depend on the threads' timing."""

    def build(self, n_trees: int) -> None:
        super().build(n_trees, n_jobs=1)


@kernel(parallel=True)
def _seed_threads(seed: int, threads: int) -> None:
    """Each of numba's threads has a generator of its own, which only compiled code can seed."""
    for thread in numba.prange(threads):
        np.random.seed(seed * threads + np.int64(thread))  # noqa: NPY002


@functools.cache
def _compile() -> None:
    TriMap().fit(np.random.default_rng(0).standard_normal((30, 3)))
