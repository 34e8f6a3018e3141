"""Rows that are no complete points: which stop the command, and which may be left out."""

import re

import numpy as np

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.errors import InputError
from manibench.files.cells import as_text, is_decorated_number
from manibench.files.table import FileTable, listing

_DROP_HINT = "To leave out incomplete rows, set dataset.missing=drop."
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def refuse_summary(table: FileTable) -> None:
    """Stop at a spreadsheet's closing row of totals."""
    for cells in table.raw.values() if table.lines and table.ids is None else ():
        last = str(cells[-1]).strip()
        # In a list of word vectors, which has no header, "total" is just a word.
        is_summary = _SUMMARY.fullmatch(last) and (any(table.names) or not last.islower())
        if is_summary and np.count_nonzero(cells == cells[-1]) == 1:
            place = table.place(len(table) - 1)
            raise InputError(f"{place} ({last!r}) sums up the others. Delete it from the file.")


def incomplete_rows(table: FileTable, columns: list[int], may_drop: bool) -> BoolArray:
    """The rows that lack a value in these columns. Any other fault there is an error."""
    values = table.values.take(columns=columns)
    faulty = values.rows_where(lambda piece: ~np.isfinite(piece))
    if not faulty.any():
        return faulty
    words = {column: table.words(column) for column in columns if column in table.raw}
    stops = np.any([values.rows_where(np.isinf), *words.values()], axis=0) if may_drop else faulty
    if not stops.any():
        return faulty

    index = int(stops.argmax())
    row = np.asarray(values.take([index]))[0]
    is_word = np.array([column in words and words[column][index] for column in columns])
    wrong = is_word | np.isinf(row)
    at = int((wrong if wrong.any() else np.isnan(row)).argmax())
    place = table.place(index, table.title(columns[at]))
    hint = "To leave the column out, use dataset.drop."
    cell = as_text(table.raw[columns[at]][[index]])[0].strip() if is_word[at] else ""
    if len(row) > 1 and np.isnan(row).all() and not is_decorated_number(cell):
        fault = f"{table.place(index)} holds no numbers. Delete it if it is not a point."
        hint = "If it is the header, give its number as dataset.header."
    elif cell:
        fault = f"{place} holds {cell[:40]!r}, which is not a number. Correct it."
        if is_decorated_number(cell):
            fault += " Write no units or thousands separators. dataset.decimal is point or comma."
        elif index == 0:
            fault += " If that row is the header, give its number as dataset.header."
    else:
        fault = f"{place} is {'infinite' if wrong.any() else 'missing'}. Correct it."
    count = f" In all, {stops.sum()} rows have faults." * int(stops.sum() > 1)
    raise InputError(f"{fault}{count}{f' {_DROP_HINT}' * (not wrong.any())} {hint}")


def rows_without_truth(table: FileTable, truth: FloatArray, may_drop: bool) -> BoolArray:
    """The rows whose truth is missing, if they may be left out."""
    wrong = (np.isinf(truth) if may_drop else ~np.isfinite(truth)).any(axis=1)
    if wrong.any():
        place = table.place(int(wrong.argmax()))
        raise InputError(
            f"{place}: the truth is missing or infinite.{f' {_DROP_HINT}' * (not may_drop)}"
        )
    return np.asarray(np.isnan(truth).any(axis=1))


def rows_without_label(
    table: FileTable, classes: IntArray, title: str, may_drop: bool
) -> BoolArray:
    """The rows of class -1, if they may be left out."""
    if not may_drop and classes.min() < 0:
        index = int(classes.argmin())
        place = table.place(index, title) if table.ids is None else repr(str(table.ids[index]))
        raise InputError(f"{place}: the label is missing. Fill it in. {_DROP_HINT}")
    return classes < 0


def dropped_note(table: FileTable, dropped: BoolArray) -> list[str]:
    """Which rows were left out."""
    if dropped.all():
        raise InputError(
            "Every row is incomplete. Leave out the emptiest columns with dataset.drop."
        )
    lines = [table.line(index) for index in np.flatnonzero(dropped).tolist()]
    note = f"Left out, as incomplete ({len(lines)}): {table.axes[0].lower()} {listing(lines)}."
    return [note] if lines else []
