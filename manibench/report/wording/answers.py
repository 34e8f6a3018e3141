"""A leaderboard's answer in words: which method is first, on what, and how surely."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from manibench.report.analysis.comparison import Comparison, PairedTest
from manibench.report.analysis.grouping import grouped
from manibench.report.analysis.leaderboard import Leaderboard
from manibench.report.analysis.statistics import fewest_data_sets
from manibench.report.text import counted, listed, p_text, score_text
from manibench.report.wording.caveats import developed_on
from manibench.report.wording.titles import dim_title, direction, with_unit

Strength = Literal["significant", "not separated", "not tested", "no contest"]


@dataclass(frozen=True)
class Answer:
    """A headline, how sure it is, and the evidence in sentences.

    Attributes:
        asides: The standing, in sentences, on each metric that may not give a headline.
        others: The answers on the other metrics that have a first and may give a headline.
    """

    board: Leaderboard
    headline: str
    strength: Strength
    evidence: list[str]
    asides: Sequence[list[str]] = ()
    others: Sequence["Answer"] = ()


def answers(boards: Sequence[Leaderboard]) -> list[list[Answer]]:
    """For each kind of data and rule, the answer at each dimension, on its leading metric."""
    return [
        [_leading(found) for _, found in sorted(grouped(scope, lambda b: b.dim or 0).items())]
        for scope in grouped(boards, lambda board: (board.kind, board.rule)).values()
    ]


def answer(board: Leaderboard) -> Answer:
    """What can be said from a leaderboard, and no more."""
    claim, strength = _claim(board)
    evidence = [*_scores(board), *_tests(board), *_gaps_in_the_field(board), *_context(board)]
    return Answer(board, f"{_at(board)}, {claim}", strength, evidence)


def _leading(boards: Sequence[Leaderboard]) -> Answer:
    """A metric on which methods use different outputs is told of, but is never the headline."""
    scored = [board for board in boards if any(map(_has_a_method, board.comparisons))]
    if not scored:
        evidence = list(_failures(boards[0]))
        return Answer(boards[0], f"{_at(boards[0])}, no method has a score", "no contest", evidence)
    lead, *rest = scored
    asides = [
        [*_own_outputs(board), f"Here {_claim(board)[0]}.", *_scores(board), *_tests(board)]
        + ([] if board is lead else list(_flagged(board)))
        for board in scored
        if not board.about.headline and (board is lead or _own_outputs(board))
    ]
    if not lead.about.headline:
        evidence = [f"{lead.metric} lets each method use its own outputs, so it gives no headline."]
        evidence += [*_gaps_in_the_field(lead), *_context(lead)]
        return Answer(lead, f"{_at(lead)}, no embedding was scored", "no contest", evidence, asides)
    others = [answer(board) for board in rest if board.about.headline]
    contested = [other for other in others if other.strength != "no contest"]
    return replace(answer(lead), asides=asides, others=contested)


def _has_a_method(comparison: Comparison) -> bool:
    return any(e.scores and e.run.method.role != "reference" for e in comparison.entries.values())


def _at(board: Leaderboard) -> str:
    return f"At {dim_title(board.dim)}" if board.dim else "With d chosen"


def _own_outputs(board: Leaderboard) -> list[str]:
    used = {n: out for n, found in board.entries.items() for e in found for out in e.own_outputs}
    if not used:
        return []
    outputs, whose = listed(sorted(set(used.values()))), "their" if len(used) > 1 else "its"
    return [
        f"{board.metric} judges {listed(list(used))} by {whose} own {outputs}, not by an embedding."
    ]


def _claim(board: Leaderboard) -> tuple[str, Strength]:
    first, on = board.first, f"on {board.metric}"
    if first is None:
        return f"nothing can be ranked {on} yet", "no contest"
    met = [name for name, test in board.tests.items() if test.cases]
    if not met:
        if board.with_outcome("not compared"):
            return f"{first} has no rival that finished the same runs {on}", "no contest"
        return f"only {first} has a score {on}", "no contest"
    tested = any(not math.isnan(board.tests[name].p) for name in met)
    if level := [n for n in board.ranks if n in met and board.ranks[n] == board.ranks[first]]:
        strength: Strength = "not separated" if tested else "not tested"
        return f"{listed([first, *level])} share first place {on}", strength
    if ahead := board.with_outcome("ahead"):
        but = f"but is behind {listed(ahead, 3)} where both finished"
        return f"{first} ranks first {on}, {but}", "not separated"
    if close := board.with_outcome("not separated", "mixed", "equal"):
        return f"{first} ranks first {on}, not separated from {listed(close, 3)}", "not separated"
    if untested := board.with_outcome("not tested"):
        return f"{first} ranks first {on}, not tested against {listed(untested, 3)}", "not tested"
    among = (
        ""
        if len(met) == len(board.tests)
        else ", among the methods that it could be tested against"
    )
    return f"{first} leads {on}{among}", "significant"


def _runner_up(board: Leaderboard) -> tuple[str, PairedTest] | None:
    met = (name for name in board.ranks if name in board.tests and board.tests[name].cases)
    return next(((name, board.tests[name]) for name in met), None)


def _scores(board: Leaderboard) -> Iterator[str]:
    better = f"({direction(board)})"
    if found := _runner_up(board):
        name, test = found
        first, rival = (with_unit(score, board) for score in test.scores)
        if len(board.comparisons) == 1:
            yield f"{board.first} scores {first}, and {name} {rival} {better}."
        else:
            ranks = [f"{board.ranks[str(n)]:.2f}" for n in (board.first, name)]
            yield (
                f"Among {len(board.ranks)} methods, {board.first} has mean rank {ranks[0]} and "
                f"{name} has {ranks[1]}. Their median scores are {first} and {rival} {better}."
            )
    elif len(board.comparisons) == 1:
        entries = board.comparisons[0].entries
        names = [name for name in board.comparisons[0].rivals if entries[name].scores]
        if scores := [f"{name} scores {with_unit(entries[name].mean, board)}" for name in names]:
            yield f"{listed(scores)} {better}."
    if unreduced := [c.unreduced for c in board.comparisons if not math.isnan(c.unreduced)]:
        if len(board.comparisons) == 1:
            yield f"No reduction scores {with_unit(unreduced[0], board)}."
        else:
            yield from _unreduced_across(board, unreduced)


def _unreduced_across(board: Leaderboard, unreduced: Sequence[float]) -> Iterator[str]:
    gaps = [
        c.sign * (c.unreduced - c.entries[board.first].mean)
        for c in board.comparisons
        if board.first in c.entries
    ]
    gaps = [gap for gap in gaps if not math.isnan(gap)]
    beats = f", and beats {board.first} in {sum(gap < 0 for gap in gaps)} of {len(gaps)} cases"
    score = with_unit(median(unreduced), board)
    yield f"No reduction has a median of {score}{beats if gaps else ''}."


def _tests(board: Leaderboard) -> Iterator[str]:
    found = _runner_up(board)
    if found and not math.isnan(found[1].p):
        name, test = found
        gap, p = score_text(abs(test.gap), board.about.unit), f"corrected p {p_text(test.p)}"
        if len(board.comparisons) == 1:
            margin = score_text(test.margin, board.about.unit, like=test.gap)
            basis = "by jackknife" if board.about.replicates else "over seeds"
            yield f"The gap is {gap} ± {margin} (paired test {basis}, {p})."
        else:
            basis = "Wilcoxon's test" if board.across else "the strongest test within these data"
            cases = counted(test.cases, "data set" if len(board.datasets) > 1 else "setting")
            yield (
                f"{name} is the better on {test.wins} of {cases}, and the median gap is {gap} "
                f"({basis}, {p})."
            )
    if mixed := board.with_outcome("mixed"):
        yield f"Against {listed(mixed)}, which is better depends on the data."
    if untested := board.with_outcome("not tested"):
        needs = "two or more shared seeds that give different scores"
        if len(board.datasets) > 1:
            shared = f"{fewest_data_sets(2 if board.across else len(board.ranks))} shared data sets"
            needs = shared if board.across else f"{needs}, or {shared}"
        yield f"No test was made against {listed(untested)}: that needs {needs}."


def _failures(board: Leaderboard) -> Iterator[str]:
    failures = {
        name: [run.status for entry in entries for run in entry.failed.values()]
        for name, entries in board.entries.items()
    }
    told = [
        f"{name} {'timed out' if set(statuses) == {'timeout'} else 'failed'} "
        f"({counted(len(statuses), 'run')})"
        for name, statuses in failures.items()
        if statuses
    ]
    if told:
        yield f"{listed(told, 8)}. A failure ranks last, but is no evidence in any test."


def _flagged(board: Leaderboard) -> Iterator[str]:
    if names := [name for name, found in board.entries.items() if any(e.flagged for e in found)]:
        yield f"Scores that the metric flags are not ranked: see {listed(names)} in the table."


def _gaps_in_the_field(board: Leaderboard) -> Iterator[str]:
    """Who failed, and who was not compared."""
    yield from _failures(board)
    yield from _flagged(board)
    if apart := board.with_outcome("not compared"):
        yield f"Not compared with {board.first}, for want of a shared seed: {listed(apart)}."
    if board.first is None:
        alone = {name for c in board.comparisons for name in c.rivals if c.entries[name].scores}
        if len(alone) > 1:
            yield f"Not compared, for want of a shared data set and seed: {listed(sorted(alone))}."
        else:
            yield "A ranking needs two methods with a score on the same data, d and seed."
    lacking = {name for c in board.comparisons for name in c.lacking} - board.entries.keys()
    if lacking:
        yield f"Not scored on {board.metric}: {listed(sorted(lacking))}."


def _context(board: Leaderboard) -> Iterator[str]:
    if (first := board.first) is None:
        return
    if board.coverage[first] < len(board.datasets):
        share = f"{board.coverage[first]} of {len(board.datasets)}"
        yield f"{first} is ranked on only {share} data sets."
    for name, entries in board.entries.items():
        if entries[0].run.method.role == "control":
            met = [c for c in board.comparisons if {name, first} <= c.entries.keys()]
            if wins := sum(
                c.sign * (c.entries[name].mean - c.entries[first].mean) < 0 for c in met
            ):
                yield f"The control {name} beats {first} in {wins} of {counted(len(met), 'case')}."
    yield from developed_on(board, [first])
    if board.rule.startswith("oracle"):
        yield "Oracle scores are optimistic: the parameters were chosen on the test score."
