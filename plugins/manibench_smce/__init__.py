"""Sparse manifold clustering and embedding."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import manibench
from manibench.numerics.settings import GRAPH_PARAMS

if TYPE_CHECKING:
    from manibench_smce.estimator import SMCE

__all__ = ["SMCE"]


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="smce",
            estimator="manibench_smce.estimator:SMCE",
            params={**GRAPH_PARAMS, "sparsity": 10.0},
            grid={"sparsity": (0.3, 3.0, 10.0, 30.0, 100.0, 300.0)},
            developed_on=("semeion", "coil20"),
            citation="Elhamifar and Vidal, Sparse manifold clustering and embedding, NIPS, 2011",
            summary="Sparse manifold clustering and embedding: neighbours by sparse coding",
        ),
    ]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("manibench_smce.estimator"), name)
