"""Fit and evaluate affine charts."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from manibench.data import FloatArray

# Relative to the largest variance. A Gram matrix cannot resolve the directions below it.
_NO_VARIANCE = 1e-10
# Up to this order, all the eigenvectors come sooner than a chosen few.
_SMALL_MATRIX = 40
# Subspace iteration pays from this order on, and where it follows at most this share of directions.
_LARGE_MATRIX, _MOST_FOLLOWED = 128, 1 / 6
_SPARE_DIRECTIONS = 4
_CONVERGED, _MOST_STEPS = 1e-4, 30
_BLOCK_ELEMENTS = 2**17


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
    mean, centred = _centre(points)
    return Chart(mean, _principal_directions(centred, d))


def update_chart(chart: Chart, points: FloatArray, d: int) -> Chart:
    """Nearly `fit_chart`, in time linear in the points. It never fits them worse than `chart`.

    Subspace iteration starts from the chart's basis, and ends with the first step that saves less
    than 0.01 % of the residuals.
    """
    followed = d + _SPARE_DIRECTIONS
    if min(points.shape) < max(_LARGE_MATRIX, followed / _MOST_FOLLOWED):
        return fit_chart(points, d)
    mean, centred = _centre(points)
    spare = np.linspace(0, len(points) - 1, followed - len(chart.basis)).astype(np.intp)
    sketch = np.vstack([chart.basis, centred[spare]])
    total, error = np.vdot(centred, centred), np.inf
    for _ in range(_MOST_STEPS):
        sketch = np.linalg.qr(centred @ sketch.T)[0].T @ centred
        before, error = error, total - np.linalg.eigvalsh(sketch @ sketch.T)[-d:].sum()
        if before - error <= _CONVERGED * error + _NO_VARIANCE * total:
            break
    return Chart(mean, _principal_directions(sketch, d))


def coordinates(chart: Chart, points: FloatArray) -> FloatArray:
    """Shape (m, r). Where the points fall in the chart."""
    return (points - chart.mean) @ chart.basis.T


def residuals(chart: Chart, points: FloatArray) -> FloatArray:
    """Squared distance from each point to the chart's affine subspace."""
    found, step = np.empty(len(points)), max(1, _BLOCK_ELEMENTS // points.shape[1])
    for start in range(0, len(points), step):
        centred = points[start : start + step] - chart.mean
        along = centred @ chart.basis.T
        found[start : start + step] = squared_norms(centred) - squared_norms(along)
    return np.maximum(found, 0)


def squared_norms(rows: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _centre(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    # Measured from one of the points, copies of it are exactly zero.
    centred = points - points[0]
    offset = centred.mean(axis=0)
    centred -= offset
    return points[0] + offset, centred


def _principal_directions(rows: FloatArray, count: int) -> FloatArray:
    if len(rows) >= rows.shape[1]:
        return _leading_eigenvectors(rows.T @ rows, count)
    basis = _leading_eigenvectors(rows @ rows.T, count) @ rows
    basis /= np.sqrt(squared_norms(basis))[:, None]
    return basis


def _leading_eigenvectors(scatter: FloatArray, count: int) -> FloatArray:
    order = len(scatter)
    if order <= max(_SMALL_MATRIX, 5 * count):
        values, vectors = np.linalg.eigh(scatter)
    else:
        values, vectors = eigh(scatter, subset_by_index=(order - count, order - 1))
    rank = min(count, np.count_nonzero(values > _NO_VARIANCE * values[-1]))
    return np.ascontiguousarray(vectors.T[::-1][:rank], dtype=np.float64)
