"""What Hydra runs for each job, in whatever process its launcher chooses."""

from multiprocessing.util import Finalize
from pathlib import Path

from omegaconf import DictConfig

from manibench.cli.journal import JobJournal
from manibench.cli.options import job_from
from manibench.errors import InputError
from manibench.registry import installed
from manibench.run.fingerprint import digest
from manibench.run.job import execute
from manibench.run.loading import Loaded, load
from manibench.run.plan import Job, plan, suits
from manibench.run.worker import Worker
from manibench.store import Store

# This process's jobs share them, by number of threads, so that libraries are imported once.
_workers: dict[int, Worker] = {}
# A download that has timed out is not waited for again by each method.
_unloadable: dict[str, str] = {}


def run_task(config: DictConfig, journal_folder: Path, at_once: int) -> None:
    """Carry out one job. Bad input goes into the journal, so that the other jobs still run."""
    journal = JobJournal(journal_folder)
    try:
        job = job_from(config, installed())
        journal.write(doing=f"{job.method.name} on {job.dataset.name}")
        loaded = _load(job)
        groups = plan(job, loaded.data)
    except InputError as error:
        journal.write(errors=[str(error)], progress=1)
        return
    notes = list(loaded.data.notes)
    notes += [
        f"{metric.name} is left out, since it needs {' and '.join(metric.needs)}."
        for metric in job.metrics
        if metric.name in job.settings.metrics and not suits(metric, loaded.data)
    ]
    journal.write(notes=[f"{job.dataset.name}: {note}" for note in notes])
    steps = sum(len(g.runs) + (len(job.settings.select) if g.criterion else 0) for g in groups)
    store = Store(Path(job.settings.out).expanduser())
    for result in execute(job, loaded, groups, store, _warm_worker(job.settings.threads), at_once):
        journal.write(run_id=result.record.run_id, fitted=result.fitted, progress=1 / steps)
    journal.write(notes=store.damage_warnings())


def close_workers() -> None:
    """Stop the workers of the jobs that ran in this process."""
    while _workers:
        _workers.popitem()[1].close()


def _load(job: Job) -> Loaded:
    request = digest(job.dataset.name, job.dataset_params, job.settings.seed)
    if request not in _unloadable:
        try:
            return load(job.dataset, job.dataset_params, job.settings.seed)
        except InputError as error:
            _unloadable[request] = str(error)
    raise InputError(_unloadable[request])


def _warm_worker(threads: int) -> Worker:
    if threads not in _workers:
        _workers[threads] = Worker(threads)
        # Unlike atexit, this also runs when a launcher's own worker process ends.
        Finalize(None, close_workers, exitpriority=100)
    return _workers[threads]
