"""Patches: the connected pieces of the charts, which are what unwrapping moves.

The energy lets one chart serve far-apart places that happen to share a plane. Moved as one body,
such a chart would pin them together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from manibench.data import FloatArray, IntArray
from manibench_atlas.charts import Chart, fit_chart, update_chart
from manibench_atlas.fitting import FULL_SEARCH_POINTS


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
        looseness: The patches' residual as a share of their variance: what noise and bending
            leave over.
    """

    point: IntArray
    patch: IntArray
    local: FloatArray
    home: IntArray
    frames: FloatArray
    looseness: float

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def dim(self) -> int:
        return int(self.local.shape[1])

    @property
    def centre(self) -> FloatArray:
        """Shape (D,). Where the patches lie in the data."""
        return np.asarray(np.average(self.frames[:, 0], axis=0, weights=np.bincount(self.home)))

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
    def home_design(self) -> csr_array:
        """The rows of `design` that place each point in its home patch, in the points' order."""
        at_home = np.flatnonzero(self.home[self.point] == self.patch)
        return self.design[at_home[np.argsort(self.point[at_home])]]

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
    return _fit_patches(X, point, patch, home, [None] * (patch[-1] + 1), dim)


def with_chart_axes(
    X: FloatArray, patches: Patches, labels: IntArray, charts: Sequence[Chart]
) -> Patches:
    """The same patches, but the one with most of a chart's interior takes that chart's own axes.

    A refit suits the overlaps. The chart suits its interior, outliers and duplicates included.
    """
    chart_of = labels[np.unique(patches.home, return_index=True)[1]]
    is_main = 2 * np.bincount(patches.home) > np.bincount(labels)[chart_of]
    bases = [
        charts[chart].basis if main and len(charts[chart].basis) == patches.dim else frame[1:]
        for chart, main, frame in zip(chart_of, is_main, patches.frames, strict=True)
    ]
    return _fit_patches(X, patches.point, patches.patch, patches.home, bases, patches.dim)


def whole_chart(X: FloatArray, chart: Chart, dim: int) -> Patches:
    """All the points as one patch, with the axes of `chart`."""
    home = np.zeros(len(X), dtype=np.intp)
    return _fit_patches(X, np.arange(len(X)), home, home, [chart.basis], dim)


def _fit_patches(
    X: FloatArray,
    point: IntArray,
    patch: IntArray,
    home: IntArray,
    bases: Sequence[FloatArray | None],
    dim: int,
) -> Patches:
    """A patch whose basis is None gets the principal axes of its members."""
    local, frames = np.zeros((len(point), dim)), np.zeros((len(bases), dim + 1, X.shape[1]))
    ends, total = np.cumsum(np.bincount(patch)), 0.0
    for frame, given, start, end in zip(frames, bases, [0, *ends[:-1]], ends, strict=True):
        members = X[point[start:end]]
        basis = _principal_axes(members, dim, len(X)) if given is None else given
        frame[0], frame[1 : len(basis) + 1] = members.mean(axis=0), basis
        members -= frame[0]
        local[start:end] = members @ frame[1:].T
        total += np.vdot(members, members)
    return Patches(point, patch, local, home, frames, float(total / np.sum(local**2) - 1))


def _principal_axes(members: FloatArray, dim: int, n: int) -> FloatArray:
    """Exact among few points in all. Among many, found by iteration, as the charts' axes are."""
    if n <= FULL_SEARCH_POINTS:
        return fit_chart(members, dim).basis
    return update_chart(Chart(members[0], members[:0]), members, dim).basis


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
