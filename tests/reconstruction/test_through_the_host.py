from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from manibench import Data, Dataset, InputError
from manibench.conformance import findings
from manibench.conformance.models import _ASK
from manibench.preparation import prepare
from manibench.registry import defaults, installed
from manibench.report.analysis import analyse
from manibench.report.contents import Contents
from manibench.report.figures.draw import draw
from manibench.report.figures.plots import Look, PluginFigure
from manibench.run.estimators import Recipe
from manibench.run.execution import execute, limits_of, previewed
from manibench.run.fitting import fit_model
from manibench.run.job import make_job
from manibench.run.loading import checked
from manibench.sandbox.limits import GB, Failure, Limits
from manibench.sandbox.worker import Worker
from manibench.settings import default_options, read_settings
from manibench.store import Store

pytestmark = pytest.mark.xdist_group("reconstruction-worker")

RNG = np.random.default_rng(0)
ANGLE = np.linspace(0, 8 * np.pi, 120)
LAPS = RNG.normal(np.c_[np.cos(ANGLE), np.sin(ANGLE)] @ RNG.normal(size=(2, 6)) * 20)
BODY = Data(LAPS[:90], X_test=LAPS[90:], sequence=True, skeleton=[[0, 1]], image_shape=(2, 3))
CLOUD = Data(RNG.normal(size=(40, 4)))


@pytest.fixture(scope="module")
def worker():
    with closing(Worker(threads=1)) as shared:
        yield shared


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


@pytest.fixture
def run(worker, store):
    def runs(name, data=BODY, **options):
        settings, method = read_settings(default_options() | options), installed().methods[name]
        job = make_job(settings, method, defaults(method), Dataset("toy", ""), {})
        context = store, worker, limits_of(settings)
        loaded = previewed(job, checked(prepare(data, 0)), *context)
        return [done for done, _ in execute(job, loaded, *context)]

    return runs


def test_pose_error_is_a_default_only_where_there_is_a_skeleton(run):
    assert "pose_error" in run("pca")[0].record.metrics
    assert not {"pose_error", "completion_error"} & run("pca", CLOUD)[0].record.metrics.keys()


def test_a_reference_runs_only_for_metrics_of_a_model(run):
    assert not run("gaussian", CLOUD)
    [done] = run("nearest_point", dim=[1, 2])
    assert {key for key, m in done.record.metrics.items() if m.version} == {"pose_error"}
    assert "embedding" not in done.arrays


def test_a_method_after_pca_is_no_model_of_the_data(run):
    [done] = run("pca", metrics="pose_error", grid={"pca": {"after_pca": 3}})
    assert done.record.status == "ok"
    assert "pose_error" not in done.record.metrics


def test_the_data_is_stored_and_drawn_only_with_thumbnails(run, store):
    def figures(**options):
        [done] = run("pca", metrics=["pose_error", "completion_error"], **options)
        contents = Contents(
            analyse(store.records()),
            [store],
            {"pca": Look("#0072b2")},
            list(installed().figures.specs.values()),
        )
        plots = [plot for plot in contents.plots() if isinstance(plot.content, PluginFigure)]
        return [name for name in done.arrays if name.startswith("examples")], plots

    assert figures() == ([], [])
    stored, plots = figures(thumbnails=True)
    assert len(stored) == 2
    assert [plot.name.rpartition("-")[2] for plot in plots] == ["poses", "completions"]
    assert all(draw(plot)["png"] for plot in plots)


def test_tuning_chooses_without_the_test_points(run):
    key, plain = "pose_error (widen=false)", {"pose_error": {"widen": False}}
    options = {"dim": [1, 2], "tune_dim": True, "metrics": "pose_error", "metric": plain}
    # The training points lie near a plane. Against these, a model that knows less does better.
    odd = BODY.X.mean(axis=0) + 30 * np.random.default_rng(1).normal(size=(30, 6))
    *_, honest, oracle = run(
        "pca", replace(BODY, X_test=odd), select=["validation", "oracle"], **options
    )
    assert honest.record.criterion == key
    assert (honest.record.dim, oracle.record.dim) == (2, 1)


@pytest.mark.parametrize(
    ("data", "metrics", "criterion"),
    [
        (BODY, "pose_error", "trustworthiness"),
        (CLOUD, "reconstruction_error", "reconstruction_error"),
        (CLOUD, ["reconstruction_error", "trustworthiness"], "trustworthiness"),
    ],
)
def test_a_method_that_is_no_model_is_still_tuned(run, data, metrics, criterion):
    best = run("isomap", data, metrics=metrics, grid={"isomap": {"n_neighbors": [8, 12]}})[-1]
    assert (best.record.status, best.record.criterion) == ("ok", criterion)


def test_a_refit_keeps_to_the_limits_and_makes_no_embedding(worker, tmp_path):
    class Greedy:
        def __init__(self, picture=True):
            self.picture = picture

        def memory_needed(self, n, features):
            return 2 * GB if self.picture else 0

        def fit(self, X):
            return self

        def impute(self, X):
            return X

    arguments = tmp_path / "log", fit_model, Recipe(Greedy, {}, 2, 0), Limits(600, GB)
    assert not worker.call(*arguments, {"picture": False}, LAPS).picture
    with pytest.raises(Failure, match="above the cap"):
        worker.call(*arguments, None, LAPS)


@pytest.mark.parametrize(("name", "count"), [("nearest_point", 2), ("pose_error", 6)])
def test_the_conformance_suite_covers_models_and_their_metrics(name, count):
    assert [finding.level for finding in findings(name, {})] == ["ok"] * count


@pytest.mark.parametrize(
    ("member", "function", "message"),
    [
        ("impute", lambda X: X, "NaN"),
        ("impute", lambda X: np.nan_to_num(X, copy=False), "changed its input"),
        ("impute", lambda X: np.zeros_like(X), "values that were not missing"),
        ("reconstruct", lambda Y, A, noise: Y, "returned shape"),
        ("reconstruct", lambda Y, A, noise: np.zeros((len(Y), 4)), "does not explain"),
    ],
)
def test_a_faulty_model_is_caught(member, function, message):
    with pytest.raises(InputError, match=message):
        _ASK[member](type("Faulty", (), {member: staticmethod(function)}), CLOUD.X)
