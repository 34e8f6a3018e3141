"""The error of all distances, at the embedding's best scale."""

from functools import lru_cache

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench_quality.distances import Space, comparable
from manibench_quality.original import some_points

MAX_POINTS = 5_000

_BLOCK_ROWS = 200


def stress(data: Data, output: Output) -> Score | None:
    """sqrt(Σ (d - α e)² / Σ d²) at the best α, for distances d in the data and e embedded.

    Example:
        >>> import numpy as np
        >>> from manibench import Data, Output
        >>> from manibench_quality.stress import stress
        >>> X = np.array([[0.0], [1], [3]])
        >>> stress(Data(X), Output(-2 * X)).value
        0.0
    """
    if (embedding := comparable(data, output)) is None:
        return None
    points, high, note = _in_data(data, output.seed if len(data.X) > MAX_POINTS else 0)
    if not high.any():
        return None
    low = _pair_distances(embedding[points])
    # Sums of products would do, but near a perfect fit their difference is all rounding.
    low *= (high @ low) / (low @ low or 1)
    low -= high
    return Score(float(np.sqrt((low @ low) / (high @ high))), note)


@lru_cache(maxsize=1)
def _in_data(data: Data, seed: int) -> tuple[IntArray, FloatArray, str]:
    points, note = some_points(data.X, MAX_POINTS, seed)
    return points, _pair_distances(data.X[points]), note


def _pair_distances(X: FloatArray) -> FloatArray:
    """Each pair's distance, once."""
    space, everyone = Space.of(X), np.arange(len(X))
    blocks = np.split(everyone, range(_BLOCK_ROWS, len(X), _BLOCK_ROWS))
    return np.concatenate([space.distances(b)[b[:, None] < everyone] for b in blocks])
