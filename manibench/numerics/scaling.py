"""A change of scale that loses no digit."""

import numpy as np

from manibench.data import FloatArray


def unit_scale(X: FloatArray) -> FloatArray:
    """`X` times a power of two, which is exact, so that squared distances stay in range.

    Example:
        >>> unit_scale(np.array([[1.0, -6.0]])).tolist()
        [[0.125, -0.75]]
    """
    exponent = np.frexp(max(float(X.max()), -float(X.min())))[1]
    return np.asarray(np.ldexp(X, -exponent, dtype=np.float64, order="C"))
