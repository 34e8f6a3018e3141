"""Checks on the metrics' parameters."""

from numbers import Integral
from typing import Any

from manibench import InputError

MAX_NEIGHBORS = 1_000


def in_range(name: str, value: Any, least: int, most: int) -> int:
    """`value`, if it is a whole number from `least` to `most`. `name` is `<metric>.<parameter>`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"metric.{name} must be a whole number from {least} to {most:,}, but is {value!r}."
        )
    return int(value)


def neighborhood(metric: str, n_neighbors: Any, n: int) -> tuple[int, str]:
    """The k to use on n points, and a note if it is less than was asked for."""
    asked = in_range(f"{metric}.n_neighbors", n_neighbors, 1, MAX_NEIGHBORS)
    # Trustworthiness is normalised for k < n / 2.
    k = min(asked, (n - 1) // 2)
    return k, "" if k == asked else f"k = {k}, as there are only {n} points"
