"""Cuts the tidy table into comparisons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
import pandas as pd

from manibench.report.analysis.comparison import COSTS, Comparison, Entry
from manibench.report.analysis.grouping import grouped, natural
from manibench.report.analysis.placing import RULES
from manibench.store.records import Measurement, Record

_Runs = list[tuple[str, Record]]


def compare_all(tidy: pd.DataFrame, places: pd.DataFrame) -> list[Comparison]:
    """A comparison for each data set, rule, metric and dimension, in that order."""
    rows = places.merge(tidy, on="run_id").sort_values("finished", kind="stable")
    # A value that is not a number is no score.
    rows["key"] = rows["key"].where(np.isfinite(rows["value"]), "")
    parts = [
        (str(data), str(rule), part)
        for (data, rule), part in rows.groupby(["data", "rule"], sort=False)
    ]
    titles = list(dict.fromkeys(places["data"]))
    parts.sort(key=lambda part: (titles.index(part[0]), RULES.index(part[1])))
    metrics = [_metrics(part) for _, _, part in parts]
    finished = [set(part["method"][part["status"] == "ok"]) for _, _, part in parts]
    asked = {(m, k) for ms, keys in zip(finished, metrics, strict=True) for m in ms for k in keys}
    # A failure does not count against a metric that the method lacks even when it finishes.
    foreign = asked - set(zip(rows["method"], rows["key"], strict=True))
    return [
        comparison
        for (data, rule, part), its_metrics in zip(parts, metrics, strict=True)
        for comparison in _comparisons(data, rule, part, its_metrics, foreign)
    ]


def _metrics(rows: pd.DataFrame) -> dict[str, Measurement]:
    """The scores and costs by key, each with an example, in the order in which they are shown.

    The first leads. It must measure the same thing for all, and say something of this data. Then
    scores with a jackknife come first, since they can be tested from one seed, then those that
    most runs have, in the order in which the runs list them.
    """
    examples: dict[str, Measurement] = {}
    places = defaultdict(list)
    for run in rows.drop_duplicates("run_id")["run"]:
        for place, (key, score) in enumerate(run.metrics.items() if run.status == "ok" else ()):
            if score.higher_is_better is not None or key in COSTS:
                if run.method.role != "reference":
                    places[key].append(place)
                # The newest has the present wording.
                if key not in examples or score.replicates or not examples[key].replicates:
                    examples[key] = score
    most = max(map(len, places.values()), default=0)

    def order(key: str) -> tuple[bool, bool, bool, bool, bool, float, str]:
        score, rare = examples[key], 2 * len(places[key]) <= most
        unfit = key in COSTS, not score.headline, bool(score.uninformative)
        return *unfit, not score.replicates, rare, fmean(places[key] or [0]), key

    return {key: examples[key] for key in sorted(examples, key=order)}


def _comparisons(
    data: str,
    rule: str,
    rows: pd.DataFrame,
    metrics: dict[str, Measurement],
    foreign: set[tuple[str, str]],
) -> Iterator[Comparison]:
    scored: dict[tuple[int, str], _Runs] = defaultdict(list)
    present: dict[int, dict[str, tuple[str, Record]]] = defaultdict(dict)
    for dim, key, name, run in zip(*(rows[c] for c in ("d", "key", "name", "run")), strict=True):
        scored[dim, key].append((name, run))
        present[dim][run.run_id] = (name, run)
    for place, (key, about) in enumerate(metrics.items()):
        for dim in sorted(present):
            runs = present[dim].values()
            hosts = [(name, run) for name, run in runs if run.method.role != "reference"]
            seeds = {run.seed for _, run in hosts or runs}
            unfinished = [
                (name, run)
                for name, run in runs
                if run.status != "ok" and (run.method.name, key) not in foreign
            ]
            alike = [pair for pair in scored[dim, key] + unfinished if pair[1].seed in seeds]
            by_name = grouped(alike, lambda pair: pair[0])
            entries = {
                name: _entry([run for _, run in by_name[name]], key)
                for name in sorted(by_name, key=natural)
            }
            lacking = {n for n, run in hosts if run.status == "ok" and run.method.role == "method"}
            if entries:
                absent = sorted(lacking - entries.keys(), key=natural)
                yield Comparison(data, rule, dim or None, key, about, place, entries, absent)


def _entry(runs: Sequence[Record], key: str) -> Entry:
    """Of several runs on one seed, the newest that finished counts."""
    finished = dict(sorted({run.seed: run for run in runs if run.status == "ok"}.items()))
    failed = {
        run.seed: run
        for run in runs
        if run.status in ("failed", "timeout") and run.seed not in finished
    }
    scores = {seed: run.metrics[key] for seed, run in finished.items()}
    return Entry(scores, finished, failed, [*finished.values(), *failed.values(), *runs][0])
