"""The metrics that share one pass over the ranks of each point's neighbours."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench import Data, InputError, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.progress import announce
from manibench_quality import N_NEIGHBORS, TIES
from manibench_quality.distances import comparable
from manibench_quality.original import original, scattered
from manibench_quality.parameters import neighborhood
from manibench_quality.ranks import mean_ranks_of_neighbors, ranks_of_neighbors
from manibench_quality.rounded import restored


@dataclass(frozen=True)
class Comparison:
    """What the pass finds, with a row for each query point.

    Attributes:
        in_data: Shape (q, k). The ranks in the data of its neighbours in the embedding.
        in_embedding: Shape (q, k). The ranks in the embedding of its neighbours in the data.
        rows: Shape (q,). The queries' rows in the data.
    """

    n: int
    k: int
    in_data: NDArray[Any]
    in_embedding: NDArray[Any]
    rows: IntArray
    note: str

    def score(self, values: FloatArray) -> Score:
        """The mean of the query points' own scores."""
        return Score(float(values.mean()), self.note, points=scattered(values, self.rows, self.n))


_RANKERS = {"ordered": ranks_of_neighbors, "mean": mean_ranks_of_neighbors}


def trustworthiness(
    data: Data, output: Output, n_neighbors: int = N_NEIGHBORS, ties: str = TIES
) -> Score | None:
    """1 if no point gains a neighbour, and about 0.5 by chance.

    Example:
        >>> import numpy as np
        >>> from manibench import Data, Output
        >>> X = np.random.default_rng(0).normal(size=(50, 3))
        >>> score = trustworthiness(Data(X), Output(2 * X), n_neighbors=7)
        >>> score.value, score.points.shape
        (1.0, (50,))
    """
    if (found := _comparison("trustworthiness", data, output, n_neighbors, ties)) is None:
        return None
    return found.score(_within_reach(found.in_data, found.n, found.k))


def continuity(
    data: Data, output: Output, n_neighbors: int = N_NEIGHBORS, ties: str = TIES
) -> Score | None:
    """1 if no point loses a neighbour, and about 0.5 by chance."""
    if (found := _comparison("continuity", data, output, n_neighbors, ties)) is None:
        return None
    return found.score(_within_reach(found.in_embedding, found.n, found.k))


def mrre(data: Data, output: Output, n_neighbors: int = N_NEIGHBORS) -> Score | None:
    """1 if all neighbours keep their order. It is the mean of the two directions."""
    if (found := _comparison("mrre", data, output, n_neighbors)) is None:
        return None
    places = np.arange(1, found.k + 1)
    worst = (abs(found.n - 2 * places + 1) / places).sum()
    errors = (abs(found.in_data - places) + abs(found.in_embedding - places)) / (2 * places)
    return found.score(1 - errors.sum(axis=1) / worst)


def lcmc(data: Data, output: Output, n_neighbors: int = N_NEIGHBORS) -> Score | None:
    """At most 1 - k / (n - 1), and 0 by chance."""
    if (found := _comparison("lcmc", data, output, n_neighbors)) is None:
        return None
    return found.score((found.in_data <= found.k).mean(axis=1) - found.k / (found.n - 1))


def _comparison(
    metric: str, data: Data, output: Output, n_neighbors: int, ties: str = TIES
) -> Comparison | None:
    if not isinstance(ties, str) or ties not in _RANKERS:
        raise InputError(f"metric.{metric}.ties must be {' or '.join(_RANKERS)}, but is {ties!r}.")
    return _compare(data, output, *neighborhood(metric, n_neighbors, len(data.X)), ties)


@lru_cache(maxsize=1)
def _compare(data: Data, output: Output, k: int, note: str, ties: str) -> Comparison | None:
    if (embedding := comparable(data, output)) is None:
        return None
    source, rank = original(data, output.seed), _RANKERS[ties]
    kept, embedded, blocks = source.rounded_distances, source.alike(embedding), []
    announce("ranking neighbours")
    for queries, codes in kept:
        low = embedded.distances(queries)
        high = restored(source.space, queries, codes, low, k)
        blocks.append((rank(queries, low, high, k), rank(queries, high, low, k)))
    in_data, in_embedding = (np.concatenate(parts) for parts in zip(*blocks, strict=True))
    rows = source.order[kept.queries.points]
    return Comparison(len(data.X), k, in_data, in_embedding, rows, note or kept.queries.note)


def _within_reach(ranks: NDArray[Any], n: int, k: int) -> FloatArray:
    excess = np.maximum(ranks - k, 0).sum(axis=1)
    return np.asarray(1 - excess * 2 / (k * (2 * n - 3 * k - 1)))
