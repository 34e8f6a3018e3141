"""What Hydra's Slurm launcher leaves undone: resources, waiting for every job, and cancelling."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from manibench.cli.console import say

# Beside its fit, a job holds the data twice, and two Pythons with their libraries.
_SPARE_GB = 2


def request_resources(launcher: DictConfig, threads: int, memory_gb: float) -> None:
    """Ask for the cores and the memory of a fit, unless the user has asked for others."""
    if threads > 1 and not (launcher.cpus_per_task or launcher.cpus_per_gpu):
        launcher.cpus_per_task = threads
    if memory_gb and not (launcher.mem_gb or launcher.mem_per_cpu or launcher.mem_per_gpu):
        launcher.mem_gb = math.ceil(memory_gb) + _SPARE_GB


def launch_array(
    launcher: Launcher, overrides: Sequence[Sequence[str]], folder: str
) -> Sequence[JobReturn | BaseException]:
    """Each job's outcome. Hydra's launcher returns at the first death, with the rest queued."""
    try:
        try:
            return launcher.launch(overrides, 0)
        except Exception:
            if len(jobs := _submitted(folder)) != len(overrides):
                raise
        return [_outcome(job) for job in jobs]
    except KeyboardInterrupt:
        arrays = {job.job_id.partition("_")[0] for job in _submitted(folder)}
        for array in arrays:
            _job(folder, array).cancel(check=False)
            say(f"Cancelled Slurm job {array}.")
        raise


def _submitted(folder: str) -> list[Any]:
    suffix = "_submitted.pkl"
    files = Path(folder.partition("%")[0]).rglob(f"*{suffix}")
    ids = {file.name.removesuffix(suffix) for file in files}
    return [_job(folder, i) for i in sorted(ids, key=lambda i: [*map(int, i.split("_"))])]


def _job(folder: str, job_id: str) -> Any:
    from submitit import SlurmJob

    return SlurmJob(folder, job_id)


def _outcome(job: Any) -> JobReturn | BaseException:
    try:
        outcome: JobReturn = job.result()
    except Exception as error:
        return error
    return outcome
