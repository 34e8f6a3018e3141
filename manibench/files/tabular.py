"""Readers of files with named columns: delimited text, workbooks, Parquet and ARFF."""

import csv
import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import IO, Any

import numpy as np

from manibench.errors import InputError
from manibench.files.cells import is_number
from manibench.files.grid import HEAD_ROWS, filled_rows, read_grid
from manibench.files.header import Row
from manibench.files.matrix import require_size
from manibench.files.options import DECIMALS, SEPARATORS, Options
from manibench.files.table import FileTable, find, listing

MAX_WORKBOOK_GB = 1
"""The most XML that a workbook may unpack to. It is far slower to read than text."""

_SAMPLED_ROWS = 10


def open_bytes(path: Path) -> Any:
    """A file's bytes, gzipped or not."""
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def open_text(path: Path, options: Options) -> Iterator[IO[str]]:
    """A text file, gzipped or not, once it is known to be within the limit."""
    require_size(path.stat().st_size)
    size = separators = 0
    # The size that gzip records wraps at 4 GB, so count. That takes a small part of the parsing.
    with open_bytes(path) as file:
        while chunk := file.read(2**20):
            sample = chunk[: 2**12]
            size += len(chunk)
            separators += len(re.findall(rb"[,;|\t] *| +", sample)) * len(chunk) // len(sample)
            require_size(max(size, 8 * separators))
    try:
        with io.TextIOWrapper(
            open_bytes(path), options.encoding or "utf-8-sig", newline=""
        ) as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"It is not {options.encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
            "encoding, such as dataset.encoding=cp1252 or dataset.encoding=utf-16."
        ) from error


def read_text(path: Path, options: Options) -> FileTable:
    """CSV and its relatives, and word vectors."""
    with open_text(path, options) as file:
        if options.separator:
            separator = SEPARATORS.get(options.separator, options.separator)
        else:
            separator = _separator(list(islice(filter(str.strip, file), HEAD_ROWS)))
            file.seek(0)
        rows = filled_rows(split_rows(file, separator))
        head = list(islice(rows, 2))
        # word2vec's first line gives the number of words and their dimension.
        sizes = len(head) == 2 and re.fullmatch(r"\d+ (\d+) ?", " ".join(head[0][1]))
        if sizes and options.header is None and 1 < int(sizes[1]) == len(head[1][1]) - 1:
            head, options = head[1:], replace(options, header=False)
        return read_grid(chain(head, rows), options, separator)


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Each row's number and cells. The separator ` ` stands for any run of spaces and tabs."""
    line = 1
    if separator == " ":
        for line, text in enumerate(lines, start=1):
            words = [text.replace("\t", " ").strip(" \r\n")]
            try:
                yield (
                    line,
                    next(csv.reader(words, delimiter=" ", skipinitialspace=True, strict=True)),
                )
            # Word vectors are written without quoting, and a quotation mark is a word.
            except csv.Error:
                yield line, words[0].split()
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Row {line} is malformed ({error}). Check its quotes.") from error


def _separator(lines: list[str]) -> str:
    """The one that yields most numbers in rows of one length. Commas can also be decimal marks."""
    sample = lines[len(lines) // 2 :][:_SAMPLED_ROWS]

    def numbers(separator: str) -> int:
        try:
            rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return 0
        if separator == " ":
            rows = [cells for _, cells in split_rows(sample, separator)]
        width = mode(map(len, rows)) if rows else 0
        return sum(sum(map(is_number, cells)) for cells in rows if len(cells) == width)

    # Spaces also part the numbers inside a text cell, so they come last.
    marks = [mark for mark in SEPARATORS.values() if mark != " "]
    delimited = all("\t" in line or ";" in line for line in sample) and any(map(numbers, marks))
    return max(marks if delimited else [*marks, " "], key=numbers)


def read_xlsx(path: Path, options: Options) -> FileTable:
    """One sheet, with formulas at their saved values."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        require_size(sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_GB)
    with closing(load_workbook(path, read_only=True, data_only=True)) as book:
        sheets = book.worksheets
        if options.sheet is not None:
            sheets = [sheets[find(options.sheet, [sheet.title for sheet in sheets], "sheet")]]
        elif len(sheets) > 1:
            sheets = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets
        if len(sheets) > 1:
            titles = listing([repr(sheet.title) for sheet in sheets])
            raise InputError(f"Choose one of its sheets with dataset.sheet: {titles}.")
        mark = options.decimal or "."
        table = read_grid(_sheet_rows(sheets[0], DECIMALS.get(mark, mark)), options)
        chosen = [f"Read the sheet {sheets[0].title!r}."] * (len(book.worksheets) > 1)
        return replace(table, notes=[*chosen, *table.notes])


def _sheet_rows(sheet: Any, decimal: str = ".") -> Iterator[Row]:
    def text(value: Any) -> str:
        cell = "" if value is None else str(value)
        return cell.replace(".", decimal) if isinstance(value, float) else cell

    # Some programs record a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    return filled_rows(
        (line, list(map(text, values)))
        for line, values in enumerate(sheet.iter_rows(values_only=True), start=1)
    )


def _holds_numbers(sheet: Any) -> bool:
    head = islice(_sheet_rows(sheet), HEAD_ROWS)
    return sum(any(map(is_number, cells)) for _, cells in head) > 2


def read_parquet(path: Path, options: Options) -> FileTable:
    """A file, or a folder of parts. A column of equally long lists is a block of features."""
    import pyarrow as pa
    from pyarrow import dataset

    files = [path] if path.is_file() else files_in(path, ".parquet")
    parts = dataset.dataset(
        list(map(str, files)),
        partitioning="hive" if path.is_dir() else None,
        partition_base_dir=str(path),
    )
    size = 0
    for part in parts.get_fragments():
        if not set(part.physical_schema.names) <= set(parts.schema.names):
            raise InputError(f"{Path(part.path).name} has columns that {files[0].name} lacks.")
        for group in map(part.metadata.row_group, range(part.num_row_groups)):
            chunks = map(group.column, range(group.num_columns))
            size += sum(max(8 * c.num_values, c.total_uncompressed_size) for c in chunks)
    require_size(size)
    stored = parts.to_table()
    columns = []
    for name, column in zip(stored.column_names, stored.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        values = column.to_numpy()
        if pa.types.is_nested(column.type) and _is_block(values):
            columns += [(f"{name}_{i + 1}", part) for i, part in enumerate(np.stack(values).T)]
        else:
            columns.append((name, values))
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    index_columns = [i for i, (name, _) in enumerate(columns) if name in index]
    return replace(FileTable.of_columns(columns), index_columns=index_columns)


def _is_block(values: Any) -> bool:
    return {np.ndim(value) for value in values} == {1} and len(set(map(len, values))) == 1


def read_arff(path: Path, options: Options) -> FileTable:
    """Weka's format, with numeric, nominal and date attributes."""
    from scipy.io.arff import loadarff

    with open_text(path, options) as file:
        try:
            records, header = loadarff(file)
        except (NotImplementedError, UnicodeEncodeError) as error:
            raise InputError("It has strings or non-ASCII values. Save it as CSV.") from error
    return FileTable.of_columns((name, records[name]) for name in header.names())


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """The files at any depth, with 2 before 10, but for those that programs leave behind."""

    def order(path: Path) -> list[Any]:
        return [int(p) if i % 2 else p for i, p in enumerate(re.split(r"(\d+)", path.as_posix()))]

    found = []
    for root, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__", "_temporary"))]
        found += [Path(root, n) for n in names if n.lower().endswith(suffixes) and n[0] != "."]
    return sorted(sorted(found), key=order)
