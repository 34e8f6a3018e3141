"""What a command prints: the tables, the answer at each dimension, and what went wrong."""

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from manibench.report.analysis import Analysis
from manibench.report.tables.provenance import problems_table
from manibench.report.tables.scores import default_table, leads_with_published, sweep_table
from manibench.report.tables.table import Cell, Table
from manibench.report.text import one_line
from manibench.report.wording.answers import answers, caveats_of, in_brief
from manibench.report.wording.dimension import dimension_sentence, first_estimates
from manibench.report.wording.titles import data_title

_GAP = 2
_WIDEST_NAME = 30
_STYLES = {"best": "bold green", "close": "green", "failed": "red", "muted": "dim"}
_SIGNS = {"best": "*", "close": "~"}


@dataclass(frozen=True)
class _Column:
    heading: str
    texts: list[Text]
    words: bool = False
    widest: int = sys.maxsize

    @property
    def width(self) -> int:
        texts = Text(one_line(self.heading)), *self.texts
        return min(max(text.cell_len for text in texts), self.widest)


def print_table(analysis: Analysis, console: Console) -> None:
    """Print a table for each data set and rule, the answers, and the runs that did not finish.

    Example:
        >>> from rich.console import Console
        >>> from manibench.report.analysis import analyse
        >>> from manibench.report.terminal import print_table
        >>> print_table(analyse([]), Console())
    """
    tables = list(_tables(analysis))
    notes = [_notes(table) for table in tables]
    shared = [note for found in notes[:1] for note in found if all(note in n for n in notes)]
    for table, its_notes in zip(tables, notes, strict=True):
        _print_scores(table, console)
        _print_notes([note for note in its_notes if note not in shared], console)
    if tables[1:] and shared:
        _say(console, "In all these tables:", "dim")
    _print_notes(shared, console)
    if dimensions := list(_dimensions(analysis)):
        _print_notes(dimensions, console, style="")
    for found in answers(analysis.leaderboards):
        _say(console, f"Answer for {data_title([answer.board for answer in found])}", "bold")
        for headline, figures in in_brief(found):
            _say(console, headline, "bold")
            _say(console, figures, indent="  ")
        _print_notes(caveats_of(found), console, style="")
    for status, method, data, dims, seeds, selection, reason in problems_table(analysis.runs).rows:
        rule = "" if selection.text == "fixed" else f", {selection.text}"
        where = f"{method.text} on {data.text} (d {dims.text}, seed {seeds.text}{rule})"
        line = Text(one_line(f"{where}: {reason.text}"))
        # Left unbroken, so that a search of a log finds the whole reason.
        console.print(Text(f"{status.text}:", _STYLES.get(status.style, "")), line, soft_wrap=True)


def _tables(analysis: Analysis) -> Iterator[Table]:
    for comparisons in analysis.by_data_and_rule.values():
        yield default_table(comparisons, leads_with_published(comparisons))
    for sweep in analysis.sweeps:
        if sweep.parameter.startswith("dataset.") and sweep.comparisons[0].place == 0:
            yield sweep_table(sweep)


def _dimensions(analysis: Analysis) -> Iterator[str]:
    for data, named in analysis.runs.items():
        if by_scale := first_estimates(run for _, run in named):
            yield f"{data}. " * (len(analysis.runs) > 1) + dimension_sentence(by_scale)


def _notes(table: Table) -> list[str]:
    """Only the leading metric is explained. The page explains them all."""
    marks, *notes = table.notes
    marks = marks.replace("Bold:", "*").replace("Italic:", "~")
    return [marks, *(note for note in notes if note not in table.legend[2:])]


def _print_notes(notes: Sequence[str], console: Console, style: str = "dim") -> None:
    for note in notes:
        _say(console, note, style)
    if notes or not style:
        console.line()


def _say(console: Console, text: str, style: str = "", indent: str = "") -> None:
    # A unit, an interval and a relation stay on the line of their number.
    text = re.sub(r" %| [±=<] ", lambda found: found[0].replace(" ", "\xa0"), one_line(text))
    lines = textwrap.wrap(
        text, console.width, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False
    )
    for line in lines:
        console.print(Text(line.replace("\xa0", " "), style))


def _print_scores(table: Table, console: Console) -> None:
    """Columns that do not fit go to a further table, so that no number is ever cut."""
    _say(console, table.caption.removesuffix("."), "bold")
    columns = [
        _Column(column.heading, [_text(table, row[place]) for row in table.rows])
        for place, column in enumerate(table.columns)
    ]
    named = sum(column.kind != "score" for column in table.columns)
    labels, scores = columns[:named], columns[named:]
    # Counts follow the last score that has any. Other diagnostics are left to the page.
    after = 1 + max((i for r in table.rows for i, c in enumerate(r[named:]) if c.counts), default=0)
    counts = [{key: n for cell in row for key, n in cell.counts.items()} for row in table.rows]
    keys = dict.fromkeys(key for found in counts for key in found)
    scores[after:after] = [_Column(key, [Text(c.get(key, "")) for c in counts]) for key in keys]
    settings = [", ".join(dict.fromkeys(c.settings for c in r if c.settings)) for r in table.rows]
    if any(settings):
        scores.append(_Column("settings", [Text(one_line(text)) for text in settings], words=True))
    pages: list[list[_Column]] = []
    for column in scores:
        if pages and _width(_page(labels, [*pages[-1], column])) <= console.width:
            pages[-1].append(column)
        else:
            pages.append([column])
    for page in pages:
        console.print(_grid(_page(labels, page), console.width))
        console.line()


def _page(labels: Sequence[_Column], scores: Sequence[_Column]) -> list[_Column]:
    """These columns, without the rows that have none of these scores."""
    kept = [any(row) for row in zip(*(column.texts for column in scores), strict=True)]
    name = replace(labels[-1], words=True, widest=_WIDEST_NAME)
    return [replace(c, texts=[*compress(c.texts, kept)]) for c in (*labels[:-1], name, *scores)]


def _width(columns: Sequence[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _grid(columns: Sequence[_Column], room: int) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        # Only the last column can be too wide, and it is folded.
        spare = min(room - _width(columns), 0) if column is columns[-1] else 0
        grid.add_column(
            Text(one_line(column.heading)),
            justify="left" if column.words else "right",
            overflow="fold",
            max_width=max(column.width + spare, 1),
        )
    for row in zip(*(column.texts for column in columns), strict=True):
        grid.add_row(*row)
    return grid


def _text(table: Table, cell: Cell) -> Text:
    margin = f" ±{cell.margin_text}" if cell.margin_text else ""
    marks = f" ({marks})" if (marks := table.marks(cell)) else ""
    score = _SIGNS.get(cell.style, "") + one_line(cell.text)
    return Text.assemble((score, _STYLES.get(cell.style, "")), (margin + marks, "dim"))
