"""Made-up files in the form of real ones that are easy to misread."""

from pathlib import Path

import numpy as np
import pytest

from manibench import InputError
from manibench.files.loader import load
from manibench.preparation import prepare

INPUTS = Path(__file__).parent / "inputs"
POINTS = np.loadtxt(INPUTS / "cloud.xyz")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("id_first.data", {"label": 2, "drop": 1}),
        ("uneven_tabs.txt", {"label": -1, "separator": "space"}),
        ("word2vec.txt", {}),
        ("glove_quote.txt", {}),
        ("r_subset.txt", {"label": "kind"}),
        ("names.csv", {"drop": ["Größe"]}),
        ("cloud.xyz", {}),
        ("tiny.arff", {"label": "class"}),
        ("vectors.tsv", {"label": "vectors_meta.tsv"}),
    ],
)
def test_file_gives_the_same_twenty_points(name, options):
    data = load(INPUTS / name, **options)
    np.testing.assert_array_equal(data.X, POINTS)
    if "label" in options:
        assert np.unique(data.labels, return_inverse=True)[1].tolist() == [0, 1] * 10


def test_unnamed_id_column_is_asked_about():
    with pytest.raises(InputError, match=r"Column 1 has no name.*dataset\.drop=1"):
        load(INPUTS / "id_first.data", label=2)


def test_doubled_tab_is_named():
    with pytest.raises(InputError, match=r"Row 5 has 5 cells.*dataset\.separator=space"):
        load(INPUTS / "uneven_tabs.txt", label=-1)


def test_sorted_measurement_is_a_feature():
    assert load(INPUTS / "sorted_dose.csv").feature_names == ["a", "dose", "b"]


def test_words_and_row_names_are_ids():
    assert load(INPUTS / "word2vec.txt").ids.tolist() == [f"w{i}" for i in range(20)]
    assert load(INPUTS / "glove_quote.txt").ids.tolist().count('"') == 1
    assert load(INPUTS / "r_subset.txt").ids[0] == "51"


def test_matrix_market_is_a_matrix():
    entries = np.loadtxt(INPUTS / "counts.mtx.gz", skiprows=2, dtype=int)
    counts = np.zeros((6, 12))
    counts[entries[:, 0] - 1, entries[:, 1] - 1] = entries[:, 2]
    np.testing.assert_array_equal(load(INPUTS / "counts.mtx.gz").X.toarray(), counts)


def test_genes_by_cells_are_transposed():
    counts = np.loadtxt(INPUTS / "genes_by_cells.tsv", skiprows=1, usecols=range(1, 13))
    data = load(INPUTS / "genes_by_cells.tsv", transpose=True)
    np.testing.assert_array_equal(data.X, counts.T)
    assert (data.ids[0], data.feature_names[0]) == ("cell0", "gene0")


def test_incomplete_row_is_refused_unless_it_may_be_dropped():
    with pytest.raises(InputError, match=r"Row 5.*dataset\.missing=drop"):
        load(INPUTS / "na_rows.csv", label="kind")
    data = load(INPUTS / "na_rows.csv", label="kind", missing="drop")
    np.testing.assert_array_equal(data.X, np.delete(POINTS, 3, axis=0))
    assert "Left out, as incomplete (1): row 5." in data.notes


def test_column_of_rounding_steps_is_not_scaled_up():
    data = load(INPUTS / "near_constant.npz", truth="T")
    spreads = prepare(data, 0, standardize=True).X.std(axis=0)
    np.testing.assert_allclose(spreads, [1] * (len(spreads) - 1) + [0])
