"""What the tables do not show: the widenings that were chosen, and scikit-learn's KNNImputer.

python benchmarks/reconstruction.py
"""

from types import SimpleNamespace

from sklearn.impute import KNNImputer

import manibench_mocap
from manibench import Output
from manibench_atlas import Atlas, LocalPCA
from manibench_basic.estimators import PCA
from manibench_images.loaders import digits
from manibench_mocap.loader import load
from manibench_reconstruction.completion import completion_error


def widenings() -> None:
    """Only the training takes are used."""
    options = {"unwrap": None, "random_state": 0}
    for dataset in manibench_mocap.manibench_datasets():
        X = load(**dataset.arguments).X
        for dim in dataset.dims:
            for model in Atlas(dim, **options), LocalPCA(dim, **options), PCA(dim):
                chosen = model.fit(X).widening()["reconstruct"]
                print(f"{dataset.name}, {type(model).__name__}, d = {dim}: {chosen}")


def knn_imputer() -> None:
    """On the points and masks that `completion_error` gives every method."""
    for k in 3, 5, 10:
        output = Output(
            fit_model=lambda X, k=k: SimpleNamespace(
                impute=KNNImputer(n_neighbors=k).fit(X).transform
            )
        )
        print(
            f"digits, KNNImputer, {k} neighbours: {completion_error(digits(), output).value:.1f} %"
        )


if __name__ == "__main__":
    widenings()
    knn_imputer()
