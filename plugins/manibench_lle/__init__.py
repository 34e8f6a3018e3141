"""Locally linear embedding and its variants."""

import manibench
from manibench.numerics.settings import NEIGHBOR_GRID, NEIGHBOR_PARAMS


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="lle",
            estimator="manibench_lle.standard:LLE",
            params={**NEIGHBOR_PARAMS, "reg": 1e-3},
            grid=NEIGHBOR_GRID,
            citation="Roweis and Saul, Nonlinear dimensionality reduction by locally linear "
            "embedding, Science, 2000",
            summary="Locally linear embedding: keeps the weights that rebuild each point",
        ),
    ]
