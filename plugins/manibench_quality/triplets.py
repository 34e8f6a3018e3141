"""Random triplet accuracy: a score of global structure whose cost hardly grows with the data."""

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.settings import in_range
from manibench_quality import N_TRIPLETS
from manibench_quality.distances import Space, comparable
from manibench_quality.original import original, scattered
from manibench_quality.ranks import TIE

MAX_TRIPLETS = 10_000_000

_TRIPLET_STREAM = 4


def triplet_accuracy(data: Data, output: Output, n_triplets: int = N_TRIPLETS) -> Score | None:
    """The share of triplets (i, j, k) in which both spaces agree whether j or k is nearer to i.

    A tie in only one of the spaces counts as half.

    Example:
        >>> import numpy as np
        >>> from manibench import Data, Output
        >>> X = np.array([[0.0], [1], [3], [7]])
        >>> triplet_accuracy(Data(X), Output(-2 * X)).value
        1.0
    """
    n_triplets = in_range("metric.triplet_accuracy.n_triplets", n_triplets, 1, MAX_TRIPLETS)
    if (embedding := comparable(data, output)) is None:
        return None
    source = original(data, output.seed)
    triplets, in_data = source.once(
        ("triplets", n_triplets, output.seed), lambda: _draw(source.space, n_triplets, output.seed)
    )
    agreement = 1 - abs(in_data - _which_is_nearer(source.alike(embedding), triplets)) / 2
    points = scattered(agreement.mean(axis=1), source.order[triplets[0, :, 0]], len(data.X))
    return Score(float(agreement.mean()), points=points)


def _draw(space: Space, n_triplets: int, seed: int) -> tuple[IntArray, FloatArray]:
    """Shape (3, anchors, m): equally many triplets for each anchor. Then the data's answers."""
    rng, n = np.random.default_rng([seed, _TRIPLET_STREAM]), len(space.points)
    anchors = rng.permutation(n)[:n_triplets, None]
    shape = len(anchors), -(-n_triplets // n)
    # Two different steps round a circle of n reach two other points.
    first, second = rng.integers(1, n, shape), rng.integers(1, n - 1, shape)
    second += second >= first
    triplets = (anchors + np.stack([0 * first, first, second])) % n
    return triplets, _which_is_nearer(space, triplets)


def _which_is_nearer(space: Space, triplets: IntArray) -> FloatArray:
    """1 for the first, -1 for the second and 0 for a tie."""
    first, second = (space.between(triplets[0], others) for others in triplets[1:])
    return np.asarray(np.sign(second - first) * (abs(second - first) > TIE * first))
