import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from manibench import InputError
from manibench.files.objects import from_object
from manibench.preparation import prepare

X = np.random.default_rng(0).normal(size=(20, 3))
Y = np.arange(20) % 2
NAMES = [f"c{i}" for i in range(20)]
FRAME = pd.DataFrame(X, columns=list("abc"))


def test_frame_of_plain_numbers_keeps_every_column_but_an_id():
    frame = FRAME.assign(t=range(20), key=Y + 3, cluster=Y, flag=Y > 0)
    data = from_object(frame.assign(cell_id=range(20), sample=range(20)), Y)
    np.testing.assert_array_equal(data.X, frame.to_numpy(float))
    np.testing.assert_array_equal(data.labels, Y)


def test_frame_follows_the_rules_for_files():
    frame = FRAME.assign(n=range(20), site="Ulm", kind=pd.Categorical(Y)).set_axis(NAMES)
    data = from_object(frame, "kind", ["b", "c"])
    np.testing.assert_array_equal(np.c_[data.X, data.truth, data.labels], np.c_[X, Y])
    assert data.ids.tolist() == NAMES
    assert set(data.columns) == set(frame)


def test_only_an_index_that_says_something_gives_ids():
    assert from_object(FRAME).ids is None
    assert from_object(pd.concat([FRAME, FRAME])).ids is None
    assert from_object(FRAME[5:]).ids[0] == "5"
    assert from_object(FRAME.assign(id=NAMES)[5:]).ids[0] == "c5"


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("backed", [False, True])
def test_anndata_gives_its_annotations(tmp_path, store, backed):
    cells = anndata.AnnData(store(X), pd.DataFrame({"kind": Y}, NAMES), obsm={"X_umap": X[:, :2]})
    if backed:
        with anndata.settings.override(allow_write_nullable_strings=True):
            cells.write_h5ad(tmp_path / "t.h5ad")
        cells = anndata.read_h5ad(tmp_path / "t.h5ad", backed="r")
    data = prepare(from_object(cells if backed else cells[:], "kind", "X_umap"), 0)
    np.testing.assert_array_equal(np.c_[data.X, data.labels, data.truth], np.c_[X, Y, X[:, :2]])
    assert (data.ids.tolist(), list(data.embeddings)) == (NAMES, ["X_umap"])


@pytest.mark.parametrize(
    ("points", "label", "message"),
    [
        (X, "kind", "give the label as an array"),
        (FRAME, "kind", "Unknown column 'kind'"),
        (FRAME.assign(b=pd.array([None] + [1] * 19)), Y, r"column 'b' is missing\. Correct it\.$"),
    ],
)
def test_fault_is_named(points, label, message):
    with pytest.raises(InputError, match=message):
        from_object(points, label)


def test_labels_and_truth_in_another_order_are_matched_by_their_index():
    frame, labels = FRAME.set_axis(NAMES), pd.Series(Y, NAMES)
    for points in (frame, anndata.AnnData(frame)):
        data = from_object(points, labels[::-1], frame[::-1])
        np.testing.assert_array_equal(np.c_[data.labels, data.truth], np.c_[Y, X])
    np.testing.assert_array_equal(from_object(frame, pd.Series(Y)).labels, Y)


def test_a_default_index_in_another_order_is_ambiguous():
    for points, labels in ((FRAME[::-1], pd.Series(Y)), (FRAME, pd.Series(Y)[::-1])):
        with pytest.raises(InputError, match="index of labels is that of X in another order"):
            from_object(points, labels)
