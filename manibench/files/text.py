"""Delimited text, from bytes to rows of cells."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from manibench.errors import InputError
from manibench.files.cells import is_number
from manibench.files.matrix import require_size
from manibench.files.options import SEPARATORS

SUFFIXES = "csv", "tsv", "txt", "tab", "dat", "data", "xyz", "vec", "gz"

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells."""


def open_bytes(path: Path) -> Any:
    """A file's bytes, gzipped or not."""
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """A text file, gzipped or not, once it is known to be within the limit."""
    require_size(path.stat().st_size)
    cells = 0
    with open_bytes(path) as file:
        # The size that gzip records wraps at 4 GB, so count. That is quick beside the parsing.
        while chunk := file.read(2**20):
            sample = chunk[: 2**12]
            cells += len(re.findall(rb"[,;|\t] *| +", sample)) * len(chunk) // len(sample)
            require_size(max(file.tell(), 8 * cells))
        file.seek(0)
        try:
            with io.TextIOWrapper(file, encoding or "utf-8-sig", newline="") as text:
                yield text
        except UnicodeError as error:
            raise InputError(
                f"It is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding, "
                "such as dataset.encoding=cp1252 or dataset.encoding=utf-16."
            ) from error


def split_rows(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[Row]:
    """Each row's number and cells. The separator ` ` stands for any run of spaces and tabs."""
    if separator == " ":
        for line, text in enumerate(lines, start=1):
            # Among word vectors, a lone quotation mark is a word.
            quote = None if text.count('"') % 2 else '"'
            words = [text.replace("\t", " ").strip(" \r\n")]
            yield (
                line,
                next(csv.reader(words, delimiter=" ", quotechar=quote, skipinitialspace=True)),
            )
        return
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"Row {line} is malformed ({error}). Check its quotes.") from error


def find_separator(file: Iterable[str]) -> str:
    """The one that yields most numbers in rows of one length. Commas can also be decimal marks."""
    lines = list(islice(filter(str.strip, file), 100))
    lines = lines[len(lines) // 2 :][:10]

    def numbers(separator: str) -> int:
        by_length: Counter[int] = Counter()
        for _, cells in split_rows(lines, separator, strict=False):
            by_length[len(cells)] += sum(map(is_number, cells))
        return max(by_length.values(), default=0)

    # Spaces also part the numbers inside a text cell, so they come last.
    marks = [mark for mark in SEPARATORS.values() if mark != " "]
    delimited = all("\t" in line or ";" in line for line in lines) and any(map(numbers, marks))
    return max(marks if delimited else [*marks, " "], key=numbers)
