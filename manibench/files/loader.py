"""`dataset=file`: read a table, and decide what its columns and rows are for."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import BoolArray, Data
from manibench.errors import InputError
from manibench.files.cells import NUMERIC, as_text, is_decorated_number
from manibench.files.columns import choose_features, find_ids
from manibench.files.formats import read_table, reading
from manibench.files.label_file import with_label_file
from manibench.files.labels import check_classes, code_classes
from manibench.files.options import Options, as_list
from manibench.files.table import Table, listing
from manibench.preparation.conversion import MAX_DENSE_GB

_READ_AT_ONCE_CELLS = 10**7
_SHOWN_FEATURES, _SHOWN_COLUMNS, _SHOWN_CHARACTERS = 50, 100, 100
_DROP_HINT = "To leave out incomplete rows, set dataset.missing=drop."
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


def load(path: str | Path, **params: Any) -> Data:
    """The points in a file or a folder.

    Args:
        params: The fields of `Options`, such as `label`.

    Returns:
        X has shape (n, D) and its stored type. It may be sparse, and a large one is still unread:
        `manibench.preparation.prepare` gives dense float64.

    Example:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "cells.csv")
        ...     _ = path.write_text("id,mass,type\\nc1,0.5,a\\nc2,1.5,b\\nc3,2.5,a\\n")
        ...     data = load(path, label="type")
        >>> data.X.shape, data.ids.tolist(), data.labels.tolist()
        ((3, 1), ['c1', 'c2', 'c3'], ['a', 'b', 'a'])
    """
    path, options = Path(path).absolute(), Options(**params)
    with reading(path):
        table = read_table(path, options)
        refuse_summary(table)
        data = assemble(*with_label_file(table, options, path))
    return replace(data, notes=[f"{path.name} has {len(table)} points.", *data.notes])


def assemble(table: Table, options: Options) -> Data:
    """Choose the label, the truth, the features and the rows that are kept."""
    # A matrix that can only be subsampled is not read through first: `prepare` checks its sample.
    if 8 * math.prod(table.values.shape) > MAX_DENSE_GB * 1e9 and not table.cells:
        table = replace(table, all_features=True)
    may_drop, dropped = options.missing == "drop", np.zeros(len(table), bool)
    taken: dict[int, str] = {}
    truth = []
    for source, columns in map(table.pick, as_list(options.truth)):
        if source is table:
            columns = [column for column in columns if column not in taken]
            taken |= dict.fromkeys(columns, "the truth")
        dropped |= _incomplete_rows(source, columns, may_drop, "")
        truth.append(source.numbers(columns))
    classes = None
    if (label := table.label if options.label is None else options.label) is not None:
        source, columns = table.pick(label)
        taken |= dict.fromkeys(columns if source is table else (), "the label")
        names, classes = code_classes(source, columns)
    features, notes = choose_features(table, options, taken, classes)

    is_small = len(table) * len(features) <= _READ_AT_ONCE_CELLS
    if may_drop or is_small or not table.all_features:
        hint = " To leave the column out, use dataset.drop."
        dropped |= _incomplete_rows(table, features, may_drop, hint)
    if classes is not None:
        if classes.min() < 0 and not may_drop:
            place = source.place(row := int(classes.argmin()), columns[0])
            place += "" if table.ids is None else f" ({table.ids[row]})"
            raise InputError(f"{place}: the label is missing. Fill it in. {_DROP_HINT}")
        dropped |= classes < 0
        notes += check_classes(source, columns[0], names, np.where(dropped, -1, classes))
    if dropped.all():
        raise InputError("No row is complete. Leave out the emptiest columns with dataset.drop.")
    if lines := [table.line(row) for row in np.flatnonzero(dropped).tolist()]:
        axis = table.axes[0].lower()
        notes.append(f"Left out, as incomplete ({len(lines)}): {axis} {listing(lines)}.")

    kept = np.flatnonzero(~dropped) if lines else slice(None)
    X: Any = table.values.take(kept, features)
    X = X[:] if is_small else X
    others = sorted(set(range(len(table.names))).difference(features))
    ids = find_ids(table, [column for column in others if column not in taken])
    shown = {name: cells[kept] for name, cells in _explorer_columns(table, others).items()}
    headings = [table.headings[column] for column in features]
    if is_small and len(features) <= _SHOWN_FEATURES:
        dense = X.toarray() if table.values.format else X
        shown = dict(zip(headings, dense.T, strict=True)) | shown
    return Data(
        X,
        None if classes is None else np.array(names)[classes[kept]],
        np.hstack(truth).astype(float)[kept] if truth else None,
        table.image_shape if features == list(range(len(table.names))) else None,
        options.truth_to_scale,
        [*table.notes, *notes],
        ids=None if ids is None else ids[kept],
        rows=np.flatnonzero(~dropped) if lines else None,
        n_rows=len(table) if lines else None,
        columns=shown,
        embeddings={name: array[kept] for name, array in table.embeddings.items()},
        feature_names=headings,
    )


def refuse_summary(table: Table) -> None:
    """Stop at a spreadsheet's closing row of totals."""
    for cells in table.cells.values() if table.lines and table.ids is None else ():
        last = str(cells[-1]).strip()
        # In a list of word vectors, which has no header, "total" is just a word.
        is_summary = _SUMMARY.fullmatch(last) and (any(table.names) or not last.islower())
        if is_summary and np.count_nonzero(cells == cells[-1]) == 1:
            place = table.place(len(table) - 1)
            raise InputError(f"{place} ({last!r}) sums up the others. Delete it from the file.")


def _incomplete_rows(table: Table, columns: list[int], may_drop: bool, hint: str) -> BoolArray:
    """The rows that lack a value in these columns. Any other fault there is an error."""
    values = table.values.take(columns=columns)
    faulty = values.rows_where(lambda piece: (piece != piece) + (abs(piece) == np.inf))
    if not faulty.any():
        return faulty
    words = {column: table.words(column) for column in columns if column in table.cells}
    wrong = np.any([values.rows_where(lambda piece: abs(piece) == np.inf), *words.values()], axis=0)
    if may_drop and not wrong.any():
        return faulty

    stops = wrong if may_drop else faulty
    row = int(stops.argmax())
    numbers = np.asarray(values.take([row]))[0]
    column = next((c for c in words if words[c][row]), None)
    cell = "" if column is None else table.text(column)[row].strip()
    if len(numbers) > 1 and np.isnan(numbers).all() and not is_decorated_number(cell):
        fault = f"{table.place(row)} holds no numbers. Delete it if it is not a point."
        hint = " If it is the header, give its number as dataset.header." * bool(table.lines)
    elif cell:
        fault = (
            f"{table.place(row, column)} holds {cell[:40]!r}, which is not a number. Correct it."
        )
        if is_decorated_number(cell):
            fault += " Write no units or thousands separators. dataset.decimal is point or comma."
        elif row == 0 and table.lines:
            fault += " If that row is the header, give its number as dataset.header."
    else:
        column = columns[(np.isinf if wrong[row] else np.isnan)(numbers).argmax()]
        fault = (
            f"{table.place(row, column)} is {'infinite' if wrong[row] else 'missing'}. Correct it."
        )
    count = f" In all, {stops.sum()} rows have faults." if stops.sum() > 1 else ""
    raise InputError(f"{fault}{count}{'' if wrong[row] else f' {_DROP_HINT}'}{hint}")


def _explorer_columns(table: Table, columns: list[int]) -> dict[str, NDArray[Any]]:
    """These columns and the arrays beside them: numbers, with NaN where missing, or else text."""
    named = {}
    columns = sorted(sorted(columns, key=lambda c: c not in table.cells)[:_SHOWN_COLUMNS])
    for column, values in zip(columns, table.numbers(columns).T, strict=True):
        if table.words(column).any():
            named[table.headings[column]] = table.cells[column]
        elif not np.isnan(values).all():
            named[table.headings[column]] = values
    return {
        name: cells
        if cells.dtype.kind in NUMERIC
        else np.array([cell.strip()[:_SHOWN_CHARACTERS] for cell in as_text(cells)])
        for name, cells in (named | table.vectors()).items()
    }
