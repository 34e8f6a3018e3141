"""Scores a fit's output. This runs in the worker."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from manibench.code import resolve
from manibench.data import Output, Score
from manibench.errors import InputError
from manibench.sandbox.child import explain, kept, stage
from manibench.sandbox.limits import Failure, Limits
from manibench.specs import Metric

Outcome = Score | Failure | None


def measure(metrics: Sequence[Metric], output: Output, limits: Limits) -> list[Outcome]:
    """On the kept data: each metric's score, its failure, or None where it does not apply."""
    [data] = kept.values()
    for value in (*vars(data).values(), *vars(output).values()):
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
    outcomes: list[Outcome] = []
    for metric in metrics:
        with stage(metric.name, limits.at_least()):
            try:
                result = resolve(metric.function)(data, output, **metric.params)
                outcomes.append(None if result is None else _checked(result, len(data.X)))
            except (Exception, SystemExit) as error:
                failure = explain(error)
                outcomes.append(None if failure.status == "skipped" else failure)
    return outcomes


def _checked(result: Score | float, n: int) -> Score:
    score = result if isinstance(result, Score) else Score(result)
    if not math.isfinite(score.value):
        raise InputError(f"It returned {score.value}. Return None where a metric does not apply.")
    points, curve, examples = (
        None if a is None else np.asarray(a, float)
        for a in (score.points, score.curve, score.examples)
    )
    if points is not None and points.shape != (n,):
        raise InputError(f"Score.points must have shape {(n,)}, not {points.shape}.")
    return dataclasses.replace(
        score,
        value=float(score.value),
        ranked=bool(score.ranked),
        points=points,
        curve=curve,
        examples=examples,
        unreduced=None if score.unreduced is None else float(score.unreduced),
    )
