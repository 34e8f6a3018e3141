"""What the label metrics share: the classes, and what the data itself can say of them."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from manibench import Data, Score
from manibench.data import IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.scaling import unit_scale
from manibench_classification.protocol import N_SPLITS, RANKING_DEPTH, training_masks

SEARCH_BUDGET = 10**11
"""Queries × points × features that the search of the unreduced data may cost."""
FEWEST_QUERIES = 2_000

_SAMPLE_STREAM = 3
# Picking the nearest from a row of distances costs as much as this many features.
_FEWEST_FEATURES = 100


@lru_cache(maxsize=1)
def classes(data: Data) -> IntArray | None:
    """Shape (n,). Labels coded from 0, if there are two classes and one of them has two points."""
    if data.labels is None:
        return None
    names, codes = np.unique(data.labels, return_inverse=True)
    return codes if 1 < len(names) < len(codes) else None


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
    labels, (queries, ranking) = _known_classes(data), _data_neighbors(data)
    wrong = tested = 0
    for mask in training_masks(labels, N_SPLITS, seed):
        test = ~mask[queries]
        rows = ranking[test]
        nearest = rows[np.arange(len(rows)), mask[rows].argmax(axis=1)]
        wrong += int((labels[nearest] != labels[queries[test]]).sum())
        tested += len(rows)
    return 100 * wrong / max(tested, 1)


def n_queries(data: Data) -> int:
    """How many points `unreduced_error` classifies."""
    n, n_features = data.X.shape
    return min(n, max(FEWEST_QUERIES, SEARCH_BUDGET // (n * max(n_features, _FEWEST_FEATURES))))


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
    X, n = unit_scale(data.X), len(data.X)
    queries, depth = sample(n, n_queries(data), 0), min(RANKING_DEPTH, n - 1)
    if len(queries) == n:
        return queries, nearest_neighbors(X, depth)[0]
    # A query finds itself too, but a test point is never among the training points.
    return queries, nearest_neighbors(X, depth + 1, X[queries])[0]
