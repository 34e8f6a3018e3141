"""A matrix that is read piece by piece, and the limits on what is read at all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from manibench.data import BoolArray, IntArray
from manibench.errors import InputError

MAX_WHOLE_GB = 4
"""The most that is unpacked into memory at once. A table's cell counts as 8 bytes."""
MAX_STREAMED_GB = 32
"""The most that is read piece by piece."""
MAX_SHAPE = 50_000_000, 5_000_000

_PIECE_CELLS = 2**20
_SPARSE_PIECE_ROWS = 10_000


def require_size(size: float, limit: float | None = None) -> None:
    """Refuse to read more bytes than the limit, in GB. By default that is `MAX_WHOLE_GB`."""
    limit = limit or MAX_WHOLE_GB
    if size > limit * 1e9:
        way_out = ", or save it as npy, npz or h5ad and set dataset.subsample"
        raise InputError(
            f"It unpacks to {size / 1e9:.3g} GB or more, and the limit is {limit:g} GB. Save a "
            f"part of it{way_out * (limit < MAX_STREAMED_GB)}."
        )


def require_shape(n: int, width: int) -> None:
    """Refuse a matrix that is empty, or whose mere row and column numbers would fill memory."""
    if not (0 < n <= MAX_SHAPE[0] and 0 < width <= MAX_SHAPE[1]):
        raise InputError(
            f"It has {n:,} rows and {width:,} columns, but must have from 1 to {MAX_SHAPE[0]:,} "
            f"rows and from 1 to {MAX_SHAPE[1]:,} columns."
        )


@dataclass(frozen=True)
class Matrix:
    """Some rows and columns of a stored matrix. Nothing is read until it is indexed.

    Attributes:
        read: Gives a slice of the stored rows, dense or sparse.
        step: How many stored rows to read at once.
        transposed: Whether the stored rows are this matrix's columns.
        format: `csr` if it is sparse.

    Example:
        >>> import numpy as np
        >>> Matrix.of(np.arange(6).reshape(2, 3)).T.take(columns=[1])[[0, 2]].tolist()
        [[3], [5]]
    """

    read: Callable[[slice], Any]
    dtype: np.dtype[Any]
    rows: IntArray
    columns: IntArray
    step: int
    transposed: bool = False
    format: str | None = None

    @classmethod
    def of(cls, source: Any) -> "Matrix":
        """Wrap an array, a sparse matrix, or a lazy array that can be sliced."""
        if isinstance(source, Matrix):
            return source
        require_shape(*source.shape)
        if getattr(source, "format", None):
            source = sparse.csr_array(source) if sparse.issparse(source) else source
            matrix = cls.reading(source.__getitem__, source.dtype, source.shape)
            return replace(matrix, step=_SPARSE_PIECE_ROWS, format="csr")
        return cls.reading(source.__getitem__, source.dtype, source.shape)

    @classmethod
    def reading(cls, read: Callable[[slice], Any], dtype: Any, shape: Sequence[int]) -> "Matrix":
        """All of the matrix whose rows `read` gives."""
        step = max(1, _PIECE_CELLS // shape[1])
        return cls(read, np.dtype(dtype), np.arange(shape[0]), np.arange(shape[1]), step)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def T(self) -> "Matrix":
        return replace(self, rows=self.columns, columns=self.rows, transposed=not self.transposed)

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> "Matrix":
        """A part, still unread. No row or column may be asked for twice."""
        return replace(self, rows=self.rows[rows], columns=self.columns[columns])

    def pieces(self) -> Iterator[tuple[IntArray, IntArray, Any]]:
        """Each piece, after the positions of its rows and of its columns."""
        if self.transposed:
            yield from ((rows, columns, piece.T) for columns, rows, piece in self.T.pieces())
        elif 0 not in self.shape:
            order, across = np.argsort(self.rows), np.arange(len(self.columns))
            for rows in np.split(order, np.flatnonzero(np.diff(self.rows[order] // self.step)) + 1):
                stored = self.rows[rows]
                piece = self.read(slice(int(stored[0]), int(stored[-1]) + 1))
                if piece.shape[0] > len(rows):
                    piece = piece[stored - stored[0]]
                is_whole = np.array_equal(self.columns, np.arange(piece.shape[1]))
                yield rows, across, piece if is_whole else piece[:, self.columns]

    def rows_where(self, test: Callable[[Any], BoolArray]) -> BoolArray:
        """Which rows hold a value that passes a test, such as `np.isnan`, which 0 must fail."""
        found = np.zeros(len(self.rows), bool)
        for rows, _, piece in self.pieces() if self.dtype.kind == "f" else ():
            if self.format:
                stored = piece.tocoo()
                found[rows[stored.row[test(stored.data)]]] = True
            else:
                found[rows] |= test(piece).any(axis=1)
        return found

    def __getitem__(self, rows: Any) -> Any:
        """Read some rows, in their stored type."""
        part = self.take(rows)
        if self.format and 0 in part.shape:
            return sparse.csr_array(part.shape, dtype=self.dtype)
        if self.format:
            places, _, pieces = zip(*(part.T if self.transposed else part).pieces(), strict=True)
            stacked = sparse.csr_array(sparse.vstack(pieces))[np.argsort(np.concatenate(places))]
            return stacked.T.tocsr() if self.transposed else stacked
        values = np.empty(part.shape, self.dtype)
        for down, across, piece in part.pieces():
            values[np.s_[:, across] if self.transposed else down] = piece
        return values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        require_size(self.dtype.itemsize * len(self.rows) * len(self.columns))
        return np.asarray(self[:].toarray() if self.format else self[:], dtype)
