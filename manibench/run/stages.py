"""The worker's side of supervision: it announces each stage of a task, and that stage's limits."""

import ctypes
import faulthandler
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from manibench.errors import Inapplicable, InputError
from manibench.store.records import Status

T = TypeVar("T")

GB = 2**30
_PATIENCE = 600.0
_MESSAGE_LENGTH = 600


@dataclass(frozen=True)
class Limits:
    """What a stage may use: seconds, and bytes beyond those held when it began."""

    seconds: float
    memory: float

    def relaxed(self) -> "Limits":
        """The limits on work around a fit, such as imports and metrics, which is not the test."""
        return Limits(max(self.seconds, _PATIENCE), max(self.memory, 4 * GB))


@dataclass(frozen=True)
class Stage:
    """A worker's notice that it has begun something."""

    name: str
    limits: Limits
    pid: int
    baseline: int


@dataclass
class Failure(Exception):
    """A task that gave no result."""

    status: Status
    message: str

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.status, self.message)


_supervisor: list[Connection] = []
_open: list[tuple[str, Limits]] = []


def connect(supervisor: Connection) -> None:
    """Prepare a new worker."""
    _supervisor.append(supervisor)
    # Ctrl-C reaches the whole process group. The supervisor alone acts on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _redirect(Path(os.devnull))


def perform(folder: Path, log: Path, task: Callable[..., T], *arguments: Any) -> T:
    """Run a task in `folder`, with its output in `log`. Whatever it raises becomes a `Failure`."""
    os.chdir(folder)
    _redirect(log)
    try:
        # A task that turns warnings into errors must not make the next one fail.
        with warnings.catch_warnings(), np.errstate():
            return task(*arguments)
    except BaseException as error:
        raise explain(error) from None
    finally:
        faulthandler.cancel_dump_traceback_later()
        _redirect(Path(os.devnull))


@contextmanager
def stage(name: str, limits: Limits) -> Iterator[None]:
    """Do something under limits. An enclosing stage starts afresh afterwards."""
    _open.append((name, limits))
    _announce(name, limits)
    try:
        yield
    finally:
        _open.pop()
        if _open:
            _announce(*_open[-1])


def explain(error: BaseException) -> Failure:
    """Log an error, and put it in one line."""
    text = " ".join(str(error).split())[:_MESSAGE_LENGTH]
    if isinstance(error, Inapplicable):
        return Failure("skipped", text)
    traceback.print_exception(error)
    if isinstance(error, SystemExit):
        return Failure("failed", f"It called exit({text}).")
    if isinstance(error, InputError):
        return Failure("failed", text)
    return Failure("failed", f"{type(error).__name__}: {text}".removesuffix(": "))


def release_free_memory() -> None:
    """Hand back what glibc kept from earlier tasks, or the next would reuse it unseen."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _announce(name: str, limits: Limits) -> None:
    # This shows where a task hangs, even in compiled code, just before it is stopped.
    faulthandler.dump_traceback_later(min(limits.seconds, 1e8), file=2)
    _supervisor[0].send(Stage(name, limits, os.getpid(), psutil.Process().memory_info().rss))


def _redirect(path: Path) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    with path.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
