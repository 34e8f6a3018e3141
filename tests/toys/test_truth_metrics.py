import numpy as np
import pytest
import scipy.spatial
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from manibench import Data, Output
from manibench_truth.metrics import procrustes, truth_r2

CASES = given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 4))


def related(seed, factors, dim):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=(40, factors))
    return truth, truth @ rng.normal(size=(factors, dim)) + rng.normal(5, size=(40, dim))


@CASES
def test_procrustes_equals_scipys_on_padded_arrays(seed, factors, dim):
    truth, embedding = related(seed, factors, dim)
    padded = [np.pad(a, ((0, 0), (0, 4 - a.shape[1]))) for a in (truth, embedding)]
    expected = scipy.spatial.procrustes(*padded)[2]
    assert procrustes(Data(truth, truth=truth), Output(embedding)) == pytest.approx(expected)


@CASES
def test_truth_r2_equals_scikit_learns(seed, factors, dim):
    truth, embedding = related(seed, factors, dim)
    expected = LinearRegression().fit(embedding, truth).score(embedding, truth)
    assert truth_r2(Data(truth, truth=truth), Output(embedding)) == pytest.approx(expected)


def test_procrustes_is_left_out_where_the_truth_has_no_shape():
    truth, embedding = related(0, 2, 2)
    assert procrustes(Data(truth, truth=truth, truth_to_scale=False), Output(embedding)) is None


def test_collapsed_embedding_scores_worst():
    truth, _ = related(0, 2, 2)
    data, output = Data(truth, truth=truth), Output(np.full((40, 2), 0.1))
    assert (procrustes(data, output), truth_r2(data, output)) == pytest.approx((1, 0))


def test_constant_factor_does_not_count():
    truth, _ = related(0, 2, 2)
    padded = np.column_stack([truth, np.full(40, 0.1)])
    assert truth_r2(Data(truth, truth=padded), Output(truth)) == pytest.approx(1)
