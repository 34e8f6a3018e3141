"""`dim=auto`, and where the estimate is shown."""

import numpy as np
import pytest

import manibench
from manibench.errors import InputError


def test_auto_is_the_estimate_that_the_terminal_and_the_page_show(lab):
    np.save(lab.cwd / "solid.npy", np.random.default_rng(0).normal(size=(300, 3)) @ np.eye(3, 8))
    options = ["method=columns", "dataset=file", "dataset.path=solid.npy", "metrics=spread"]
    printed = lab.run(*options, "dim=[auto,2,3]").stdout
    assert set(lab.results().dim) == {2, 3}
    assert len(lab.fits()) == 2
    assert "Intrinsic dimension: about 3." in printed
    assert "Intrinsic dimension: about 3." in (lab.cwd / "reports/local/index.html").read_text()
    table = manibench.Results(lab.cwd / "reports/local").dimension
    assert set(table.n_neighbors) == {8, 16, 32, 64}
    assert table.value.between(2.4, 3.4).all()


def test_auto_needs_enough_points(notebook):
    with pytest.raises(InputError, match="dim=auto needs 48 or more distinct points"):
        manibench.compare(np.eye(20), methods=["columns"], dim="auto")


@pytest.mark.parametrize("dim", ["best", 2.5, True, 0])
def test_any_other_word_or_number_is_refused(dim):
    with pytest.raises(InputError, match="dim must be auto or a whole number"):
        manibench.compare(np.eye(20), dim=dim)
