"""Where the header and the data start, among the first rows of a sheet or a text file."""

from itertools import pairwise

from manibench import InputError
from manibench_files.cells import is_decorated_number, is_missing, is_number, number
from manibench_files.options import Options
from manibench_files.table import folded

Row = tuple[int, list[str]]
"""A row's number in the file, and its cells up to the last that is filled."""

HEADER_HINT = "give the header's row number as dataset.header, or dataset.header=false for none"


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
    # The first column may be an index with no name, and a title fills that column alone.
    spans = [sum(map(bool, cells[1:])) for cells in rows[:first]]
    if spans and max(spans) > _filled(rows[first]) / 2 - 1:
        widest = spans.index(max(spans))
        if _filled(rows[widest]) > 1 or _filled(rows[first]) == 1:
            return widest, widest + 1
    if _names_are_numbers(head[first], rows[first + 1 :], options):
        return first, first + 1
    # With no header, only rows that hold no number at all can be a title.
    return None, next(i for i, cells in enumerate(rows) if i == first or any(map(is_number, cells)))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _first_numeric_row(rows: list[list[str]]) -> int:
    def numeric(cell: str) -> bool:
        return is_number(cell) or is_decorated_number(cell)

    typical = rows[len(rows) // 2 :][:20]
    columns = [
        column
        for column in range(max(map(len, typical)))
        if 2 * sum(column < len(cells) and numeric(cells[column]) for cells in typical)
        >= len(typical)
    ]
    if not columns:
        raise InputError(
            "Found no column of numbers. Check dataset.separator, and that each row is one point."
        )
    width = sorted(map(_filled, typical))[len(typical) // 2]
    for index, cells in enumerate(rows):
        known = [cells[column] for column in columns if column < len(cells) and cells[column]]
        numbers = sum(numeric(cell) or is_missing(cell) for cell in known)
        if 2 * numbers >= len(columns) and 2 * _filled(cells) > width:
            return index
    raise InputError(f"Cannot tell where the data starts: {HEADER_HINT}.")


def _names_are_numbers(row: Row, below: list[list[str]], options: Options) -> bool:
    """Whether a row of numbers is a header: pandas' 0, 1, 2, or years, or wavelengths."""
    line, cells = row
    if isinstance(options.label, str) and folded(options.label) in map(folded, cells):
        return True
    values = _numbers(cells)
    rest = [_numbers(other) for other in below[:20]]
    odd_one_out = all(value.is_integer() for value in values) and not all(
        value.is_integer() for other in rest for value in other
    )
    if values == list(range(len(values))) and len(values) >= (2 if odd_one_out else 4):
        return True
    unusual = odd_one_out or not all(map(_is_sorted, rest))
    if unusual and _is_sorted(values) and len(values) >= (3 if odd_one_out else 8):
        raise InputError(f"Row {line} could be a header or a point: {HEADER_HINT}.")
    return False


def _numbers(cells: list[str]) -> list[float]:
    return [number(cell.replace(",", ".")) or 0.0 for cell in cells if is_number(cell)]


def _is_sorted(values: list[float]) -> bool:
    return all(a < b for a, b in pairwise(values)) or all(a > b for a, b in pairwise(values))
