"""Chooses the charts of a study, and the diagram of a leaderboard."""

from collections.abc import Iterator, Mapping, Sequence

from manibench.report.board_table import board_stem
from manibench.report.comparisons import TIME, Comparison
from manibench.report.figures.plots import Curves, Plot, Point, Ranks, Scatter, Series
from manibench.report.leaderboard import Board
from manibench.report.palette import Look
from manibench.report.rows import Row
from manibench.report.score_tables import file_stem

# The time axis is logarithmic, and a coarse clock can give 0.
_SHORTEST = 1e-4


def charts(comparison: Comparison, looks: Mapping[str, Look]) -> Iterator[Plot]:
    """A metric against the dimension, and against the time, where there is something to see."""
    study, metric = comparison.study, comparison.metric
    title = study.source.title + study.rule.suffix
    y_label = f"{metric.label}, {metric.direction}"
    rows = comparison.scored_rows
    if len(rows) > 1:
        yield Plot(
            f"{file_stem(comparison)}-dimension",
            title,
            f"{metric.name} against the dimension. Bands: 95 % intervals of the leading methods.",
            Curves("dimension d", y_label, _series(comparison, rows, looks, timed=False)),
        )
    if not rows:
        return
    row = max(rows, key=lambda row: (sum(bool(r.finished) for r in row.results.values()), row.dim))
    series = _series(comparison, [row], looks, timed=True)
    if len(series) > 1:
        at = f", d = {row.dim}" if row.dim else ""
        yield Plot(
            f"{file_stem(comparison)}-time",
            title + at,
            f"{metric.name} against the time of one fit{at}.",
            Scatter("time (s)", y_label, series, False, bool(metric.higher_is_better), log_x=True),
        )


def best_first(comparison: Comparison, rows: Sequence[Row]) -> list[str]:
    """The entrants with a score in these rows: methods by their share of wins, then the others."""

    def standing(name: str) -> tuple[bool, float]:
        wins = [duel.wins for row in rows for pair, duel in row.duels.items() if pair[0] == name]
        return not comparison.entrants[name][0].competes, -sum(wins) / max(len(wins), 1)

    scored = {name for row in rows for name, result in row.results.items() if result.finished}
    return sorted((name for name in comparison.entrants if name in scored), key=standing)


def _series(
    comparison: Comparison, rows: Sequence[Row], looks: Mapping[str, Look], timed: bool
) -> list[Series]:
    series = []
    for name in best_first(comparison, rows):
        results = [(row, row.results[name]) for row in rows if name in row.results]
        results = [(row, r) for row, r in results if r.finished and (not timed or TIME in r.facts)]
        figures = [None if timed else comparison.published(row, name) for row, _ in results]
        if results:
            series.append(
                Series(
                    name,
                    looks[name],
                    [
                        Point(
                            max(r.facts[TIME], _SHORTEST) if timed else row.dim or 0,
                            r.value,
                            row.margins[name],
                            figure.value if figure else None,
                            not r.flagged,
                        )
                        for (row, r), figure in zip(results, figures, strict=True)
                    ],
                    reference=results[0][1].run.method.role == "reference",
                )
            )
    return series


def rank_diagram(board: Board, looks: Mapping[str, Look]) -> Plot | None:
    """The critical-difference diagram. None if the board has too few data sets."""
    test = board.friedman
    if test is None:
        return None
    title = f"Mean rank by {board.metric.name} on {board.kind} data{board.rule.suffix}"
    first, *others = test.ranks
    close = [name for name in others if not test.separates(first, name)]
    ranks = Ranks([(name, looks[name], rank) for name, rank in test.ranks.items()], close)
    return Plot(f"leaderboard.{board_stem(board)}", title, "Mean ranks.", ranks)
