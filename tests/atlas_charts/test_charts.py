import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import kneighbors_graph

from manibench import InputError
from manibench_atlas.charts import fit_chart, residuals, update_chart
from manibench_atlas.graph import neighbor_graph


@given(n=st.integers(1, 90), features=st.integers(1, 90), d=st.integers(1, 12))
def test_residuals_sum_to_the_trailing_singular_values(n, features, d):
    points = np.random.default_rng(n).normal(size=(n, features)) + 1e3
    chart = fit_chart(points, d)
    rank = min(d, n - 1, features)
    trailing = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[d:]
    np.testing.assert_allclose(chart.basis @ chart.basis.T, np.eye(rank), atol=1e-7)
    assert residuals(chart, points).sum() == pytest.approx(np.sum(trailing**2), abs=1e-7)


@pytest.mark.parametrize("features", [3, 30])
def test_directions_without_variance_are_left_out(features):
    start, step = np.random.default_rng(0).normal(size=(2, features))
    assert len(fit_chart(start + np.arange(7)[:, None] * step, 3).basis) == 1
    assert len(fit_chart(np.tile(start, (7, 1)), 3).basis) == 0


@pytest.mark.parametrize("shape", [(150, 300), (400, 130)])
@pytest.mark.parametrize("decay", [0, 0.5, 2])
@pytest.mark.parametrize("d", [1, 8])
def test_an_updated_chart_is_nearly_the_best_and_never_worse_than_the_old(shape, decay, d):
    points = np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1) ** decay + 50
    best = np.sum(np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[d:] ** 2)
    for known in (1, 4, len(points)):
        old = fit_chart(points[:known], d)
        chart = update_chart(old, points, d)
        np.testing.assert_allclose(chart.basis @ chart.basis.T, np.eye(d), atol=1e-9)
        error = residuals(chart, points).sum()
        assert error <= min(1.002 * best, residuals(old, points).sum() * (1 + 1e-9))


@pytest.mark.parametrize("rank", [0, 2])
def test_an_updated_chart_leaves_out_directions_without_variance(rank):
    rng = np.random.default_rng(0)
    points = 3 + rng.normal(size=(200, rank)) @ rng.normal(size=(rank, 200))
    chart = update_chart(fit_chart(rng.normal(size=(9, 200)), 5), points, 5)
    assert len(chart.basis) == rank
    assert residuals(chart, points).max() < 1e-9


def test_graphs_match_scikit_learns():
    X = np.random.default_rng(0).normal(size=(60, 4))
    directed = kneighbors_graph(X, 3, mode="distance").toarray()
    np.testing.assert_allclose(neighbor_graph(X, 3, "directed").toarray(), directed)
    symmetric = np.maximum(directed, directed.T)
    np.testing.assert_allclose(neighbor_graph(X, 3, "symmetric").toarray(), symmetric)


@pytest.mark.parametrize("kind", ["symmetric", "directed"])
def test_a_twin_is_a_neighbour_at_distance_zero(kind):
    graph = neighbor_graph(np.repeat(np.arange(5.0), 2)[:, None], 1, kind)
    assert graph.indices.tolist() == [1, 0, 3, 2, 5, 4, 7, 6, 9, 8]
    assert not graph.data.any()


def test_a_misspelt_graph_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'symmetric'"):
        neighbor_graph(np.eye(4), 1, "symetric")
