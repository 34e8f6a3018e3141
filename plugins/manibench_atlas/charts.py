"""Fit and evaluate affine charts."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from manibench.data import FloatArray

# Relative to the largest variance. A Gram matrix cannot resolve the directions below it.
_NO_VARIANCE = 1e-10
# Up to this order, all the eigenvectors come sooner than a chosen few.
_SMALL_MATRIX = 40


@dataclass(frozen=True, eq=False)
class Chart:
    """An affine subspace.

    Attributes:
        mean: Shape (D,).
        basis: Shape (r, D), orthonormal rows. r is below d where the points span less than d.
    """

    mean: FloatArray
    basis: FloatArray


def fit_chart(points: FloatArray, d: int) -> Chart:
    """The points' mean, and up to `d` principal directions of non-zero variance."""
    # Measured from one of the points, copies of it are exactly zero.
    centred = points - points[0]
    offset = centred.mean(axis=0)
    centred -= offset
    if len(points) >= points.shape[1]:
        basis = _leading_eigenvectors(centred.T @ centred, d)
    else:
        basis = _leading_eigenvectors(centred @ centred.T, d) @ centred
        basis /= np.sqrt(squared_norms(basis))[:, None]
    return Chart(points[0] + offset, basis)


def coordinates(chart: Chart, points: FloatArray) -> FloatArray:
    """Shape (m, r). Where the points fall in the chart."""
    return (points - chart.mean) @ chart.basis.T


def residuals(chart: Chart, points: FloatArray) -> FloatArray:
    """Squared distance from each point to the chart's affine subspace."""
    centred = points - chart.mean
    return np.maximum(squared_norms(centred) - squared_norms(centred @ chart.basis.T), 0)


def squared_norms(rows: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _leading_eigenvectors(scatter: FloatArray, count: int) -> FloatArray:
    order = len(scatter)
    if order <= max(_SMALL_MATRIX, 5 * count):
        values, vectors = np.linalg.eigh(scatter)
    else:
        values, vectors = eigh(scatter, subset_by_index=(order - count, order - 1))
    rank = min(count, np.count_nonzero(values > _NO_VARIANCE * values[-1]))
    return np.ascontiguousarray(vectors.T[::-1][:rank], dtype=np.float64)
