"""Carries out one job, in whatever process the launcher chooses, and tells the journal."""

import time
from dataclasses import dataclass, field
from multiprocessing.util import Finalize
from pathlib import Path

from manibench.cli.journal import JobJournal
from manibench.cli.sweep import data_key
from manibench.errors import InputError
from manibench.run.execution import execute, limits_of, previewed, scratch_log, with_embedding
from manibench.run.job import Job
from manibench.run.loading import Loaded, load
from manibench.run.plan import metrics_for, suits
from manibench.run.provenance import literal
from manibench.sandbox.limits import Limits
from manibench.sandbox.worker import Worker
from manibench.store import Store
from manibench.store.records import Record

_LONG_STEP_SECONDS, _SIGN_OF_LIFE_SECONDS = 1, 30

# This process's jobs share them, by number of threads, so that libraries are imported once.
_workers: dict[int, Worker] = {}
# The latest data, or why it could not be had. A download that timed out is not waited for again.
_latest: dict[str, Loaded | InputError] = {}


@dataclass
class _Steps:
    """Tells the journal which step a long call has reached, and now and then that it goes on."""

    journal: JobJournal
    title: str
    shown: str = ""
    told: float = field(default_factory=time.monotonic)
    printed: float = 0.0

    def tell(self, step: str, seconds: float) -> None:
        if seconds < _LONG_STEP_SECONDS or (now := time.monotonic()) - self.told < 1:
            return
        doing = f"{self.title}: {step}"
        if min(seconds, now - self.printed) >= _SIGN_OF_LIFE_SECONDS:
            self.journal.write(doing=doing, line=f"{doing} ({seconds:.0f} s so far)")
            self.shown, self.told, self.printed = step, now, now
        elif step != self.shown:
            self.journal.write(doing=doing)
            self.shown, self.told = step, now


def run_job(job: Job, journal_folder: Path, at_once: int) -> None:
    """Bad input goes into the journal, so that the other jobs still run."""
    journal, store = JobJournal(journal_folder), Store(Path(job.settings.out))
    worker, limits = _warm_worker(job.settings.threads), limits_of(job.settings, at_once)
    journal.write(doing=(title := f"{job.method.name} on {job.dataset.name}"))
    worker.onlooker = _Steps(journal, title).tell
    try:
        loaded = _load(job, store, worker, limits)
        journal.write(notes=[f"{job.dataset.name}: {note}" for note in _notes(job, loaded)])
        if not job.method.embeds and not metrics_for(job, loaded.data):
            reason = "it makes no embedding, and no metric here scores a model of the data"
            journal.write(notes=[f"Leaving out {job.method.name}: {reason}."], progress=1)
        job = with_embedding(job, loaded, store, worker, limits)
        for run, share in execute(job, loaded, store, worker, limits):
            line = _line(run.record, job) if run.fitted else ""
            journal.write(run_id=run.record.run_id, fitted=run.fitted, progress=share, line=line)
    except InputError as error:
        journal.write(errors=[str(error)], progress=1)
    journal.write(notes=store.damage_warnings(), ended=True)


def close_workers() -> None:
    """Stop the workers of the jobs that ran in this process."""
    _latest.clear()
    while _workers:
        _workers.popitem()[1].close()


def _load(job: Job, store: Store, worker: Worker, limits: Limits) -> Loaded:
    if (key := f"{data_key(job)} {job.settings.thumbnails}") not in _latest:
        _latest.clear()
        try:
            with scratch_log(store) as log:
                seed = job.settings.seed
                loaded = load(job.dataset, job.dataset_params, seed, worker, limits, log)
            _latest[key] = previewed(job, loaded, store, worker, limits)
        except InputError as error:
            _latest[key] = error
    if isinstance(found := _latest[key], InputError):
        raise found
    return found


def _notes(job: Job, loaded: Loaded) -> list[str]:
    return [*loaded.data.notes] + [
        f"{metric.name} is left out, since it needs {' and '.join(metric.needs)}."
        for metric in job.metrics
        if metric.name in job.settings.metrics and not suits(metric, loaded.data)
    ]


def _line(record: Record, job: Job) -> str:
    method, seconds = record.method, record.metrics.get("fit_seconds")
    varied = {k: v for k, v in method.params.items() if k in job.grid or k in method.changed}
    settings = ", ".join(f"{name}={literal(value)}" for name, value in varied.items())
    who = f"{method.name} ({settings})" if settings else method.name
    where = f"{who} on {record.dataset.title}, d = {record.dim}, seed {record.seed}"
    return f"{where}: {record.status}" + (f" in {seconds.value:.3g} s" if seconds else "")


def _warm_worker(threads: int) -> Worker:
    if threads not in _workers:
        _workers[threads] = Worker(threads)
        # Unlike atexit, this also runs when a launcher's own worker process ends.
        Finalize(None, close_workers, exitpriority=100)
    return _workers[threads]
