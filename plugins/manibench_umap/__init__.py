"""UMAP and densMAP, where umap-learn is installed."""

import manibench
from manibench.numerics.settings import GRID_DEVELOPED_ON, NEIGHBOR_GRID, NEIGHBOR_PARAMS


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="umap",
            estimator="manibench_umap.estimator:UMAP",
            params={**NEIGHBOR_PARAMS, "min_dist": 0.1},
            grid=NEIGHBOR_GRID,
            developed_on=GRID_DEVELOPED_ON,
            citation="McInnes, Healy and Melville, UMAP: uniform manifold approximation and "
            "projection for dimension reduction, arXiv:1802.03426, 2018",
            summary="UMAP: lays out a fuzzy neighbour graph by attraction and repulsion",
            requires={"umap": 'pip install -e ".[umap]" (in your clone of manibench)'},
        ),
        manibench.Method(
            name="densmap",
            estimator="manibench_umap.estimator:DensMAP",
            params={**NEIGHBOR_PARAMS, "min_dist": 0.1},
            grid=NEIGHBOR_GRID,
            developed_on=GRID_DEVELOPED_ON,
            citation="Narayan, Berger and Cho, Assessing single-cell transcriptomic variability "
            "through density-preserving data visualization, Nature Biotechnology, 2021",
            summary="densMAP: UMAP that also keeps each point's local density",
            requires={"umap": 'pip install -e ".[umap]" (in your clone of manibench)'},
        ),
    ]
