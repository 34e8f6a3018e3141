"""The comparison table that a command prints."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from manibench.report.cells import counts_of, diagnostics_of, score_cell, setting_names, settings_of
from manibench.report.comparisons import COSTS, TIME, Comparison, compare_all
from manibench.report.provenance import problems_table
from manibench.report.score_tables import dim_text
from manibench.report.studies import Study, arrange
from manibench.report.table import Cell, Footnotes
from manibench.report.text import counted, fact_text, one_line, params_text
from manibench.store.records import Record

_Line = tuple[str, str]
"""A dimension and an entrant."""
_Column = dict[_Line, Text]

_GAP = 2
_STYLES = {"best": "bold green", "tied": "green", "failed": "red", "muted": "dim", "": ""}
_SIGNS = {"best": "*", "tied": "~"}
_SETTINGS = "settings"


def print_table(records: Iterable[Record], console: Console) -> None:
    """Print a table for each data set and rule, then the runs that did not finish, and why."""
    studies = arrange(records)
    for study, comparisons in compare_all(studies).items():
        if comparisons:
            _print_study(study, comparisons, console)
    problems = problems_table(list(dict.fromkeys(study.source for study in studies)))
    for status, method, data, dims, seeds, selection, reason in problems.rows:
        rule = "" if selection.text == "fixed" else f", {selection.text}"
        where = f"{method.text} on {data.text} (d {dims.text}, seed {seeds.text}{rule})"
        line = one_line(f"{where}: {reason.text}")
        # Left unbroken, so that a search of a log finds the whole reason.
        console.print(Text(f"{status.text}:", _STYLES[status.style]), Text(line), soft_wrap=True)


def _print_study(study: Study, comparisons: Sequence[Comparison], console: Console) -> None:
    seeds = max(len(row.seeds) for comparison in comparisons for row in comparison.rows)
    averaged = f", mean of {counted(seeds, 'seed')}" if seeds > 1 else ""
    console.print(Text(one_line(f"{study.source.title}, {study.rule.title}{averaged}"), "bold"))
    footnotes = Footnotes()
    columns = _columns(comparisons, footnotes)
    lines = _lines(comparisons)
    room = console.width - sum(_width(t, texts) for t, texts in _labels(lines).items())
    for titles in _pages({title: _width(title, c.values()) for title, c in columns.items()}, room):
        console.print(_table({title: columns[title] for title in titles}, lines))
        console.line()
    for note in (*_legend(comparisons), *footnotes.lines):
        console.print(Text(one_line(note), "dim"))
    console.line()


def _lines(comparisons: Sequence[Comparison]) -> list[_Line]:
    lines = {
        _line(dim_text(row), name, result.run.method.role): (
            0 if result.run.method.role == "reference" else row.dim or 0,
            not result.competes,
            name,
        )
        for comparison in comparisons
        for row in comparison.rows
        for name, result in row.results.items()
    }
    return sorted(lines, key=lines.__getitem__)


def _line(dim: str, name: str, role: str) -> _Line:
    return "all" if role == "reference" else dim, name


def _columns(comparisons: Sequence[Comparison], footnotes: Footnotes) -> dict[str, _Column]:
    """The main metric, then counts, which belong beside it, then the other scores and facts."""
    scores: dict[str, _Column] = {}
    uneven: set[str] = set()
    facts: dict[str, _Column] = {}
    settings: _Column = {}
    for comparison in comparisons:
        metric = comparison.metric
        if metric.name in COSTS and metric.name != TIME:
            continue
        title = metric.name if metric.name == TIME else metric.label
        for name, results in comparison.entrants.items():
            varied = setting_names(results)
            for row in (row for row in comparison.rows if name in row.results):
                result = row.results[name]
                line = _line(dim_text(row), name, result.run.method.role)
                cell = score_cell(row, name, metric, footnotes)
                if result.finished or not scores or title == next(iter(scores)):
                    scores.setdefault(title, {})[line] = _text(cell)
                for key, value in diagnostics_of(result).items():
                    facts.setdefault(key, {})[line] = Text(fact_text(value))
                uneven |= diagnostics_of(result).keys() - counts_of(result).keys()
                if chosen := settings_of(result, varied):
                    settings.setdefault(line, Text(one_line(params_text(chosen))))
    main = dict(list(scores.items())[:1])
    counts = {key: column for key, column in facts.items() if key not in uneven}
    return main | counts | scores | facts | ({_SETTINGS: settings} if settings else {})


def _text(cell: Cell) -> Text:
    margin = f" ±{cell.margin_text}" if cell.margin_text else ""
    marks = f" ({cell.marks})" if cell.marks else ""
    score = _SIGNS.get(cell.style, "") + cell.text
    return Text.assemble((score, _STYLES[cell.style]), (margin + marks, "dim"))


def _labels(lines: Sequence[_Line]) -> dict[str, list[Text]]:
    return {
        "d": [Text(dim) for dim, _ in lines],
        "method": [Text(one_line(name)) for _, name in lines],
    }


def _width(title: str, texts: Iterable[Text]) -> int:
    return _GAP + max(text.cell_len for text in (Text(title), *texts))


def _pages(widths: dict[str, int], room: int) -> Iterator[list[str]]:
    """Columns that do not fit go to a further table, so that no number is ever cut."""
    page: list[str] = []
    for title, width in widths.items():
        if page and sum(widths[shown] for shown in page) + width > room + _GAP:
            yield page
            page = []
        page.append(title)
    yield page


def _table(columns: dict[str, _Column], lines: Sequence[_Line]) -> Table:
    lines = [line for line in lines if any(line in column for column in columns.values())]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("d", justify="right", no_wrap=True)
    table.add_column("method", overflow="fold")
    for title in columns:
        heading = Text(one_line(title))
        if title == _SETTINGS:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", overflow="fold", no_wrap=True)
    for line, *labels in zip(lines, *_labels(lines).values(), strict=True):
        table.add_row(*labels, *(column.get(line, "") for column in columns.values()))
    return table


def _legend(comparisons: Sequence[Comparison]) -> Iterator[str]:
    rows = [row for comparison in comparisons for row in comparison.rows]
    results = {name: result for row in rows for name, result in row.results.items()}
    parts = {
        "* best": any(row.best for row in rows),
        "~ tied with the best": any(row.tied for row in rows),
        "± 95 % interval": any(margin > 0 for row in rows for margin in row.margins.values()),
    }
    if shown := [part for part, used in parts.items() if used]:
        yield "; ".join(shown) + "."
    roles = {name: result.run.method.role for name, result in results.items()}
    if unranked := [f"{name} ({role})" for name, role in roles.items() if role != "method"]:
        yield f"Not ranked: {', '.join(unranked)}."
