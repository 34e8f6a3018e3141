"""Chooses among the fits of a grid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from manibench.data import FloatArray, IntArray
from manibench.run.saving import Result
from manibench.settings import Rule
from manibench.specs import Metric
from manibench.store.records import Measurement, Record, Status


def choose(scores: FloatArray, higher_is_better: bool) -> IntArray:
    """For each column (a split), the best row (a grid point). The first of equals wins."""
    return np.asarray((scores if higher_is_better else -scores).argmax(axis=0))


def select(candidates: Sequence[Result], criterion: Metric, rule: Rule) -> Result:
    """The result that a rule gives. It still bears the id of the fit that it came from."""
    name = criterion.name
    eligible = [c for c in candidates if name in c.record.metrics and c.record.metrics[name].ranked]
    if not eligible:
        return Result(_no_choice([c.record for c in candidates], name), {})
    if rule == "validation" and criterion.validates:
        best, score = _choose_per_split(eligible, criterion)
    else:
        values = np.array([[c.record.metrics[name].value] for c in eligible])
        best = eligible[choose(values, criterion.higher_is_better)[0]]
        score = best.record.metrics[name]
        if rule == "validation":
            note = f"{score.note} The parameters were chosen by this metric.".strip()
            score = replace(score, note=note)
    record = replace(best.record, metrics=best.record.metrics | {name: score})
    return Result(record, {key: array for key, array in best.arrays.items() if ":" not in key})


def _choose_per_split(eligible: list[Result], criterion: Metric) -> tuple[Result, Measurement]:
    def stacked(field: str) -> FloatArray:
        return np.stack([c.arrays[f"{field}:{criterion.name}"] for c in eligible])

    choices = choose(stacked("validation"), criterion.higher_is_better)
    chosen = choices, np.arange(len(choices))
    best = eligible[np.bincount(choices).argmax()]
    score = replace(best.record.metrics[criterion.name], value=stacked("splits")[chosen].mean())
    if score.replicates:
        score = replace(score, replicates=stacked("replicates")[chosen].mean(axis=0).tolist())
    return best, score


def _no_choice(records: list[Record], criterion: str) -> Record:
    order: tuple[Status, ...] = ("failed", "timeout", "ok", "skipped")
    worst = min(records, key=lambda record: order.index(record.status))
    score = worst.metrics.get(criterion)
    reason = score.note if score else worst.message or f"{criterion} does not apply."
    status = "skipped" if worst.status == "ok" else worst.status
    message = f"No grid point could be chosen. {reason}"
    return replace(worst, status=status, message=message, metrics={}, left_out={})
