"""Each method against a peer, a closed form or a plain rendering of its definition."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.sparse import csr_array
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform
from sklearn import decomposition, manifold
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph

from manibench.numerics.adaptive import adapt, tangent_basis
from manibench.numerics.graph import find_core
from manibench.numerics.local import patches
from manibench.numerics.search import NeighborSearch
from manibench.numerics.spectral import bottom_eigenvectors, laplacian_eigenvectors
from manibench_lle.hessian import hessian_forms
from manibench_ltsa.weighted import curvatures
from manibench_toys.surfaces import s_curve, sphere, swiss_roll, twin_peaks

SHEET = s_curve(600, noise=0.01)
CLOUD = np.random.default_rng(0).normal(size=(350, 30)) * np.linspace(1, 2, 30)


def assert_same_axes(first, second):
    for a, b in zip(first.T, second.T, strict=True):
        assert abs(np.corrcoef(a, b)[0, 1]) == pytest.approx(1, abs=1e-6)


def graph_of(X, k):
    return find_core(X, lambda n: k, NeighborSearch("exact")).graph


@pytest.mark.parametrize("X", [CLOUD, CLOUD + 1e7, CLOUD[:12] + 1e6])
def test_pca_equals_scikit_learns_full_decomposition(make, X):
    ours, peer = make("pca", 5), decomposition.PCA(5, svd_solver="full")
    np.testing.assert_allclose(ours.fit_transform(X), peer.fit_transform(X), atol=1e-6)
    np.testing.assert_allclose(ours.transform(X + 1), peer.transform(X + 1), atol=1e-6)


# On CLOUD, scikit-learn's modified LLE gives some points more than k - d weight vectors.
@pytest.mark.parametrize(
    ("name", "variant", "X"),
    [
        ("lle", "standard", SHEET.X),
        ("lle", "standard", CLOUD),
        ("lle", "standard", CLOUD[:100]),
        ("modified_lle", "modified", SHEET.X),
        ("modified_lle", "modified", SHEET.X[:200]),
    ],
)
def test_lle_equals_scikit_learns(make, X, name, variant):
    peer = manifold.LocallyLinearEmbedding(n_neighbors=12, method=variant, eigen_solver="dense")
    ours = make(name, n_neighbors=12)
    assert_same_axes(ours.fit_transform(X), peer.fit_transform(X))
    assert_same_axes(ours.transform(X[:50] + 0.01), peer.transform(X[:50] + 0.01))


@pytest.mark.parametrize(
    ("name", "others", "params"),
    [
        *((name, 12, {"reg": 0.1}) for name in ("lle", "lle_adaptive", "modified_lle")),
        *((name, 12, {}) for name in ("laplacian", "diffusion_map", "smce")),
        # These count the point itself, and scikit-learn does not.
        *((name, 11, {}) for name in ("hessian_lle", "ltsa", "ltsa_adaptive", "wltsa")),
    ],
)
def test_new_points_are_placed_as_scikit_learn_places_them(make, name, others, params):
    new, ours = s_curve(50, seed=1).X, make(name, n_neighbors=12, **params)
    # Its LLE, LTSA and Hessian LLE share one transform, which reads only the fitted embedding.
    peer = manifold.LocallyLinearEmbedding(n_neighbors=others, **params).fit(SHEET.X[:200])
    peer.embedding_ = ours.fit_transform(SHEET.X[:200])
    np.testing.assert_allclose(ours.transform(new), peer.transform(new), atol=1e-9)


@pytest.mark.parametrize("steps", [1, 4])
def test_a_full_diffusion_map_keeps_diffusion_distances(make, steps):
    X = CLOUD[:25]
    squares = squareform(pdist(X, "sqeuclidean"))
    radii = np.sort(squares)[:, 8]
    linked = (squares <= radii) | (squares <= radii[:, None])
    kernel = linked * np.exp(-4 * squares / (radii + radii[:, None]))
    kernel /= np.outer(kernel.sum(axis=1), kernel.sum(axis=1))
    walk = np.linalg.matrix_power(kernel / kernel.sum(axis=1, keepdims=True), steps)
    expected = pdist(walk / np.sqrt(kernel.sum(axis=1) / kernel.sum()))
    embedding = make("diffusion_map", 24, n_neighbors=8, diffusion_time=steps).fit_transform(X)
    np.testing.assert_allclose(pdist(embedding), expected, atol=1e-9)


@pytest.mark.parametrize("n", [200, 600])
def test_isomap_equals_scikit_learns(make, n):
    X, new = SHEET.X[:n], s_curve(50, seed=1).X
    ours, peer = make("isomap", n_neighbors=9).fit(X), manifold.Isomap(n_neighbors=9).fit(X)
    np.testing.assert_allclose(abs(ours.embedding_), abs(peer.embedding_), atol=1e-6)
    np.testing.assert_allclose(abs(ours.transform(new)), abs(peer.transform(new)), atol=1e-6)
    assert "landmarks" not in ours.diagnostics_


def test_isomap_takes_landmarks_on_large_data_and_says_so(make):
    roll = swiss_roll(3500)
    model = make("isomap").fit(roll.X)
    assert model.diagnostics_["landmarks"] == 500
    assert procrustes(roll.truth, model.embedding_)[2] < 0.003


@pytest.mark.parametrize("X", [SHEET.X, CLOUD])
def test_laplacian_equals_scikit_learns(make, X):
    links = kneighbors_graph(X, 10)
    expected = manifold.spectral_embedding((links + links.T) / 2, n_components=3, random_state=0)
    assert_same_axes(make("laplacian", 3, n_neighbors=10).fit_transform(X), expected)


@pytest.mark.parametrize("X", [SHEET.X, CLOUD[:, :14]])
def test_ltsa_equals_its_definition(make, X):
    alignment = np.zeros((len(X), len(X)))
    for patch in np.argsort(squareform(pdist(X)))[:, :12]:
        left = np.linalg.svd(X[patch] - X[patch].mean(axis=0))[0][:, :2]
        alignment[np.ix_(patch, patch)] += np.eye(12) - 1 / 12 - left @ left.T
    expected = np.linalg.eigh(alignment)[1][:, 1:3]
    assert subspace_angles(make("ltsa", n_neighbors=12).fit_transform(X), expected).max() < 0.02


@pytest.mark.parametrize("name", ["ltsa", "ltsa_adaptive", "wltsa", "hessian_lle"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_a_flat_manifold_is_recovered_exactly(make, r2, name, dim):
    rng = np.random.default_rng(0)
    truth = rng.uniform(size=(400, dim)) if dim > 1 else np.linspace(0, 1, 400)[:, None] ** 1.2
    assert r2(truth, make(name, dim).fit_transform(truth @ rng.normal(size=(dim, 6)))) > 1 - 1e-6


@pytest.mark.parametrize("name", ["ltsa", "ltsa_adaptive", "wltsa", "hessian_lle", "modified_lle"])
def test_the_roll_unrolls(make, r2, name):
    roll = swiss_roll()
    assert r2(roll.truth, make(name).fit_transform(roll.X)) > 0.99


@pytest.mark.parametrize("k", [10, 12, 20])
def test_ltsa_spends_no_axis_on_one_digit(make, k):
    squares = make("ltsa", 5, n_neighbors=k).fit_transform(load_digits().data) ** 2
    assert (squares.max(axis=0) < 0.5 * squares.sum(axis=0)).all()


def test_the_hessian_form_sees_quadratic_terms_and_no_affine_ones():
    points = np.random.default_rng(0).normal(size=(15, 2))
    points -= points.mean(axis=0)
    (form,) = hessian_forms(points[None], np.ones((1, 15)), 2)
    x, y = points.T
    basis = np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y]))[0][:, 3:]
    np.testing.assert_allclose(form, basis @ basis.T, atol=1.1e-3)
    np.testing.assert_allclose(form @ (1 + 2 * x - y), 0, atol=1e-9)


def test_adaptive_neighborhoods_equal_their_definition():
    graph, eta = graph_of(twin_peaks(300).X, 15), 0.1
    kept = adapt(graph, 2, eta).weights > 0
    for point, others, ours in zip(graph.points, graph.points[graph.neighbors], kept, strict=True):
        fits = {}
        for size in range(7, 16):
            patch = np.vstack([point, others[:size]])
            _, sigma, axes = np.linalg.svd(patch - patch.mean(axis=0))
            fits[size] = sigma[2] / np.hypot(*sigma[:2]), (others - patch.mean(axis=0)) @ axes.T
        passed = [size for size in fits if fits[size][0] < eta]
        size = max(passed) if passed else min(fits, key=lambda size: fits[size][0])
        along, across = np.hypot(*fits[size][1].T[:2]), abs(fits[size][1][:, 2])
        assert np.array_equal(ours, (np.arange(15) < size) | (across <= eta * along))
    assert 0.5 < kept.mean() < 0.95


def test_the_curvature_of_a_sphere_is_one_over_its_radius():
    X = sphere(1500).X
    graph = graph_of(4 * X / np.linalg.norm(X, axis=1, keepdims=True), 12)
    bases = tangent_basis(patches(graph, np.arange(len(graph.points)))[0], 2)
    assert np.median(curvatures(graph, bases)) == pytest.approx(1 / 4, rel=0.15)


def test_wltsa_beats_ltsa_where_curvature_is_uneven(make, r2):
    surfaces = [twin_peaks(seed=seed) for seed in range(5)]
    plain, weighted = (
        np.median([1 - r2(data.truth, make(name).fit_transform(data.X)) for data in surfaces])
        for name in ("ltsa", "wltsa")
    )
    assert weighted < 0.8 * plain


def test_the_spectrum_of_a_path_is_cosines():
    n = 500
    path = csr_array(np.eye(n, k=1) + np.eye(n, k=-1))
    laplacian = csr_array(np.diag(path.sum(axis=1)) - path)
    waves = np.pi * np.arange(1, 4)
    assert_same_axes(
        bottom_eigenvectors(laplacian, 3), np.cos(np.outer(np.arange(n) + 0.5, waves) / n)
    )
    vectors, roots = laplacian_eigenvectors(path, 3)
    assert_same_axes(vectors / roots[:, None], np.cos(np.outer(np.arange(n), waves) / (n - 1)))
