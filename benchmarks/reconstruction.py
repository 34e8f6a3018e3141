"""Every model, widened and not, with its paired difference from widened Atlas.

    python benchmarks/reconstruction.py [pose] [swapped] [digits]

`pose` has the two motion capture data sets, and `swapped` the same takes in other roles. `digits`
hides half of the pixels, and adds scikit-learn's KNNImputer.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.impute import KNNImputer

import manibench_mocap
from manibench import Data, Output, Score
from manibench.data import FloatArray
from manibench_atlas import Atlas, LocalPCA
from manibench_basic.estimators import PCA
from manibench_images.loaders import digits
from manibench_mocap.loader import load
from manibench_reconstruction.completion import completion_error
from manibench_reconstruction.pose import pose_error
from manibench_reconstruction.references import Gaussian, NearestPoint

SWAPPED = [
    (["02_02.amc"], "02_01.amc", 1),
    (["02_08.amc", "02_09.amc"], "02_07.amc", 4),
    (["02_07.amc", "02_09.amc"], "02_08.amc", 4),
]

Metric = Callable[..., Any]


class Imputer(KNNImputer):  # type: ignore[misc]
    def impute(self, X: FloatArray) -> Any:
        return self.transform(X)


def models(dim: int, seed: int = 0) -> dict[str, Any]:
    return {
        "atlas": Atlas(dim, unwrap=None, random_state=seed),
        "local_pca": LocalPCA(dim, unwrap=None, random_state=seed),
        "pca": PCA(dim),
        "gaussian": Gaussian(),
        "nearest_point": NearestPoint(),
    }


def scores(metric: Metric, data: Data, model: Any, seed: int) -> dict[str, Score]:
    """The test score, widened and plain, from one fit."""
    sizes: list[int] = []

    def fit_model(train: FloatArray) -> Any:
        if not sizes:
            sizes.append(len(train))
            model.fit(train)
        # The later, smaller fits give only the validation score, which is not shown.
        return model if len(train) == sizes[0] else NearestPoint().fit(train)

    kinds = {"widened": True, "plain": False} if hasattr(model, "widening") else {"": False}
    output = Output(seed=seed, fit_model=fit_model)
    return {kind: metric(data, output, widen=widen) for kind, widen in kinds.items()}


def compare(title: str, metric: Metric, data: Data, named: dict[str, Any], seed: int = 0) -> None:
    print(f"\n{title}: score, and that minus the first, with an uncorrected 95 % interval")
    first = None
    for name, model in named.items():
        for kind, score in scores(metric, data, model, seed).items():
            first = first or score
            gaps = np.ravel(score.replicates) - np.ravel(first.replicates)
            half = stats.t.ppf(0.975, len(gaps) - 1) * np.sqrt((len(gaps) - 1) * gaps.var())
            gap = score.value - first.value
            line = f"{name:15}{kind:8}{score.value:7.3f} {gap:+7.3f} ±{half:.3f}"
            if kind == "widened":
                line += f"  {model.widening()['reconstruct' if data.sequence else 'impute']}"
            print(line, flush=True)


def pose() -> None:
    for dataset in manibench_mocap.manibench_datasets():
        data = load(**dataset.arguments)
        for dim in dataset.dims:
            compare(f"{dataset.name}, d = {dim}", pose_error, data, models(dim))


def swapped() -> None:
    for training, test, step in SWAPPED:
        title = f"{' and '.join(training)} → {test}, d = 10"
        compare(title, pose_error, load(training, test, step), models(10))


def half_of_digits() -> None:
    peers = {f"KNNImputer({k})": Imputer(n_neighbors=k) for k in (3, 5, 10)}
    for dim, seed in (10, 0), (10, 1), (10, 2), (2, 0):
        title = f"digits, d = {dim}, seed {seed}"
        compare(title, completion_error, digits(), models(dim, seed) | peers, seed)


if __name__ == "__main__":
    parts = {"pose": pose, "swapped": swapped, "digits": half_of_digits}
    for part in sys.argv[1:] or parts:
        parts[part]()
