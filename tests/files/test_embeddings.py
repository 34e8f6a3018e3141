import csv
import os
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

from manibench import InputError
from manibench.files.embeddings import as_embedding, read_embedding
from manibench.files.exports import write_h5ad, write_table

IDS = [
    "007",
    "NA",
    "1e5",
    "=1+1",
    "'=1+1",
    "-5",
    "-x",
    "@a",
    " a ",
    'a,"b"\nc',
    "7.0",
    "é",
    "total",
]
N = len(IDS)
Y = np.random.default_rng(0).normal(size=(N, 2)) * [1e-200, 1]
FRAME = pd.DataFrame(
    {
        "row": np.arange(N)[::-1] * 2,
        "id": IDS,
        "label": ["+cmd", "b"] * 6 + ["Total"],
        "x1": Y[:, 0],
        "x2": Y[:, 1],
        "=score": [np.nan] * (N - 1) + [0.5],
    }
)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npz"])
@pytest.mark.parametrize("without", [[], ["x2"], ["id", "label"]])
def test_exported_table_comes_back_exactly(tmp_path, suffix, without):
    write_table(frame := FRAME.drop(columns=without), tmp_path / f"t.{suffix}")
    data = read_embedding(tmp_path / f"t.{suffix}")
    np.testing.assert_array_equal(data.X, frame.filter(regex="^x"))
    assert data.rows.tolist() == FRAME.row.tolist()
    assert data.ids is None if "id" in without else data.ids.tolist() == IDS


def test_csv_holds_no_formula_and_npz_no_pickle(tmp_path):
    write_table(FRAME, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row[1:3] + row[5:]]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ["-5"]
    write_table(FRAME, tmp_path / "t.npz")
    with np.load(tmp_path / "t.npz") as arrays:
        assert arrays["id"].tolist() == IDS
        np.testing.assert_array_equal(arrays["embedding"], Y)


NAMES = [f"c{i}" for i in range(N)]
POINTS = np.random.default_rng(1).normal(size=(N, 2))


@pytest.mark.parametrize(
    ("index", "how", "ids"),
    [
        (NAMES, {"quoting": 2, "header": ["V1", "V2"]}, NAMES),
        (NAMES, {}, NAMES),
        (NAMES, {"header": False, "sep": "\t"}, NAMES),
        (["c0"] * 2 + NAMES[2:], {}, ["c0"] * 2 + NAMES[2:]),
        (["c0"] * 2 + NAMES[2:], {"index_label": "Barcode"}, ["c0"] * 2 + NAMES[2:]),
        (["T"] * 6 + ["B"] * (N - 6), {"index_label": "type"}, None),
        (range(N, 0, -1), {}, [str(i) for i in range(N, 0, -1)]),
        (range(1, N + 1), {"quoting": 1, "header": ["V1", "V2"]}, None),
        (range(N), {}, None),
        (range(N), {"index": False}, None),
        (range(N), {"index": False, "header": False}, None),
        (range(N), {"index": False, "header": ["x0", "x1"]}, None),
    ],
)
def test_embedding_from_r_or_pandas(tmp_path, index, how, ids):
    pd.DataFrame(POINTS, index).to_csv(tmp_path / "t.csv", **how)
    data = read_embedding(tmp_path / "t.csv")
    np.testing.assert_array_equal(data.X, POINTS)
    assert (None if data.ids is None else data.ids.tolist(), data.rows) == (ids, None)


@pytest.mark.parametrize(
    ("names", "coordinates"),
    [
        (["x2", "x1", "score"], ["x1", "x2"]),
        (["row", "x2", "x1", "x4"], ["x1", "x2"]),
        (["x0", "x1", "x2"], ["x0", "x1", "x2"]),
    ],
)
def test_frame_has_the_coordinates_that_its_file_has(tmp_path, names, coordinates):
    frame = pd.DataFrame({name: POINTS[:, 0] + i for i, name in enumerate(names)})
    frame = frame.assign(row=FRAME.row) if "row" in names else frame
    frame.to_csv(tmp_path / "t.csv", index=False)
    for data in as_embedding(frame), read_embedding(tmp_path / "t.csv"):
        np.testing.assert_array_equal(data.X, frame[coordinates])
        np.testing.assert_array_equal(data.rows, frame.get("row"))


def test_frame_s_index_gives_ids_even_if_it_counts_from_1():
    assert as_embedding(pd.DataFrame(POINTS, range(1, N + 1))).ids[0] == "1"


def test_missing_coordinate_is_named_without_the_data_s_options(tmp_path):
    np.save(tmp_path / "t.npy", np.r_[POINTS, [[1, np.nan]]])
    with pytest.raises(InputError, match=r"t\.npy: Row 14, column 2 is missing\. Correct it\.$"):
        read_embedding(tmp_path / "t.npy")


def test_h5ad_copy_holds_the_embedding_by_row(tmp_path):
    source, target = tmp_path / "in.h5ad", tmp_path / "out.h5ad"
    obs = pd.DataFrame({"type": pd.Categorical(list("abab"))}, index=list("wxyz"))
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(np.eye(4), obs, uns={"by": "me"}).write_h5ad(source)
    before = source.read_bytes()
    frame = pd.DataFrame({"row": [3, 1], "id": ["z", "x"], "x1": [3.0, 1.0], "kept": [0.3, 0.1]})
    write_h5ad(source, target, "X_lle", frame)
    copy = anndata.read_h5ad(target)
    np.testing.assert_array_equal(copy.obsm["X_lle"].ravel(), [np.nan, 1, np.nan, 3])
    np.testing.assert_array_equal(copy.obs["lle_kept"], [np.nan, 0.1, np.nan, 0.3])
    assert (list(copy.obs["type"]), copy.uns["by"]) == (list("abab"), "me")

    key = write_h5ad(target, again := tmp_path / "again.h5ad", "X_lle", frame.assign(x1=7.0))
    both = anndata.read_h5ad(again).obsm
    np.testing.assert_array_equal(both["X_lle"], copy.obsm["X_lle"])
    assert (key, np.nanmax(both[key])) == ("X_lle_manibench", 7)

    written = target.read_bytes()
    for wrong in frame.assign(id=["x", "z"]), frame.assign(row=[4, 1]):
        with pytest.raises(InputError, match="no longer those"):
            write_h5ad(source, target, "X_lle", wrong)
    with pytest.raises(InputError, match="the data itself"):
        write_h5ad(source, source, "X_lle", frame)
    assert (source.read_bytes(), target.read_bytes()) == (before, written)
    assert set(tmp_path.iterdir()) == {source, target, again}


def test_h5ad_of_the_old_layout_is_copied_whole(tmp_path, need_data):
    need_data(name := "10x_pbmc68k_reduced.h5ad")
    source = Path(os.environ["MANIBENCH_DATA"], name)
    frame = pd.DataFrame({"row": range(700), "x1": np.arange(700.0)})
    write_h5ad(source, tmp_path / "t.h5ad", "X_new", frame)
    with warnings.catch_warnings(action="ignore"):
        old, new = anndata.read_h5ad(source), anndata.read_h5ad(tmp_path / "t.h5ad")
    pd.testing.assert_frame_equal(old.obs, new.obs)
    assert set(new.obsm) == {*old.obsm, "X_new"}
    assert new.raw.shape == old.raw.shape


def test_a_column_of_clusters_is_no_coordinate(tmp_path):
    frame = pd.DataFrame(POINTS, columns=["u", "v"]).assign(leiden=np.arange(N) % 3)
    frame.to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="'leiden' holds a few whole numbers"):
        read_embedding(tmp_path / "t.csv")
    frame.rename(columns={"u": "x1", "v": "x2"}).to_csv(tmp_path / "t.csv")
    np.testing.assert_array_equal(read_embedding(tmp_path / "t.csv").X, POINTS)
