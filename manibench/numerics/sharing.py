"""Reuse of work between the fits of a sweep, without hiding its cost."""

import functools
import hashlib
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R", bound=tuple[np.ndarray[Any, Any], ...])

MAX_BYTES = 64 * 2**20


@dataclass
class Savings:
    """The time that a fit would also have spent, had it run alone."""

    seconds: float = 0.0


_results: OrderedDict[Hashable, tuple[tuple[np.ndarray[Any, Any], ...], float]] = OrderedDict()
_open: list[Savings] = []


@contextmanager
def sharing() -> Iterator[Savings]:
    """Let `shared` functions reuse results inside this block, and count the time saved."""
    _open.append(Savings())
    try:
        yield _open[-1]
    finally:
        _open.pop()


def shared(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a pure function, from arrays and hashable values to a tuple of arrays, as reusable.

    Outside a sweep the mark does nothing.
    """

    @functools.wraps(function)
    def reuse(*args: P.args, **kwargs: P.kwargs) -> R:
        if not _open:
            return function(*args, **kwargs)
        savings = _open[-1]
        key = (function, *map(_identify, args), *((k, _identify(v)) for k, v in kwargs.items()))
        if key in _results:
            _results.move_to_end(key)
            result, seconds = _results[key]
            savings.seconds += seconds
        else:
            # Nested shared calls may save time too, and that belongs to this result's cost.
            start = time.perf_counter() + savings.seconds
            result = function(*args, **kwargs)
            _results[key] = result, time.perf_counter() + savings.seconds - start
            while sum(a.nbytes for arrays, _ in _results.values() for a in arrays) > MAX_BYTES:
                _results.popitem(last=False)
        return cast(R, tuple(array.copy() for array in result))

    return reuse


def _identify(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, hashlib.sha256(np.ascontiguousarray(value)).digest()
    return cast(Hashable, value)
