"""Labels that stand in a second file."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manibench.errors import InputError
from manibench.files import text
from manibench.files.arrays import Npy
from manibench.files.columns import find_ids
from manibench.files.formats import reading
from manibench.files.options import LABEL_FILE, Options
from manibench.files.table import Table, find, folded, listing


def with_label_file(table: Table, options: Options, source: Path) -> tuple[Table, Options]:
    """If the label is `FILE` or `FILE:COLUMN`, set that file's columns beside the table's."""
    match = LABEL_FILE.fullmatch(str(options.label))
    if not match or folded(match[0]) in map(folded, [*table.names, *table.beside]):
        return table, options
    given = Path(match[1]).expanduser()
    # A bare name means the data's own companion, even if the working folder has a namesake.
    companions = [source / given, source.parent / given] if given.name == match[1] else []
    path = next(filter(Path.is_file, companions), given)
    with reading(path):
        if match[2].lower() == "npy":
            label, arrays, how = path.name, {path.name: np.array(Npy(path.open("rb")))}, "in order"
        else:
            label, arrays, how = _read_labels(path, match[3] or "", table, options.encoding)
    notes = [*table.notes, f"Took the labels from {path.name}, {how}."]
    table = replace(table, beside={**table.beside, **arrays}, notes=notes)
    return table, replace(options, label=label)


def _read_labels(
    path: Path, wanted: str, table: Table, encoding: str | None
) -> tuple[str, dict[str, NDArray[Any]], str]:
    """The label's name, every column in the table's order, and how the rows were matched."""
    cells, ids = _cells(path, encoding), find_ids(table, table.cells)
    # A header's names are neither classes nor IDs.
    header = list(cells[0])
    has_header = header[-1] not in cells[1:, -1] and (ids is None or set(header).isdisjoint(ids))
    header, cells = (header, cells[1:]) if has_header else ([""] * len(header), cells)

    keys = [c for c in range(len(header)) if len(set(cells[:, c])) == len(cells)]
    how = "in order"
    for column in keys if ids is not None and len(header) > 1 else ():
        rows = pd.Index(cells[:, column]).get_indexer(pd.Index(np.asarray(ids)))
        # Row numbers may count from 0 in one file and from 1 in the other, so all must match.
        is_index = not header[column] and "".join(cells[:, column]).isdecimal()
        if (rows >= 0).all() or ((rows >= 0).any() and not is_index):
            cells, how = np.where(rows[:, None] < 0, "", cells[rows]), "by ID"
            break
    if len(cells) != len(table):
        hint = f" If its first row, {listing(header)}, is no header, add one." * has_header
        raise InputError(f"It has {len(cells)} labels, but there are {len(table)} points.{hint}")

    choices = [c for c in range(len(header)) if c not in keys] or [len(header) - 1]
    if wanted:
        choices = [find(int(wanted) if wanted.isdecimal() else wanted, header)]
    if len(titles := [header[c] or c + 1 for c in choices]) > 1:
        raise InputError(
            f"Say which of {listing(list(map(repr, titles)))} holds the classes, as in "
            f"dataset.label={path.name}:{titles[0]}."
        )
    names = [name or f"{path.name}:{c + 1}" for c, name in enumerate(header)]
    return names[choices[0]], dict(zip(names, cells.T, strict=True)), how


def _cells(path: Path, encoding: str | None) -> NDArray[Any]:
    """Spaces part no cells, as in `T cell`, and a blank line is a missing label."""
    with text.open_text(path, encoding) as file:
        lines = "".join(file).rstrip().splitlines(keepends=True)
    if len(lines) < 2:
        raise InputError("It has fewer than two rows.")
    marks = "\t" if ".tsv" in path.suffixes else "\t;,"
    # R's write.table puts a space after each quoted row name, and no cell above them.
    default = " " if re.match(r'"[^"]*" ', lines[1]) else "\t"
    separator = next((mark for mark in marks if mark in lines[0] and mark in lines[1]), default)
    rows = [[cell.strip() for cell in cells] for _, cells in text.split_rows(lines, separator)]
    rows[0] = [""] * (max(map(len, rows)) - len(rows[0])) + rows[0]
    return pd.DataFrame(rows).to_numpy(object, na_value="")
