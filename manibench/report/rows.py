"""Compares the entrants at one dimension of a study, on one metric."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from manibench.data import FloatArray
from manibench.report.statistics import ALPHA, estimate, holm
from manibench.store.records import Measurement, Record


@dataclass(frozen=True, eq=False)
class Result:
    """An entrant's runs at one dimension, as far as they bear on one metric.

    Attributes:
        finished: The runs that have the metric, by seed.
        failed: The runs that failed or timed out, by seed.
        run: One of the runs, or else a skipped one, which describes the method.
    """

    metric: str
    finished: dict[int, Record]
    failed: dict[int, Record]
    run: Record

    @cached_property
    def scores(self) -> dict[int, Measurement]:
        return {seed: run.metrics[self.metric] for seed, run in self.finished.items()}

    @property
    def value(self) -> float:
        return fmean(score.value for score in self.scores.values()) if self.scores else math.nan

    @property
    def competes(self) -> bool:
        """Whether the entrant is of a kind that is ranked."""
        return self.run.method.role == "method" and self.run.selection != "grid"

    @property
    def flagged(self) -> bool:
        """Whether the metric forbids ranking any of these scores."""
        return not all(score.ranked for score in self.scores.values())

    @cached_property
    def facts(self) -> dict[str, float]:
        """The means of what was recorded but is never ranked, such as times and chart counts."""
        values: dict[str, list[float]] = {}
        for run in self.finished.values():
            for name, fact in run.metrics.items():
                if fact.higher_is_better is None:
                    values.setdefault(name, []).append(fact.value)
        return {name: sum(found) / len(found) for name, found in values.items()}


@dataclass(frozen=True)
class Duel:
    """One entrant against another, on the seeds that both ran.

    Attributes:
        gap: The mean of the first's score less the second's, with `margin` for its 95 % interval.
        p: Holm-adjusted over all pairs in the row. 0 if only one finished; NaN if there is no test.
    """

    wins: bool
    gap: float
    margin: float
    p: float


@dataclass(frozen=True, eq=False)
class Row:
    """All entrants at one dimension.

    Attributes:
        margins: Half the width of each entrant's 95 % interval. NaN if there is none.
        costs: Shape (entrants, seeds). Scores signed so that the lowest is best, with infinity
            for a failure and NaN for a score that is absent or must not be ranked.
        duels: For each ordered pair of ranked entrants that share a seed.
    """

    dim: int | None
    results: dict[str, Result]
    seeds: list[int]
    margins: dict[str, float]
    costs: FloatArray
    duels: dict[tuple[str, str], Duel]

    @cached_property
    def best(self) -> list[str]:
        """The entrants that lose to the fewest others. Empty if there is no contest."""
        defeats = {name: 0 for name, _ in self.duels if self.results[name].finished}
        for (_, rival), duel in self.duels.items():
            if duel.wins and rival in defeats:
                defeats[rival] += 1
        fewest = min(defeats.values(), default=0)
        return [name for name, count in defeats.items() if count == fewest]

    @cached_property
    def tied(self) -> list[str]:
        """The entrants that a test cannot tell from the best."""
        return [
            rival
            for (name, rival), duel in self.duels.items()
            if name in self.best[:1] and rival not in self.best and duel.p >= ALPHA
        ]


def result_of(runs: Sequence[Record], metric: str, can_fail: bool) -> Result | None:
    """An entrant's result from its runs, oldest first. None if no run bears on the metric."""
    finished = {
        run.seed: run
        for run in runs
        if run.status == "ok" and metric in run.metrics and math.isfinite(run.metrics[metric].value)
    }
    unfinished = [
        run for run in runs if can_fail and run.status != "ok" and run.seed not in finished
    ]
    failed = {run.seed: run for run in unfinished if run.status != "skipped"}
    run = next(iter([*finished.values(), *failed.values(), *unfinished]), None)
    return Result(metric, dict(sorted(finished.items())), failed, run) if run else None


def compare(dim: int | None, results: Mapping[str, Result], higher_is_better: bool | None) -> Row:
    """Intervals for all of the results, and paired tests among those that are ranked."""
    entries = list(results.values())
    seeds = sorted({seed for result in entries for seed in (*result.finished, *result.failed)})
    values, replicates = _stack(entries, seeds)
    data = {seed: run.dataset for result in entries for seed, run in result.finished.items()}
    fresh = len({info.checksum for info in data.values() if info.kind == "toy"}) == len(seeds)
    scale = np.nan_to_num(np.abs(values)).max(axis=1, initial=0)
    margins = estimate(values, replicates, fresh, scale).margin.tolist()

    sign = -1 if higher_is_better else 1
    costs = sign * values
    for i, result in enumerate(entries):
        costs[i, [seeds.index(s) for s, score in result.scores.items() if not score.ranked]] = (
            np.nan
        )
        costs[i, [seeds.index(seed) for seed in result.failed]] = np.inf

    ranked = [i for i, result in enumerate(entries) if result.competes and not result.flagged]
    ranked = [] if higher_is_better is None else ranked
    a, b = np.array(ranked, dtype=np.intp)[np.array(np.triu_indices(len(ranked), 1))]
    paired = None if replicates is None else replicates[a] - replicates[b]
    gaps = estimate(values[a] - values[b], paired, fresh, np.maximum(scale[a], scale[b]))
    shared = ~np.isnan(costs[a]) & ~np.isnan(costs[b])
    more_failures = (shared & np.isinf(costs[a])).sum(1) - (shared & np.isinf(costs[b])).sum(1)
    # The seeds that a method survives flatter it, so failures decide before scores do.
    worse = np.where(more_failures != 0, more_failures, sign * gaps.mean)
    p = holm(np.where(more_failures != 0, np.nan, gaps.p))
    p[(more_failures != 0) & np.isnan(gaps.mean)] = 0

    names, duels = list(results), {}
    columns = (a, b, worse, gaps.mean, gaps.margin, p)
    for i, j, deficit, gap, margin, p_value in zip(
        *(column[shared.any(axis=1)].tolist() for column in columns), strict=True
    ):
        duels[names[i], names[j]] = Duel(deficit < 0, gap, margin, p_value)
        duels[names[j], names[i]] = Duel(deficit > 0, -gap, margin, p_value)
    return Row(dim, dict(results), seeds, dict(zip(names, margins, strict=True)), costs, duels)


def _stack(results: Sequence[Result], seeds: list[int]) -> tuple[FloatArray, FloatArray | None]:
    groups = max((len(s.replicates) for r in results for s in r.scores.values()), default=0)
    values = np.full((len(results), len(seeds)), np.nan)
    replicates = np.full((*values.shape, groups), np.nan)
    for i, result in enumerate(results):
        for seed, score in result.scores.items():
            values[i, seeds.index(seed)] = score.value
            if len(score.replicates) == groups:
                replicates[i, seeds.index(seed)] = score.replicates
    return values, replicates if groups > 1 else None
