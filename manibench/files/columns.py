"""Which columns are features, and whether their values are sound."""

import re
from collections import defaultdict

import numpy as np
from scipy import sparse

from manibench.data import FloatArray, IntArray
from manibench.errors import InputError
from manibench.files.cells import is_decorated_number
from manibench.files.options import Options, as_list
from manibench.files.table import Table, find_all, folded, listing

_ID_WORD = re.compile(r"(^|[\W_])(?i:id|uid|uuid)($|[\W_])|[a-z](Id|ID)$|^ID[A-Z]")
_COUNTER_NAME = re.compile(
    r"#|unnamed: \d+|\.\.\.\d+|level_\d+|__index_level_\d+__|index|idx|key|barcode|accession|"
    r"(no|nr|num|number)\.?|.+[ _.](no|nr|idx)\.?|"
    r"(row|line|obs|record|case|sample|subject|patient|participant|customer|user|cell|serial)"
    r"[ _.]?(id|no|nr|num|number|code|index|#)?\.?"
)
_LABEL_NAME = re.compile(r"labels?|class(es)?|target|category|cluster")
# A column with more numbers than this is a numeric column with faults, not a text column.
_NUMBERS_IN_TEXT = 0.1
# In fewer rows, a pattern in the values could be chance.
_MIN_ROWS_FOR_PATTERN = 10


def choose_features(
    table: Table, options: Options, truth: list[int], classes: IntArray | None
) -> tuple[list[int], list[str]]:
    """The feature columns, and notes that account for every column."""
    reasons = dict.fromkeys(find_all(options.drop, table.names), "in dataset.drop")
    reasons |= dict.fromkeys(truth, "the truth")
    if table.label_column is not None:
        reasons[table.label_column] = "the label"
    everything = range(len(table.names))
    if options.features is not None:
        features = [c for c in find_all(options.features, table.names) if c not in reasons]
        unwanted = set(everything).difference(features, reasons)
        reasons |= dict.fromkeys(unwanted, "not in dataset.features")
    else:
        for column in () if table.all_features else everything:
            if column not in reasons and (reason := _why_not(table, column, classes)):
                reasons[column] = reason
        features = [column for column in everything if column not in reasons]

    by_reason = defaultdict(list)
    for column, reason in sorted(reasons.items()):
        by_reason[reason].append(table.title(column))
    notes = [f"Left out, as {reason}: {listing(titles)}." for reason, titles in by_reason.items()]
    if not features:
        raise InputError(" ".join(["No column is left as a feature.", *notes]))
    titles = listing([table.title(column) for column in features])
    return features, [f"Feature columns ({len(features)}): {titles}.", *notes]


def require_points(table: Table) -> None:
    """Name the first row that holds no number, such as units or a footnote."""
    if table.words and not (blank := np.isnan(table.values).all(axis=1)).all() and blank.any():
        raise InputError(
            f"Row {table.rows[int(blank.argmax())]} holds no numbers. Delete it if it is not a "
            "point; if it is the header, give its number as dataset.header."
        )


def truth_columns(table: Table, options: Options) -> list[int]:
    """The columns of true coordinates, unless those came from outside the table."""
    return find_all(as_list(options.truth), table.names) if table.truth is None else []


def require_numbers(table: Table, columns: list[int]) -> None:
    """Name the first cell in these columns that is not a finite number."""
    if sparse.issparse(table.values):
        stored = table.values[:, columns].tocoo()
        wrong = ~np.isfinite(stored.data)
        rows, places = stored.row[wrong], stored.col[wrong]
    else:
        rows, places = np.nonzero(~np.isfinite(table.values)[:, columns])
    if not len(rows):
        return
    index, column = int(rows[0]), columns[places[0]]
    words = table.words.get(column)
    if words and words.index == index:
        fault = f"holds {words.first[:40]!r}, which is not a number. Correct it"
        if is_decorated_number(words.first):
            fault += " (no units or thousands separators; dataset.decimal is point or comma)"
        elif index == 0:
            fault += " (if that row is the header, give its number as dataset.header)"
    elif np.isinf(table.values[index, column]):
        fault = "is infinite. Correct it"
    else:
        fault = "is missing. Fill it in, delete the row"
    others = f" In all, {len(rows)} cells are not numbers." if len(rows) > 1 else ""
    raise InputError(
        f"{table.place(index, column)} {fault}, or leave the column out with dataset.drop.{others}"
    )


def _why_not(table: Table, column: int, classes: IntArray | None) -> str:
    """Why a column is no feature, or nothing if it is one."""
    name, values = table.names[column], table.values[:, column]
    numbers = values[~np.isnan(values)]
    words = table.words.get(column)
    if column in table.index_columns or _ID_WORD.search(name):
        return "an ID or index"
    if words and len(numbers) <= _NUMBERS_IN_TEXT * (len(numbers) + words.count):
        return "" if is_decorated_number(words.first) else "text"
    if not len(numbers):
        return "empty"
    if (numbers != np.round(numbers)).any():
        return ""
    unnamed_first = column == 0 and not name and any(table.names)
    if unnamed_first or _COUNTER_NAME.fullmatch(folded(name)) or _counts_rows(values, column):
        return "an ID or index"
    if _LABEL_NAME.fullmatch(folded(name)):
        return "named like a label"
    if classes is not None and _recodes(values, classes):
        return "the label in other codes"
    return ""


def _counts_rows(integers: FloatArray, column: int) -> bool:
    """Whether they are all different, and in order, or gapless, or leading serial numbers."""
    steps = np.diff(integers)
    if column == 0 and integers[0] in (0, 1) and (steps == 1).all():
        return True
    if len(integers) < _MIN_ROWS_FOR_PATTERN or not steps.all():
        return False
    if (steps > 0).all() or (steps < 0).all():
        return True
    low, high = integers.min(), integers.max()
    gapless = high - low == len(integers) - 1
    serial = column == 0 and low >= 1000 and np.floor(np.log10(low)) == np.floor(np.log10(high))
    return bool(gapless or serial) and len(np.unique(integers)) == len(integers)


def _recodes(values: FloatArray, classes: IntArray) -> bool:
    code_of = np.empty(classes.max() + 1)
    code_of[classes] = values
    return (
        len(values) >= _MIN_ROWS_FOR_PATTERN
        and bool((code_of[classes] == values).all())
        and 1 < len(np.unique(code_of)) == len(code_of)
    )
