"""What one method is to do on one data set: its settings, grids, dimensions and metrics."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from manibench.code import Code
from manibench.data import Data
from manibench.errors import InputError, unknown
from manibench.registry import Registry, defaults
from manibench.run.fingerprint import locate
from manibench.settings import Settings
from manibench.specs import REQUIRED, Dataset, Method, Metric

_SET_BY_HOST = {"n_components": "dim", "random_state": "seed"}
_MAX_GRID = 10_000


@dataclass(frozen=True)
class Job:
    """A checked request, which needs no data yet.

    Attributes:
        params: The method's parameters before any grid point is applied.
    """

    method: Method
    params: dict[str, Any]
    grid: dict[str, list[Any]]
    dataset: Dataset
    dataset_params: dict[str, Any]
    metrics: list[Metric]
    settings: Settings
    registry: Registry


@dataclass(frozen=True)
class Run:
    """One fit, and what to measure on it."""

    dim: int
    params: dict[str, Any]
    metrics: list[Metric]


@dataclass(frozen=True)
class Group:
    """Runs to choose from by `criterion`, or a single fixed run if that is None."""

    runs: list[Run]
    criterion: Metric | None = None


def make_job(
    registry: Registry,
    settings: Settings,
    method: Method,
    params: dict[str, Any],
    dataset: Dataset,
    dataset_params: dict[str, Any],
) -> Job:
    """Check a request, and settle its grid."""
    for name, entries in settings.grid.items():
        for parameter in entries:
            check_parameter(registry.methods[name], parameter)
    entries = settings.grid.get(method.name, {})
    grid = {name: values for name, values in entries.items() if isinstance(values, list)}
    params = params | {name: value for name, value in entries.items() if name not in grid}
    if settings.tune and not grid:
        # A parameter that the user has set stays as it is.
        standard = defaults(method)
        grid = {k: list(v) for k, v in method.grid.items() if params.get(k) == standard.get(k)}
    for name in _SET_BY_HOST.keys() & {*params, *grid} - method.params.keys():
        raise InputError(f"Set {_SET_BY_HOST[name]}, not {method.name}'s {name}.")
    check_required("method", method.name, params)
    check_required("dataset", dataset.name, dataset_params)
    _check_grid(method, grid)
    criterion = registry.metrics[settings.select_by] if grid or settings.tune_dim else None
    if criterion and "validation" in settings.select and _sees(criterion):
        raise InputError(
            f"select_by={criterion.name} would let tuning see the answer. "
            "Name a metric that needs neither labels nor truth, or use select=oracle."
        )
    if settings.published:
        _check_published(settings, method, dataset, grid)
    estimator_of(method, params)
    metrics = _named_metrics(registry, settings.metrics)
    return Job(method, params, grid, dataset, dataset_params, metrics, settings, registry)


def check_parameter(spec: Method | Dataset, name: str) -> None:
    """Refuse a parameter that the method or data set does not declare."""
    known = [*defaults(spec), *getattr(spec, "grid", ())]
    if name in _SET_BY_HOST and name not in known and isinstance(spec, Method):
        raise InputError(f"Set {_SET_BY_HOST[name]}, not {spec.name}'s {name}.")
    if name not in known and getattr(spec, "estimator", "") != REQUIRED:
        raise unknown(f"{spec.name} parameter", name, known)


def check_required(group: str, name: str, params: dict[str, Any]) -> None:
    """Refuse a method or data set that still lacks a parameter."""
    for parameter, value in params.items():
        if isinstance(value, str) and value == REQUIRED:
            raise InputError(f"{group}={name} needs {group}.{parameter}=...")


def estimator_of(method: Method, params: dict[str, Any]) -> tuple[Code, dict[str, Any]]:
    """The class to fit, which a parameter may name, and the parameters that are for that class."""
    if method.estimator != REQUIRED:
        return method.estimator, params
    code, rest = params["estimator"], {k: v for k, v in params.items() if k != "estimator"}
    if isinstance(code, type):
        return code, rest
    module, colon, name = str(code).partition(":")
    if not (module and colon and name):
        raise InputError(f"Write method.estimator as module:Class, not {code!r}.")
    if locate(module.partition(".")[0]) is None:
        raise InputError(f"No module {module!r} is installed or in the working directory.")
    return code, rest


def plan(job: Job, data: Data) -> list[Group]:
    """The job's runs on this data."""
    settings = job.settings
    metrics = [metric for metric in job.metrics if suits(metric, data)]
    if settings.published:
        return [Group([run]) for run in _published_runs(job, data)]
    dims = settings.dim or job.dataset.dims
    if job.method.role == "reference":
        dims = [data.X.shape[1]]
    together = settings.tune_dim and len(dims) > 1
    if not job.grid and not together:
        return [Group([Run(dim, job.params, metrics)]) for dim in dims]
    validating = (m for m in job.registry.metrics.specs.values() if m.validates and suits(m, data))
    criterion = next(validating, job.registry.metrics[settings.select_by])
    if not suits(criterion, data):
        raise InputError(f"select_by={criterion.name} does not apply to {job.dataset.name}.")
    metrics += [] if criterion in metrics else [criterion]
    points = [dict(zip(job.grid, v, strict=True)) for v in itertools.product(*job.grid.values())]
    return [
        Group([Run(dim, job.params | p, metrics) for dim in block for p in points], criterion)
        for block in ([dims] if together else [[dim] for dim in dims])
    ]


def suits(metric: Metric, data: Data) -> bool:
    """Whether the data has what the metric needs."""
    return all(getattr(data, need) is not None for need in _sees(metric))


def _sees(metric: Metric) -> set[str]:
    return {"labels", "truth"}.intersection(metric.needs)


def _named_metrics(registry: Registry, names: Sequence[str]) -> list[Metric]:
    every = registry.metrics.specs
    # Reports open on the first metric, so those that know the right answer come first.
    ordered = sorted(every, key=lambda name: (not every[name].default, not _sees(every[name])))
    sets = {"default": [name for name in ordered if every[name].default], "all": ordered}
    chosen = dict.fromkeys(member for name in names for member in sets.get(name, [name]))
    for name in chosen.keys() - every.keys():
        raise unknown("metric", name, [*every, *sets])
    return [every[name] for name in chosen]


def _check_grid(method: Method, grid: dict[str, list[Any]]) -> None:
    size = 1
    for name, values in grid.items():
        if not values:
            raise InputError(f"grid.{method.name}.{name}=[] selects nothing.")
        size *= len(values)
    if size > _MAX_GRID:
        raise InputError(f"{method.name}'s grid has {size} points. The limit is {_MAX_GRID}.")


def _check_published(
    settings: Settings, method: Method, dataset: Dataset, grid: dict[str, list[Any]]
) -> None:
    if grid or settings.tune_dim:
        raise InputError("published=true fixes the settings, so it cannot be tuned.")
    if not any(figure.method == method.name for figure in dataset.published):
        raise InputError(f"{dataset.name} has no published figure for {method.name}.")


def _published_runs(job: Job, data: Data) -> list[Run]:
    # Each setting is scored only on the metrics that it was published for.
    runs: list[Run] = []
    for figure in job.dataset.published:
        wanted = figure.dim is None or job.settings.dim is None or figure.dim in job.settings.dim
        if figure.method == job.method.name and wanted:
            dim, params = figure.dim or data.X.shape[1], job.params | dict(figure.params)
            if not (run := next((r for r in runs if (r.dim, r.params) == (dim, params)), None)):
                runs.append(run := Run(dim, params, []))
            run.metrics.append(job.registry.metrics[figure.metric])
    return runs
