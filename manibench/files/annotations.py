"""What a table says of each point beside its features: label, truth, ID and other columns."""

import math
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import FloatArray
from manibench.errors import InputError
from manibench.files.cells import NUMERIC, as_text, numbers
from manibench.files.columns import id_columns
from manibench.files.options import Name, Names, as_list
from manibench.files.table import FileTable, find, find_all, folded

MAX_COLUMNS = 100
"""How many columns that are no features go into `Data.columns`."""

_SHOWN_CHARACTERS = 100
_LONGEST_ID = 1000


def find_label(table: FileTable, wanted: Name | None) -> tuple[NDArray[Any] | None, str, list[int]]:
    """The label's cells, its title, and its column if it is one."""
    if wanted is None:
        return table.labels, "the folder", []
    if name := _beside(table, wanted):
        return _per_point(table, name), repr(name), []
    column = find(wanted, table.names)
    return table.cells(column), table.title(column), [column]


def find_truth(table: FileTable, names: Names) -> tuple[FloatArray | None, list[int]]:
    """The truth, of shape (n, t) with NaN for what is no number, and the columns in it."""
    parts: list[NDArray[Any]] = []
    columns: list[int] = []
    for wanted in as_list(names):
        if name := _beside(table, wanted):
            cells = _per_point(table, name).ravel()
            values = cells if cells.dtype.kind in NUMERIC else numbers(as_text(cells))
            if np.isnan(values).all():
                raise InputError(f"The truth must be numbers, but {name!r} is not.")
            parts.append(values.reshape(len(table), -1))
        else:
            found = [column for column in find_all(wanted, table.names) if column not in columns]
            parts.append(np.asarray(table.values.take(columns=found)))
            columns += found
    return np.hstack(parts).astype(float) if parts else None, columns


def find_ids(table: FileTable, columns: list[int]) -> NDArray[np.str_] | None:
    """The format's own IDs, or else the likeliest array or column whose cells all differ."""
    if table.ids is not None:
        return table.ids
    arrays = [array for name, array in _vectors(table).items() if folded(name) in ("id", "ids")]
    for cells in chain(arrays, map(table.cells, id_columns(table, columns))):
        ids = [cell.strip() for cell in as_text(cells)]
        if len(set(ids)) == len(ids) and max(map(len, ids)) <= _LONGEST_ID:
            return np.array(ids)
    return None


def other_columns(table: FileTable, columns: list[int]) -> dict[str, NDArray[Any]]:
    """These columns and the arrays beside them: numbers, with NaN where missing, or else text."""
    named = _vectors(table)
    shown = sorted(sorted(columns, key=lambda column: column not in table.raw)[:MAX_COLUMNS])
    for column, values in zip(shown, np.asarray(table.values.take(columns=shown)).T, strict=True):
        if table.words(column).any():
            named[table.heading(column)] = table.raw[column]
        elif not np.isnan(values).all():
            named[table.heading(column)] = values
    for name, cells in named.items():
        if cells.dtype.kind not in NUMERIC:
            named[name] = np.array([cell.strip()[:_SHOWN_CHARACTERS] for cell in as_text(cells)])
    return named


def _beside(table: FileTable, wanted: Name) -> str:
    """The name of the array beside the matrix that is meant, or nothing if a column is meant."""
    names = list(table.beside)
    is_column = isinstance(wanted, int) or wanted in table.names
    if not names or (is_column and str(wanted) not in names):
        return ""
    return names[find(str(wanted), names, "annotation" if any(table.names) else "array")]


def _per_point(table: FileTable, name: str) -> NDArray[Any]:
    stored = table.beside[name]
    dense = stored.toarray() if hasattr(stored, "toarray") else np.asarray(stored)
    array = np.atleast_1d(dense.squeeze())
    n, width = table.values.shape
    if array.ndim == 2 and len(array) != n:
        array = array.T
    if len(array) != n:
        hint = " If points are columns, set dataset.transpose=true." * (width in array.shape)
        raise InputError(f"{name!r} has shape {array.shape}, but there are {n} points.{hint}")
    return array


def _vectors(table: FileTable) -> dict[str, NDArray[Any]]:
    """The arrays beside the matrix that hold one value for each point, and no pickles."""
    return {
        name: _per_point(table, name)
        for name, array in table.beside.items()
        if math.prod(array.shape) == len(table) == max(array.shape, default=0)
        and (isinstance(array, np.ndarray) or not array.dtype.hasobject)
    }
