"""Data from what a notebook holds: an array, a sparse matrix, a DataFrame or an AnnData."""

from typing import Any

from manibench.data import Data


def from_object(X: Any, label: Any = None, truth: Any = None) -> Data:
    """`label` and `truth` are arrays, or names in a DataFrame or an AnnData."""

    def named(value: Any) -> Any:
        return getattr(X, "obs", X)[value] if isinstance(value, str) else value

    if hasattr(X, "obs"):
        return Data(X.X, named(label), named(truth), ids=X.obs_names, embeddings=dict(X.obsm))
    names = [name for name in (label, truth) if isinstance(name, str)]
    return Data(X.drop(columns=names) if names else X, named(label), named(truth))
