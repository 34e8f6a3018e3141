"""Euclidean distances in blocks of rows, accurate enough to tell ties from rounding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from manibench import Data
from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench.numerics.neighbors import canonical_order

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
        points = np.ascontiguousarray(X - np.median(X, axis=0), dtype=np.float64)
        np.ldexp(points, -np.frexp(max(points.max(), -points.min()))[1], out=points)
        norms = np.einsum("ij,ij->i", points, points)
        return cls(points, norms, _TWIN_GAP * float(np.sqrt(np.median(norms))))

    def distances(self, queries: IntArray) -> FloatArray:
        """Shape (len(queries), n)."""
        block = self.points[queries] @ self.points.T
        _products_to_distances(block, queries, self.points, self.norms, self.twin_gap)
        return block


class Original:
    """A data set's side of every comparison. It keeps its distances, up to `KEPT_BYTES`.

    Points stand in an order that follows from their values, and both spaces break ties by it.
    """

    def __init__(self, X: FloatArray, seed: int) -> None:
        self._order = canonical_order(X)
        self._space = Space.of(X[self._order])
        self._kept: dict[int, FloatArray] = {}
        self.queries = sample(len(X), SAMPLED_QUERIES if len(X) > EXACT_POINTS else len(X), seed)
        self.note = (
            f"from a seeded sample of {SAMPLED_QUERIES} points, each compared with all {len(X)}"
            if len(X) > EXACT_POINTS
            else ""
        )

    def beside(self, embedding: FloatArray) -> Iterator[tuple[IntArray, FloatArray, FloatArray]]:
        """Blocks of queries, with their distances in the data and in `embedding`."""
        embedded = Space.of(embedding[self._order])
        step = max(_MIN_BLOCK_ROWS, _BLOCK_ELEMENTS // len(embedding))
        for start in range(0, len(self.queries), step):
            queries = self.queries[start : start + step]
            block = self._kept.get(start)
            if block is None:
                block = self._space.distances(queries)
                if (start + len(queries)) * block[0].nbytes <= KEPT_BYTES:
                    self._kept[start] = block
            yield queries, block, embedded.distances(queries)


def original(data: Data, seed: int) -> Original:
    """The same object for as long as the same data set is asked for."""
    return _original(data, seed if len(data.X) > EXACT_POINTS else 0)


@lru_cache(maxsize=1)
def _original(data: Data, seed: int) -> Original:
    return Original(data.X, seed)


def sample(n: int, size: int, seed: int) -> IntArray:
    """`size` of the indices below `n`, in random order; or all of them, in order."""
    return np.arange(n) if size >= n else np.random.default_rng(seed).permutation(n)[:size]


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
                squared = 0.0
                for axis in range(points.shape[1]):
                    squared += (points[i, axis] - points[j, axis]) ** 2
                if squared > twin_gap**2:
                    row[j] = np.sqrt(squared)
