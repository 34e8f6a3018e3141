"""What the label metrics share: the classes, and what the data itself can say of them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from manibench import Data, Score
from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors, neighbors_of
from manibench.numerics.progress import announce
from manibench.numerics.scaling import unit_scale
from manibench_classification.classifying import classify
from manibench_classification.protocol import (
    N_SPLITS,
    RANKING_DEPTH,
    jackknife_groups,
    training_masks,
)
from manibench_classification.sequences import errors_in_time

EXACT_POINTS = 5_000
"""Up to this many points, all are classified, whatever it costs."""
SEARCH_BUDGET = 10**11
"""Queries × points × features that a search may cost."""
FEWEST_QUERIES, WIDE_QUERIES, MOST_QUERIES = 2_000, 5_000, 100_000

_SAMPLE_STREAM = 3
# Picking the nearest from a row of distances costs as much as this many features.
_FEWEST_FEATURES = 100
# With no more features than this, a tree finds a point's neighbours in logarithmic time.
_NARROW = 3


@lru_cache(maxsize=1)
def classes(data: Data) -> IntArray | None:
    """Shape (n,). Labels coded from 0, if there are two classes and one of them has two points."""
    if data.labels is None:
        return None
    names, codes = np.unique(data.labels, return_inverse=True)
    return codes if 1 < len(names) < len(codes) else None


@lru_cache(maxsize=1)
def splits(data: Data, seed: int) -> tuple[BoolArray, IntArray]:
    """The training masks and the jackknife groups that every method gets."""
    labels = _known_classes(data)
    return training_masks(labels, N_SPLITS, seed), jackknife_groups(len(labels), seed)


def judged(data: Data, score: Score) -> Score:
    """`score`, marked as uninformative if 1-NN on the data is no better than a constant guess.

    The seed is fixed, so that all runs on the same data get the same verdict.
    """
    error, guessing = unreduced_error(data, 0), _guessing_error(data)
    if error < guessing:
        return score
    return replace(
        score,
        uninformative=f"With no reduction, 1-NN errs on {error:.1f} % of points, and guessing the "
        f"largest class errs on {guessing:.1f} %, so distances say little about these labels.",
    )


@lru_cache(maxsize=2)
def unreduced_error(data: Data, seed: int) -> float:
    """The `nn_error` of the data itself, or on large data that of a sample of its points."""
    if data.sequence:
        return float(errors_in_time(data.X, _known_classes(data), seed).test.mean())
    queries, ranking = _data_neighbors(data)
    errors = classify(queries, ranking, _known_classes(data), *splits(data, seed))
    return 100 * int(errors.times_wrong.sum()) / max(int(errors.times_tested.sum()), 1)


def choose_queries(n: int, n_features: int = 1, depth: int = RANKING_DEPTH) -> IntArray:
    """The points to classify: all, or as many as can have `depth` neighbours found for them.

    The sample depends on nothing else, so methods are compared on the same points.
    """
    affordable = SEARCH_BUDGET // (n * max(n_features, _FEWEST_FEATURES))
    most = MOST_QUERIES * RANKING_DEPTH // max(depth, RANKING_DEPTH)
    is_cheap = n_features <= _NARROW or n <= affordable
    size = most if is_cheap else min(most, affordable, WIDE_QUERIES)
    return sample(n, n if n <= EXACT_POINTS else max(size, FEWEST_QUERIES), 0)


def rank_neighbors(points: FloatArray, queries: IntArray, depth: int) -> IntArray:
    """Shape (len(queries), at most depth). Each query's nearest among all the other points."""
    announce("finding neighbours")
    points, depth = unit_scale(points), min(depth, len(points) - 1)
    if len(queries) == len(points):
        return nearest_neighbors(points, depth)[0]
    return neighbors_of(points, depth, queries)[0]


def sample(n: int, size: int, seed: int) -> IntArray:
    """At most `size` of the indices below `n`, in order."""
    return np.sort(np.random.default_rng([seed, _SAMPLE_STREAM]).permutation(n)[:size])


def _known_classes(data: Data) -> IntArray:
    labels = classes(data)
    assert labels is not None
    return labels


def _guessing_error(data: Data) -> float:
    tested = np.bincount(_known_classes(data)) // 2
    return 100 * int(tested.sum() - tested.max()) / int(tested.sum())


@lru_cache(maxsize=1)
def _data_neighbors(data: Data) -> tuple[IntArray, IntArray]:
    queries = choose_queries(*data.X.shape)
    return queries, rank_neighbors(data.X, queries, RANKING_DEPTH)
