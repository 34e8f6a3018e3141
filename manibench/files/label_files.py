"""Labels that stand in a second file, which `dataset.label` names as `FILE` or `FILE:COLUMN`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.errors import InputError
from manibench.files.annotations import find_ids
from manibench.files.arrays import open_npy
from manibench.files.columns import LABEL_NAME, is_id_name
from manibench.files.formats import TEXT_SUFFIXES, reading
from manibench.files.options import Options
from manibench.files.table import FileTable, find, folded, listing
from manibench.files.tabular import open_text, split_rows

_FILE = re.compile(rf"(.+\.(npy|{'|'.join(TEXT_SUFFIXES)}))(?::(.+))?", re.IGNORECASE)


def with_label_file(table: FileTable, options: Options, source: Path) -> tuple[FileTable, Options]:
    """If the label names a file, the table with that file's columns beside it, and the label."""
    match = _FILE.fullmatch(str(options.label))
    if not match or folded(match[0]) in map(folded, [*table.names, *table.beside]):
        return table, options
    given, wanted = Path(match[1]).expanduser(), match[3] or ""
    companions = [source / given, source.parent / given]
    # A bare name means the data's own companion, even if the working folder has a namesake.
    places = [*companions, given] if given.name == match[1] else [given, *companions]
    path = next(filter(Path.is_file, places), given)
    with reading(path):
        if match[2].lower() == "npy":
            label, arrays, how = path.name, {path.name: np.asarray(open_npy(path))}, "in order"
        else:
            ids = find_ids(table, list(table.raw))
            header, cells = _split_header(_cells(path, options), wanted, len(table), ids)
            distinct = [c for c in range(len(header)) if len(set(cells[:, c])) == len(cells)]
            cells, how = _align(header, cells, distinct, len(table), ids)
            names = [name or f"{path.name}:{c + 1}" for c, name in enumerate(header)]
            column = _label_column(header, distinct, wanted, path.name)
            label, arrays = names[column], dict(zip(names, cells.T, strict=True))
    notes = [*table.notes, f"Took the labels from {path.name}, {how}."]
    table = replace(table, beside={**table.beside, **arrays}, notes=notes)
    return table, replace(options, label=label)


def _cells(path: Path, options: Options) -> NDArray[Any]:
    """Spaces part no cells, as in `T cell`, and a blank line is a missing label."""
    with open_text(path, options) as file:
        lines = "".join(file).rstrip().splitlines(keepends=True)
    if len(lines) < 2:
        raise InputError("It has fewer than two rows.")
    marks = "\t" if ".tsv" in path.suffixes else "\t;,"
    # R's write.table puts a space after each quoted row name.
    default = " " if re.match(r'"[^"]*" ', lines[1]) else "\t"
    separator = next((mark for mark in marks if mark in lines[0] and mark in lines[1]), default)
    first, *rest = ([cell.strip() for cell in cells] for _, cells in split_rows(lines, separator))
    width = max(map(len, [first, *rest]))
    # R writes no cell above the row names.
    rows = [[""] * (width - len(first)) + first, *(r + [""] * (width - len(r)) for r in rest)]
    return np.array(rows, object)


def _split_header(
    cells: NDArray[Any], wanted: str, n: int, ids: NDArray[Any] | None
) -> tuple[list[str], NDArray[Any]]:
    """The first row is a header if it has a column's name, or is a spare row of no known class."""
    first = list(cells[0])
    is_named = any(
        LABEL_NAME.fullmatch(folded(name)) or is_id_name(name) or folded(name) == folded(wanted)
        for name in first
        if name and not wanted.isdecimal()
    )
    is_new = first[-1] not in cells[1:, -1]
    is_spare = len(cells) != n and set(first).isdisjoint(() if ids is None else ids)
    return (first, cells[1:]) if is_new and (is_named or is_spare) else ([""] * len(first), cells)


def _align(
    header: list[str], cells: NDArray[Any], distinct: list[int], n: int, ids: NDArray[Any] | None
) -> tuple[NDArray[Any], str]:
    """A row for each point, by ID where the two files share IDs, and how they were matched."""
    for column in distinct if ids is not None and len(header) > 1 else ():
        row_of = {name: row for row, name in enumerate(cells[:, column])}
        rows = np.array([row_of.get(name, -1) for name in np.asarray(ids)])
        # Row numbers may count from 0 in one file and from 1 in the other, so all must match.
        is_index = not header[column] and "".join(row_of).isdecimal()
        if (rows >= 0).all() or ((rows >= 0).any() and not is_index):
            return np.vstack([cells, np.full(len(header), "", object)])[rows], "by ID"
    if len(cells) != n:
        raise InputError(f"It has {len(cells)} labels, but there are {n} points.")
    return cells, "in order"


def _label_column(header: list[str], distinct: list[int], wanted: str, file: str) -> int:
    if wanted:
        return find(int(wanted) if wanted.isdecimal() else wanted, header)
    choices = [c for c in range(len(header)) if c not in distinct] or [len(header) - 1]
    choices = [c for c in choices if LABEL_NAME.fullmatch(folded(header[c]))] or choices
    if len(choices) > 1:
        names = [header[c] or c + 1 for c in choices]
        raise InputError(
            f"Say which of {listing(list(map(repr, names)))} holds the classes, as in "
            f"dataset.label={file}:{names[0]}."
        )
    return choices[0]
