"""Laplacian eigenmaps and diffusion maps."""

import manibench
from manibench.numerics.settings import GRAPH_PARAMS, GRID_DEVELOPED_ON, NEIGHBOR_GRID


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="laplacian",
            estimator="manibench_laplacian.estimator:LaplacianEigenmaps",
            params=GRAPH_PARAMS,
            grid=NEIGHBOR_GRID,
            developed_on=GRID_DEVELOPED_ON,
            citation="Belkin and Niyogi, Laplacian eigenmaps for dimensionality reduction and "
            "data representation, Neural Computation, 2003",
            summary="Laplacian eigenmaps: the smoothest functions on the neighbour graph",
        ),
        manibench.Method(
            name="diffusion_map",
            estimator="manibench_laplacian.diffusion:DiffusionMap",
            params={**GRAPH_PARAMS, "diffusion_time": 1},
            grid=NEIGHBOR_GRID,
            developed_on=GRID_DEVELOPED_ON,
            citation="Coifman and Lafon, Diffusion maps, Applied and Computational Harmonic "
            "Analysis, 2006",
            summary="Diffusion maps: the slowest modes of a random walk, corrected for density",
        ),
    ]
