"""The report runs after every command, so no mixture of runs may break it."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from manibench.report.contents import gather
from manibench.report.export import FORMATS
from manibench.report.terminal import print_table
from manibench.store import current
from manibench.store.records import Measurement

VALUES = st.sampled_from([0.0, -1.0, 1e-12, 0.5, 3.0, 1e9])
SCORES = st.builds(
    Measurement,
    VALUES,
    st.just(False),
    ranked=st.sampled_from([True, True, False]),
    replicates=st.sampled_from([[], [1.0], [1.0, 1.0], [1.0, 2.0], [1.0, 2.0, 4.0]]),
)
FACTS = st.builds(Measurement, VALUES.map(abs))
METHODS = [
    {"method": "x"},
    {"method": "x", "params": {"k": 2}},
    {"method": "y", "tunable": False},
    {"method": "z"},
    {"method": "chance", "role": "control"},
    {
        "method": "whole",
        "role": "reference",
        "tunable": False,
        "dim": 3,
        "selection": "fixed",
        "grid": {},
    },
]
RULES = [
    {},
    {},
    {"selection": "grid"},
    {"selection": "oracle", "grid": {"k": [1, 2]}},
    {"selection": "validation", "grid": {"dim": [1, 2]}},
]
OUTCOMES = st.fixed_dictionaries(
    {
        "metrics": st.fixed_dictionaries(
            {}, optional={"a": SCORES, "b": SCORES, "fit_seconds": FACTS, "n": FACTS}
        )
    }
) | st.sampled_from([{"status": "failed"}, {"status": "skipped"}])
PLACES = st.fixed_dictionaries(
    {
        "data": st.sampled_from("aaaabcd"),
        "checksum": st.sampled_from("1112"),
        "dim": st.integers(1, 2),
        "seed": st.integers(0, 1),
    }
)
RUNS = st.tuples(PLACES, st.sampled_from(RULES), st.sampled_from(METHODS), OUTCOMES).map(
    lambda parts: {key: value for part in parts for key, value in part.items()}
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(st.lists(RUNS, max_size=40))
def test_any_runs_give_whole_tables_under_distinct_names(run, runs):
    records = current(run(**fields) for fields in runs)
    tables = list(gather(records, []).tables())
    assert len({table.name for table in tables}) == len(tables)
    console = Console(file=io.StringIO(), width=80)
    print_table(records, console)
    texts = [write(table) for table in tables for write in FORMATS.values()]
    assert not any("nan" in text for text in (*texts, console.file.getvalue()))
