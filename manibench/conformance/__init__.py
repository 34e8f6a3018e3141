"""The conformance suite: what every plugin must do for its results to mean something."""

import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from manibench.conformance.models import StandIn, check_model
from manibench.data import Data, FloatArray, Output
from manibench.errors import InputError, unknown
from manibench.outputs import BUILT_IN, MODELS
from manibench.preparation import prepare
from manibench.registry import ANSWERS, defaults, installed, missing_requirement
from manibench.run.estimators import Recipe
from manibench.run.fitting import fit, has_members
from manibench.run.job import check_required, configured, estimator_of
from manibench.run.loading import Loaded, checked, load
from manibench.run.measuring import measure
from manibench.sandbox.limits import GB, Failure, Limits
from manibench.sandbox.worker import Worker
from manibench.specs import Dataset, Method, Metric

Checks = dict[str, Callable[[], object]]
Sandbox = tuple[Worker, Path]

_LIMITS = Limits(seconds=120, memory=4 * GB)


@dataclass(frozen=True)
class Finding:
    """The outcome of one check."""

    check: str
    level: Literal["ok", "warn", "FAIL"] = "ok"
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.level:4}  {self.check}. {self.reason}".rstrip()


class _Doubt(InputError):
    """Something that the author should know, but that leaves the scores meaningful."""


def check(name: str, **params: Any) -> None:
    """Assert that an installed method, data set or metric conforms. Call it from a test.

    Args:
        params: Values for its parameters, such as those that have no default.

    Example:
        >>> import manibench
        >>> manibench.check("swiss_roll", n_samples=50)
    """
    found = list(findings(name, params))
    if failed := [str(finding) for finding in found if finding.level == "FAIL"]:
        raise AssertionError("\n".join([f"{name} does not conform:", *failed]))
    for finding in found:
        if finding.level == "warn":
            warnings.warn(f"{name}: {finding.reason}", stacklevel=2)


def findings(name: str, params: dict[str, Any]) -> Iterator[Finding]:
    """Run each check on whatever bears this name."""
    registry = installed()
    if name not in registry.names:
        raise unknown("plugin", name, registry.names)
    with _sandbox() as here, _sandbox() as elsewhere:
        checks: Checks = {}
        if method := registry.methods.specs.get(name):
            checks |= _method_checks(method, defaults(method) | params, here, elsewhere)
        if dataset := registry.datasets.specs.get(name):
            checks |= _dataset_checks(dataset, defaults(dataset) | params, here, elsewhere)
        if name in registry.metrics.specs:
            checks |= _metric_checks(configured(name, {} if checks else params), here)
        for title, run in checks.items():
            try:
                run()
            except (Failure, InputError) as error:
                yield Finding(title, "warn" if isinstance(error, _Doubt) else "FAIL", error.message)
            else:
                yield Finding(title)


@contextmanager
def _sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory() as folder, closing(Worker(threads=1)) as worker:
        yield worker, Path(folder) / "log"


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)


def _sheet(n: int = 200) -> Data:
    """A gently bent sheet in five dimensions, whose thirds are three classes."""
    rng = np.random.default_rng(0)
    u, v = rng.uniform(-1, 1, (2, n))
    X = np.c_[u, v, 0.3 * u**2, 0.2 * u * v, 0.01 * rng.normal(size=n)]
    return Data(X, labels=3 * u.argsort().argsort() // n, truth=np.c_[u, v])


def _method_checks(
    method: Method, params: dict[str, Any], here: Sandbox, elsewhere: Sandbox
) -> Checks:
    if reason := missing_requirement(method):
        raise InputError(reason)
    check_required("method", method.name, params)
    estimator, params = estimator_of(method, params)
    recipe = Recipe(estimator, params, 2, 0, n_clusters=2, arguments=dict(method.arguments))
    embedding = _embedding_checks(method, recipe, here, elsewhere) if method.embeds else {}
    return embedding | _model_checks(method, recipe, here)


def _model_checks(method: Method, recipe: Recipe, sandbox: Sandbox) -> Checks:
    X, (worker, log) = _sheet().X, sandbox
    recipe = replace(recipe, dim=X.shape[1]) if method.role == "reference" else recipe
    arguments = recipe, _LIMITS, method.without_embedding, X
    checks: Checks = {}
    for member in sorted(MODELS):
        # An estimator that cannot be built fails the other checks.
        with suppress(Failure):
            if worker.call(log, has_members, recipe, _LIMITS, [member]):
                title = f"{member} gives whole points that fit what it saw, and repeats"
                checks[title] = partial(worker.call, log, check_model, member, *arguments)
    if not checks and not method.embeds:
        lacking = "With embeds=False, its estimator must build and have reconstruct or impute."
        checks["Is a model of the data"] = partial(_require, False, lacking)
    return checks


def _embedding_checks(method: Method, base: Recipe, here: Sandbox, elsewhere: Sandbox) -> Checks:
    sheet, rng = _sheet().X, np.random.default_rng(1)
    exempt = method.role == "control"

    def embed(X: NDArray[Any], dim: int = 2, sandbox: Sandbox = here) -> FloatArray:
        recipe = replace(base, dim=X.shape[1] if method.role == "reference" else dim)
        kinds = [kind for kind in installed().outputs.specs.values() if kind.stored][1:]
        worker, log = sandbox
        fitted = worker.call(log, fit, recipe, _LIMITS, kinds, keeping={uuid.uuid4().hex: Data(X)})
        return np.asarray(fitted.arrays["embedding"])

    def follows_dim() -> None:
        try:
            embed(sheet, 3)
        except Failure as failure:
            raise _Doubt(failure.message) if failure.status == "skipped" else failure from None

    def repeats() -> None:
        first, second = embed(sheet), embed(sheet, sandbox=elsewhere)
        same = np.abs(first - second).max() <= 1e-9 * np.ptp(first)
        _require(same, "Two fits with one seed differ. Draw random numbers from random_state.")

    def twins() -> None:
        Y = embed(np.r_[sheet, sheet])
        together = np.abs(Y[: len(sheet)] - Y[len(sheet) :]).max() <= 0.01 * np.ptp(Y)
        if not together and not exempt:
            raise _Doubt("Equal rows land apart.")

    def groups() -> None:
        Y = embed(np.r_[sheet[:100], sheet[100:] + 100])
        extents = [np.ptp(half, axis=0).max() for half in (Y[:100], Y[100:])]
        _require(min(extents) > 1e-6 * np.ptp(Y), "A group collapses to a point.")

    def embeds_or_refuses(X: FloatArray) -> None:
        try:
            embed(X)
        except Failure as failure:
            if failure.status != "skipped" and not failure.message.startswith("ValueError: "):
                raise

    wide = sheet[:60] @ rng.normal(size=(5, 80)) + 0.01 * rng.normal(size=(60, 80))
    return {
        "Gives a finite n × 2 embedding, and leaves its input unchanged": partial(embed, sheet),
        "Follows n_components": follows_dim,
        "Repeats under its seed, in another process": repeats,
        "Every row twice": twins,
        "Two distant groups": groups,
        "A far outlier": partial(embed, np.r_[sheet, np.full((1, 5), 50.0)]),
        "A constant column": partial(embed, np.c_[sheet, np.ones(len(sheet))]),
        "float32 input": partial(embed, sheet.astype(np.float32)),
        "Integer input": partial(embed, (100 * sheet).astype(int)),
        "More columns than rows": partial(embed, wide),
        "A handful of points: an embedding, or a ValueError": partial(embeds_or_refuses, sheet[:5]),
    }


def _dataset_checks(
    dataset: Dataset, params: dict[str, Any], here: Sandbox, elsewhere: Sandbox
) -> Checks:
    check_required("dataset", dataset.name, params)

    def loaded(sandbox: Sandbox = here) -> Loaded:
        worker, log = sandbox
        return load(dataset, params, 0, worker, _LIMITS, log)

    def repeats() -> None:
        same = loaded().checksum == loaded(elsewhere).checksum
        _require(same, "Two loads with one seed differ. Accept `seed`, and draw from it.")

    def fits_its_dims() -> None:
        width = loaded().data.X.shape[1]
        valid = dataset.dims and all(1 <= dim <= width for dim in dataset.dims)
        _require(valid, f"dims must be from 1 to {width}, but is {dataset.dims}.")

    return {
        "Loads finite data, with a label and truth for each row": loaded,
        "Repeats under its seed, in another process": repeats,
        "Has as many columns as its default dims": fits_its_dims,
    }


def _metric_checks(metric: Metric, sandbox: Sandbox) -> Checks:
    sheet, (worker, log) = _sheet(), sandbox
    if foreign := set(metric.needs) - ANSWERS - {kind.name for kind in BUILT_IN}:

        def unchecked() -> None:
            raise _Doubt(f"It needs {', '.join(sorted(foreign))}, which this suite cannot make up.")

        return {"Not checked": unchecked}

    def score(data: Data, shuffled: bool = False) -> float | None:
        if "skeleton" in metric.needs:
            data = replace(data, X=np.c_[data.X, data.X[:, 0]], skeleton=np.array([[0, 1]]))
        loaded = checked(prepare(data, seed=0))
        order = _order(len(data.X), shuffled)
        output = Output(
            embedding=data.X[order, :2],
            clusters=np.asarray(loaded.data.labels)[order],
            refit=partial(_project, shuffled),
            new_estimator=partial(_Projection, shuffled),
            fit_model=partial(StandIn, shuffled),
        )
        [result] = worker.call(log, measure, [metric], output, _LIMITS, keeping=loaded.kept)
        if isinstance(result, Failure):
            raise result
        return None if result is None else float(result.value)

    def scores() -> None:
        _require(score(sheet) is not None, "It gives no value on data with labels and truth.")

    def direction() -> None:
        gain = (score(sheet) or 0) - (score(sheet, shuffled=True) or 0)
        right = gain >= 0 if metric.higher_is_better else gain <= 0
        _require(right, "A shuffled embedding beats the true one. Check higher_is_better.")

    twice = Data(*(np.r_[array, array] for array in (sheet.X, sheet.labels, sheet.truth)))
    return {
        "Gives a finite number, and leaves its input unchanged": scores,
        "Repeats": lambda: _require(score(sheet) == score(sheet), "Two calls differ."),
        "Points in the direction that it states": direction,
        "Every row twice": partial(score, twice),
        "Tied distances": partial(score, replace(sheet, X=np.sign(sheet.X))),
        "A handful of points: a number, or None": partial(score, _sheet(5)),
    }


def _order(n: int, shuffled: bool) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(n) if shuffled else np.arange(n)


def _project(shuffled: bool, train: FloatArray, test: FloatArray) -> tuple[FloatArray, FloatArray]:
    return train[:, :2], test[_order(len(test), shuffled), :2]


@dataclass
class _Projection:
    shuffled: bool
    seed: int

    def fit_transform(self, X: FloatArray) -> FloatArray:
        order = np.random.default_rng([1, self.seed]).permutation(len(X))
        return X[order if self.shuffled else slice(None), :2]
