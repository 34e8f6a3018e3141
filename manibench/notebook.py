"""`manibench.compare`: the same comparison, for data in a notebook."""

import copy
import inspect
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from manibench.errors import InputError, unknown
from manibench.files.objects import from_object, in_order_of
from manibench.preparation import prepare
from manibench.registry import defaults, installed
from manibench.report.build import build_report
from manibench.report.folder import check_folder
from manibench.report.frame import results_frame
from manibench.run import fingerprint
from manibench.run.estimators import steps_of
from manibench.run.execution import execute, limits_of, previewed, with_embedding
from manibench.run.importing import embedding_name
from manibench.run.job import SOURCE, Job, imported_job, make_job
from manibench.run.loading import checked
from manibench.sandbox.worker import Worker
from manibench.settings import Settings, default_options, read_settings
from manibench.specs import REQUIRED, Dataset, Method
from manibench.store import Store

Methods = Sequence[str | type] | Mapping[str, Any]


def compare(
    X: Any,
    labels: Any = None,
    methods: Methods | None = None,
    dim: int | str | Sequence[int | str] | None = None,
    *,
    truth: Any = None,
    name: str = "array",
    out: str | Path | None = None,
    dataset: Mapping[str, Any] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compare methods on your data, each in a worker process, and return the table of results.

    Args:
        X: Shape (n, D): an array, a sparse matrix, a DataFrame or an AnnData.
        labels: Shape (n,), or the name of a column of the DataFrame or of the AnnData's `obs`.
            Only metrics see them. A Series with X's index in another order is matched by it.
        methods: A list of installed methods' names and of estimator classes. Or a dict from names
            of your choice to any of those, to configured estimators and pipelines, or to ready
            embeddings of shape (n, d). By default, every method that needs no further setting.
        dim: One dimension or several, where "auto" is the estimated intrinsic dimension. By default
            2, or a configured estimator's `n_components`.
        truth: Shape (n, t), or names of columns. True coordinates, which only metrics see.
        name: What the results call this data.
        out: A result store to resume from, add to and report on. By default nothing is kept.
        dataset: Steps of preparation, such as `{"subsample": 2000, "standardize": True}`.
        options: Any other option of the command line, such as `metrics`, `seed`, `tune`,
            `embeddings=["X_umap"]` or `grid={"lle": {"n_neighbors": [5, 8]}}`.

    Returns:
        The rows that `results.csv` would hold for these runs.

    Example:
        >>> import manibench
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.decomposition import FastICA
        >>> frame = load_iris(as_frame=True).frame
        >>> methods = {"ICA": FastICA(2), "petals": frame.iloc[:, 2:4].to_numpy()}
        >>> table = manibench.compare(frame, "target", methods, metrics="nn_error")
        >>> table[table.metric == "nn_error"].set_index("method").value.idxmin()
        'petals'
    """
    settings = read_settings(default_options() | _plain({**options, "dim": dim}))
    steps = _plain(dataset or {})
    loaded = checked(prepare(from_object(X, labels, truth), settings.seed, **steps))
    fingerprint.forget()
    # The checksum keeps different arrays of one name from superseding each other.
    described = {**steps, "checksum": loaded.checksum[:8]}
    named = {name: in_order_of(X, given, name) for name, given in _named(methods).items()}
    jobs = list(_jobs(named, settings, Dataset(name, ""), described))
    with ExitStack() as stack:
        store = Store(Path(out or stack.enter_context(tempfile.TemporaryDirectory())).expanduser())
        check_folder(store.root)
        worker, limits = stack.enter_context(closing(Worker(settings.threads))), limits_of(settings)
        # An embedding that does not match is an error, which must not wait for the fits.
        jobs = [with_embedding(job, loaded, store, worker, limits) for job in jobs]
        context = previewed(jobs[0], loaded, store, worker, limits), store, worker
        records = [run.record for job in jobs for run, _ in execute(job, *context, limits)]
        if out:
            build_report([store], store.root, figures=list(installed().figures.specs.values()))
    return results_frame(records)


@dataclass(frozen=True)
class _Configured:
    """Builds copies of a user's estimator or pipeline."""

    estimator: Any

    def __call__(self, n_components: int, random_state: int, **params: Any) -> Any:
        built = copy.deepcopy(self.estimator)
        if hasattr(reducer := _reducer(built), "n_components"):
            reducer.n_components = n_components
        for step in steps_of(built):
            if getattr(step, "random_state", 0) is None:
                step.random_state = random_state
        return built.set_params(**params) if params else built


def _reducer(estimator: Any) -> Any:
    """The step that decides the dimension: the last that does more than rescale its columns."""
    from sklearn.base import OneToOneFeatureMixin

    steps = [step for step in steps_of(estimator) if not isinstance(step, OneToOneFeatureMixin)]
    return steps[-1] if steps else None


def _own_dim(name: str, estimator: Any) -> list[int] | None:
    count = _plain(getattr(_reducer(estimator), "n_components", None))
    if not isinstance(count, int | None):
        raise InputError(
            f"{name} has n_components={count!r}, but methods are compared at a fixed dimension. "
            "Make it a whole number, or give dim."
        )
    return None if count is None else [count]


def _jobs(
    named: dict[str, Any], settings: Settings, dataset: Dataset, params: dict[str, Any]
) -> Iterator[Job]:
    known = installed().methods
    if not named and not settings.embeddings:
        raise InputError("methods=[] selects nothing.")
    for name in settings.grid.keys() - {*named, *known.specs}:
        raise unknown("method", name, [*named, *known.specs])
    for name, given in named.items():
        if isinstance(given, str):
            job = make_job(
                settings, replace(known[given], name=name), defaults(known[given]), dataset, params
            )
            yield replace(job, origin=known.origins[given])
        elif inspect.isclass(given):
            # An open declaration lets `grid` set any parameter.
            own = {} if name == given.__name__ else {SOURCE: given.__name__}
            yield make_job(settings, Method(name, REQUIRED), own, dataset, params, given)
        elif hasattr(given, "fit_transform"):
            source, dims = _Configured(given), settings.dim or _own_dim(name, given)
            # With its address, each new object would be another variant of the method.
            described = {SOURCE: " ".join(re.sub(r" at 0x\w+", "", repr(given)).split())}
            method = Method(name, REQUIRED)
            yield make_job(replace(settings, dim=dims), method, described, dataset, params, source)
        elif np.ndim(given) == 2:
            yield imported_job(settings, name, given, dataset, params)
        else:
            raise InputError(
                f"{name} must be a method's name, an estimator with fit_transform, or an embedding "
                f"of shape (n, d), not {type(given).__name__}."
            )
    for path in settings.embeddings or ():
        yield imported_job(settings, embedding_name(path), path, dataset, params)


def _named(methods: Methods | None) -> dict[str, Any]:
    known = installed().methods.specs
    if methods is None:
        return {n: n for n, spec in known.items() if REQUIRED not in defaults(spec).values()}
    if isinstance(methods, Mapping):
        return {str(name): given for name, given in methods.items()}
    named: dict[str, Any] = {}
    for given in [methods] if isinstance(methods, str | type) else methods:
        if not isinstance(given, str | type):
            raise InputError(f"Name a {type(given).__name__}, as in methods={{'mine': ...}}.")
        name = given if isinstance(given, str) else given.__name__
        if isinstance(given, type) and (name in known or name in named):
            raise InputError(f"Two methods are called {name}. Name them in a dict.")
        named[name] = given
    return named


def _plain(value: Any) -> Any:
    """Tuples, ranges, paths and NumPy values as what a config would hold."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else getattr(value, "item", lambda: value)()
