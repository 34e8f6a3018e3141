"""Confine an expansion to the points that its chart may win."""

from typing import NamedTuple

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel
from manibench_atlas.assignment import Assignment, Links, Weights, switch
from manibench_atlas.expansion import best_move

# A cut's time grows faster than its size, and a proposal that wins more soon loses it to others.
_LARGEST_PROPOSAL = 3000


class Scratch(NamedTuple):
    """Arrays of one entry per point, reused so that a move costs only as much as its region.

    Attributes:
        costs: Residuals in the chart in hand. All -1 between moves, as is `marks`.
    """

    costs: FloatArray
    marks: IntArray
    queue: IntArray
    priced: IntArray


def scratch_for(n: int) -> Scratch:
    return Scratch(np.full(n, -1.0), np.full(n, -1), np.empty(n, np.intp), np.empty(n, np.intp))


@kernel()
def expand(
    X: FloatArray,
    links: Links,
    state: Assignment,
    weights: Weights,
    alpha: int,
    mean: FloatArray,
    basis: FloatArray,
    seeds: IntArray,
    scratch: Scratch,
) -> int:
    """Expand chart `alpha` around the seeds, in place. Returns how many points it won.

    A point's *promise* is its share of the present energy, less the least share that it could have
    after a switch. No set of points saves more than the sum of its promises. So the region spreads
    from the seeds through points of positive promise, and takes in the ring at which that stops.
    """
    starts, held, holder_starts, holder, _ = links
    labels, sizes, shares = state
    costs, marks, queue, priced = scratch
    centred = np.empty(X.shape[1])
    front, end, n_priced, bound = 0, len(seeds), 0, 0.0
    for i, p in enumerate(seeds):
        queue[i], marks[p] = p, 0
    completed = False
    while front < end or not completed:
        if front == end:
            end, completed = _complete_charts(labels, sizes, marks, queue, end), True
            continue
        p = queue[front]
        front += 1
        if labels[p] != alpha:
            promise = weights.chart_cost / sizes[labels[p]]
            for link in range(starts[p], starts[p + 1]):
                q = held[link]
                if costs[q] < 0:
                    costs[q] = _residual(X, q, mean, basis, centred)
                    priced[n_priced] = q
                    n_priced += 1
                promise += shares[link]
                if not (sizes[alpha] and _is_member(holder_starts, holder, labels, q, alpha)):
                    promise -= costs[q] / (holder_starts[q + 1] - holder_starts[q])
                if labels[q] != labels[p]:
                    promise += weights.smoothness * (1 + (labels[q] == alpha))
            bound += max(promise, 0.0)
            if promise <= weights.tolerance or (end >= _LARGEST_PROPOSAL and not sizes[alpha]):
                continue
        for side in (
            held[starts[p] : starts[p + 1]],
            holder[holder_starts[p] : holder_starts[p + 1]],
        ):
            for q in side:
                if marks[q] < 0:
                    queue[end], marks[q] = q, 0
                    end += 1

    size = 0
    for p in queue[:end]:
        marks[p] = -1
        if labels[p] != alpha:
            queue[size] = p
            size += 1
    moved = queue[:0]
    if bound > weights.chart_cost * (sizes[alpha] == 0):
        moved, _ = best_move(links, state, weights, alpha, queue[:size], costs, marks)
    switch(links, state, alpha, moved, costs, marks)
    for q in priced[:n_priced]:
        costs[q] = -1.0
    return len(moved)


@kernel()
def _complete_charts(
    labels: IntArray, sizes: IntArray, marks: IntArray, queue: IntArray, end: int
) -> int:
    """Queue the rest of each chart that is mostly queued, as λ is saved only if all of it goes."""
    inside = np.zeros(len(sizes), np.intp)
    for p in queue[:end]:
        inside[labels[p]] += 1
    wanted = (2 * inside >= sizes) & (inside < sizes)
    for p in range(len(labels) if wanted.any() else 0):
        if wanted[labels[p]] and marks[p] < 0:
            queue[end], marks[p] = p, 0
            end += 1
    return end


@kernel(inline="always")
def _is_member(starts: IntArray, holder: IntArray, labels: IntArray, q: int, chart: int) -> bool:
    count = 0
    for i in range(starts[q], starts[q + 1]):
        count += labels[holder[i]] == chart
    return count > 0


@kernel(fastmath=True)
def _residual(
    X: FloatArray, q: int, mean: FloatArray, basis: FloatArray, centred: FloatArray
) -> float:
    total = 0.0
    for j in range(len(mean)):
        centred[j] = X[q, j] - mean[j]
        total += centred[j] ** 2
    for axis in range(len(basis)):
        along = 0.0
        for j in range(len(mean)):
            along += basis[axis, j] * centred[j]
        total -= along**2
    return max(total, 0.0)
