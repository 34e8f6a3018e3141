"""Intervals, paired tests and the Friedman test. NaN stands for a value that is absent."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from manibench.data import FloatArray

ALPHA = 0.05

_SHUFFLES = 4999
# Seeds that agree this closely come from a method and data that the seed does not affect.
_ROUNDING = 1e-7


@dataclass(frozen=True)
class Estimate:
    """Means over seeds, with standard errors and their degrees of freedom."""

    mean: FloatArray
    error: FloatArray
    freedom: FloatArray

    @property
    def margin(self) -> FloatArray:
        """Half the width of the 95 % interval."""
        return np.asarray(stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)

    @property
    def p(self) -> FloatArray:
        """The two-sided p-value against a mean of 0."""
        p = 2 * stdtr(self.freedom, -np.abs(self.mean) / self.error)
        return np.where(self.mean == 0, 1.0, p)


def mean_present(values: FloatArray) -> FloatArray:
    """The mean along the last axis of the values that are present, and NaN where none is."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1))


def estimate(
    values: FloatArray, replicates: FloatArray | None, fresh_points: bool, scale: FloatArray
) -> Estimate:
    """The mean of scores, or of paired differences, with its uncertainty.

    Args:
        values: Shape (..., seeds).
        replicates: Shape (..., seeds, groups), from a delete-a-group jackknife. Without them the
            error comes from the seeds alone, and there is none if they all agree.
        fresh_points: Whether each seed drew its own points. If not, more seeds do not shrink the
            jackknife's part of the error.
        scale: Shape (...). The size of the scores, by which to tell spread from rounding.
    """
    seeds = (~np.isnan(values)).sum(axis=-1)
    mean = mean_present(values)
    spare = np.maximum(seeds - 1, 1)
    between = mean_present((values - mean[..., None]) ** 2) / spare
    within, groups = np.zeros_like(mean), 2
    if replicates is not None:
        groups = replicates.shape[-1]
        within = mean_present((groups - 1) * replicates.var(axis=-1))
        within = within / np.maximum(seeds, 1) if fresh_points else within
    variance = within + between
    variance = np.where(variance > (_ROUNDING * scale) ** 2, variance, np.nan)
    # Welch and Satterthwaite's degrees of freedom for a sum of two variances.
    freedom = 1 / ((within / variance) ** 2 / (groups - 1) + (between / variance) ** 2 / spare)
    return Estimate(mean, np.sqrt(variance), freedom)


def holm(p: FloatArray) -> FloatArray:
    """Holm's adjustment of a family of p-values."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full_like(p, np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def losses(scores: FloatArray) -> FloatArray:
    """From scores (methods, cases), lowest best: whether i loses to j in a case, a draw being ½."""
    ours, theirs = scores[:, None], scores[None]
    return np.where(
        np.isnan(ours) | np.isnan(theirs), np.nan, (ours > theirs) + (ours == theirs) / 2
    )


def mean_ranks(loss_rates: FloatArray) -> FloatArray:
    """Mean ranks from the rate at which each method loses to each other on the cases they share.

    If all share every case this is the usual mean rank. If not, a method gains nothing from
    meeting fewer rivals. One that meets none has no rank.
    """
    rates = np.where(np.eye(len(loss_rates), dtype=bool), np.nan, loss_rates)
    rivals = np.count_nonzero(~np.isnan(rates).all(axis=1)) - 1
    return np.round(1 + rivals * mean_present(rates), 9)


def friedman(scores: FloatArray) -> tuple[FloatArray, float, float]:
    """Mean ranks, the p-value and Nemenyi's critical difference, from scores (methods, blocks).

    Both come from shuffling each block's ranks, since the usual approximations need more blocks
    than a benchmark has.
    """
    ranks = losses(scores).sum(axis=1) + 0.5
    copies = np.broadcast_to(ranks.T, (_SHUFFLES, *ranks.T.shape))
    by_chance = np.random.default_rng(0).permuted(copies, axis=2).sum(axis=1)
    as_extreme = (by_chance**2).sum(axis=1) >= (ranks.sum(axis=1) ** 2).sum()
    critical = np.quantile(np.ptp(by_chance, axis=1), 1 - ALPHA, method="higher")
    p = (1 + as_extreme.sum()) / (1 + _SHUFFLES)
    return ranks.mean(axis=1), float(p), float(critical / ranks.shape[1])
