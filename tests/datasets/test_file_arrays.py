import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from scipy.spatial.distance import pdist

from manibench import InputError
from manibench_files import loader, prepare
from manibench_files.loader import load

X = np.random.default_rng(0).normal(size=(40, 6)).clip(0)
Y = np.arange(40) % 3
NAMES = np.array(["ant", "bee", "horse"])[Y]


def assert_clean(data):
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(np.unique(data.labels, return_inverse=True)[1], Y)


def test_npy_takes_its_label_from_a_column(tmp_path):
    np.save(tmp_path / "t.npy", np.c_[X, Y])
    assert_clean(load(tmp_path / "t.npy", label=-1))
    np.save(tmp_path / "t.npy", np.rec.fromarrays([*X.T, NAMES.astype("S")]))
    assert_clean(load(tmp_path / "t.npy", label="f6"))


def test_stack_of_images_keeps_its_shape(tmp_path):
    np.save(tmp_path / "t.npy", X.reshape(40, 2, 3))
    data = load(tmp_path / "t.npy")
    np.testing.assert_array_equal(data.X, X)
    assert data.image_shape == (2, 3)
    assert load(tmp_path / "t.npy", pca=2).image_shape is None


@pytest.mark.parametrize("labels", [Y, Y[None], NAMES, NAMES.astype(object), np.eye(3)[Y]])
@pytest.mark.parametrize("store", [np.asarray, sparse.csc_matrix])
def test_mat_takes_labels_as_matlab_users_keep_them(tmp_path, labels, store):
    savemat(tmp_path / "t.mat", {"fea": store(X), "gnd": labels})
    assert_clean(load(tmp_path / "t.mat", label="gnd"))


def test_points_in_columns_are_noticed(tmp_path):
    savemat(path := tmp_path / "t.mat", {"fea": X.T, "gnd": Y, "pose": X.T[:2]})
    with pytest.raises(InputError, match=r"dataset\.transpose=true"):
        load(path, label="gnd", truth="pose")
    data = load(path, label="gnd", truth="pose", transpose=True)
    assert_clean(data)
    np.testing.assert_array_equal(data.truth, X[:, :2])


def test_npz_asks_which_of_two_matrices(tmp_path):
    np.savez(path := tmp_path / "t.npz", one=X, two=2 * X, y=NAMES)
    with pytest.raises(InputError, match=r"dataset\.key: 'one', 'two'"):
        load(path, label="y")
    assert_clean(load(path, label="y", key="one"))


def test_h5ad_has_genes_layers_and_annotations(tmp_path):
    cells = anndata.AnnData(
        sparse.csr_matrix(X),
        obs=pd.DataFrame({"type": NAMES, "age": X[:, 1]}, index=list(map(str, range(40)))),
        var=pd.DataFrame(index=["Id", "b", "c", "d", "MT-1", "MT-2"]),
        layers={"double": 2 * X},
        obsm={"X_pca": X[:, :2]},
    )
    # Newer pandas stores text in arrays that anndata writes only on request.
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(path := tmp_path / "t.h5ad")
    assert_clean(load(path, label="Type"))
    np.testing.assert_array_equal(load(path, key="double", drop="mt-*").X, 2 * X[:, :4])
    data = load(path, key="X_pca", truth="age")
    np.testing.assert_array_equal(np.c_[data.X, data.truth], X[:, [0, 1, 1]])


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
def test_missing_value_is_named(tmp_path, store):
    points = X.copy()
    points[6, 2] = np.nan
    savemat(tmp_path / "t.mat", {"X": store(points)})
    with pytest.raises(InputError, match="Row 7, column 3 is missing"):
        load(tmp_path / "t.mat")


def test_nothing_is_unpickled(tmp_path, monkeypatch):
    np.save(tmp_path / "t.npy", X.astype(object))
    np.savez(tmp_path / "t.npz", X=X, y=NAMES.astype(object))
    monkeypatch.setattr(pickle, "load", lambda *a, **k: pytest.fail("unpickled"))
    for name, label in ("t.npy", None), ("t.npz", "y"):
        with pytest.raises(InputError, match="pickled objects"):
            load(tmp_path / name, label=label)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "h5ad", "xlsx", "parquet", "gz", "pdf"])
def test_damaged_or_foreign_file_gets_a_message(tmp_path, suffix):
    (tmp_path / f"t.{suffix}").write_bytes(b"not what it says" * 20)
    with pytest.raises(InputError, match=rf"^t\.{suffix}: Cannot read"):
        load(tmp_path / f"t.{suffix}")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "h5ad"])
def test_missing_extra_gives_the_install_command(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(loader, "find_spec", lambda name: None)
    (tmp_path / f"t.{suffix}").touch()
    with pytest.raises(InputError, match=rf'pip install "\.\[{suffix}\]"'):
        load(tmp_path / f"t.{suffix}")


def test_subsample_follows_the_seed_and_keeps_rows_whole(tmp_path):
    np.savez(path := tmp_path / "t.npz", X=X, y=Y, row=np.arange(40))
    first, again, other = (
        load(path, seed, label="y", truth="row", subsample=15) for seed in [0, 0, 1]
    )
    rows = first.truth[:, 0].astype(int)
    assert len(set(rows)) == 15
    np.testing.assert_array_equal(np.c_[first.X, first.labels], np.c_[X, Y][rows])
    assert first.truth.tolist() == again.truth.tolist() != other.truth.tolist()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("pca", [None, 3, 7])
def test_standardising_and_pca_match_the_svd(tmp_path, store, pca):
    savemat(tmp_path / "t.mat", {"X": store(np.c_[X, np.full(40, 0.1)])})
    u, s, _ = np.linalg.svd((X - X.mean(axis=0)) / X.std(axis=0), full_matrices=False)
    found = load(tmp_path / "t.mat", standardize=True, pca=pca).X
    np.testing.assert_allclose(pdist(found), pdist((u * s)[:, :pca]), atol=1e-9)


def test_large_sparse_matrix_is_refused_unless_it_is_reduced(tmp_path, monkeypatch):
    monkeypatch.setattr(prepare, "MAX_DENSE_GB", 1e-6)
    sparse.save_npz(path := tmp_path / "t.npz", sparse.csr_matrix(X))
    with pytest.raises(InputError, match=r"dataset\.pca"):
        load(path)
    assert load(path, pca=2).X.shape == (40, 2)
