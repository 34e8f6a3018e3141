"""Classes judged by nearest neighbours. A metric is None where the labels can tell nothing."""

import operator
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np

from manibench import Data, Output, Score
from manibench.data import IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.scaling import unit_scale
from manibench.numerics.settings import whole
from manibench_classification import HOLDOUT_SPLITS, N_NEIGHBORS
from manibench_classification.classifying import Errors, classify
from manibench_classification.labels import (
    choose_queries,
    classes,
    judged,
    rank_neighbors,
    splits,
    unreduced_error,
)
from manibench_classification.protocol import RANKING_DEPTH, jackknife_groups, training_masks
from manibench_classification.sequences import errors_in_time, holdout_errors_in_time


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
    if data.sequence:
        score = _score(data, errors_in_time(output.embedding, labels, output.seed))
        return _with_unreduced(data, score, output.seed)
    queries, depth = choose_queries(*output.embedding.shape), RANKING_DEPTH
    while True:
        ranking = rank_neighbors(output.embedding, queries, depth)
        errors = classify(queries, ranking, labels, *splits(data, output.seed))
        if not errors.ran_out:
            return _with_unreduced(data, _score(data, errors, queries), output.seed)
        # Each further place halves the chance that a ranking holds no training point.
        depth *= 2


def model_nn_error(data: Data, output: Output) -> Score | None:
    """The same by the method's own ranking of neighbours, if it has one."""
    labels = classes(data)
    if labels is None or output.neighbors is None:
        return nn_error(data, output)
    if data.sequence:
        # Its few nearest are the frames just before and after, which may not judge it.
        return None
    queries = choose_queries(len(labels))
    errors = classify(queries, output.neighbors[queries], labels, *splits(data, output.seed))
    return _with_unreduced(data, _score(data, errors, queries), output.seed)


def holdout_nn_error(data: Data, output: Output, n_splits: int = HOLDOUT_SPLITS) -> Score | None:
    """The error on points that the method did not see, on the first splits of `nn_error`."""
    n_splits = whole("metric.holdout_nn_error.n_splits", n_splits)
    labels = classes(data)
    if labels is None or output.refit is None:
        return None
    if data.sequence:
        in_time = holdout_errors_in_time(data.X, output.refit, labels, n_splits, output.seed)
        return replace(_score(data, in_time), validation=None)
    groups = jackknife_groups(len(labels), output.seed)
    errors = []
    for mask in training_masks(labels, n_splits, output.seed):
        both = unit_scale(np.concatenate(output.refit(data.X[mask], data.X[~mask])))
        known, new = np.split(both, [mask.sum()])
        queries = choose_queries(*both.shape)
        tested = queries[~mask[queries]]
        asked = new[np.cumsum(~mask)[tested] - 1]
        nearest, _ = nearest_neighbors(known, min(RANKING_DEPTH, len(known)), asked)
        errors.append(classify(tested, np.flatnonzero(mask)[nearest], labels, mask[None], groups))
    return replace(_score(data, reduce(operator.add, errors), queries), validation=None)


def neighborhood_hit(data: Data, output: Output, n_neighbors: int = N_NEIGHBORS) -> Score | None:
    """The share of a point's nearest neighbours in the embedding that have its class."""
    n_neighbors = whole("metric.neighborhood_hit.n_neighbors", n_neighbors)
    labels = classes(data)
    if labels is None or output.embedding is None:
        return None
    # With every other point as a neighbour, all embeddings would score the same.
    k = min(n_neighbors, (len(labels) - 1) // 2)
    queries = choose_queries(len(labels), output.embedding.shape[1], k)
    found = labels[rank_neighbors(output.embedding, queries, k)]
    hits = np.full(len(labels), np.nan)
    hits[queries] = (found == labels[queries, None]).mean(axis=1)
    few = "" if k == n_neighbors else f"k = {k}, as there are only {len(labels)} points"
    note = "; ".join(filter(None, [few, _sample_note(queries, len(labels))]))
    return judged(data, Score(float(hits[queries].mean()), note, points=hits))


def _with_unreduced(data: Data, score: Score, seed: int) -> Score:
    if not data.sequence and (count := len(choose_queries(*data.X.shape))) < len(data.X):
        notes = score.note, f"no reduction is scored on {count} sampled points"
        score = replace(score, note="; ".join(filter(None, notes)))
    return replace(score, unreduced=unreduced_error(data, seed))


def _sample_note(queries: IntArray, n: int) -> str:
    return f"from a sample of {len(queries)} of the {n} points" if len(queries) < n else ""


def _score(data: Data, errors: Errors, queries: IntArray | None = None) -> Score:
    """Without `queries`, the errors are those of a sequence."""
    tested = np.where(errors.times_tested, errors.times_tested, np.nan)
    score = Score(
        float(errors.test.mean()),
        "split in blocks of time" if queries is None else _sample_note(queries, len(data.X)),
        splits=errors.test,
        validation=errors.validation,
        replicates=errors.replicates,
        points=100 * errors.times_wrong / tested,
    )
    return judged(data, score)
