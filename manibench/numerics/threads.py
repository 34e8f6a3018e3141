"""Spreads the parts of a job over threads, so that their number does not change the result."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

Part = TypeVar("Part")
Result = TypeVar("Result")

_NAME = "manibench-part"


def thread_limit() -> int:
    """The threads that a fit may use. The host states them in `OMP_NUM_THREADS`."""
    return int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or 1)


def in_parallel(function: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """The result of `function` on each part, in order, from up to `thread_limit()` threads.

    It pays where `function` spends its time in NumPy. Each part is computed by one thread, as it
    would be without any others, so its rounding is the same.

    Example:
        >>> in_parallel(abs, [-2, 1])
        [2, 1]
    """
    parts = list(parts)
    threads = min(thread_limit(), len(parts))
    if threads < 2 or threading.current_thread().name.startswith(_NAME):
        return [function(part) for part in parts]
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads, _NAME) as pool:
        return list(pool.map(function, parts))
