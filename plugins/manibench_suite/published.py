"""The survey's figures, for the techniques and metrics that are ours too.

The CSV file holds the figures as published, and the parameters under our names. docs/datasets.md
says what is left out, and why.
"""

import csv
import json
from importlib.resources import files

from manibench import Published

SURVEY = (
    "Espadoto, Martins, Kerren, Hirata and Telea, Towards a Quantitative Survey of Dimension "
    "Reduction Techniques, IEEE TVCG"
)

# The survey sorts equal distances in no set order, which on average gives them their mean rank.
_LOCAL_PARAMS = {"n_neighbors": 7, "ties": "mean"}
_CHOICE = "Each figure is at the best of the survey's grid, by its own combined score."
_OWN_POINT = "It used scikit-learn's, which leaves a point out of its own neighbourhood."
_DIFFERENCES = {
    "random_projection": "It used another random draw.",
    "mds": "It took the best of 2 or 4 random starts, where ours starts from PCA.",
    "modified_lle": "It used scikit-learn's, which may keep more weight vectors for a point.",
    "hessian_lle": _OWN_POINT,
    "ltsa": _OWN_POINT,
    "tsne": "It used Multicore t-SNE from a random start, and also tuned exaggeration and steps.",
}


def survey_figures() -> dict[str, list[Published]]:
    """The figures of each data set, by its name."""
    text = files("manibench_suite").joinpath("published_survey.csv").read_text(encoding="utf-8")
    figures: dict[str, list[Published]] = {}
    for row in csv.DictReader(text.splitlines()):
        figures.setdefault(row["dataset"], []).extend(_figures(row))
    return figures


def _figures(row: dict[str, str]) -> list[Published]:
    method = row["method"]
    settings = (setting.split("=") for setting in row["params"].split())
    params = {name: json.loads(value) for name, value in settings}
    source = f"{SURVEY}. {_CHOICE} {_DIFFERENCES.get(method, '')}".strip()
    local = [
        Published(method, 2, name, float(row[name]), params, {}, source, _LOCAL_PARAMS)
        for name in ("trustworthiness", "continuity")
    ]
    rho = round(2 * float(row["shepard_rescaled"]) - 1, 4)
    converted = f"{source} It gives (1 + ρ) / 2, which is shown here as ρ."
    return [*local, Published(method, 2, "shepard", rho, params, source=converted)]
