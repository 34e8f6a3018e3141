"""The exact gradient of t-SNE, for the dimensions that openTSNE's tree cannot serve."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray

_BLOCK_ELEMENTS = 2**16


def exact_gradient(
    embedding: FloatArray, P: csr_array, reference_embedding: FloatArray | None = None, **_: Any
) -> tuple[float, FloatArray]:
    """A quarter of the divergence's gradient, as openTSNE's optimiser expects it.

    Args:
        embedding: Shape (m, d). The points that move.
        P: Shape (m, n). Their affinities to the reference points.
        reference_embedding: Shape (n, d). Fixed points, among which each point of `embedding`
            settles by itself. By default the points are each other's reference.

    Returns:
        NaN for the divergence, which the optimiser only prints, and an array of shape (m, d).
    """
    moving = np.asarray(embedding)
    fixed = moving if reference_embedding is None else np.asarray(reference_embedding)
    weighed = np.column_stack([fixed, np.ones(len(fixed))])
    left = np.column_stack([-2 * moving, np.square(moving).sum(axis=1) + 1, np.ones(len(moving))])
    right = np.vstack([weighed.T, np.square(fixed).sum(axis=1)])
    owners = np.repeat(np.arange(len(moving)), np.diff(P.indptr))
    linked = np.empty(len(owners))
    push, totals = np.empty((len(moving), weighed.shape[1])), np.empty((len(moving), 1))
    step = max(1, _BLOCK_ELEMENTS // len(fixed))
    for start in range(0, len(moving), step):
        rows = slice(start, start + step)
        kernel = left[rows] @ right
        np.reciprocal(kernel, out=kernel)
        links = slice(P.indptr[start], P.indptr[start + len(kernel)])
        linked[links] = kernel.take((owners[links] - start) * len(fixed) + P.indices[links])
        totals[rows, 0] = kernel.sum(axis=1)
        push[rows] = np.square(kernel, out=kernel) @ weighed
    # A point's kernel with itself is 1, and is no part of the distribution.
    push /= totals.sum() - len(moving) if reference_embedding is None else totals
    sums = csr_array((P.data * linked, P.indices, P.indptr), shape=P.shape) @ weighed - push
    return np.nan, sums[:, -1:] * moving - sums[:, :-1]
