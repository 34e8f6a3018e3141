"""Whether an embedding shows where the data is dense."""

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray
from manibench.numerics.progress import announce
from manibench_quality import N_NEIGHBORS
from manibench_quality.distances import Space, comparable
from manibench_quality.original import Queries, original
from manibench_quality.parameters import neighborhood
from manibench_quality.ranks import correlation, mean_ranks


def density_preservation(
    data: Data, output: Output, n_neighbors: int = N_NEIGHBORS
) -> Score | None:
    """Spearman's ρ, over points, of the mean distance to the nearest neighbours in each space.

    Ranks stand in for the usual logarithms, which a point with many duplicates does not have.
    """
    k, note = neighborhood("density_preservation", n_neighbors, len(data.X))
    if (embedding := comparable(data, output)) is None:
        return None
    source = original(data, output.seed)
    queries = source.queries()
    announce("measuring densities")
    in_data = source.once(("radii", k), lambda: _radius_ranks(queries, source.space, k))
    value = correlation(in_data, _radius_ranks(queries, source.alike(embedding), k))
    return None if value is None else Score(value, note or queries.note)


def _radius_ranks(queries: Queries, space: Space, k: int) -> FloatArray:
    # The k + 1 smallest distances include the point's own, which adds nothing.
    sums = [np.partition(space.distances(block), k)[:, : k + 1].sum(1) for block in queries.blocks]
    return mean_ranks(np.concatenate(sums))
