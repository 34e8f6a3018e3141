"""The tables of one data set: scores by dimension and method, and the paired comparisons."""

import math
from collections.abc import Iterable, Iterator

from manibench.report.cells import diagnostics_of, score_cell, setting_names, settings_of
from manibench.report.comparisons import Comparison
from manibench.report.rows import Row
from manibench.report.statistics import ALPHA
from manibench.report.table import Cell, Column, Footnotes, Table
from manibench.report.text import (
    counted,
    fact_text,
    p_text,
    params_text,
    score_text,
    slug,
    value_text,
)

_MOST_ACROSS = 7
_MOST_IN_ONE_ROW = 3


def score_table(comparison: Comparison) -> Table:
    """A row for each dimension. With many methods and fewer dimensions, a row for each method."""
    footnotes = Footnotes()
    entries = {name: _entries(comparison, name, footnotes) for name in comparison.entrants}
    dims = len(comparison.rows)
    upright = len(entries) <= (max(_MOST_ACROSS, dims) if dims > 1 else _MOST_IN_ONE_ROW)
    columns, rows = (_by_dimension if upright else _by_entrant)(comparison, entries)
    study, metric = comparison.study, comparison.metric
    caption = f"{metric.label} on {study.source.title}, {study.rule.title}; {metric.direction}."
    notes = [*_legend(comparison), *footnotes.lines]
    name = f"{file_stem(comparison)}-{slug(metric.name)}"
    return Table(name, caption, columns, rows, notes, study.rule.title)


def file_stem(comparison: Comparison) -> str:
    """How the names of a study's files begin."""
    return f"{comparison.study.source.slug}-{comparison.study.rule.slug}"


def dim_text(row: Row) -> str:
    """A row's dimension."""
    return "chosen" if row.dim is None else str(row.dim)


def _entries(comparison: Comparison, name: str, footnotes: Footnotes) -> list[dict[Column, Cell]]:
    """For each row, all that is shown of one entrant."""
    metric = comparison.metric
    settings = setting_names(comparison.entrants[name])
    entries = []
    for row in comparison.rows:
        cells = {Column(metric.label, "score"): score_cell(row, name, metric, footnotes)}
        if (result := row.results.get(name)) and metric.higher_is_better is not None:
            for key, text in settings_of(result, settings).items():
                cells[Column(key, "detail")] = Cell(text)
            for key, value in diagnostics_of(result).items():
                cells[Column(key, "detail")] = Cell(fact_text(value), value)
        if result and (figure := comparison.published(row, name)):
            marks = footnotes.mark(f"Published, not measured here, never ranked. {figure.source}")
            cells[Column("published", "published")] = Cell(
                score_text(figure.value, metric.unit),
                figure.value,
                hint=params_text({**figure.params, **figure.extras}),
                marks=marks,
            )
            for key, value in figure.extras.items():
                cells[Column(f"published {key}", "published")] = Cell(value_text(value), value)
        entries.append(cells)
    return entries


def _columns(entries: Iterable[dict[Column, Cell]]) -> list[Column]:
    columns = dict.fromkeys(column for cells in entries for column in cells)
    return sorted(columns, key=lambda column: column.kind == "published")


def _title(comparison: Comparison, name: str) -> str:
    role = comparison.entrants[name][0].run.method.role
    return name if role == "method" else f"{name} ({role})"


def _by_dimension(
    comparison: Comparison, entries: dict[str, list[dict[Column, Cell]]]
) -> tuple[list[Column], list[list[Cell]]]:
    shown = [(name, column) for name, cells in entries.items() for column in _columns(cells)]
    if len(shown) == len(entries):
        columns = [Column(_title(comparison, name), "score", entrant=name) for name in entries]
    else:
        columns = [Column(c.title, c.kind, _title(comparison, name), name) for name, c in shown]
    rows = [
        [
            Cell(dim_text(row), row.dim or math.nan),
            *(entries[name][i].get(column, Cell()) for name, column in shown),
        ]
        for i, row in enumerate(comparison.rows)
    ]
    return [Column("d", "number"), *columns], rows


def _by_entrant(
    comparison: Comparison, entries: dict[str, list[dict[Column, Cell]]]
) -> tuple[list[Column], list[list[Cell]]]:
    joined = {name: [_join_details(cells) for cells in found] for name, found in entries.items()}
    shown = [
        (i, column)
        for i in range(len(comparison.rows))
        for column in _columns(found[i] for found in joined.values())
    ]
    dims = [f"d {'' if row.dim is None else '= '}{dim_text(row)}" for row in comparison.rows]
    columns = [Column(column.title, column.kind, dims[i]) for i, column in shown]
    rows = [
        [
            Cell(_title(comparison, name), entrant=name),
            *(found[i].get(column, Cell()) for i, column in shown),
        ]
        for name, found in joined.items()
    ]
    return [Column("method"), *columns], rows


def _join_details(cells: dict[Column, Cell]) -> dict[Column, Cell]:
    """Methods that share a column do not share parameters, so theirs become one text."""
    details = {column.title: cell.text for column, cell in cells.items() if column.kind == "detail"}
    others = {column: cell for column, cell in cells.items() if column.kind != "detail"}
    return others | ({Column("details", "text"): Cell(params_text(details))} if details else {})


def _legend(comparison: Comparison) -> Iterator[str]:
    rows = comparison.rows
    seeds = max(len(row.seeds) for row in rows)
    parts = [f"Mean over {counted(seeds, 'seed')}." if seeds > 1 else "One seed."]
    if comparison.metric.higher_is_better is None:
        yield parts[0]
        return
    if any(not math.isnan(margin) for row in rows for margin in row.margins.values()):
        origin = "a jackknife over the points" if comparison.metric.jackknifed else "the seeds"
        parts.append(f"± gives the 95 % interval, from {origin}.")
    duels = [duel for row in rows for duel in row.duels.values()]
    if any(duel.p > 0 or not math.isnan(duel.margin) for duel in duels if duel.gap != 0):
        parts.append("Bold: the best. Italic: tied with it (paired test, Holm-corrected, 5 %).")
    elif duels:
        parts.append("Bold: the best, untested, as there is no spread.")
    yield " ".join(parts)
    for row in rows:
        if len({s.version for result in row.results.values() for s in result.scores.values()}) > 1:
            yield "These scores come from different versions of the metric. Repeat the older runs."
            break


def paired_table(comparison: Comparison) -> Table | None:
    """Each entrant against the best of its row. None if nothing could be tested."""
    metric = comparison.metric
    rows = [
        [
            Cell(dim_text(row), row.dim or math.nan),
            Cell(name, entrant=name),
            Cell(best, entrant=best),
            Cell(
                score_text(duel.gap, metric.unit),
                duel.gap,
                duel.margin,
                score_text(duel.margin, metric.unit, like=duel.gap),
            ),
            Cell(p_text(duel.p).removeprefix("= "), duel.p),
            Cell("tied" if duel.p >= ALPHA else "better" if duel.wins else "worse"),
        ]
        for row in comparison.rows
        for (name, best), duel in row.duels.items()
        if best in row.best[:1] and not math.isnan(duel.p + duel.margin)
    ]
    columns = [
        Column("d", "number"),
        Column("method"),
        Column("against the best"),
        Column("difference", "score"),
        Column("p", "number"),
        Column("result"),
    ]
    study = comparison.study
    caption = f"Paired differences in {metric.label} on {study.source.title}, {study.rule.title}."
    note = "± gives the 95 % interval of one pair. p is Holm-corrected over all pairs at that d."
    name = f"{file_stem(comparison)}-{slug(metric.name)}-paired"
    return Table(name, caption, columns, rows, [note], study.rule.title) if rows else None
