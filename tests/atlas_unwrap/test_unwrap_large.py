"""The steps that keep unwrapping quick on large data, against slow and exact ones."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.sparse.csgraph import shortest_path

from manibench_atlas.graph import neighbor_graph
from manibench_atlas.unwrap import patches
from manibench_atlas.unwrap.shortcuts import within_hops


@pytest.mark.parametrize("hops", [1, 2, 3, 8])
def test_pairs_within_so_many_hops_are_those_of_a_full_search(hops):
    links = random_array((80, 80), density=0.015, random_state=np.random.default_rng(0))
    graph = csr_array(links + links.T)
    first, second = np.triu_indices(80, 1)
    lengths = shortest_path(graph, unweighted=True)[first, second]
    assert {hops, hops + 1, np.inf} <= set(lengths)
    assert np.array_equal(within_hops(graph, first, second, hops), lengths <= hops)


def test_patches_among_many_points_keep_nearly_the_variance_of_their_pca(monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 150)) / np.sqrt(np.arange(1, 151))
    monkeypatch.setattr(patches, "FULL_SEARCH_POINTS", 299)
    found = patches.split_charts(X, neighbor_graph(X, 7, "symmetric"), np.zeros(300, int), 2)
    best = np.sum(np.linalg.svdvals(X - X.mean(axis=0))[:2] ** 2)
    assert 0.999 * best < np.sum(found.local**2) < (1 - 1e-12) * best
