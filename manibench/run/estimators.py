"""Builds the estimator of a run."""

import inspect
import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from manibench.code import Code, resolve
from manibench.data import FloatArray
from manibench.errors import Inapplicable, InputError, unknown
from manibench.outputs import MODELS

AFTER_PCA = "after_pca"
"""The parameter, open to every method, that reduces the data to so many components first."""


@dataclass(frozen=True)
class Recipe:
    """All that an estimator is told. `n_clusters` is the one thing that comes from the labels.

    Attributes:
        arguments: The constructor's own names for what the host passes.
    """

    code: Code
    params: dict[str, Any]
    dim: int
    seed: int
    n_clusters: int | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)


def build(recipe: Recipe) -> Any:
    """An unfitted estimator."""
    factory, params = resolve(recipe.code), dict(recipe.params)
    components = params.pop(AFTER_PCA, None)
    known = inspect.signature(factory).parameters
    is_open = any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values())
    named = {*params, *recipe.arguments.values()}
    if not is_open and (misspelt := sorted(named - known.keys())):
        raise unknown("parameter", misspelt[0], known)
    offered = {"n_components": recipe.dim, "random_state": recipe.seed}
    offered |= {} if recipe.n_clusters is None else {"n_clusters": recipe.n_clusters}
    given = {
        recipe.arguments.get(name, name): value
        for name, value in offered.items()
        if name in recipe.arguments or name in known or (is_open and name == "n_components")
    }
    estimator = factory(**(given | params))
    _check_unsupervised(estimator)
    if components and components < recipe.dim:
        raise Inapplicable(f"{AFTER_PCA}={components} leaves too few columns for dim={recipe.dim}.")
    return AfterPCA(estimator, components) if components else estimator


def seed_globals(seed: int) -> None:
    """Make an estimator that draws from the global generators repeat too."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


class AfterPCA:
    """An estimator that sees only the leading principal components.

    It keeps its outputs, but is no model of the data, whose own features it never sees.
    """

    def __init__(self, estimator: Any, components: int) -> None:
        from sklearn.decomposition import PCA

        self._estimator, self._components = estimator, components
        self._pca = PCA(components, random_state=0)

    def fit(self, X: FloatArray) -> "AfterPCA":
        self._estimator.fit(self._reduce(X))
        return self

    def fit_transform(self, X: FloatArray) -> Any:
        return self._estimator.fit_transform(self._reduce(X))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in MODELS:
            raise AttributeError(name)
        member = getattr(self._estimator, name)
        if name == "transform":
            return lambda X: member(self._pca.transform(X))
        if name == "memory_needed":
            return lambda n, features: 8 * n * features + member(n, min(features, self._components))
        return member

    def _reduce(self, X: FloatArray) -> FloatArray:
        self._pca.set_params(n_components=min(self._components, *X.shape))
        return np.ascontiguousarray(self._pca.fit_transform(X))


def members_of(estimator: Any) -> list[str]:
    """The public attributes that hold something. A property counts, and is not evaluated."""
    if isinstance(estimator, AfterPCA):
        return [name for name in members_of(estimator._estimator) if name not in MODELS]

    def holds(name: str) -> bool:
        declared = inspect.getattr_static(estimator, name, None)
        lazy = isinstance(declared, property) or hasattr(declared, "attrname")
        return lazy or getattr(estimator, name, None) is not None

    return [name for name in dir(estimator) if not name.startswith("_") and holds(name)]


def steps_of(estimator: Any) -> list[Any]:
    """The estimators of a pipeline, however deeply nested, or else the estimator itself."""
    if not hasattr(estimator, "named_steps"):
        return [] if isinstance(estimator, str | None) else [estimator]
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


def _check_unsupervised(estimator: Any) -> None:
    if not any(hasattr(estimator, name) for name in ("fit_transform", *MODELS)):
        raise InputError(f"{type(estimator).__name__} has no fit_transform(X).")
    for step in steps_of(estimator):
        if _needs_labels(step):
            raise InputError(
                f"{type(step).__name__} is supervised: it must be fitted with labels. manibench "
                "compares unsupervised methods, and never shows them the labels."
            )


def _needs_labels(estimator: Any) -> bool:
    for name in ("fit_transform", "fit"):
        if inspect.ismethod(method := getattr(estimator, name, None)):
            y = inspect.signature(method).parameters.get("y")
            if y is not None and y.default is y.empty:
                return True
    return False
