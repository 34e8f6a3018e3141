"""Random half splits, and 1-NN errors on them from one ranking of each point's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from manibench.data import BoolArray, FloatArray, IntArray

N_SPLITS = 100
N_GROUPS = 40
RANKING_DEPTH = 48

# Streams of their own, so that splits and groups are unrelated to data drawn with the same seed.
_SPLIT_STREAM, _GROUP_STREAM = 1, 2
_BATCH_ELEMENTS = 2**16


@dataclass(frozen=True)
class SplitErrors:
    """Errors in percent, with a row for each split, and counts for each point.

    Attributes:
        test: Shape (s,). Test points, classified by training points.
        validation: Shape (s,). Training points, each classified by the others.
        replicates: Shape (s, g). `test` without one group, as queries and as neighbours.
        times_tested: Shape (n,). In how many splits each point is a test point.
        times_wrong: Shape (n,). In how many of those it is misclassified.
        ran_out: Whether some test point's ranking held no training point.
    """

    test: FloatArray
    validation: FloatArray
    replicates: FloatArray
    times_tested: IntArray
    times_wrong: IntArray
    ran_out: bool

    @classmethod
    def join(cls, parts: Sequence["SplitErrors"]) -> "SplitErrors":
        """The errors of all the parts' splits."""
        return cls(
            np.concatenate([part.test for part in parts]),
            np.concatenate([part.validation for part in parts]),
            np.concatenate([part.replicates for part in parts]),
            np.sum([part.times_tested for part in parts], axis=0),
            np.sum([part.times_wrong for part in parts], axis=0),
            any(part.ran_out for part in parts),
        )


def training_masks(labels: IntArray, n_splits: int, seed: int) -> BoolArray:
    """Shape (n_splits, n). Each row marks half of each class for training, rounded up.

    Asking for fewer splits gives the first of the same ones.
    """
    sizes = np.bincount(labels)
    in_first_half = np.concatenate([np.arange(size) < size / 2 for size in sizes])
    # NumPy's stable sort of narrow integers is a radix sort.
    codes = labels.astype(np.min_scalar_type(len(sizes)))
    rng = np.random.default_rng([seed, _SPLIT_STREAM])
    masks = np.empty((n_splits, len(labels)), dtype=bool)
    for mask in masks:
        shuffled = rng.permutation(len(labels))
        mask[shuffled[np.argsort(codes[shuffled], kind="stable")]] = in_first_half
    return masks


def jackknife_groups(n_samples: int, seed: int) -> IntArray:
    """Each point's group: 40 of equal size, or one for each of fewer points."""
    return np.random.default_rng([seed, _GROUP_STREAM]).permutation(n_samples) % N_GROUPS


def split_errors(
    ranking: IntArray, labels: IntArray, training: BoolArray, groups: IntArray
) -> SplitErrors:
    """Classify each point by the first training point in its row of `ranking`.

    Args:
        ranking: Shape (n, k). Other points, nearest first, padded with -1. A point whose row
            holds no training point counts as misclassified.
        labels: Shape (n,). Classes, coded from 0.
        training: Shape (s, n). Each split has at least one training and one test point.
        groups: Shape (n,). Jackknife groups, coded from 0.
    """
    step = max(1, _BATCH_ELEMENTS // len(labels))
    batches = (
        _batch_errors(ranking, labels, training[start : start + step], groups)
        for start in range(0, len(training), step)
    )
    # Joining one at a time keeps a single set of counts in memory.
    return reduce(lambda earlier, batch: SplitErrors.join([earlier, batch]), batches)


def _batch_errors(
    ranking: IntArray, labels: IntArray, training: BoolArray, groups: IntArray
) -> SplitErrors:
    n_splits, n_groups = len(training), groups.max() + 1
    # The padding, -1, indexes an extra point that has no class and is in no training set.
    labels, groups = np.append(labels, -1), np.append(groups, 0)
    usable = np.pad(training, ((0, 0), (0, 1)))

    def nearest(split: IntArray, point: IntArray, removed: IntArray | None = None) -> IntArray:
        found = np.full(len(point), -1)
        pending = np.arange(len(point))
        for column in ranking.T:
            candidate = column[point[pending]]
            accepted = usable[split[pending], candidate]
            if removed is not None:
                accepted &= groups[candidate] != removed[pending]
            found[pending] = np.where(accepted, candidate, -1)
            pending = pending[~accepted]
            if not len(pending):
                break
        return found

    def tally(split: IntArray, group: IntArray, weights: BoolArray | FloatArray) -> FloatArray:
        totals = np.bincount(split * n_groups + group, weights, n_splits * n_groups)
        return np.asarray(totals, dtype=np.float64).reshape(n_splits, n_groups)

    split, point = np.nonzero(training)
    wrong = labels[nearest(split, point)] != labels[point]
    validation = np.bincount(split, wrong) / training.sum(axis=1)

    split, point = np.nonzero(~training)
    first = nearest(split, point)
    wrong = labels[first] != labels[point]
    errors = tally(split, groups[point], wrong)
    queries = tally(split, groups[point], np.ones(len(point)))
    test = errors.sum(axis=1) / queries.sum(axis=1)

    # Only the removal of its neighbour's group can change a point's class.
    removed = groups[first]
    change = (labels[nearest(split, point, removed)] != labels[point]) - wrong.astype(np.float64)
    errors_left = errors.sum(axis=1, keepdims=True) - errors
    errors_left += tally(split, removed, change * (removed != groups[point]))
    queries_left = queries.sum(axis=1, keepdims=True) - queries
    replicates = np.where(queries_left > 0, errors_left / queries_left.clip(1), test[:, None])
    return SplitErrors(
        100 * test,
        100 * validation,
        100 * replicates,
        times_tested=(~training).sum(axis=0),
        times_wrong=np.bincount(point[wrong], minlength=len(ranking)),
        ran_out=bool((first < 0).any()),
    )
