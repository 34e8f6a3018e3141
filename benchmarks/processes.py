"""Fresh processes, so that one measurement leaves nothing behind for the next."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

T = TypeVar("T")


def apart(function: Callable[..., T], *arguments: Any, threads: int = 1) -> T:
    """Call `function` in a fresh process, which may use so many threads."""
    with (
        patch.dict(os.environ, thread_variables(threads)),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        return pool.submit(function, *arguments).result()


def thread_variables(threads: int) -> dict[str, str]:
    return {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def peak_bytes() -> int:
    """The most memory that this process has held."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage would start from the peak of the process that started this one.
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
