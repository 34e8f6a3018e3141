"""From a label's cells to classes, and labels that stand in a second file."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import IntArray
from manibench.errors import InputError
from manibench.files.cells import as_text, is_missing, number
from manibench.files.columns import LABEL_NAME, is_id_name
from manibench.files.options import Name, Options
from manibench.files.table import Table, find, folded, listing
from manibench.files.tabular import open_text, split_rows

# In a code this short, such as a letter or a genotype, case has a meaning.
_CASED_CODE_LENGTH = 2


def code_classes(labels: NDArray[Any], title: str) -> tuple[list[Name], IntArray]:
    """The classes' names, and each point's class, or -1 if its label is missing."""
    if labels.ndim > 1:
        if labels.ndim > 2 or not (np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all()):
            raise InputError(f"{title} must hold one class for each point, or be one-hot.")
        labels = labels.argmax(axis=1)
    cells = [unicodedata.normalize("NFC", cell).strip() for cell in as_text(labels)]
    values = {cell: number(cell) for cell in set(cells) if not is_missing(cell)}
    # Whole numbers, so that 1 and 1.0 are one class, if every cell is one; or else the text.
    whole = all(v is not None and v.is_integer() and abs(v) < 2**53 for v in values.values())
    name_of: dict[str, Name] = {c: int(v or 0) if whole else c for c, v in values.items()}
    code_of = {name: code for code, name in enumerate(sorted(set(name_of.values())))}
    return list(code_of), np.array([code_of.get(name_of.get(cell, ""), -1) for cell in cells])


def check_classes(table: Table, title: str, names: Sequence[Name], classes: IntArray) -> list[str]:
    """Refuse labels that are no classes, and say what they are. Rows of class -1 do not count."""
    sizes = np.bincount(classes[classes >= 0], minlength=len(names))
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
            raise InputError(
                f"{table.place(int(np.argmax(classes == code)), title)}: the class {names[code]!r} "
                f"looks like {names[usual[plain]]!r}. Spell them alike, or rename one."
            )
    notes = [f"Classes in {title} ({len(present)}): {listing(present)}."]
    if lone := [repr(names[code]) for code in np.flatnonzero(sizes == 1).tolist()]:
        notes.append(f"Classes of one point, which is never a test point: {listing(lone)}.")
    return notes


def read_label_table(
    path: Path, wanted: str, n: int, ids: NDArray[Any] | None, options: Options
) -> tuple[str, dict[str, NDArray[Any]], str]:
    """A text file of labels: the label's column, all columns by name, and how rows were matched."""
    with open_text(path, options) as file:
        lines = "".join(file).rstrip().splitlines(keepends=True)
    marks = "\t" if ".tsv" in path.suffixes else "\t;,"
    separator = next((m for m in marks if all(m in line for line in lines[:2])), "\t")
    rows = [[cell.strip() for cell in cells] for _, cells in split_rows(lines, separator)]
    width, known = max(map(len, rows), default=0), set(() if ids is None else ids)
    if len(rows) < 2:
        raise InputError("It has fewer than two rows.")
    header = [""] * (width - len(rows[0])) + rows[0]
    cells = np.array([row + [""] * (width - len(row)) for row in rows], object)
    has_header = any(
        LABEL_NAME.fullmatch(folded(name)) or is_id_name(name) or (wanted and name == wanted)
        for name in header
    ) or (len(rows) != n and known.isdisjoint(header) and header[-1] not in cells[1:, -1])
    names = [name if has_header and name else str(i + 1) for i, name in enumerate(header)]
    cells = cells[has_header:]

    distinct = [c for c in range(width) if width > 1 and len(set(cells[:, c])) == len(cells)]
    # A bare index of row numbers says nothing of the data's own IDs.
    named = [c for c in distinct if header[c] or not "".join(cells[:, c]).isdecimal()]
    key = max(named, key=lambda c: len(known.intersection(cells[:, c])), default=None)
    if ids is not None and key is not None and not known.isdisjoint(cells[:, key]):
        row_of = {name: row for row, name in enumerate(cells[:, key])}
        cells = np.vstack([cells, np.full(width, "", object)])[[row_of.get(i, -1) for i in ids]]
        how = "by ID"
    elif len(cells) == n:
        how = "in order"
    else:
        raise InputError(f"It has {len(cells)} labels, but there are {n} points.")

    choices = [name for c, name in enumerate(names) if c not in distinct] or names
    choices = [name for name in choices if LABEL_NAME.fullmatch(folded(name))] or choices
    if not wanted and len(choices) > 1:
        raise InputError(
            f"Say which of {listing(list(map(repr, choices)))} holds the classes, as in "
            f"dataset.label={path.name}:{choices[0]}."
        )
    return names[find(wanted or choices[0], names)], dict(zip(names, cells.T, strict=True)), how
