import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from manibench import Inapplicable
from manibench.numerics.neighbors import nearest_neighbors

seeds = st.integers(0, 2**16)
widths = st.sampled_from([1, 3, 20, 21, 70])


def sample(seed, n, width, tied):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 2, (n, width)).astype(float) if tied else rng.normal(size=(n, width))


@given(seeds, st.integers(2, 60), widths, st.booleans(), st.integers(1, 59))
def test_neighbors_match_brute_force(seed, n, width, tied, k):
    X, k = sample(seed, n, width, tied), min(k, n - 1)
    brute = cdist(X, X) + np.diag(np.full(n, np.inf))
    found, distances = nearest_neighbors(X, k)
    np.testing.assert_allclose(distances, np.sort(brute)[:, :k])
    np.testing.assert_allclose(distances, np.take_along_axis(brute, found, axis=1))
    assert all(len(set(row)) == k for row in found)


@given(seeds, st.integers(1, 40), widths, st.booleans())
def test_neighbors_of_queries_match_brute_force(seed, n, width, tied):
    X, queries, k = sample(seed, n, width, tied), sample(seed + 1, 7, width, tied), min(n, 5)
    found, distances = nearest_neighbors(X, k, queries)
    np.testing.assert_allclose(distances, np.sort(cdist(queries, X))[:, :k])
    np.testing.assert_allclose(distances, np.take_along_axis(cdist(queries, X), found, axis=1))


@pytest.mark.parametrize("width", [12, 40])
def test_ties_do_not_follow_row_order_scale_or_origin(width):
    X = np.unique(sample(0, 300, width, tied=True), axis=0)
    order = np.random.default_rng(1).permutation(len(X))
    found, _ = nearest_neighbors(X, 6)
    assert np.array_equal(order[nearest_neighbors(X[order], 6)[0]], found[order])
    assert np.array_equal(nearest_neighbors(X * 0.37 + 11.1, 6)[0], found)


def test_ties_favour_no_end_of_the_data():
    X = np.unique(sample(0, 400, 12, tied=True), axis=0)
    found, _ = nearest_neighbors(X, 1)
    assert found.mean() / len(X) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("far", ["offset", "outlier"])
def test_huge_values_cost_no_precision(far):
    X = sample(0, 200, 30, tied=False)
    X[slice(None) if far == "offset" else 0] += 1e11
    _, distances = nearest_neighbors(X, 5)
    np.testing.assert_allclose(distances, np.sort(cdist(X, X))[:, 1:6])


def test_too_many_neighbors_are_refused():
    with pytest.raises(Inapplicable, match="from 1 to 4 for 5 points"):
        nearest_neighbors(np.eye(5), 5)
