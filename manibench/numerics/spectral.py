"""The bottom eigenvectors of sparse positive semi-definite matrices."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, eigh
from scipy.linalg.blas import dtrsv
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from manibench.data import FloatArray

Operator = Callable[[FloatArray], FloatArray]

_DIRECT_POINTS = 300
_WIDE_BAND = 0.3
_WEAK_HOLD = 0.05
_SHIFT = 1e-12
_TOLERANCE = 1e-10


def bottom_eigenvectors(matrix: csr_array, count: int) -> FloatArray:
    """The `count` lowest eigenvectors other than the constant, which `matrix` must annul.

    A point that the matrix hardly holds would take an eigenvector to itself, so its mass in the
    eigenproblem shrinks with its diagonal entry. Columns beyond the n - 1 that exist are 0.
    """
    hold = matrix.diagonal().clip(_SHIFT * matrix.diagonal().max())
    roots: FloatArray = np.sqrt(np.minimum(hold / (_WEAK_HOLD * np.median(hold)), 1))
    scaling = diags_array(1 / roots)
    return _lowest(csr_array(scaling @ matrix @ scaling), count, roots, _inverse) / roots[:, None]


def laplacian_eigenvectors(affinity: csr_array, count: int) -> tuple[FloatArray, FloatArray]:
    """The lowest non-trivial eigenvectors of the normalised Laplacian, and the root degrees."""
    roots = np.sqrt(affinity.sum(axis=1))
    scaling = diags_array(1 / roots)
    laplacian = csr_array(eye_array(len(roots)) - scaling @ affinity @ scaling)

    def reverse(matrix: csr_array) -> Operator:
        # Where factors would fill in, the spectrum has gaps that make them needless.
        return (lambda x: 2 * x - matrix @ x) if _fills_in(matrix) else _inverse(matrix)

    return _lowest(laplacian, count, roots, reverse), roots


def fix_signs(vectors: FloatArray) -> FloatArray:
    """The columns, each turned so that its largest entry is positive."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.where(largest < 0, -vectors, vectors)


def top_eigenvectors(operator: Operator, n: int, count: int) -> tuple[FloatArray, FloatArray]:
    """The highest eigenvalues of a symmetric operator, in falling order, and their vectors."""
    start = np.random.default_rng(0).standard_normal(n)
    linear = LinearOperator((n, n), matvec=operator, dtype=np.float64)
    values, vectors = eigsh(linear, count, which="LA", v0=start, tol=_TOLERANCE)
    return values[::-1], vectors[:, ::-1]


def factorise(matrix: csr_array) -> Operator:
    """The solver of a sparse positive definite system."""
    # A definite matrix needs no pivoting, which would spoil the symmetric ordering.
    factors = splu(
        matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    return lambda x: factors.solve(x)


def _lowest(
    matrix: csr_array, count: int, trivial: FloatArray, reverse: Callable[[csr_array], Operator]
) -> FloatArray:
    """`reverse` makes an operator with the same eigenvectors in the opposite order."""
    n = len(trivial)
    found = min(count, n - 1)
    trivial = trivial / np.linalg.norm(trivial)
    # Dropping the first vector found would be wrong wherever the null space holds others too.
    if n <= max(_DIRECT_POINTS, 4 * count):
        lift = 2 * abs(matrix).sum(axis=1).max() * np.outer(trivial, trivial)
        vectors = eigh(matrix.toarray() + lift, driver="evd")[1][:, :found]
    else:
        operator = reverse(matrix)

        def deflated(x: FloatArray) -> FloatArray:
            y = operator(x - trivial * (trivial @ x))
            return np.asarray(y - trivial * (trivial @ y))

        vectors = top_eigenvectors(deflated, n, found)[1]
    return np.pad(fix_signs(vectors), ((0, 0), (0, count - found)))


def _inverse(matrix: csr_array) -> Operator:
    shifted = matrix + _SHIFT * matrix.diagonal().max() * eye_array(matrix.shape[0])
    if _fills_in(matrix):
        upper = cholesky(shifted.toarray().T, overwrite_a=True, check_finite=False)
        return lambda x: dtrsv(upper, dtrsv(upper, x, trans=1))
    return factorise(shifted)


def _fills_in(matrix: csr_array) -> bool:
    """Whether the factors would be nearly dense, as they are for data of high dimension."""
    position = np.argsort(reverse_cuthill_mckee(matrix, symmetric_mode=True))
    rows, columns = matrix.nonzero()
    return bool(np.abs(position[rows] - position[columns]).max() > _WIDE_BAND * len(position))
