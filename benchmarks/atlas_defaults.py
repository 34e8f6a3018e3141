"""The table in docs/atlas.md: `nn_error` and the number of charts, changing one default at a time.

Usage: python benchmarks/atlas_defaults.py [DATASET ...]
"""

import sys
from typing import Any

from manibench import Data, Output
from manibench.data import RANKING_DEPTH
from manibench.numerics.sharing import sharing
from manibench_atlas import Atlas, LocalPCA
from manibench_classification.metrics import nn_error
from manibench_images import loaders

DATASETS = ("semeion", "digits", "yale_b", "coil20")
DIMS = (2, 10, 30)
VARIANTS: dict[str, tuple[type[Atlas], dict[str, Any]]] = {
    "Defaults": (Atlas, {}),
    "Symmetric graph": (Atlas, {"graph": "symmetric"}),
    "Interior rule": (Atlas, {"neighbor_rule": "interior"}),
    "k = 9": (Atlas, {"n_neighbors": 9}),
    "`atlas_plus`": (Atlas, {"smoothness": "auto"}),
    "`local_pca`": (LocalPCA, {}),
}


def error(data: Data, output: Output) -> str:
    score = nn_error(data, output)
    assert score is not None
    return f"{score.value:.2f}"


def cell(data: Data, atlas: Atlas) -> str:
    ranking = atlas.fit(data.X).rank_neighbors(RANKING_DEPTH)
    return f"{error(data, Output(neighbors=ranking))} ({atlas.n_charts_})"


def main(names: list[str]) -> None:
    print("| Data, no reduction | d |", " | ".join(VARIANTS), "|")
    print("|---" * (len(VARIANTS) + 2) + "|")
    for name in names:
        data = getattr(loaders, name)()
        title = f"`{name}`, {error(data, Output(data.X))}"
        for dim in DIMS:
            cells = [
                cell(data, method(dim, unwrap=None, random_state=0, **params))
                for method, params in VARIANTS.values()
            ]
            print(f"| {title} | {dim} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with sharing():
        main(sys.argv[1:] or list(DATASETS))
