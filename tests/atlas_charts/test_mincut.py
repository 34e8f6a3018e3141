import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from manibench_atlas.mincut import minimum_cut


def network(seed, size):
    rng = np.random.default_rng(seed)
    ends = rng.integers(size, size=(3 * size, 2))
    ends = ends[ends[:, 0] != ends[:, 1]]
    capacities = rng.integers(20, size=ends.shape) * (rng.random(ends.shape) < 0.6)
    return rng.integers(-40, 40, size), ends, capacities


def scipy_flow(supply, ends, capacities):
    n, nodes = len(supply), np.arange(len(supply))
    tails = np.r_[ends[:, 0], ends[:, 1], np.full(n, n), nodes].astype(np.int32)
    heads = np.r_[ends[:, 1], ends[:, 0], nodes, np.full(n, n + 1)].astype(np.int32)
    room = np.r_[capacities[:, 0], capacities[:, 1], supply.clip(0), (-supply).clip(0)]
    graph = csr_array((room.astype(np.int32), (tails, heads)), shape=(n + 2, n + 2))
    return maximum_flow(graph, n, n + 1).flow_value


@pytest.mark.parametrize("unit", [1.0, 1e-7 / 3, 1e12 / 7])
@given(seed=st.integers(0, 10**6), size=st.integers(2, 400))
def test_cut_matches_scipys_maximum_flow(unit, seed, size):
    supply, ends, capacities = network(seed, size)
    chosen, value = minimum_cut(supply * unit, ends, capacities * unit, 1e-9 * unit)

    best = supply.clip(0).sum() - scipy_flow(supply, ends, capacities)
    leaving = chosen[ends] & ~chosen[ends[:, ::-1]]
    assert supply[chosen].sum() - capacities[leaving].sum() == best
    assert value / unit == pytest.approx(best, abs=1e-6)


def test_a_tie_goes_to_the_smaller_set():
    ends, capacities = np.array([[0, 1], [2, 3]]), np.array([[np.inf, 0], [np.inf, 0]])
    chosen, value = minimum_cut(np.array([0.1 + 0.2, -0.3, 2, -1]), ends, capacities, 1e-12)
    assert chosen.tolist() == [False, False, True, True]
    assert value == pytest.approx(1)
