"""Carries out a job on loaded data: every dimension and grid point, and the choice among them."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from manibench.errors import InputError
from manibench.outputs import MODELS
from manibench.run import dimension, importing
from manibench.run.fingerprint import digest
from manibench.run.identity import metric_options, repeat_command, request_hash
from manibench.run.job import Job, changed, changed_metric, key_of, preparation_of
from manibench.run.loading import Loaded, loading_limits
from manibench.run.plan import Grid, plan
from manibench.run.preview import preview
from manibench.run.provenance import scrub
from manibench.run.runner import Runner
from manibench.run.saving import Run, commit, supersede
from manibench.run.selection import select
from manibench.sandbox.limits import GB, Failure, Limits, total_memory
from manibench.sandbox.worker import Worker
from manibench.settings import Settings
from manibench.specs import Metric
from manibench.store import Store
from manibench.store.records import RunId, Selection


def limits_of(settings: Settings, at_once: int = 1) -> Limits:
    """What each fit may use, where `at_once` jobs share this machine."""
    share = total_memory() / 2 / at_once
    return Limits(settings.timeout, settings.memory_gb * GB if settings.memory_gb else share)


def execute(
    job: Job, loaded: Loaded, store: Store, worker: Worker, limits: Limits
) -> Iterator[tuple[Run, float]]:
    """Yield each run when it is stored, with its share of the job.

    Call `previewed` and `with_embedding` first.
    """
    job = dimension.with_auto_settled(job, loaded.dimension)
    grids = plan(job, loaded.data)
    runner, rules = Runner(job, loaded, store, worker, limits), job.settings.select
    steps = sum(len(grid.fits) + (len(rules) if grid.criterion else 0) for grid in grids)
    for planned in grids:
        grid, runs = _for_the_method(planned, runner), []
        for fit in grid.fits:
            runs.append(runner.complete(fit, "grid" if grid.criterion else "fixed"))
            yield runs[-1], 1 / steps
        if grid.criterion:
            for rule in rules:
                yield commit(store, _selected(job, grid, runs, grid.criterion, rule)), 1 / steps


def previewed(job: Job, loaded: Loaded, store: Store, worker: Worker, limits: Limits) -> Loaded:
    """The data with its estimated dimension. Its preview is in the store on return."""
    arrays = store.preview(loaded.name)
    thumbnails = job.settings.thumbnails and loaded.data.image_shape is not None
    if dimension.VALUES not in arrays or (thumbnails and "images" not in arrays):
        with scratch_log(store, f"No preview of {job.dataset.name} could be made.") as log:
            arguments = loaded.label_names, thumbnails, limits.at_least()
            arrays |= worker.call(log, preview, *arguments, keeping=loaded.kept)
            arrays |= worker.call(log, dimension.estimate, limits.at_least(), keeping=loaded.kept)
        store.save_preview(loaded.name, arrays)
    names, values = arrays[dimension.NAMES].tolist(), arrays[dimension.VALUES].tolist()
    return replace(loaded, dimension=dict(zip(names, values, strict=True)))


def with_embedding(job: Job, loaded: Loaded, store: Store, worker: Worker, limits: Limits) -> Job:
    """The job with any embedding of its own read, and lined up with the data."""
    if not job.imported:
        return job
    named = job.source if isinstance(job.source, str) else job.method.name
    subsample = preparation_of(job.dataset, job.dataset_params).get("subsample")
    try:
        with scratch_log(store, f"The embedding {named} cannot be used.") as log:
            arguments = job.source, subsample, loading_limits(limits)
            source = worker.call(log, importing.read, *arguments, keeping=loaded.kept)
    except InputError as error:
        # The scores of what the file held before must not pass for those of the file as it is.
        if isinstance(job.source, str) and Path(job.source).expanduser().is_file():
            supersede(store, request_hash(job, None, job.params), scrub(str(error)))
        raise
    return replace(job, source=source)


@contextmanager
def scratch_log(store: Store, problem: str = "") -> Iterator[Path]:
    """A log for work that belongs to no run. It stays only if that work fails."""
    log = store.log_path(f"load-{uuid.uuid4().hex[:12]}")
    try:
        yield log
    except Failure as failure:
        raise InputError(f"{problem} {failure.message}") from None
    log.unlink(missing_ok=True)


def _for_the_method(grid: Grid, runner: Runner) -> Grid:
    if grid.criterion is None or grid.otherwise is None:
        return grid
    return grid if runner.offers(grid.fits[0], MODELS & {*grid.criterion.needs}) else grid.otherwise


def _selected(job: Job, grid: Grid, runs: list[Run], criterion: Metric, rule: str) -> Run:
    key, metrics = key_of(criterion), grid.fits[0].metrics
    run = select(runs, key, rule)
    dims = list(dict.fromkeys(fit.dim for fit in grid.fits))
    options: dict[str, Any] = {f"grid.{job.method.name}.{k}": v for k, v in job.grid.items()}
    options |= {"dim": dims, "tune_dim": True} if len(dims) > 1 else {"dim": dims[0]}
    options |= metric_options([(metric.name, changed_metric(metric)) for metric in metrics])
    options |= {"select": rule, "select_by": criterion.name}
    request = request_hash(job, None if len(dims) > 1 else dims[0], job.params)
    selection, setting = cast(Selection, rule), scrub(changed(job.method, job.params))
    record = replace(
        run.record,
        run_id=RunId.of(request, digest([r.record.run_id for r in runs], key), selection),
        selection=selection,
        method=replace(run.record.method, tunable=True, changed=setting),
        grid=scrub(job.grid) | ({"dim": dims} if len(dims) > 1 else {}),
        criterion=key,
        command=repeat_command(job, job.params, options),
    )
    return replace(run, record=record)
