"""`dataset=file`: read a table, and decide what its columns and rows are for."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from manibench.data import Data
from manibench.files.annotations import find_ids, find_label, find_truth, other_columns
from manibench.files.columns import choose_features
from manibench.files.faults import (
    dropped_note,
    incomplete_rows,
    refuse_summary,
    rows_without_label,
    rows_without_truth,
)
from manibench.files.formats import read_table, reading
from manibench.files.label_files import with_label_file
from manibench.files.labels import check_classes, code_classes
from manibench.files.matrix import Matrix
from manibench.files.options import Options
from manibench.files.table import FileTable
from manibench.preparation import MAX_DENSE_GB

MAX_FEATURE_COLUMNS = 50
"""If there are no more features than this, and they are read at once, `Data.columns` has them."""

_READ_AT_ONCE_CELLS = 10**7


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


def assemble(table: FileTable, options: Options) -> Data:
    """Choose the label, the truth, the features and the rows that are kept."""
    # A matrix that can only be subsampled is not read through first: `prepare` checks its sample.
    is_huge = 8 * math.prod(table.values.shape) > MAX_DENSE_GB * 1e9
    if is_huge and not (table.raw or table.values.format):
        table = replace(table, all_features=True, checked_later=True)
    labels, title, label_columns = find_label(table, options.label)
    names, classes = ([], None) if labels is None else code_classes(labels, title)
    truth, truth_columns = find_truth(table, options.truth)
    taken = dict.fromkeys(truth_columns, "the truth") | dict.fromkeys(label_columns, "the label")
    features, notes = choose_features(table, options, taken, classes)

    may_drop = options.missing == "drop"
    checked = features if may_drop or not table.checked_later else []
    dropped = incomplete_rows(table, checked + truth_columns, may_drop)
    if truth is not None:
        dropped |= rows_without_truth(table, truth, may_drop)
    if classes is not None:
        dropped |= rows_without_label(table, classes, title, may_drop)
        notes += check_classes(table, title, names, np.where(dropped, -1, classes))
    notes += dropped_note(table, dropped)

    rows = np.flatnonzero(~dropped) if dropped.any() else None
    kept = slice(None) if rows is None else rows
    X: Any = table.values.take(kept, features)
    X = X[:] if math.prod(X.shape) <= _READ_AT_ONCE_CELLS else X
    others = sorted(set(range(len(table.names))).difference(features))
    ids = find_ids(table, [column for column in others if column not in taken])
    columns = {name: cells[kept] for name, cells in other_columns(table, others).items()}
    feature_names = [table.heading(column) for column in features]
    if len(features) <= MAX_FEATURE_COLUMNS and not isinstance(X, Matrix):
        dense = X if isinstance(X, np.ndarray) else X.toarray()
        columns = dict(zip(feature_names, dense.T, strict=True)) | columns
    return Data(
        X,
        None if classes is None else np.array(names)[classes[kept]],
        None if truth is None else truth[kept],
        table.image_shape if features == list(range(len(table.names))) else None,
        options.truth_to_scale,
        [*table.notes, *notes],
        ids=None if ids is None else ids[kept],
        rows=rows,
        n_rows=None if rows is None else len(table),
        columns=columns,
        embeddings={name: array[kept] for name, array in table.embeddings.items()},
        feature_names=feature_names,
    )
