"""Whole commands, as a user runs them."""

import json
import shlex

import numpy as np
import pytest

from manibench import Results
from manibench.store import Store

COLUMNS = (
    "run_id dataset dataset_params method params dim seed selection metric value status message"
)


def test_the_main_command(lab, need_data, scikit_learns_error):
    need_data("semeion.data")
    lab.apart = lab.draws = True
    done = lab.run("-m", "method=atlas,lle", "dataset=semeion")
    rows = lab.results()
    assert set(COLUMNS.split()) <= set(rows.columns)
    assert set(rows.status) == {"ok"}
    values = rows.pivot(index="dim", columns=["metric", "method"], values="value")
    assert list(values.index) == [2, 10, 20, 30]
    assert (values.model_nn_error.atlas < values.model_nn_error.lle)[[10, 20, 30]].all()
    assert values.model_nn_error.lle.equals(values.nn_error.lle)
    table = Results(lab.cwd / "reports/local").embedding("atlas", 2)
    in_embedding = pytest.approx(scikit_learns_error(table[["x1", "x2"]].to_numpy(), table.label))
    assert values.nn_error.atlas[2] == in_embedding != values.model_nn_error.atlas[2]
    assert f"{values.model_nn_error.atlas[10]:.2f}" in done.stdout
    assert (values.n_charts.atlas <= 159).all()
    assert (values.fit_seconds > 0).all(axis=None)
    assert f"{values.nn_error.atlas[10]:.2f}" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert "warning" not in done.stderr.lower()
    assert list((lab.cwd / "reports/local").glob("figures/*.png"))
    assert (lab.cwd / "reports/local/index.html").exists()


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_help_and_list_import_nothing_heavy(lab, argument):
    lab.env["PYTHONPROFILEIMPORTTIME"] = "1"
    lab.apart = lab.draws = True
    done = lab.run(argument)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pluggy" in imported
    assert not imported & {"sklearn", "numba", "scipy", "pandas", "matplotlib"}
    assert all(name in done.stdout for name in ("atlas", "semeion", "columns"))


def test_every_launcher_gives_the_same_scores(lab):
    pytest.importorskip("submitit")
    sweep = ["method=projection,lle", "-m", "dataset=blobs", "seed=1", "metrics=nn_error"]
    launchers = ("basic", "joblib", "submitit_local")
    for name in launchers:
        lab.apart = name != "basic"
        options = [f"hydra/launcher={name}", f"out={name}", "hydra.job.chdir=true"]
        done = lab.run(*sweep, "grid.projection.draw=[1,2]", *options)
        assert "warning" not in done.stderr.lower()
        assert "lle on blobs, d = 2, seed 1: ok in" in done.stderr
        assert "projection (draw=2) on blobs, d = 2, seed 1: ok in" in done.stderr
    assert len(lab.scores("basic")) == 4
    assert lab.scores("basic") == lab.scores("joblib") == lab.scores("submitit_local")
    lab.wait_for(lambda: not lab.processes())


def test_a_custom_class_runs_from_the_working_directory_and_its_command_repeats_it(lab):
    (lab.cwd / "mine.py").write_text(
        "class Mine:\n"
        "    def __init__(self, n_components, gain, tag):\n"
        "        self.gain = gain * len(tag)\n"
        "    def fit_transform(self, X):\n"
        "        return self.gain * X[:, :2]\n"
    )
    options = ["method.estimator=mine:Mine", "method.gain=1.5", "method.tag='a, b'", "seed=4"]
    lab.run("method=custom", *options, "dataset=blobs", "metrics=first_cell")
    assert list(lab.scores().values()) == pytest.approx([6 * np.random.default_rng(4).normal()])
    [record] = Store(lab.cwd / "reports/local").records()
    lab.run(*shlex.split(record.command)[1:], "out=again")
    assert lab.scores("again") == lab.scores()


def test_a_glob_runs_odd_names_and_skips_what_is_not_installed(lab):
    lab.run("-m", "method=glob([*script*,optional])", "dataset=blobs", "metrics=spread")
    rows = lab.results().drop_duplicates("method").set_index("method")
    assert rows.status.to_dict() == {"<script>=1+1 a|b $x$ & c%": "ok", "optional": "skipped"}
    assert "pip install x" in rows.message["optional"]


def test_published_settings_are_scored_on_their_own_metrics(lab):
    lab.run("method=columns", "dataset=blobs", "published=true")
    runs = {(json.loads(params)["first"], metric) for _, params, *_, metric in lab.scores()}
    assert runs == {(2, "nn_error"), (4, "spread")}


def test_a_data_set_that_fails_to_load_costs_only_its_own_runs(lab):
    done = lab.run("method=columns,projection", "dataset=offline,blobs", "metrics=spread", status=1)
    assert done.stderr.count("offline could not be loaded. TimeoutError: no answer") == 1
    assert (lab.cwd / "downloads.log").read_text().split() == ["tried"]
    assert len(lab.scores()) == 2


def test_a_users_own_preset_is_swept_once(lab):
    presets = lab.cwd / "my presets" / "experiment"
    presets.mkdir(parents=True)
    sweep = "{method: columns, dataset: blobs, method.first: '0,2'}"
    (presets / "mine.yaml").write_text(
        f"# @package _global_\nmetrics: spread\nhydra: {{sweeper: {{params: {sweep}}}}}\n"
    )
    done = lab.run("--config-dir", "my presets", "+experiment=mine")
    assert len(lab.scores()) == len(lab.fits()) == 2
    assert "2 new, 0 from the store" in done.stderr


def test_showing_a_sweeps_config_runs_nothing(lab):
    done = lab.run("-m", "method=columns,lle", "grid.lle.n_neighbors=[5]", "--cfg", "job")
    assert "_plugin_: columns" in done.stdout
    assert not list(lab.cwd.iterdir())


def test_the_report_is_built_when_nobody_reads_the_table(lab):
    with lab.start("method=columns", "dataset=blobs", "metrics=spread") as process:
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()
    assert len(lab.scores()) == 1


@pytest.mark.parametrize("name", ["results.csv", "index.html"])
def test_a_users_file_is_never_overwritten(lab, name):
    (lab.cwd / name).write_text("a,b\n1,2\n3,5\n4,1\n")
    done = lab.run("method=columns", "dataset=blobs", "out=.", status=2)
    assert name in done.stderr
    assert [path.name for path in lab.cwd.iterdir()] == [name]
    assert (lab.cwd / name).read_text() == "a,b\n1,2\n3,5\n4,1\n"


def test_a_folder_named_by_the_time_gets_the_runs_and_the_report(lab):
    lab.run("method=columns,projection", "dataset=blobs", "metrics=spread", "out=runs/${now:%S-%f}")
    [folder] = (lab.cwd / "runs").iterdir()
    assert len(lab.scores(folder)) == 2


def test_a_job_that_dies_costs_only_its_own_runs(lab):
    pytest.importorskip("submitit")
    lab.apart = True
    options = ["dataset=blobs", "metrics=spread", "hydra.sweeper.max_batch_size=1"]
    done = lab.run("method=parricide,columns", *options, "hydra/launcher=submitit_local", status=1)
    assert "The job for parricide on blobs, seed 0 ended early" in done.stderr
    assert set(lab.results().method) == {"columns"}


@pytest.mark.parametrize(("stretches", "status"), [("[0,1]", 0), ("[0]", 1)])
def test_a_collapsed_grid_point_fails_the_command_only_if_no_other_is_left(lab, stretches, status):
    grid = f"grid.columns.stretch={stretches}"
    done = lab.run("method=columns", "dataset=blobs", "metrics=nn_error", grid, status=status)
    assert "collapsed" in done.stdout
