"""`format_1/` is a store that release 0.1.0 wrote from the made-up `points.csv` in it."""

import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import manibench
from manibench.report.frame import results_frame
from manibench.store import Store, current

OURS = Path(__file__).with_name("format_1")
LARGER = Path(os.environ.get("MANIBENCH_FORMAT_1", "absent"))


@pytest.mark.parametrize("folder", [OURS, LARGER])
def test_every_value_and_array_is_kept_and_a_rankings_score_changes_its_name(folder):
    if not folder.is_dir():
        pytest.skip("MANIBENCH_FORMAT_1 names no further store")
    store, old = Store(folder), pd.read_csv(folder / "results.csv", float_precision="round_trip")
    records = current(store.records())
    new = results_frame(records)
    own = old.method == "atlas"
    assert (own & (old.metric == "nn_error")).any()
    old.loc[own, "metric"] = old.metric[own].replace("nn_error", "model_nn_error")
    copies = old[~own & (old.metric == "nn_error")].assign(metric="model_nn_error")

    def values(rows):
        return rows.fillna({"metric": "", "value": -1}).set_index(["run_id", "metric"]).value

    assert values(new).to_dict() == values(pd.concat([old, copies])).to_dict()
    for record in records:
        arrays = store.arrays(record.run_id)
        with zipfile.ZipFile(store.path(record.run_id)) as archive:
            for member in set(archive.namelist()) - {"record.json"}:
                name = member.removesuffix(".npy").replace(":nn_error", ":model_nn_error")
                assert np.array_equal(arrays[name], np.load(archive.open(member)))
        assert record.method.name != "atlas" or "splits:nn_error" not in arrays
        assert "points" in store.preview(record.dataset.preview)
    assert not store.damaged


def test_an_old_store_is_reported_exported_and_superseded_in_place(lab):
    shutil.copytree(OURS, lab.cwd, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in lab.cwd.glob("runs/*/*.zip")}
    old = manibench.Results(lab.cwd).embedding("pca")
    assert list(old.label) == list(pd.read_csv(OURS / "points.csv").kind)
    options = ["dataset=file", "dataset.path=points.csv", "dataset.label=kind", "out=."]
    lab.run("method=pca", *options, "metrics=nn_error")
    rows, released = lab.results("."), pd.read_csv(OURS / "results.csv")
    ours, theirs = (r[(r.method == "pca") & (r.metric == "nn_error")] for r in (rows, released))
    assert ours.run_id.item() != theirs.run_id.item()
    assert ours.value.item() == pytest.approx(theirs.value.item(), abs=1e-12)
    assert "nn_error" not in set(rows[rows.method == "atlas"].metric)
    assert all(path.read_bytes() == content for path, content in before.items())
