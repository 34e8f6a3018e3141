"""Patches: the connected pieces of the charts, which are what unwrapping moves.

The energy lets one chart serve far-apart places that happen to share a plane. Moved as one body,
such a chart would pin them together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from manibench.data import FloatArray, IntArray
from manibench_atlas.charts import coordinates, fit_chart


@dataclass(frozen=True, eq=False)
class Patches:
    """m patches over n connected points, as M memberships sorted by patch.

    A *placement* has shape (m, d + 1, width): for each patch, the image of its centre and then of
    each axis. It is the supplement's E.

    Attributes:
        point: Shape (M,).
        patch: Shape (M,).
        local: Shape (M, d). The point's coordinates in the patch, which sum to 0 over a patch.
        home: Shape (n,). The patch that each point is interior to.
        frames: The placement that puts each patch where it lies in the data: equation (9).
            An axis that a patch lacks is zero.
    """

    point: IntArray
    patch: IntArray
    local: FloatArray
    home: IntArray
    frames: FloatArray

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def dim(self) -> int:
        return int(self.local.shape[1])

    @cached_property
    def sizes(self) -> IntArray:
        return np.bincount(self.patch)

    @cached_property
    def depths(self) -> IntArray:
        """How many patches hold each point."""
        return np.bincount(self.point)

    @cached_property
    def design(self) -> csr_array:
        """Takes a placement, its first two axes merged, to the position of each membership."""
        count, rows = len(self.point), self.dim + 1
        values = np.column_stack([np.ones(count), self.local]).ravel()
        columns = (self.patch[:, None] * rows + np.arange(rows)).ravel()
        starts = np.arange(count + 1) * rows
        return csr_array((values, columns, starts), shape=(count, len(self) * rows))

    @cached_property
    def totals(self) -> csr_array:
        """`design`, summed over each point's memberships."""
        return incidence(self.point, np.arange(len(self.point))) @ self.design

    def positions(self, placement: FloatArray) -> FloatArray:
        """Shape (n, width). The mean of the places that its patches give each point."""
        merged = placement.reshape(-1, placement.shape[2])
        return np.asarray(self.totals @ merged / self.depths[:, None])

    def moments(self, positions: FloatArray) -> FloatArray:
        """Shaped as a placement: for each patch, the sum of [1, local]ᵀ position."""
        return np.asarray(self.totals.T @ positions).reshape(len(self), self.dim + 1, -1)


def split_charts(X: FloatArray, graph: csr_array, labels: IntArray, dim: int) -> Patches:
    """Grow each chart's interior by its neighbours in `graph`, and fit each connected piece."""
    n = len(X)
    holder = np.concatenate([np.arange(n), np.repeat(np.arange(n), np.diff(graph.indptr))])
    held = np.concatenate([np.arange(n), graph.indices])
    # Two points of one chart are in one piece if they bring in the same member.
    membership = np.unique(labels[holder] * n + held, return_inverse=True)[1]
    nodes = n + membership.max() + 1
    pieces = connected_components(incidence(holder, n + membership, (nodes, nodes)), False)[1]
    home = pieces[:n].astype(np.intp)
    patch, point = np.divmod(np.unique(home[holder] * n + held), n)

    local = np.zeros((len(point), dim))
    frames = np.zeros((patch[-1] + 1, dim + 1, X.shape[1]))
    ends = np.cumsum(np.bincount(patch))
    for frame, start, end in zip(frames, [0, *ends[:-1]], ends, strict=True):
        members = X[point[start:end]]
        chart = fit_chart(members, dim)
        rank = len(chart.basis)
        frame[0], frame[1 : rank + 1] = chart.mean, chart.basis
        local[start:end, :rank] = coordinates(chart, members)
    return Patches(point, patch, local, home, frames)


def subdivide(graph: csr_array, labels: IntArray, seeds: IntArray) -> IntArray:
    """Finer labels: within its chart, each point goes with the nearest seed along the graph."""
    rows, columns = graph.nonzero()
    inner = graph.copy()
    inner.data[labels[rows] != labels[columns]] = 0
    inner.eliminate_zeros()
    nearest = dijkstra(inner, indices=seeds, min_only=True, return_predecessors=True)[2]
    return np.asarray(np.where(nearest >= 0, nearest, len(labels) + labels), dtype=np.intp)


def incidence(rows: IntArray, columns: IntArray, shape: tuple[int, int] | None = None) -> csr_array:
    """A matrix that counts each (row, column) pair."""
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
