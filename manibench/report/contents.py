"""Everything that a report shows, gathered from the records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from manibench.report.board_table import board_table
from manibench.report.comparisons import Comparison, compare_all
from manibench.report.figures.plan import charts, rank_diagram
from manibench.report.figures.plan_gallery import galleries
from manibench.report.figures.plots import Plot
from manibench.report.leaderboard import Board, leaderboards
from manibench.report.palette import Look, looks
from manibench.report.provenance import problems_table, provenance_tables
from manibench.report.score_tables import paired_table, score_table
from manibench.report.studies import Source, Study, arrange
from manibench.report.table import Table
from manibench.report.variants import grouped
from manibench.report.verdict import Verdict, verdict
from manibench.store import Store
from manibench.store.records import Record


@dataclass(frozen=True)
class Ranking:
    """A leaderboard, with its answer."""

    board: Board
    verdict: Verdict
    table: Table
    diagram: Plot | None


@dataclass(frozen=True)
class Scores:
    """A study's table for one metric, and its paired tests."""

    comparison: Comparison
    table: Table
    paired: Table | None


@dataclass(frozen=True)
class Part:
    """What is shown of a study."""

    study: Study
    scores: list[Scores]
    plots: list[Plot]


@dataclass(frozen=True)
class Contents:
    """A report.

    Attributes:
        rankings: For each kind of data and rule, one for each metric, the main one first.
        method_notes: What a reader must know of each method.
        damaged: The files that could not be read, with the reason.
    """

    rankings: list[list[Ranking]]
    sections: dict[Source, list[Part]]
    problems: Table
    provenance: list[Table]
    looks: dict[str, Look]
    method_notes: dict[str, list[str]]
    damaged: list[tuple[str, str]]

    def tables(self) -> Iterator[Table]:
        """The tables that are exported."""
        yield from (ranking.table for rankings in self.rankings for ranking in rankings)
        for scores in (s for parts in self.sections.values() for p in parts for s in p.scores):
            yield from filter(None, [scores.table, scores.paired])
        if self.problems.rows:
            yield self.problems

    def plots(self) -> Iterator[Plot]:
        yield from filter(None, (r.diagram for rankings in self.rankings for r in rankings))
        yield from (plot for parts in self.sections.values() for p in parts for plot in p.plots)


def gather(records: Sequence[Record], stores: Sequence[Store]) -> Contents:
    """The report of these records. The stores give the arrays for its figures."""
    studies = arrange(records)
    comparisons = compare_all(studies)
    colours = looks(studies)
    rankings = [
        [Ranking(b, verdict(b), board_table(b), rank_diagram(b, colours)) for b in boards]
        for boards in leaderboards(comparisons.values())
    ]
    sections = {
        source: [_part(s, comparisons[s], stores, colours, s is found[0]) for s in found]
        for source, found in grouped(studies, lambda study: study.source).items()
    }
    notes = {run.method.name: run.method.note for run in records if run.method.note}
    return Contents(
        rankings,
        sections,
        problems_table(list(sections)),
        provenance_tables(list(sections)),
        colours,
        grouped(sorted(notes), notes.__getitem__),
        [damage for store in stores for damage in sorted(store.damaged.items())],
    )


def _part(
    study: Study,
    comparisons: Sequence[Comparison],
    stores: Sequence[Store],
    colours: Mapping[str, Look],
    first: bool,
) -> Part:
    scores = [
        Scores(
            c,
            score_table(c),
            paired_table(c) if c is comparisons[0] or c.metric.jackknifed else None,
        )
        for c in comparisons
    ]
    plots: list[Plot] = []
    if comparisons and comparisons[0].metric.higher_is_better is not None:
        plots += charts(comparisons[0], colours)
    # Tuned fits are mostly the same under each rule, so one gallery stands for them all.
    if comparisons and (first or study.rule.selection == "fixed"):
        plots += galleries(comparisons[0], stores, colours)
    return Part(study, scores, plots)
