import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn import decomposition
from sklearn.exceptions import NotFittedError

from manibench import InputError
from manibench.numerics import widening
from manibench.numerics.mixture import Mixture
from manibench_atlas import Atlas, LocalPCA
from manibench_basic.estimators import PCA
from manibench_reconstruction.references import Gaussian, NearestPoint

MODELS = {
    "atlas": lambda: Atlas(2, unwrap=None, random_state=0),
    "local_pca": lambda: LocalPCA(2, n_charts=3, unwrap=None, random_state=0),
    "pca": PCA,
    "gaussian": Gaussian,
    "nearest_point": NearestPoint,
}
every_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


def closed_form(mean, covariance, Y, A, noise):
    seen = A @ covariance @ A.T + noise**2 * np.eye(len(A))
    estimate = mean + (Y - A @ mean) @ np.linalg.solve(seen, A @ covariance)
    return estimate, multivariate_normal(A @ mean, seen).logpdf(Y)


def gaussian(n, seed=0):
    """Points near a plane in six dimensions, and their true covariance."""
    W = np.random.default_rng(5).normal(size=(2, 6)) * [[3], [2]]
    covariance = W.T @ W + 0.09 * np.eye(6)
    return np.random.default_rng(seed).multivariate_normal(np.ones(6), covariance, n), covariance


@given(st.integers(0, 999), st.integers(0, 3), st.integers(0, 7), st.integers(1, 8), st.booleans())
def test_the_mixture_s_posterior_matches_dense_formulas(seed, d, r, p, selects):
    rng = np.random.default_rng(seed)
    means, W, S = (rng.normal(size=shape) for shape in [(3, 5), (3, d, 5), (r, 5)])
    mixture = Mixture(rng.uniform(1, 9, 3), means, W, S, rng.uniform(0.1, 2, 3))
    covariances = W.swapaxes(1, 2) @ W + S.T @ S + mixture.variances[:, None, None] * np.eye(5)
    priors = np.log(mixture.weights / mixture.weights.sum())[:, None]

    def dense(Y, A, noise):
        parts = [closed_form(*pair, Y, A, noise) for pair in zip(means, covariances, strict=True)]
        estimates, evidence = map(np.array, zip(*parts, strict=True))
        shares = softmax(priors + evidence, axis=0)[..., None]
        return (shares * estimates).sum(axis=0), logsumexp(priors + evidence, axis=0)

    columns, X = rng.permutation(5)[:p], rng.normal(size=(4, 5))
    A = np.eye(5)[columns] if selects else rng.normal(size=(p, 5))
    for noise in [0.7] if len(A) > 5 else [0.7, 0]:
        Y = rng.normal(X @ A.T, noise)
        np.testing.assert_allclose(mixture.reconstruct(Y, A, noise), dense(Y, A, noise)[0], 0, 1e-6)
    expected = dense(X[:, columns], np.eye(5)[columns], 0)[0]
    np.testing.assert_allclose(mixture.complete(X[:, columns], columns), expected, 0, 1e-9)
    np.testing.assert_allclose(mixture.log_density(X, 0.7), dense(X, np.eye(5), 0.7)[1])


@pytest.mark.parametrize("model", [PCA(), Atlas(chart_cost=1e9, unwrap=None, random_state=0)])
def test_one_plain_chart_is_scikit_learn_s_probabilistic_pca(model):
    X, A = gaussian(300)[0], np.random.default_rng(1).normal(size=(3, 6))
    covariance, Y = decomposition.PCA(2).fit(X).get_covariance() * 299 / 300, X[:20] @ A.T
    expected = closed_form(X.mean(axis=0), covariance, Y, A, 0.5)[0]
    np.testing.assert_allclose(model.fit(X).reconstruct(Y, A, 0.5, widen=False), expected, 0, 1e-6)


@pytest.mark.parametrize("name", ["atlas", "local_pca", "pca", "gaussian"])
def test_defaults_agree_with_the_closed_form_on_gaussian_data(name):
    (X, covariance), test = gaussian(1500), gaussian(300, seed=1)[0]
    rng = np.random.default_rng(2)
    A = rng.normal(size=(3, 6))
    Y = rng.normal(test @ A.T, 0.5)
    best = closed_form(np.ones(6), covariance, Y, A, 0.5)[0]
    found = MODELS[name]().fit(X).reconstruct(Y, A, noise=0.5)
    assert np.linalg.norm(found - best) < 0.05 * np.linalg.norm(best - 1)
    assert np.linalg.norm(found - test) < 1.1 * np.linalg.norm(best - test)


@every_model
def test_impute_fills_a_copy_and_keeps_what_is_known(make):
    X = gaussian(120)[0]
    holes = np.where(np.random.default_rng(0).uniform(size=(12, 6)) < 0.3, np.nan, X[:12] + 0.1)
    holes[0], holes[1] = np.nan, X[1]
    given, model = holes.copy(), make().fit(X)
    filled, known = model.impute(given), ~np.isnan(holes)
    np.testing.assert_array_equal(given, holes)
    np.testing.assert_array_equal(filled[known], holes[known])
    np.testing.assert_allclose(filled[0], X.mean(axis=0), atol=0.6)
    assert np.abs(filled - X[:12])[1:].mean() < 0.5
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).impute(holes[3:5]), filled[3:5])


@every_model
def test_answers_follow_the_data_s_units_and_the_latest_fit(make):
    X, A, model = gaussian(120)[0], np.eye(6)[:3], make()
    plain = model.fit(X).reconstruct(X[:9, :3], A, 0.5)
    for scale, shift in (2.0**-120, 0), (2.0**120, 0), (1, 1e7):
        moved = X * scale + shift
        found = model.fit(moved).reconstruct(moved[:9, :3], A, 0.5 * scale)
        np.testing.assert_allclose((found - shift) / scale, plain, atol=1e-4)


def test_a_view_may_repeat_itself_or_show_nothing():
    X, A = gaussian(120)[0], np.eye(6)[[0, 1, 1]]
    model = PCA().fit(X)
    once = model.reconstruct(X[:5, :2], A[:2])
    np.testing.assert_allclose(model.reconstruct(X[:5] @ A.T, A), once)
    np.testing.assert_allclose(model.reconstruct([[0]], np.zeros((1, 6)))[0], X.mean(axis=0))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gains", [1, [[1], [2], [3]]])
def test_extreme_noise_gives_the_limits(gains):
    X, A = gaussian(120)[0], np.eye(6)[:3] * gains
    model, Y = MODELS["local_pca"]().fit(X), X[:4] @ A.T
    for noise in 1e100, 1e200, 1.7e308:
        np.testing.assert_allclose(model.reconstruct(Y, A, noise), np.tile(X.mean(axis=0), (4, 1)))
    np.testing.assert_array_equal(model.reconstruct(Y, A, 1e-200), model.reconstruct(Y, A, 0))


def test_a_far_view_counts_once_where_rounding_ties_the_components():
    means, along = np.array([[0.0, 0], [1, 0], [2, 0]]), np.array([[1.0, 2]])
    mixture = Mixture(np.ones(3), means, np.empty((3, 0, 2)), along, np.ones(3))
    # The covariance is [[2, 2], [2, 5]], so far away the second value equals the first.
    np.testing.assert_allclose(mixture.complete(np.array([[1e20]]), np.array([0])), 1e20)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["atlas", "pca", "gaussian", "nearest_point"])
def test_what_double_precision_cannot_hold_is_refused(name):
    X = gaussian(60)[0]
    model = MODELS[name]().fit(X)
    with pytest.raises(InputError, match="overflow"):
        model.reconstruct(1e200 * X, np.eye(6))
    with pytest.raises(InputError, match="overflow"):
        model.impute([[1e200, 0, 0, 0, 0, np.nan]])
    for size in 1e-200, 1e200:
        with pytest.raises(InputError, match="A's values are of size"):
            model.reconstruct(size * X, size * np.eye(6))
        with pytest.raises(InputError, match="data's values are of size"):
            MODELS[name]().fit(size * X)
    for noise in np.inf, np.nan, 10**400:
        with pytest.raises(InputError, match="noise must be"):
            model.reconstruct(X, np.eye(6), noise)


def test_the_widening_is_chosen_late_and_once(monkeypatch):
    fits, fit = [], widening._fit
    monkeypatch.setattr(widening, "_fit", lambda X, *rest: fits.append(len(X)) or fit(X, *rest))
    X = gaussian(3000)[0]
    model = PCA().fit(X)
    assert not fits
    for _ in range(2):
        model.reconstruct(X[:2], np.eye(6))
        model.impute([[np.nan] * 6])
    assert fits == [3000, 2400]


def test_frames_of_a_recording_are_held_out_in_blocks_and_so_widened_more():
    rng, angle = np.random.default_rng(0), np.linspace(0, 6 * np.pi, 300)
    laps = np.c_[np.cos(angle), np.sin(angle)] @ rng.normal(size=(2, 20))
    path = laps + 0.07 * rng.normal(size=(300, 20)).cumsum(axis=0)
    members = np.split(np.arange(300), 15)
    in_order = widening.ClusterModel(path, members, 2).by_likelihood
    order = np.random.default_rng(0).permutation(300)
    mixed = widening.ClusterModel(path[order], [order.argsort()[m] for m in members], 2)
    assert in_order.share >= 0.3
    assert mixed.by_likelihood.share <= 0.03


def test_a_curve_that_is_traced_once_keeps_its_shape():
    angle = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    circle = np.c_[np.cos(angle), np.sin(angle)]
    noisy = np.random.default_rng(0).normal(circle, 0.1)
    model = Atlas(1, unwrap=None, random_state=0).fit(circle)
    radii = np.linalg.norm(model.reconstruct(noisy, np.eye(2), noise=0.1), axis=1)
    assert np.abs(radii - 1).mean() < 0.02


def test_wide_data_needs_no_square_matrix(monkeypatch):
    monkeypatch.setattr(widening, "_TRIAL_COLUMNS", 50)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(13, 2)) @ rng.normal(size=(2, 60_000))
    holes = np.where(np.arange(60_000) % 2, X[:1], np.nan)
    np.testing.assert_allclose(PCA().fit(X[1:]).impute(holes), X[:1], atol=1e-3)


@pytest.mark.parametrize("make", [PCA, NearestPoint])
def test_bad_input_is_named(make):
    X = gaussian(30)[0]
    with pytest.raises(NotFittedError):
        make().impute(X)
    model = make().fit(X)
    for arguments, message in [
        ((X, np.eye(5)), r"shape \(6, 6\), but has shape \(5, 5\)"),
        ((X[0], np.eye(6)), "Y must have two axes"),
        ((X * np.nan, np.eye(6)), "use impute"),
        ((np.ma.masked_greater(X, 1), np.eye(6)), "use impute"),
        ((X, "camera"), "A must be a matrix of numbers"),
        ((X, np.eye(6), -1), "noise must be"),
    ]:
        with pytest.raises(InputError, match=message):
            model.reconstruct(*arguments)


def test_a_masked_value_is_missing():
    X = gaussian(30)[0]
    model, masked = PCA().fit(X), np.ma.masked_array(np.where(X > 2, 999, X), X > 2)
    np.testing.assert_allclose(model.impute(masked), model.impute(np.where(X > 2, np.nan, X)))


def test_the_word_false_does_not_widen_unnoticed():
    X = gaussian(30)[0]
    with pytest.raises(InputError, match="widen must be true or false"):
        PCA().fit(X).impute(X, widen="false")


def test_pca_notices_that_its_points_were_changed():
    X = gaussian(30)[0]
    model = PCA().fit(X)
    X[0] = 99
    with pytest.raises(InputError, match="changed since the fit"):
        model.impute(X)
