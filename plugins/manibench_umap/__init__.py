"""UMAP, where umap-learn is installed."""

import manibench
from manibench.numerics.settings import NEIGHBOR_GRID, NEIGHBOR_PARAMS


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="umap",
            estimator="manibench_umap.estimator:UMAP",
            params={**NEIGHBOR_PARAMS, "min_dist": 0.1},
            grid=NEIGHBOR_GRID,
            citation="McInnes, Healy and Melville, UMAP: uniform manifold approximation and "
            "projection for dimension reduction, arXiv:1802.03426, 2018",
            summary="UMAP: lays out a fuzzy neighbour graph by attraction and repulsion",
            requires={"umap": 'pip install ".[umap]"'},
        ),
    ]
