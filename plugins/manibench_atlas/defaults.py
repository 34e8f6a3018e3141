"""Defaults that follow the data's scale and noise, by one rule for all data."""

import numpy as np
from scipy.sparse import csr_array

from manibench.data import FloatArray

DEFAULT_GRAPH = "symmetric"


def default_n_neighbors(X: FloatArray, dim: int) -> int:
    return min(7, len(X) - 1)


def default_chart_cost(X: FloatArray, graph: csr_array, dim: int) -> float:
    return 0.3 * float(np.mean(graph.data**2))


def default_smoothness(X: FloatArray, graph: csr_array, dim: int) -> float:
    return 0.1 * default_chart_cost(X, graph, dim)
