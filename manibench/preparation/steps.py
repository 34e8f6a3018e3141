"""The arithmetic of each step. A step changes a dense X in place, a block at a time.

`test` holds the test points, if there are any. Nothing that a step learns comes from them.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.errors import InputError

_NOISE_STREAM = int.from_bytes(b"noise")
_BLOCK_ELEMENTS = 2**22
# Within this factor of 1, sums of squares neither overflow nor vanish.
_SAFE_SIZE = 1e100
# Rounding errors add up over a calculation in float64. Storing its result as float32 rounds once.
_ROUNDING_64 = 256 * float(np.finfo(np.float64).eps)
_ROUNDING_32 = 8 * float(np.finfo(np.float32).eps)
# A column this far below the others is too small even to be their rounding error.
_BELOW_ROUNDING = 1e-19


def add_noise(X: FloatArray, test: FloatArray | None, deviation: float, seed: int) -> None:
    """Gaussian noise on every value. The test points' comes last, and so changes none of X's."""
    rng = np.random.default_rng([seed, _NOISE_STREAM])
    for points in [X] if test is None else [X, test]:
        for block in np.array_split(points, 1 + points.size // _BLOCK_ELEMENTS):
            block += rng.normal(0, deviation, block.shape)


def standardized(X: Any, test: FloatArray | None) -> tuple[Any, FloatArray | None, IntArray]:
    """Columns of variance 1, and which of them were set to 0 as rounding error."""
    from sklearn.preprocessing import StandardScaler

    low, high = _extremes(X, axis=0)
    rounding = _varies_by_rounding(X, low, high)
    factors = ((low < high) & ~rounding) / _unit(low, high)
    X, test = _times(X, factors), None if test is None else _times(test, factors)
    if not isinstance(X, np.ndarray):
        # A matrix that is still sparse is centred by the PCA.
        scaler = StandardScaler(with_mean=False, copy=False)
        X = scaler.fit_transform(X)
        return X, None if test is None else scaler.transform(test), np.flatnonzero(rounding)
    # NumPy sums a lone column in another order, which would change the last digits.
    parts = max(1, min(X.size // _BLOCK_ELEMENTS, X.shape[1] // 2))
    scalers = [StandardScaler().fit(columns) for columns in np.array_split(X, parts, axis=1)]
    for points in [X] if test is None else [X, test]:
        points -= np.concatenate([scaler.mean_ for scaler in scalers])
        points /= np.concatenate([scaler.scale_ for scaler in scalers])
    return X, test, np.flatnonzero(rounding)


def normalized(X: Any) -> Any:
    """Rows of length 1. A row of zeros stays as it is."""
    from sklearn.preprocessing import normalize

    return normalize(_times(X, (1 / _unit(*_extremes(X, axis=1)))[:, None]), copy=False)


def reduced(
    X: Any, test: FloatArray | None, count: int
) -> tuple[FloatArray, FloatArray | None, float]:
    """The coordinates on the principal components, and their share of the variance."""
    from sklearn.decomposition import PCA

    from manibench.numerics.principal import principal_components

    low, high = _extremes(X, axis=0)
    if np.array_equal(low, high):
        raise InputError("Every row of X is the same, so there is nothing to embed.")
    unit = _unit(low.min(), high.max())
    is_large = isinstance(X, np.ndarray) and X.size > _BLOCK_ELEMENTS
    if is_large and 1 / _SAFE_SIZE < unit < _SAFE_SIZE:
        found = principal_components(X, count)
        share = float(found.variances.sum() / found.total)
        return found.project(X), None if test is None else found.project(test), share
    pca = PCA(count, svd_solver="arpack" if count < min(X.shape) else "full", random_state=0)
    X = pca.fit_transform(X / unit) * unit
    test = None if test is None else pca.transform(test / unit) * unit
    return X, test, float(pca.explained_variance_ratio_.sum())


def variance_shares(X: Any) -> FloatArray:
    """Shape (D,). Each column's share of the variance, on evenly spaced rows of large data."""
    rows = X.tocsr() if hasattr(X, "tocsr") else X
    sample = _dense(rows[:: 1 + math.prod(X.shape) // _BLOCK_ELEMENTS])
    variances = (sample / _unit(sample.min(), sample.max())).var(axis=0)
    return np.asarray(variances / (variances.sum() or 1))


def _times(X: Any, factors: FloatArray) -> Any:
    return np.multiply(X, factors, out=X) if isinstance(X, np.ndarray) else X * factors


def _dense(values: Any) -> NDArray[Any]:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def _extremes(X: Any, axis: int) -> tuple[FloatArray, FloatArray]:
    return _dense(X.min(axis=axis)).ravel(), _dense(X.max(axis=axis)).ravel()


def _unit(low: FloatArray, high: FloatArray) -> FloatArray:
    """A power of two near the largest magnitude. Dividing by it is exact, and bounds squares."""
    exponent = np.frexp(np.maximum(-low, high))[1] - 1
    return np.asarray(np.ldexp(1.0, np.maximum(exponent, -1022)))


def _varies_by_rounding(X: Any, low: FloatArray, high: FloatArray) -> BoolArray:
    """Which columns would be constant in exact arithmetic."""
    varies = low < high
    size = np.maximum(-low, high)
    spread = high / _unit(low, high) - low / _unit(low, high)
    rounding = varies & (spread <= _ROUNDING_64)
    # Float32 may have passed through text or float64 since. Its mark is a few neighbouring values.
    for column in np.flatnonzero(varies & ~rounding & (spread <= _ROUNDING_32)):
        values = np.unique(_dense(X[:, [column]]))
        counts = size[column] < 2**53 and (values == values.round()).all()
        in_float32 = np.unique((values / _unit(low, high)[column]).astype(np.float32))
        rounding[column] = not counts and len(in_float32) == len(values)
    if varies.any():
        # What should have cancelled to 0 has no size of its own, so the other columns give the
        # scale: their median, since one huge column must not make the rest look like its rounding
        # error. Where most columns are such errors, one of everyday size is enough.
        everyday = min(size.max(), 1) if size.max() > 1e-3 else 0
        usual = max(np.quantile(size[varies], 0.5, method="lower"), everyday)
        tiny = (size > _BELOW_ROUNDING * usual) & (size <= _ROUNDING_64 * usual)
        rounding |= varies & tiny & (low <= 0) & (high >= 0)
    return rounding
