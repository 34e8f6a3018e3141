"""Atlas: a manifold as overlapping affine charts. With Atlas+, and a control without overlaps."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import manibench

if TYPE_CHECKING:
    from manibench_atlas.estimator import Atlas

__all__ = ["Atlas"]

_CITATION = "Pitelis, Russell and Agapito. Learning a Manifold as an Atlas. CVPR 2013."
_NOTE = "nn_error comes from the charts, without unwrapping. Other scores come from the unwrapping."
_PARAMS = {
    "n_neighbors": "auto",
    "chart_cost": "auto",
    "cost_factor": 1.0,
    "smoothness": 0.0,
    "graph": "directed",
    "unwrap": "auto",
}
_GRID = {"n_neighbors": [4, 7], "cost_factor": [0.3, 1.0, 3.0]}


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="atlas",
            estimator="manibench_atlas:Atlas",
            params=_PARAMS,
            grid=_GRID,
            citation=_CITATION,
            summary="Overlapping affine charts, found by graph cuts",
            without_embedding={"unwrap": None},
            note=_NOTE,
        ),
        manibench.Method(
            name="atlas_plus",
            estimator="manibench_atlas:Atlas",
            params=_PARAMS | {"smoothness": "auto"},
            grid=_GRID,
            citation=_CITATION,
            summary="Atlas with a cost for neighbours in different charts",
            without_embedding={"unwrap": None},
            note=_NOTE,
        ),
    ]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'manibench_atlas' has no attribute {name!r}")
    return getattr(import_module("manibench_atlas.estimator"), name)
