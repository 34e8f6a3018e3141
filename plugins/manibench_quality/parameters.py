"""The size of the neighbourhood that a metric uses."""

from typing import Any

from manibench.numerics.settings import in_range

MAX_NEIGHBORS = 1_000


def neighborhood(metric: str, n_neighbors: Any, n: int) -> tuple[int, str]:
    """The k to use on n points, and a note if it is less than was asked for."""
    asked = in_range(f"metric.{metric}.n_neighbors", n_neighbors, 1, MAX_NEIGHBORS)
    # Trustworthiness is normalised for k < n / 2.
    k = min(asked, (n - 1) // 2)
    return k, "" if k == asked else f"k = {k}, as there are only {n} points"
