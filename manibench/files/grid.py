"""From rows of text cells to a table, in one pass that keeps 8 bytes for each cell."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from manibench.errors import InputError
from manibench.files.cells import decimal_mark, number
from manibench.files.header import HEADER_HINT, Row, split_head
from manibench.files.options import DECIMALS, Options
from manibench.files.table import Table, Words, find

HEAD_ROWS = 100

_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that are not blank, less the empty cells at their ends."""
    for line, raw in rows:
        cells = list(map(str.strip, raw))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def read_grid(rows: Iterator[Row], options: Options, separator: str | None = None) -> Table:
    """Read `filled_rows`. Without a separator they are a sheet's, whose numbers have points."""
    head = list(islice(rows, HEAD_ROWS + (options.header or 0)))
    if len(head) < 2:
        raise InputError("It has fewer than two rows.")
    header, start = split_head(head, options)
    body = head[start:]
    if not body:
        raise InputError("It has no rows below the header.")
    if header is None:
        names = [""] * max(len(cells) for _, cells in body)
        notes = [f"There is no header, so the data starts at row {body[0][0]}."]
    else:
        names = _names(head[header][1], body, separator)
        notes = [f"Row {head[header][0]} is the header; rows above it were skipped."] * (header > 0)
    decimal = "."
    if options.decimal:
        decimal = DECIMALS.get(options.decimal, options.decimal)
    elif separator:
        decimal = decimal_mark(body, separator)
    label = None if options.label is None else find(options.label, names)

    values, lines, labels = array("d"), array("q"), []
    words: dict[int, Words] = {}
    for line, cells in chain(body, rows):
        if len(cells) > len(names):
            raise InputError(
                f"Row {line} has {len(cells)} cells, but the table has {len(names)} columns. Name "
                f"every column and quote cells that hold the separator; or {HEADER_HINT}."
            )
        cells += [""] * (len(names) - len(cells))
        if label is not None:
            labels.append(cells[label])
        values.extend(_parse(cells, decimal, words, len(lines)))
        lines.append(line)
    _refuse_summary(line, cells, words, labels)
    return Table(
        names,
        np.frombuffer(values).reshape(len(lines), len(names)),
        lines,
        words,
        labels=None if label is None else np.array(labels, dtype=object),
        label_column=label,
        notes=notes,
    )


def _names(header: list[str], body: list[Row], separator: str | None) -> list[str]:
    # numpy.savetxt writes its header as a comment.
    if separator == " " and header[0] == "#":
        header = header[1:]
    header = [header[0].removeprefix("# "), *header[1:]]
    # R writes no cell above the row names.
    firsts = [cells[0] for _, cells in body]
    if (
        separator
        and all(len(cells) == len(header) + 1 for _, cells in body)
        and len(set(firsts)) == len(firsts)
        and (firsts[0] == "1" or number(firsts[0].replace(",", ".")) is None)
    ):
        return ["", *header]
    return header


def _parse(cells: list[str], decimal: str, words: dict[int, Words], index: int) -> list[float]:
    """A row's values. Adds its words to `words`."""
    # The quick way reads at once all the columns that have held only numbers.
    plain = cells.copy()
    for column in words:
        plain[column] = "0"
    joined = "\0".join(plain)
    slow: Iterable[int] = words
    try:
        if "_" in joined or (decimal == "," and "." in joined):
            raise ValueError
        values = list(map(float, plain if decimal == "." else (c.replace(",", ".") for c in plain)))
    except ValueError:
        values, slow = [math.nan] * len(cells), range(len(cells))
    for column in slow:
        value = number(cells[column], decimal)
        if value is None:
            words.setdefault(column, Words(index, cells[column])).count += 1
        values[column] = math.nan if value is None else value
    return values


def _refuse_summary(line: int, last: list[str], words: dict[int, Words], labels: list[str]) -> None:
    for cell in (last[column] for column in words):
        if _SUMMARY.fullmatch(cell) and labels.count(cell) < 2:
            raise InputError(f"Row {line} ({cell!r}) sums up the others. Delete it from the file.")
