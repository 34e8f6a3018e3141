"""Carries out a job: every dimension and grid point of one method on one data set."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import psutil

from manibench.run.fingerprint import digest
from manibench.run.identity import repeat_command, slot
from manibench.run.loading import Loaded, preview
from manibench.run.plan import Group, Job
from manibench.run.provenance import scrub
from manibench.run.runner import Runner
from manibench.run.saving import Result, commit
from manibench.run.selection import select
from manibench.run.stages import GB, Limits
from manibench.run.worker import Worker
from manibench.settings import Rule, Settings
from manibench.specs import Metric
from manibench.store import Store


def execute(
    job: Job, loaded: Loaded, groups: list[Group], store: Store, worker: Worker, at_once: int = 1
) -> Iterator[Result]:
    """Yield each run when it is stored. `at_once` jobs share this machine."""
    stored = store.preview(loaded.checksum[:16])
    thumbnails = job.settings.thumbnails and loaded.data.image_shape is not None
    if not stored or (thumbnails and "images" not in stored):
        store.save_preview(loaded.checksum[:16], preview(loaded, thumbnails))
    runner = Runner(job, loaded, store, worker, limits(job.settings, at_once))
    for group in groups:
        results = []
        for run in group.runs:
            results.append(runner.complete(run, "grid" if group.criterion else "fixed"))
            yield results[-1]
        if group.criterion:
            for rule in job.settings.select:
                yield commit(store, _selected(job, group, results, group.criterion, rule))


def limits(settings: Settings, at_once: int) -> Limits:
    """What each fit may use."""
    share = psutil.virtual_memory().total / 2 / at_once
    return Limits(settings.timeout, settings.memory_gb * GB if settings.memory_gb else share)


def _selected(
    job: Job, group: Group, results: list[Result], criterion: Metric, rule: Rule
) -> Result:
    result = select(results, criterion, rule)
    dims = list(dict.fromkeys(run.dim for run in group.runs))
    options: dict[str, Any] = {f"grid.{job.method.name}.{k}": v for k, v in job.grid.items()}
    options |= {"dim": dims, "tune_dim": True} if len(dims) > 1 else {"dim": dims[0]}
    options |= {"metrics": [metric.name for metric in group.runs[0].metrics], "select": rule}
    if not criterion.validates:
        options["select_by"] = criterion.name
    place = slot(job, None if len(dims) > 1 else dims[0], job.params)
    key = digest([r.record.run_id for r in results], criterion.name)
    record = replace(
        result.record,
        run_id=f"{place}-{key}-{rule}",
        selection=rule,
        method=replace(result.record.method, tunable=True),
        grid=scrub(job.grid) | ({"dim": dims} if len(dims) > 1 else {}),
        command=repeat_command(job, job.params, options),
    )
    return replace(result, record=record)
