import numpy as np
import pytest

from manibench_atlas.assignment import (
    Assignment,
    Weights,
    charge,
    energy,
    link_points,
    switch,
)
from manibench_atlas.expansion import best_move
from manibench_atlas.graph import neighbor_graph
from manibench_atlas.region import expand, scratch_for
from manibench_atlas.rosters import rosters_of

N, CHARTS = 11, 4


def energies(labelings, adjacent, costs, weights):
    """The definition, for each row of `labelings`."""
    interior = labelings == np.arange(CHARTS)[:, None, None]
    members = interior @ (adjacent + np.eye(N)) > 0
    p, q = np.nonzero(adjacent)
    return (
        (members @ costs[:, :, None]).sum(axis=(0, 2))
        + weights.chart_cost * interior.any(axis=2).sum(axis=0)
        + weights.smoothness * (labelings[:, p] != labelings[:, q]).sum(axis=1)
    )


@pytest.mark.parametrize("confined", [False, True])
@pytest.mark.parametrize("smoothness", [0.0, 0.4])
@pytest.mark.parametrize("kind", ["symmetric", "directed"])
def test_expansion_move_matches_brute_force(kind, smoothness, confined):
    partial_moves = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = rng.random((N, 2))
        graph = neighbor_graph(X, 1 + seed % 3, kind)
        adjacent, links = graph.toarray() > 0, link_points(graph)
        costs = rng.exponential(size=(CHARTS, N)) ** 2
        labels = np.searchsorted(np.sort(rng.random(CHARTS - 1)), X[:, 0])
        weights = Weights(rng.choice([0.0, 0.5, 3.0]), smoothness, 1e-12)
        sizes = np.bincount(labels, minlength=CHARTS)
        state = Assignment(labels, sizes, np.empty(len(links.held)))
        for chart in range(CHARTS):
            charge(links, state, chart, np.arange(N), costs[chart])

        for alpha in range(CHARTS):
            region = np.flatnonzero((labels != alpha) & (rng.random(N) < (0.7 if confined else 1)))
            subsets = np.arange(2 ** len(region))[:, None] >> np.arange(len(region)) & 1
            options = np.tile(labels, (len(subsets), 1))
            options[:, region] = np.where(subsets, alpha, labels[region])
            values = energies(options, adjacent, costs, weights)

            scratch = np.full(N, -1), np.full(CHARTS, -1)
            moved, saving = best_move(links, state, weights, alpha, region, costs[alpha], *scratch)
            switch(links, state, alpha, moved, costs[alpha], scratch[0])
            assert (np.concatenate(scratch) == -1).all()

            best = pytest.approx(values.min())
            assert energies(labels[None], adjacent, costs, weights)[0] == best
            assert values[0] - saving == best
            assert energy(links, state, weights) == best
            partial_moves += 0 < len(moved) < len(region)
    assert partial_moves >= 20


def test_rosters_follow_the_labels_through_expansions():
    rng = np.random.default_rng(0)
    n, charts = 200, 12
    X = rng.random((n, 2))
    links = link_points(neighbor_graph(X, 2, "directed"))
    labels = np.zeros(n, np.intp)
    state = Assignment(labels, np.bincount(labels, minlength=charts), np.empty(len(links.held)))
    charge(links, state, 0, np.arange(n), np.ones(n))
    rosters, scratch, weights = rosters_of(labels), scratch_for(n), Weights(0.01, 0.0, 1e-12)
    for limit in (15, n):
        for alpha in range(1, charts):
            seeds = np.union1d(np.flatnonzero(labels == alpha), [alpha])
            chart = X[alpha], np.empty((0, 2))
            expand(X, links, state, weights, alpha, *chart, seeds, limit, rosters, scratch)
            for p in np.unique(labels, return_index=True)[1]:
                roster = [p]
                for _ in range(state.sizes[labels[p]] - 1):
                    roster.append(rosters.after[roster[-1]])
                assert sorted(roster) == np.flatnonzero(labels == labels[p]).tolist()
                assert rosters.after[roster[-1]] == p
        assert len(set(labels)) > 5
