"""Compares the entrants of each study, metric by metric."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from manibench.report.rows import Result, Row, compare, result_of
from manibench.report.studies import Study
from manibench.specs import Published
from manibench.store.records import Record

TIME = "fit_seconds"
COSTS = (TIME, "peak_mb")
"""What the host records of every run. Other facts are an estimator's diagnostics."""

_ROLES = ("method", "control", "reference")


@dataclass(frozen=True)
class MetricInfo:
    """What the records tell of a metric."""

    name: str
    unit: str
    higher_is_better: bool | None
    jackknifed: bool

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def direction(self) -> str:
        if self.higher_is_better is None:
            return "not ranked"
        return f"{'higher' if self.higher_is_better else 'lower'} is better"


@dataclass(frozen=True, eq=False)
class Comparison:
    """One study on one metric: a row for each dimension."""

    study: Study
    metric: MetricInfo
    rows: list[Row]

    @cached_property
    def entrants(self) -> dict[str, list[Result]]:
        """Each entrant's results: methods first, then controls, then references."""
        found = defaultdict(list)
        for row in self.rows:
            for name, result in row.results.items():
                found[name].append(result)
        order = sorted(found, key=lambda name: (_ROLES.index(found[name][0].run.method.role), name))
        return {name: found[name] for name in order}

    @property
    def scored_rows(self) -> list[Row]:
        """The rows in which some entrant has a score."""
        return [row for row in self.rows if any(r.finished for r in row.results.values())]

    def published(self, row: Row, entrant: str) -> Published | None:
        """The figure that a paper gives for this entrant's method at this row's dimension."""
        run = self.entrants[entrant][0].run
        dim = None if run.method.role == "reference" else row.dim
        return self._published.get((run.method.name, dim))

    @cached_property
    def _published(self) -> dict[tuple[str, int | None], Published]:
        figures = (figure for run in self.study.source.runs for figure in run.dataset.published)
        return {(f.method, f.dim): f for f in figures if f.metric == self.metric.name}


def compare_all(studies: Sequence[Study]) -> dict[Study, list[Comparison]]:
    """Each study's comparisons: its main metric first, and the costs last."""
    metrics = {study: metrics_of(list(_runs(study))) for study in studies}
    asked: set[tuple[str, str]] = set()
    measured: set[tuple[str, str]] = set()
    for study in studies:
        finished = [run for run in _runs(study) if run.status == "ok"]
        methods = {run.method.name for run in finished}
        asked |= {(method, metric.name) for method in methods for metric in metrics[study]}
        measured |= {(run.method.name, name) for run in finished for name in run.metrics}
    # A failure does not count against a metric that the method lacks even when it finishes.
    foreign = asked - measured
    return {
        study: [c for metric in metrics[study] if (c := _comparison(study, metric, foreign)).rows]
        for study in studies
    }


def metrics_of(runs: Sequence[Record]) -> list[MetricInfo]:
    """The scores and costs of the runs.

    Scores with a jackknife come first, since they can be tested from one seed. Then come those
    that most runs have, in the order in which the runs list them.
    """
    places = defaultdict(list)
    metrics: dict[str, MetricInfo] = {}
    for run in runs:
        for place, (name, score) in enumerate(run.metrics.items()):
            if score.higher_is_better is not None or name in COSTS:
                if run.method.role != "reference":
                    places[name].append(place)
                if name not in metrics or (score.replicates and not metrics[name].jackknifed):
                    jackknifed = bool(score.replicates)
                    metrics[name] = MetricInfo(name, score.unit, score.higher_is_better, jackknifed)
    most = max(map(len, places.values()), default=0)

    def order(metric: MetricInfo) -> tuple[bool, bool, bool, float, str]:
        found = places[metric.name]
        rare = 2 * len(found) <= most
        return metric.name in COSTS, not metric.jackknifed, rare, fmean(found or [0]), metric.name

    return sorted(metrics.values(), key=order)


def _runs(study: Study) -> Iterator[Record]:
    return (run for row in study.rows.values() for runs in row.values() for run in runs)


def _comparison(study: Study, metric: MetricInfo, foreign: set[tuple[str, str]]) -> Comparison:
    rows = []
    for dim, entrants in study.rows.items():
        seeds = {r.seed for runs in entrants.values() for r in runs if r.method.role != "reference"}
        results = {}
        for name, runs in sorted(entrants.items()):
            alike = [run for run in runs if run.seed in seeds or not seeds]
            can_fail = (runs[0].method.name, metric.name) not in foreign
            if result := result_of(alike, metric.name, can_fail):
                results[name] = result
        if results:
            rows.append(compare(dim, results, metric.higher_is_better))
    return Comparison(study, metric, rows)
