"""The worker's side of supervision: it performs calls, and announces each stage and its limits."""

import ctypes
import faulthandler
import logging
import math
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cloudpickle
import numpy as np
import psutil

from manibench.errors import Inapplicable, InputError
from manibench.sandbox.limits import Failure, Limits
from manibench.sandbox.log import END_OF_CALL

START_UP = Limits(600, math.inf)

_MESSAGE_LENGTH = 1000
_PROGRESS = "manibench.progress"

kept: dict[str, Any] = {}
"""At most one large value, by key, which stays here so that it is not sent with every call."""

_supervisor: list[BinaryIO] = []
_sending = threading.Lock()
_open: list[tuple[str, Limits]] = []


@dataclass(frozen=True)
class Stage:
    """A worker's notice that it has begun something, holding `baseline` bytes."""

    name: str
    limits: Limits
    pid: int
    baseline: int


@dataclass(frozen=True)
class Step:
    """A worker's notice of what a plugin says that it is doing, within a stage."""

    name: str


class _Steps(logging.Handler):
    """Passes on what plugins tell the progress logger."""

    def __init__(self) -> None:
        super().__init__()
        self._pid = os.getpid()

    def emit(self, record: logging.LogRecord) -> None:
        # A forked child shares the pipe, but not the lock on it.
        if os.getpid() == self._pid:
            _send(Step(record.getMessage()[:_MESSAGE_LENGTH]))


def serve() -> None:
    """Answer the supervisor until it hangs up. Its pipes arrive as the three standard streams."""
    requests, log = os.fdopen(os.dup(0), "rb"), os.dup(2)
    _supervisor.append(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Ctrl-C reaches the whole process group. The supervisor alone acts on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    progress = logging.getLogger(_PROGRESS)
    progress.addHandler(_Steps())
    progress.setLevel(logging.INFO)
    progress.propagate = False
    while requests.peek(1):
        _answer(log, *pickle.load(requests))


def keep(key: str, value: Any) -> None:
    """Make this the kept value. One with the same key stays, with all that is cached on it."""
    if key not in kept:
        kept.clear()
        kept[key] = value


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
        else:
            faulthandler.cancel_dump_traceback_later()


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
    """Hand back what glibc kept from earlier calls, or the next would reuse it unseen."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _answer(log: int, folder: Path, to_keep: dict[str, Any], call: bytes) -> None:
    for key, value in to_keep.items():
        keep(key, value)
    os.chdir(folder)
    os.dup2(log, 1)
    os.dup2(log, 2)
    try:
        # A call that turns warnings into errors must not make the next one fail.
        with warnings.catch_warnings(), np.errstate(), stage("start-up", START_UP):
            function, arguments = pickle.loads(call)
            result = function(*arguments)
    except BaseException as error:
        result = explain(error)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError) as error:
        result = Failure("failed", f"It broke its worker. {error!r}")
    os.write(log, END_OF_CALL)
    _send((result, list(kept)))


def _announce(name: str, limits: Limits) -> None:
    # This shows where a call hangs, even in compiled code, just before it is stopped.
    faulthandler.dump_traceback_later(min(limits.seconds, 1e8), file=2)
    _send(Stage(name, limits, os.getpid(), psutil.Process().memory_info().rss))


def _send(message: object) -> None:
    with _sending:
        cloudpickle.dump(message, _supervisor[0])
        _supervisor[0].flush()
