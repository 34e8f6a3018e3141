"""Which columns are features, and which holds the IDs. No rule depends on the order of the rows."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from manibench.data import BoolArray, FloatArray, IntArray
from manibench.errors import InputError
from manibench.files.cells import as_text, is_decorated_number, is_number
from manibench.files.matrix import Matrix
from manibench.files.options import Options
from manibench.files.table import FileTable, find_all, folded, listing

LABEL_NAME = re.compile(r"labels?|class(es)?|target|category|cluster")

_ID = "an ID or index"
_ID_WORD = re.compile(r"(^|[\W_])(?i:id|uid|uuid)($|[\W_])|[a-z](Id|ID)$|^ID[A-Z][a-z]")
_COUNTER_NAME = re.compile(
    r"#|unnamed: \d+|\.\.\.\d+|level_\d+|__index_level_\d+__|index|idx|key|barcode|accession|"
    r"(id)?(no|nr|num|number)\.?|.+[ _.](no|nr|idx)\.?|"
    r"(row|line|obs|record|case|sample|subject|patient|participant|customer|user|cell|serial)"
    r"[ _.]?(id|no|nr|num|number|code|index|#)?\.?"
)
_DATE_NAME = re.compile(r"(^|[\W_])(date|datetime|timestamp)$|^(date[\W_]|day$)")
# Spreadsheets count days from 1900, and other ways to write a date as a number give more.
_FIRST_SERIAL_DATE = 20_000
# A column with more numbers than this is a numeric column with faults, not a text column.
_NUMBERS_IN_TEXT = 0.1
# In fewer rows, a pattern in the values could be chance.
_MIN_ROWS_FOR_PATTERN = 10


def choose_features(
    table: FileTable, options: Options, taken: dict[int, str], classes: IntArray | None
) -> tuple[list[int], list[str]]:
    """The feature columns, and notes that account for every column.

    Args:
        taken: The columns that have another use, with that use.
        classes: Each row's class, or -1 if it has none.
    """
    reasons = dict.fromkeys(find_all(options.drop, table.names), "in dataset.drop") | taken
    everything = range(len(table.names))
    if options.features is not None:
        features = [c for c in find_all(options.features, table.names) if c not in reasons]
        unwanted = set(everything).difference(features, reasons)
        reasons |= dict.fromkeys(unwanted, "not in dataset.features")
    else:
        reasons = dict.fromkeys(table.index_columns, _ID) | reasons
        if not table.all_features:
            reasons |= _not_features(table, [c for c in everything if c not in reasons], classes)
        features = [column for column in everything if column not in reasons]

    by_reason = defaultdict(list)
    for column, reason in sorted(reasons.items()):
        by_reason[reason].append(table.title(column))
    notes = [f"Left out, as {reason}: {listing(titles)}." for reason, titles in by_reason.items()]
    if not features:
        raise InputError(" ".join(["No column is left as a feature.", *notes]))
    titles = listing([table.title(column) for column in features])
    return features, [f"Feature columns ({len(features)}): {titles}.", *notes]


def id_columns(table: FileTable, others: Iterable[int]) -> list[int]:
    """Those of the columns that may name the points, the likeliest first."""
    ranks = {}
    for column in others:
        name, is_index = table.names[column], column in table.index_columns
        says_id = bool(_ID_WORD.search(name))
        if is_index or not column or is_id_name(name) or folded(name) == "name":
            has_text = is_text(table, column)
            digits = "".join(as_text(table.cells(column))).replace(" ", "")
            if is_index or says_id or has_text or digits.isdecimal():
                ranks[column] = folded(name) != "id", not says_id, not has_text
    return sorted(ranks, key=ranks.__getitem__)


def is_id_name(name: str) -> bool:
    """Whether a column of this name holds IDs, if it holds text or whole numbers."""
    return bool(_ID_WORD.search(name) or _COUNTER_NAME.fullmatch(folded(name)))


def is_plainly_id(name: str, values: FloatArray) -> bool:
    """Whether the name says ID outright, or suggests it over whole numbers that all differ."""
    return bool(_ID_WORD.search(name)) or (
        is_id_name(name) and len(np.unique(values[values == np.floor(values)])) == len(values)
    )


def is_text(table: FileTable, column: int) -> bool:
    """Whether nearly all of a column's filled cells are words."""
    if not (words := table.words(column)).any():
        return False
    numbers = sum(map(is_number, as_text(table.raw[column][~words])))
    return bool(numbers <= _NUMBERS_IN_TEXT * (numbers + words.sum()))


def _not_features(table: FileTable, columns: list[int], classes: IntArray | None) -> dict[int, str]:
    """Those of the columns that are no features, each with the reason."""
    low, high, whole = _survey(table.values)
    recoded = _recodes(table.values, whole & (low < high), classes)
    reasons = {}
    for column in columns:
        name = table.names[column]
        if _ID_WORD.search(name):
            reasons[column] = _ID
        elif column in table.raw and is_text(table, column):
            words = as_text(table.raw[column])[table.words(column)]
            # Numbers with units are a feature with a fault, which the user must hear of.
            if 2 * sum(map(is_decorated_number, words)) <= len(words):
                reasons[column] = "text"
        elif np.isnan(low[column]):
            reasons[column] = "empty"
        elif not whole[column]:
            continue
        elif _DATE_NAME.search(folded(name)) and low[column] > _FIRST_SERIAL_DATE:
            reasons[column] = "a date"
        elif (
            is_id_name(name)
            or (not column and not name and any(table.names))
            or _numbers_the_rows(table, column, low[column], high[column])
        ):
            reasons[column] = _ID
        elif LABEL_NAME.fullmatch(folded(name)):
            reasons[column] = "named like a label"
        elif column in recoded:
            reasons[column] = "the label in other codes"
    _ask_about_id(table, [column for column in columns if column not in reasons], high - low, whole)
    return reasons


def _survey(values: Matrix) -> tuple[FloatArray, FloatArray, BoolArray]:
    """Each column's least and greatest number, and whether all its numbers are whole."""
    low, high = np.full((2, values.shape[1]), np.nan)
    whole = np.ones(values.shape[1], bool)
    for _, columns, piece in values.pieces():
        low[columns] = np.fmin(low[columns], np.fmin.reduce(piece))
        high[columns] = np.fmax(high[columns], np.fmax.reduce(piece))
        if piece.dtype.kind == "f":
            whole[columns] &= ~(np.floor(piece) < piece).any(axis=0)
    # Far above 2**53 every float is whole, whatever it measures.
    low, high = low.clip(-1e300, 1e300), high.clip(-1e300, 1e300)
    return low, high, whole & (np.fmax(-low, high) < 1e20)


def _distinct(table: FileTable, column: int) -> int:
    values = table.values.take(columns=[column])[:]
    return len(np.unique(values[values == values]))


def _numbers_the_rows(table: FileTable, column: int, low: float, high: float) -> bool:
    """Whether whole numbers all differ, and leave few gaps or are leading serial numbers."""
    n = len(table)
    gaps = high - low + 1 - n
    if n < _MIN_ROWS_FOR_PATTERN:
        fits = not column and low in (0, 1) and gaps == 0
    else:
        serial = not column and low >= 1000 and len(str(int(low))) == len(str(int(high)))
        fits = serial or 0 <= gaps <= (n - _MIN_ROWS_FOR_PATTERN) / 2
    return fits and _distinct(table, column) == n


def _ask_about_id(
    table: FileTable, columns: list[int], spans: FloatArray, whole: BoolArray
) -> None:
    """Stop at a first or last column without a name that could be an ID or a measurement."""
    if len(columns) < 2 or any(table.names):
        return
    n, first = len(table), columns[0]
    second, widest = np.array(columns)[np.argsort(np.nan_to_num(spans[columns]))[-2:]]
    dwarfs = widest in (first, columns[-1]) and spans[widest] > 100 * spans[second]
    is_alone = np.count_nonzero((whole & (spans >= spans[first] / 10))[columns]) == 1
    # Real IDs repeat now and then.
    if dwarfs and whole[widest] and _distinct(table, widest) >= max(0.8 * n, _MIN_ROWS_FOR_PATTERN):
        suspect = widest + 1
    elif not first and whole[0] and is_alone and _MIN_ROWS_FOR_PATTERN <= _distinct(table, 0) == n:
        suspect = 1
    else:
        return
    raise InputError(
        f"Column {suspect} has no name, and holds whole numbers that nearly all differ, unlike the "
        f"other columns. If they are IDs, set dataset.drop={suspect}. If they are measurements, "
        "name the features, or keep every column with 'dataset.features=\"*\"'."
    )


def _recodes(values: Matrix, candidates: BoolArray, classes: IntArray | None) -> set[int]:
    """The columns whose values match the classes one to one."""
    if classes is None or len(classes) < _MIN_ROWS_FOR_PATTERN or classes.max() < 1:
        return set()
    values, classes = values.take(classes >= 0, candidates), classes[classes >= 0]
    codes = values[np.unique(classes, return_index=True)[1]]
    matches: Any = np.diff(np.sort(codes.astype(float), axis=0), axis=0).all(axis=0)
    for rows, columns, piece in values.pieces() if matches.any() else ():
        matches[columns] &= (piece == codes[:, columns][classes[rows]]).all(axis=0)
    return set(np.flatnonzero(candidates)[matches].tolist())
