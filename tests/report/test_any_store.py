"""The report runs after every command, so no mixture of runs may break it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from manibench.report.figures.plots import FigureError
from manibench.report.page import render_page
from manibench.report.tables.formats import FORMATS
from manibench.store import current
from manibench.store.records import Measurement

VALUES = st.sampled_from([0.0, -1.0, 1e-12, 0.5, 3.0, 1e9])
SCORES = st.builds(
    Measurement,
    VALUES,
    st.just(False),
    ranked=st.sampled_from([True, True, False]),
    headline=st.sampled_from([True, True, False]),
    used=st.sampled_from([["embedding"], ["neighbors"]]),
    scale=st.sampled_from(["local", "global"]),
    unreduced=st.sampled_from([None, 1.0]),
    uninformative=st.sampled_from(["", "", "", "", "Chance."]),
    replicates=st.sampled_from([[], [1.0], [1.0, 1.0], [1.0, 2.0], [1.0, 2.0, 4.0]]),
)
FACTS = st.builds(Measurement, VALUES.map(abs))
METHODS = [
    {"method": "x"},
    {"method": "x", "params": {"k": 2}},
    {"method": "y", "tunable": False},
    {"method": "z", "form_of": "x", "developed_on": ["a"]},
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
        "data_params": st.sampled_from([{}, {}, {"noise": 1}]),
        "domain": st.sampled_from(["", "text"]),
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
def test_any_runs_give_a_whole_report_under_distinct_names(run, contents, printed, runs):
    records = current(run(**fields) for fields in runs)
    report = contents(records)
    for found in (report.tables(), report.plots()):
        assert len({item.name for item in found}) == len(found)
    pictures = {plot.name: FigureError() for plot in report.plots()}
    texts = [write(table) for table in report.tables() for write in FORMATS.values()]
    texts += [printed(records), render_page(report, pictures, (), "out", False, "", True)]
    assert not any(re.search(r"\b(nan|None)\b", text) for text in texts)
