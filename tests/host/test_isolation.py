"""A method that goes wrong costs only its own run."""

import os
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest

import manibench
from manibench.errors import InputError
from manibench.run.checks import checked_embedding
from manibench.sandbox.limits import total_memory
from manibench.sandbox.log import LOG_BYTES
from manibench.sandbox.worker import Worker

pytestmark = pytest.mark.xdist_group("isolation")

FAILURES = {
    "raises": ("failed", "KeyError: 'lost in ~/work'"),
    "hangs": ("timeout", "time limit of 2 s"),
    "exits": ("failed", "exited with status 3"),
    "quits": ("failed", "called exit(0)"),
    "killed": ("failed", "killed by SIGKILL"),
    "greedy": ("failed", "memory cap of 0.3 GB"),
    "foresees": ("failed", "would need about 1.02e+03 GB"),
    "mutates": ("failed", "changed its input"),
    "not_a_number": ("failed", "NaN"),
    "misshapen": ("failed", "shape (119, 2), where shape (120, 2)"),
    "collapsed": ("failed", "collapsed"),
    "absent": ("failed", "has no attribute 'Absent'"),
    "vandal": ("failed", "broke its worker"),
    "declines": ("skipped", "k is too small for d"),
}


@pytest.fixture(scope="module")
def rows(shared_lab):
    shared_lab.apart = True
    options = ["dataset=blobs", "metrics=spread", "memory_gb=0.3"]
    # The time limit is kept from methods that a busy machine could slow down to it.
    printed = shared_lab.run("method=hangs,renamed", "timeout=2", *options, status=1).stdout
    others = [name for name in FAILURES if name != "hangs"]
    methods = ["heavy", *others, "meddles", "sloppy", "columns", "threads", "pooled", "chatty"]
    printed += shared_lab.run("-m", f"method={','.join(methods)}", *options, status=1).stdout
    assert all(name in printed for name in FAILURES)
    return shared_lab.results().set_index("method")


@pytest.mark.parametrize("method", FAILURES)
def test_a_failure_gets_one_row_with_its_reason(rows, method):
    status, reason = FAILURES[method]
    [row] = rows.loc[[method]].itertuples()
    assert row.status == status
    assert reason in row.message
    assert np.isnan(row.value)


def test_the_other_runs_finish_on_unchanged_data(rows):
    scores = rows[rows.metric == "spread"].value
    assert set(scores.index) == {
        "renamed",
        "heavy",
        "meddles",
        "sloppy",
        "columns",
        "threads",
        "pooled",
        "chatty",
    }
    assert scores.nunique() == 1


@pytest.mark.parametrize("method", ["raises", "hangs"])
def test_the_log_shows_where_it_went_wrong(rows, shared_lab, method):
    log = shared_lab.cwd / "reports/local/logs" / f"{rows.run_id[method]}.log"
    assert re.search(r'zoo_methods.py", line \d+,? in misbehave', log.read_text())


def test_no_process_is_left_behind(rows, shared_lab):
    hung = {int(pid) for pid in (shared_lab.cwd / "hung.pids").read_text().split()}
    assert not hung & {process.pid for process in shared_lab.processes()}
    shared_lab.wait_for(lambda: not shared_lab.processes())


def test_a_foreseen_lack_of_memory_is_refused_before_the_fit(rows, shared_lab):
    assert "Greedy" in shared_lab.fits()
    assert "Foresees" not in shared_lab.fits()


def test_peak_memory_belongs_to_the_run(rows):
    peaks = rows[rows.metric == "peak_mb"].value
    assert 190 < peaks["heavy"] < 260
    assert peaks["columns"] < 20


def test_pages_that_a_pool_shares_count_once(rows):
    assert 140 < rows[rows.metric == "peak_mb"].value["pooled"] < 300


def test_a_long_log_keeps_its_start_and_its_end(rows, shared_lab):
    log = (
        shared_lab.cwd / "reports/local/logs" / f"{rows.run_id['chatty'].iloc[0]}.log"
    ).read_text()
    assert len(log) <= LOG_BYTES
    assert log.startswith("first")
    assert log.endswith("last\n")


@pytest.mark.parametrize(
    ("dataset", "reason"), [("bottomless", "memory cap of 0.5 GB"), ("crashes", "status 7")]
)
def test_a_loader_is_held_to_the_limits_too(lab, dataset, reason):
    done = lab.run("method=columns", f"dataset={dataset}", "memory_gb=0.5", status=1)
    assert f"The data set {dataset} could not be loaded" in done.stderr
    assert reason in done.stderr


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job/step", "memory/memory.limit_in_bytes")],
)
def test_the_default_cap_follows_a_control_group(tmp_path, membership, file):
    contents = {"proc/self/cgroup": f"3:cpu:/\n{membership}\n", f"sys/fs/cgroup/{file}": "1000\n"}
    for name, text in (contents | {"sys/fs/cgroup/job/step/memory.max": "max\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert total_memory(tmp_path) == 1000
    assert total_memory(tmp_path / "nothing") == psutil.virtual_memory().total


def test_a_fit_gets_one_thread(rows):
    assert rows[rows.metric == "threads"].value.item() == 1


def test_a_metric_that_crashes_costs_only_its_own_score(blobs):
    table = manibench.compare(blobs.X, methods=["columns"], metrics=["crashing", "spread"])
    assert set(table.metric) == {"spread", "fit_seconds", "peak_mb"}
    assert "The metric crashing failed. Its process exited with status 9." in set(table.message)


def test_a_worker_killed_while_idle_is_replaced(tmp_path):
    with closing(Worker(threads=1)) as worker:
        first = worker.call(tmp_path / "log", os.getpid)
        psutil.Process(first).kill()
        worker._process.popen.wait()
        assert worker.call(tmp_path / "log", os.getpid) != first


def living():
    return {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}


def test_compare_leaves_no_worker(notebook, blobs):
    notebook.apart = True
    manibench.compare(blobs.X, methods=["hangs"], timeout=0.5)
    hung = {int(pid) for pid in Path("hung.pids").read_text().split()}
    assert len(hung) == 2
    # A killed process takes a moment to go. Left alone, these would outlast the wait.
    notebook.wait_for(lambda: not hung & living())


@pytest.mark.parametrize("scale", [1e-12, 1.0, 1e12])
def test_collapse_is_judged_without_regard_to_scale(scale):
    X = np.random.default_rng(0).normal(size=(200, 3))
    assert checked_embedding(scale * X[:, :2], X, 2).shape == (200, 2)
    spike = np.r_[1e-13 * X[1:, :2], [[1.0, 1.0]]]
    for collapsed in (spike, 5 + 1e-16 * X[:, :2]):
        with pytest.raises(InputError, match="collapsed"):
            checked_embedding(scale * collapsed, X, 2)


def test_points_that_coincide_in_the_data_may_coincide_in_the_embedding():
    X = np.r_[np.zeros((195, 3)), np.random.default_rng(0).normal(size=(5, 3))]
    assert np.array_equal(checked_embedding(X[:, :2], X, 2), X[:, :2])
