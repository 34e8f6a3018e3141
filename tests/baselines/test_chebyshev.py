"""Lanczos iteration on a polynomial of the matrix, on spectra that are known."""

import numpy as np
import pytest
from scipy.sparse import diags_array

from manibench.numerics import spectral

N = 3000
SPECTRA = {
    "crowded at the bottom": np.r_[0.002, 0.003, np.linspace(0.004, 100, N - 2)],
    "crowded at the top": np.r_[0.001, 0.9, np.linspace(0.95, 1, N - 2)],
    "a second null vector": np.r_[0, 0.5, np.linspace(1, 3, N - 2)],
    "a few hubs": np.r_[0.01, 0.02, np.linspace(0.05, 10, N - 4), 200, 1000],
}


def lowest_two(values):
    """Of a diagonal matrix, whose first axis is the trivial vector."""
    matrix = diags_array(np.r_[0, values], format="csr")
    return spectral._lanczos_on_polynomial(matrix, 2, np.eye(1, N + 1)[0])


@pytest.mark.parametrize("name", SPECTRA)
def test_the_lowest_eigenvectors_are_found(name):
    np.testing.assert_allclose(abs(lowest_two(SPECTRA[name])), np.eye(N + 1, 2, -1), atol=1e-6)


def test_an_eigenvalue_beyond_the_estimate_of_the_highest_is_not_chosen(monkeypatch):
    true = spectral.chebyshev_filter
    monkeypatch.setattr(
        spectral, "chebyshev_filter", lambda times, cut, top, d: true(times, cut, 0.9 * top, d)
    )
    found = lowest_two(SPECTRA["a few hubs"])
    np.testing.assert_allclose(abs(found), np.eye(N + 1, 2, -1), atol=1e-6)
