"""Data from what a notebook holds: an array, a sparse matrix, a DataFrame or an AnnData."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from manibench.data import Data
from manibench.errors import InputError
from manibench.files.arrays import from_anndata
from manibench.files.cells import NUMERIC, as_text
from manibench.files.columns import ID_WORD, is_id_name
from manibench.files.loader import assemble
from manibench.files.matrix import Matrix
from manibench.files.options import Options, without_option_hints
from manibench.files.table import Table


def from_object(X: Any, label: Any = None, truth: Any = None) -> Data:
    """The data in an object, ready for `manibench.preparation.prepare`.

    Args:
        X: Shape (n, D). A DataFrame's features are chosen as a file's are, and its index gives the
            IDs unless it is the default one. If it holds only numbers, and neither `label` nor
            `truth` names a column, every column is a feature unless its name says that it is an ID.
        label: Shape (n,), or the name of a column or of an entry of `obs`.
        truth: Shape (n, t), or one or more names.

    Example:
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"mass": [0.5, 1.5, 2.5], "type": list("aba")}, index=list("xyz"))
        >>> data = from_object(frame, label="type")
        >>> data.feature_names, data.ids.tolist()
        (['mass'], ['x', 'y', 'z'])
    """
    label, truth = in_order_of(X, label, "labels"), in_order_of(X, truth, "truth")
    given = {"label": label, "truth": truth}
    names = {role: value for role, value in given.items() if _is_name(value, role == "truth")}
    with without_option_hints():
        if isinstance(X, pd.DataFrame):
            data = assemble(from_frame(X, bool(names)), Options(truth_to_scale=True, **names))
        elif hasattr(X, "obs_names"):
            data = assemble(from_anndata(X, Options()), Options(truth_to_scale=True, **names))
        elif names:
            role, name = names.popitem()
            raise InputError(
                f"X has no named columns, so give the {role} as an array, not {name!r}."
            )
        else:
            data = Data(X)
    return replace(
        data,
        X=data.X[:] if isinstance(data.X, Matrix) else data.X,
        labels=data.labels if "label" in names else label,
        truth=data.truth if "truth" in names else truth,
    )


def in_order_of(X: Any, given: Any, name: str) -> Any:
    """A Series or DataFrame that has X's index in another order, in X's. Anything else, as it is.

    Example:
        >>> import pandas as pd
        >>> X = pd.DataFrame({"mass": [0.5, 1.5]}, index=["ant", "bee"])
        >>> in_order_of(X, pd.Series({"bee": 6, "ant": 1}), "labels").tolist()
        [1, 6]
    """
    ours = X.index if isinstance(X, pd.DataFrame) else getattr(X, "obs_names", None)
    if ours is None or not isinstance(given, pd.Series | pd.DataFrame):
        return given
    theirs = given.index
    if theirs.equals(ours) or set(theirs) != set(ours):
        return given
    # A default index may be the original one, or have been made afresh for rows in another order.
    if any(not i.is_unique or i.equals(pd.RangeIndex(len(i))) for i in (ours, theirs)):
        raise InputError(
            f"The index of {name} is that of X in another order. Add .loc[X.index] to match the "
            "rows by index, or .to_numpy() to match them as they stand."
        )
    return given.reindex(ours)


def _is_name(value: Any, may_be_several: bool) -> bool:
    if may_be_several and isinstance(value, list | tuple) and value:
        return all(isinstance(item, str) for item in value)
    return isinstance(value, str | int)


def from_frame(frame: pd.DataFrame, has_roles: bool = False) -> Table:
    """A DataFrame's columns, with its index as the IDs if that says anything."""
    table = Table.of_columns(frame.items())
    if not has_roles and all(dtype.kind in NUMERIC for dtype in frame.dtypes):
        ids = [c for c, name in enumerate(table.names) if _is_plainly_id(name, table.cells[c])]
        table = replace(table, all_features=True, index_columns=ids)
    index = frame.index.to_flat_index()
    # Whole numbers without a name are what is left of the default index, so a column of IDs wins.
    is_leftover = index.dtype.kind in "iu" and index.name is None
    if not index.is_unique or (
        is_leftover
        and (index.equals(pd.RangeIndex(len(index))) or any(map(is_id_name, table.names)))
    ):
        return table
    return replace(table, ids=as_text(np.asarray(index)).astype(str))


def _is_plainly_id(name: str, values: Any) -> bool:
    """Whether the name says ID outright, or suggests it over whole numbers that all differ."""
    return bool(ID_WORD.search(name)) or (
        is_id_name(name) and len(np.unique(values[values == np.floor(values)])) == len(values)
    )
