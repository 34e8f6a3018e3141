"""From rows of text cells to a table, in one pass that keeps 8 bytes for each number."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from statistics import median_high

import numpy as np

from manibench.errors import InputError
from manibench.files.cells import as_text, decimal_mark, number, numbers
from manibench.files.columns import is_id_name, is_text
from manibench.files.header import HEADER_HINT, Row, split_head
from manibench.files.matrix import Matrix, require_size
from manibench.files.options import DECIMALS, Options
from manibench.files.table import FileTable, folded

HEAD_ROWS = 100

_BATCH_CELLS = 4000


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not blank."""
    return (row for row in rows if any(map(str.strip, row[1])))


def read_grid(rows: Iterator[Row], options: Options, separator: str | None = None) -> FileTable:
    """Read `filled_rows`. Without a separator they are a sheet's, whose numbers have points."""
    rest = list(islice(rows, HEAD_ROWS + (options.header or 0)))
    if len(rest) < 2:
        raise InputError("It has fewer than two rows.")
    head = [(line, [cell.strip() for cell in _trimmed(cells)]) for line, cells in rest]
    header, start = split_head(head, replace(options, label=None) if options.transpose else options)
    body, rest = head[start:], rest[start:]
    if not body:
        raise InputError("It has no rows below the header.")
    if header is None:
        usual = median_high(len(cells) for _, cells in rest)
        names = [""] * min(usual, max(len(cells) for _, cells in body))
        notes = [f"There is no header, so the data starts at row {body[0][0]}."]
    else:
        names = _names(head[header][1], body, separator)
        notes = [f"Row {head[header][0]} is the header; rows above it were skipped."] * (header > 0)
    decimal = "."
    if options.decimal:
        decimal = DECIMALS.get(options.decimal, options.decimal)
    elif separator:
        decimal = decimal_mark(body, separator)
    aligned = header is None and separator == "\t"
    table = _parse(
        (_fit(row, len(names), aligned) for row in chain(rest, rows)), names, decimal, options
    )
    return replace(table, notes=notes)


def transposed(table: FileTable) -> FileTable:
    """A table whose points were its columns: the header names them, and column 1 the features."""
    first = table.names[0]
    has_names = is_text(table, 0) or is_id_name(first) or (any(table.names) and not first)
    points = [c for c in range(has_names, len(table.names)) if not is_text(table, c)]
    values = np.asarray(table.values.take(columns=points)).T
    raw = {}
    for index in np.flatnonzero(np.isnan(values).any(axis=0)):
        row = [
            table.raw[c][index] if c in table.raw else values[i, index]
            for i, c in enumerate(points)
        ]
        raw[int(index)] = np.array(row, object)
    return FileTable(
        [name.strip() for name in as_text(table.cells(0))] if has_names else [""] * len(table),
        Matrix.of(values),
        [column + 1 for column in points],
        raw,
        table.decimal,
        ids=np.array(table.names)[points] if any(table.names) else None,
        axes=("Column", "row"),
        notes=table.notes,
    )


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(i for i, cell in enumerate(cells, start=1) if cell.strip())]


def _names(header: list[str], body: list[Row], separator: str | None) -> list[str]:
    # numpy.savetxt writes its header as a comment.
    if separator == " " and header[0] == "#":
        header = header[1:]
    header = [header[0].removeprefix("# "), *header[1:]]
    # R writes no cell above the row names, which are whole numbers or words.
    firsts = {cells[0] for _, cells in body}
    if (
        separator
        and 2 * sum(len(cells) == len(header) + 1 for _, cells in body) > len(body)
        and len(firsts) == len(body)
        and (
            all(map(str.isdecimal, firsts))
            or any(number(c.replace(",", ".")) is None for c in firsts)
        )
    ):
        return ["", *header]
    return header


def _fit(row: Row, width: int, aligned: bool) -> Row:
    """A row with one cell for each column. If `aligned`, extra tabs may only line the cells up."""
    line, cells = row
    if len(cells) > width and len(cells := _trimmed(cells)) > width:
        if aligned and len(filled := list(filter(str.strip, cells))) == width:
            return line, filled
        raise InputError(
            f"Row {line} has {len(cells)} cells, but the table has {width} columns. Name every "
            f"column and quote cells that hold the separator; or {HEADER_HINT}."
        )
    return line, cells + [""] * (width - len(cells))


def _parse(rows: Iterator[Row], names: list[str], decimal: str, options: Options) -> FileTable:
    width, label = len(names), options.label
    values, lines = array("d"), array("q")
    # Text is kept where 007 and 7 may differ, and from the batch in which a column has a word.
    raw: dict[int, list[str]] = {
        column: []
        for column, name in enumerate(names)
        if not column
        or is_id_name(name)
        or label in (column + 1, column - width)
        or folded(name) == folded(str(label))
    }
    while batch := list(islice(rows, 1 + _BATCH_CELLS // width)):
        cells = np.array([row for _, row in batch], object)
        block, kept = np.empty(cells.shape), np.isin(np.arange(width), list(raw))
        for part in kept, ~kept:
            block[:, part] = numbers(cells[:, part], decimal)
        for row, column in np.argwhere(np.isnan(block) & ~kept).tolist():
            if column not in raw and number(cells[row, column], decimal) is None:
                earlier = as_text(np.array(values[column::width]))
                raw[column] = [cell.replace(".", decimal) for cell in earlier]
        for column, text in raw.items():
            text.extend(cells[:, column])
        values.frombytes(block.tobytes())
        lines.extend(line for line, _ in batch)
        require_size(8 * len(values))
    matrix = Matrix.of(np.frombuffer(values).reshape(-1, width))
    return FileTable(
        names, matrix, lines, {c: np.array(t, object) for c, t in raw.items()}, decimal
    )
