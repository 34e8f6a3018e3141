"""The metrics that share one pass over the distances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench_quality import N_NEIGHBORS
from manibench_quality.distances import Original, comparable, original
from manibench_quality.parameters import neighborhood
from manibench_quality.ranks import ranks_of_neighbors


@dataclass(frozen=True)
class Comparison:
    """What the pass finds, with a row for each query point.

    Attributes:
        in_data: Shape (q, k). The ranks in the data of its neighbours in the embedding.
        in_embedding: Shape (q, k). The ranks in the embedding of its neighbours in the data.
        fits: Shape (q, 4). See `_fit_scales`.
    """

    n: int
    k: int
    in_data: IntArray
    in_embedding: IntArray
    fits: FloatArray
    source: Original


@lru_cache(maxsize=1)
def _compare(data: Data, output: Output, k: int) -> Comparison | None:
    if (embedding := comparable(data, output)) is None:
        return None
    source = original(data, output.seed)
    blocks = [
        (
            ranks_of_neighbors(queries, low, high, k),
            ranks_of_neighbors(queries, high, low, k),
            _fit_scales(high, low),
        )
        for queries, high, low in source.beside(embedding)
    ]
    in_data, in_embedding, fits = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    return Comparison(len(data.X), k, in_data, in_embedding, fits, source)


def _mean_over_points(formula: Callable[[Comparison], FloatArray]) -> Callable[..., Score | None]:
    """A metric of `(data, output, n_neighbors)`, from each query point's own score."""

    def metric(data: Data, output: Output, n_neighbors: int = N_NEIGHBORS) -> Score | None:
        k, note = neighborhood(formula.__name__, n_neighbors, len(data.X))
        if (found := _compare(data, output, k)) is None:
            return None
        scores, source = formula(found), found.source
        points = source.by_row(scores, source.queries)
        return Score(float(scores.mean()), note or source.note, points=points)

    metric.__name__ = metric.__qualname__ = formula.__name__
    metric.__doc__ = formula.__doc__
    return metric


@_mean_over_points
def trustworthiness(found: Comparison) -> FloatArray:
    """1 if no point gains a neighbour, and about 0.5 by chance.

    Example:
        >>> import numpy as np
        >>> from manibench import Data, Output
        >>> X = np.random.default_rng(0).normal(size=(50, 3))
        >>> score = trustworthiness(Data(X), Output(2 * X), n_neighbors=7)
        >>> score.value, score.points.shape
        (1.0, (50,))
    """
    return _within_reach(found.in_data, found.n, found.k)


@_mean_over_points
def continuity(found: Comparison) -> FloatArray:
    """1 if no point loses a neighbour, and about 0.5 by chance."""
    return _within_reach(found.in_embedding, found.n, found.k)


@_mean_over_points
def mrre(found: Comparison) -> FloatArray:
    """1 if all neighbours keep their order. It is the mean of the two directions."""
    places = np.arange(1, found.k + 1)
    worst = (abs(found.n - 2 * places + 1) / places).sum()
    errors = (abs(found.in_data - places) + abs(found.in_embedding - places)) / (2 * places)
    return np.asarray(1 - errors.sum(axis=1) / worst)


@_mean_over_points
def lcmc(found: Comparison) -> FloatArray:
    """At most 1 - k / (n - 1), and 0 by chance."""
    return np.asarray((found.in_data <= found.k).mean(axis=1) - found.k / (found.n - 1))


def stress(data: Data, output: Output) -> Score | None:
    """sqrt(Σ (d - α e)² / Σ d²) at the best α, for distances d in the data and e embedded."""
    # Any k would do, and this one shares the pass with the default metrics.
    found = _compare(data, output, neighborhood("stress", N_NEIGHBORS, len(data.X))[0])
    if found is None:
        return None
    high, low, scales, residuals = found.fits.T
    scale = np.average(scales, weights=low)
    residual = residuals.sum() + low @ (scales - scale) ** 2
    return Score(float(np.sqrt(residual / high.sum())), found.source.note)


def _within_reach(ranks: IntArray, n: int, k: int) -> FloatArray:
    excess = np.maximum(ranks - k, 0).sum(axis=1)
    return np.asarray(1 - excess * 2 / (k * (2 * n - 3 * k - 1)))


@kernel(fastmath=True)
def _fit_scales(high: FloatArray, low: FloatArray) -> FloatArray:
    """For each row: Σ d², Σ e², its own best α, and Σ (d - α e)².

    The first three would do, but near a perfect fit their difference is all rounding.
    """
    fits = np.empty((len(high), 4))
    for r in range(len(high)):
        d, e = high[r], low[r]
        dd = ee = de = residual = 0.0
        for j in range(len(d)):
            dd += d[j] * d[j]
            ee += e[j] * e[j]
            de += d[j] * e[j]
        scale = de / ee
        for j in range(len(d)):
            residual += (d[j] - scale * e[j]) ** 2
        fits[r, 0], fits[r, 1], fits[r, 2], fits[r, 3] = dd, ee, scale, residual
    return fits
