"""Euclidean distances in blocks of rows, accurate enough to tell ties from rounding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from manibench import Data, Output
from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench.numerics.neighbors import canonical_order
from manibench.numerics.scaling import unit_scale

EXACT_POINTS = 10_000
SAMPLED_QUERIES = 2_000
KEPT_BYTES = 128 * 2**20

_BLOCK_ELEMENTS = 2**20
_MIN_BLOCK_ROWS = 8
# A squared distance below this share of the squared norms has lost digits to cancellation.
_CANCELLATION = 0.01
_TWIN_GAP = 1e-13


@dataclass(frozen=True)
class Space:
    """Points, centred and brought near unit scale, with their squared norms."""

    points: FloatArray
    norms: FloatArray
    twin_gap: float

    @classmethod
    def of(cls, X: FloatArray) -> "Space":
        # The median and a power of two leave integer data exact, and suffer no outlier.
        points = unit_scale(X)
        points -= np.median(points, axis=0)
        points = unit_scale(points)
        norms = np.einsum("ij,ij->i", points, points)
        return cls(points, norms, _TWIN_GAP * float(np.sqrt(np.median(norms))))

    def distances(self, queries: IntArray) -> FloatArray:
        """Shape (len(queries), n)."""
        block = self.points[queries] @ self.points.T
        _products_to_distances(block, queries, self.points, self.norms, self.twin_gap)
        return block

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        """The distance from each point of `first` to its match in `second`, in their shape."""
        gaps = _pair_distances(first.ravel(), second.ravel(), self.points, self.twin_gap)
        return gaps.reshape(first.shape)


class Original:
    """A data set's side of every comparison. It keeps its distances, up to `KEPT_BYTES`.

    Points stand in an order that follows from their values, and both spaces break ties by it.
    """

    def __init__(self, X: FloatArray, seed: int) -> None:
        n = len(X)
        self._order = canonical_order(X)
        self._kept: dict[int, FloatArray] = {}
        self.space = self.alike(X)
        self.queries = sample(n, SAMPLED_QUERIES if n > EXACT_POINTS else n, seed)
        step = max(_MIN_BLOCK_ROWS, _BLOCK_ELEMENTS // n)
        self.blocks = np.split(self.queries, range(step, len(self.queries), step))
        self.note = (
            f"from a seeded sample of {SAMPLED_QUERIES} points, each compared with all {n}"
            if n > EXACT_POINTS
            else ""
        )

    def alike(self, embedding: FloatArray) -> Space:
        """The embedding, with its points in the order of `space`."""
        return Space.of(embedding[self._order])

    def beside(self, embedding: FloatArray) -> Iterator[tuple[IntArray, FloatArray, FloatArray]]:
        """Blocks of queries, with their distances in the data and in `embedding`."""
        embedded, size = self.alike(embedding), 0
        for number, queries in enumerate(self.blocks):
            block = self._kept.get(number)
            if block is None:
                block = self.space.distances(queries)
            if (size := size + block.nbytes) <= KEPT_BYTES:
                self._kept[number] = block
            yield queries, block, embedded.distances(queries)

    def by_row(self, values: FloatArray, points: IntArray) -> FloatArray:
        """Shape (n,). The values of some points, in the data's own order, with NaN for the rest."""
        scattered = np.full(len(self._order), np.nan)
        scattered[self._order[points]] = values
        return scattered


def original(data: Data, seed: int) -> Original:
    """The same object for as long as the same data set is asked for."""
    return _original(data, seed if len(data.X) > EXACT_POINTS else 0)


@lru_cache(maxsize=1)
def _original(data: Data, seed: int) -> Original:
    return Original(data.X, seed)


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
    return len(X) >= 3 and bool((X[0] != X).any())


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
                row[j] = _distance(points, i, j, twin_gap)


@kernel(fastmath=True)
def _pair_distances(
    first: IntArray, second: IntArray, points: FloatArray, twin_gap: float
) -> FloatArray:
    distances = np.empty(len(first))
    for pair in range(len(first)):
        distances[pair] = _distance(points, first[pair], second[pair], twin_gap)
    return distances


@kernel(fastmath=True, inline="always")
def _distance(points: FloatArray, i: int, j: int, twin_gap: float) -> float:
    squared = 0.0
    for axis in range(points.shape[1]):
        squared += (points[i, axis] - points[j, axis]) ** 2
    return math.sqrt(squared) if squared > twin_gap**2 else 0.0
