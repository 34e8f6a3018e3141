"""From a label's cells to classes."""

import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import IntArray
from manibench.errors import InputError
from manibench.files.cells import is_missing, number
from manibench.files.options import Name
from manibench.files.table import Table, folded, listing

# In a code this short, such as a letter or a genotype, case has a meaning.
_CASED_CODE_LENGTH = 2


def read_classes(table: Table, label: Name | None) -> tuple[NDArray[Any] | None, list[str]]:
    """Each point's class, and what to note about the classes."""
    if table.labels is None:
        return None, []
    title = repr(label) if table.label_column is None else table.title(table.label_column)
    cells = [_text(cell) for cell in table.labels]
    for index, cell in enumerate(cells):
        if is_missing(cell):
            raise InputError(
                f"Row {table.rows[index]}, column {title}: the label is missing. "
                "Fill it in, or delete the row."
            )
    name_of = _class_names(set(cells))
    names = sorted(set(name_of.values()))
    if len(names) > max(2, len(cells) / 2):
        raise InputError(
            f"The label {title} has {len(names)} different values in {len(cells)} rows, so it does "
            "not hold classes. Give a continuous quantity as dataset.truth."
        )
    code_of = {name: code for code, name in enumerate(names)}
    notes = [f"Classes in {title} ({len(names)}): {listing([repr(name) for name in names])}."]
    classes = np.array([code_of[name_of[cell]] for cell in cells], dtype=np.intp)
    _refuse_two_spellings(table, title, names, classes)
    if lone := [repr(names[code]) for code in np.flatnonzero(np.bincount(classes) == 1)]:
        notes.append(f"Classes of one point, which is never a test point: {listing(lone)}.")
    return np.array(names)[classes], notes


def _refuse_two_spellings(table: Table, title: str, names: list[Name], classes: IntArray) -> None:
    seen: dict[str, int] = {}
    for code, name in enumerate(names):
        plain = "".join(filter(str.isprintable, folded(name))).rstrip(".")
        other = seen.setdefault(plain, code)
        if other != code and len(plain) > _CASED_CODE_LENGTH:
            usual, rare = sorted((other, code), key=lambda c: -np.count_nonzero(classes == c))
            raise InputError(
                f"Row {table.rows[int(np.argmax(classes == rare))]}, column {title}: the class "
                f"{names[rare]!r} looks like {names[usual]!r}. Spell them alike, or rename one."
            )


def _text(cell: object) -> str:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).strip()


def _class_names(cells: set[str]) -> dict[str, Name]:
    """Whole numbers, so that 1 and 1.0 are one class, if every cell is one; or else the text."""
    values = {cell: number(cell) for cell in cells}
    whole: dict[str, Name] = {
        cell: int(value)
        for cell, value in values.items()
        if value is not None and value.is_integer() and abs(value) < 2**53
    }
    return whole if len(whole) == len(cells) else {cell: cell for cell in cells}
