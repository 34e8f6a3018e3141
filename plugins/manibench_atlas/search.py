"""The steps that lower an atlas's energy. None of them can raise it."""

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray, IntArray
from manibench.numerics.graph import group_by_label
from manibench_atlas.assignment import (
    Assignment,
    Links,
    Weights,
    charge,
    energy,
    held_by,
)
from manibench_atlas.charts import Chart, fit_chart, residuals
from manibench_atlas.region import expand, scratch_for

_SPARE_PROPOSALS = 100
# Proposals from wide neighbourhoods cost more and vary less, so the budget is counted in points.
_PROPOSED_POINTS_PER_CHART = 32
_LARGEST_MERGER = 64


class Search:
    """The charts and the assignment, while they change. It starts with one chart, at `seed`.

    Attributes:
        members: The points that each chart was last fitted to. Empty for a proposal.
    """

    def __init__(self, X: FloatArray, links: Links, weights: Weights, dim: int, seed: int) -> None:
        self._X, self._links, self._weights, self._dim = X, links, weights, dim
        self._scratch = scratch_for(len(X))
        self._costs = np.empty(len(X))
        self._refused: set[tuple[Chart, Chart]] = set()
        self.charts = [fit_chart(X[self._around(seed)], dim)]
        self.members = [np.empty(0, np.intp)]
        self.state = Assignment(
            np.zeros(len(X), np.intp), np.array([len(X)]), np.empty(len(links.held))
        )
        charge(links, self.state, 0, np.arange(len(X)), residuals(self.charts[0], X))

    def energy(self) -> float:
        return energy(self._links, self.state, self._weights)

    def propose(self, seeds: IntArray) -> None:
        """Expand the chart of each seed's neighbourhood, until each chart has had a few rivals."""
        rivals = _PROPOSED_POINTS_PER_CHART * len(self._X) / len(self._links.held)
        for tried, seed in enumerate(seeds):
            sizes = self.state.sizes
            if tried >= _SPARE_PROPOSALS + rivals * np.count_nonzero(sizes):
                break
            if sizes[-1]:
                self.state = self.state._replace(sizes=np.append(sizes, 0))
            chart = fit_chart(self._X[self._around(seed)], self._dim)
            if self._expand(len(self.charts), chart, self._around(seed)):
                self.charts.append(chart)
                self.members.append(seeds[:0])

    def reassign(self) -> None:
        for alpha, chart in enumerate(self.charts):
            if self.state.sizes[alpha]:
                self._expand(alpha, chart, self.members[alpha])

    def refit(self) -> None:
        """Drop the unused charts, and fit again those whose members have changed."""
        used, labels = np.unique(self.state.labels, return_inverse=True)
        self.state = Assignment(labels, self.state.sizes[used], self.state.shares)
        self.charts = [self.charts[c] for c in used]
        self.members = [self.members[c] for c in used]
        for c, interior in enumerate(group_by_label(labels)):
            members = np.sort(held_by(self._links, interior, self._scratch.marks))
            if not np.array_equal(members, self.members[c]):
                self._install(c, self._fit(members), members)

    def merge(self) -> None:
        """Join each small chart to the one that it borders most, where that pays. Follows `refit`.

        Expansions miss this move: such a chart fits no other points, though it has room for them.
        """
        labels, sizes, shares = self.state
        own, other = np.repeat(labels, np.diff(self._links.starts)), labels[self._links.held]
        errors, cut = np.bincount(own, shares), own != other
        borders = csr_array((np.ones(cut.sum()), (own[cut], other[cut])), (len(sizes),) * 2)
        borders += borders.T
        partners, lengths = borders.argmax(axis=1), borders.max(axis=1).toarray().ravel()
        savings = self._weights.chart_cost + self._weights.smoothness * lengths
        interiors, merged = group_by_label(labels), np.zeros(len(sizes), bool)
        for a, b in enumerate(partners):
            pair = self.charts[min(a, b)], self.charts[max(a, b)]
            if not lengths[a] or merged[a] or merged[b] or pair in self._refused:
                continue
            members = np.union1d(self.members[a], self.members[b])
            if len(members) > _LARGEST_MERGER:
                continue
            chart = self._fit(members)
            rise = self._costs[members].sum() - errors[a] - errors[b]
            if rise < savings[a] - self._weights.tolerance:
                labels[interiors[b]] = a
                sizes[a], sizes[b] = sizes[a] + sizes[b], 0
                merged[[a, b]] = True
                self._install(a, chart, members)
            else:
                self._refused.add(pair)

    def _around(self, p: int) -> IntArray:
        return self._links.held[self._links.starts[p] : self._links.starts[p + 1]]

    def _fit(self, members: IntArray) -> Chart:
        """The members' chart. Their residuals in it are left in `_costs`."""
        points = self._X[members]
        chart = fit_chart(points, self._dim)
        self._costs[members] = residuals(chart, points)
        return chart

    def _install(self, c: int, chart: Chart, members: IntArray) -> None:
        self.charts[c], self.members[c] = chart, members
        charge(self._links, self.state, c, members, self._costs)

    def _expand(self, alpha: int, chart: Chart, seeds: IntArray) -> int:
        problem = self._X, self._links, self.state, self._weights
        return expand(*problem, alpha, chart.mean, chart.basis, seeds, self._scratch)
