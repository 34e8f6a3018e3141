"""A leaderboard's answer in words: which method leads, on what, and how surely."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from manibench.report.cells import counts_of
from manibench.report.leaderboard import Board, Standing
from manibench.report.rows import Result
from manibench.report.statistics import ALPHA
from manibench.report.text import counted, fact_text, listed, p_text, score_text


@dataclass(frozen=True)
class Verdict:
    """A headline, how sure it is, and the evidence in sentences."""

    headline: str
    sureness: Literal["significant", "tied", "untested", "no contest"]
    evidence: list[str]


def verdict(board: Board) -> Verdict:
    """What can be said from a board, and no more."""
    metric = board.metric.name
    ranked = board.related("leader", "behind", "tied", "untested")
    if not ranked:
        reason = "A ranking needs two methods with a ranked score on the same data, d and seed."
        alone = [s for s in board.standings if s.role == "method" and s.cases > s.failures]
        evidence = [sentence for standing in alone[:3] for sentence in _scores(board, standing)]
        return Verdict(f"Nothing to rank on {metric} yet", "no contest", [*evidence, reason])
    leader, runner_up = ranked[:2]
    evidence = [
        f"Among {len(ranked)} methods, {leader.name} has mean rank {leader.mean_rank:.2f} and "
        f"{runner_up.name} {runner_up.mean_rank:.2f}.",
        *_scores(board, leader),
        *_tests(board, leader, runner_up),
        *_warnings(board, leader),
    ]
    if tied := [standing.name for standing in board.related("tied")]:
        if leader.mean_rank == runner_up.mean_rank:
            return Verdict(f"{listed([leader.name, *tied])} are tied on {metric}", "tied", evidence)
        headline = f"{leader.name} ranks first on {metric}, tied with {listed(tied, 3)}"
        return Verdict(headline, "tied", evidence)
    if board.related("untested"):
        return Verdict(f"{leader.name} ranks first on {metric}", "untested", evidence)
    return Verdict(f"{leader.name} leads on {metric}", "significant", evidence)


def _scores(board: Board, standing: Standing) -> Iterator[str]:
    """Scores from different data sets have no common scale, so only a single one is quoted."""
    if len(board.comparisons) > 1:
        return
    scores = [
        _score(result, board.metric.unit, row.dim)
        for row in board.comparisons[0].rows
        if (result := row.results.get(standing.name)) and result.finished and not result.flagged
    ]
    if len(scores) > 4:
        yield f"{standing.name} goes from {scores[0]} to {scores[-1]}."
    elif scores:
        yield f"{standing.name} scores {listed(scores)}."


def _score(result: Result, unit: str, dim: int | None) -> str:
    counts = ", ".join(f"{name} {fact_text(count)}" for name, count in counts_of(result).items())
    parts = [
        score_text(result.value, unit),
        unit,
        dim and f"at d = {dim}",
        counts and f"({counts})",
    ]
    return " ".join(str(part) for part in parts if part)


def _tests(board: Board, leader: Standing, runner_up: Standing) -> Iterator[str]:
    tally = runner_up.tally
    if tally.tests:
        counts = {"better": tally.worse, "tied": tally.tied, "worse": tally.better}
        outcome = listed([f"{word} in {count}" for word, count in counts.items() if count])
        kind = "by jackknife" if board.metric.jackknifed else "over seeds"
        yield (
            f"Against {runner_up.name}, {leader.name} is {outcome} of "
            f"{counted(tally.tests, 'paired test')} {kind}."
        )
    if tally.worse > tally.better and not tally.surely_worse and not board.friedman:
        yield f"No win stays significant when corrected for making {tally.tests} tests."
    if untested := [standing.name for standing in board.related("untested")]:
        yield (
            f"The lead over {listed(untested)} is untested: a test needs two or more shared seeds "
            "that give different scores."
        )
    if test := board.friedman:
        finding = "differ" if test.p < ALPHA else "cannot be told apart"
        yield (
            f"Across {test.blocks} data sets, {len(test.ranks)} methods {finding} (Friedman "
            f"p {p_text(test.p)}; critical difference {test.critical_difference:.2f} ranks)."
        )


def _warnings(board: Board, leader: Standing) -> Iterator[str]:
    if leader.cases < board.cases:
        yield f"{leader.name} is ranked in only {leader.cases} of the {board.cases} cases."
    if leader.failures:
        yield f"{leader.name} failed in {counted(leader.failures, 'case')}."
    for other in board.standings:
        if other.role != "method" and other.beats_leader:
            yield (
                f"The {other.role} {other.name} scores better than {leader.name} in "
                f"{other.beats_leader} of {counted(other.shared, 'case')}."
            )
    if board.rule.selection == "oracle":
        yield "Oracle scores are optimistic: the parameters were chosen on the test score."
