"""The steps that any data set can go through: subsample, noise, standardize, normalize, pca.

They apply in that order. Test points go through the same steps, with the means, scales and axes of
the training points. Importing this module loads only NumPy.
"""

import math
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import Data, FloatArray, IntArray
from manibench.errors import InputError, unknown
from manibench.preparation.steps import (
    add_noise,
    normalized,
    reduced,
    standardized,
    variance_shares,
)

DEFAULTS: dict[str, Any] = {
    "subsample": None,
    "noise": 0.0,
    "standardize": False,
    "normalize": False,
    "pca": None,
    "sequence": False,
}
MAX_DENSE_GB = 4
"""The largest X that is converted to dense float64."""

_DOMINANT_SHARE = 0.9


def check_steps(steps: dict[str, Any]) -> None:
    """Refuse a step that is unknown, or whose value no data could make right.

    Example:
        >>> check_steps({"subsample": 0.5})
        Traceback (most recent call last):
        manibench.errors.InputError: dataset.subsample must be a whole number above 0, but is 0.5.
    """
    for name, value in steps.items():
        if name not in DEFAULTS:
            raise unknown("preparation step", name, DEFAULTS)
        is_flag = isinstance(value, bool | np.bool_)
        if name in ("standardize", "normalize", "sequence"):
            valid, wanted = is_flag, "true or false"
        elif name == "noise":
            valid = not is_flag and isinstance(value, Real) and 0 <= float(value) < math.inf
            wanted = "a standard deviation of 0 or more"
        else:
            valid = not is_flag and isinstance(value, Integral) and int(value) > 0
            wanted = "a whole number above 0"
        if value is not None and not valid:
            raise InputError(f"dataset.{name} must be {wanted}, but is {value!r}.")


def prepare(data: Data, seed: int, **steps: Any) -> Data:
    """Apply the steps, and return the data with X as dense float64 of shape (n, D).

    Args:
        data: X may be any array-like, a sparse matrix, or a lazy array such as an HDF5 data set:
            one with a `shape`, which gives rows when indexed by a slice or by sorted positions.
            Only the rows that are kept are read and converted.
        seed: Draws the subsample and the noise.
        steps: Any of `DEFAULTS`.

    Example:
        >>> import numpy as np
        >>> from manibench import Data
        >>> data = prepare(Data(np.eye(5, dtype=int), ids=list("abcde")), seed=0, subsample=3)
        >>> data.X.shape, data.rows.tolist(), data.ids.tolist()
        ((3, 5), [2, 3, 4], ['c', 'd', 'e'])
    """
    check_steps(steps)
    subsample, noise, standardize, normalize, pca, sequence = (DEFAULTS | steps).values()
    X: Any = data.X if hasattr(data.X, "shape") else _array("X", data.X)
    if len(X.shape) != 2 or 0 in X.shape:
        raise InputError(f"X must have one row per point, but has shape {tuple(X.shape)}.")
    n, width = X.shape
    notes = list(data.notes)
    kept = None
    if subsample and subsample < n:
        kept = np.sort(np.random.default_rng(seed).choice(n, subsample, replace=False))
        notes.append(f"Kept {subsample} of the {n} rows, drawn by the seed.")
    shape = n if kept is None else len(kept), width
    if pca and pca > min(shape):
        raise InputError(
            f"dataset.pca can be at most {min(shape)} for {shape[0]} points with {width} "
            f"features, but is {pca}."
        )
    data = _carry_fields(data, n, width, kept)

    # Noise fills in every zero, and so does centring, unless it is left to the PCA.
    may_be_sparse = bool(pca) and pca < min(shape) and not noise and not (standardize and normalize)
    X, is_copy = _points(X, kept, shape, may_be_sparse)
    _require_finite("X", X, data)
    test = _test_points(data.X_test, width)
    if (noise or standardize or normalize) and not is_copy:
        X = X.copy()
    if noise:
        add_noise(X, test, noise, seed)
        notes.append(f"Added Gaussian noise with standard deviation {noise:g}.")
    if standardize:
        X, test, rounding = standardized(X, test)
        notes.append("Standardised each feature.")
        if len(rounding):
            names = ", ".join(_feature(data, column) for column in rounding[:10])
            more = f" and {len(rounding) - 10} more" * (len(rounding) > 10)
            notes.append(f"Set to 0 the features that vary only by rounding error: {names}{more}.")
    if normalize:
        X, test = normalized(X), None if test is None else normalized(test)
        notes.append("Scaled each point to length 1.")
    if not standardize:
        notes += _dominant_feature(X, data)
    if pca:
        X, test, share = reduced(X, test, pca)
        notes.append(f"Kept {pca} principal components, with {share:.1%} of the variance.")
        data = replace(data, image_shape=None, feature_names=())
    if data.skeleton is not None and (standardize or normalize or pca):
        notes.append("The features are no longer joint positions, so poses are not scored.")
        data = replace(data, skeleton=None)
    sequence = bool(data.sequence or sequence)
    return replace(data, X=np.ascontiguousarray(X), X_test=test, sequence=sequence, notes=notes)


def _array(name: str, values: Any) -> NDArray[Any]:
    try:
        return np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None


def _carry_fields(data: Data, n: int, width: int, kept: IntArray | None) -> Data:
    """Every field but X as an array, for the points that are kept."""

    def take(name: str, values: Any, flat: bool = True) -> Any:
        if values is None:
            return None
        array = _array(name, values)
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
        _require_finite("truth", data.truth, replace(data, feature_names=()))
    return data


def _points(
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


def _test_points(given: Any, width: int) -> FloatArray | None:
    """A copy, which steps may change."""
    if given is None:
        return None
    test = _floats("X_test", _array("X_test", given)).copy()
    if test.ndim != 2 or not len(test) or test.shape[1] != width:
        raise InputError(f"X_test must have rows of {width} values, but has shape {test.shape}.")
    _require_finite("X_test", test, Data(test))
    return test


def _floats(name: str, values: NDArray[Any]) -> FloatArray:
    try:
        if values.dtype.kind in "cmM":
            raise TypeError(f"its type is {values.dtype}")
        return np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}.") from None


def _require_finite(name: str, values: Any, data: Data) -> None:
    # An infinity or a NaN shows in the extremes, which take no memory.
    if not values.size or np.isfinite([values.min(), values.max()]).all():
        return
    if isinstance(values, np.ndarray):
        faulty = ~np.isfinite(values)
    else:
        faulty = values.copy()
        faulty.data = ~np.isfinite(values.data)
    row, column = divmod(int(faulty.argmax()), values.shape[1])
    named = f" ({_feature(data, column)})" if data.feature_names else ""
    raise InputError(
        f"{name}[{row if data.rows is None else data.rows[row]}, {column}]{named} is "
        f"{values[row, column]}, not a finite number."
    )


def _feature(data: Data, column: int) -> str:
    name = data.feature_names[column] if data.feature_names else ""
    return repr(name) if name else f"feature {column + 1}"


def _dominant_feature(X: Any, data: Data) -> list[str]:
    shares = variance_shares(X)
    column = int(shares.argmax())
    if len(shares) == 1 or shares[column] <= _DOMINANT_SHARE:
        return []
    return [
        f"Nearly all the variance ({shares[column]:.1%}) is in "
        f"{_feature(data, column)}, so distances ignore the other features. If their units "
        "differ, set dataset.standardize=true."
    ]
