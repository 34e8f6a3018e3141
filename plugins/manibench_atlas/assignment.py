"""Which chart each point is interior to, and the energy of that choice.

A point p *holds* itself and its neighbours: it makes them members of its interior chart. The state
is kept per link (p, q), so a move touches only the links near it and no chart has a table of costs.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench.numerics.kernels import kernel


class Links(NamedTuple):
    """The links (p, q) for q = p and each neighbour q of p, in two orders.

    Attributes:
        starts: Point p's links are `starts[p]:starts[p + 1]`.
        held: Each link's q.
        holder_starts: Likewise for the links to q, in the next two.
        holder: Each one's p.
        link: Each one's index in `held`.
    """

    starts: IntArray
    held: IntArray
    holder_starts: IntArray
    holder: IntArray
    link: IntArray


class Assignment(NamedTuple):
    """The state that moves change in place.

    Attributes:
        labels: Each point's interior chart.
        sizes: How many points are interior to each chart.
        shares: For each link (p, q), q's residual in p's chart, split evenly between the links that
            make q a member of that chart. Their sum is the energy's first term.
    """

    labels: IntArray
    sizes: IntArray
    shares: FloatArray


class Weights(NamedTuple):
    """λ, θ, and the amount of energy that is mere rounding error."""

    chart_cost: float
    smoothness: float
    tolerance: float


def link_points(graph: csr_array) -> Links:
    n = graph.shape[0]
    starts = np.asarray(graph.indptr + np.arange(n + 1), dtype=np.intp)
    held = np.insert(graph.indices.astype(np.intp), graph.indptr[:-1], np.arange(n))
    link = np.argsort(held, kind="stable")
    holder = np.repeat(np.arange(n), np.diff(starts))[link]
    return Links(starts, held, np.searchsorted(held[link], np.arange(n + 1)), holder, link)


def energy(links: Links, state: Assignment, weights: Weights) -> float:
    total = state.shares.sum() + weights.chart_cost * np.count_nonzero(state.sizes)
    if weights.smoothness:
        own = np.repeat(state.labels, np.diff(links.starts))
        total += weights.smoothness * np.count_nonzero(own != state.labels[links.held])
    return float(total)


@kernel()
def held_by(links: Links, points: IntArray, marks: IntArray) -> IntArray:
    """The points and their neighbours, once each. `marks` is scratch space, all -1."""
    starts, held = links.starts, links.held
    bound = 0
    for p in points:
        bound += starts[p + 1] - starts[p]
    found, count = np.empty(bound, np.intp), 0
    for p in points:
        for link in range(starts[p], starts[p + 1]):
            if marks[held[link]] < 0:
                marks[held[link]] = 0
                found[count] = held[link]
                count += 1
    for q in found[:count]:
        marks[q] = -1
    return found[:count]


@kernel()
def charge(
    links: Links, state: Assignment, chart: int, members: IntArray, costs: FloatArray
) -> None:
    """Record `costs[q]` as the residual in the chart of each of these members."""
    holder, link, labels, shares = links.holder, links.link, state.labels, state.shares
    for q in members:
        first, last = links.holder_starts[q], links.holder_starts[q + 1]
        count = 0
        for i in range(first, last):
            count += labels[holder[i]] == chart
        for i in range(first, last):
            if labels[holder[i]] == chart:
                shares[link[i]] = costs[q] / count


@kernel()
def switch(
    links: Links,
    state: Assignment,
    chart: int,
    points: IntArray,
    costs: FloatArray,
    marks: IntArray,
) -> None:
    """Make the points interior to the chart, in which point q has the residual `costs[q]`."""
    holder, link = links.holder, links.link
    labels, sizes, shares = state
    for p in points:
        old = labels[p]
        labels[p] = chart
        sizes[old] -= 1
        sizes[chart] += 1
        # The holders that stay behind take over p's share.
        for own in range(links.starts[p], links.starts[p + 1]):
            q = links.held[own]
            first, last = links.holder_starts[q], links.holder_starts[q + 1]
            staying = 0
            for i in range(first, last):
                staying += labels[holder[i]] == old
            for i in range(first, last):
                if labels[holder[i]] == old:
                    shares[link[i]] += shares[own] / staying
    charge(links, state, chart, held_by(links, points, marks), costs)
