"""The empty record of a run: its id, what it ran on, and the command that repeats it."""

import dataclasses
import uuid
from typing import Any

from manibench.registry import Origin, defaults
from manibench.run import fitting
from manibench.run.fingerprint import Fingerprint, digest, fingerprint
from manibench.run.loading import Loaded
from manibench.run.plan import Job, estimator_of
from manibench.run.provenance import command, environment, scrub
from manibench.specs import Dataset, Method, Metric
from manibench.store.records import DataInfo, MethodInfo, Record, Selection


def blank_record(
    job: Job, loaded: Loaded, dim: int, params: dict[str, Any], selection: Selection
) -> Record:
    """A run's record before anything is measured."""
    code = _method_code(job, params)
    seed = job.settings.seed
    key = digest(loaded.checksum, scrub(params), job.method.without_embedding, code.digest)
    tunable = bool(job.method.grid or job.grid or job.params != defaults(job.method))
    method = job.method
    return Record(
        run_id=f"{slot(job, dim, params)}-{key}-{selection}",
        dataset=describe_data(job, loaded, dim),
        method=MethodInfo(
            method.name, scrub(params), method.role, tunable, method.citation, method.note
        ),
        dim=dim,
        seed=seed,
        selection=selection,
        environment=environment(job.settings.threads, code.libraries),
    )


def slot(job: Job, dim: int | None, params: dict[str, Any]) -> str:
    """A digest of what was asked for. A newer run in the same slot supersedes an older one."""
    dataset = (job.dataset.name, _changed(job.dataset, job.dataset_params))
    return digest(dataset, job.method.name, _changed(job.method, params), dim, job.settings.seed)


def describe_data(job: Job, loaded: Loaded, dim: int) -> DataInfo:
    """The data, with the published figures that belong beside a run at `dim`."""
    dataset = job.dataset
    return DataInfo(
        name=dataset.name,
        params=scrub(job.dataset_params),
        checksum=loaded.checksum,
        n_samples=loaded.data.X.shape[0],
        n_features=loaded.data.X.shape[1],
        kind=dataset.kind,
        preview=loaded.checksum[:16],
        citation=dataset.citation,
        file=", ".join(
            scrub(str(p)) for key in dataset.paths if (p := job.dataset_params.get(key))
        ),
        notes=scrub(list(loaded.data.notes)),
        # A paper's figures are for the data as it comes by default.
        published=[]
        if _changed(dataset, job.dataset_params)
        else [figure for figure in dataset.published if figure.dim in (dim, None)],
    )


def metric_version(job: Job, metric: Metric) -> str:
    """A digest of a metric's code and declaration."""
    code = _code(job.registry.metrics.origins[metric.name], metric.function)
    return digest(code.digest, dataclasses.astuple(metric))


def repeat_command(job: Job, params: dict[str, Any], options: dict[str, Any]) -> str:
    """The command that runs the job's method with these parameters and further options."""
    if not job.dataset.loader:
        return "manibench.compare(...)"
    overrides: dict[str, Any] = {}
    groups: tuple[tuple[str, Method | Dataset, dict[str, Any]], ...] = (
        ("method", job.method, params),
        ("dataset", job.dataset, job.dataset_params),
    )
    for group, spec, values in groups:
        overrides[group] = spec.name
        for name, value in _changed(spec, values).items():
            overrides[f"{'' if name in defaults(spec) else '+'}{group}.{name}"] = value
    threads = {"threads": job.settings.threads} if job.settings.threads > 1 else {}
    return command(overrides | {"seed": job.settings.seed} | threads | scrub(options))


def _changed(spec: Method | Dataset, params: dict[str, Any]) -> dict[str, Any]:
    standard = defaults(spec)
    return dict(scrub({k: v for k, v in params.items() if k not in standard or v != standard[k]}))


def _method_code(job: Job, params: dict[str, Any]) -> Fingerprint:
    estimator, _ = estimator_of(job.method, params)
    if not isinstance(estimator, str):
        # A class from a notebook has no source to compare, so it is never taken from the store.
        return Fingerprint(uuid.uuid4().hex, {})
    code = _code(job.registry.methods.origins[job.method.name], estimator, fitting.__name__)
    return Fingerprint(digest(code.digest, estimator), code.libraries)


def _code(origin: Origin, name: str, *modules: str) -> Fingerprint:
    return fingerprint(origin.package, origin.module, name.partition(":")[0], *modules)
