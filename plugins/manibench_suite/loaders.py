"""One loader for each way in which the suite's data is stored."""

import json
from dataclasses import replace

import numpy as np

from manibench import Data
from manibench.files.download import locate, located
from manibench_suite.sources import download


def array_pair(points: str, labels: str, image_side: int | None = None) -> Data:
    """Points and labels from two `.npy` files."""
    notes: list[str] = []
    with located(download(points), notes) as path:
        X = np.load(path)
    with located(download(labels), notes) as path:
        y = np.load(path)
    shape = (image_side, image_side) if image_side else None
    return Data(X, y, image_shape=shape, notes=notes)


def matlab(file: str) -> Data:
    """Points and labels from the variables `X` and `Y`."""
    from scipy.io import loadmat

    notes: list[str] = []
    with located(download(file), notes) as path:
        variables = loadmat(path)
        return Data(variables["X"], variables["Y"].ravel(), notes=notes)


def point_list(file: str) -> Data:
    """Points from a JSON list of lists."""
    notes: list[str] = []
    with located(download(file), notes) as path:
        return Data(np.array(json.loads(path.read_bytes()), dtype=np.float64), notes=notes)


def cells(file: str, label: str) -> Data:
    """An h5ad file, with its cells' names, its other columns and its stored embeddings."""
    from manibench.files.loader import load

    path, notes = locate(download(file))
    return replace(load(path, label=label), notes=notes)


def scikit_learn(name: str) -> Data:
    """A table that comes with scikit-learn."""
    from sklearn import datasets

    table = getattr(datasets, f"load_{name}")()
    labels = table.target_names[table.target]
    return Data(table.data, labels, feature_names=[str(word) for word in table.feature_names])
