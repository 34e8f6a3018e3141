"""The checks on a method's `reconstruct` and `impute`. They run in the worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from manibench.data import FloatArray
from manibench.errors import InputError
from manibench.run.estimators import Recipe
from manibench.run.fitting import fit_model
from manibench.sandbox.child import stage
from manibench.sandbox.limits import Limits

_TEST_POINTS = 40
_NOISE = 0.01


def check_model(
    member: str,
    recipe: Recipe,
    limits: Limits,
    without_embedding: Mapping[str, Any] | None,
    X: FloatArray,
) -> None:
    """Raise an `InputError` unless this member recovers held-out rows of `X`, a bent sheet."""
    test, train = X[:_TEST_POINTS], X[_TEST_POINTS:]
    answers = []
    for _ in range(2):
        model = fit_model(recipe, limits, without_embedding, train)
        with stage(member, limits):
            answers.append(_ASK[member](model, test))
    if not np.allclose(answers[0], answers[1]):
        raise InputError("Two fits with one seed differ. Draw random numbers from random_state.")


def _reconstruct(model: Any, test: FloatArray) -> FloatArray:
    rng = np.random.default_rng(0)
    A = rng.normal(size=(3, test.shape[1]))
    Y = rng.normal(test @ A.T, _NOISE)
    answer = _answer(lambda *view: model.reconstruct(*view, noise=_NOISE), test, Y, A)
    if np.linalg.norm(answer @ A.T - Y) > np.linalg.norm(Y - Y.mean(axis=0)) / 2:
        raise InputError("Its answer X does not explain the observations: X @ A.T is far from Y.")
    return answer


def _impute(model: Any, test: FloatArray) -> FloatArray:
    # Each row lacks another value. The first lacks none.
    missing = np.arange(len(test))[:, None] % (test.shape[1] + 1) == 1 + np.arange(test.shape[1])
    answer = _answer(model.impute, test, np.where(missing, np.nan, test))
    if not np.allclose(answer[~missing], test[~missing]):
        raise InputError("It changed values that were not missing.")
    return answer


def _answer(function: Callable[..., Any], test: FloatArray, *arrays: FloatArray) -> FloatArray:
    given = [array.copy() for array in arrays]
    answer = np.asarray(function(*given), dtype=np.float64)
    if answer.shape != test.shape:
        raise InputError(f"It returned shape {answer.shape}, where {test.shape} was expected.")
    if not np.isfinite(answer).all():
        raise InputError("It returned NaN or infinity.")
    if not all(np.array_equal(*pair, equal_nan=True) for pair in zip(given, arrays, strict=True)):
        raise InputError("It changed its input. Work on a copy.")
    return answer


_ASK = {"reconstruct": _reconstruct, "impute": _impute}


@dataclass
class StandIn:
    """A simple model for checking metrics. If `shuffled`, it answers each row for another."""

    shuffled: bool
    train: FloatArray

    def reconstruct(self, Y: FloatArray, A: FloatArray, noise: float = 0.0) -> FloatArray:
        return self._nearest(Y[:, None] - self.train @ A.T)

    def impute(self, X: FloatArray) -> FloatArray:
        return np.where(np.isnan(X), self._nearest(X[:, None] - self.train), X)

    def _nearest(self, gaps: FloatArray) -> FloatArray:
        nearest = np.nansum(gaps**2, axis=2).argmin(axis=1)
        return np.asarray(self.train[np.roll(nearest, int(self.shuffled))])
