"""What every reader returns, and how a name finds its column."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from manibench.data import FloatArray
from manibench.errors import InputError, unknown
from manibench.files.options import Name, Names, as_list

_LISTED = 20


@dataclass
class Words:
    """The cells of a column that hold something other than a number: how many, and the first."""

    index: int
    first: str
    count: int = 0


@dataclass(frozen=True)
class Table:
    """A file's contents, before the features are chosen.

    Attributes:
        names: One for each column. It is empty where the file gives none.
        values: Shape (n, columns), dense or sparse. NaN where a cell is not a number.
        rows: Each row's number as the user sees it.
        labels: Shape (n,), from `label_column` or from outside the table.
        truth: True coordinates from outside the table.
        all_features: Whether the format itself says that every column is a feature.
        index_columns: The columns that the format itself marks as an index.
    """

    names: Sequence[str]
    values: Any
    rows: Sequence[int]
    words: Mapping[int, Words] = field(default_factory=dict)
    labels: NDArray[Any] | None = None
    label_column: int | None = None
    truth: FloatArray | None = None
    image_shape: tuple[int, int] | None = None
    all_features: bool = False
    index_columns: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def dense(self, columns: list[int]) -> FloatArray:
        """Some columns' values."""
        part = self.values[:, columns]
        return np.asarray(part if isinstance(part, np.ndarray) else part.toarray())

    def title(self, column: int) -> str:
        """A column's name, or else its number."""
        return repr(self.names[column]) if self.names[column] else str(column + 1)

    def place(self, index: int, column: int) -> str:
        """A cell's address, for a message."""
        return f"Row {self.rows[index]}, column {self.title(column)}"


def folded(name: Name) -> str:
    """A name without the differences that a reader would overlook."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find(wanted: Name, names: Sequence[str], kind: str = "column") -> int:
    """The index of a name, in any case; or of a position, counted from 1 or back from -1."""
    found = [i for i, name in enumerate(names) if name == str(wanted)] or [
        i for i, name in enumerate(names) if name and folded(name) == folded(wanted)
    ]
    if len(found) > 1:
        numbers = listing([str(i + 1) for i in found])
        raise InputError(f"More than one {kind} is called {wanted!r}. Give a number: {numbers}.")
    if found:
        return found[0]
    if type(wanted) is int and 0 < abs(wanted) <= len(names):
        return wanted - 1 if wanted > 0 else len(names) + wanted
    if isinstance(wanted, int) or not any(names):
        raise InputError(
            f"There is no {kind} {wanted!r}{'' if any(names) else ', as there is no header'}. "
            f"Give a number from 1 to {len(names)}, or -1 for the last."
        )
    named = [name for name in names if name]
    error = unknown(kind, str(wanted), named)
    raise InputError(f"{error} There are: {listing([repr(name) for name in named])}.")


def find_all(wanted: Names, names: Sequence[str]) -> list[int]:
    """The indices of names, positions and patterns such as `gene_*`, each once."""
    exact = {name: i for i, name in enumerate(names)}
    unique = len(exact) == len(names)
    found: list[int] = []
    for item in as_list(wanted):
        if unique and item in exact:
            found.append(exact[str(item)])
        elif "*" in str(item) and item not in exact:
            matches = [i for i, name in enumerate(names) if fnmatchcase(folded(name), folded(item))]
            if not matches:
                raise InputError(f"No column matches {item!r}.")
            found += matches
        else:
            found.append(find(item, names))
    return list(dict.fromkeys(found))


def listing(items: Sequence[str]) -> str:
    """A list for a message, with the middle of a long one left out."""
    if len(items) > _LISTED:
        items = [*items[: _LISTED // 2], f"({len(items) - _LISTED // 2 - 2} more)", *items[-2:]]
    return ", ".join(items)
