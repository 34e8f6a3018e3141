"""`manibench.compare`: the same comparison, for arrays in a notebook."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from manibench.data import Data
from manibench.errors import InputError
from manibench.registry import defaults, installed
from manibench.report.build import build_report
from manibench.report.results import results_frame
from manibench.run import fingerprint
from manibench.run.job import execute
from manibench.run.loading import prepare
from manibench.run.plan import Job, make_job, plan
from manibench.run.worker import Worker
from manibench.settings import Settings, default_options, read_settings
from manibench.specs import REQUIRED, Dataset, Method
from manibench.store import Store


def compare(
    X: ArrayLike,
    labels: ArrayLike | None = None,
    methods: Sequence[str | type] | None = None,
    dim: int | Sequence[int] = 2,
    *,
    truth: ArrayLike | None = None,
    name: str = "array",
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compare methods on an array, each in a worker process, and return the table of results.

    Args:
        X: Shape (n, D).
        labels: Shape (n,). Only metrics see them.
        methods: Names of installed methods, or estimator classes. By default, every installed
            method that needs no further setting.
        dim: One dimension or several.
        truth: Shape (n, t). True coordinates, which only metrics see.
        name: What the results call this data.
        out: A result store to resume from, add to and report on. By default nothing is kept.
        options: Any other option of the command line, such as `metrics`, `seed`, `tune`,
            `timeout` or `grid={"lle": {"n_neighbors": [5, 8]}}`.

    Returns:
        The rows that `results.csv` would hold for these runs.

    Example:
        >>> table = manibench.compare(X, y, methods=["atlas", "lle"], dim=[2, 10])
    """
    asked = _plain({**options, "dim": dim})
    settings = read_settings(default_options() | asked)
    arrays: Any = X, labels, truth
    loaded = prepare(Data(*arrays))
    fingerprint.forget()
    dataset = Dataset(name, loader="")
    # The checksum keeps different arrays of one name from superseding each other.
    jobs = _jobs(methods, settings, dataset, {"checksum": loaded.checksum[:8]})
    plans = [plan(job, loaded.data) for job in jobs]
    with ExitStack() as stack:
        store = Store(Path(out or stack.enter_context(tempfile.TemporaryDirectory())).expanduser())
        worker = stack.enter_context(closing(Worker(settings.threads)))
        records = [
            result.record
            for job, groups in zip(jobs, plans, strict=True)
            for result in execute(job, loaded, groups, store, worker)
        ]
        if out:
            build_report([store], store.root)
    return results_frame(records)


def _jobs(
    methods: Sequence[str | type] | None,
    settings: Settings,
    dataset: Dataset,
    dataset_params: dict[str, Any],
) -> list[Job]:
    known = installed().methods
    if methods is None:
        methods = [n for n, spec in known.specs.items() if REQUIRED not in defaults(spec).values()]
    methods = [methods] if isinstance(methods, str | type) else list(methods)
    if not methods:
        raise InputError("methods=[] selects nothing.")
    classes: dict[str, type] = {}
    for method in methods:
        if not isinstance(method, str | type):
            raise InputError(f"A method is a name or a class, not {method!r}.")
        if isinstance(method, type):
            if method.__name__ in known.specs or method.__name__ in classes:
                raise InputError(f"Two methods are called {method.__name__}. Rename the class.")
            classes[method.__name__] = method
    # An open declaration lets `grid` set any parameter of a class.
    specs = known.specs | {name: Method(name, REQUIRED) for name in classes}
    registry = replace(installed(), methods=replace(known, specs=specs))
    jobs = []
    for method in methods:
        spec = registry.methods[method if isinstance(method, str) else method.__name__]
        params = {"estimator": classes[spec.name]} if spec.name in classes else defaults(spec)
        jobs.append(make_job(registry, settings, spec, params, dataset, dataset_params))
    return jobs


def _plain(value: Any) -> Any:
    """Tuples, ranges and NumPy values as the lists and numbers that a config would hold."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
