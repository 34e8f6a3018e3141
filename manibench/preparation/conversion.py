"""Turns what a loader gave into checked arrays, reading only the rows that are kept."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import Data, FloatArray, IntArray
from manibench.errors import InputError

MAX_DENSE_GB = 4
"""The largest X that is converted to dense float64."""


def as_array(name: str, values: Any) -> NDArray[Any]:
    """Any array-like or sparse matrix as a dense array."""
    try:
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None


def kept_fields(data: Data, n: int, width: int, kept: IntArray | None) -> Data:
    """Every field but X as an array, for the points that are kept."""

    def take(name: str, values: Any, flat: bool = True) -> Any:
        if values is None:
            return None
        array = as_array(name, values)
        if flat and array.size == max(array.shape, default=0):
            array = array.ravel()
        if not array.ndim or (flat and array.ndim > 1):
            raise InputError(f"{name} must have one value per point, but has shape {array.shape}.")
        if len(array) != n:
            raise InputError(f"X has {n} rows, but {name} has {len(array)}.")
        return array if kept is None else array[kept]

    if len(data.feature_names) not in (0, width):
        raise InputError(f"X has {width} columns, but feature_names has {len(data.feature_names)}.")
    rows = kept if data.rows is None else take("rows", data.rows).astype(np.intp)
    last = n if data.rows is None else int(np.max(data.rows)) + 1
    truth = take("truth", data.truth, flat=False)
    data = replace(
        data,
        labels=take("labels", data.labels),
        truth=None if truth is None else _floats("truth", truth.reshape(len(truth), -1)),
        ids=take("ids", data.ids),
        rows=rows,
        n_rows=data.n_rows or (None if rows is None else last),
        columns={str(k): take(f"the column {k!r}", v) for k, v in data.columns.items()},
        embeddings={
            str(k): take(f"the embedding {k!r}", v, flat=False) for k, v in data.embeddings.items()
        },
        feature_names=[str(name) for name in data.feature_names],
    )
    if data.truth is not None:
        require_finite("truth", data.truth, replace(data, feature_names=()))
    return data


def kept_points(
    X: Any, kept: IntArray | None, shape: tuple[int, int], may_be_sparse: bool
) -> tuple[Any, bool]:
    """The rows that are kept, in float64, and whether that is a copy, which steps may change.

    The size is judged before anything is read.
    """
    from scipy import sparse

    stored_sparse = getattr(X, "format", None) is not None
    gigabytes = 8 * math.prod(shape) / 1e9
    if gigabytes > MAX_DENSE_GB and not (stored_sparse and may_be_sparse):
        raise InputError(
            f"{shape[0]:,} points with {shape[1]:,} features would take {gigabytes:.1f} GB, and "
            f"the limit is {MAX_DENSE_GB} GB. Set dataset.subsample to at most "
            f"{int(MAX_DENSE_GB * 1e9 / 8 / shape[1])}"
            + (", or set dataset.pca with no noise and no normalize." if stored_sparse else ".")
        )
    X = X.tocsr() if sparse.issparse(X) else getattr(X, "iloc", X)
    X = X[slice(None) if kept is None else kept]
    if not sparse.issparse(X):
        points = _floats("X", read := np.asarray(X))
        return points, points.flags.writeable and (
            kept is not None or not np.may_share_memory(points, read)
        )
    X = sparse.csr_array((_floats("X", (X := X.tocsr()).data), X.indices, X.indptr), X.shape)
    return (X, False) if may_be_sparse else (X.toarray(), True)


def own_test_points(given: Any, width: int) -> FloatArray | None:
    """A copy, which steps may change."""
    if given is None:
        return None
    test = _floats("X_test", as_array("X_test", given)).copy()
    if test.ndim != 2 or not len(test) or test.shape[1] != width:
        raise InputError(f"X_test must have rows of {width} values, but has shape {test.shape}.")
    require_finite("X_test", test, Data(test))
    return test


def _floats(name: str, values: NDArray[Any]) -> FloatArray:
    try:
        if values.dtype.kind in "cmM":
            raise TypeError(f"its type is {values.dtype}")
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}.") from None


def require_finite(name: str, values: Any, data: Data) -> None:
    """Refuse a NaN or an infinity, by its row in the source and its column."""
    # An infinity or a NaN shows in the extremes, which take no memory.
    if not values.size or np.isfinite([values.min(), values.max()]).all():
        return
    if isinstance(values, np.ndarray):
        faulty = ~np.isfinite(values)
    else:
        faulty = values.copy()
        faulty.data = ~np.isfinite(values.data)
    row, column = divmod(int(faulty.argmax()), values.shape[1])
    named = f" ({feature_name(data, column)})" if data.feature_names else ""
    raise InputError(
        f"{name}[{row if data.rows is None else data.rows[row]}, {column}]{named} is "
        f"{values[row, column]}, not a finite number."
    )


def feature_name(data: Data, column: int) -> str:
    """What a message calls a column of X."""
    name = data.feature_names[column] if data.feature_names else ""
    return repr(name) if name else f"feature {column + 1}"
