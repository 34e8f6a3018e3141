"""From a label's cells to classes."""

import unicodedata

import numpy as np

from manibench.data import IntArray
from manibench.errors import InputError
from manibench.files.cells import as_text, is_missing, number
from manibench.files.options import Name
from manibench.files.table import Table, folded, listing

# In a code this short, such as a letter or a genotype, case has a meaning.
_CASED_CODE_LENGTH = 2


def code_classes(table: Table, columns: list[int]) -> tuple[list[Name], IntArray]:
    """The classes' names, and each point's class, or -1 if its label is missing."""
    labels = table.text(columns[0])
    if len(columns) > 1:
        flags = table.numbers(columns)
        if not (np.isin(flags, (0, 1)).all() and (flags.sum(axis=1) == 1).all()):
            title = table.title(columns[0])
            raise InputError(f"{title} must hold one class for each point, or be one-hot.")
        labels = as_text(flags.argmax(axis=1))
    cells = [unicodedata.normalize("NFC", cell).strip() for cell in labels]
    values = {cell: number(cell) for cell in set(cells) if not is_missing(cell)}
    # Whole numbers, so that 1 and 1.0 are one class, if every cell is one; or else the text.
    whole = all(v is not None and v.is_integer() and abs(v) < 2**53 for v in values.values())
    name_of: dict[str, Name] = {c: int(v or 0) if whole else c for c, v in values.items()}
    code_of = {name: code for code, name in enumerate(sorted(set(name_of.values())))}
    return list(code_of), np.array([code_of.get(name_of.get(cell, ""), -1) for cell in cells])


def check_classes(table: Table, column: int, names: list[Name], classes: IntArray) -> list[str]:
    """Refuse labels that are no classes, and say what they are. Rows of class -1 do not count."""
    title, sizes = table.title(column), np.bincount(classes[classes >= 0], minlength=len(names))
    present = [repr(names[code]) for code in np.flatnonzero(sizes).tolist()]
    if len(present) > max(2, sizes.sum() / 2):
        raise InputError(
            f"The label {title} has {len(present)} different values in {sizes.sum()} rows, so it "
            "does not hold classes. Give a continuous quantity as dataset.truth."
        )
    usual: dict[str, int] = {}
    for code in np.argsort(-sizes, kind="stable")[: len(present)]:
        plain = "".join(filter(str.isprintable, folded(names[code]))).rstrip(".")
        if usual.setdefault(plain, code) != code and len(plain) > _CASED_CODE_LENGTH:
            place = table.place(int(np.argmax(classes == code)), column)
            raise InputError(
                f"{place}: the class {names[code]!r} looks like {names[usual[plain]]!r}. Spell "
                "them alike, or rename one."
            )
    notes = [f"Classes in {title} ({len(present)}): {listing(present)}."]
    if lone := [repr(names[code]) for code in np.flatnonzero(sizes == 1).tolist()]:
        notes.append(f"Classes of one point, which is never a test point: {listing(lone)}.")
    return notes
