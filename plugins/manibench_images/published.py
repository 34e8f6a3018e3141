"""The Atlas paper's tables, under our names. The CSV files hold the figures as printed."""

import csv
from importlib.resources import files

from manibench import Published

_PAPER = "Pitelis, Russell and Agapito, Learning a Manifold as an Atlas, CVPR 2013, supplement"
_SMCE_METRICS = {"smce_nn": "model_nn_error", "smce_clust": "cluster_error"}


def semeion_figures() -> list[Published]:
    """Table 2, with the parameters behind each figure."""
    source = f"{_PAPER}, Table 2. Each figure is the best on test over the paper's parameters."
    return [_figure(row, _params(row), source) for row in _rows("published_semeion.csv")]


def yale_figures() -> list[Published]:
    """Table 1, without its parameters: λ and θ are in the units of features that we lack."""
    source = f"{_PAPER}, Table 1. Measured on other features, so comparable in ordering only."
    return [_figure(row, {}, source) for row in _rows("published_yale_b.csv")]


def _rows(name: str) -> list[dict[str, str]]:
    text = files("manibench_images").joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def _params(row: dict[str, str]) -> dict[str, float]:
    params: dict[str, float] = {}
    if row["k"]:
        params["n_neighbors"] = int(row["k"])
    if row["lambda"]:
        name = "sparsity" if row["method"] in _SMCE_METRICS else "chart_cost"
        params[name] = float(row["lambda"])
    return params


def _figure(row: dict[str, str], params: dict[str, float], source: str) -> Published:
    column = row["method"]
    return Published(
        method="smce" if column in _SMCE_METRICS else column,
        dim=None if column == "none" else int(row["dim"]),
        metric=_SMCE_METRICS.get(column, "model_nn_error"),
        value=float(row["error_percent"]),
        params=params,
        extras={"n_charts": int(row["n_charts"])} if row["n_charts"] else {},
        source=source,
    )
