"""`dataset=file`: read a table, and decide what its columns and rows are for."""

import math
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import Data
from manibench.errors import InputError
from manibench.files.arrays import open_npy
from manibench.files.cells import NUMERIC, as_text, numbers
from manibench.files.columns import choose_features, id_columns, is_id_name
from manibench.files.faults import DROP_HINT, incomplete_rows, refuse_summary
from manibench.files.formats import TEXT_SUFFIXES, read_table, reading
from manibench.files.labels import check_classes, code_classes, read_label_table
from manibench.files.options import Name, Options, as_list
from manibench.files.table import Table, find, find_all, folded, listing
from manibench.preparation import MAX_DENSE_GB

MAX_COLUMNS = 100
"""How many columns that are no features go into `Data.columns`."""
MAX_FEATURE_COLUMNS = 50
"""The features go there too if there are no more than this."""

_READ_AT_ONCE_CELLS = 10**7
_SHOWN_CHARACTERS = 100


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
    path, options = Path(path), Options(**params)
    with reading(path):
        table = read_table(path, options)
        refuse_summary(table)
        data = assemble(*_with_label_file(table, options, path))
    return replace(data, notes=[f"{path.name} has {len(table)} points.", *data.notes])


def assemble(table: Table, options: Options) -> Data:
    """Choose the label, the truth, the features and the rows that are kept."""
    n, may_drop = len(table), options.missing == "drop"
    # A matrix that can only be subsampled is not read through first: `prepare` checks its sample.
    is_huge = not table.values.format and 8 * math.prod(table.values.shape) > MAX_DENSE_GB * 1e9
    table = replace(table, all_features=table.all_features or is_huge)
    labels, title, taken = table.labels, "the folders", {}
    if options.label is not None and (name := _beside(table, options.label)):
        labels, title = _per_point(table, name), repr(name)
    elif options.label is not None:
        column = find(options.label, table.names)
        labels, title, taken = table.cells(column), table.title(column), {column: "the label"}
    names, classes = ([], None) if labels is None else code_classes(labels, title)
    truth, truth_columns = _truth(table, options)
    taken = dict.fromkeys(truth_columns, "the truth") | taken
    features, notes = choose_features(table, options, taken, classes)

    checked = features * (may_drop or not (is_huge or table.is_finite)) + truth_columns
    dropped = incomplete_rows(table, checked, may_drop)
    for name, values in truth.items():
        wrong = np.isinf(values) if may_drop else ~np.isfinite(values)
        if wrong.any():
            place = table.place(int(wrong.any(axis=1).argmax()))
            raise InputError(f"{place} of {name} is missing or infinite. {DROP_HINT}")
        dropped |= np.isnan(values).any(axis=1)
    if classes is not None:
        if not may_drop and classes.min() < 0:
            index = int(classes.argmin())
            place = table.place(index, title) if table.ids is None else repr(str(table.ids[index]))
            raise InputError(f"{place}: the label is missing. Fill it in. {DROP_HINT}")
        dropped |= classes < 0
        notes += check_classes(table, title, names, np.where(dropped, -1, classes))
    if dropped.all():
        raise InputError(
            "Every row is incomplete. Leave out the emptiest columns with dataset.drop."
        )
    if dropped.any():
        lines = listing([table.line(index) for index in np.flatnonzero(dropped).tolist()])
        notes.append(f"Left out, as incomplete ({dropped.sum()}): {table.axes[0].lower()} {lines}.")

    rows = np.flatnonzero(~dropped)
    others = sorted(set(range(len(table.names))).difference(features))
    ids = unique_ids(table, [column for column in others if column not in taken])
    X = table.values.take(rows, features)
    return Data(
        X[:] if math.prod(X.shape) <= _READ_AT_ONCE_CELLS else X,  # type: ignore[arg-type]
        None if classes is None else np.array(names)[classes[rows]],
        np.hstack(list(truth.values()))[rows] if truth else None,
        table.image_shape if features == list(range(len(table.names))) else None,
        options.truth_to_scale,
        [*table.notes, *notes],
        ids=None if ids is None else ids[rows],
        rows=rows if dropped.any() else None,
        n_rows=n if dropped.any() else None,
        columns={name: cells[rows] for name, cells in _columns(table, features, others).items()},
        embeddings={name: array[rows] for name, array in table.embeddings.items()},
        feature_names=[table.names[c] or f"column {c + 1}" for c in features],
    )


def unique_ids(table: Table, columns: list[int]) -> NDArray[np.str_] | None:
    """The format's own IDs, or those of the likeliest array or column whose cells all differ."""
    if table.ids is not None:
        return table.ids
    arrays = [a for k, a in _vectors(table).items() if folded(k) in ("id", "ids")]
    for cells in chain(arrays, map(table.cells, id_columns(table, columns))):
        ids = [cell.strip() for cell in as_text(cells)]
        if len(set(ids)) == len(ids) and max(map(len, ids)) <= 10 * _SHOWN_CHARACTERS:
            return np.array(ids)
    return None


def _with_label_file(table: Table, options: Options, source: Path) -> tuple[Table, Options]:
    """If the label names a second file, as `FILE` or `FILE:COLUMN`, set that beside the table."""
    label = str(options.label)
    match = re.fullmatch(rf"(.+\.(npy|{'|'.join(TEXT_SUFFIXES)}))(?::(.+))?", label, re.IGNORECASE)
    if not match or folded(label) in map(folded, [*table.names, *table.beside]):
        return table, options
    given = Path(match[1]).expanduser()
    # A bare name means the data's own companion, even if the working folder has a namesake.
    places = [source / given, source.parent / given, given][:: 1 if given.name == match[1] else -1]
    path = next(filter(Path.is_file, places), given)
    with reading(path):
        if match[2].lower() == "npy":
            name, arrays, how = path.name, {path.name: np.asarray(open_npy(path))}, "in order"
        else:
            ids = unique_ids(
                table,
                [
                    c
                    for c in table.raw
                    if c or not table.names[c] or table.words(c).any() or is_id_name(table.names[c])
                ],
            )
            name, arrays, how = read_label_table(path, match[3] or "", len(table), ids, options)
            if name.isdecimal():
                name, arrays[path.name] = path.name, arrays.pop(name)
    notes = [*table.notes, f"Took the labels from {path.name}, {how}."]
    return replace(table, beside={**table.beside, **arrays}, notes=notes), replace(
        options, label=name
    )


def _beside(table: Table, wanted: Name) -> str:
    """The name of the array beside the matrix that is meant, or nothing if a column is meant."""
    names = list(table.beside)
    if not names or (
        str(wanted) not in names and (isinstance(wanted, int) or wanted in table.names)
    ):
        return ""
    return names[find(str(wanted), names, "annotation" if any(table.names) else "array")]


def _per_point(table: Table, name: str) -> NDArray[Any]:
    array = table.beside[name]
    array = np.atleast_1d(
        np.squeeze(array.toarray() if hasattr(array, "toarray") else np.asarray(array))
    )
    n, width = table.values.shape
    if array.ndim == 2 and len(array) != n:
        array = array.T
    if len(array) != n:
        hint = " If points are columns, set dataset.transpose=true." * (width in array.shape)
        raise InputError(f"{name!r} has shape {array.shape}, but there are {n} points.{hint}")
    return array


def _truth(table: Table, options: Options) -> tuple[dict[str, NDArray[Any]], list[int]]:
    """The parts of the truth by title, each of shape (n, t), and the columns among them."""
    parts, columns = {}, []
    for wanted in as_list(options.truth):
        if name := _beside(table, wanted):
            array = _per_point(table, name).reshape(len(table), -1)
            values = array if array.dtype.kind in NUMERIC else numbers(as_text(array.ravel()))
            if np.isnan(values).all():
                raise InputError(f"The truth must be numbers, but {name!r} is not.")
            parts[repr(name)] = values.reshape(array.shape).astype(float)
            continue
        for column in find_all(wanted, table.names):
            parts[f"column {column + 1}"] = np.asarray(table.values.take(columns=[column]), float)
            columns.append(column)
    return parts, columns


def _vectors(table: Table) -> dict[str, NDArray[Any]]:
    """The arrays beside the matrix that hold one plain value for each point."""
    return {
        name: np.asarray(array).ravel()
        for name, array in table.beside.items()
        if math.prod(array.shape) == len(table) == max(array.shape, default=0)
        and not hasattr(array, "toarray")
        and (isinstance(array, np.ndarray) or not array.dtype.hasobject)
    }


def _columns(table: Table, features: list[int], others: list[int]) -> dict[str, NDArray[Any]]:
    """What the explorer can colour by: numbers, with NaN where missing, or else text."""
    shown = sorted(others, key=lambda column: column not in table.raw)[:MAX_COLUMNS]
    if len(features) <= MAX_FEATURE_COLUMNS and len(features) * len(table) <= _READ_AT_ONCE_CELLS:
        shown += features
    shown.sort()
    values = np.asarray(table.values.take(columns=shown))
    named = _vectors(table)
    for column, numeric in zip(shown, values.T, strict=True):
        name = table.names[column]
        if not name or name in named:
            name = f"{name} (column {column + 1})" if name else f"column {column + 1}"
        if table.words(column).any():
            named[name] = table.raw[column]
        elif not np.isnan(numeric).all():
            named[name] = numeric
    return {
        name: cells
        if cells.dtype.kind in NUMERIC
        else np.array([cell.strip()[:_SHOWN_CHARACTERS] for cell in as_text(cells)])
        for name, cells in named.items()
    }
