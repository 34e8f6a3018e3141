"""Rank each point's neighbours in the charts, without unwrapping."""

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.numerics.neighbors import nearest_neighbors
from manibench_atlas.charts import coordinates
from manibench_atlas.fitting import FittedAtlas, group_by_label

POINTS_PER_CHART = 10


def rank_neighbors(X: FloatArray, atlas: FittedAtlas, k: int) -> IntArray:
    """Shape (n, k). Each point's nearest others after denoising, padded with -1."""
    found, _ = nearest_neighbors(denoise(X, atlas), min(k, len(X) - 1))
    return np.pad(found, ((0, 0), (0, k - found.shape[1])), constant_values=-1)


def denoise(X: FloatArray, atlas: FittedAtlas) -> FloatArray:
    """Each point's projection onto its interior chart, in the original space."""
    denoised = np.empty(X.shape)
    for chart, interior in zip(atlas.charts, group_by_label(atlas.labels), strict=True):
        denoised[interior] = chart.mean + coordinates(chart, X[interior]) @ chart.basis
    return denoised


def neighbors_caveat(atlas: FittedAtlas) -> str:
    """Why scores from this atlas's ranking must not be ranked. Empty if they may be."""
    charts, n = len(atlas.charts), len(atlas.labels)
    if charts <= max(1, n // POINTS_PER_CHART):
        return ""
    return (
        f"{charts} charts for {n} points is more than n/{POINTS_PER_CHART}: charts that small "
        "reproduce their points, so the score is near that of no reduction. Raise chart_cost."
    )
