"""Estimates the intrinsic dimension of loaded data, and settles `dim=auto` by it."""

from dataclasses import replace

import numpy as np

from manibench.errors import InputError
from manibench.numerics.dimension import FEWEST_POINTS, IntrinsicDimension, estimates_by_scale
from manibench.run.job import Job
from manibench.sandbox.child import kept, stage
from manibench.sandbox.limits import Limits
from manibench.settings import AUTO
from manibench.store import Arrays

NAMES, VALUES = "dimension_estimators", "dimension"


def estimate(limits: Limits) -> Arrays:
    """The kept data's estimates, as arrays of its preview. This runs in the worker."""
    [data] = kept.values()
    with stage("intrinsic dimension", limits):
        found = estimates_by_scale(data.X)
    return {NAMES: np.array([*found], dtype=str), VALUES: np.array([*found.values()])}


def with_auto_settled(job: Job, by_scale: dict[str, list[float]]) -> Job:
    """The job with a number in place of any `auto` among its dimensions."""
    dims = job.settings.dim or []
    if AUTO not in dims:
        return job
    if not by_scale:
        raise InputError(
            f"dim=auto needs {FEWEST_POINTS} or more distinct points, and {job.dataset.name} has "
            "fewer. Give dim a number."
        )
    found = IntrinsicDimension.of(by_scale).dim
    settled = list(dict.fromkeys(found if dim == AUTO else dim for dim in dims))
    return replace(job, settings=replace(job.settings, dim=settled))
