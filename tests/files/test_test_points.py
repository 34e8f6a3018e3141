import hashlib
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from manibench import Data, InputError
from manibench.numerics import principal
from manibench.preparation import prepare, steps
from manibench.run.loading import checked

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 6)) * np.arange(1, 7) + 3
TEST = RNG.normal(size=(20, 6)) * 9 - 5
STEPS = [
    {"standardize": True},
    {"normalize": True},
    {"pca": 3},
    {"standardize": True, "pca": 2},
    {"standardize": True, "normalize": True, "pca": 4},
]


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("asked", STEPS, ids=str)
@pytest.mark.parametrize("block", [50, 2**22])
def test_a_test_point_is_prepared_as_its_twin_in_training(monkeypatch, store, asked, block):
    monkeypatch.setattr(steps, "_BLOCK_ELEMENTS", block)
    data = prepare(Data(store(X), X_test=store(np.r_[X[:5], TEST])), 0, **asked)
    np.testing.assert_allclose(data.X_test[:5], data.X[:5], atol=1e-12)


@pytest.mark.parametrize("asked", [*STEPS, {"noise": 0.5}, {"subsample": 30}], ids=str)
def test_test_points_change_no_training_point_and_no_input_changes(asked):
    given = Data(X.copy(), X_test=TEST.copy())
    assert np.array_equal(prepare(given, 0, **asked).X, prepare(Data(X), 0, **asked).X)
    assert np.array_equal(given.X, X)
    assert np.array_equal(given.X_test, TEST)


def test_test_points_get_noise_of_their_own():
    data = prepare(Data(np.zeros((500, 4)), X_test=np.zeros((500, 4))), 0, noise=2.0)
    assert data.X_test.std() == pytest.approx(2, rel=0.05)
    assert abs(np.corrcoef(data.X.ravel(), data.X_test.ravel())[0, 1]) < 0.1


@pytest.mark.parametrize("asked", [*STEPS, {"noise": 0.5}], ids=str)
def test_blocks_change_no_result(monkeypatch, asked):
    whole = prepare(Data(X), 0, **asked).X
    monkeypatch.setattr(steps, "_BLOCK_ELEMENTS", 50)
    np.testing.assert_allclose(prepare(Data(X), 0, **asked).X, whole, 0, 1e-12 * ("pca" in asked))


def test_preparation_holds_one_copy_of_large_data(monkeypatch):
    monkeypatch.setattr(steps, "_BLOCK_ELEMENTS", 2**14)
    monkeypatch.setattr(principal, "_BLOCK_ELEMENTS", 2**14)
    pixels = RNG.integers(256, size=(20_000, 40), dtype=np.uint8)
    asked = {"noise": 1.0, "standardize": True, "normalize": True, "pca": 2}
    prepare(Data(pixels[:1000]), 0, **asked)
    tracemalloc.start()
    checked(prepare(Data(pixels), 0, **asked))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.4 * 8 * pixels.size


def test_the_checksum_covers_the_new_fields_only_where_they_are_given():
    plain = Data(X)
    assert checked(plain).checksum == hashlib.sha256(b"TrueX(60, 6)" + X.tobytes()).hexdigest()
    changes = [
        {},
        {"X_test": TEST},
        {"X_test": TEST + 1},
        {"sequence": True},
        {"skeleton": [[0, 1]]},
    ]
    assert len({checked(replace(plain, **change)).checksum for change in changes}) == len(changes)


def test_a_skeleton_does_not_outlive_its_coordinates():
    body = Data(X, skeleton=[[0, 1]])
    assert prepare(body, 0, noise=1.0, subsample=9).skeleton is not None
    assert all(prepare(body, 0, **asked).skeleton is None for asked in STEPS)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"X_test": TEST[:, :5]}, "X_test must have rows of 6 values"),
        ({"X_test": TEST[:0]}, "X_test must have rows"),
        ({"X_test": TEST * np.inf}, r"X_test\[0, 0\] is"),
        ({"skeleton": [[0, 2]]}, "pairs of joints, from 0 to 1"),
        ({"skeleton": [0, 1]}, "pairs of joints"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(InputError, match=message):
        checked(prepare(Data(X, **fields), 0))


@pytest.mark.parametrize("shape", [(300, 120), (120, 300)])
@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"_SVD_WORK": 0},
        {"_SVD_WORK": 0, "_DENSE_ORDER": 0},
        {"_SVD_WORK": 0, "_FORMED_ORDER": 0},
    ],
)
def test_every_solver_finds_scikit_learn_s_components(monkeypatch, shape, limits):
    for name, value in (limits | {"_BLOCK_ELEMENTS": 0, "_SHORTEST_BLOCK": 70}).items():
        monkeypatch.setattr(principal, name, value)
    points = np.random.default_rng(1).normal(size=shape) + 1e4
    peer, found = PCA(4, svd_solver="full").fit(points), principal.principal_components(points, 4)
    np.testing.assert_allclose(found.project(points), peer.transform(points), atol=1e-7)
    np.testing.assert_allclose(found.variances / found.total, peer.explained_variance_ratio_)
