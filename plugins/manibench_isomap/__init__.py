"""Isomap."""

import manibench
from manibench.numerics.settings import GRAPH_PARAMS, GRID_DEVELOPED_ON, NEIGHBOR_GRID


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="isomap",
            estimator="manibench_isomap.estimator:Isomap",
            params={**GRAPH_PARAMS, "n_landmarks": "auto"},
            grid=NEIGHBOR_GRID,
            developed_on=GRID_DEVELOPED_ON,
            citation="Tenenbaum, de Silva and Langford, A global geometric framework for "
            "nonlinear dimensionality reduction, Science, 2000",
            summary="Classical scaling of graph geodesics, with landmarks on large data",
        ),
    ]
