"""What an estimator says of its output is told once, wherever its scores or its picture are."""

from dataclasses import replace

import numpy as np
import pytest

from manibench.report.tables.formats import FORMATS
from manibench.report.views import explorer_views
from manibench.store.records import Measurement

NOTE = "Warped picture."


@pytest.fixture
def noted(run):
    def make(note=NOTE, **where):
        metrics = {
            name: Measurement(0.5, True, note=f"{note} {own}".strip(), used=["embedding"])
            for name, own in (("plain", ""), ("sampled", "from 20 points"), ("small", "k = 2"))
        }
        return replace(run("x", metrics=metrics, **where), notes={"embedding": note})

    return make


def test_tables_and_the_terminal_tell_it_once(noted, run, tables, printed):
    rival = {"plain": Measurement(0.4, True, used=["embedding"])}
    records = [r for d in (2, 3) for r in (noted(dim=d), run("y", dim=d, metrics=rival))]
    assert printed(records).count(NOTE) == 1
    found = tables(records)
    assert "a-fixed-d2-all-scores" in found
    for table in found.values():
        assert [FORMATS[kind](table).count(NOTE) for kind in ("md", "tex")] == [1, 1], table.name
        assert NOTE in FORMATS["csv"](table)
    assert any(note.endswith(") from 20 points") for note in found["a-fixed-d2-all-scores"].notes)


def test_a_leaderboard_says_on_how_many_data_sets(noted, run, tables):
    plain = {"plain": Measurement(0.4, True, used=["embedding"])}
    records = [run("y", data=data, metrics=plain) for data in "abc"]
    records += [noted(data="a"), noted("Torn.", data="b"), run("x", data="c", metrics=plain)]
    notes = tables(records)["leaderboard.real-fixed-plain-d2"].notes
    assert f"x: On 2 of 3 data sets, such as a: {NOTE}" in notes


def test_a_leaderboard_has_a_metrics_note_that_holds_on_all_its_data_sets(run, tables):
    def noted(method, data, note):
        return run(method, data=data, metrics={"m": Measurement(0.5, True, note=note)})

    records = [r for data in "ab" for r in (noted("x", data, "Widened."), noted("y", data, data))]
    notes = tables(records)["leaderboard.real-fixed-m-d2"].notes
    assert [note for note in notes if note.startswith(("x", "y"))] == ["x: Widened."]


def test_pictures_tell_it_once(noted, contents, filled, tmp_path):
    records = [noted()]
    store = filled(tmp_path, records, {"embedding": np.eye(60, 2)})
    report = contents(records, [store])
    [gallery], [view] = report.plots(), explorer_views(report)
    assert [text for text in gallery.caveats if NOTE in text] == [f"x: {NOTE}"]
    assert [text for text in view.panes[0].caveats if NOTE in text] == [NOTE]
