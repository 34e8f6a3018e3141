import numpy as np
import pytest
from scipy.spatial import cKDTree

import manibench_toys
from manibench import InputError
from manibench_toys import surfaces

LOADERS = [getattr(surfaces, dataset.name) for dataset in manibench_toys.manibench_datasets()]


@pytest.mark.parametrize("load", LOADERS)
def test_seed_fixes_the_points_and_noise_displaces_them(load):
    clean = load(4000, seed=3)
    assert clean.X.shape == (4000, 3)
    assert np.array_equal(clean.X, load(4000, seed=3).X)
    assert not np.array_equal(clean.X, load(4000, seed=4).X)
    assert (load(4000, 0.2, seed=3).X - clean.X).std(axis=0) == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize("load", [surfaces.swiss_roll, surfaces.swiss_hole, surfaces.s_curve])
def test_truth_of_a_bent_sheet_keeps_short_distances(load):
    data = load(5000)
    distances, found = cKDTree(data.X).query(data.X, 2)
    flat = np.linalg.norm(data.truth - data.truth[found[:, 1]], axis=1)
    assert flat == pytest.approx(distances[:, 1], rel=0.01)


def test_hole_is_empty():
    def in_hole(X):
        angle = np.hypot(X[:, 0], X[:, 2])
        return (np.abs(angle - 10.5) < 1.5) & (np.abs(X[:, 1] - 11.5) < 2.5)

    assert in_hole(surfaces.swiss_roll().X).any()
    assert not in_hole(surfaces.swiss_hole().X).any()


def test_torus_is_even_by_area():
    x, y, z = surfaces.torus(20000).X.T
    outward = np.hypot(x, y) - 3
    assert np.hypot(outward, z) == pytest.approx(1)
    assert (outward > 0).mean() == pytest.approx(0.5 + 1 / (3 * np.pi), abs=0.015)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_samples", bad) for bad in (0, 10.5, "many", True, None, 10**12, 10**400)]
    + [("noise", bad) for bad in (-1, float("nan"), float("inf"), "some", None)],
    ids=lambda value: str(value)[:12],
)
def test_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        surfaces.swiss_roll(**{name: value})
