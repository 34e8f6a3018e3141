"""The values that pass between plugins: data in, a method's output, a metric's score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]

RANKING_DEPTH = 48
"""How many neighbours a ranking holds. All are test points once in 2**48 splits."""


@dataclass(frozen=True, eq=False)
class Data:
    """A data set. It hashes by identity, so a metric can cache work on it.

    A loader may return any array-likes. Metrics get float64 arrays, and labels coded from 0.

    Attributes:
        X: Shape (n, D). The only thing that a method sees.
        labels: Shape (n,). Classes.
        truth: Shape (n, t). True coordinates.
        image_shape: (height, width), if each row is an upright image in row-major order.
        truth_to_scale: Whether the truth's axes share one unit, so that its shape has a meaning.
        notes: What the user should know of the loading, such as which columns became features.
    """

    X: FloatArray
    labels: NDArray[Any] | None = None
    truth: FloatArray | None = None
    image_shape: tuple[int, int] | None = None
    truth_to_scale: bool = True
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Output:
    """What one fit produced. It hashes by identity, so metrics can share a pass over it.

    Attributes:
        embedding: Shape (n, dim).
        seed: The run's seed, for splits and samples.
        neighbors: Shape (n, k). The method's own ranking of other points, nearest first, padded
            with -1. None if it has none: then rank by the embedding.
        neighbors_caveat: If not empty, why scores from `neighbors` must not be ranked.
        clusters: Shape (n,).
        refit: For a metric that needs `transform`: fits a fresh estimator to its first argument,
            and returns the embeddings of the first and of the second.
    """

    embedding: FloatArray | None = None
    seed: int = 0
    neighbors: IntArray | None = None
    neighbors_caveat: str = ""
    clusters: IntArray | None = None
    refit: Callable[[FloatArray, FloatArray], tuple[FloatArray, FloatArray]] | None = None


@dataclass(frozen=True, eq=False)
class Score:
    """A metric's value, with what tuning and the statistics need.

    Attributes:
        note: Shown with the value, for example that it comes from a sample of the points.
        ranked: If False, the value is marked, and is neither ranked nor chosen by tuning.
        splits: Shape (s,). The test score on each split; `value` is their mean.
        validation: Shape (s,). Each split's score from its training labels alone.
        replicates: Shape (s, g). Each split's score with each jackknife group left out. The groups
            depend only on the data and the seed, so any two runs can be paired.
    """

    value: float
    note: str = ""
    ranked: bool = True
    splits: FloatArray | None = None
    validation: FloatArray | None = None
    replicates: FloatArray | None = None
