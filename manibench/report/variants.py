"""The name under which a run competes: its method's, or that of one variant of the method."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from manibench.report.text import value_text
from manibench.store.records import Record

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_ESTIMATOR = "estimator"


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by key, in their order."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def differing(settings: Sequence[Mapping[str, object]]) -> list[str]:
    """The names whose values are not the same in all of the settings."""
    names = sorted({name for setting in settings for name in setting})
    return [n for n in names if any(s.get(n) != settings[0].get(n) for s in settings)]


def entrant_names(runs_by_data: Sequence[Sequence[Record]]) -> dict[str, str]:
    """Each run's name, by id, given the runs under one selection rule on each data set.

    Settings that meet at one dimension of one data set are variants, named by what differs. A
    setting that merely changes from one dimension or data set to the next keeps the plain name.
    """
    names: dict[str, str] = {}
    series = [runs for data in runs_by_data for runs in grouped(data, _method_name).values()]
    for method, its_series in grouped(series, lambda runs: _method_name(runs[0])).items():
        names |= _variant_names(method, its_series)
    return names


def _variant_names(method: str, series: Sequence[Sequence[Record]]) -> dict[str, str]:
    rows = [row for runs in series for row in grouped(runs, row_dim).values()]
    clashes = [row for row in rows if _clash(row)]
    keys = sorted({key for row in clashes for key in differing([_setting(run) for run in row])})

    def variant(run: Record) -> str:
        setting = _setting(run)
        parts = ", ".join(key + setting[key] for key in keys if key in setting)
        return f"{method} ({parts})" if parts else method

    names = {run.run_id: variant(run) for row in clashes for run in row}
    known = set(names.values())
    for runs in series:
        # A variant keeps its name where it has no rival, unless that would tear up a series.
        whole = all(variant(run) in known for run in runs)
        for run in runs:
            names.setdefault(run.run_id, variant(run) if whole else method)
    return names


def row_dim(run: Record) -> int | None:
    """The dimension at which a run competes. None if tuning chose it."""
    return None if run.selection != "grid" and "dim" in run.grid else run.dim


def _method_name(run: Record) -> str:
    estimator = run.method.params.get(_ESTIMATOR)
    return f"{run.method.name} ({estimator})" if isinstance(estimator, str) else run.method.name


def _setting(run: Record) -> dict[str, str]:
    """What was asked for, as the text that follows each name. For a tuned run that is its grid."""
    setting = {name: f"={value_text(value)}" for name, value in run.method.params.items()}
    if run.selection != "grid":
        setting |= {name: f" in {value_text(values)}" for name, values in run.grid.items()}
    return setting


def _clash(row: Sequence[Record]) -> bool:
    """Whether two settings compete for one metric. A run without scores competes for all."""
    by_setting = grouped(row, lambda run: frozenset(_setting(run).items()))
    scored = [
        {n for run in runs for n, m in run.metrics.items() if m.higher_is_better is not None}
        for runs in by_setting.values()
    ]
    return any(
        first & second or not first or not second for first, second in combinations(scored, 2)
    )
