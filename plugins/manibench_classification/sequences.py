"""1-NN errors on frames in time, with whole blocks of time on each side of every split.

A frame's nearest neighbour is the next frame, so a random split would score any method as perfect.
"""

import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.numerics.holdout import evenly
from manibench.numerics.neighbors import nearest_neighbors
from manibench.numerics.scaling import unit_scale
from manibench_classification.classifying import Errors, classify
from manibench_classification.protocol import N_SPLITS, training_masks

N_BLOCKS = 20
MOST_FRAMES_IN_A_BLOCK = 100

Refit = Callable[[FloatArray, FloatArray], tuple[FloatArray, FloatArray]]


def errors_in_time(points: FloatArray, labels: IntArray, seed: int) -> Errors:
    """The errors of 1-NN among `points`. For validation too, no frame is its own block's judge."""
    frames, blocks, training = _splits(len(labels), N_SPLITS, seed)
    return classify(frames, _ranking(points[frames], frames, blocks), labels, training, blocks)


def holdout_errors_in_time(
    X: FloatArray, refit: Refit, labels: IntArray, n_splits: int, seed: int
) -> Errors:
    """The same, with the method fitted anew to the training frames of each split."""
    (frames, blocks, training), errors = _splits(len(labels), n_splits, seed), []
    for mask in training:
        known, new = frames[mask[frames]], frames[~mask[frames]]
        both = np.r_[known, new]
        ranking = _ranking(np.concatenate(refit(X[known], X[new])), both, blocks)
        errors.append(classify(both, ranking, labels, mask[None], blocks))
    return reduce(operator.add, errors)


def _splits(n: int, n_splits: int, seed: int) -> tuple[IntArray, IntArray, BoolArray]:
    """The frames that take part, each row's block, and which rows each split trains on."""
    count = min(N_BLOCKS, max(2, n // 2))
    blocks = np.arange(n) * count // n
    # Only the later half of each block takes part, which leaves a gap between any two.
    halves = [np.array_split(np.flatnonzero(blocks == block), 2) for block in range(count)]
    used = [later if len(later) else earlier for earlier, later in halves]
    frames = np.concatenate([rows[evenly(len(rows), MOST_FRAMES_IN_A_BLOCK)] for rows in used])
    return frames, blocks, training_masks(np.zeros(count, np.intp), n_splits, seed)[:, blocks]


def _ranking(points: FloatArray, frames: IntArray, blocks: IntArray) -> IntArray:
    """For each frame, the nearest frame of every other block, the nearest first."""
    points, own = unit_scale(points), blocks[frames]
    found, lengths = [], []
    for block in np.unique(own):
        nearest, distances = nearest_neighbors(points[own == block], 1, points)
        found.append(frames[own == block][nearest[:, 0]])
        lengths.append(np.where(own == block, np.inf, distances[:, 0]))
    order = np.argsort(np.transpose(lengths), axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(np.transpose(found), order, axis=1)
