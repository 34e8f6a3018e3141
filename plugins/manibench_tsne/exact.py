"""t-SNE with the exact gradient, for the dimensions that a Barnes-Hut tree cannot serve."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.special import entr, softmax

from manibench.data import FloatArray
from manibench.numerics.graph import Graph

_BISECTIONS = 40
_EXAGGERATION = 12.0
_BLOCK = 128


def affinities(graph: Graph, perplexity: float) -> csr_array:
    """The symmetric joint probabilities of neighbours."""
    squares = graph.distances**2 / graph.distances[:, -1:] ** 2
    log_precision = np.zeros((len(squares), 1))
    for halving in range(_BISECTIONS):
        conditional = softmax(-np.exp(log_precision) * squares, axis=1)
        excess = entr(conditional).sum(axis=1, keepdims=True) - np.log(perplexity)
        log_precision += np.sign(excess) * 16 / 2**halving
    directed = graph.matrix(conditional)
    return (directed + directed.T) / (2 * len(squares))


def descend(joint: csr_array, start: FloatArray) -> FloatArray:
    """Gradient descent with momentum, gains and early exaggeration, on scikit-learn's schedule."""
    embedding = start.copy()
    rate = max(len(start) / _EXAGGERATION / 4, 50)
    pairs = triu(joint, format="csr")
    for exaggeration, momentum, steps in ((_EXAGGERATION, 0.5, 250), (1.0, 0.8, 750)):
        update, gains = np.zeros_like(start), np.ones_like(start)
        attraction = exaggeration * pairs
        for _ in range(steps):
            slope = gradient(attraction, embedding)
            gains = np.where(update * slope < 0, gains + 0.2, gains * 0.8).clip(0.01)
            update = momentum * update - rate * gains * slope
            embedding += update
    return embedding


def gradient(pairs: csr_array, embedding: FloatArray) -> FloatArray:
    """Of the Kullback-Leibler divergence. `pairs` is the upper triangle of the affinities."""
    freedom = max(embedding.shape[1] - 1, 1)
    scaled = (embedding / np.sqrt(freedom)).astype(np.float32)
    gaps = scaled.repeat(np.diff(pairs.indptr), axis=0) - scaled.take(pairs.indices, axis=0)
    strengths = pairs.data / (1 + np.einsum("ij,ij->i", gaps, gaps))
    pull = csr_array((strengths, pairs.indices, pairs.indptr), shape=pairs.shape)
    padded = np.column_stack([embedding, np.ones(len(embedding))])
    sums = pull @ padded + pull.T @ padded - _repulsion(scaled, padded.astype(np.float32), freedom)
    return np.asarray(2 * (freedom + 1) / freedom * (sums[:, -1:] * embedding - sums[:, :-1]))


def _repulsion(
    scaled: NDArray[np.float32], values: NDArray[np.float32], freedom: int
) -> FloatArray:
    """Σ_j q_ij / (1 + ‖s_i - s_j‖²) · values_j, from the upper triangle, one strip at a time."""
    norms = np.square(scaled).sum(axis=1, keepdims=True)
    ones = np.ones_like(norms)
    left, right = np.hstack([-2 * scaled, norms + 1, ones]), np.hstack([scaled, ones, norms])
    later = np.triu(np.ones((_BLOCK, _BLOCK), dtype=np.float32), 1)
    sums, total = np.zeros(values.shape), 0.0
    for start in range(0, len(scaled), _BLOCK):
        strip = slice(start, start + _BLOCK)
        spread = left[strip] @ right[start:].T
        spread.clip(1, out=spread)
        kernel = np.log(spread)
        kernel *= -(freedom + 1) / 2
        np.exp(kernel, out=kernel)
        size = len(kernel)
        kernel[:, :size] *= later[:size, :size]
        total += 2 * float(kernel.sum())
        kernel /= spread
        sums[strip] += kernel @ values[start:]
        sums[start:] += kernel.T @ values[strip]
    return sums / total
