"""The reader of MATLAB files. A struct's fields count as variables, such as `data.X`."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import matlab

from manibench.files.arrays import from_arrays, unpacked_size
from manibench.files.matrix import require_size
from manibench.files.options import Options, require_extra
from manibench.files.table import Table

_COMPRESSED = 15


def read_mat(path: Path, options: Options) -> Table:
    """SciPy reads formats up to 7. Format 7.3 is HDF5."""
    version = matlab.matfile_version(str(path))[0]
    if version == 2:
        require_extra("h5py", "mat")
        import h5py

        with h5py.File(path) as file:
            require_size(unpacked_size(file))
            variables = {name: _from_hdf5(file[name]) for name in file if not name.startswith("#")}
    else:
        require_size(sum(_variable_sizes(path)) if version else path.stat().st_size)
        variables = matlab.loadmat(path, simplify_cells=True, spmatrix=False)
    own = {name: value for name, value in variables.items() if not name.startswith("__")}
    return from_arrays(dict(_flatten(own, "")), options)


def _variable_sizes(path: Path) -> Iterator[int]:
    """Each variable's unpacked bytes, from its tag. SciPy's `whosmat` cannot see into a struct."""
    with path.open("rb") as file:
        tag = struct.Struct("<II" if file.read(128).endswith(b"IM") else ">II")
        while len(head := file.read(tag.size)) == tag.size:
            kind, size = tag.unpack(head)
            end = file.tell() + size
            if kind == _COMPRESSED:
                size = tag.unpack(zlib.decompressobj().decompress(file.read(1024), tag.size))[1]
            yield size
            file.seek(end)


def _flatten(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {field: [item.get(field) for item in value] for field in value[0]}
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
            yield prefix + name, _from_cells(value)
        elif value is not None:
            yield prefix + name, value if hasattr(value, "shape") else np.asarray(value)


def _from_cells(cells: Any) -> Any:
    """A cell array as a matrix if it holds equal vectors, and otherwise with None for `[]`."""
    if getattr(cells, "ndim", 1) != 1:
        return cells
    if all(isinstance(c, np.ndarray) and c.size and c.shape == cells[0].shape for c in cells):
        return np.array(list(cells))
    return np.fromiter((None if getattr(c, "size", 1) == 0 else c for c in cells), object)


def _from_hdf5(node: Any) -> Any:
    """A variable as `loadmat` would give it."""
    if "MATLAB_empty" in node.attrs or "MATLAB_object_decode" in node.attrs:
        return None
    if not hasattr(node, "dtype") and "MATLAB_sparse" not in node.attrs:
        return {name: _from_hdf5(field) for name, field in node.items()}
    if "MATLAB_sparse" in node.attrs:
        parts: Any = tuple(node[name][()] if name in node else [] for name in ("data", "ir", "jc"))
        return sparse.csc_array(parts, (int(node.attrs["MATLAB_sparse"]), len(parts[2]) - 1))
    array = node[()].T
    if node.attrs.get("MATLAB_class") in ("char", b"char"):
        array = np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    elif array.dtype == object:
        return [_from_hdf5(node.file[reference]) for reference in array.ravel()]
    return array.squeeze()[()]
