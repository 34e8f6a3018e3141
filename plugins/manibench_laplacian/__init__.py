"""Laplacian eigenmaps."""

import manibench
from manibench.numerics.settings import NEIGHBOR_GRID, NEIGHBOR_PARAMS


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="laplacian",
            estimator="manibench_laplacian.estimator:LaplacianEigenmaps",
            params=NEIGHBOR_PARAMS,
            grid=NEIGHBOR_GRID,
            citation="Belkin and Niyogi, Laplacian eigenmaps for dimensionality reduction and "
            "data representation, Neural Computation, 2003",
            summary="Laplacian eigenmaps: the smoothest functions on the neighbour graph",
        ),
    ]
