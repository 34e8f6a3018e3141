"""A data set's side of every comparison, which is computed once for all the methods."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from manibench import Data
from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import canonical_order
from manibench.numerics.progress import announce
from manibench_quality.distances import Space, sample
from manibench_quality.ranks import all_ranks
from manibench_quality.rounded import CODE, rounded

T = TypeVar("T")

EXACT_POINTS = 10_000
SAMPLED_QUERIES = 2_000
FEWEST_QUERIES = 250
KEPT_BYTES = 2**30

_BLOCK_ELEMENTS = 2**20
_MIN_BLOCK_ROWS = 8


@dataclass(frozen=True)
class Queries:
    """The points that are compared with all the others, whole and in blocks."""

    points: IntArray
    blocks: list[IntArray]
    note: str


class KeptRows:
    """A row of n numbers for each query. Blocks beyond `KEPT_BYTES` are computed at each pass."""

    def __init__(self, queries: Queries, compute: Callable[[IntArray], NDArray[Any]]) -> None:
        self.queries, self._compute = queries, compute
        self._kept: list[NDArray[Any]] = []
        announce("measuring distances in the data")
        size = 0
        for block in map(compute, queries.blocks):
            if (size := size + block.nbytes) > KEPT_BYTES:
                break
            self._kept.append(block)

    def __iter__(self) -> Iterator[tuple[IntArray, NDArray[Any]]]:
        for number, block in enumerate(self.queries.blocks):
            rows = self._kept[number] if number < len(self._kept) else self._compute(block)
            # Wide data has large blocks, and the work on each would need fresh pages of memory.
            step = _rows_at_once(rows.shape[1])
            for start in range(0, len(block), step):
                yield block[start : start + step], rows[start : start + step]


class Original:
    """The data's points in `order`, which follows from their values. Both spaces break ties by it.

    Example:
        >>> import numpy as np
        >>> from manibench_quality.original import Original
        >>> [(queries, ranks)] = Original(np.array([[0.0], [1], [3]]), seed=0).ranks
        >>> queries.tolist(), ranks.diagonal().tolist()
        ([0, 1, 2], [0, 0, 0])
    """

    def __init__(self, X: FloatArray, seed: int) -> None:
        self._seed = seed
        self._results: dict[Hashable, Any] = {}
        self.order = canonical_order(X)
        self.space = self.alike(X)

    def alike(self, embedding: FloatArray) -> Space:
        """The embedding, with its points in the order of `space`."""
        return Space.of(embedding, self.order)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """What `compute` gave when this key was first asked for."""
        if key not in self._results:
            self._results[key] = compute()
        return cast(T, self._results[key])

    def queries(self, kept: type[np.number[Any]] = CODE) -> Queries:
        """All the points, or a sample that is small enough for rows of this type to be kept."""
        n, n_features = self.space.points.shape
        fitting = max(FEWEST_QUERIES, KEPT_BYTES // (n * np.dtype(kept).itemsize))
        points = sample(n, min(SAMPLED_QUERIES, fitting) if n > EXACT_POINTS else n, self._seed)
        # Each block reads all the points, so wide data needs larger blocks.
        step = max(_rows_at_once(n), n_features // 8)
        note = f"from a seeded sample of {len(points)} points, each compared with all {n}"
        blocks = np.split(points, range(step, len(points), step))
        return Queries(points, blocks, note if len(points) < n else "")

    @cached_property
    def rounded_distances(self) -> KeptRows:
        """Each query's distances to all the points, in two bytes each."""
        return KeptRows(self.queries(), partial(rounded, self.space))

    @cached_property
    def ranks(self) -> KeptRows:
        """The rank of every point, as seen from each query."""
        kind = np.min_scalar_type(len(self.order)).type
        return KeptRows(self.queries(kind), partial(_ranks, self.space, kind))


def original(data: Data, seed: int) -> Original:
    """The same object for as long as the same data set is asked for."""
    return _original(data, seed if len(data.X) > EXACT_POINTS else 0)


@lru_cache(maxsize=1)
def _original(data: Data, seed: int) -> Original:
    return Original(data.X, seed)


def some_points(X: FloatArray, most: int, seed: int) -> tuple[IntArray, str]:
    """All the rows of `X`, or a sample of them that their order does not decide, with a note."""
    if len(X) <= most:
        return np.arange(len(X)), ""
    points = canonical_order(X)[sample(len(X), most, seed)]
    return points, f"from a seeded sample of {most} of the {len(X)} points"


def scattered(values: FloatArray, rows: IntArray, n: int) -> FloatArray:
    """Shape (n,). The values at their rows, and NaN for the rest."""
    whole = np.full(n, np.nan)
    whole[rows] = values
    return whole


def _rows_at_once(n: int) -> int:
    return max(_MIN_BLOCK_ROWS, _BLOCK_ELEMENTS // n)


def _ranks(space: Space, kind: type[np.number[Any]], queries: IntArray) -> NDArray[Any]:
    rows = zip(queries, space.distances(queries), strict=True)
    return np.array([all_ranks(row, np.argsort(row), query) for query, row in rows], dtype=kind)
