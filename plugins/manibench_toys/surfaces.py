"""Seeded samples of the toy surfaces.

`noise` is the standard deviation of Gaussian noise on every coordinate. Under one seed, every
noise level displaces the same points.
"""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.random import Generator

from manibench import Data, InputError
from manibench.data import BoolArray, FloatArray

MAX_SAMPLES = 5_000_000
MAX_NOISE = 1e6
TORUS_RADII = 3.0, 1.0

# Sines and exponentials differ in their last bit between processors, and checksums must not.
_DECIMALS = 9


def swiss_roll(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """A spiral times an interval. The truth is arc length and height."""
    rng = _generator(n_samples, noise, seed)
    return _finish(*_roll(rng.random((n_samples, 2))), noise, rng)


def swiss_hole(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """The Swiss roll without angles 9 to 12 at heights 9 to 14."""

    def outside_hole(unit: FloatArray) -> BoolArray:
        angle, height = _roll_parameters(unit)
        return ~((angle > 9) & (angle < 12) & (height > 9) & (height < 14))

    rng = _generator(n_samples, noise, seed)
    return _finish(*_roll(_draw_where(outside_hole, (n_samples, 2), rng)), noise, rng)


def s_curve(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """Two three-quarter unit circles times an interval. The truth is arc length and height."""
    rng = _generator(n_samples, noise, seed)
    u, v = rng.random((n_samples, 2)).T
    arc, height = 3 * np.pi * (u - 0.5), 2 * v
    points = np.column_stack([np.sin(arc), height, np.sign(arc) * (np.cos(arc) - 1)])
    return _finish(points, np.column_stack([arc, height]), noise, rng)


def gaussian_peak(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """A bell of height 4 over standard normal x and y, which are the truth."""
    rng = _generator(n_samples, noise, seed)
    plane = rng.standard_normal((n_samples, 2))
    height = 4 * np.exp(-(plane**2).sum(axis=1) / 2)
    return _finish(np.column_stack([plane, height]), plane, noise, rng)


def twin_peaks(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """sin(πx) tanh(3y) over x and y in [-1, 1], which are the truth."""
    rng = _generator(n_samples, noise, seed)
    plane = rng.uniform(-1, 1, (n_samples, 2))
    height = np.sin(np.pi * plane[:, 0]) * np.tanh(3 * plane[:, 1])
    return _finish(np.column_stack([plane, height]), plane, noise, rng)


def sphere(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """The unit sphere, sampled evenly by area."""
    rng = _generator(n_samples, noise, seed)
    directions = rng.standard_normal((n_samples, 3))
    return _finish(directions / np.linalg.norm(directions, axis=1)[:, None], None, noise, rng)


def torus(n_samples: int = 1000, noise: float = 0.0, seed: int = 0) -> Data:
    """A ring about the z axis, sampled evenly by area."""
    ring, tube = TORUS_RADII

    def by_area(unit: FloatArray) -> BoolArray:
        return np.asarray(unit[:, 2] * (ring + tube) < ring + tube * np.cos(2 * np.pi * unit[:, 1]))

    rng = _generator(n_samples, noise, seed)
    around, across, _ = 2 * np.pi * _draw_where(by_area, (n_samples, 3), rng).T
    radius = ring + tube * np.cos(across)
    x, y, z = radius * np.cos(around), radius * np.sin(around), tube * np.sin(across)
    return _finish(np.column_stack([x, y, z]), None, noise, rng)


def _roll_parameters(unit: FloatArray) -> tuple[FloatArray, FloatArray]:
    return 1.5 * np.pi * (1 + 2 * unit[:, 0]), 21 * unit[:, 1]


def _roll(unit: FloatArray) -> tuple[FloatArray, FloatArray]:
    t, height = _roll_parameters(unit)
    arc = (t * np.sqrt(1 + t**2) + np.arcsinh(t)) / 2
    return np.column_stack([t * np.cos(t), height, t * np.sin(t)]), np.column_stack([arc, height])


def _draw_where(
    accept: Callable[[FloatArray], BoolArray], shape: tuple[int, int], rng: Generator
) -> FloatArray:
    """Uniform rows of the unit cube, each drawn again until it is accepted."""
    unit = rng.random(shape)
    while (rejected := ~accept(unit)).any():
        unit[rejected] = rng.random((int(rejected.sum()), shape[1]))
    return unit


def _generator(n_samples: object, noise: object, seed: int) -> Generator:
    """Check the parameters that every surface shares, before anything is drawn."""
    if not _is_within(n_samples, Integral, 2, MAX_SAMPLES):
        raise InputError(
            f"n_samples must be a whole number from 2 to {MAX_SAMPLES:,}, but is {n_samples!r}. "
            "Try dataset.n_samples=1000."
        )
    if not _is_within(noise, Real, 0, MAX_NOISE):
        raise InputError(
            f"noise must be a standard deviation from 0 to {MAX_NOISE:,.0f}, but is {noise!r}. "
            "Try dataset.noise=0.1."
        )
    return np.random.default_rng(seed)


def _is_within(value: Any, kind: type, low: float, high: float) -> bool:
    return type(value) is not bool and issubclass(type(value), kind) and low <= value <= high


def _finish(points: FloatArray, truth: FloatArray | None, noise: float, rng: Generator) -> Data:
    noisy = points + noise * rng.standard_normal(points.shape)
    return Data(noisy.round(_DECIMALS), truth=None if truth is None else truth.round(_DECIMALS))
