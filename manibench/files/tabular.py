"""Readers of files with named columns: delimited text, workbooks and Parquet."""

import csv
import gzip
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from manibench.errors import InputError
from manibench.files.arrays import from_columns
from manibench.files.cells import is_number
from manibench.files.grid import HEAD_ROWS, filled_rows, read_grid
from manibench.files.header import Row
from manibench.files.options import SEPARATORS, Options
from manibench.files.table import Table, find, listing

_SAMPLED_ROWS = 10


def read_text(path: Path, options: Options) -> Table:
    """CSV and its relatives, gzipped or not."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    encoding = options.encoding or "utf-8-sig"
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            if options.separator:
                separator = SEPARATORS.get(options.separator, options.separator)
            else:
                separator = _separator(list(islice(filter(str.strip, file), HEAD_ROWS)))
                file.seek(0)
            return read_grid(filled_rows(_split(file, separator)), options, separator)
    except UnicodeError as error:
        raise InputError(
            f"It is not {options.encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
            "encoding, such as dataset.encoding=cp1252 or dataset.encoding=utf-16."
        ) from error


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Row {line} is malformed ({error}). Check its quotes.") from error


def _separator(lines: list[str]) -> str:
    """The one that yields most numbers in rows of one length. Commas can also be decimal marks."""
    sample = [line.rstrip("\r\n") for line in lines[len(lines) // 2 :][:_SAMPLED_ROWS]]

    def numbers(separator: str) -> int:
        try:
            rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0
        width = mode(map(len, rows)) if rows else 0
        return sum(sum(map(is_number, cells)) for cells in rows if len(cells) == width)

    # Spaces also part the numbers inside a text cell.
    delimited = all("\t" in line or ";" in line for line in sample)
    return max((s for s in SEPARATORS.values() if s != " " or not delimited), key=numbers)


def read_xlsx(path: Path, options: Options) -> Table:
    """One sheet, with formulas at their saved values."""
    from openpyxl import load_workbook

    with closing(load_workbook(path, read_only=True, data_only=True)) as book:
        sheets = book.worksheets
        if options.sheet is not None:
            sheets = [sheets[find(options.sheet, [sheet.title for sheet in sheets], "sheet")]]
        elif len(sheets) > 1:
            sheets = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets
        if len(sheets) > 1:
            titles = listing([repr(sheet.title) for sheet in sheets])
            raise InputError(f"Choose one of its sheets with dataset.sheet: {titles}.")
        table = read_grid(_sheet_rows(sheets[0]), options)
        if len(book.worksheets) > 1:
            table.notes.insert(0, f"Read the sheet {sheets[0].title!r}.")
        return table


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    # Some programs record a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    return filled_rows(
        (line, ["" if value is None else str(value) for value in values])
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1)
    )


def _holds_numbers(sheet: Any) -> bool:
    head = islice(_sheet_rows(sheet), HEAD_ROWS)
    return sum(any(map(is_number, cells)) for _, cells in head) > 2


def read_parquet(path: Path, options: Options) -> Table:
    """Columns by their stored type. A column of equally long lists is a block of features."""
    import pyarrow as pa
    from pyarrow import parquet

    stored = parquet.read_table(path)
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    columns = []
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        values = column.to_numpy()
        if pa.types.is_nested(column.type) and _is_block(values):
            columns += [(f"{name}_{i + 1}", part) for i, part in enumerate(np.stack(values).T)]
        else:
            columns.append((name, values))
    table = from_columns(columns, options)
    table.index_columns.update(i for i, name in enumerate(table.names) if name in index)
    return table


def _is_block(values: Any) -> bool:
    return {np.ndim(value) for value in values} == {1} and len(set(map(len, values))) == 1
