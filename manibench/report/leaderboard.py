"""Ranks entrants across data sets, for one kind of data, one rule and one metric."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from manibench.data import FloatArray
from manibench.report.comparisons import Comparison, MetricInfo
from manibench.report.rows import Duel
from manibench.report.statistics import ALPHA, friedman, losses, mean_present, mean_ranks
from manibench.report.studies import Rule
from manibench.report.variants import grouped
from manibench.specs import Role

FRIEDMAN_BLOCKS = 4
"""The fewest data sets on which the Friedman test is run."""

Relation = Literal["leader", "behind", "tied", "untested", "unranked"]


@dataclass(frozen=True)
class Tally:
    """How an entrant fares against the leader in the paired tests, one per data set and d.

    Attributes:
        surely_worse: Whether a defeat stays significant when corrected for all these tests too.
    """

    better: int
    tied: int
    worse: int
    surely_worse: bool

    @property
    def tests(self) -> int:
        return self.better + self.tied + self.worse


@dataclass(frozen=True)
class Standing:
    """An entrant's line of a leaderboard.

    Attributes:
        mean_rank: NaN if the entrant is not ranked, or shares no case with one that is.
        ranks: The mean rank on each data set.
        shared: The cases in which both this entrant and the leader have an outcome.
        beats_leader: In how many of those its score is the better.
    """

    name: str
    role: Role
    mean_rank: float
    ranks: dict[str, float]
    cases: int
    failures: int
    shared: int
    beats_leader: int
    tally: Tally
    relation: Relation


@dataclass(frozen=True)
class Friedman:
    """The test on the entrants and data sets that make the largest complete design."""

    ranks: dict[str, float]
    blocks: int
    p: float
    critical_difference: float

    def separates(self, first: str, second: str) -> bool:
        gap = abs(self.ranks[first] - self.ranks[second])
        return self.p < ALPHA and gap > self.critical_difference + 1e-9


@dataclass(frozen=True, eq=False)
class Board:
    """A leaderboard. Its standings are in order, and those that are not ranked come last."""

    kind: str
    rule: Rule
    metric: MetricInfo
    comparisons: Sequence[Comparison]
    datasets: list[str]
    cases: int
    standings: list[Standing]
    friedman: Friedman | None

    @property
    def scope(self) -> str:
        return f"{self.kind} data, {self.rule.title}"

    def related(self, *relations: Relation) -> list[Standing]:
        return [standing for standing in self.standings if standing.relation in relations]


def leaderboards(comparisons: Iterable[Sequence[Comparison]]) -> list[list[Board]]:
    """From each study's comparisons: for each kind of data and rule, a board for each metric."""
    ranked = [
        (place, comparison)
        for of_study in comparisons
        for place, comparison in enumerate(of_study)
        if comparison.metric.higher_is_better is not None
        and comparison.study.rule.selection != "grid"
    ]
    scopes = grouped(ranked, lambda c: (c[1].study.source.info.kind, c[1].study.rule.order))
    boards = []
    for _, scope in sorted(scopes.items()):
        metrics = grouped(scope, lambda c: c[1].metric.name).values()
        # The main metric is the one that comes first on the most data sets.
        in_order = sorted(metrics, key=lambda found: -sum(10.0**-place for place, _ in found))
        boards.append([_board([comparison for _, comparison in found]) for found in in_order])
    return sorted(boards, key=lambda of_scope: _prominence(of_scope[0]))


def _prominence(board: Board) -> tuple[bool, bool, str, int]:
    """A report opens on its largest contest on real data, and on an oracle's only if it must."""
    outcomes = sum(standing.cases for standing in board.standings)
    return not board.related("leader"), board.rule.selection == "oracle", board.kind, -outcomes


def _board(comparisons: Sequence[Comparison]) -> Board:
    roles = {
        n: results[0].run.method.role for c in comparisons for n, results in c.entrants.items()
    }
    names = sorted(roles)
    competes = np.array([roles[name] == "method" for name in names])
    by_name = grouped(comparisons, lambda comparison: comparison.study.source.info.title)
    blocks = {dataset: _costs(found, names) for dataset, found in by_name.items()}
    ranked = {dataset: np.where(competes[:, None], c, np.nan) for dataset, c in blocks.items()}
    rates = {dataset: mean_present(losses(costs)) for dataset, costs in ranked.items()}
    ranks = {dataset: mean_ranks(rate) for dataset, rate in rates.items()}
    overall = mean_ranks(mean_present(np.stack(list(rates.values()), axis=-1)))

    costs = np.hstack(list(blocks.values()))
    present = ~np.isnan(costs)
    order = np.lexsort((-present.sum(axis=1), ~competes, overall)).tolist()
    leader = order[0]
    test = _friedman(list(ranked.values()), names)
    standings = []
    for i in order:
        pair = (names[i], names[leader])
        tally = _tally(
            [row.duels[pair] for c in comparisons for row in c.rows if pair in row.duels]
        )
        standings.append(
            Standing(
                name=names[i],
                role=roles[names[i]],
                mean_rank=float(overall[i]),
                ranks={dataset: float(rank[i]) for dataset, rank in ranks.items()},
                cases=int(present[i].sum()),
                failures=int(np.isinf(costs[i]).sum()),
                shared=int((present[i] & present[leader]).sum()),
                beats_leader=int((costs[i] < costs[leader]).sum()),
                tally=tally,
                relation=_relation(pair, overall[i] - overall[leader], tally, test),
            )
        )
    study, metric = comparisons[0].study, comparisons[0].metric
    kind, cases = study.source.info.kind, costs.shape[1]
    return Board(kind, study.rule, metric, comparisons, list(blocks), cases, standings, test)


def _costs(comparisons: Sequence[Comparison], names: list[str]) -> FloatArray:
    """Shape (entrants, cases), for one data set."""
    parts = []
    for row in (row for comparison in comparisons for row in comparison.rows):
        part = np.full((len(names), len(row.seeds)), np.nan)
        part[[names.index(name) for name in row.results]] = row.costs
        parts.append(part)
    return np.hstack(parts)


def _tally(duels: Sequence[Duel]) -> Tally:
    tested = [duel for duel in duels if not math.isnan(duel.p)]
    better = sum(duel.wins and duel.p < ALPHA for duel in tested)
    worse = sum(not duel.wins and duel.p < ALPHA for duel in tested)
    sure = any(not duel.wins and duel.p * len(tested) < ALPHA for duel in tested)
    return Tally(better, len(tested) - better - worse, worse, sure)


def _relation(pair: tuple[str, str], gap: float, tally: Tally, test: Friedman | None) -> Relation:
    name, leader = pair
    if math.isnan(gap):
        return "unranked"
    if name == leader:
        return "leader"
    if gap == 0:
        return "tied"
    if test and name in test.ranks and leader in test.ranks:
        behind = test.separates(name, leader) and test.ranks[name] > test.ranks[leader]
        return "behind" if behind else "tied"
    if not tally.tests:
        return "untested"
    return "behind" if tally.surely_worse and tally.worse > tally.better else "tied"


def _friedman(blocks: Sequence[FloatArray], names: list[str]) -> Friedman | None:
    """Drops the entrants with the least coverage for as long as that enlarges the design."""
    coverage = sum((~np.isnan(costs)).mean(axis=1) for costs in blocks if costs.size)
    order = np.argsort(-np.asarray(coverage), kind="stable")
    design: list[FloatArray] = []
    size = 0
    for count in range(2, len(names) + 1):
        subsets = (costs[order[:count]] for costs in blocks)
        complete = [costs[:, ~np.isnan(costs).any(axis=0)] for costs in subsets]
        complete = [costs for costs in complete if costs.size]
        if len(complete) >= FRIEDMAN_BLOCKS and count * len(complete) >= size:
            design, size = complete, count * len(complete)
    if not design:
        return None
    ranks, p, critical = friedman(np.stack([losses(c).sum(axis=(1, 2)) for c in design], axis=1))
    members = {names[i]: float(rank) for i, rank in zip(order, ranks, strict=False)}
    return Friedman(dict(sorted(members.items(), key=lambda m: m[1])), len(design), p, critical)
