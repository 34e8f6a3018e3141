"""t-distributed stochastic neighbour embedding, by openTSNE."""

import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import openTSNE
from numpy.typing import ArrayLike

from manibench.data import FloatArray
from manibench.numerics.library import LibraryEmbedder, limit_points, require_points
from manibench.numerics.settings import positive
from manibench.numerics.threads import thread_limit
from manibench_tsne.exact import exact_gradient

_GRID_DIMENSIONS = 2
_TREE_DIMENSIONS = 3
_EXACT_POINTS = 5000
_FEWEST_POINTS = 4


class TSNE(LibraryEmbedder):
    """t-SNE (van der Maaten and Hinton, 2008): openTSNE at its defaults.

    Above three dimensions, which openTSNE's own gradients do not support, it gets an exact one.

    Args:
        perplexity: The effective number of neighbours. At most a third of the points are used.

    Example:
        >>> import numpy as np
        >>> TSNE(4).fit(np.random.default_rng(0).normal(size=(20, 5))).diagnostics_["gradient"]
        "manibench's exact one, as openTSNE's stop at dim=3"
    """

    _single_precision = True

    def __init__(
        self, n_components: int = 2, perplexity: float = 30.0, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.random_state = random_state

    def transform(self, X: ArrayLike) -> FloatArray:
        """Optimise the places of new points among the training points, which stay fixed."""
        points = self._new_points(X)
        placed = np.asarray(self._model.transform(points))
        # openTSNE first centres its own copy of the training points.
        return np.asarray(placed + (self.embedding_[0] - np.asarray(self._model)[0]))

    def memory_needed(self, n_samples: int, n_features: int) -> int:
        """A lower bound, in bytes: working copies of the data, and the affinities."""
        links = min(n_samples, int(3 * positive("perplexity", self.perplexity)))
        return super().memory_needed(n_samples, n_features) + 24 * n_samples * links

    def warm_up(self) -> None:
        """Import what openTSNE imports during its first fit."""
        _first_fit()

    def _check_size(self, n_samples: int) -> None:
        require_points(n_samples, _FEWEST_POINTS, "any perplexity")
        if self.n_components > _TREE_DIMENSIONS:
            limit_points(n_samples, _EXACT_POINTS, f"Above dim={_TREE_DIMENSIONS}, tsne")

    def _embed(self, X: FloatArray) -> ArrayLike:
        exact = self.n_components > _TREE_DIMENSIONS
        # On large data "auto" interpolates on a grid, whatever the dimension.
        approximation = "auto" if self.n_components <= _GRID_DIMENSIONS else "bh"
        if exact:
            self.diagnostics_["gradient"] = (
                f"manibench's exact one, as openTSNE's stop at dim={_TREE_DIMENSIONS}"
            )
        model = openTSNE.TSNE(
            self.n_components,
            perplexity=positive("perplexity", self.perplexity),
            negative_gradient_method=exact_gradient if exact else approximation,
            n_jobs=thread_limit(),
            random_state=self.random_state,
        )
        with _without_pynndescent():
            self._model = model.fit(X)
        return np.asarray(self._model)


@contextmanager
def _without_pynndescent() -> Iterator[None]:
    """openTSNE imports it, which compiles at length, but uses it for no dense Euclidean data."""
    modules: dict[str, Any] = sys.modules
    # None makes its import fail.
    loaded = modules.setdefault("pynndescent", None)
    try:
        yield
    finally:
        if loaded is None:
            del modules["pynndescent"]


@functools.cache
def _first_fit() -> None:
    TSNE(perplexity=2.0).fit(np.random.default_rng(0).standard_normal((10, 3)))
