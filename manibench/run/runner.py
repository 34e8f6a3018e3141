"""Brings one run up to date: takes what the store has, and fits and measures only the rest."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from manibench.data import Output, Score
from manibench.errors import InputError
from manibench.outputs import EMBEDDING
from manibench.registry import installed, missing_requirement
from manibench.run import fitting, measuring
from manibench.run.checks import checked_embedding
from manibench.run.estimators import Recipe
from manibench.run.identity import (
    blank_record,
    metric_options,
    metric_version,
    output_version,
    repeat_command,
)
from manibench.run.job import SOURCE, Job, changed_metric, estimator_of, key_of
from manibench.run.loading import Loaded
from manibench.run.needs import needs_embedding, offered, outputs_for, used_by
from manibench.run.plan import Fit, is_headline
from manibench.run.provenance import scrub
from manibench.run.saving import Run, commit, recall, same_fit
from manibench.sandbox.limits import Failure, Limits
from manibench.sandbox.worker import Worker
from manibench.specs import REQUIRED, Metric, OutputKind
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

    def complete(self, fit: Fit, selection: Selection) -> Run:
        """The run, with every metric that applies. It is in the store on return."""
        blank = blank_record(self.job, self.loaded, fit.dim, fit.params, selection)
        asked = [(metric.name, changed_metric(metric)) for metric in fit.metrics]
        blank = replace(blank, command=self._command(fit, asked))
        log = self.store.log_path(blank.run_id)
        run = recall(self.store, blank)
        if run is None or self._lacks_an_output(fit, run):
            log.unlink(missing_ok=True)
            run = self._import(blank) if self.job.imported else self._fit(fit, blank, run, log)
            # The fit is the costly part, so it is safe before any metric starts.
            commit(self.store, run)
        if run.record.status == "ok":
            run = self._measure(fit, run, log)
        if log.exists() and not log.stat().st_size:
            log.unlink(missing_ok=True)
        return commit(self.store, run)

    def offers(self, fit: Fit, outputs: Iterable[str]) -> bool:
        """Whether the method has these outputs. If it cannot be built, its runs will say why."""
        members = [installed().outputs[name].member for name in outputs]
        arguments = self._recipe(fit), self.limits, members
        try:
            return bool(self.worker.call(Path(os.devnull), fitting.has_members, *arguments))
        except Failure:
            return True

    def _import(self, blank: Record) -> Run:
        try:
            embedding = checked_embedding(self.job.source, self.loaded.data.X, blank.dim)
        except InputError as error:
            return Run(replace(blank, status="failed", message=str(error)), {}, fitted=True)
        return Run(replace(blank, offers=[EMBEDDING]), {EMBEDDING: embedding}, fitted=True)

    def _fit(self, fit: Fit, blank: Record, earlier: Run | None, log: Path) -> Run:
        for_metrics, for_figures = self._outputs(fit, earlier)
        shortcut = None if earlier and EMBEDDING in earlier.arrays else self._shortcut(fit)
        try:
            self._check_possible(fit)
            arguments = self._recipe(fit), self.limits, for_metrics, for_figures, shortcut
            fitted = self.worker.call(log, fitting.fit, *arguments, keeping=self.loaded.kept)
        except Failure as failure:
            message = scrub(failure.message)
            if failure.status != "skipped":
                with log.open("a", encoding="utf-8") as file:
                    print(failure.message, file=file)
            if earlier:
                return earlier.with_problem(f"The fit for a further output failed. {message}")
            return Run(replace(blank, status=failure.status, message=message), {}, fitted=True)
        keeps = earlier if earlier and same_fit(earlier.arrays, fitted.arrays) else Run(blank, {})
        record = replace(
            blank,
            metrics=keeps.record.metrics | self._facts(fitted),
            details=scrub(fitted.details),
            caveats=scrub(fitted.caveats),
            notes=scrub(fitted.notes),
            offers=offered(fitted.members),
            members=fitted.members,
            outputs={kind.name: output_version(kind) for kind in (*for_metrics, *for_figures)},
        )
        return Run(record, keeps.arrays | fitted.arrays, fitted=True)

    def _facts(self, fitted: fitting.Fitted) -> dict[str, Measurement]:
        # A fit that reused another's work would have needed that one's memory too.
        lent = (_peaks.get(lender, 0) for lender in fitted.savings.lenders)
        peak = _peaks[fitted.savings.owner] = max([self.worker.peaks.get(fitting.FIT, 0), *lent])
        notes = [f"Includes {' and '.join(fitted.timed)}."] if fitted.timed else []
        notes += [] if EMBEDDING in fitted.arrays else ["No embedding was made."]
        # A diagnostic must not pass for a score.
        scores = installed().metrics.specs
        return {k: Measurement(v) for k, v in fitted.numbers.items() if k not in scores} | {
            "fit_seconds": Measurement(fitted.seconds, unit="s", note=" ".join(notes)),
            "peak_mb": Measurement((self.loaded.data.X.nbytes + peak) / _MB, unit="MB"),
        }

    def _check_possible(self, fit: Fit) -> None:
        n, features = self.loaded.data.X.shape
        if reason := missing_requirement(self.job.method):
            raise Failure("skipped", reason)
        if self.job.method.role != "reference" and fit.dim > min(features, n - 1):
            reason = f"dim={fit.dim} is too large for {n} points with {features} features."
            raise Failure("skipped", reason)

    def _measure(self, fit: Fit, run: Run, log: Path) -> Run:
        record, arrays = run.record, dict(run.arrays)
        known = record.left_out | {key: m.version for key, m in record.metrics.items()}
        due = [
            metric
            for metric in fit.metrics
            if known.get(key_of(metric)) != metric_version(metric)
            or self._lacks_examples(metric, run)
        ]
        if not due:
            return run
        served = [metric for metric in due if used_by(metric, record, arrays)]
        outcomes = dict(zip(map(key_of, served), self._score(fit, served, run, log), strict=True))
        metrics, left_out, problems = dict(record.metrics), dict(record.left_out), []
        for metric in due:
            key = key_of(metric)
            metrics.pop(key, None)
            left_out.pop(key, None)
            if isinstance(outcome := outcomes.get(key), Score):
                metrics[key] = _measurement(metric, outcome, run)
                if self._stores_examples(metric, run):
                    asked = record.outputs | {_examples_of(metric): metric_version(metric)}
                    record = replace(record, outputs=asked)
                else:
                    outcome = replace(outcome, examples=None)
                fields = vars(outcome).items()
                arrays |= {f"{k}:{key}": v for k, v in fields if isinstance(v, np.ndarray)}
            elif outcome is not None:
                problems.append(f"The metric {key} failed. {scrub(outcome.message)}")
                # No version matches this one, so it is tried again.
                left_out[key] = ""
            elif key in outcomes:
                left_out[key] = metric_version(metric)
        scored = [(m.metric or key, m.params) for key, m in metrics.items() if m.version]
        command = self._command(fit, scored) if scored else record.command
        record = replace(record, metrics=metrics, left_out=left_out, command=command)
        return replace(run, record=record, arrays=arrays).with_problem(*problems)

    def _lacks_examples(self, metric: Metric, run: Run) -> bool:
        wanted = metric.examples and self.job.settings.thumbnails
        is_scored = key_of(metric) in run.record.metrics
        return wanted and is_scored and _examples_of(metric) not in run.record.outputs

    def _stores_examples(self, metric: Metric, run: Run) -> bool:
        """They show the data, so they are stored only if that is asked for, or was before."""
        allowed = self.job.settings.thumbnails or _examples_of(metric) in run.arrays
        return metric.examples and allowed

    def _score(
        self, fit: Fit, metrics: list[Metric], run: Run, log: Path
    ) -> list[measuring.Outcome]:
        if not metrics:
            return []
        arguments = metrics, self._output(fit, run), self.limits
        try:
            return self.worker.call(log, measuring.measure, *arguments, keeping=self.loaded.kept)
        except Failure as failure:
            if len(metrics) == 1:
                return [failure]
        # One of them took the worker down, and must not cost the others their scores.
        return [self._score(fit, [metric], run, log)[0] for metric in metrics]

    def _output(self, fit: Fit, run: Run) -> Output:
        kinds = installed().outputs.specs
        outputs: dict[str, Any] = {
            name: array.astype(np.intp) if array.dtype.kind == "i" else array
            for name, array in run.arrays.items()
            if name in kinds
        }
        outputs |= {f"{name}_caveat": reason for name, reason in run.record.caveats.items()}
        if not self.job.imported:
            recipe = self._recipe(fit)
            outputs["refit"] = partial(fitting.refit, recipe, self.limits)
            outputs["new_estimator"] = partial(fitting.new_estimator, recipe)
            shortcut = self.job.method.without_embedding
            outputs["fit_model"] = partial(fitting.fit_model, recipe, self.limits, shortcut)
        return Output(seed=self.job.settings.seed, **outputs)

    def _recipe(self, fit: Fit) -> Recipe:
        job, classes = self.job, len(self.loaded.label_names) or None
        if job.source is None:
            code, params = estimator_of(job.method, fit.params)
        else:
            code, params = job.source, {k: v for k, v in fit.params.items() if k != SOURCE}
        return Recipe(code, params, fit.dim, job.settings.seed, classes, dict(job.method.arguments))

    def _outputs(self, fit: Fit, earlier: Run | None) -> tuple[list[OutputKind], list[OutputKind]]:
        """What metrics need, now or in an earlier command, and what only figures need."""
        specs = installed().metrics.specs
        scores = earlier.record.metrics.items() if earlier else ()
        before = [specs[m.metric or key] for key, m in scores if (m.metric or key) in specs]
        for_metrics = outputs_for([*fit.metrics, *before])
        for_figures = outputs_for(installed().figures.specs.values())
        return for_metrics, [kind for kind in for_figures if kind not in for_metrics]

    def _shortcut(self, fit: Fit) -> dict[str, Any] | None:
        """The parameters that leave the embedding out, if the run can do without it."""
        shortcut = self.job.method.without_embedding
        if not self.job.method.embeds:
            return dict(shortcut or {})
        if shortcut is None:
            return None
        asked = all(fit.params.get(name, REQUIRED) == value for name, value in shortcut.items())
        return dict(shortcut) if asked or not any(map(needs_embedding, fit.metrics)) else None

    def _lacks_an_output(self, fit: Fit, run: Run) -> bool:
        record = run.record
        if record.status != "ok":
            return False
        return (EMBEDDING not in run.arrays and self._shortcut(fit) is None) or any(
            kind.member in record.members and record.outputs.get(kind.name) != output_version(kind)
            for kinds in self._outputs(fit, None)
            for kind in kinds
        )

    def _command(self, fit: Fit, metrics: list[tuple[str, dict[str, Any]]]) -> str:
        return repeat_command(self.job, fit.params, {"dim": fit.dim} | metric_options(metrics))


def _examples_of(metric: Metric) -> str:
    """Their name among a run's arrays and, once they were asked for, in `Record.outputs`."""
    return f"examples:{key_of(metric)}"


def _measurement(metric: Metric, score: Score, run: Run) -> Measurement:
    used = used_by(metric, run.record, run.arrays) or []
    caveats = [run.record.caveats[name] for name in used if name in run.record.caveats]
    notes = [run.record.notes[name] for name in used if name in run.record.notes]
    params = changed_metric(metric)
    return Measurement(
        value=score.value,
        higher_is_better=metric.higher_is_better,
        unit=metric.unit,
        note=" ".join(dict.fromkeys(filter(None, [*caveats, *notes, scrub(score.note)]))),
        ranked=score.ranked and not caveats,
        replicates=[] if score.replicates is None else score.replicates.mean(axis=0).tolist(),
        citation=metric.citation,
        version=metric_version(metric),
        metric=metric.name if params else "",
        params=params,
        summary=metric.summary,
        scale=metric.scale,
        used=used,
        headline=is_headline(metric),
        unreduced=score.unreduced,
        uninformative=score.uninformative,
    )
