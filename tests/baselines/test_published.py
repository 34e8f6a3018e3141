"""Semeion at the settings of Table 2 in the supplement of Pitelis et al., CVPR 2013."""

import pytest

from manibench import Output
from manibench_classification.groups import cluster_error
from manibench_classification.metrics import nn_error
from manibench_images.loaders import semeion


@pytest.fixture(scope="module")
def data(need_data):
    need_data("semeion.data")
    return semeion()


@pytest.mark.parametrize(
    ("name", "dim", "params", "published", "tolerance"),
    [
        ("none", 256, {}, 10.92, 0.3),
        ("pca", 2, {}, 61.57, 0.4),
        ("pca", 10, {}, 12.15, 0.4),
        ("pca", 32, {}, 8.58, 0.4),
        ("lle", 5, {"n_neighbors": 5}, 15.84, 0.5),
        ("lle", 21, {"n_neighbors": 8}, 9.80, 0.5),
        ("lle", 31, {"n_neighbors": 8}, 9.54, 0.5),
        ("ltsa", 5, {"n_neighbors": 42}, 23.94, 1.0),
        ("ltsa", 10, {"n_neighbors": 36}, 11.78, 1.0),
        ("ltsa", 31, {"n_neighbors": 43}, 10.16, 1.0),
        ("smce", 5, {"sparsity": 61.0}, 18.53, 0.7),
        ("smce", 12, {"sparsity": 16.0}, 9.26, 0.7),
        ("smce", 20, {"sparsity": 0.32}, 11.59, 0.7),
    ],
)
def test_the_published_error_is_reproduced(make, data, name, dim, params, published, tolerance):
    embedding = make(name, dim, **params).fit_transform(data.X)
    assert nn_error(data, Output(embedding)).value == pytest.approx(published, abs=tolerance)


@pytest.mark.parametrize("sparsity", [120.0, 9.0])
def test_smce_clusters_the_digits(make, data, sparsity):
    model = make("smce", sparsity=sparsity, n_clusters=10).fit(data.X)
    assert cluster_error(data, Output(clusters=model.clusters_)).value <= 33
