"""Subsampling, standardising and PCA, in that order."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from manibench import Data, InputError
from manibench_files.options import Options

MAX_DENSE_GB = 4


def prepare(data: Data, options: Options, seed: int) -> Data:
    """Apply the steps that were asked for. `data.X` may be sparse, and is dense afterwards."""
    X: Any = data.X
    notes = list(data.notes)
    n = X.shape[0]
    if options.subsample and options.subsample < n:
        rows = np.sort(np.random.default_rng(seed).choice(n, options.subsample, replace=False))
        X = X[rows]
        data = replace(
            data,
            labels=None if data.labels is None else data.labels[rows],
            truth=None if data.truth is None else data.truth[rows],
        )
        notes.append(f"Kept {len(rows)} of the {n} rows, drawn by the seed.")
    if options.pca and options.pca > min(X.shape):
        raise InputError(
            f"dataset.pca can be at most {min(X.shape)} for {X.shape[0]} points with "
            f"{X.shape[1]} features, but is {options.pca}."
        )
    truncates = options.pca is not None and options.pca < min(X.shape)
    if sparse.issparse(X) and not truncates:
        X = _dense(X)
    if options.standardize:
        from sklearn.preprocessing import StandardScaler

        # A matrix that is still sparse is centred by the PCA.
        X = StandardScaler(with_mean=not sparse.issparse(X)).fit_transform(X)
        notes.append("Standardised each feature.")
    if options.pca:
        from sklearn.decomposition import PCA

        pca = PCA(options.pca, svd_solver="arpack" if truncates else "full", random_state=0)
        X = pca.fit_transform(X)
        kept = pca.explained_variance_ratio_.sum()
        notes.append(f"Kept {options.pca} principal components, with {kept:.1%} of the variance.")
        data = replace(data, image_shape=None)
    return replace(data, X=np.ascontiguousarray(X), notes=notes)


def _dense(X: Any) -> Any:
    gigabytes = 8 * X.shape[0] * X.shape[1] / 1e9
    if gigabytes > MAX_DENSE_GB:
        raise InputError(
            f"Its sparse matrix would take {gigabytes:.1f} GB when dense, and the limit is "
            f"{MAX_DENSE_GB}. Set dataset.pca or dataset.subsample."
        )
    return X.toarray()
