from importlib import import_module
from pkgutil import resolve_name

import pytest

PLUGINS = ["basic", "isomap", "lle", "ltsa", "smce", "laplacian", "tsne", "umap"]
METHODS = {
    method.name: method
    for plugin in PLUGINS
    for method in import_module(f"manibench_{plugin}").manibench_methods()
}
RANKED = [name for name, method in METHODS.items() if method.role == "method"]


@pytest.fixture(scope="session")
def methods():
    return METHODS


@pytest.fixture(params=RANKED)
def name(request):
    """Each method that is neither a control nor a reference."""
    return request.param


@pytest.fixture(scope="session")
def make():
    """Builds a method from its declaration, as the host does."""

    def build(name, dim=2, **params):
        method = METHODS[name]
        for module in method.requires:
            pytest.importorskip(module)
        return resolve_name(method.estimator)(n_components=dim, **{**method.params, **params})

    return build


@pytest.fixture(scope="session")
def r2():
    from manibench_truth.metrics import factor_r2

    return lambda truth, embedding: factor_r2(truth, embedding).mean()
