"""Classes judged by nearest neighbours. A metric is None where the labels can tell nothing."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.scaling import unit_scale
from manibench.numerics.settings import whole
from manibench_classification import HOLDOUT_SPLITS, N_NEIGHBORS
from manibench_classification.labels import classes, judged, n_queries, unreduced_error
from manibench_classification.protocol import (
    N_SPLITS,
    RANKING_DEPTH,
    SplitErrors,
    jackknife_groups,
    split_errors,
    training_masks,
)


@lru_cache(maxsize=1)
def nn_error(data: Data, output: Output) -> Score | None:
    """The error of 1-NN in the embedding, in percent, over 100 random half splits.

    Example:
        >>> import numpy as np
        >>> from manibench import Data, Output
        >>> X = np.array([[0.0], [1], [8], [9]])
        >>> nn_error(Data(X, labels=np.array([0, 0, 1, 1])), Output(X)).value
        0.0
    """
    labels = classes(data)
    if labels is None or output.embedding is None:
        return None
    depth = RANKING_DEPTH
    # Each further place halves the chance that a ranking holds no training point.
    while (errors := _classify(_rank(output.embedding, depth), labels, output.seed)).ran_out:
        depth *= 2
    return _score(data, errors)


def model_nn_error(data: Data, output: Output) -> Score | None:
    """The same by the method's own ranking of neighbours, if it has one."""
    labels = classes(data)
    if labels is None:
        return None
    if output.neighbors is not None:
        score = _score(data, _classify(output.neighbors, labels, output.seed))
    elif (in_embedding := nn_error(data, output)) is not None:
        score = in_embedding
    else:
        return None
    if n_queries(data) < len(labels):
        score = replace(score, note=f"no reduction is scored on {n_queries(data)} sampled points")
    return replace(score, unreduced=unreduced_error(data, output.seed))


def holdout_nn_error(data: Data, output: Output, n_splits: int = HOLDOUT_SPLITS) -> Score | None:
    """The error on points that the method did not see, on the first splits of `nn_error`."""
    n_splits = whole("metric.holdout_nn_error.n_splits", n_splits)
    labels = classes(data)
    if labels is None or output.refit is None:
        return None
    groups = jackknife_groups(len(labels), output.seed)
    errors = []
    for mask in training_masks(labels, n_splits, output.seed):
        both = unit_scale(np.concatenate(output.refit(data.X[mask], data.X[~mask])))
        known, new = np.split(both, [mask.sum()])
        nearest, _ = nearest_neighbors(known, min(RANKING_DEPTH, len(known)), new)
        ranking = np.full((len(labels), nearest.shape[1]), -1)
        ranking[~mask] = np.flatnonzero(mask)[nearest]
        errors.append(split_errors(ranking, labels, mask[None], groups))
    return replace(_score(data, SplitErrors.join(errors)), validation=None)


def neighborhood_hit(data: Data, output: Output, n_neighbors: int = N_NEIGHBORS) -> Score | None:
    """The share of a point's nearest neighbours in the embedding that have its class."""
    n_neighbors = whole("metric.neighborhood_hit.n_neighbors", n_neighbors)
    labels = classes(data)
    if labels is None or output.embedding is None:
        return None
    # With every other point as a neighbour, all embeddings would score the same.
    k = min(n_neighbors, (len(labels) - 1) // 2)
    hits = (labels[_rank(output.embedding, k)] == labels[:, None]).mean(axis=1)
    note = "" if k == n_neighbors else f"k = {k}, as there are only {len(labels)} points"
    return judged(data, Score(float(hits.mean()), note, points=hits))


def _rank(embedding: FloatArray, depth: int) -> IntArray:
    return nearest_neighbors(unit_scale(embedding), min(depth, len(embedding) - 1))[0]


def _classify(ranking: IntArray, labels: IntArray, seed: int) -> SplitErrors:
    training = training_masks(labels, N_SPLITS, seed)
    return split_errors(ranking, labels, training, jackknife_groups(len(labels), seed))


def _score(data: Data, errors: SplitErrors) -> Score:
    score = Score(
        float(errors.test.mean()),
        splits=errors.test,
        validation=errors.validation,
        replicates=errors.replicates,
        points=100
        * errors.times_wrong
        / np.where(errors.times_tested, errors.times_tested, np.nan),
    )
    return judged(data, score)
