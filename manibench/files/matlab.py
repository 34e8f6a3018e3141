"""The reader of MATLAB files. A struct's fields count as variables, such as `data.X`."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab

from manibench.errors import InputError
from manibench.files.arrays import from_arrays, unpacked_size
from manibench.files.matrix import require_size
from manibench.files.options import LABEL_FILE, Options, require_extra
from manibench.files.table import Table, folded, listing

_COMPRESSED, _REFERENCE = 15, 0xDD000000
# Where formats 7 and 7.3 keep the contents of objects.
_OBJECTS = {"__function_workspace__", "#subsystem#"}


def read_mat(path: Path, options: Options) -> Table:
    """The matrix of points, with the other variables beside it."""
    # Both libraries warn of objects, which matter only if they were asked for.
    with warnings.catch_warnings(action="ignore"):
        variables = _variables(path)
    arrays = dict(_flatten({k: v for k, v in variables.items() if k[0].isalpha()}, ""))
    asked = [name for name in (options.key, options.label) if isinstance(name, str)]
    lacking = {folded(n) for n in asked if not LABEL_FILE.fullmatch(n)} - set(map(folded, arrays))
    if _OBJECTS & variables.keys() and (lacking or not any(a.ndim > 1 for a in arrays.values())):
        raise InputError(
            "It holds objects such as string, categorical or table, which cannot be read. Save "
            "them with cellstr or table2array."
            + (f" Its other variables are: {listing(list(arrays))}." if arrays else "")
        )
    return from_arrays(arrays, options)


def _variables(path: Path) -> dict[str, Any]:
    """SciPy reads formats up to 7. Format 7.3 is HDF5."""
    if (version := matlab.matfile_version(str(path))[0]) < 2:
        require_size(sum(_variable_sizes(path)) if version else path.stat().st_size)
        return dict(matlab.loadmat(path, simplify_cells=True, spmatrix=False))
    require_extra("pymatreader", "mat")
    import h5py
    import pymatreader

    with h5py.File(path) as file:
        require_size(unpacked_size(file))
    return dict(pymatreader.read_mat(path))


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
    for name, value in sorted(fields.items()):
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {field: [item.get(field) for item in value] for field in value[0]}
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, list) or getattr(value, "dtype", None) == np.dtype(object):
            yield prefix + name, _from_cells(value)
        elif not _is_object(value):
            yield prefix + name, value if hasattr(value, "shape") else np.asarray(value)


def _is_object(value: Any) -> bool:
    """Whether it is what either library leaves in the place of a MATLAB object."""
    is_reference = getattr(value, "shape", ()) == (6,) and value[0] == _REFERENCE
    return value is None or is_reference or isinstance(value, matlab.MatlabOpaque)


def _from_cells(cells: Any) -> Any:
    """A cell array as a matrix if it holds equal vectors, and otherwise with None for `[]`."""
    if getattr(cells, "ndim", 1) != 1:
        return cells
    if all(isinstance(c, np.ndarray) and c.size and c.shape == cells[0].shape for c in cells):
        return np.array(list(cells))
    return np.fromiter((None if getattr(c, "size", 1) == 0 else c for c in cells), object)
