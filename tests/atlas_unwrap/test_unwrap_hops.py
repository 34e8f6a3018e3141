"""The bulk search for detours, against SciPy's shortest paths."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.sparse.csgraph import shortest_path

from manibench_atlas.unwrap.shortcuts import within_hops


@pytest.mark.parametrize("hops", [1, 2, 3, 8])
def test_pairs_within_so_many_hops_are_those_of_a_full_search(hops):
    links = random_array((80, 80), density=0.015, random_state=np.random.default_rng(0))
    graph = csr_array(links + links.T)
    first, second = np.triu_indices(80, 1)
    lengths = shortest_path(graph, unweighted=True)[first, second]
    assert {hops, hops + 1, np.inf} <= set(lengths)
    assert np.array_equal(within_hops(graph, first, second, hops), lengths <= hops)
