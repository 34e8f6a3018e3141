"""`dataset=file`: read by the file's suffix, choose the columns, and prepare the points."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from manibench.data import Data
from manibench.errors import InputError
from manibench.files import arrays, tabular
from manibench.files.columns import choose_features, require_numbers, require_points, truth_columns
from manibench.files.labels import read_classes
from manibench.files.options import Options
from manibench.files.table import Table


@dataclass(frozen=True)
class _Format:
    """A reader, the options that only some readers take, and the module of its extra."""

    read: Callable[[Path, Options], Table]
    options: tuple[str, ...] = ()
    module: str = ""


_TEXT = _Format(tabular.read_text, ("header", "separator", "decimal", "encoding"))
_FORMATS = {
    **dict.fromkeys(("csv", "tsv", "txt", "tab", "dat", "data", "gz"), _TEXT),
    "xlsx": _Format(tabular.read_xlsx, ("header", "sheet"), "openpyxl"),
    "parquet": _Format(tabular.read_parquet, (), "pyarrow"),
    "npy": _Format(arrays.read_npy, ("transpose",)),
    "npz": _Format(arrays.read_npz, ("key", "transpose")),
    "mat": _Format(arrays.read_mat, ("key", "transpose")),
    "h5ad": _Format(arrays.read_h5ad, ("key",), "anndata"),
}


def load(path: str | Path, **params: Any) -> Data:
    """The points in a file. `params` are the fields of `Options`."""
    file, options = Path(path), Options(**params)
    if not file.is_file():
        raise InputError(f"There is no file at {path}. Check dataset.path.")
    try:
        return _assemble(_read(file, options), options, file.name)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from error


def _read(file: Path, options: Options) -> Table:
    suffix = file.suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InputError(f"Cannot read this kind of file. Save it as one of {', '.join(_FORMATS)}.")
    kind = _FORMATS[suffix]
    foreign = {name for other in _FORMATS.values() for name in other.options} - set(kind.options)
    for name in sorted(foreign):
        if getattr(options, name) is not getattr(Options, name):
            raise InputError(f"dataset.{name} does not apply to {suffix} files.")
    if kind.module:
        require_extra(kind.module, suffix)
    try:
        return kind.read(file, options)
    except (InputError, MemoryError):
        raise
    # Each library has its own exceptions for a damaged file.
    except Exception as error:
        cause = str(error).replace(str(file), file.name)
        raise InputError(f"Cannot read it as {suffix} ({cause}).") from error


def _assemble(table: Table, options: Options, name: str) -> Data:
    require_points(table)
    labels, class_notes = read_classes(table, options.label)
    classes = None if labels is None else np.unique(labels, return_inverse=True)[1]
    truth = truth_columns(table, options)
    features, column_notes = choose_features(table, options, truth, classes)
    require_numbers(table, features + truth)
    whole = features == list(range(len(table.names)))
    return Data(
        table.values if whole else table.values[:, features],
        labels,
        table.dense(truth) if truth else table.truth,
        table.image_shape if whole else None,
        options.truth_to_scale,
        [f"{name} has {len(table.rows)} points.", *table.notes, *column_notes, *class_notes],
    )


def require_extra(module: str, extra: str) -> None:
    """Name the command that installs a format's library, if it is absent."""
    if find_spec(module) is None:
        raise InputError(
            f'It needs {module}. In the project\'s folder, run: pip install ".[{extra}]"'
        )
