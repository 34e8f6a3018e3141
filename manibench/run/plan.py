"""A job's fits on loaded data: their dimensions, grid points and metrics."""

import itertools
from dataclasses import dataclass
from typing import Any

from manibench.data import Data
from manibench.errors import InputError
from manibench.registry import ANSWERS, installed
from manibench.run.job import Job, configured
from manibench.specs import Metric


@dataclass(frozen=True)
class Fit:
    """One setting to fit, and what to measure on it."""

    dim: int
    params: dict[str, Any]
    metrics: list[Metric]


@dataclass(frozen=True)
class Grid:
    """Fits to choose from by `criterion`, or a single fixed one if that is None."""

    fits: list[Fit]
    criterion: Metric | None = None


def plan(job: Job, data: Data) -> list[Grid]:
    """The job's fits on this data."""
    settings = job.settings
    metrics = [metric for metric in job.metrics if suits(metric, data)]
    if job.imported:
        return [Grid([Fit(job.source.shape[1], job.params, metrics)])]
    if settings.published:
        return [Grid([fit]) for fit in _published_fits(job, data)]
    dims = settings.dim or job.dataset.dims
    if job.method.role == "reference":
        dims = [data.X.shape[1]]
    together = settings.tune_dim and len(dims) > 1
    if not job.grid and not together:
        return [Grid([Fit(dim, job.params, metrics)]) for dim in dims]
    criterion = _criterion(job, data)
    if together and not ANSWERS & {*criterion.needs}:
        raise InputError(
            f"tune_dim needs labels, and {job.dataset.name} has none. Without them it would just "
            f"pick the largest dim, since {criterion.name} improves with it. Try dim=auto."
        )
    metrics += [] if criterion in metrics else [criterion]
    points = [dict(zip(job.grid, v, strict=True)) for v in itertools.product(*job.grid.values())]
    return [
        Grid([Fit(dim, job.params | p, metrics) for dim in block for p in points], criterion)
        for block in ([dims] if together else [[dim] for dim in dims])
    ]


def suits(metric: Metric, data: Data) -> bool:
    """Whether the data has what the metric needs."""
    return all(getattr(data, need) is not None for need in ANSWERS & {*metric.needs})


def is_headline(metric: Metric) -> bool:
    """Whether it scores the same output of every method."""
    kinds = installed().outputs.specs
    return not any(kinds[need].fallback for need in metric.needs if need in kinds)


def _criterion(job: Job, data: Data) -> Metric:
    """A metric that validates: the one named, or one asked for, or any. Else `select_by`."""
    settings = job.settings
    named = configured(settings.select_by, settings.metric.get(settings.select_by, {}))
    for pool in ([named], job.metrics, installed().metrics.specs.values()):
        if validating := [metric for metric in pool if metric.validates and suits(metric, data)]:
            return max(validating, key=is_headline)
    if not suits(named, data):
        raise InputError(f"select_by={named.name} does not apply to {job.dataset.name}.")
    return named


def _published_fits(job: Job, data: Data) -> list[Fit]:
    # Each setting is scored only on the metrics that it was published for.
    fits: list[Fit] = []
    for figure in job.dataset.published:
        wanted = figure.dim is None or job.settings.dim is None or figure.dim in job.settings.dim
        if figure.method == job.method.name and wanted:
            dim, params = figure.dim or data.X.shape[1], job.params | dict(figure.params)
            if not (fit := next((f for f in fits if (f.dim, f.params) == (dim, params)), None)):
                fits.append(fit := Fit(dim, params, []))
            fit.metrics.append(configured(figure.metric, figure.metric_params))
    return fits
