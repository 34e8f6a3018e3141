import inspect
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from manibench import Inapplicable
from manibench_toys.surfaces import s_curve

X = np.random.default_rng(0).normal(size=(70, 4))


def test_declared_defaults_are_the_estimators(make, methods, name):
    signature = inspect.signature(type(make(name))).parameters
    defaults = {key: value.default for key, value in signature.items()}
    for set_by_host in "n_components", "random_state", "n_clusters":
        defaults.pop(set_by_host, None)
    assert defaults == methods[name].params
    assert methods[name].citation
    assert math.prod(map(len, methods[name].grid.values())) == (1 if name == "pca" else 6)


@pytest.mark.parametrize("dim", [1, 2, 10, 20])
@pytest.mark.parametrize(
    "name",
    [
        *("isomap", "lle", "lle_adaptive", "hessian_lle", "modified_lle"),
        *("ltsa", "ltsa_adaptive", "wltsa", "laplacian", "umap"),
    ],
)
def test_every_grid_point_is_valid_and_distinct(make, methods, name, dim):
    scales = methods[name].grid["neighbor_scale"]
    assert len({make(name, dim, neighbor_scale=scale)._links(2000) for scale in scales}) == 6


def test_slow_settings_are_refused_before_any_work(make):
    with pytest.raises(Inapplicable, match=r"dim=30 .*n_neighbors=496"):
        make("hessian_lle", 30).memory_needed(2000, 256)
    with pytest.raises(Inapplicable, match="dim=10 allows 5000 points"):
        make("tsne", 10).memory_needed(20000, 256)


def test_declarations_import_nothing_heavy(methods):
    packages = {method.estimator.split(".")[0] for method in methods.values()}
    code = f"import sys, {', '.join(packages)}; print({{'scipy', 'numba'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_fit_repeats_leaves_its_input_and_survives_pickling(make, name):
    given = X.copy()
    model = make(name)
    embedding = model.fit_transform(given)
    assert np.array_equal(given, X)
    assert np.array_equal(make(name).fit_transform(X), embedding)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).transform(X), embedding)


@pytest.mark.parametrize("name", ["random", "tsne", "umap"])
def test_the_seed_decides(make, name):
    first, again, other = (make(name, random_state=seed).fit_transform(X) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_chance_is_unrelated_to_data_drawn_from_its_seed(make):
    noise = make("random", 4, random_state=0).fit_transform(X)
    assert abs(np.corrcoef(noise.ravel(), X.ravel())[0, 1]) < 0.2


def test_none_keeps_the_data(make):
    assert np.array_equal(make("none", 4).fit_transform(X), X)


@pytest.mark.parametrize("name", ["isomap", "ltsa", "wltsa", "hessian_lle", "modified_lle"])
def test_new_points_land_among_the_old_in_each_component(make, r2, name):
    sheet = s_curve(700)
    model = make(name).fit(np.vstack([sheet.X[:600], sheet.X[:600] + 100]))
    for old, shift in (slice(600), 0), (slice(600, None), 100):
        joined = np.vstack([model.embedding_[old], model.transform(sheet.X[600:] + shift)])
        assert r2(sheet.truth, joined) > 0.96


@pytest.mark.parametrize("name", ["pca", "lle", "ltsa", "isomap", "smce"])
def test_scikit_learn_accepts_it(make, name):
    check_estimator(make(name), on_skip=None)
