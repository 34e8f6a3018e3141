"""Sorting things into groups, and telling settings apart."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by key, in their order."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def differing(settings: Sequence[Mapping[str, object]]) -> list[str]:
    """The names whose values are not the same in all of the settings."""
    names = sorted({name for setting in settings for name in setting})
    return [n for n in names if any(s.get(n, ...) != settings[0].get(n, ...) for s in settings)]


def natural(text: str) -> list[str | float]:
    """A sort key under which `k=5` comes before `k=12`, and `0.25` before `0.5`."""
    parts = re.split(r"([0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?)", text)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
