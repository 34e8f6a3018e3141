from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from zadu.measures import neighborhood_hit as zadu_hit

from manibench import Data, Output
from manibench_classification.metrics import (
    cluster_error,
    holdout_nn_error,
    neighborhood_hit,
    nn_error,
)
from manibench_classification.protocol import jackknife_groups, split_errors, training_masks


@pytest.fixture
def blobs():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=150)
    return Data(rng.normal(size=(150, 4)) + labels[:, None], labels)


def random_problem(seed, n, depth):
    rng = np.random.default_rng(seed)
    labels = np.r_[0, 0, 0, 0, rng.integers(3, size=n - 4)]
    ranking = np.array([rng.permutation(np.delete(np.arange(n), i))[:depth] for i in range(n)])
    ranking[np.arange(ranking.shape[1]) >= rng.integers(depth + 2, size=(n, 1))] = -1
    return ranking, labels, training_masks(labels, 3, seed), rng.permutation(n) % 5


def brute_error(ranking, labels, queries, usable):
    def wrong(i):
        found = [j for j in ranking[i] if j >= 0 and usable[j]]
        return not found or labels[found[0]] != labels[i]

    return 100 * np.mean([wrong(i) for i in np.flatnonzero(queries)])


@given(st.integers(0, 10**6), st.integers(6, 40), st.integers(1, 12))
def test_split_errors_match_brute_force(seed, n, depth):
    ranking, labels, training, groups = random_problem(seed, n, depth)
    errors = split_errors(ranking, labels, training, groups)
    for s, mask in enumerate(training):
        assert errors.test[s] == pytest.approx(brute_error(ranking, labels, ~mask, mask))
        assert errors.validation[s] == pytest.approx(brute_error(ranking, labels, mask, mask))
        for g in range(5):
            queries, usable = ~mask & (groups != g), mask & (groups != g)
            expected = errors.test[s]
            if queries.any():
                expected = brute_error(ranking, labels, queries, usable)
            assert errors.replicates[s, g] == pytest.approx(expected)


def test_validation_never_sees_test_labels():
    ranking, labels, training, groups = random_problem(0, 200, 20)
    changed = np.where(training[1], labels, 7)
    before, after = (split_errors(ranking, y, training, groups) for y in (labels, changed))
    assert after.validation[1] == before.validation[1]
    assert after.test[1] == 100 > before.test[1]


def test_splits_halve_each_class_and_follow_the_seed():
    labels = np.repeat([0, 1, 2], [1, 7, 40])
    masks = training_masks(labels, 100, 0)
    assert all(np.bincount(labels[mask]).tolist() == [1, 4, 20] for mask in masks)
    assert len(np.unique(masks, axis=0)) == 100
    np.testing.assert_array_equal(training_masks(labels, 5, 0), masks[:5])
    assert (training_masks(labels, 100, 1) != masks).any()
    assert np.bincount(jackknife_groups(120, 0)).tolist() == [3] * 40


def sklearn_errors(X, y, masks):
    return [100 - 100 * KNeighborsClassifier(1).fit(X[m], y[m]).score(X[~m], y[~m]) for m in masks]


def test_nn_error_matches_scikit_learn(blobs):
    score = nn_error(blobs, Output(blobs.X, seed=3))
    expected = sklearn_errors(blobs.X, blobs.labels, training_masks(blobs.labels, 100, 3))
    np.testing.assert_allclose(score.splits, expected)
    assert score.value == pytest.approx(np.mean(expected))
    assert score.replicates.shape == (100, 40)
    assert score.ranked


def test_own_ranking_comes_first_and_its_caveat_unranks_the_score(blobs):
    nobody = np.full((150, 3), -1)
    score = nn_error(blobs, Output(blobs.X, neighbors=nobody, neighbors_caveat="too many charts"))
    assert (score.value, score.ranked, score.note) == (100, False, "too many charts")


def test_row_order_does_not_decide_ties():
    rng = np.random.default_rng(0)
    X, labels = rng.integers(2, size=(600, 4)).astype(float), np.repeat([0, 1, 2], 200)
    output = Output(X)
    assert nn_error(Data(X, labels), output).value == pytest.approx(200 / 3, abs=5)
    assert neighborhood_hit(Data(X, labels), output).value == pytest.approx(1 / 3, abs=0.05)


def test_holdout_fits_the_training_half_alone(blobs):
    fitted = []

    def refit(known, new):
        fitted.append(known)
        return known[:, :2], new[:, :2]

    masks = training_masks(blobs.labels, 5, 0)
    score = holdout_nn_error(blobs, Output(refit=refit))
    np.testing.assert_allclose(score.splits, sklearn_errors(blobs.X[:, :2], blobs.labels, masks))
    np.testing.assert_array_equal(fitted, [blobs.X[mask] for mask in masks])
    np.testing.assert_allclose(
        score.replicates, nn_error(blobs, Output(blobs.X[:, :2])).replicates[:5]
    )


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_cluster_error_is_that_of_the_best_matching(seed, n_clusters):
    labels, clusters = np.arange(30) % 3, np.random.default_rng(seed).integers(n_clusters, size=30)
    best = min(100 * np.mean(np.array(p)[clusters] != labels) for p in permutations(range(4)))
    data = Data(np.zeros((30, 1)), labels)
    assert cluster_error(data, Output(clusters=5 * clusters - 1)) == pytest.approx(best)


def test_neighborhood_hit_matches_zadu(blobs):
    expected = zadu_hit.measure(blobs.X, blobs.labels, k=10)["neighborhood_hit"]
    assert neighborhood_hit(blobs, Output(blobs.X)).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("metric", [nn_error, holdout_nn_error, cluster_error, neighborhood_hit])
@pytest.mark.parametrize("labels", [None, np.zeros(6, dtype=int), np.arange(6)])
def test_labels_that_tell_nothing_give_no_score(metric, labels):
    X = np.arange(6.0)[:, None]
    output = Output(X, clusters=np.arange(6) % 2, refit=lambda a, b: (a, b))
    assert metric(Data(X, labels), output) is None


def test_three_points_are_enough():
    X = np.array([[0.0], [1], [9]])
    score = nn_error(Data(X, np.array([0, 0, 1])), Output(X))
    assert score.value == 0
    assert np.isfinite(score.replicates).all()
