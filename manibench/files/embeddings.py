"""Embeddings in and out: those made elsewhere, and the tables that are exported."""

import csv
import io
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manibench.atomic import write_atomically
from manibench.data import Data
from manibench.errors import InputError
from manibench.files.columns import id_columns, is_text
from manibench.files.formats import read_table, reading
from manibench.files.loader import assemble, refuse_summary
from manibench.files.objects import from_frame, from_object
from manibench.files.options import Options, require_extra, without_option_hints
from manibench.files.table import Table, folded
from manibench.preparation import prepare

# A spreadsheet would run such text as a formula, unless an apostrophe precedes it.
_FORMULA = re.compile(r"(?![-+][\d.]+$)'*\s*[-=+@\t\r]")


def read_embedding(path: str | Path) -> Data:
    r"""An embedding made elsewhere, in any format that `dataset=file` reads.

    Returns:
        X of shape (n, d): the columns `x1` to `xd` if there are such, and otherwise the features
        by the usual rules. `ids` if the file has any, which may repeat; the row numbers that R and
        pandas write by default are none. `rows` if it has an exported table's `row` column.

    Example:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "umap.csv")
        ...     _ = path.write_text('"","V1","V2"\n"ant",0.5,1.5\n"bee",2.5,0.5\n"cow",1.5,1.5\n')
        ...     embedding = read_embedding(path)
        >>> embedding.X.shape, embedding.ids.tolist()
        ((3, 2), ['ant', 'bee', 'cow'])
    """
    path = Path(path)
    with reading(path), without_option_hints():
        table = read_table(path, Options())
        if axes := _coordinates(table.beside):
            names = [name for name in ("row", "id", *axes) if name in table.beside]
            table = Table.of_columns((name, np.ravel(table.beside[name])) for name in names)
        return _embedding(table)


def as_embedding(source: Any) -> Data:
    """`read_embedding` for what a notebook holds. A DataFrame's coordinates are found as a file's.

    Example:
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"x2": [0.5, 1.5], "x1": [2.5, 3.5], "score": [0.1, 0.2]})
        >>> as_embedding(frame).X.tolist()
        [[2.5, 0.5], [3.5, 1.5]]
    """
    if not isinstance(source, pd.DataFrame):
        return from_object(source)
    with without_option_hints():
        return _embedding(from_frame(source))


def _embedding(table: Table) -> Data:
    axes, rows = _coordinates(table.names), None
    if axes and "row" in table.names:
        rows = table.numbers([table.names.index("row")])[:, 0]
        if not ((rows >= 0) & (rows < 2**53) & (rows == rows.round())).all():
            raise InputError("The column 'row' must hold whole numbers from 0.")
    else:
        refuse_summary(table)
    data = assemble(table, Options(features=axes or None))
    Y = prepare(Data(data.X), seed=0).X
    if table.lines and not axes:
        _refuse_codes(Y, data.feature_names)
    ids = _ids(table, data.ids, rows is not None)
    return Data(Y, ids=ids, rows=None if rows is None else rows.astype(np.intp))


def _refuse_codes(Y: NDArray[Any], names: Iterable[str]) -> None:
    """A column of clusters, taken for a coordinate, would win on every metric of labels."""
    whole = (Y.round() == Y).all(axis=0)
    for name, column, is_whole in zip(names, Y.T, whole, strict=True):
        if is_whole and not whole.all() and 1 < len(np.unique(column)) <= len(Y) / 2:
            raise InputError(
                f"The column {name!r} holds a few whole numbers, as clusters or batches do. Remove "
                "it, or name the coordinates x1, x2 and so on."
            )


def _ids(table: Table, unique: NDArray[Any] | None, is_exported: bool) -> NDArray[Any] | None:
    """IDs that repeat are returned too, so that the rows are not matched by order unawares."""
    if is_exported:
        cells = table.text(table.names.index("id")) if "id" in table.names else None
        is_csv = bool(table.lines)
        return None if cells is None else np.array([_unescaped(c) if is_csv else c for c in cells])
    # A DataFrame's index has been judged already.
    if table.ids is not None and table.cells:
        return table.ids
    names = list(map(folded, table.names))
    if "id" in names:
        return np.array([_unescaped(c.strip()) for c in table.text(names.index("id"))])
    if unique is None:
        for column in id_columns(table, table.cells):
            cells = np.char.strip(table.text(column).astype(str))
            # A few words that repeat throughout are classes, unless they stand as row names.
            is_row_names = any(names) and not names[column]
            if is_text(table, column) and (is_row_names or 2 * len(set(cells)) > len(cells)):
                return cells
        return None
    counts = any(list(unique) == list(map(str, range(s, s + len(table)))) for s in (0, 1))
    is_index = (
        not names[0] or names[0].startswith(("unnamed", "index", "...")) or table.ids is not None
    )
    return None if counts and is_index else unique


def write_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write an exported table as CSV, Parquet or npz, by the path's suffix, whole or not at all.

    An npz file holds an array for each column, and `embedding` of shape (n, d). In CSV, text that
    a spreadsheet would run as a formula gets a leading apostrophe, which `read_embedding` removes.

    Example:
        >>> import pandas as pd, tempfile
        >>> frame = pd.DataFrame({"row": [0, 2], "id": ["007", "=1+1"], "x1": [0.1, 0.2]})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     write_table(frame, f"{folder}/best.csv")
        ...     read_embedding(f"{folder}/best.csv").ids.tolist()
        ['007', '=1+1']
    """
    path, content = Path(path), io.BytesIO()
    suffix = path.suffix.lower()
    if suffix == ".csv":
        safe = frame.astype(object).map(_escaped).rename(columns=_escaped)
        safe.to_csv(content, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    elif suffix == ".parquet":
        require_extra("pyarrow", "parquet")
        frame.to_parquet(content, index=False)
    elif suffix == ".npz":
        arrays = {str(name): column.to_numpy() for name, column in frame.items()}
        arrays["embedding"] = frame[_coordinates(frame.columns)].to_numpy(float)
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array.astype(str) if array.dtype == object else array)
    else:
        raise InputError(f"Cannot write {path.name}. End its name in .csv, .parquet or .npz.")
    try:
        write_atomically(path, content.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_h5ad(source: str | Path, target: str | Path, key: str, frame: pd.DataFrame) -> str:
    """Write a copy of `source` that also holds an exported table. The source is never changed.

    The coordinates become `obsm[key]`, and each per-point score becomes a column of `obs`: with
    the key `X_lle`, trustworthiness is `lle_trustworthiness`. Cells that are not in the table get
    NaN.

    Returns:
        The key that was used. One that the file already has gets `_manibench` after it.

    Example:
        >>> import anndata, numpy as np, pandas as pd, tempfile
        >>> frame = pd.DataFrame({"row": [2, 0], "x1": [0.5, 1.5]})
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     anndata.AnnData(np.eye(3)).write_h5ad(f"{folder}/in.h5ad")
        ...     key = write_h5ad(f"{folder}/in.h5ad", f"{folder}/out.h5ad", "X_lle", frame)
        ...     anndata.read_h5ad(f"{folder}/out.h5ad").obsm[key].tolist()
        [[1.5], [nan], [0.5]]
    """
    require_extra("anndata", "h5ad")
    source, target = Path(source), Path(target)
    try:
        if target.exists() and target.samefile(source):
            raise InputError(f"{target} is the data itself. Give the copy another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            draft = Path(folder, "draft.h5ad")
            key = _copy_with_embedding(source, draft, key.replace("/", "_"), frame)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot copy {source} to {target}: {error}.") from error
    return key


def _copy_with_embedding(source: Path, draft: Path, key: str, frame: pd.DataFrame) -> str:
    import anndata
    import h5py

    with h5py.File(source) as file:
        is_current = "encoding-type" in file.attrs
    # anndata warns of every element in an older layout, which it converts.
    with (
        anndata.settings.override(allow_write_nullable_strings=True),
        warnings.catch_warnings(action="ignore"),
    ):
        if is_current:
            shutil.copyfile(source, draft)
        else:
            anndata.read_h5ad(source).write_h5ad(draft, compression="gzip")
        with h5py.File(draft, "r+") as file:
            obs = anndata.io.read_elem(file["obs"])
            rows, axes = frame["row"].to_numpy(), _coordinates(frame.columns)
            if not np.isin(rows, np.arange(len(obs))).all() or (
                "id" in frame and list(obs.index[rows]) != list(frame["id"].astype(str))
            ):
                raise InputError(
                    f"The cells of {source.name} are no longer those that were embedded. Run the "
                    "comparison again, or export to a CSV file."
                )
            if "obsm" not in file:
                anndata.io.write_elem(file, "obsm", {})
            while key in file["obsm"]:
                key += "_manibench"
            placed = frame.set_index("row").reindex(range(len(obs)))
            for name in placed.columns.drop([*axes, "id", "label"], errors="ignore"):
                obs[f"{key.removeprefix('X_')}_{name}"] = placed[name].to_numpy()
            anndata.io.write_elem(file, "obs", obs)
            anndata.io.write_elem(file["obsm"], key, placed[axes].to_numpy(float))
    return key


def _coordinates(names: Iterable[str]) -> list[str]:
    """`x1` to `xd`, unless the names count from `x0`."""
    known = set(names)
    return [] if "x0" in known else list(takewhile(known.__contains__, map("x{}".format, count(1))))


def _escaped(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell
