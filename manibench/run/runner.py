"""Brings one run up to date: takes what the store has, and fits and measures only the rest."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from manibench.data import Output, Score
from manibench.registry import missing_requirement
from manibench.run import fitting, measuring
from manibench.run.identity import blank_record, metric_version, repeat_command
from manibench.run.loading import Loaded
from manibench.run.plan import Job, Run, estimator_of
from manibench.run.provenance import scrub
from manibench.run.saving import Result, commit, recall
from manibench.run.stages import Failure, Limits
from manibench.run.worker import Worker
from manibench.specs import REQUIRED, Metric
from manibench.store import Store
from manibench.store.records import Measurement, Record, Selection

_MB = 2**20
_peaks: dict[str, int] = {}


@dataclass(frozen=True)
class Runner:
    """Runs a job's fits on loaded data."""

    job: Job
    loaded: Loaded
    store: Store
    worker: Worker
    limits: Limits

    def complete(self, run: Run, selection: Selection) -> Result:
        """The run's result, with every metric that applies. It is in the store on return."""
        blank = blank_record(self.job, self.loaded, run.dim, run.params, selection)
        blank = replace(blank, command=self._command(run, [m.name for m in run.metrics]))
        log = self.store.log_path(blank.run_id)
        result = recall(self.store, blank)
        if result is None or self._lacks_embedding(run, result):
            log.unlink(missing_ok=True)
            result = self._fit(run, blank, result, log)
            # The fit is the costly part, so it is safe before any metric starts.
            commit(self.store, result)
        if result.record.status == "ok":
            result = self._measure(run, result, log)
        if log.exists() and not log.stat().st_size:
            log.unlink(missing_ok=True)
        return commit(self.store, result)

    def _fit(self, run: Run, blank: Record, earlier: Result | None, log: Path) -> Result:
        X = self.loaded.data.X
        try:
            self._check_possible(run)
            fit = self.worker.call(log, fitting.fit, self._recipe(run), X, self._shortcut(run))
        except Failure as failure:
            message = scrub(failure.message)
            if failure.status != "skipped":
                with log.open("a", encoding="utf-8") as file:
                    print(failure.message, file=file)
            if earlier:
                return earlier.with_problem(f"No embedding could be made. {message}")
            return Result(replace(blank, status=failure.status, message=message), {}, fitted=True)
        # A fit that reused another's work would have needed that one's memory too.
        lent = (_peaks.get(lender, 0) for lender in fit.savings.lenders)
        peak = _peaks[fit.savings.owner] = max([self.worker.peaks.get(fitting.FIT, 0), *lent])
        facts = {name: Measurement(value) for name, value in fit.numbers.items()}
        # A diagnostic must not pass for a score.
        facts = {k: v for k, v in facts.items() if k not in self.job.registry.metrics.specs}
        facts["fit_seconds"] = Measurement(fit.seconds, unit="s")
        facts["peak_mb"] = Measurement((X.nbytes + peak) / _MB, unit="MB")
        record = replace(
            blank,
            metrics=(earlier.record.metrics if earlier else {}) | facts,
            details=scrub(fit.details),
            caveats={"neighbors": fit.caveat},
            offers=fit.offers,
        )
        return Result(record, (earlier.arrays if earlier else {}) | fit.arrays, fitted=True)

    def _check_possible(self, run: Run) -> None:
        n, features = self.loaded.data.X.shape
        if reason := missing_requirement(self.job.method):
            raise Failure("skipped", reason)
        if self.job.method.role != "reference" and run.dim > min(features, n - 1):
            reason = f"dim={run.dim} is too large for {n} points with {features} features."
            raise Failure("skipped", reason)

    def _measure(self, run: Run, result: Result, log: Path) -> Result:
        record, arrays = result.record, dict(result.arrays)
        known = record.left_out | {name: m.version for name, m in record.metrics.items()}
        versions = {metric.name: metric_version(self.job, metric) for metric in run.metrics}
        due = [metric for metric in run.metrics if known.get(metric.name) != versions[metric.name]]
        if not due:
            return result
        outcomes = self._score(run, [m for m in due if _is_served(m, result)], result, log)
        metrics, left_out, problems = dict(record.metrics), dict(record.left_out), []
        for metric in due:
            name, outcome = metric.name, outcomes.get(metric.name)
            metrics.pop(name, None)
            left_out.pop(name, None)
            if isinstance(outcome, Failure):
                problems.append(f"The metric {name} failed. {scrub(outcome.message)}")
                # No version matches this one, so it is tried again.
                left_out[name] = ""
            elif outcome is not None:
                metrics[name] = measurement(metric, outcome, versions[name])
                fields = vars(outcome).items()
                arrays |= {f"{k}:{name}": v for k, v in fields if isinstance(v, np.ndarray)}
            elif "embedding" in arrays or not _needs_embedding(metric):
                left_out[name] = versions[name]
        scored = [name for name, m in metrics.items() if m.version]
        command = self._command(run, scored) if scored else record.command
        record = replace(record, metrics=metrics, left_out=left_out, command=command)
        return replace(result, record=record, arrays=arrays).with_problem(*problems)

    def _score(
        self, run: Run, metrics: list[Metric], result: Result, log: Path
    ) -> dict[str, measuring.Outcome]:
        if not metrics:
            return {}
        arrays = result.arrays
        output = Output(
            embedding=arrays.get("embedding"),
            seed=self.job.settings.seed,
            neighbors=arrays["neighbors"].astype(np.intp) if "neighbors" in arrays else None,
            neighbors_caveat=result.record.caveats.get("neighbors", ""),
            clusters=arrays.get("clusters"),
            refit=functools.partial(fitting.refit, self._recipe(run)),
        )
        checksum, data = self.loaded.checksum, self.loaded.data
        try:
            return self.worker.call(
                log, measuring.measure, metrics, checksum, data, output, self.limits
            )
        except Failure as failure:
            if len(metrics) == 1:
                return {metrics[0].name: failure}
        # One of them took the worker down, and must not cost the others their scores.
        return {m.name: self._score(run, [m], result, log)[m.name] for m in metrics}

    def _recipe(self, run: Run) -> fitting.Recipe:
        estimator, params = estimator_of(self.job.method, run.params)
        classes = len(self.loaded.label_names) or None
        seed = self.job.settings.seed
        return fitting.Recipe(estimator, params, run.dim, seed, classes, self.limits)

    def _shortcut(self, run: Run) -> dict[str, object] | None:
        """The parameters that leave the embedding out, if the run can do without it."""
        shortcut = self.job.method.without_embedding
        if shortcut is None:
            return None
        asked = all(run.params.get(name, REQUIRED) == value for name, value in shortcut.items())
        return dict(shortcut) if asked or not any(map(_needs_embedding, run.metrics)) else None

    def _lacks_embedding(self, run: Run, result: Result) -> bool:
        stored = "embedding" in result.arrays
        return result.record.status == "ok" and not stored and self._shortcut(run) is None

    def _command(self, run: Run, metrics: list[str]) -> str:
        return repeat_command(self.job, run.params, {"dim": run.dim, "metrics": metrics})


def measurement(metric: Metric, score: Score, version: str) -> Measurement:
    """A score as it is recorded."""
    return Measurement(
        value=score.value,
        higher_is_better=metric.higher_is_better,
        unit=metric.unit,
        note=scrub(score.note),
        ranked=score.ranked,
        replicates=[] if score.replicates is None else score.replicates.mean(axis=0).tolist(),
        citation=metric.citation,
        version=version,
    )


def _needs_embedding(metric: Metric) -> bool:
    needs = set(metric.needs)
    return "embedding" in needs or not needs & {"neighbors", "clusters", "transform"}


def _is_served(metric: Metric, result: Result) -> bool:
    if _needs_embedding(metric) and "embedding" not in result.arrays:
        return False
    return {"clusters", "transform"}.intersection(metric.needs) <= set(result.record.offers)
