"""A warm process for other people's code, stopped when it passes its time or memory limit."""

import contextlib
import re
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import loky
import psutil
from loky.backend import get_context

from manibench.run import stages
from manibench.run.guard import Guard
from manibench.run.stages import GB, Failure, Stage

T = TypeVar("T")

_POLL_SECONDS = 0.01
_CHILD_SCAN_SECONDS = 0.25
_TRACEBACK_SECONDS = 0.1
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


@dataclass(frozen=True)
class _Pool:
    executor: loky.ProcessPoolExecutor
    notices: Connection
    guard: Guard


@dataclass
class _Watch:
    """The supervisor's view of one stage."""

    stage: Stage
    began: float = field(default_factory=time.monotonic)
    scanned: float = field(default_factory=time.monotonic)
    children: list[psutil.Process] = field(default_factory=list)

    def growth(self) -> int:
        """Bytes that the worker and its children have taken since the stage began."""
        process = psutil.Process(self.stage.pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            raise psutil.NoSuchProcess(process.pid)
        if time.monotonic() - self.scanned > _CHILD_SCAN_SECONDS:
            self.children, self.scanned = process.children(recursive=True), time.monotonic()
        total = process.memory_info().rss
        for child in self.children:
            with contextlib.suppress(psutil.Error):
                total += child.memory_info().rss
        return total - self.stage.baseline

    def enforce(self, growth: int) -> None:
        """Raise a `Failure` if the stage has passed a limit."""
        limits = self.stage.limits
        if growth > limits.memory:
            reason = f"Stopped at the memory cap of {limits.memory / GB:.3g} GB. Raise memory_gb."
            raise Failure("failed", reason)
        if time.monotonic() - self.began > limits.seconds + _TRACEBACK_SECONDS:
            reason = f"Stopped at the time limit of {limits.seconds:g} s. Raise timeout."
            raise Failure("timeout", reason)


class Worker:
    """Runs one task at a time. The process starts when first needed, and again after a failure.

    Attributes:
        peaks: For the last task, the most memory that each stage was seen to take, in bytes.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool: _Pool | None = None
        self.peaks: dict[str, int] = {}

    def call(self, log: Path, task: Callable[..., T], *arguments: Any) -> T:
        """Return `task(*arguments)`, or raise a `Failure`. What it prints is added to `log`."""
        self.peaks = {}
        log.parent.mkdir(parents=True, exist_ok=True)
        try:
            result: T = self._supervise(*self._submit(Path.cwd(), log, task, *arguments))
            return result
        except BaseException as error:
            # Whatever went wrong may have left the process in a state that harms the next run.
            if not (isinstance(error, Failure) and error.status == "skipped"):
                self.close()
            raise

    def close(self) -> None:
        """Stop the process and all that it started."""
        if pool := self._pool:
            self._pool = None
            pool.guard.stop_all()
            pool.executor.shutdown(kill_workers=True)
            pool.guard.dismiss()

    def _submit(self, *arguments: Any) -> tuple[_Pool, Future[Any]]:
        if pool := self._pool:
            # The process may have died while idle, which is no fault of this task.
            with contextlib.suppress(loky.BrokenProcessPool):
                return pool, pool.executor.submit(stages.perform, *arguments)
            self.close()
        pool = self._pool = self._start()
        return pool, pool.executor.submit(stages.perform, *arguments)

    def _start(self) -> _Pool:
        guard = Guard()
        notices, sender = get_context().Pipe(duplex=False)
        executor = loky.ProcessPoolExecutor(
            max_workers=1,
            initializer=stages.connect,
            initargs=(sender,),
            env=dict.fromkeys(_THREAD_VARIABLES, str(self._threads)) | guard.environment,
        )
        return _Pool(executor, notices, guard)

    def _supervise(self, pool: _Pool, future: Future[T]) -> T:
        watch = None
        while True:
            finished = wait([future], _POLL_SECONDS).done
            while pool.notices.poll():
                watch = _Watch(pool.notices.recv())
            if finished:
                break
            if watch is None:
                continue
            try:
                growth = watch.growth()
            except psutil.Error:
                # A child that inherited the pool's pipes can hide the worker's death from it.
                pool.guard.stop_all()
                continue
            self.peaks[watch.stage.name] = max(growth, self.peaks.get(watch.stage.name, 0))
            watch.enforce(growth)
        try:
            result = future.result()
        except loky.BrokenProcessPool as error:
            raise Failure("failed", _cause_of_death(str(error))) from None
        except Failure:
            raise
        except Exception as error:
            raise Failure("failed", f"It broke its worker. {error!r}") from None
        if watch and _has_children(watch.stage.pid):
            self.close()
        return result


def _has_children(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).children())
    except psutil.Error:
        return False


def _cause_of_death(report: str) -> str:
    match = re.search(r"\{(\w+)\((-?\d+)\)\}", report)
    if match is None:
        return "Its process ended without a result."
    if int(match[2]) >= 0:
        return f"Its process exited with status {match[2]}."
    return f"Its process was killed by {match[1]}."
