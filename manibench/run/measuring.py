"""Scores a fit's output. This runs in the worker."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from manibench.code import resolve
from manibench.data import Data, Output, Score
from manibench.errors import InputError
from manibench.run.stages import Failure, Limits, explain, stage
from manibench.specs import Metric

Outcome = Score | Failure | None

# One object for as long as the data stays the same, so that metrics can cache work on it.
_latest: dict[str, Data] = {}


def measure(
    metrics: Sequence[Metric], checksum: str, data: Data, output: Output, limits: Limits
) -> dict[str, Outcome]:
    """Each metric's score, its failure, or None where it does not apply."""
    if checksum not in _latest:
        _latest.clear()
        _latest[checksum] = data
    data = _latest[checksum]
    for value in (*vars(data).values(), *vars(output).values()):
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    outcomes: dict[str, Outcome] = {}
    for metric in metrics:
        with stage(metric.name, limits.relaxed()):
            try:
                outcomes[metric.name] = _as_score(resolve(metric.function)(data, output))
            except (Exception, SystemExit) as error:
                failure = explain(error)
                outcomes[metric.name] = None if failure.status == "skipped" else failure
    return outcomes


def _as_score(result: Score | float | None) -> Score | None:
    if result is None:
        return None
    score = result if isinstance(result, Score) else Score(result)
    if not math.isfinite(score.value):
        raise InputError(f"It returned {score.value}. Return None where a metric does not apply.")
    return dataclasses.replace(score, value=float(score.value), ranked=bool(score.ranked))
