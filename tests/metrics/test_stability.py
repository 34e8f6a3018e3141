from itertools import combinations

import numpy as np
import pytest
from scipy.stats import ortho_group
from sklearn.preprocessing import FunctionTransformer

from manibench import Data, InputError, Output
from manibench_quality import stability as module
from manibench_quality.stability import stability

X = np.random.default_rng(0).normal(size=(80, 5))


def run(embed):
    """The output of a method that is a function of the points and a seed, and all that it made."""
    made = []

    def fit(points, seed):
        made.append(embed(points, seed))
        return made[-1]

    def new_estimator(seed):
        return FunctionTransformer(fit, kw_args={"seed": seed})

    return Output(fit(X, 0), new_estimator=new_estimator), made


def test_stability_matches_the_closed_form():
    output, made = run(lambda X, seed: X @ np.random.default_rng(seed).normal(size=(5, 2)))
    score = stability(Data(X), output, n_fits=4)
    shapes = [(Y - Y.mean(axis=0)) / np.linalg.norm(Y - Y.mean(axis=0)) for Y in made]
    matches = [np.linalg.norm(a.T @ b, "nuc") ** 2 for a, b in combinations(shapes, 2)]
    assert len(matches) == 6
    assert max(matches) < 0.99
    assert score.value == pytest.approx(np.mean(matches))


def test_turning_shifting_and_scaling_are_no_instability(monkeypatch):
    output, made = run(
        lambda X, seed: (X[:, :2] @ ortho_group.rvs(2, random_state=seed) + 3) * (1 + seed)
    )
    assert stability(Data(X), output).value == 1
    monkeypatch.setattr(module, "MAX_POINTS", 30)
    score = stability(Data(X), output)
    assert (score.value, "sample of 30" in score.note) == (1, True)
    assert [len(fit) for fit in made] == [80] * 3 + [30] * 3


def test_a_fit_that_collapses_or_fails_under_another_seed_shows():
    assert stability(Data(X), run(lambda X, seed: X * (seed == 0))[0]).value == 0
    with pytest.raises(InputError, match="no finite embedding"):
        stability(Data(X), run(lambda X, seed: X * (np.nan if seed else 1))[0])
