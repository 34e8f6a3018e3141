"""The metrics. Each is None where the labels cannot tell a good output from a bad one."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from manibench import Data, Output, Score
from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench_classification.protocol import jackknife_groups, split_errors, training_masks

RANKING_DEPTH = 48
N_SPLITS = 100
N_HOLDOUT_SPLITS = 5
HIT_NEIGHBORS = 10


@lru_cache(maxsize=1)
def nn_error(data: Data, output: Output) -> Score | None:
    """The error of 1-NN in the embedding, over random half splits."""
    labels = _classes(data)
    if labels is None or output.embedding is None:
        return None
    return _score(_rank(output.embedding, RANKING_DEPTH), labels, output.seed)


def model_nn_error(data: Data, output: Output) -> Score | None:
    """The Atlas paper's protocol, on the method's own ranking or else on its embedding."""
    labels = _classes(data)
    if labels is None:
        return None
    own = output.neighbors
    score = nn_error(data, output) if own is None else _score(own, labels, output.seed)
    return score and replace(score, unreduced=_unreduced(data, output.seed))


@lru_cache(maxsize=8)
def _unreduced(data: Data, seed: int) -> float | None:
    score = nn_error(data, Output(data.X, seed))
    return score and score.value


def _score(ranking: IntArray, labels: IntArray, seed: int) -> Score:
    training = training_masks(labels, N_SPLITS, seed)
    errors = split_errors(ranking, labels, training, jackknife_groups(len(labels), seed))
    return Score(
        float(errors.test.mean()),
        splits=errors.test,
        validation=errors.validation,
        replicates=errors.replicates,
    )


def holdout_nn_error(data: Data, output: Output) -> Score | None:
    """The error on points that the method did not see, on the first splits of `nn_error`."""
    labels = _classes(data)
    if labels is None or output.refit is None:
        return None
    groups = jackknife_groups(len(labels), output.seed)
    errors = []
    for mask in training_masks(labels, N_HOLDOUT_SPLITS, output.seed):
        known, new = output.refit(data.X[mask], data.X[~mask])
        nearest, _ = nearest_neighbors(known, min(RANKING_DEPTH, len(known)), new)
        ranking = np.full((len(labels), nearest.shape[1]), -1)
        ranking[~mask] = np.flatnonzero(mask)[nearest]
        errors.append(split_errors(ranking, labels, mask[None], groups))
    splits = np.concatenate([split.test for split in errors])
    replicates = np.concatenate([split.replicates for split in errors])
    return Score(float(splits.mean()), splits=splits, replicates=replicates)


def cluster_error(data: Data, output: Output) -> float | None:
    """Percent of points outside the best one-to-one matching of clusters to classes."""
    from scipy.optimize import linear_sum_assignment

    labels = _classes(data)
    if labels is None or output.clusters is None:
        return None
    _, clusters = np.unique(output.clusters, return_inverse=True)
    counts = np.zeros((labels.max() + 1, clusters.max() + 1))
    np.add.at(counts, (labels, clusters), 1)
    matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return float(100 * (1 - matched / len(labels)))


def neighborhood_hit(data: Data, output: Output) -> Score | None:
    """The share of a point's nearest neighbours in the embedding that have its class."""
    labels = _classes(data)
    if labels is None or output.embedding is None:
        return None
    # With every other point as a neighbour, all embeddings would score the same.
    k = min(HIT_NEIGHBORS, (len(labels) - 1) // 2)
    hits = labels[_rank(output.embedding, k)] == labels[:, None]
    note = "" if k == HIT_NEIGHBORS else f"k = {k}, as there are only {len(labels)} points"
    return Score(float(hits.mean()), note)


def _classes(data: Data) -> IntArray | None:
    """Labels coded from 0, if there are two classes and one of them has two points."""
    if data.labels is None:
        return None
    classes, codes = np.unique(data.labels, return_inverse=True)
    return codes if 1 < len(classes) < len(codes) else None


def _rank(embedding: FloatArray, depth: int) -> IntArray:
    return nearest_neighbors(embedding, min(depth, len(embedding) - 1))[0]
