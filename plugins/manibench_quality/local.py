"""The metrics that come from one pass over the distances, with no sorting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench_quality.distances import has_ranks, original
from manibench_quality.ranks import ranks_of_neighbors

N_NEIGHBORS = 10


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
    note: str


@lru_cache(maxsize=1)
def _compare(data: Data, output: Output) -> Comparison | None:
    if output.embedding is None or not (has_ranks(data.X) and has_ranks(output.embedding)):
        return None
    n = len(data.X)
    # Trustworthiness is normalised for k < n / 2.
    k = min(N_NEIGHBORS, (n - 1) // 2)
    source = original(data, output.seed)
    blocks = [
        (
            ranks_of_neighbors(queries, low, high, k),
            ranks_of_neighbors(queries, high, low, k),
            _fit_scales(high, low),
        )
        for queries, high, low in source.beside(output.embedding)
    ]
    in_data, in_embedding, fits = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    return Comparison(n, k, in_data, in_embedding, fits, source.note)


def _from_ranks(formula: Callable[[Comparison], float]) -> Callable[[Data, Output], Score | None]:
    @wraps(formula, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
    def metric(data: Data, output: Output) -> Score | None:
        found = _compare(data, output)
        if found is None:
            return None
        if found.k < N_NEIGHBORS:
            return Score(formula(found), f"k = {found.k}, as there are only {found.n} points")
        return Score(formula(found), found.note)

    return metric


@_from_ranks
def trustworthiness(found: Comparison) -> float:
    """1 if no point gains a neighbour, and about 0.5 by chance."""
    return _within_reach(found.in_data, found.n, found.k)


@_from_ranks
def continuity(found: Comparison) -> float:
    """1 if no point loses a neighbour, and about 0.5 by chance."""
    return _within_reach(found.in_embedding, found.n, found.k)


@_from_ranks
def mrre(found: Comparison) -> float:
    """1 if all neighbours keep their order. It is the mean of the two directions."""
    places = np.arange(1, found.k + 1)
    worst = (abs(found.n - 2 * places + 1) / places).sum()
    ranks = np.concatenate([found.in_data, found.in_embedding])
    return float(1 - (abs(ranks - places) / places).sum(axis=1).mean() / worst)


@_from_ranks
def lcmc(found: Comparison) -> float:
    """At most 1 - k / (n - 1), and 0 by chance."""
    return float((found.in_data <= found.k).mean() - found.k / (found.n - 1))


def stress(data: Data, output: Output) -> Score | None:
    """sqrt(Σ (d - α e)² / Σ d²) at the best α, for distances d in the data and e embedded."""
    found = _compare(data, output)
    if found is None:
        return None
    high, low, scales, residuals = found.fits.T
    scale = np.average(scales, weights=low)
    residual = residuals.sum() + low @ (scales - scale) ** 2
    return Score(float(np.sqrt(residual / high.sum())), found.note)


def _within_reach(ranks: IntArray, n: int, k: int) -> float:
    excess = np.maximum(ranks - k, 0).sum(axis=1).mean()
    return float(1 - excess * 2 / (k * (2 * n - 3 * k - 1)))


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
