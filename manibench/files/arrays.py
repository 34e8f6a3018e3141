"""Readers of arrays: npy, npz, h5ad and PLY. None of them unpickles."""

import math
import warnings
import weakref
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from manibench.errors import InputError
from manibench.files.cells import NUMERIC
from manibench.files.matrix import MAX_STREAMED_GB, Matrix, require_shape, require_size
from manibench.files.options import Options, as_list
from manibench.files.table import FileTable, find, listing


class Npy:
    """An array in NumPy's format, of which only the header has been read."""

    def __init__(self, file: IO[bytes], subject: str = "It") -> None:
        is_first_version = np.lib.format.read_magic(file) == (1, 0)
        read = getattr(np.lib.format, f"read_array_header_{1 if is_first_version else 2}_0")
        self.shape, self._fortran, self.dtype = read(file)
        self._file, self._start, self._subject = file, file.tell(), subject
        self.nbytes = self.dtype.itemsize * math.prod(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if self.dtype.hasobject:
            raise InputError(
                f"{self._subject} holds pickled objects, which could run code. Save it again "
                "after astype(float), or astype(str) for labels."
            )
        require_size(self.nbytes)
        self._file.seek(0)
        return np.lib.format.read_array(self._file, allow_pickle=False)

    def matrix(self, transpose: bool) -> Matrix:
        """A row for each point along the first axis, or along the last."""
        require_size(self.nbytes, MAX_STREAMED_GB)
        n, item = (
            (self.shape[-1], self.shape[:-1]) if transpose else (self.shape[0], self.shape[1:])
        )
        require_shape(n, math.prod(item))
        by_feature = self._fortran != transpose
        stored = (math.prod(item), n) if by_feature else (n, math.prod(item))
        row_bytes = self.dtype.itemsize * stored[1]

        def read(rows: slice) -> NDArray[Any]:
            self._file.seek(self._start + rows.start * row_bytes)
            content = self._file.read((rows.stop - rows.start) * row_bytes)
            if len(content) < (rows.stop - rows.start) * row_bytes:
                raise InputError("The file ends before its array does. Copy or save it again.")
            return np.frombuffer(content, self.dtype).reshape(rows.stop - rows.start, stored[1])

        matrix = Matrix.reading(read, self.dtype, stored)
        order = np.arange(math.prod(item)).reshape(item, order="F" if self._fortran else "C")
        return (matrix.T if by_feature else matrix).take(columns=order.ravel())


def open_npy(path: Path) -> Npy:
    """The array in a file, which stays open as long as the array is in use."""
    array = Npy(file := path.open("rb"))
    weakref.finalize(array, file.close)
    return array


def read_npy(path: Path, options: Options) -> FileTable:
    """One array, whose columns are known by number; or a record array."""
    array = open_npy(path)
    if array.dtype.names:
        records = np.asarray(array)
        return FileTable.of_columns((name, records[name]) for name in array.dtype.names)
    return from_matrix(array, options.transpose)


def read_npz(path: Path, options: Options) -> FileTable:
    """Named arrays, or one matrix from `scipy.sparse.save_npz`."""
    with zipfile.ZipFile(path) as archive:
        arrays = {
            name[:-4]: Npy(archive.open(name), f"The array {name[:-4]!r}")
            for name in archive.namelist()
            if name.endswith(".npy")
        }
    if {"format", "shape", "data"} <= set(arrays):
        require_size(sum(array.nbytes for array in arrays.values()))
        return from_arrays({"X": sparse.load_npz(path)}, options)
    return from_arrays(arrays, options)


def read_h5ad(path: Path, options: Options) -> FileTable:
    """`X`, a layer or an entry of `obsm`, with the label and the truth from `obs` or `obsm`."""
    import anndata
    import h5py

    file = h5py.File(path)
    # anndata warns of old layouts and of repeated names, and reads both.
    with warnings.catch_warnings(action="ignore"):
        if "encoding-type" not in file.attrs:
            require_size(unpacked_size(file))
            return from_anndata(anndata.read_h5ad(path), options)
        parts = [name for name in ("obs", "var", "obsm") if name in file]
        require_size(sum(unpacked_size(file[name]) for name in parts))
        cells = anndata.AnnData(**{name: anndata.io.read_elem(file[name]) for name in parts})
    stored = {**file.get("layers", {}), **({"X": file["X"]} if "X" in file else {})}
    names = [*cells.obsm, *stored]
    key = names[find(str(options.key or "X"), names, "matrix")]
    if key not in stored:
        return from_anndata(cells, options)
    matrix = stored[key]
    if matrix.attrs.get("encoding-type") == "csc_matrix":
        require_size(unpacked_size(matrix))
        return from_anndata(cells, options, {key: anndata.io.read_elem(matrix)})
    require_size(unpacked_size(matrix), MAX_STREAMED_GB)
    lazy = anndata.io.sparse_dataset(matrix) if isinstance(matrix, h5py.Group) else matrix
    return from_anndata(cells, options, {key: lazy})


def unpacked_size(node: Any) -> int:
    """The bytes in an HDF5 data set, or in all those of a group."""
    return int(node.nbytes) if hasattr(node, "dtype") else sum(map(unpacked_size, node.values()))


def from_anndata(
    cells: Any, options: Options, layers: Mapping[str, Any] | None = None
) -> FileTable:
    """An AnnData's chosen matrix. `layers` stands in for its own matrices."""
    layers = layers or {**cells.layers, **({} if cells.X is None else {"X": cells.X})}
    matrices = {**cells.obsm, **layers}
    key = list(matrices)[find(str(options.key or "X"), list(matrices), "matrix")]
    table = from_matrix(matrices[key])
    dense = {name: np.asarray(a) for name, a in cells.obsm.items() if not sparse.issparse(a)}
    return replace(
        table,
        names=[str(name) for name in cells.var_names] if key in layers else table.names,
        beside={**dense, **{str(name): np.asarray(cell) for name, cell in cells.obs.items()}},
        ids=np.asarray(cells.obs_names, str),
        embeddings={k: a for k, a in dense.items() if a.ndim == 2 and a.dtype.kind in NUMERIC},
        all_features=True,
        notes=[f"Read the matrix {key!r}."],
    )


def read_ply(path: Path, options: Options) -> FileTable:
    """The vertices of a point cloud or a mesh. Their other properties stand beside them."""
    from trimesh.exchange.ply import load_ply

    require_size(path.stat().st_size)
    with path.open("rb") as file:
        vertex = load_ply(file, fix_texture=False, skip_materials=True)["metadata"]["_ply_raw"][
            "vertex"
        ]
    properties = {name: np.ravel(vertex["data"][name]) for name in vertex["properties"]}
    table = FileTable.of_columns((axis, properties.pop(axis)) for axis in "xyz")
    if len(table) != vertex["length"]:
        raise InputError(f"It ends after {len(table)} of its {vertex['length']} vertices.")
    return replace(table, beside=properties, all_features=True)


def from_arrays(arrays: Mapping[str, Any], options: Options) -> FileTable:
    """The array of points among several, with the others beside it."""
    names = list(arrays)
    if options.key is not None or "X" in names:
        key = names[find(str(options.key or "X"), names, "array")]
    else:
        taken = {str(name) for name in [options.label, *as_list(options.truth)]}
        free = {name: arrays[name].shape for name in names if name not in taken}
        matrices = [name for name, shape in free.items() if sum(s > 1 for s in shape) > 1]
        matrices = matrices or [name for name, shape in free.items() if len(shape) == 2]
        if len(matrices) != 1:
            choices = listing([repr(name) for name in matrices or names])
            raise InputError(f"Choose the array of points with dataset.key: {choices}.")
        key = matrices[0]
    return replace(
        from_matrix(arrays[key], options.transpose),
        beside={name: array for name, array in arrays.items() if name != key},
        notes=[f"Read the array {key!r}."],
    )


def from_matrix(array: Any, transpose: bool = False) -> FileTable:
    """A table from a matrix or a stack of images: dense, sparse or lazy."""
    if not hasattr(array, "dtype") or array.dtype.kind not in NUMERIC:
        array = np.asarray(array)
    shape = array.shape
    if array.dtype.kind not in NUMERIC or not shape or 0 in shape:
        raise InputError(
            "The points must be an array of real numbers with a row for each, but have shape "
            f"{shape} and type {array.dtype}."
        )
    if isinstance(array, Npy):
        values = array.matrix(transpose)
    elif len(shape) == 2:
        values = Matrix.of(array.T if transpose else array)
    else:
        array = np.moveaxis(array, -1, 0) if transpose else array
        values = Matrix.of(array.reshape(len(array), -1))
    item = shape[:-1] if transpose else shape[1:]
    return FileTable(
        [""] * values.shape[1],
        values,
        image_shape=item if len(item) == 2 else None,
        all_features=bool(values.format) or len(item) > 1,
    )
