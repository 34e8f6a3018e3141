"""The flat table of results: one row per run and metric."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from manibench.report.text import to_csv
from manibench.store.records import Record

if TYPE_CHECKING:
    from pandas import DataFrame

COLUMNS = (
    "run_id",
    "dataset",
    "dataset_params",
    "method",
    "params",
    "dim",
    "seed",
    "selection",
    "metric",
    "value",
    "status",
    "message",
    "unit",
    "ranked",
    "note",
    "role",
    "grid",
    "checksum",
)


def results_frame(records: Iterable[Record]) -> "DataFrame":
    """The table of `results.csv`, with all text as it was given."""
    from pandas import DataFrame

    return DataFrame(list(_rows(records)), columns=list(COLUMNS)).astype({"value": float})


def results_csv(records: Iterable[Record]) -> str:
    """The content of `results.csv`."""
    return to_csv([COLUMNS, *_rows(records)])


def _rows(records: Iterable[Record]) -> Iterator[tuple[Any, ...]]:
    runs = sorted((_identity(record), index, record) for index, record in enumerate(records))
    for identity, _, record in runs:
        head = (record.run_id, *identity)
        outcome = (record.status, record.message)
        tail = (record.method.role, _json(record.grid), record.dataset.checksum[:16])
        if record.status != "ok" or not record.metrics:
            yield (*head, None, None, *outcome, "", False, "", *tail)
            continue
        competes = record.method.role == "method" and record.selection != "grid"
        for name, score in record.metrics.items():
            ranked = competes and score.ranked and score.higher_is_better is not None
            yield (*head, name, score.value, *outcome, score.unit, ranked, score.note, *tail)


def _identity(record: Record) -> tuple[str, str, str, str, int, int, str]:
    data, method = record.dataset, record.method
    return (
        data.name,
        _json(data.params),
        method.name,
        _json(method.params),
        record.dim,
        record.seed,
        record.selection,
    )


def _json(values: dict[str, Any]) -> str:
    return json.dumps(values, sort_keys=True, ensure_ascii=False)
