"""Ranks from rows of distances. A point's own rank is 0, and a tie goes to the lower index."""

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel

TIE = 1e-11
"""Distances within this share of each other are equal: scaling or rotating moves them by less."""

# Counting passes over a row once for each neighbour, so for many neighbours a sort is quicker.
_MOST_COUNTED = 100


def ranks_of_neighbors(
    queries: IntArray, chooser: FloatArray, ranker: FloatArray, k: int
) -> IntArray:
    """Shape (len(queries), k). The ranks by `ranker` of the `k` nearest points by `chooser`."""
    if k <= _MOST_COUNTED:
        return _count_ranks(queries, chooser, ranker, k)
    ranks = np.empty((len(queries), k), dtype=np.intp)
    for r, query in enumerate(queries):
        places, ranked = (all_ranks(row, row.argsort(), query) for row in (chooser[r], ranker[r]))
        near = (places > 0) & (places <= k)
        ranks[r, places[near] - 1] = ranked[near]
    return ranks


def mean_ranks_of_neighbors(
    queries: IntArray, chooser: FloatArray, ranker: FloatArray, k: int
) -> FloatArray:
    """Like `ranks_of_neighbors`, but points that tie by `ranker` share the mean of their ranks."""
    ranks = np.empty((len(queries), k))
    for r, query in enumerate(queries):
        ascending, gaps = np.sort(ranker[r]), ranker[r, nearest(chooser[r], query, k)]
        first = np.searchsorted(ascending, gaps * (1 - TIE)).clip(1)
        last = np.searchsorted(ascending, gaps * (1 + TIE), side="right") - 1
        ranks[r] = (first + last) / 2
    return ranks


@kernel()
def _count_ranks(queries: IntArray, chooser: FloatArray, ranker: FloatArray, k: int) -> IntArray:
    ranks = np.empty((len(queries), k), dtype=np.intp)
    for r, query in enumerate(queries):
        row = ranker[r]
        for place, j in enumerate(nearest(chooser[r], query, k)):
            at_most, below = row[j] * (1 + TIE), row[j] * (1 - TIE)
            ahead = _count_up_to(row[:j], at_most)
            ahead += _count_up_to(row[j + 1 :], np.nextafter(below, -1.0))
            # The query is among those counted, unless j is its twin and has the lower index.
            ranks[r, place] = ahead + (row[j] == 0 and j < query)
    return ranks


@kernel()
def all_ranks(row: FloatArray, by_distance: IntArray, query: int) -> IntArray:
    """Every point's rank, given an `argsort` of the row."""
    group = np.empty(len(row), dtype=np.intp)
    first = 0
    for place, j in enumerate(by_distance):
        if row[j] > row[by_distance[first]] * (1 + TIE):
            first = place
        group[j] = first
    # A group is named for its first rank, which goes to the query in the group at distance 0.
    next_rank = np.arange(len(row))
    next_rank[0] = 1
    ranks = np.zeros(len(row), dtype=np.intp)
    for j in range(len(row)):
        if j != query:
            ranks[j] = next_rank[group[j]]
            next_rank[group[j]] += 1
    return ranks


def mean_ranks(distances: FloatArray) -> FloatArray:
    """Ranks less their mean, where tied distances share the mean of theirs."""
    order = np.argsort(distances)
    ascending = distances[order]
    edges = np.flatnonzero(np.r_[True, ascending[1:] > ascending[:-1] * (1 + TIE), True])
    ascending[order] = np.repeat((edges[:-1] + edges[1:] - len(order)) / 2, np.diff(edges))
    return ascending


def correlation(first: FloatArray, second: FloatArray) -> float | None:
    """Spearman's ρ from two sets of `mean_ranks`, or None if one of them is all ties."""
    spread = (first @ first) * (second @ second)
    return float(first @ second / np.sqrt(spread)) if spread else None


@kernel()
def nearest(row: FloatArray, query: int, k: int) -> IntArray:
    """The `k` nearest other points, the nearest first."""
    found = np.zeros(k, dtype=np.intp)
    bars = np.full(k, np.inf)
    last_bar = np.inf
    for j in range(len(row)):
        if row[j] < last_bar and j != query:
            place = k - 1
            while place and row[j] < bars[place - 1]:
                found[place], bars[place] = found[place - 1], bars[place - 1]
                place -= 1
            found[place], bars[place] = j, row[j] * (1 - TIE)
            last_bar = bars[k - 1]
    return found


@kernel()
def _count_up_to(values: FloatArray, limit: float) -> int:
    count = 0
    for j in range(len(values)):
        count += values[j] <= limit
    return count
