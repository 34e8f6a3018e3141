"""What every reader returns, and how a name finds its column."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manibench.data import BoolArray
from manibench.errors import InputError, unknown
from manibench.files.cells import NUMERIC, as_text, number, numbers
from manibench.files.matrix import Matrix
from manibench.files.options import Name, Names, as_list

_LISTED = 20


@dataclass(frozen=True)
class FileTable:
    """A file's contents, before the features are chosen.

    Attributes:
        names: One for each column. It is empty where the file gives none.
        values: Shape (n, columns). NaN where a cell is not a number.
        lines: Each row's number as the user sees it, unless they count from 1.
        raw: The cells as stored, for the columns that may hold text or IDs.
        beside: Named arrays that stand beside the matrix, and may hold the label or the truth.
        all_features: Whether the format itself says that its columns are features.
        checked_later: Whether a search for missing values costs too much before subsampling.
        index_columns: The columns that the format itself marks as an index.
        axes: What the user calls the rows and the columns, which a transposed file swaps.
    """

    names: Sequence[str]
    values: Matrix
    lines: Sequence[int] = ()
    raw: Mapping[int, NDArray[Any]] = field(default_factory=dict)
    decimal: str = "."
    beside: Mapping[str, Any] = field(default_factory=dict)
    ids: NDArray[Any] | None = None
    labels: NDArray[Any] | None = None
    embeddings: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    image_shape: tuple[int, int] | None = None
    all_features: bool = False
    checked_later: bool = False
    index_columns: Sequence[int] = ()
    axes: tuple[str, str] = "Row", "column"
    notes: Sequence[str] = ()
    _words: dict[int, BoolArray] = field(default_factory=dict, init=False)

    @classmethod
    def of_columns(cls, named: Iterable[tuple[Any, Any]]) -> "FileTable":
        """A table from named columns of any type, such as a DataFrame's items."""
        columns = [(str(name), np.asarray(cells)) for name, cells in named]
        values = np.empty((len(columns[0][1]) if columns else 0, len(columns)), order="F")
        for i, (_, cells) in enumerate(columns):
            values[:, i] = cells if cells.dtype.kind in NUMERIC else numbers(as_text(cells))
        raw = {i: cells for i, (_, cells) in enumerate(columns)}
        return cls([name for name, _ in columns], Matrix.of(values), raw=raw)

    def __len__(self) -> int:
        return self.values.shape[0]

    def cells(self, column: int) -> NDArray[Any]:
        """A column as it was stored, if that was kept, and otherwise its values."""
        if column in self.raw:
            return self.raw[column]
        return np.asarray(self.values.take(columns=[column]))[:, 0]

    def words(self, column: int) -> BoolArray:
        """Which cells of a column are neither numbers nor missing."""
        if column not in self.raw or self.raw[column].dtype.kind in NUMERIC:
            return np.zeros(len(self), bool)
        if column not in self._words:
            codes, cells = pd.factorize(as_text(self.raw[column]))
            self._words[column] = np.array([number(c, self.decimal) is None for c in cells])[codes]
        return self._words[column]

    def title(self, column: int) -> str:
        """A column's name, or else its number."""
        return repr(self.names[column]) if self.names[column] else str(column + 1)

    def heading(self, column: int) -> str:
        """A name that no other column has."""
        name = self.names[column]
        return name if name and self._uses[name] == 1 else f"{name} column {column + 1}".strip()

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.names)

    def line(self, index: int) -> int:
        """A row's number, for a message."""
        return self.lines[index] if self.lines else index + 1

    def place(self, index: int, title: str = "") -> str:
        """The address of a row, or of a cell, for a message."""
        return f"{self.axes[0]} {self.line(index)}" + f", {self.axes[1]} {title}" * bool(title)


def folded(name: Name) -> str:
    """A name without the differences that a reader would overlook."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find(wanted: Name, names: Sequence[str], kind: str = "column") -> int:
    """The index of a name, in any case; or of a position, counted from 1 or back from -1."""
    found = [i for i, name in enumerate(names) if name == str(wanted)] or [
        i for i, name in enumerate(names) if name and folded(name) == folded(wanted)
    ]
    if len(found) > 1:
        places = listing([i + 1 for i in found])
        raise InputError(f"More than one {kind} is called {wanted!r}. Give a number: {places}.")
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


def listing(items: Sequence[object]) -> str:
    """A list for a message, with the middle of a long one left out."""
    if len(items) > _LISTED:
        items = [*items[: _LISTED // 2], f"({len(items) - _LISTED // 2 - 2} more)", *items[-2:]]
    return ", ".join(map(str, items))
