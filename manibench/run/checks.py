"""Checks that what a method gave can be scored and stored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import FloatArray
from manibench.errors import InputError
from manibench.specs import OutputKind

COLLAPSED = "The embedding is collapsed"

_SAME_SPOT = 1e-9


def checked_output(kind: OutputKind, value: Any) -> NDArray[Any]:
    """An output as an array of numbers. Integers get the narrowest type that holds them."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise InputError(f"{kind.member} must give an array of numbers.")
    if array.dtype.kind in "iu":
        bound = max(-int(array.min()), int(array.max()) + 1)
        return array.astype(np.min_scalar_type(-min(bound, 2**63)))
    return array


def checked_embedding(result: Any, X: FloatArray, dim: int) -> FloatArray:
    """The embedding of `X` as an array, if it is one that can be scored."""
    Y = np.asarray(result)
    if Y.shape != (len(X), dim):
        got = f"shape {Y.shape}" if Y.ndim else type(result).__name__
        raise InputError(f"It returned {got}, where shape {(len(X), dim)} was expected.")
    if Y.dtype.kind not in "biuf":
        raise InputError(f"It returned values of type {Y.dtype}, not real numbers.")
    Y = np.ascontiguousarray(Y, dtype=np.float64)
    if bad := np.count_nonzero(~np.isfinite(Y).all(axis=1)):
        raise InputError(f"It returned NaN or infinity for {bad} of {len(X)} points.")
    # If most points share a spot, then that spot is the median.
    offsets = np.abs(Y - np.median(Y, axis=0)).max(axis=1)
    crowd = offsets <= max(_SAME_SPOT * offsets.max(), 1e-14 * np.abs(Y).max())
    if crowd.mean() > 0.9 and _is_spread(X, crowd):
        raise InputError(f"{COLLAPSED}: {crowd.sum()} of {len(X)} points lie on one spot.")
    return Y


def _is_spread(X: FloatArray, crowd: NDArray[np.bool_]) -> bool:
    return bool(np.ptp(X[crowd], axis=0).max() > 10 * _SAME_SPOT * np.ptp(X, axis=0).max())
