"""Reuse of work between the fits of a sweep, without hiding its cost."""

import functools
import hashlib
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R", bound=tuple[np.ndarray[Any, Any], ...])

MAX_BYTES = 64 * 2**20


@dataclass
class Savings:
    """What a fit would also have spent, had it run alone.

    Attributes:
        lenders: The owners of the results that it reused.
    """

    owner: str
    seconds: float = 0.0
    lenders: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Entry:
    arrays: tuple[np.ndarray[Any, Any], ...]
    seconds: float
    owner: str


_results: OrderedDict[Hashable, _Entry] = OrderedDict()
_open: list[Savings] = []


@contextmanager
def sharing(owner: str = "") -> Iterator[Savings]:
    """Let `shared` functions reuse results inside this block, and count the time saved."""
    _open.append(Savings(owner))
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
            entry = _results[key]
            savings.seconds += entry.seconds
            savings.lenders.add(entry.owner)
        else:
            # Nested shared calls may save time too, and that belongs to this result's cost.
            start = time.perf_counter() + savings.seconds
            result = function(*args, **kwargs)
            entry = _Entry(result, time.perf_counter() + savings.seconds - start, savings.owner)
            _results[key] = entry
            while sum(a.nbytes for kept in _results.values() for a in kept.arrays) > MAX_BYTES:
                _results.popitem(last=False)
        return cast(R, tuple(array.copy() for array in entry.arrays))

    return reuse


def _identify(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        content = np.ascontiguousarray(value).data
        return value.shape, value.dtype.str, hashlib.sha256(content).digest()
    return cast(Hashable, value)
