"""Distances kept in two bytes each, from which the ranks of neighbours still come out exact.

A code is a short float: 4 bits of exponent and 12 of mantissa, rounded down. Codes keep the order
of the distances, so only the points that share a code with a neighbour must be measured again.
"""

import numpy as np
from numpy.typing import NDArray

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench_quality.distances import Space, distance
from manibench_quality.ranks import nearest

CODE = np.uint16
Codes = NDArray[np.uint16]

_TOP = 2**16 - 1
_DROPPED_BITS = 52 - 12
# The top code stands for this many times the usual distance from the centre, and all beyond it.
_REACH = 16
# Wider than a tie, and than the rounding between two ways to compute a distance.
_MARGIN = 1e-9
# A matrix product gives a whole row in the time that a share of its distances take one by one.
_MOST_SHARE, _FEW = 1 / 16, 256


def rounded(space: Space, queries: IntArray) -> Codes:
    """Shape (len(queries), n). The code of each distance."""
    return _encode(space.distances(queries), _base(space))


def restored(
    space: Space, queries: IntArray, codes: Codes, other: FloatArray, k: int
) -> FloatArray:
    """Rows of distances that rank each query's `k` nearest, here and by `other`, as exact ones do.

    Example:
        >>> import numpy as np
        >>> from manibench_quality.distances import Space
        >>> from manibench_quality.rounded import restored, rounded
        >>> space, first = Space.of(np.array([[0.0], [1 + 1e-8], [1], [9]])), np.array([0])
        >>> restored(space, first, rounded(space, first), space.distances(first), 1).argsort()
        array([[0, 2, 1, 3]])
    """
    rows, crowded = _restore(queries, codes, other, k, _base(space), space.points, space.twin_gap)
    if crowded.any():
        rows[crowded] = space.distances(queries[crowded])
    return rows


def _base(space: Space) -> int:
    """The leading bits of the distance that has the code 0."""
    return (int(np.float64(_REACH * space.radius).view(np.int64)) >> _DROPPED_BITS) - _TOP


@kernel(inline="always")
def _code(value: float, base: int) -> int:
    return min(max((int(np.float64(value).view(np.int64)) >> _DROPPED_BITS) - base, 0), _TOP)


@kernel()
def _encode(rows: FloatArray, base: int) -> Codes:
    codes = np.empty(rows.shape, dtype=np.uint16)
    for r in range(len(rows)):
        for j in range(rows.shape[1]):
            codes[r, j] = _code(rows[r, j], base)
    return codes


@kernel()
def _restore(
    queries: IntArray,
    codes: Codes,
    other: FloatArray,
    k: int,
    base: int,
    points: FloatArray,
    twin_gap: float,
) -> tuple[FloatArray, BoolArray]:
    """The rows, and which of them had too many points in doubt, and are still rounded."""
    n = len(points)
    rows, crowded = np.empty(codes.shape), np.zeros(len(queries), dtype=np.bool_)
    in_doubt, found = np.zeros(_TOP + 1, dtype=np.bool_), np.empty(n, dtype=np.intp)
    ends = np.empty(2 * k, dtype=np.intp)
    for r, query in enumerate(queries):
        row, its_codes = rows[r], codes[r]
        bits = row.view(np.int64)
        for j in range(n):
            bits[j] = (its_codes[j] + base) << _DROPPED_BITS
        reach = its_codes[nearest(row, query, k)[-1]] + 1
        for place, j in enumerate(nearest(other[r], query, k)):
            gap = distance(points, query, j, twin_gap)
            ends[2 * place] = _code(gap * (1 - _MARGIN), base)
            ends[2 * place + 1] = _code(gap * (1 + _MARGIN), base)
        for end in ends:
            in_doubt[end] = True
        count = 0
        for j in range(n):
            if its_codes[j] <= reach or in_doubt[its_codes[j]]:
                found[count] = j
                count += 1
        for end in ends:
            in_doubt[end] = False
        crowded[r] = count > max(_FEW, _MOST_SHARE * n)
        if not crowded[r]:
            for j in found[:count]:
                row[j] = distance(points, query, j, twin_gap)
    return rows, crowded
