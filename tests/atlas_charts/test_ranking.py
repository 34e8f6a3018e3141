from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_s_curve
from sklearn.metrics import adjusted_rand_score

import manibench_atlas
from manibench import Inapplicable, InputError
from manibench.numerics.search import NeighborSearch
from manibench_atlas import Atlas, AtlasEnsemble, LocalPCA
from manibench_atlas.charts import fit_chart
from manibench_atlas.denoised import nearest_denoised
from manibench_atlas.fitting import FittedAtlas, fit_atlas
from manibench_atlas.graph import neighbor_graph
from manibench_atlas.ranking import neighbors_caveat, rank_neighbors

SHEET = make_s_curve(300, noise=0.05, random_state=0)[0]


def fit(X, chart_cost=0.2):
    graph = neighbor_graph(X, 5, "symmetric")
    return fit_atlas(X, graph, 2, chart_cost, 0, np.random.default_rng(0))


def projected(X, chart):
    return chart.mean + (X - chart.mean) @ chart.basis.T @ chart.basis


def squared_denoised_distances(atlas):
    points = [projected(x, atlas.charts[c]) for x, c in zip(SHEET, atlas.labels, strict=True)]
    return cdist(points, points, "sqeuclidean")


def test_denoised_rule_matches_brute_force():
    atlas = fit(SHEET)
    expected = np.argsort(squared_denoised_distances(atlas))[:, 1:11]
    np.testing.assert_array_equal(rank_neighbors(SHEET, atlas, 10), expected)


@given(
    features=st.sampled_from([2, 3, 40]),
    d=st.sampled_from([1, 2, 25]),
    count=st.integers(1, 20),
    k=st.sampled_from([1, 7, 119]),
    copies=st.sampled_from([1, 2, 30]),
    far=st.sampled_from([0, 1e4]),
)
def test_the_search_chart_by_chart_matches_brute_force(features, d, count, k, copies, far):
    rng = np.random.default_rng(count)
    X = np.repeat(rng.normal(size=(120 // copies, features)), copies, axis=0)
    X[:, 0] *= 10
    X[-1] += far
    # Slabs of uneven size, which cut through groups of copies.
    slabs = np.searchsorted(np.sort(rng.integers(120, size=count - 1)), X[:, 0].argsort().argsort())
    labels = np.unique(slabs, return_inverse=True)[1]
    charts = [fit_chart(X[labels == c], d) for c in range(labels.max() + 1)]
    points = [projected(x, charts[c]) for x, c in zip(X, labels, strict=True)]
    distances = cdist(points, points) + np.diag(np.full(120, np.inf))

    found = nearest_denoised(X, charts, labels, k)
    assert all(len(set(row)) == k for row in found)
    np.testing.assert_allclose(
        np.take_along_axis(distances, found, axis=1),
        np.sort(distances)[:, :k],
        atol=1e-6 + 1e-7 * far,
    )


@pytest.mark.parametrize(("count", "searches"), [(30, 0), (1500, 1)])
def test_large_data_is_searched_in_the_data_space_only_if_it_has_many_charts(count, searches):
    X = np.random.default_rng(0).normal(size=(6000, 3))
    labels = X[:, 0].argsort().argsort() * count // len(X)
    members = [np.flatnonzero(labels == c) for c in range(count)]
    atlas = FittedAtlas([fit_chart(X[rows], 2) for rows in members], labels, members, 0, [0])
    points = [projected(x, atlas.charts[c]) for x, c in zip(X, labels, strict=True)]
    search = Mock(wraps=NeighborSearch("exact"))
    found = rank_neighbors(X, atlas, 5, search=search)
    np.testing.assert_array_equal(found, KDTree(points).query(points, 6)[1][:, 1:])
    assert len(search.mock_calls) == searches


def test_interior_rule_goes_through_the_members_and_then_the_overlaps():
    atlas = fit(SHEET)
    ranking = rank_neighbors(SHEET, atlas, 120, "interior")
    for p in range(0, len(SHEET), 7):
        rings, reached = np.full(len(SHEET), np.inf), atlas.members[atlas.labels[p]]
        for ring in range(len(atlas.charts)):
            rings[reached] = np.minimum(rings[reached], ring)
            reached = np.concatenate([m for m in atlas.members if np.isfinite(rings[m]).any()])
        flat = projected(SHEET, atlas.charts[atlas.labels[p]])
        assert ranking[p].tolist() == np.lexsort((cdist(flat[[p]], flat)[0], rings))[1:121].tolist()


def test_interior_rule_never_leaves_a_component():
    X = np.vstack([SHEET[:20], SHEET[20:40, ::-1] + 100])
    ranking = rank_neighbors(X, fit(X), 30, "interior")
    assert (ranking[:, 19:] == -1).all()
    assert ((ranking[:, :19] < 20) == (np.arange(40) < 20)[:, None]).all()


@pytest.mark.parametrize("rule", ["denoised", "interior"])
@pytest.mark.parametrize("copies", [1, 2, 12])
def test_a_ranking_holds_other_points_once_and_is_padded(rule, copies):
    X = np.repeat(SHEET[:8], copies, axis=0)
    for p, row in enumerate(rank_neighbors(X, fit(X, 1e-6), 9, rule)):
        found = row[row >= 0].tolist()
        assert p not in found
        assert len(set(found)) == len(found) > 0
        assert row.tolist() == found + [-1] * (9 - len(found))


def test_more_than_a_tenth_as_many_charts_as_points_is_marked():
    assert "more than n/10" in neighbors_caveat(fit(SHEET, 1e-5))
    assert neighbors_caveat(fit(SHEET, 1)) == ""
    assert neighbors_caveat(fit(SHEET[:6], 1e6)) == ""


def test_local_pca_finds_the_clusters_of_k_means():
    X, _ = make_blobs(200, 5, centers=4, random_state=0)
    control = LocalPCA(n_charts=4, unwrap=None, random_state=0).fit(X)
    assert adjusted_rand_score(control.labels_, KMeans(4, random_state=0).fit_predict(X)) == 1
    assert (control.chart_layout()[1] == 1).all()


def test_local_pca_takes_as_many_charts_as_atlas():
    atlas, control = (
        method(unwrap=None, random_state=3).fit(SHEET) for method in (Atlas, LocalPCA)
    )
    assert control.n_charts_ == atlas.n_charts_ > 5


def test_ensemble_ranks_by_the_mean_squared_distance_of_different_atlases():
    ensemble = AtlasEnsemble(n_atlases=3, shrinkage=0, unwrap=None, random_state=0).fit(SHEET)
    total = sum(map(squared_denoised_distances, ensemble._atlases))
    assert len({atlas.energy for atlas in ensemble._atlases}) == 3
    assert ensemble.n_charts_ == max(len(atlas.charts) for atlas in ensemble._atlases)
    np.testing.assert_array_equal(ensemble.rank_neighbors(5), np.argsort(total)[:, 1:6])


def test_shrinkage_moves_each_point_towards_its_neighbours():
    plane = SHEET[:, :2]
    links = np.argsort(np.argsort(cdist(plane, plane))) <= 8
    links = (links + 0.0 + links.T) * (1 - np.eye(len(plane)))
    shrunk = 0.7 * plane + 0.3 * links @ plane / links.sum(axis=1, keepdims=True)
    ensemble = AtlasEnsemble(n_atlases=2, shrinkage=0.3, unwrap=None, random_state=0).fit(plane)
    expected = np.argsort(cdist(shrunk, shrunk))[:, 1:6]
    np.testing.assert_array_equal(ensemble.rank_neighbors(5), expected)


@pytest.mark.parametrize(
    ("method", "error", "message"),
    [
        (LocalPCA(n_charts=301), Inapplicable, "300 distinct points"),
        (LocalPCA(n_charts=0), InputError, "n_charts"),
        (AtlasEnsemble(n_atlases=0), InputError, "n_atlases"),
        (AtlasEnsemble(shrinkage=1.5), InputError, "shrinkage"),
    ],
)
def test_a_bad_setting_is_named(method, error, message):
    with pytest.raises(error, match=message):
        method.fit(SHEET)


@pytest.mark.parametrize("method", manibench_atlas.manibench_methods(), ids=lambda m: m.name)
def test_declared_defaults_are_the_estimators_and_repeat(method):
    estimator = getattr(manibench_atlas, method.estimator.partition(":")[2])
    differing = {key for key, value in method.params.items() if getattr(estimator(), key) != value}
    assert differing == ({"smoothness"} if method.name == "atlas_plus" else set())
    assert np.prod([len(values) for values in method.grid.values()]) == 6

    first, second = (estimator(**method.params, random_state=0) for _ in range(2))
    np.testing.assert_array_equal(first.fit_transform(SHEET), second.fit_transform(SHEET))
    charts_only = estimator(**{**method.params, **method.without_embedding}, random_state=0)
    np.testing.assert_array_equal(charts_only.fit(SHEET).rank_neighbors(9), first.rank_neighbors(9))
