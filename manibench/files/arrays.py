"""Readers of arrays: npy, npz, mat and h5ad. None of them unpickles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from manibench.data import FloatArray
from manibench.errors import InputError
from manibench.files.cells import number
from manibench.files.options import Name, Options, as_list
from manibench.files.table import Table, Words, find, listing

_NUMERIC = "biuf"


def read_npy(path: Path, options: Options) -> Table:
    """One array, whose columns are known by number; or a record array."""
    with path.open("rb") as file:
        array = _unless_pickled(lambda: np.lib.format.read_array(file, allow_pickle=False), "It")
    if array.dtype.names:
        return from_columns([(name, array[name]) for name in array.dtype.names], options)
    return _label_from_column(_from_matrix(array, options), options.label)


def read_npz(path: Path, options: Options) -> Table:
    """Named arrays, or one matrix from `scipy.sparse.save_npz`."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        if {"format", "shape", "data"} <= set(archive):
            return _from_archive(["X"], lambda _: sparse.load_npz(path), options)
        return _from_archive(
            list(archive),
            lambda name: _unless_pickled(lambda: archive[name], f"The array {name!r}"),
            options,
        )


def read_mat(path: Path, options: Options) -> Table:
    """MATLAB variables, up to format 7."""
    from scipy.io import loadmat

    try:
        variables = loadmat(path, squeeze_me=True, spmatrix=False)
    except NotImplementedError as error:
        raise InputError("It is in MATLAB's format 7.3. Save it again with -v7.") from error
    names = [name for name in variables if not name.startswith("__")]
    return _from_archive(names, variables.__getitem__, options)


def read_h5ad(path: Path, options: Options) -> Table:
    """`X`, a layer or an entry of `obsm`, with the label and the truth from `obs` or `obsm`."""
    from anndata import read_h5ad

    cells = read_h5ad(path)
    matrices = {**cells.obsm, **cells.layers, **({} if cells.X is None else {"X": cells.X})}
    key = _key(options.key or "X", list(matrices), "matrix")
    table = _from_matrix(matrices[key], options)
    beside = {**cells.obsm, **dict(cells.obs.items())}
    return replace(
        _with_arrays(table, list(beside), beside.__getitem__, options, "entry of obs or obsm"),
        names=table.names if key in cells.obsm else [str(name) for name in cells.var_names],
        all_features=True,
        notes=[f"Read the matrix {key!r}."],
    )


def from_columns(columns: Sequence[tuple[str, NDArray[Any]]], options: Options) -> Table:
    """A table from named arrays of any type."""
    names = [name for name, _ in columns]
    values = np.empty((len(columns[0][1]), len(columns)), order="F")
    words: dict[int, Words] = {}
    for column, (_, cells) in enumerate(columns):
        if cells.dtype.kind in _NUMERIC:
            values[:, column] = cells
            continue
        for index, cell in enumerate(map(str, cells)):
            value = number(cell)
            values[index, column] = math.nan if value is None else value
            if value is None:
                words.setdefault(column, Words(index, cell)).count += 1
    table = Table(names, values, range(1, len(values) + 1), words)
    if options.label is None:
        return table
    label = find(options.label, names)
    return replace(table, labels=columns[label][1], label_column=label)


def _unless_pickled(read: Callable[[], Any], subject: str) -> Any:
    try:
        return read()
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            f"{subject} holds pickled objects, which could run code. Save it again after "
            "astype(float), or astype(str) for labels."
        ) from error


def _key(wanted: Name, names: list[str], kind: str) -> str:
    return names[find(str(wanted), names, kind)]


def _from_archive(names: list[str], get: Callable[[str], Any], options: Options) -> Table:
    if options.key is not None:
        key = _key(options.key, names, "array")
    elif "X" in names:
        key = "X"
    else:
        taken = {str(name) for name in [options.label, *as_list(options.truth)]}
        matrices = [n for n in names if n not in taken and sum(s > 1 for s in np.shape(get(n))) > 1]
        if len(matrices) != 1:
            choices = listing([repr(name) for name in matrices or names])
            raise InputError(f"Choose the array of points with dataset.key: {choices}.")
        key = matrices[0]
    table = replace(_from_matrix(get(key), options), notes=[f"Read the array {key!r}."])
    if isinstance(options.label, int):
        table, options = _label_from_column(table, options.label), replace(options, label=None)
    return _with_arrays(table, [name for name in names if name != key], get, options, "array")


def _from_matrix(matrix: Any, options: Options) -> Table:
    is_sparse = sparse.issparse(matrix)
    if not is_sparse:
        matrix = np.asarray(matrix)
    if matrix.dtype.kind not in _NUMERIC or matrix.ndim < 2 or 0 in matrix.shape:
        raise InputError(
            "The points must be an array of real numbers with a row for each, but have shape "
            f"{matrix.shape} and type {matrix.dtype}."
        )
    image_shape = None
    if is_sparse:
        values = sparse.csr_array(matrix.T if options.transpose else matrix, dtype=np.float64)
    else:
        matrix = np.moveaxis(matrix, -1, 0) if options.transpose else matrix
        image_shape = matrix.shape[1:] if matrix.ndim == 3 else None
        values = np.asarray(matrix.reshape(len(matrix), -1), dtype=np.float64)
    n, width = values.shape
    return Table(
        [""] * width,
        values,
        range(1, n + 1),
        image_shape=image_shape,
        all_features=is_sparse or matrix.ndim > 2,
    )


def _label_from_column(table: Table, label: Name | None) -> Table:
    if label is None:
        return table
    column = find(label, table.names)
    return replace(table, labels=table.dense([column])[:, 0], label_column=column)


def _with_arrays(
    table: Table, names: list[str], get: Callable[[str], Any], options: Options, kind: str
) -> Table:
    """Add the label and the truth, from arrays that stand beside the points."""

    def per_point(wanted: Name) -> NDArray[Any]:
        if not names:
            raise InputError(f"It holds nothing beside the points, so there is no {wanted!r}.")
        array = np.atleast_1d(np.squeeze(np.asarray(get(_key(wanted, names, kind)))))
        n, width = table.values.shape
        if array.ndim == 2 and len(array) != n:
            array = array.T
        if len(array) != n:
            hint = " If points are columns, set dataset.transpose=true." * (width in array.shape)
            raise InputError(f"{wanted!r} has shape {array.shape}, but there are {n} points.{hint}")
        return array

    labels = table.labels if options.label is None else per_point(options.label)
    if labels is not None and labels.ndim > 1:
        if labels.ndim > 2 or not (np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all()):
            raise InputError(
                f"{options.label!r} must hold one class for each point, or be one-hot."
            )
        labels = labels.argmax(axis=1)
    truth = [_finite(per_point(name), name) for name in as_list(options.truth)]
    return replace(table, labels=labels, truth=np.column_stack(truth) if truth else None)


def _finite(array: NDArray[Any], name: Name) -> FloatArray:
    if array.dtype.kind not in _NUMERIC:
        raise InputError(f"The truth must be numbers, but {name!r} is not.")
    if len(bad := np.argwhere(~np.isfinite(array))):
        raise InputError(f"Row {bad[0][0] + 1} of {name!r} is missing or infinite.")
    return array.astype(np.float64)
