from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.datasets import load_digits
from sklearn.impute import KNNImputer, SimpleImputer

from manibench import Data, InputError, Output
from manibench.numerics.holdout import folds, short_blocks
from manibench_atlas import Atlas
from manibench_basic.estimators import PCA
from manibench_classification.metrics import holdout_nn_error, model_nn_error, nn_error
from manibench_reconstruction.completion import completion_error
from manibench_reconstruction.decoding import decode, reconstruction_error
from manibench_reconstruction.pose import pose_error
from manibench_reconstruction.references import NearestPoint

RNG = np.random.default_rng(0)
PATH = RNG.normal(size=(400, 6)).cumsum(axis=0)
BODY = Data(PATH[:200], X_test=PATH[200:], sequence=True, skeleton=np.array([[0, 1]]))
every_metric = pytest.mark.parametrize(
    "metric", [pose_error, completion_error, reconstruction_error]
)


class Imputer:
    def __init__(self, peer, train):
        self.impute = peer.fit(train).transform


def simple(seed=0, fitted=None):
    """A simple method's output. `fitted` collects all that it is fitted to."""
    fitted = [] if fitted is None else fitted
    return Output(
        seed=seed,
        fit_model=lambda train: fitted.append(train) or NearestPoint().fit(train),
        refit=lambda train, test: fitted.append(train) or (train[:, :2], test[:, :2]),
    )


def rows_of(points):
    return np.array([np.flatnonzero(PATH[:, 0] == value)[0] for value in points[:, 0]])


@given(st.integers(20, 400))
def test_no_split_of_a_sequence_has_neighbours_on_both_sides(n):
    for kept, held in folds(n, True, 0) + short_blocks(n):
        assert np.abs(kept[:, None] - held).min() > 1
    for sequence in True, False:
        assert sorted(np.concatenate([held for _, held in folds(n, sequence, 0)])) == [*range(n)]


@every_metric
def test_test_points_are_never_fitted_to_and_never_move_the_validation_score(metric):
    fitted = []
    score = metric(BODY, simple(fitted=fitted))
    other = metric(replace(BODY, X_test=PATH[200:] * 3), simple())
    assert max(rows_of(train).max() for train in fitted) == 199
    assert other.validation == score.validation
    assert other.value != score.value


@pytest.mark.parametrize("declared", [True, False])
def test_frames_are_held_out_in_blocks_whether_or_not_they_are_declared(declared):
    splits = []

    def refit(train, test):
        splits.append((rows_of(train), rows_of(test)))
        return train, test

    score = reconstruction_error(Data(PATH, sequence=declared), Output(refit=refit))
    assert len(splits) == 6
    assert all(np.abs(train[:, None] - test).min() > 8 for train, test in splits)
    assert not np.isin(splits[0][1], np.concatenate([np.r_[split] for split in splits[1:]])).any()
    assert ("look like frames" in score.note) != declared


def test_pose_error_is_the_mean_distance_per_joint_with_a_jackknife_in_blocks():
    class AtRest:
        def reconstruct(self, Y, A, noise):
            return np.zeros((len(Y), 6))

    score = pose_error(BODY, Output(fit_model=lambda train: AtRest()))
    blocks = np.linalg.norm(BODY.X_test.reshape(8, 25, 2, 3), axis=-1).mean(axis=(1, 2))
    assert score.value == pytest.approx(blocks.mean())
    np.testing.assert_allclose(score.replicates[0], (blocks.sum() - blocks) / 7)


def test_the_views_are_eight_turns_about_y_with_the_stated_noise():
    views = []

    class Spy:
        def reconstruct(self, Y, A, noise):
            views.append((Y, A, noise))
            return Y @ A

    pose_error(BODY, Output(fit_model=lambda train: Spy()), noise=2.0)
    angles = [np.degrees(np.arctan2(-A[0, 2], A[0, 0])) % 360 for _, A, _ in views[:8]]
    np.testing.assert_allclose(angles, np.arange(8) * 45)
    for Y, A, noise in views[:8]:
        np.testing.assert_allclose(A @ A.T, np.eye(4), atol=1e-12)
        assert A[1, 1] == 1
        assert np.std(Y - BODY.X_test @ A.T) == pytest.approx(noise, rel=0.1) == 2


def test_guessing_the_mean_scores_100_and_the_stated_share_is_hidden():
    data = Data(RNG.normal(size=(99, 20)), image_shape=(4, 5))
    output = Output(fit_model=lambda train: Imputer(SimpleImputer(), train))
    score = completion_error(data, output, hidden=0.25)
    assert score.value == pytest.approx(100)
    assert (np.isnan(score.examples[:, 0]).sum(axis=(1, 2)) == 5).all()


def test_the_jackknife_gives_the_spread_over_fresh_test_points():
    rng, mixing = np.random.default_rng(1), RNG.normal(size=(3, 8))
    train, values, errors = rng.normal(size=(60, 3)) @ mixing, [], []
    for seed in range(30):
        data = Data(train, X_test=rng.normal(size=(200, 3)) @ mixing)
        score = reconstruction_error(data, simple(seed))
        values.append(score.value)
        errors.append(np.sqrt(39 * score.replicates.var()))
    assert np.mean(errors) == pytest.approx(np.std(values), rel=0.3)


def test_the_decoder_inverts_a_faithful_embedding_in_any_pose_and_unit():
    places = RNG.uniform(-1, 1, size=(1100, 2))
    X = np.c_[places, places[:, 0] ** 2]
    decoded = decode(X[:1000], places[:1000], places[1000:])
    assert np.abs(decoded - X[1000:]).mean() < 0.005
    moved = (places @ ortho_group.rvs(2, random_state=0) + 5) * 1e200
    np.testing.assert_allclose(decode(X[:1000], moved[:1000], moved[1000:]), decoded, atol=1e-8)


def test_atlas_completes_digits_better_than_knn_imputer_and_pca():
    data = Data(*load_digits(return_X_y=True))
    fits = {
        "atlas": lambda train: Atlas(10, unwrap=None, random_state=0).fit(train),
        "pca": lambda train: PCA(10).fit(train),
        "knn": lambda train: Imputer(KNNImputer(), train),
    }
    errors = {name: completion_error(data, Output(fit_model=f)).value for name, f in fits.items()}
    assert errors["atlas"] < min(errors["pca"], errors["knn"])


def test_a_widened_score_says_so():
    data, output = Data(RNG.normal(size=(30, 3))), Output(fit_model=PCA(1).fit)
    assert "not d-dimensional" in completion_error(data, output).note
    assert not completion_error(data, output, widen=False).note


@pytest.mark.parametrize(
    ("metric", "params"),
    [
        (pose_error, {"noise": -1}),
        (pose_error, {"widen": "no"}),
        (completion_error, {"hidden": 1}),
        (completion_error, {"hidden": "half"}),
    ],
)
def test_a_bad_parameter_is_named(metric, params):
    with pytest.raises(InputError, match=f"metric.{metric.__name__}.{next(iter(params))} must"):
        metric(BODY, simple(), **params)


def test_classes_of_frames_are_judged_across_blocks_of_time():
    """Labels that only time predicts must score as chance, and those that recur as perfect."""
    rng = np.random.default_rng(0)
    path, by_time = rng.normal(size=(800, 30)).cumsum(axis=0), rng.integers(2, size=40).repeat(20)
    data, output = Data(path, by_time, sequence=True), Output(path, refit=lambda *both: both)
    score, held = nn_error(data, output), holdout_nn_error(data, output)
    assert nn_error(replace(data, sequence=False), output).value < 10
    assert min(score.value, score.validation.mean()) > 30
    np.testing.assert_allclose(held.splits, score.splits[:5])
    assert model_nn_error(data, output).unreduced == score.value
    assert nn_error(data, Output(path + 999 * by_time[:, None])).value == 0
