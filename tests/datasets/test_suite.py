from pkgutil import resolve_name

import numpy as np
import pytest
from sklearn.decomposition import PCA

from manibench import InputError, Output
from manibench.preparation import prepare
from manibench.registry import installed
from manibench_classification.metrics import nn_error
from manibench_quality import manibench_metrics
from manibench_suite import manibench_datasets

DATASETS = {dataset.name: dataset for dataset in manibench_datasets()}
METRICS = {metric.name: resolve_name(metric.function) for metric in manibench_metrics()}
SURVEY = ["bank", "cnae9", "epileptic", "har", "hatespeech", "seismic", "sms", "spambase", "svhn"]


@pytest.fixture
def load(need_data):
    def load(name):
        dataset = DATASETS[name]
        for file in dataset.downloads:
            need_data(file.name)
        if name == "pbmc":
            pytest.importorskip("anndata")
        data = resolve_name(dataset.loader)(**dataset.arguments)
        return prepare(data, 0, **dataset.preparation)

    return load


@pytest.mark.parametrize("name", DATASETS)
def test_a_data_set_is_what_its_declaration_says(load, name):
    data, dataset = load(name), DATASETS[name]
    assert len(data.X) == int(dataset.summary.split()[0].replace(",", ""))
    assert max(dataset.dims) < data.X.shape[1]
    assert (data.labels is None) == ("no labels" in dataset.summary)
    # Neither an altered file nor a feature that drowns the others.
    assert set(data.notes) <= {"Standardised each feature."}


@pytest.mark.parametrize("name", SURVEY)
def test_pca_scores_as_in_the_survey(load, name):
    data = load(name)
    output = Output(PCA(2, svd_solver="full").fit_transform(data.X))
    figures = {p.metric: p for p in DATASETS[name].published if p.method == "pca"}
    for metric in "trustworthiness", "continuity":
        assert figures[metric].metric_params == {"n_neighbors": 7, "ties": "mean"}
        score = METRICS[metric](data, output, **figures[metric].metric_params)
        assert score.value == pytest.approx(figures[metric].value, abs=0.005)
    if len(data.X) < 1000:
        score = METRICS["shepard"](data, output)
        assert score.value == pytest.approx(figures["shepard"].value, abs=0.005)


@pytest.mark.parametrize(
    ("name", "informative"), [("bank", False), ("seismic", False), ("sms", True)]
)
def test_guessing_beats_the_data_on_two_lopsided_tables(load, name, informative):
    data = load(name)
    assert (not nn_error(data, Output(data.X[:, :2])).uninformative) == informative


def test_pbmc_keeps_its_cells_names_and_scanpy_s_embeddings(load):
    data = load("pbmc")
    assert (data.X.shape, len(set(data.ids)), len(np.unique(data.labels))) == ((700, 765), 700, 10)
    assert data.embeddings["X_umap"].shape == (700, 2)


@pytest.mark.parametrize("name", ["wifi", "isolet", "mammoth"])
def test_a_damaged_file_is_named(load, name, tmp_path, monkeypatch):
    monkeypatch.setenv("MANIBENCH_DATA", str(tmp_path))
    for file in DATASETS[name].downloads:
        (tmp_path / file.name).write_text("<html>")
    with pytest.raises(InputError, match=f"{DATASETS[name].downloads[0].name} is damaged"):
        load(name)


def test_published_figures_name_real_methods_metrics_and_parameters():
    registry = installed()
    assert sorted(name for name, dataset in DATASETS.items() if dataset.published) == SURVEY
    for figure in (figure for dataset in DATASETS.values() for figure in dataset.published):
        assert set(figure.params) <= set(registry.methods[figure.method].params)
        assert set(figure.metric_params) <= set(registry.metrics[figure.metric].params)
