"""Atlas: a manifold as overlapping affine charts. With its variants, and a control."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import manibench

if TYPE_CHECKING:
    from manibench_atlas.ensemble import AtlasEnsemble
    from manibench_atlas.estimator import Atlas
    from manibench_atlas.local_pca import LocalPCA

__all__ = ["Atlas", "AtlasEnsemble", "LocalPCA"]

_LAZY = {"Atlas": "estimator", "AtlasEnsemble": "ensemble", "LocalPCA": "local_pca"}

_CITATION = "Pitelis, Russell and Agapito, Learning a manifold as an atlas, CVPR, 2013"
_CHARTS_ONLY = {"unwrap": None}
_SHARED = {"cost_factor": 1.0, "unwrap": "auto", "neighbor_search": "auto"}
_COMMON = {"n_neighbors": "auto", "chart_cost": "auto"} | _SHARED
_PARAMS = _COMMON | {"smoothness": 0.0, "graph": "directed", "neighbor_rule": "denoised"}
_GRID = {"cost_factor": (0.125, 0.25, 0.5, 1.0, 2.0, 4.0)}
_DEVELOPED_ON = (
    *("digits", "semeion", "yale_b", "coil20", "frey_faces", "isomap_faces"),
    *("cnae9", "sms", "har", "svhn", "bank", "pendigits", "wifi", "segmentation", "lymphoma"),
    *("breast_cancer", "fashion_mnist"),
    *("swiss_roll", "swiss_hole", "s_curve", "gaussian_peak", "twin_peaks", "sphere", "torus"),
)


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="atlas",
            estimator="manibench_atlas.estimator:Atlas",
            params=_PARAMS,
            grid=_GRID,
            citation=_CITATION,
            summary="Overlapping affine charts, found by graph cuts",
            without_embedding=_CHARTS_ONLY,
            developed_on=_DEVELOPED_ON,
        ),
        manibench.Method(
            name="atlas_plus",
            estimator="manibench_atlas.estimator:Atlas",
            params=_PARAMS | {"smoothness": "auto"},
            grid=_GRID,
            citation=_CITATION,
            summary="Atlas with a cost for neighbours in different charts",
            without_embedding=_CHARTS_ONLY,
            developed_on=_DEVELOPED_ON,
        ),
        manibench.Method(
            name="atlas_ensemble",
            estimator="manibench_atlas.ensemble:AtlasEnsemble",
            params=_COMMON | {"n_atlases": 8, "shrinkage": 0.4},
            grid={"cost_factor": (0.25, 0.5, 1.0), "shrinkage": (0.0, 0.4)},
            citation=f"This project's extension of {_CITATION}",
            summary="Distances averaged over several atlases, then smoothed",
            without_embedding=_CHARTS_ONLY,
            developed_on=_DEVELOPED_ON,
            note="Not in the Atlas paper.",
            form_of="atlas",
        ),
        manibench.Method(
            name="local_pca",
            estimator="manibench_atlas.local_pca:LocalPCA",
            params={"n_charts": "auto"} | _SHARED,
            grid=_GRID,
            citation="Kambhatla and Leen, Dimension reduction by local principal component "
            "analysis, Neural Computation, 1997",
            summary="k-means, then PCA in each cluster: Atlas without its overlapping charts",
            role="control",
            without_embedding=_CHARTS_ONLY,
            developed_on=_DEVELOPED_ON,
            note="By default its time includes finding Atlas's number of charts.",
        ),
    ]


@manibench.hookimpl
def manibench_outputs() -> list[manibench.OutputKind]:
    return [
        manibench.OutputKind(name, "chart_layout", f"manibench_atlas.outputs:{name}")
        for name in ("charts", "overlap")
    ]


@manibench.hookimpl
def manibench_figures() -> list[manibench.Figure]:
    return [
        manibench.Figure(
            name="charts",
            function="manibench_atlas.figures:draw_charts",
            needs=("charts", "overlap"),
            caption="Points coloured by their chart. Rings lie where charts overlap.",
        )
    ]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'manibench_atlas' has no attribute {name!r}")
    return getattr(import_module(f"manibench_atlas.{_LAZY[name]}"), name)
