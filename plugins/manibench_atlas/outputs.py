"""The two outputs of any estimator that has `chart_layout()`."""

from typing import Any

import numpy as np

from manibench import InputError
from manibench.data import FloatArray, IntArray


def charts(estimator: Any, X: FloatArray) -> IntArray:
    """Shape (n,). Each point's chart."""
    return _layout(estimator, len(X))[0]


def overlap(estimator: Any, X: FloatArray) -> IntArray:
    """Shape (n,). How many charts hold each point."""
    return _layout(estimator, len(X))[1]


def _layout(estimator: Any, count: int) -> list[IntArray]:
    arrays = [np.asarray(values) for values in estimator.chart_layout()]
    if len(arrays) != 2 or any(a.shape != (count,) or a.dtype.kind not in "iu" for a in arrays):
        raise InputError(
            f"chart_layout() must return two arrays, each with an integer for all {count} points."
        )
    return arrays
