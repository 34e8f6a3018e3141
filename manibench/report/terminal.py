"""What a command prints: the tables, the answer at each dimension, and what went wrong."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from manibench.report.analysis import analyse
from manibench.report.tables.provenance import problems_table
from manibench.report.tables.scores import default_table
from manibench.report.tables.table import Cell, Table
from manibench.report.text import one_line
from manibench.report.wording.answers import answers
from manibench.report.wording.titles import data_title
from manibench.store.records import Record

_GAP = 2
_WIDEST_NAME = 30
_STYLES = {"best": "bold green", "close": "green", "failed": "red", "muted": "dim"}
_SIGNS = {"best": "*", "close": "~"}

_Column = tuple[str, list[Text]]
"""A heading, and a text for each row."""


def print_table(records: Iterable[Record], console: Console) -> None:
    """Print a table for each data set and rule, the answers, and the runs that did not finish.

    Example:
        >>> from rich.console import Console
        >>> from manibench.report.terminal import print_table
        >>> print_table([], Console())
    """
    analysis = analyse(records)
    tables = [default_table(c, published=False) for c in analysis.by_data_and_rule.values()]
    explained: set[str] = set()
    for table in tables:
        _print_scores(table, console)
        marks, *notes = table.notes
        for note in (marks.replace("Bold:", "*").replace("Italic:", "~"), *notes):
            if note not in explained:
                _say(console, note, "dim")
        # What a metric means is said only once.
        explained.update(table.legend[1:])
        console.line()
    for found in answers(analysis.leaderboards):
        _say(console, f"Answer for {data_title([answer.board for answer in found])}", "bold")
        for answer in found:
            _say(console, f"{answer.headline}.", "bold")
            for sentences in (answer.evidence, *answer.asides):
                _say(console, " ".join(sentences), indent="  ")
        console.line()
    for status, method, data, dims, seeds, selection, reason in problems_table(analysis.runs).rows:
        rule = "" if selection.text == "fixed" else f", {selection.text}"
        where = f"{method.text} on {data.text} (d {dims.text}, seed {seeds.text}{rule})"
        line = Text(one_line(f"{where}: {reason.text}"))
        # Left unbroken, so that a search of a log finds the whole reason.
        console.print(Text(f"{status.text}:", _STYLES.get(status.style, "")), line, soft_wrap=True)


def _say(console: Console, text: str, style: str = "", indent: str = "") -> None:
    # A unit and an interval stay on the line of their number.
    text = one_line(text).replace(" %", "\xa0%").replace(" ± ", "\xa0±\xa0")
    lines = textwrap.wrap(
        text, console.width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
    for line in lines:
        console.print(Text(line.replace("\xa0", " "), style))


def _print_scores(table: Table, console: Console) -> None:
    _say(console, table.caption.removesuffix("."), "bold")
    columns = [
        (one_line(column.heading), [_text(table, row[place]) for row in table.rows])
        for place, column in enumerate(table.columns)
    ]
    named = sum(column.kind != "score" for column in table.columns)
    labels, scores = columns[:named], columns[named:]
    details = [Text(one_line(", ".join(c.details for c in row if c.details))) for row in table.rows]
    room = console.width - sum(min(_width(column), _WIDEST_NAME) + _GAP for column in labels)
    notes = [("details", details)] if any(details) else []
    for page in _pages([*scores, *notes], room):
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for column in [*labels, *page]:
            words = column is labels[-1] or any(column is note for note in notes)
            widest = _WIDEST_NAME if column is labels[-1] else room
            justify = "left" if words else "right"
            width = max(min(_width(column), widest), 1)
            grid.add_column(Text(column[0]), justify=justify, overflow="fold", max_width=width)  # type: ignore[arg-type]
        for row in zip(*(texts for _, texts in [*labels, *page]), strict=True):
            if any(row[named:]):
                grid.add_row(*row)
        console.print(grid)
        console.line()


def _text(table: Table, cell: Cell) -> Text:
    margin = f" ±{cell.margin_text}" if cell.margin_text else ""
    marks = f" ({marks})" if (marks := table.marks(cell)) else ""
    score = _SIGNS.get(cell.style, "") + one_line(cell.text)
    return Text.assemble((score, _STYLES.get(cell.style, "")), (margin + marks, "dim"))


def _width(column: _Column) -> int:
    return max(text.cell_len for text in (Text(column[0]), *column[1]))


def _pages(columns: Sequence[_Column], room: int) -> Iterator[list[_Column]]:
    """Columns that do not fit go to a further table, so that no number is ever cut."""
    page: list[_Column] = []
    for column in columns:
        if page and sum(_width(shown) + _GAP for shown in page) + _width(column) > room:
            yield page
            page = []
        page.append(column)
    yield page
