"""Where the header and the data start, among the first rows of a sheet or a text file."""

import math
from collections import Counter
from itertools import chain, pairwise
from statistics import median_high

from manibench.errors import InputError
from manibench.files.cells import is_missing, is_number, number
from manibench.files.options import Options
from manibench.files.table import folded

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells up to the last that is filled."""

HEADER_HINT = "give the header's row number as dataset.header, or dataset.header=false for none"

_SAMPLED_ROWS = 20


def split_head(head: list[Row], options: Options) -> tuple[int | None, int]:
    """The indices in `head` of the header, if there is one, and of the first row of data."""
    if options.header is False:
        return None, 0
    if options.header is True:
        return 0, 1
    if options.header is not None:
        lines = [line for line, _ in head]
        if options.header not in lines:
            raise InputError(f"Row {options.header} is empty, so it cannot be dataset.header.")
        return lines.index(options.header), lines.index(options.header) + 1

    rows = [cells for _, cells in head]
    first = _first_numeric_row(rows)
    if isinstance(options.label, str):
        label = folded(options.label)
        naming = [
            index
            for index, cells in enumerate(rows[: first + _SAMPLED_ROWS])
            if 2 * _filled(cells) > _filled(rows[first]) and label in map(folded, cells)
        ]
        # Below a row of numbers, the word may be a class and not the label's name.
        if len(naming) == 1 and (naming[0] <= first or not any(map(is_number, rows[naming[0]]))):
            return naming[0], naming[0] + 1
    # The first column may be an index with no name, and a title fills that column alone.
    spans = [sum(map(bool, cells[1:])) for cells in rows[:first]]
    if spans and max(spans) > _filled(rows[first]) / 2 - 1:
        widest = spans.index(max(spans))
        if _filled(rows[widest]) > 1 or _filled(rows[first]) == 1:
            return widest, widest + 1
    if _names_are_numbers(head[first], rows[first + 1 :]):
        return first, first + 1
    # With no header, only rows that hold no number at all can be a title.
    return None, next(i for i, cells in enumerate(rows) if i == first or any(map(is_number, cells)))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _first_numeric_row(rows: list[list[str]]) -> int:
    typical = rows[len(rows) // 2 :][:_SAMPLED_ROWS]
    counts = Counter(i for cells in typical for i, cell in enumerate(cells) if is_number(cell))
    columns = [column for column, count in counts.items() if 2 * count >= len(typical)]
    if not columns:
        raise InputError(
            "Found no column of plain numbers, without units or thousands separators. If there "
            "is one, set dataset.separator."
        )
    width = median_high(map(_filled, typical))
    for index, cells in enumerate(rows):
        known = [cells[column] for column in columns if column < len(cells) and cells[column]]
        numbers, missing = sum(map(is_number, known)), sum(map(is_missing, known))
        mostly = 2 * (numbers + missing) >= len(columns) if numbers else missing == len(columns)
        if mostly and 2 * _filled(cells) > width:
            return index
    raise InputError(f"Cannot tell where the data starts: {HEADER_HINT}.")


def _names_are_numbers(row: Row, below: list[list[str]]) -> bool:
    """Whether a row of numbers is pandas' header 0, 1, 2. Refuses years, wavelengths and such."""
    line, cells = row
    values = _numbers(cells)
    rest = [_numbers(other) for other in below[:_SAMPLED_ROWS]]
    others = list(chain.from_iterable(rest))
    whole = all(map(float.is_integer, values))
    odd_one_out = whole and not all(map(float.is_integer, others))
    if values == list(range(len(values))) and len(values) >= (2 if odd_one_out else 4):
        return True
    # The shorter a sorted row, the more it must differ from the rest to be more than chance.
    if _is_sorted(values) and (
        (len(values) >= 2 and whole and min(values) > max(others, default=math.inf))
        or (len(values) >= 3 and odd_one_out)
        or (len(values) >= 8 and not all(map(_is_sorted, rest)))
    ):
        raise InputError(f"Row {line} could be a header or a point: {HEADER_HINT}.")
    return False


def _numbers(cells: list[str]) -> list[float]:
    return [number(cell.replace(",", ".")) or 0.0 for cell in cells if is_number(cell)]


def _is_sorted(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))
