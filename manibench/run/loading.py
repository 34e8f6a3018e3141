"""Loads a data set, checks it, and describes it for the store."""

import dataclasses
import functools
import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from manibench.code import accepted, resolve
from manibench.data import Data, FloatArray
from manibench.errors import InputError
from manibench.specs import Dataset
from manibench.store import Arrays

_MIN_POINTS = 3


@dataclass(frozen=True)
class Loaded:
    """Checked data, with labels coded from 0, and a checksum of its content."""

    data: Data
    label_names: list[str]
    checksum: str


def load(dataset: Dataset, params: dict[str, Any], seed: int) -> Loaded:
    """Call a data set's loader. Whatever goes wrong is an `InputError`."""
    paths = {k: str(Path(str(params[k])).expanduser()) for k in dataset.paths if params.get(k)}
    try:
        arguments = accepted(resolve(dataset.loader), seed=seed) | params | paths
        return _load(dataset.loader, json.dumps(arguments))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}"
        raise InputError(f"The data set {dataset.name} could not be loaded. {reason}") from error


@functools.lru_cache(maxsize=1)
def _load(loader: str, arguments: str) -> Loaded:
    data = resolve(loader)(**json.loads(arguments))
    if not isinstance(data, Data):
        raise InputError(f"{loader} must return manibench.Data, not {type(data).__name__}.")
    return prepare(data)


def prepare(data: Data) -> Loaded:
    """Bring data into the form that methods and metrics are promised."""
    X = _matrix("X", data.X)
    if len(X) < _MIN_POINTS or not X.shape[1]:
        raise InputError(f"X needs {_MIN_POINTS} or more rows and a column, but is {X.shape}.")
    if not np.ptp(X, axis=0).any():
        raise InputError("Every row of X is the same, so there is nothing to embed.")
    if data.image_shape and math.prod(data.image_shape) != X.shape[1]:
        raise InputError(f"image_shape is {data.image_shape}, but X has {X.shape[1]} columns.")
    truth, labels = None, None
    names: list[str] = []
    if data.truth is not None:
        truth = _matrix("truth", np.reshape(data.truth, (len(data.truth), -1)))
    if data.labels is not None:
        names, labels = _code(data.labels)
    hasher = hashlib.sha256(repr(data.truth_to_scale).encode())
    for name, array in (("X", X), ("labels", labels), ("truth", truth)):
        if array is not None:
            if len(array) != len(X):
                raise InputError(f"X has {len(X)} rows, but {name} has {len(array)}.")
            hasher.update(f"{name}{array.shape}".encode())
            hasher.update(array.data)
    clean = dataclasses.replace(data, X=X, labels=labels, truth=truth)
    return Loaded(clean, names, hasher.hexdigest())


def preview(loaded: Loaded, thumbnails: bool) -> Arrays:
    """What the report's figures need to know of the data."""
    data = loaded.data
    arrays: Arrays = {"points": _leading_axes(data.X).astype(np.float32)}
    if data.labels is not None:
        arrays |= {"labels": data.labels, "label_names": np.array(loaded.label_names)}
    if data.truth is not None:
        arrays["truth"] = data.truth.astype(np.float32)
    if thumbnails and data.image_shape:
        grey = (data.X - data.X.min()) * (255 / np.ptp(data.X))
        arrays["images"] = grey.round().astype(np.uint8).reshape(-1, *data.image_shape)
    return arrays


def _matrix(name: str, values: ArrayLike) -> FloatArray:
    if hasattr(values, "toarray"):
        values = values.toarray()
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        matrix = np.ascontiguousarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}.") from None
    if matrix.ndim != 2:
        raise InputError(f"{name} must have one row per point, but has shape {matrix.shape}.")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(f"{name}[{row}, {column}] is {matrix[row, column]}, not a finite number.")
    return matrix


def _code(values: ArrayLike) -> tuple[list[str], NDArray[np.int64]]:
    labels = np.asarray(values).squeeze()
    if labels.ndim != 1:
        raise InputError(f"labels must have one value per point, but has shape {labels.shape}.")
    if labels.dtype.kind in "Of":
        for row, label in enumerate(labels):
            if label is None or str(label) in ("nan", "<NA>", "NaT"):
                raise InputError(f"labels[{row}] is missing.")
    names, codes = np.unique(
        labels.astype(str) if labels.dtype == object else labels, return_inverse=True
    )
    return [str(name) for name in names], codes.astype(np.int64)


def _leading_axes(X: FloatArray) -> FloatArray:
    if X.shape[1] <= 3:
        return X
    from sklearn.decomposition import PCA

    return np.asarray(PCA(3, svd_solver="randomized", random_state=0).fit_transform(X))
