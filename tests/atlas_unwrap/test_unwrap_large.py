"""The steps that keep unwrapping quick on large data, against slow and exact ones."""

from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.sparse.csgraph import shortest_path

from manibench_atlas.graph import neighbor_graph
from manibench_atlas.unwrap import patches
from manibench_atlas.unwrap.growing import GrowingGraph


@pytest.mark.parametrize("hops", [1, 2, 3, 8])
def test_pairs_within_so_many_hops_are_those_of_a_full_search(hops):
    links = random_array((80, 80), density=0.015, random_state=np.random.default_rng(0))
    rows, columns = links.coords
    half = csr_array((links.data[::2], (rows[::2], columns[::2])), shape=links.shape)
    graph = GrowingGraph(half + half.T, np.bincount(np.r_[rows[1::2], columns[1::2]], minlength=80))
    for p, q in zip(rows[1::2], columns[1::2], strict=True):
        graph.link(p, q)
    lengths = shortest_path(links.tocsr(), directed=False, unweighted=True)
    assert {hops, hops + 1, np.inf} <= set(lengths.flat)
    for p, q in combinations(range(80), 2):
        assert graph.within_hops(p, q, hops) == (lengths[p, q] <= hops)
        assert graph.connects(p, q) == (lengths[p, q] < np.inf)


def test_patches_among_many_points_keep_nearly_the_variance_of_their_pca(monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 150)) / np.sqrt(np.arange(1, 151))
    monkeypatch.setattr(patches, "FULL_SEARCH_POINTS", 299)
    found = patches.split_charts(X, neighbor_graph(X, 7, "symmetric"), np.zeros(300, int), 2)
    best = np.sum(np.linalg.svdvals(X - X.mean(axis=0))[:2] ** 2)
    assert 0.999 * best < np.sum(found.local**2) < (1 - 1e-12) * best
