import numpy as np
import pandas as pd
import pytest

import manibench

X = np.random.default_rng(0).normal(size=(40, 4))


def test_a_notebooks_own_class_runs_beside_a_plugin(notebook):
    class Scaled:
        def __init__(self, n_components, gain=1.0):
            self.n_components, self.gain = n_components, gain

        def fit_transform(self, X):
            return self.gain * X[:, : self.n_components]

    table = manibench.compare(
        pd.DataFrame(X),
        pd.Series(list("ab" * 20)),
        methods=["columns", Scaled],
        dim=np.array([3, 5]),
        metrics=["spread", "procrustes"],
        grid={"Scaled": {"gain": 2}},
    )
    scores = table[table.metric == "spread"].set_index("method").value
    assert scores.to_dict() == {"columns": X[:, :3].std(), "Scaled": 2 * X[:, :3].std()}
    assert "procrustes" not in set(table.metric)
    assert list(table[table.dim == 5].status) == ["skipped", "skipped"]
    assert [path.name for path in notebook.cwd.iterdir()] == ["fits.log"]


def test_a_holdout_metric_refits_once_for_each_split(notebook, blobs):
    options = {"metrics": "holdout_nn_error", "grid": {"columns": {"first": 2}}}
    table = manibench.compare(blobs.X, blobs.labels, ["columns", "projection"], **options)
    [row] = table[table.metric == "holdout_nn_error"].itertuples()
    assert row.method == "columns"
    assert row.value < 10
    assert len(notebook.fits()) == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.where(X[3, 1] == X, np.nan, X)}, r"X\[3, 1\] is nan"),
        ({"X": X[0]}, "one row per point"),
        ({"X": X[:2]}, "3 or more rows"),
        ({"X": X * 1j}, "complex"),
        ({"X": [["a", "b"]] * 5}, "real numbers"),
        ({"X": np.ones((9, 3))}, "Every row"),
        ({"labels": [0, 1]}, "40 rows, but labels has 2"),
        ({"labels": ["a"] * 39 + [None]}, r"labels\[39\] is missing"),
        ({"methods": ["pac"]}, "Did you mean 'pca'"),
        ({"methods": []}, "selects nothing"),
        ({"timeuot": 5}, "Did you mean 'timeout'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(manibench.InputError, match=message):
        manibench.compare(**({"X": X, "methods": ["pca"]} | arguments))


def test_a_misspelt_parameter_of_a_class_gets_the_nearest_name(notebook):
    from zoo_methods import Columns

    table = manibench.compare(X, methods=[Columns], grid={"Columns": {"strech": 2}})
    assert table.message.item() == "Unknown parameter 'strech'. Did you mean 'stretch'?"
