"""A leaderboard's answer in words: which method is first, on what, and how surely."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from manibench.report.analysis.comparison import Comparison
from manibench.report.analysis.grouping import grouped
from manibench.report.analysis.leaderboard import Leaderboard
from manibench.report.analysis.paired import PairedTest
from manibench.report.analysis.statistics import fewest_data_sets
from manibench.report.text import counted, listed, p_text, score_text, spans
from manibench.report.wording.caveats import OPTIMISTIC, developed_on
from manibench.report.wording.titles import direction, with_unit

Strength = Literal["significant", "contested", "not separated", "not tested", "no contest"]


@dataclass(frozen=True)
class Answer:
    """What can be said at one dimension.

    Attributes:
        evidence: The scores and the test behind the claim, in sentences.
        caveats: What else a reader must know. `caveats_of` says each only once for all dimensions.
        asides: The answers on the metrics that may not give a headline.
        others: The answers on the other metrics that have a first and may give a headline.
    """

    board: Leaderboard
    claim: str
    strength: Strength
    evidence: Sequence[str] = ()
    caveats: Sequence[str] = ()
    asides: Sequence["Answer"] = ()
    others: Sequence["Answer"] = ()

    @property
    def headline(self) -> str:
        return f"{_at([self.board])}, {self.claim}"


def answers(boards: Sequence[Leaderboard]) -> list[list[Answer]]:
    """For each kind of data and rule, the answer at each dimension, on its leading metric."""
    return [
        [_leading(found) for _, found in sorted(grouped(scope, lambda b: b.dim or 0).items())]
        for scope in grouped(boards, lambda board: (board.kind, board.rule)).values()
    ]


def answer(board: Leaderboard) -> Answer:
    """What can be said from a leaderboard, and no more."""
    caveats = [*_undecided(board), *_gaps_in_the_field(board), *_unreduced(board), *_context(board)]
    return Answer(board, *_claim(board), [*_scores(board), *_test(board)], caveats)


def in_brief(found: Sequence[Answer]) -> list[tuple[str, str]]:
    """Each headline, with a line for the two best scores and the p-value if there was a contest."""
    alike = grouped(found, lambda one: (one.claim, _figures(one)))
    return [
        (f"{_at([one.board for one in same])}, {claim}.", figures)
        for (claim, figures), same in alike.items()
    ]


def caveats_of(found: Sequence[Answer]) -> list[str]:
    """The caveats and asides of these answers, each once, with its dimensions unless it has all."""
    asides = [aside for one in found for aside in one.asides]
    said = [(aside.board, text) for aside in asides for text in _own_outputs(aside.board)]
    said += [(aside.board, _sentence(aside)) for aside in asides]
    for one in found:
        for board in (aside.board for aside in one.asides):
            is_new = _unreduced_scores(board) != _unreduced_scores(one.board)
            said += [(board, t) for t in (*_flagged(board), *(_unreduced(board) if is_new else ()))]
    said += [(one.board, text) for one in found for text in one.caveats]
    return [
        text if len(pairs) == len(found) else f"{_at([board for board, _ in pairs])}: {text}"
        for text, pairs in grouped(dict.fromkeys(said), lambda pair: pair[1]).items()
    ]


def _sentence(found: Answer) -> str:
    """The claim by itself, with a capital unless it begins with a method's name."""
    claim = found.claim
    named = claim.startswith(tuple(f"{name}{end}" for name in found.board.entries for end in " ,"))
    return f"{claim if named else claim[0].upper() + claim[1:]}."


def _leading(boards: Sequence[Leaderboard]) -> Answer:
    """A metric on which methods use different outputs is told of, but is never the headline."""
    scored = [answer(board) for board in boards if any(map(_has_a_method, board.comparisons))]
    if not scored:
        return Answer(boards[0], "no method has a score", "no contest", (), [*_failures(boards[0])])
    lead, *rest = scored
    asides = [one for one in rest if _own_outputs(one.board)]
    if not lead.board.about.headline:
        metric, asides = lead.board.metric, [lead, *asides]
        why = [f"{metric} lets a method use its own outputs in place of its embedding."]
        caveats = [*([] if _own_outputs(lead.board) else why), *lead.caveats]
        claim = f"{metric} alone gives no winner"
        return Answer(lead.board, claim, "no contest", lead.evidence, caveats, asides)
    others = [one for one in rest if one.board.about.headline and one.strength != "no contest"]
    return replace(lead, asides=asides, others=others)


def _has_a_method(comparison: Comparison) -> bool:
    return any(e.scores and e.run.method.role != "reference" for e in comparison.entries.values())


def _at(boards: Sequence[Leaderboard]) -> str:
    dims = [board.dim for board in boards if board.dim]
    return f"At d = {spans(dims)}" if dims else "With d chosen"


def _figures(found: Answer) -> str:
    board = found.board
    if found.strength == "no contest" or (runner_up := _runner_up(board)) is None:
        return ""
    name, test = runner_up
    first, rival = (with_unit(score, board) for score in test.scores)
    if len(board.comparisons) > 1:
        ranks = [f"mean rank {board.ranks[str(n)]:.2f}" for n in (board.first, name)]
        first, rival = f"{ranks[0]} and median {first}", f"{ranks[1]} and median {rival}"
    p = "" if math.isnan(test.p) else f", corrected p {p_text(test.p)}"
    return f"{board.first} {first}, {name} {rival} ({direction(board)}){p}."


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
        return (
            f"{first} ranks first {on}, but a paired test favours {listed(ahead, 3)}",
            "contested",
        )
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
            has_gaps = any(map(math.isnan, [*board.scores(str(board.first)), *board.scores(name)]))
            their = "Where both finished, their" if has_gaps else "Their"
            yield (
                f"Among {len(board.ranks)} methods, {board.first} has mean rank {ranks[0]} and "
                f"{name} has {ranks[1]}. {their} median scores are {first} and {rival} {better}."
            )
    elif len(board.comparisons) == 1:
        entries = board.comparisons[0].entries
        names = [name for name in board.comparisons[0].rivals if entries[name].scores]
        if scores := [f"{name} scores {with_unit(entries[name].mean, board)}" for name in names]:
            yield f"{listed(scores)} {better}."


def _unreduced_scores(board: Leaderboard) -> list[float]:
    return [c.unreduced for c in board.comparisons if not math.isnan(c.unreduced)]


def _unreduced(board: Leaderboard) -> Iterator[str]:
    if unreduced := _unreduced_scores(board):
        if len(board.comparisons) == 1:
            yield f"No reduction scores {with_unit(unreduced[0], board)} on {board.metric}."
        else:
            yield from _unreduced_across(board)


def _unreduced_across(board: Leaderboard) -> Iterator[str]:
    gaps = [
        c.sign * (c.unreduced - c.entries[board.first].mean)
        for c in board.comparisons
        if board.first in c.entries
    ]
    gaps = [gap for gap in gaps if not math.isnan(gap)]
    beats = f", and beats {board.first} in {sum(gap < 0 for gap in gaps)} of {len(gaps)} cases"
    score = with_unit(board.median_of([c.unreduced for c in board.comparisons]), board)
    yield f"No reduction has a median {board.metric} of {score}{beats if gaps else ''}."


def _test(board: Leaderboard) -> Iterator[str]:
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
                f"{name} beats {board.first} on {test.wins} of {cases}, "
                f"and the median gap is {gap} ({basis}, {p})."
            )


def _undecided(board: Leaderboard) -> Iterator[str]:
    tested = any(not math.isnan(test.p) for test in board.tests.values())
    if tested and len(board.datasets) > 1 and not board.across:
        yield "The data sets are too few for a test across them, so tests speak for these only."
    if mixed := board.with_outcome("mixed"):
        yield f"Against {listed(mixed)}, which is better depends on the data."
    if untested := board.with_outcome("not tested"):
        needs = "two or more shared seeds that give different scores"
        if len(board.datasets) > 1:
            shared = f"{fewest_data_sets(2 if board.across else len(board.ranks))} shared data sets"
            needs = shared if board.across else f"{needs}, or {shared}"
        if _claim(board)[1] != "not tested":
            yield f"{board.first} was not tested against {listed(untested)}."
        yield f"A test needs {needs}."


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
        yield f"Scores that {board.metric} flags are not ranked: see {listed(names)} in the table."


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
    leaders = [first, *(_runner_up(board) or ())[:1]]
    yield from developed_on(board, [name for name in board.entries if name in leaders])
    if board.rule.startswith("oracle"):
        yield OPTIMISTIC
