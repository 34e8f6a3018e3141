"""A leaderboard as a table."""

import math
from collections.abc import Iterator

from manibench.report.leaderboard import FRIEDMAN_BLOCKS, Board, Standing
from manibench.report.table import Cell, Column, Table
from manibench.report.text import slug

_RELATIONS = {"behind": "behind", "tied": "tied", "untested": "untested", "leader": "first"}


def board_stem(board: Board) -> str:
    """How the names of a board's files end."""
    return f"{board.kind}-{board.rule.slug}-{slug(board.metric.name)}"


def board_table(board: Board) -> Table:
    """A line for each entrant, with its mean rank overall and on each data set."""
    lines = [_line(board, standing) for standing in board.standings]
    columns = [column for column in lines[0] if any(line[column].text for line in lines)]
    rows = [[line[column] for column in columns] for line in lines]
    caption = f"Leaderboard for {board.metric.name} on {board.scope}."
    name = f"leaderboard.{board_stem(board)}"
    return Table(name, caption, columns, rows, list(_notes(board)), board.rule.title)


def _line(board: Board, standing: Standing) -> dict[Column, Cell]:
    ranks = [other.mean_rank for other in board.standings]
    ranked = standing.relation != "unranked"
    place = 1 + sum(rank < standing.mean_rank for rank in ranks)
    unranked = standing.role if standing.role != "method" else "not ranked"
    tally = standing.tally
    rival = standing.relation != "leader" and standing.shared and board.related("leader")
    line = {
        Column("method"): Cell(
            standing.name,
            style="best" if ranked and place == 1 else "" if ranked else "muted",
            entrant=standing.name,
        ),
        Column("place", "number"): Cell(str(place), place) if ranked else Cell(),
        Column("mean rank", "bar"): _rank_cell(standing.mean_rank, ranks, standing.name),
        Column("standing"): Cell(
            _RELATIONS.get(standing.relation, unranked),
            style="tied" if standing.relation == "tied" else "" if ranked else "muted",
        ),
        Column("tests vs first"): Cell(
            f"{tally.better} won, {tally.tied} tied, {tally.worse} lost" if tally.tests else "",
            (tally.better - tally.worse) / tally.tests if tally.tests else math.nan,
        ),
        Column("outscores first"): Cell(
            f"{standing.beats_leader} of {standing.shared}" if rival else "",
            standing.beats_leader / standing.shared if rival else math.nan,
        ),
        Column("coverage"): Cell(f"{standing.cases} of {board.cases}", standing.cases),
        Column("failed", "number"): Cell(
            str(standing.failures or ""), standing.failures, style="failed"
        ),
    }
    for dataset in board.datasets if len(board.datasets) > 1 else []:
        on_dataset = [other.ranks[dataset] for other in board.standings]
        line[Column(dataset, "shade", "mean rank on each data set")] = _rank_cell(
            standing.ranks[dataset], on_dataset, standing.name, decimals=1
        )
    return line


def _rank_cell(rank: float, ranks: list[float], entrant: str, decimals: int = 2) -> Cell:
    if math.isnan(rank):
        return Cell()
    count = sum(not math.isnan(other) for other in ranks)
    return Cell(f"{rank:.{decimals}f}", rank, entrant=entrant, share=(count + 1 - rank) / count)


def _notes(board: Board) -> Iterator[str]:
    yield (
        "A case is one data set at one setting, dimension and seed. Every data set weighs the "
        "same. A failure ranks last, and two methods are compared only on cases that they share."
    )
    if test := board.friedman:
        yield (
            "Tied: not told apart from the first by the Friedman and Nemenyi tests on "
            f"{test.blocks} data sets. For a method missing from those, the paired tests decide."
        )
    else:
        yield (
            "Tied: not told apart from the first by the paired tests, which speak for these data "
            f"only. From {FRIEDMAN_BLOCKS} data sets on, a Friedman test is added."
        )
