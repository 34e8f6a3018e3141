"""Which columns are features, and which holds the IDs. No rule depends on the order of the rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from manibench.data import IntArray
from manibench.errors import InputError
from manibench.files.cells import as_text, is_decorated_number
from manibench.files.matrix import Matrix
from manibench.files.options import Options
from manibench.files.table import Table, find_all, folded, listing

ID_WORD = re.compile(r"(^|[\W_])(?i:id|uid|uuid)($|[\W_])|[a-z](Id|ID)$|^ID[A-Z][a-z]")

_ID = "an ID or index"
_LABEL_NAME = re.compile(r"labels?|class(es)?|target|category|cluster")
_COUNTER_NAME = re.compile(
    r"#|unnamed: \d+|\.\.\.\d+|level_\d+|__index_level_\d+__|index|idx|key|barcode|accession|"
    r"(id)?(no|nr|num|number)\.?|.+[ _.](no|nr|idx)\.?|"
    r"(row|line|obs|record|case|sample|subject|patient|participant|customer|user|cell|serial)"
    r"[ _.]?(id|no|nr|num|number|code|index|#)?\.?"
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datetime|timestamp)$|^(date[\W_]|day$)")
# Spreadsheets count days from 1900, and other ways to write a date as a number give more.
_FIRST_SERIAL_DATE = 20_000
# In fewer rows, a pattern in the values could be chance.
_FEW_ROWS = 10
_LONGEST_ID = 1000


def choose_features(
    table: Table, options: Options, taken: dict[int, str], classes: IntArray | None
) -> tuple[list[int], list[str]]:
    """The feature columns, and notes that account for every column.

    Args:
        taken: The columns that have another use, with that use.
        classes: Each row's class, or -1 if it has none.
    """
    reasons = dict.fromkeys(find_all(options.drop, table.names), "in dataset.drop") | taken
    features = list(range(len(table.names)))
    if options.features is not None:
        everything, features = set(features), find_all(options.features, table.names)
        reasons = dict.fromkeys(everything - set(features), "not in dataset.features") | reasons
    else:
        reasons = dict.fromkeys(table.index_columns, _ID) | reasons
        if not table.all_features:
            reasons |= _not_features(table, [c for c in features if c not in reasons], classes)
    features = [column for column in features if column not in reasons]

    by_reason = defaultdict(list)
    for column, reason in sorted(reasons.items()):
        by_reason[reason].append(table.title(column))
    notes = [f"Left out, as {reason}: {listing(titles)}." for reason, titles in by_reason.items()]
    if not features:
        raise InputError(" ".join(["No column is left as a feature.", *notes]))
    titles = listing([table.title(column) for column in features])
    return features, [f"Feature columns ({len(features)}): {titles}.", *notes]


def find_ids(table: Table, columns: Iterable[int]) -> NDArray[np.str_] | None:
    """The format's own IDs, or else the likeliest array or column whose cells all differ."""
    if table.ids is not None:
        return table.ids
    arrays = [as_text(a) for name, a in table.vectors().items() if folded(name) in ("id", "ids")]
    for cells in [*arrays, *map(table.text, id_columns(table, columns))]:
        ids = [cell.strip() for cell in cells]
        if len(set(ids)) == len(ids) and max(map(len, ids)) <= _LONGEST_ID:
            return np.array(ids)
    return None


def id_columns(table: Table, columns: Iterable[int]) -> list[int]:
    """Those of the columns that may name the points, the likeliest first."""
    ranks = {}
    for column in columns:
        name, is_index = table.names[column], column in table.index_columns
        if is_index or not column or is_id_name(name) or folded(name) == "name":
            says_id, has_text = bool(ID_WORD.search(name)), is_text(table, column)
            digits = "".join(table.text(column)).replace(" ", "")
            if is_index or says_id or has_text or digits.isdecimal():
                ranks[column] = folded(name) != "id", not says_id, not has_text
    return sorted(ranks, key=ranks.__getitem__)


def is_id_name(name: str) -> bool:
    """Whether a column of this name holds IDs, if it holds text or whole numbers."""
    return bool(ID_WORD.search(name) or _COUNTER_NAME.fullmatch(folded(name)))


def is_text(table: Table, column: int) -> bool:
    """Whether at most a tenth of a column's filled cells are numbers. More are a faulty feature."""
    words = table.words(column).sum()
    return bool(words and 9 * np.count_nonzero(~np.isnan(table.numbers([column]))) <= words)


def _not_features(
    table: Table, columns: list[int], classes: IntArray | None
) -> Iterator[tuple[int, str]]:
    """Those of the columns that are no features, each with the reason."""
    n, (low, high, whole) = len(table), _survey(table.values)
    recoded = _recodes(table.values, whole & (low < high), classes)
    features = []
    for column in columns:
        name = table.names[column]
        if ID_WORD.search(name):
            yield column, _ID
        elif column in table.cells and _is_plain_text(table, column):
            yield column, "text"
        elif np.isnan(low[column]) and not table.words(column).any():
            yield column, "empty"
        elif not whole[column]:
            features.append(column)
        elif _DATE_NAME.search(folded(name)) and low[column] > _FIRST_SERIAL_DATE:
            yield column, "a date"
        elif (
            is_id_name(name)
            or (not column and not name and any(table.names))
            or (
                _could_count(n, column, low[column], high[column]) and _distinct(table, column) == n
            )
        ):
            yield column, _ID
        elif _LABEL_NAME.fullmatch(folded(name)):
            yield column, "named like a label"
        elif column in recoded:
            yield column, "the label in other codes"
        else:
            features.append(column)
    # A matrix that was saved apart from its labels was saved apart from its IDs too.
    if len(features) > 1 and not any(table.names) and (table.lines or not table.beside):
        _ask_about_id(table, columns, features, np.nan_to_num(high - low), whole)


def _is_plain_text(table: Table, column: int) -> bool:
    """Numbers with units are no text, but a feature with a fault that the user must hear of."""
    if not is_text(table, column):
        return False
    words = table.text(column)[table.words(column)]
    return 2 * sum(map(is_decorated_number, words)) <= len(words)


def _survey(values: Matrix) -> tuple[Any, Any, Any]:
    """Each column's least and greatest number, and whether all its numbers are whole."""
    low = high = np.full(values.shape[1], np.nan)
    whole = np.ones(values.shape[1], bool)
    for _, piece in values.pieces():
        low, high = np.fmin(low, np.fmin.reduce(piece)), np.fmax(high, np.fmax.reduce(piece))
        if piece.dtype.kind == "f":
            whole &= ~(np.floor(piece) < piece).any(axis=0)
    # Far above 2**53 every float is whole, whatever it measures.
    return low.clip(-1e300, 1e300), high.clip(-1e300, 1e300), whole & (np.fmax(-low, high) < 1e20)


def _distinct(table: Table, column: int) -> int:
    return pd.Series(table.numbers([column])[:, 0].astype(float)).nunique()


def _could_count(n: int, column: int, low: float, high: float) -> bool:
    """Whether n whole numbers in this range leave few gaps, or are leading serial numbers."""
    gaps = high - low + 1 - n
    if n < _FEW_ROWS:
        return not column and low in (0, 1) and gaps == 0
    serial = not column and low >= 1000 and len(str(int(low))) == len(str(int(high)))
    return serial or 0 <= gaps <= (n - _FEW_ROWS) / 2


def _ask_about_id(
    table: Table, columns: list[int], features: list[int], span: Any, whole: Any
) -> None:
    """Stop at a first or last column without a name that could be an ID or a measurement."""
    for column, others in (features[0], features[1:]), (features[-1], features[:-1]):
        dwarfs = span[column] > 100 * span[others].max()
        is_alone = not column and not (whole & (span >= span[column] / 10))[others].any()
        # Real IDs repeat now and then.
        needed = max(_FEW_ROWS, len(table) * (0.8 if dwarfs else 1))
        if whole[column] and (dwarfs or is_alone) and _distinct(table, column) >= needed:
            rest = ",".join(str(c + 1) for c in sorted(set(columns) - set(features)))
            raise InputError(
                f"Column {column + 1} has no name, and holds whole numbers that nearly all differ, "
                f"unlike the other columns. If they are IDs, set dataset.drop={column + 1}. If "
                "they are measurements, set 'dataset.features=\"*\"'"
                + (f" 'dataset.drop=[{rest}]'." if rest else ".")
            )


def _recodes(values: Matrix, candidates: Any, classes: IntArray | None) -> set[int]:
    """The columns whose values match the classes one to one."""
    if classes is None or len(classes) < _FEW_ROWS or classes.max() < 1:
        return set()
    values, classes = values.take(classes >= 0, candidates), classes[classes >= 0]
    codes = values[np.unique(classes, return_index=True)[1]]
    matches: Any = np.diff(np.sort(codes.astype(float), axis=0), axis=0).all(axis=0)
    for rows, piece in values.pieces() if matches.any() else ():
        matches &= (piece == codes[classes[rows]]).all(axis=0)
    return set(np.flatnonzero(candidates)[matches].tolist())
