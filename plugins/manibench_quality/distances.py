"""Euclidean distances in blocks of rows, accurate enough to tell ties from rounding."""

import math
from dataclasses import dataclass

import numpy as np

from manibench import Data, Output
from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench.numerics.scaling import unit_scale

_CENTRE_POINTS = 10_000
# A squared distance below this share of the squared norms has lost digits to cancellation.
_CANCELLATION = 0.01
_TWIN_GAP = 1e-13


@dataclass(frozen=True)
class Space:
    """Points, centred and brought near unit scale, with their squared norms.

    Attributes:
        twin_gap: Points that are no further apart than this are one point.
        radius: The usual distance from the centre, among the points that are not at it.
    """

    points: FloatArray
    norms: FloatArray
    twin_gap: float
    radius: float

    @classmethod
    def of(cls, X: FloatArray, order: IntArray | None = None) -> "Space":
        """The rows of `X`. Many must come in a shuffled `order`, as the first give the centre."""
        # The median and a power of two leave integer data exact, and suffer no outlier.
        points = unit_scale(X if order is None else X[order])
        points -= np.median(points[:_CENTRE_POINTS], axis=0)
        points = unit_scale(points)
        norms = np.einsum("ij,ij->i", points, points)
        radius = float(np.sqrt(np.median(norms[norms > 0]))) if norms.any() else 1.0
        return cls(points, norms, _TWIN_GAP * float(np.sqrt(np.median(norms))), radius)

    def distances(self, queries: IntArray) -> FloatArray:
        """Shape (len(queries), n)."""
        block = self.points[queries] @ self.points.T
        _products_to_distances(block, queries, self.points, self.norms, self.twin_gap)
        return block

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        """The distance from each point of `first` to its match in `second`, in their shape."""
        gaps = _pair_distances(first.ravel(), second.ravel(), self.points, self.twin_gap)
        return gaps.reshape(first.shape)


def sample(n: int, size: int, seed: int) -> IntArray:
    """`size` of the indices below `n`, in random order; or all of them, in order."""
    return np.arange(n) if size >= n else np.random.default_rng(seed).permutation(n)[:size]


def comparable(data: Data, output: Output) -> FloatArray | None:
    """The embedding, if both it and the data have distances to compare."""
    embedding = output.embedding
    return (
        embedding if embedding is not None and has_ranks(data.X) and has_ranks(embedding) else None
    )


def has_ranks(X: FloatArray) -> bool:
    """Whether there are three points, and not all in one place."""
    return len(X) >= 3 and bool((X[0] != X[-1]).any() or (X[0] != X).any())


@kernel(fastmath=True)
def _products_to_distances(
    block: FloatArray, queries: IntArray, points: FloatArray, norms: FloatArray, twin_gap: float
) -> None:
    for r, i in enumerate(queries):
        row, norm = block[r], norms[i]
        for j in range(len(row)):
            both = norm + norms[j]
            squared = both - 2 * row[j]
            row[j] = np.sqrt(squared) if squared > _CANCELLATION * both else 0.0
        for j in range(len(row)):
            if row[j] == 0:
                row[j] = distance(points, i, j, twin_gap)


@kernel(fastmath=True)
def _pair_distances(
    first: IntArray, second: IntArray, points: FloatArray, twin_gap: float
) -> FloatArray:
    distances = np.empty(len(first))
    for pair in range(len(first)):
        distances[pair] = distance(points, first[pair], second[pair], twin_gap)
    return distances


@kernel(fastmath=True, inline="always")
def distance(points: FloatArray, i: int, j: int, twin_gap: float) -> float:
    """Between two points, from their differences. It is 0 up to `twin_gap`."""
    squared = 0.0
    for axis in range(points.shape[1]):
        squared += (points[i, axis] - points[j, axis]) ** 2
    return math.sqrt(squared) if squared > twin_gap**2 else 0.0
