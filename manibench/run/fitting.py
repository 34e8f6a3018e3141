"""Fits an estimator and checks what it returns. This runs in the worker."""

import hashlib
import inspect
import math
import numbers
import random
import time
import uuid
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.code import Code, accepted, resolve
from manibench.data import FloatArray, IntArray
from manibench.errors import InputError, unknown
from manibench.numerics.sharing import Savings, sharing
from manibench.run.stages import GB, Limits, release_free_memory, stage

FIT = "fit"

_SAME_SPOT = 1e-9


@dataclass(frozen=True)
class Recipe:
    """All that an estimator is told. `n_clusters` is the one thing that comes from the labels."""

    estimator: Code
    params: dict[str, Any]
    dim: int
    seed: int
    n_clusters: int | None
    limits: Limits


@dataclass(frozen=True)
class Fit:
    """What a fit leaves for the store. `savings` tells which earlier fits' work it reused."""

    arrays: dict[str, NDArray[Any]]
    seconds: float
    savings: Savings
    offers: list[str]
    numbers: dict[str, float]
    details: dict[str, str]
    caveat: str


def fit(recipe: Recipe, X: FloatArray, without_embedding: dict[str, Any] | None) -> Fit:
    """Fit to `X`. Given the parameters for it, leave the embedding out."""
    estimator = _prepare(recipe, X)
    offers = ["transform"] if hasattr(estimator, "transform") else []
    if without_embedding is not None:
        estimator = _build(recipe, without_embedding)
    before = hashlib.sha256(X.data).digest()
    arrays: dict[str, NDArray[Any]] = {}
    release_free_memory()
    with stage(FIT, recipe.limits):
        with sharing(uuid.uuid4().hex) as savings:
            start = time.perf_counter()
            result = estimator.fit_transform(X) if without_embedding is None else estimator.fit(X)
            seconds = time.perf_counter() - start + savings.seconds
        if hasattr(estimator, "rank_neighbors"):
            ranking = estimator.rank_neighbors(min(48, len(X) - 1))
            arrays["neighbors"] = _checked_ranking(ranking, len(X))
    with stage("checks", recipe.limits.relaxed()):
        if hashlib.sha256(X.data).digest() != before:
            raise InputError("It changed its input. Work on a copy of X.")
        if without_embedding is None:
            arrays["embedding"] = checked_embedding(result, X, recipe.dim)
        if (clusters := getattr(estimator, "clusters_", None)) is not None:
            arrays["clusters"] = _per_point("clusters_", clusters, len(X))
        offers += sorted({"embedding", *arrays})
        if hasattr(estimator, "chart_layout"):
            for name, values in zip(("charts", "overlap"), estimator.chart_layout(), strict=True):
                arrays[name] = _per_point("chart_layout()", values, len(X))
    facts = {str(name): value for name, value in getattr(estimator, "diagnostics_", {}).items()}
    real = {
        k: float(v) for k, v in facts.items() if isinstance(v, numbers.Real) and math.isfinite(v)
    }
    details = {name: str(value) for name, value in facts.items() if name not in real}
    caveat = str(getattr(estimator, "neighbors_caveat_", "") or "")
    return Fit(arrays, seconds, savings, offers, real, details, caveat)


def refit(recipe: Recipe, train: FloatArray, test: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Fit a fresh estimator to `train`, and embed both sets of points."""
    estimator = _prepare(recipe, train)
    with stage(FIT, recipe.limits):
        fitted, new = estimator.fit_transform(train.copy()), estimator.transform(test.copy())
    return checked_embedding(fitted, train, recipe.dim), checked_embedding(new, test, recipe.dim)


def checked_embedding(result: Any, X: FloatArray, dim: int) -> FloatArray:
    """The embedding of `X` as an array, if it is one that can be scored."""
    Y = np.asarray(result)
    if Y.shape != (len(X), dim):
        got = f"shape {Y.shape}" if Y.ndim else type(result).__name__
        raise InputError(f"It returned {got}, where shape {(len(X), dim)} was expected.")
    if Y.dtype.kind not in "biuf":
        raise InputError(f"It returned values of type {Y.dtype}, not real numbers.")
    Y = np.ascontiguousarray(Y, dtype=np.float64)
    if bad := np.count_nonzero(~np.isfinite(Y).all(axis=1)):
        raise InputError(f"It returned NaN or infinity for {bad} of {len(X)} points.")
    # If most points share a spot, then that spot is the median.
    offsets = np.abs(Y - np.median(Y, axis=0)).max(axis=1)
    crowd = offsets <= max(_SAME_SPOT * offsets.max(), 1e-14 * np.abs(Y).max())
    if crowd.mean() > 0.9 and _is_spread(X, crowd):
        raise InputError(
            f"The embedding is collapsed: {crowd.sum()} of {len(X)} points lie on one spot."
        )
    return Y


def _is_spread(X: FloatArray, crowd: NDArray[np.bool_]) -> bool:
    return bool(np.ptp(X[crowd], axis=0).max() > 10 * _SAME_SPOT * np.ptp(X, axis=0).max())


def _prepare(recipe: Recipe, X: FloatArray) -> Any:
    with stage("import", recipe.limits.relaxed()):
        resolve(recipe.estimator)
    estimator = _build(recipe, {})
    with stage("warm-up", recipe.limits.relaxed()):
        needed = estimator.memory_needed(*X.shape) if hasattr(estimator, "memory_needed") else 0
        if needed > recipe.limits.memory:
            raise InputError(
                f"It would need about {needed / GB:.3g} GB of memory, above the cap of "
                f"{recipe.limits.memory / GB:.3g} GB. Raise memory_gb, or use fewer points."
            )
        if hasattr(estimator, "warm_up"):
            estimator.warm_up()
    # An estimator that draws from the global generators repeats too.
    random.seed(recipe.seed)
    np.random.seed(recipe.seed)  # noqa: NPY002
    return estimator


def _build(recipe: Recipe, extra: dict[str, Any]) -> Any:
    factory = resolve(recipe.estimator)
    given = accepted(factory, n_components=recipe.dim, random_state=recipe.seed)
    known = inspect.signature(factory).parameters
    if any(p.kind is p.VAR_KEYWORD for p in known.values()):
        given["n_components"] = recipe.dim
    elif misspelt := sorted(recipe.params.keys() - known.keys()):
        raise unknown("parameter", misspelt[0], known)
    if recipe.n_clusters is not None:
        given |= accepted(factory, n_clusters=recipe.n_clusters)
    with stage("set-up", Limits(recipe.limits.seconds, recipe.limits.relaxed().memory)):
        return factory(**(given | recipe.params | extra))


def _checked_ranking(result: Any, n: int) -> IntArray:
    ranking = np.asarray(result)
    if ranking.ndim != 2 or len(ranking) != n or ranking.dtype.kind not in "iu":
        raise InputError(f"rank_neighbors must return {n} rows of integers.")
    if ranking.min() < -1 or ranking.max() >= n or (ranking == np.arange(n)[:, None]).any():
        raise InputError("rank_neighbors must list other points' indices, or -1 for none.")
    return ranking.astype(np.min_scalar_type(-n))


def _per_point(name: str, result: Any, n: int) -> IntArray:
    values = np.asarray(result)
    if values.shape != (n,) or values.dtype.kind not in "iu":
        raise InputError(f"{name} must give one integer for each of the {n} points.")
    return values.astype(np.intp)
