"""Lines up an embedding made elsewhere with the data's points. This runs in the worker."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import Data, FloatArray, IntArray
from manibench.errors import InputError
from manibench.preparation import prepare
from manibench.sandbox.child import kept, stage
from manibench.sandbox.limits import Limits


def embedding_name(source: str) -> str:
    """What a file or a key competes as."""
    path = Path(source).expanduser()
    return Path(path.name.removesuffix(".gz")).stem if path.is_file() else source


def read(source: Any, subsample: int | None, limits: Limits) -> FloatArray:
    """Shape (n, d), in the order of the kept data."""
    from manibench.files.embeddings import as_embedding, read_embedding

    [data] = kept.values()
    with stage("load", limits):
        if not isinstance(source, str):
            embedding = as_embedding(source)
        elif (path := Path(source).expanduser()).is_file():
            embedding = read_embedding(path)
        elif source in data.embeddings:
            embedding = Data(data.embeddings[source], rows=data.rows)
        else:
            keys = f" It has {', '.join(data.embeddings)}." if data.embeddings else ""
            raise InputError(f"There is no such file, and the data has no such key.{keys}")
        return matched(prepare(embedding, seed=0), data, subsample)


def matched(embedding: Data, data: Data, subsample: int | None = None) -> FloatArray:
    """The embedding in the data's order: matched by ID, or else by row number, or by order."""
    Y, n = np.asarray(embedding.X, dtype=np.float64), len(data.X)
    rows, n_rows = np.arange(n) if data.rows is None else data.rows, data.n_rows or n
    if embedding.ids is not None and data.ids is not None:
        theirs = np.asarray(embedding.ids).astype(str)
        if np.array_equal(theirs, data.ids):
            return Y
        if embedding.rows is None or len(set(data.ids)) == n:
            return Y[_positions("ID", theirs, data.ids, n_rows)]
    if embedding.rows is not None:
        return Y[_positions("row number", embedding.rows, rows, n_rows)]
    if embedding.ids is not None and _are_shuffled_row_numbers(embedding.ids):
        raise InputError(
            "Its rows are numbered in another order than they stand, and the data has no IDs to "
            "match them by. Sort it by those numbers, or remove them to keep its order."
        )
    # Each seed draws other rows, and a sample that the user drew is yet another.
    if len(Y) == n == subsample != n_rows:
        raise InputError(
            f"It has {n} rows, as the subsample has, but nothing says that they are the same "
            f"points. Give both sides IDs, or give it all {n_rows} rows."
        )
    if len(Y) not in (n, n_rows):
        whole = f", of the {n_rows} in its file" if n_rows != n else ""
        raise InputError(
            f"It has {len(Y)} rows, but the data has {n}{whole}. Without IDs on both sides, rows "
            "are matched by their order."
        )
    return Y if len(Y) == n else Y[rows]


def _are_shuffled_row_numbers(ids: NDArray[Any]) -> bool:
    given = [str(name) for name in ids]
    counts = ([str(first + row) for row in range(len(ids))] for first in (0, 1))
    return any(given != count and set(given) == set(count) for count in counts)


def _positions(kind: str, theirs: NDArray[Any], ours: NDArray[Any], n_rows: int) -> IntArray:
    for side, keys in (("It", theirs), ("The data", ours)):
        values, counts = np.unique(keys, return_counts=True)
        if counts.max() > 1:
            twice = values[counts.argmax()].item()
            raise InputError(f"{side} has the {kind} {twice!r} more than once.")
    if len(lacking := ours[~np.isin(ours, theirs)]):
        raise InputError(
            f"It lacks {len(lacking)} of the data's {len(ours)} points, such as the {kind} "
            f"{lacking[0].item()!r}. Its own first {kind} is {theirs[0].item()!r}."
        )
    # Rows that `subsample` left out may be there, but no others.
    if len(theirs) > n_rows:
        extra = theirs[~np.isin(theirs, ours)]
        raise InputError(
            f"It has {len(theirs)} rows, but the data has only {n_rows}. The {kind} "
            f"{extra[-1].item()!r} is not among the data's points."
        )
    order = np.argsort(theirs)
    return order[np.searchsorted(theirs, ours, sorter=order)]
