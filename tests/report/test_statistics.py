import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from manibench.report.statistics import estimate, friedman, holm, losses, mean_present, mean_ranks

ONE = np.array(1.0)


def test_seeds_give_students_interval_and_test():
    values = np.random.default_rng(0).normal(0.5, 1, 7)
    found, peer = estimate(np.append(values, np.nan), None, True, ONE), stats.ttest_1samp(values, 0)
    assert found.p == pytest.approx(peer.pvalue)
    assert found.mean + found.margin == pytest.approx(peer.confidence_interval().high)


@pytest.mark.parametrize("values", [[0.3], [0.3, 0.3, 0.3 + 1e-15]])
def test_one_seed_or_seeds_that_agree_give_no_spread_and_no_test(values):
    found = estimate(np.array(values), None, False, ONE)
    assert np.isnan(found.margin) and np.isnan(found.p)


def test_jackknife_of_a_mean_is_its_standard_error():
    sample = np.random.default_rng(0).normal(size=40)
    replicates = (sample.sum() - sample) / 39
    found = estimate(np.array([sample.mean()]), replicates[None], False, ONE)
    assert found.error == pytest.approx(stats.sem(sample))
    assert found.p == pytest.approx(stats.ttest_1samp(sample, 0).pvalue)


def test_more_seeds_shrink_the_jackknife_error_only_on_fresh_points():
    replicates = np.tile(np.random.default_rng(0).normal(size=40), (4, 1))
    single = estimate(np.ones(1), replicates[:1], False, ONE).error
    assert estimate(np.ones(4), replicates, False, ONE).error == pytest.approx(single)
    assert estimate(np.ones(4), replicates, True, ONE).error == pytest.approx(single / 2)


def test_holm_matches_a_worked_example_and_passes_over_absent_tests():
    adjusted = holm(np.array([0.01, np.nan, 0.04, 0.03, 0.005]))
    np.testing.assert_allclose(adjusted, [0.03, np.nan, 0.06, 0.06, 0.02])


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2),
        elements=st.sampled_from([0, 1, 2, np.inf]),
    )
)
def test_mean_rank_with_full_coverage_is_the_usual_one(scores):
    expected = stats.rankdata(scores, axis=0).mean(axis=1)
    np.testing.assert_allclose(mean_ranks(mean_present(losses(scores))), expected)


def test_friedman_agrees_with_scipy_and_nemenyi_on_many_blocks():
    scores = np.random.default_rng(1).normal(size=(5, 60)) + 0.1 * np.arange(5)[:, None]
    _, p, critical = friedman(scores)
    assert p == pytest.approx(stats.friedmanchisquare(*scores).pvalue, abs=0.025)
    q = stats.studentized_range.ppf(0.95, 5, np.inf) / np.sqrt(2)
    assert critical == pytest.approx(q * np.sqrt(5 * 6 / (6 * 60)), rel=0.05)


def test_friedman_of_two_methods_is_the_sign_test():
    _, p, _ = friedman(np.array([[0.0] * 4, [1.0] * 4]))
    assert p == pytest.approx(2 / 2**4, abs=0.02)


def test_paired_test_rarely_parts_equal_methods_and_mostly_finds_three_points():
    script = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "significance.py"))
    trials = np.array([script["simulate"](seed) for seed in range(60)])
    false_alarms, found = trials[:, :2].sum(axis=0).astype(int)
    # Sixty trials can only refute the rates. The benchmark measures them.
    assert stats.binomtest(false_alarms, 60, 0.07, "greater").pvalue > 0.05
    assert stats.binomtest(found, 60, 0.5, "less").pvalue > 0.05
    assert trials[:, 3].mean() == pytest.approx(3, abs=0.4)
