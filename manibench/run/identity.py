"""The empty record of a run: its id, what it ran on, and the command that repeats it."""

import dataclasses
import hashlib
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from manibench.registry import Origin, installed
from manibench.run import estimators, fitting
from manibench.run.fingerprint import Fingerprint, digest, file_digest, fingerprint
from manibench.run.job import Job, changed, estimator_of, settable
from manibench.run.loading import Loaded
from manibench.run.needs import outputs_for
from manibench.run.plan import Fit
from manibench.run.provenance import command, environment, scrub
from manibench.specs import Dataset, Method, Metric, OutputKind
from manibench.store.records import DataInfo, MethodInfo, Record, RunId, Selection


def blank_record(
    job: Job, loaded: Loaded, dim: int, params: dict[str, Any], selection: Selection
) -> Record:
    """A run's record before anything is measured."""
    method, code = job.method, _method_code(job, params)
    files = [file_digest(Path(str(params[k])).expanduser()) for k in method.paths if params.get(k)]
    declared = [method.without_embedding, dict(method.arguments)]
    content = digest(loaded.checksum, scrub(params), declared, files, code.digest)
    return Record(
        run_id=RunId.of(request_hash(job, dim, params), content, selection),
        dataset=_describe_data(job, loaded, dim),
        method=MethodInfo(
            name=method.name,
            params=scrub(params),
            role=method.role,
            tunable=job.source is None
            and bool(method.grid or job.grid or changed(method, job.params)),
            citation=method.citation,
            note=method.note,
            changed=scrub(changed(method, params)),
            imported=job.imported,
            form_of=method.form_of,
            developed_on=list(method.developed_on),
        ),
        dim=dim,
        seed=job.settings.seed,
        selection=selection,
        environment=environment(job.settings.threads, code.libraries),
    )


def request_hash(job: Job, dim: int | None, params: dict[str, Any]) -> str:
    """A digest of what was asked for. A newer run with the same one supersedes an older."""
    dataset = (job.dataset.name, scrub(changed(job.dataset, job.dataset_params)))
    setting = scrub(changed(job.method, params))
    # An edited file is the same request, even if it now has another number of columns.
    return digest(
        dataset, job.method.name, setting, None if job.imported else dim, job.settings.seed
    )


def metric_version(metric: Metric) -> str:
    """A digest of a metric's code and declaration, and of the code that reads its outputs."""
    code = _code(installed().metrics.origins[metric.name], metric.function)
    outputs = [output_version(kind) for kind in outputs_for([metric])]
    return digest(code.digest, dataclasses.astuple(metric), outputs)


def output_version(kind: OutputKind) -> str:
    """A digest of an output's declaration, and of the code that reads it."""
    origin = installed().outputs.origins[kind.name]
    code = _code(origin, kind.function).digest if kind.function else ""
    return digest(code, dataclasses.astuple(kind))


def repeat_command(job: Job, params: dict[str, Any], options: dict[str, Any]) -> str:
    """The command that runs the job's method with these parameters and further options."""
    if not job.dataset.loader:
        return "manibench.compare(...)"
    if job.imported:
        overrides = {"method": None, "embeddings": job.settings.embeddings}
        options = {name: value for name, value in options.items() if name != "dim"}
    else:
        overrides = _overrides("method", job.method, params)
    overrides |= _overrides("dataset", job.dataset, job.dataset_params)
    threads = {"threads": job.settings.threads} if job.settings.threads > 1 else {}
    return command(scrub(overrides | {"seed": job.settings.seed} | threads | options))


def fit_command(job: Job, fit: Fit, metrics: Sequence[tuple[str, dict[str, Any]]]) -> str:
    """The command that repeats one fit, with these metrics."""
    return repeat_command(job, fit.params, {"dim": fit.dim} | metric_options(metrics))


def metric_options(metrics: Sequence[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    """The options that ask for these metrics, each with its changed parameters."""
    changes = {f"metric.{name}.{k}": v for name, params in metrics for k, v in params.items()}
    return {"metrics": list(dict(metrics))} | changes


def _overrides(group: str, spec: Method | Dataset, params: dict[str, Any]) -> dict[str, Any]:
    return {group: spec.name} | {
        f"{'' if name in settable(spec) else '+'}{group}.{name}": value
        for name, value in changed(spec, params).items()
    }


def _describe_data(job: Job, loaded: Loaded, dim: int) -> DataInfo:
    dataset, params = job.dataset, job.dataset_params
    setting = changed(dataset, params)
    # A paper's figures are for the data as it comes by default.
    published = [] if setting else dataset.published
    return DataInfo(
        name=dataset.name,
        params=scrub(params),
        checksum=loaded.checksum,
        n_samples=loaded.data.X.shape[0],
        n_features=loaded.data.X.shape[1],
        kind=dataset.kind,
        citation=dataset.citation,
        notes=scrub(list(loaded.data.notes)),
        published=[figure for figure in published if figure.dim in (dim, None)],
        file=", ".join(scrub(str(path)) for key in dataset.paths if (path := params.get(key))),
        changed=scrub(setting),
        preview=loaded.name,
        domain=dataset.domain,
        dimension=loaded.dimension,
    )


def _method_code(job: Job, params: dict[str, Any]) -> Fingerprint:
    if job.imported:
        return Fingerprint(hashlib.sha256(job.source.tobytes()).hexdigest(), {})
    if job.origin is None:
        # A class from a notebook has no source to compare, so it is never taken from the store.
        return Fingerprint(uuid.uuid4().hex, {})
    estimator, _ = estimator_of(job.method, params)
    code = _code(job.origin, estimator, estimators.__name__, fitting.__name__)
    return Fingerprint(digest(code.digest, estimator), code.libraries)


def _code(origin: Origin, name: str, *modules: str) -> Fingerprint:
    drawing = {figure.function.partition(":")[0] for figure in installed().figures.specs.values()}
    modules = origin.module, name.partition(":")[0], *modules
    return fingerprint(origin.package, *modules, unused=frozenset(drawing - {origin.module}))
